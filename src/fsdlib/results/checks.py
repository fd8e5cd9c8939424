"""Checks: a statistic, a band and a verdict. Passing means "consistent with", no more."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from fsdlib.components import NonNegative, component
from fsdlib.results.quantities import Quantity, Results


@dataclass(frozen=True)
class Verdict:
    """`value` is the worst of `count` values, which run from `smallest` to `largest`."""

    value: float
    smallest: float
    largest: float
    count: int
    passed: bool


def judge(statistic: xr.DataArray, low: float, high: float) -> Verdict:
    """Pass if every value lies in [low, high]. With no value at all, nothing was shown: fail."""
    values = np.ravel(statistic.values)
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return Verdict(np.nan, np.nan, np.nan, 0, False)
    smallest, largest = float(values.min()), float(values.max())
    room_below = smallest - low if np.isfinite(low) else np.inf
    room_above = high - largest if np.isfinite(high) else np.inf
    worst = smallest if room_below < room_above else largest
    return Verdict(worst, smallest, largest, len(values), low <= smallest and largest <= high)


@component("check")
def band(results: Results, value: Quantity) -> xr.DataArray:
    """Every value of a quantity."""
    return results.value(value)


@component("check")
def agreement(
    results: Results, value: Quantity, reference: Quantity, standard_errors: NonNegative = 3.0
) -> xr.DataArray:
    """The relative gap to `reference` that is left after allowing for sampling error."""
    (mine, my_error), (theirs, their_error) = results.estimate(value), results.estimate(reference)
    allowed = standard_errors * (my_error.fillna(0) ** 2 + their_error.fillna(0) ** 2) ** 0.5
    return (abs(mine - theirs) - allowed).clip(min=0) / abs(theirs)
