"""Building xarray datasets in which every variable says what it is."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.errors import InputError

DIMENSIONS = {
    "replicate": "number of the independent draw",
    "n": "sample size",
    "t": "tuning parameter",
    "lam": "penalty",
    "filter": "spectral method",
    "coordinate": "coordinate of feature space, counted from 1",
}


def variable(values: Any, long_name: str, dims: str | Sequence[Hashable] = ()) -> xr.Variable:
    return xr.Variable(dims, values, {"long_name": long_name})


def coordinate(name: str, values: Any) -> xr.Variable:
    return variable(values, DIMENSIONS.get(name, name.replace("_", " ")), [name] * np.ndim(values))


def dataset(variables: dict[str, xr.Variable], **coords: Any) -> xr.Dataset:
    return xr.Dataset(variables, {name: coordinate(name, at) for name, at in coords.items()})


def in_order(name: str, coef: xr.DataArray) -> xr.DataArray:
    """Labels along a fit say which coordinate each entry is, counted from 0 or from 1."""
    if coef.ndim == 0:
        raise InputError(f"{name} must be a vector, or an array of vectors")
    coef = coef.transpose(..., "coordinate") if "coordinate" in coef.dims else coef
    along = coef.dims[-1]
    if along not in coef.coords:
        return coef
    labels = coef.coords.variables[along].values
    order = np.argsort(labels)
    if labels.dtype.kind not in "iuf" or not any(
        np.array_equal(labels[order], np.arange(len(labels)) + first) for first in (0, 1)
    ):
        raise InputError(
            f"{name} has labels along '{along}' that do not number its coordinates from 0 or 1: "
            f"number them, or pass {name}.values if they are in the order of X's columns"
        )
    return coef.isel({along: order}) if (np.diff(order) < 0).any() else coef
