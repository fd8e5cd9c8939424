"""Statistics of stored results, as checks and figures ask for them, with standard errors.

An average over replicates keeps its leave-one-out values along the dimension `JACKKNIFE`, so that
the standard error of a ratio, a minimum or a slope follows from the same arithmetic.
"""

import json
import operator
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Literal

import numpy as np
import xarray as xr
from typing_extensions import TypedDict

from fsdlib.errors import InputError, choices

JACKKNIFE = "jackknife"
Average = Literal["mean", "median", "none"]
Label = bool | float | str
Selection = dict[str, Label | list[Label]]


class Statistic(TypedDict, total=False):
    """A quantity made from others. The steps are applied in the order of the fields.

    `at` and `average` also reach the operands, unless those set their own. So a ratio is a ratio
    of means by default, and one for each draw with `average: none`.
    """

    of: "float | str | Statistic"
    at: Selection
    average: Average
    minus: "float | str | Statistic"
    times: "float | str | Statistic"
    over: "float | str | Statistic"
    power: float
    where: str | list[str]
    unless: str | list[str]
    mean_over: str | list[str]
    sum_over: str | list[str]
    median_over: str | list[str]
    smallest_over: str | list[str]
    largest_over: str | list[str]
    slope: str


Statistic.__pydantic_config__ = {"extra": "forbid"}  # type: ignore[attr-defined]
Quantity = float | str | Statistic

_OPERATIONS = {"minus": operator.sub, "times": operator.mul, "over": operator.truediv}
_REDUCTIONS = {
    "mean_over": "mean",
    "sum_over": "sum",
    "median_over": "median",
    "smallest_over": "min",
    "largest_over": "max",
}


class Results:
    """Evaluates quantities on an experiment's variables, which `read` gives by name."""

    def __init__(self, read: Callable[[str], xr.DataArray], named: Mapping[str, Quantity]) -> None:
        self._read, self._named = read, named
        self._known: dict[str, xr.DataArray] = {}

    def estimate(self, quantity: Quantity) -> tuple[xr.DataArray, xr.DataArray]:
        """The value and its standard error, which is NaN for one replicate or no average."""
        key = json.dumps(quantity, sort_keys=True)
        if key not in self._known:
            with np.errstate(all="ignore"):
                self._known[key] = self._evaluate(quantity, {}, "mean", ())
        values = self._known[key]
        if JACKKNIFE not in values.dims:
            return values, values.copy(data=np.full(values.shape, np.nan))
        axis = values.get_axis_num(JACKKNIFE)
        value = values.isel({JACKKNIFE: 0})
        left_out = np.moveaxis(values.values, axis, 0)[1:]
        with np.errstate(all="ignore"):
            spread = np.sqrt((len(left_out) - 1) * left_out.var(axis=0))
        return value, value.copy(data=spread)

    def value(self, quantity: Quantity) -> xr.DataArray:
        return self.estimate(quantity)[0]

    def _evaluate(
        self, quantity: Quantity, at: Selection, average: Average, within: tuple[str, ...]
    ) -> xr.DataArray:
        if isinstance(quantity, int | float):
            return xr.DataArray(float(quantity))
        if isinstance(quantity, str):
            if quantity in self._named and quantity not in within:
                return self._evaluate(self._named[quantity], at, average, (*within, quantity))
            return _averaged(select(self._read(quantity), at), average)
        steps: dict[str, Any] = dict(quantity)
        if "of" not in steps:
            raise InputError(f"the quantity {steps} has no 'of'")
        at, average = at | steps.get("at", {}), steps.get("average", average)

        def operand(spec: Quantity, average: Average = average) -> xr.DataArray:
            return self._evaluate(spec, at, average, within)

        values = _averaged(operand(steps["of"]), average)
        for step, operation in _OPERATIONS.items():
            if step in steps:
                values = operation(values, _averaged(operand(steps[step]), average))
        if "power" in steps:
            values = values ** steps["power"]
        for step, wanted in (("where", 1), ("unless", 0)):
            for name in _listed(steps.get(step, [])):
                # Over replicates a flag becomes its frequency: it holds if it always does.
                flag = operand(name, "none" if average == "none" else "mean")
                flag = flag.isel({JACKKNIFE: 0}, missing_dims="ignore")
                values = values.where(flag.notnull() & ((flag == 1) == wanted))
        for step, method in _REDUCTIONS.items():
            if step in steps:
                dims = _dimensions(values, steps[step])
                values = getattr(values, method)(dims).where(values.notnull().any(dims))
        return _slope(values, steps["slope"]) if "slope" in steps else values


