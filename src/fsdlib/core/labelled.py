"""Building xarray datasets in which every variable says what it is."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from fsdlib.errors import InputError

DIMENSIONS = {
    "replicate": "number of the independent draw",
    "n": "sample size",
    "t": "tuning parameter",
    "lam": "penalty",
    "filter": "spectral method",
    "coordinate": "coordinate of feature space, counted from 1",
}
# xarray takes five times as long to build a small dataset as to copy one with the same labels.
MOST_BLANKS, MOST_LABELS = 500, 10_000
_blanks: dict[Hashable, Any] = {}
# A variable's dimensions, its values and what it means.
Described = tuple[Sequence[Hashable], NDArray, str]


def variable(values: Any, long_name: str, dims: str | Sequence[Hashable] = ()) -> xr.Variable:
    return xr.Variable(dims, values, {"long_name": long_name})


def coordinate(name: str, values: Any) -> xr.Variable:
    return variable(values, DIMENSIONS.get(name, name.replace("_", " ")), [name] * np.ndim(values))


def dataset(variables: dict[str, xr.Variable], **coords: Any) -> xr.Dataset:
    return xr.Dataset(variables, {name: coordinate(name, at) for name, at in coords.items()})


def assembled(variables: Mapping[str, Described], coords: Mapping[Any, xr.Variable]) -> xr.Dataset:
    values = {name: array for name, (_, array, _) in variables.items()}
    return _blank(variables, coords).copy(deep=False, data=values)


def assembled_array(described: Described, coords: Mapping[Any, xr.Variable]) -> xr.DataArray:
    return _blank({"": described}, coords).copy(deep=False, data=described[1])


def _blank(variables: Mapping[str, Described], coords: Mapping[Any, xr.Variable]) -> Any:
    """A dataset without values, or an array if its one variable has no name."""
    labels = {name: one.values for name, one in coords.items()}
    key = None
    if all(at.size <= MOST_LABELS and at.dtype.kind in "biufU" for at in labels.values()):
        key = (
            *(
                (name, tuple(dims), array.shape, text)
                for name, (dims, array, text) in variables.items()
            ),
            *(
                (n, at.dtype, at.shape, at.tobytes(), repr(coords[n].attrs))
                for n, at in labels.items()
            ),
        )
    if (blank := _blanks.get(key)) is None:
        empty = {
            name: variable(np.broadcast_to(0.0, array.shape), meaning, dims)
            for name, (dims, array, meaning) in variables.items()
        }
        own = {name: one.copy() for name, one in coords.items()}
        blank = xr.DataArray(empty[""], own) if "" in empty else xr.Dataset(empty, own)
        if len(_blanks) >= MOST_BLANKS:
            _blanks.clear()
        _blanks.update({} if key is None else {key: blank})
    return blank


def in_order(name: str, coef: xr.DataArray) -> xr.DataArray:
    """Labels along a fit say which coordinate each entry is, counted from 0 or from 1."""
    if coef.ndim == 0:
        raise InputError(f"{name} must be a vector, or an array of vectors")
    coef = coef.transpose(..., "coordinate") if "coordinate" in coef.dims[:-1] else coef
    along = coef.dims[-1]
    if along not in coef.coords:
        return coef
    labels = coef.coords.variables[along].values
    if labels.dtype.kind == "i" and np.array_equal(labels, np.arange(1, len(labels) + 1)):
        return coef
    order = np.argsort(labels)
    if labels.dtype.kind not in "iuf" or not any(
        np.array_equal(labels[order], np.arange(len(labels)) + first) for first in (0, 1)
    ):
        raise InputError(
            f"{name} has labels along '{along}' that do not number its coordinates from 0 or 1: "
            f"number them, or pass {name}.values if they are in the order of X's columns"
        )
    return coef.isel({along: order}) if (np.diff(order) < 0).any() else coef
