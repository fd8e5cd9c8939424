"""Building xarray datasets in which every variable says what it is."""

from collections.abc import Hashable, Sequence
from typing import Any

import xarray as xr

DIMENSIONS = {
    "replicate": "number of the independent draw",
    "n": "sample size",
    "t": "tuning parameter",
    "filter": "spectral method",
    "coordinate": "coordinate of feature space, counted from 1",
}


def variable(values: Any, long_name: str, dims: str | Sequence[Hashable] = ()) -> xr.Variable:
    return xr.Variable(dims, values, {"long_name": long_name})


def coordinate(name: str, values: Any) -> xr.Variable:
    return variable(values, DIMENSIONS.get(name, name.replace("_", " ")), name)


def dataset(variables: dict[str, xr.Variable], **coords: Any) -> xr.Dataset:
    return xr.Dataset(variables, {name: coordinate(name, at) for name, at in coords.items()})
