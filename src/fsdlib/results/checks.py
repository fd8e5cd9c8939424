"""Checks: a statistic, a band and a verdict. Passing means "consistent with", no more."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.components import NonNegative, component
from fsdlib.errors import InputError
from fsdlib.results.quantities import Quantity, Results
from fsdlib.results.values import Values, combined

CELLS_NAMED = 3


@dataclass(frozen=True)
class Verdict:
    """`value` is the worst of `count` values, of which `failures` are NaN or outside the band.

    `worst` has the value and the labels of the worst few failures, or else of the nearest miss.
    `skipped` counts by reason the values that were left out.
    """

    value: float
    smallest: float
    largest: float
    count: int
    passed: bool
    failures: int
    worst: list[dict[str, Any]]
    skipped: dict[str, int]


def judge(statistic: Values | xr.DataArray, low: float, high: float) -> Verdict:
    """Pass if every value lies in [low, high]. NaN does not, and no value shows nothing."""
    table = Values.of(statistic)
    counted = table.counted_once(table.dims)
    values, places = table.value[counted], np.argwhere(counted)
    with np.errstate(invalid="ignore"):
        above = values - low if np.isfinite(low) else np.inf
        room = np.minimum(above, high - values if np.isfinite(high) else np.inf)
    failures = int(np.sum(~(room >= 0)))
    order = np.argsort(np.where(np.isnan(room), -np.inf, room), kind="stable")
    worst = [
        {"value": float(values[i]), "cell": table.cell(places[i])}
        for i in order[: np.clip(failures, 1, CELLS_NAMED)]
    ]
    known = values[~np.isnan(values)]
    smallest, largest = (float(known.min()), float(known.max())) if len(known) else (np.nan,) * 2
    value = float(values[order[0]]) if worst else np.nan
    passed = bool(worst) and not failures
    return Verdict(
        value, smallest, largest, len(values), passed, failures, worst, dict(table.skipped)
    )


@component("check", "band")
def every_value(results: Results, value: Quantity) -> Values:
    """Every value of a quantity."""
    return combined(np.positive, results.evaluate(value))


def _can_fail(value: Quantity, reference: Quantity, low: float, high: float) -> None:
    if value == reference:
        raise InputError("value and reference are the same quantity, so this cannot fail")
    if low <= 0 and high == np.inf:
        raise InputError("a gap is never negative, so this cannot fail: give high")


@component("check", precheck=_can_fail)
def agreement(
    results: Results, value: Quantity, reference: Quantity, standard_errors: NonNegative = 3.0
) -> Values:
    """The relative gap to `reference` that is left after allowing for sampling error.

    Sampling error excuses at most the size of the smaller side. Otherwise an estimator that
    diverges would agree with anything, since its standard error is as large as its mean.
    """
    sides = results.evaluate(value), results.evaluate(reference)
    means = [replace(side, data=side.data[:1]) for side in sides]
    errors = [replace(side, data=np.nan_to_num(side.standard_error)[None]) for side in sides]

    def gap(mine: Any, theirs: Any, my_error: Any, their_error: Any) -> Any:
        allowed = standard_errors * np.hypot(my_error, their_error)
        left = abs(mine - theirs) - np.minimum(allowed, np.minimum(abs(mine), abs(theirs)))
        return np.where((mine == theirs) | (left <= 0), 0, left / abs(theirs))

    with np.errstate(all="ignore"):
        return combined(gap, *means, *errors)