def select(values: xr.DataArray, at: Mapping[str, Any]) -> xr.DataArray:
    """Pick labels along those dimensions of `at` that `values` has."""
    for dim, wanted in at.items():
        if dim in values.dims:
            places = [_place(values, dim, label) for label in _listed(wanted)]
            values = values.isel(
                {dim: places if isinstance(wanted, list) else places[0]}, drop=True
            )
    return values


def _place(values: xr.DataArray, dim: str, label: Any) -> int:
    """Where a label is. "first" and "last" name the ends, whatever the size of the run."""
    labels = values[dim].values
    numeric = labels.dtype.kind in "iuf" and not isinstance(label, str)
    found = np.flatnonzero(np.isclose(labels, label, 1e-9, 0) if numeric else labels == str(label))
    if len(found):
        return int(found[0])
    if label in ("first", "last"):
        return 0 if label == "first" else len(labels) - 1
    raise InputError(f"{dim} has no value {label!r}: {choices(label, labels)}")


def _listed(one_or_many: Any) -> list[Any]:
    return one_or_many if isinstance(one_or_many, list) else [one_or_many]


def _dimensions(values: xr.DataArray, names: str | list[str]) -> list[Hashable]:
    if names == "all":
        return [dim for dim in values.dims if dim != JACKKNIFE]
    for name in _listed(names):
        if name not in values.dims:
            raise InputError(
                f"there is no dimension '{name}' to reduce: {choices(name, values.dims)}"
            )
    return _listed(names)


def _averaged(values: xr.DataArray, average: Average) -> xr.DataArray:
    """Average over replicates, skipping NaN. Entry 0 uses them all; entry i leaves out the i-th."""
    if values.dtype.kind in "OU":
        return values
    values = values.astype(float)
    if average == "none" or "replicate" not in values.dims:
        return values
    values = values.transpose("replicate", ...)
    draws = values.values
    count = np.sum(~np.isnan(draws), axis=0)
    if average == "median":
        # The jackknife fails for a median, so use its influence function, with the density at
        # the median taken from the interquartile range of a normal law.
        ordered = np.sort(draws, axis=0)
        low, centre, high = (_quantile(ordered, count, level) for level in (0.25, 0.5, 0.75))
        influence = 0.93 * (high - low) * np.sign(draws - centre)
    else:
        centre = np.nansum(draws, axis=0) / count
        influence = draws - centre
    shift = np.where(np.isnan(draws), 0, influence) / np.where(count > 1, count - 1, np.nan)
    if (count < len(draws)).any():  # the error is later scaled as if no draw were missing
        shift *= np.sqrt((1 - 1 / count) / (1 - 1 / len(draws)) if len(draws) > 1 else 1)
    stack = np.concatenate([centre[None], centre - shift])
    coords = {dim: values[dim].variable for dim in values.dims[1:]}
    return xr.DataArray(stack, coords, (JACKKNIFE, *values.dims[1:]), name=values.name)


def _quantile(ordered: np.ndarray, count: np.ndarray, level: float) -> np.ndarray:
    place = np.maximum(count - 1, 0) * level
    below, above = (
        np.take_along_axis(ordered, np.asarray(side(place), int)[None], axis=0)[0]
        for side in (np.floor, np.ceil)
    )
    return np.where(below == above, below, below + (above - below) * (place % 1))


def _slope(values: xr.DataArray, dim: str) -> xr.DataArray:
    """The least-squares slope on logarithmic axes, over the points that exist."""
    _dimensions(values, dim)
    y = xr.apply_ufunc(np.log, values)
    x = xr.apply_ufunc(np.log, values[dim]).where(values.notnull())
    x = x - x.mean(dim)
    return (x * y).where(values.notnull(), 0).sum(dim, skipna=False) / (x**2).sum(dim)
