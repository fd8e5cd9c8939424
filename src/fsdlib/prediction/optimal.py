"""The best t, the better filter and the sample size needed, from predicted risks."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import xarray as xr

from fsdlib.bounds.spectral import spectral_rate
from fsdlib.components import NonNegative, Positive, component
from fsdlib.core.arrays import Array, positive, ratio, real_array, whole
from fsdlib.core.labelled import coordinate, variable
from fsdlib.core.search import Minimum, least_size, minimise
from fsdlib.errors import InputError
from fsdlib.filters import (
    Filter,
    Filters,
    GrowingMomentum,
    OneFilter,
    as_filter,
    as_filters,
    is_several,
)
from fsdlib.prediction.risk import predict_risk
from fsdlib.prediction.spectral.predictor import Predictor
from fsdlib.problems.base import Problem

# How far t is searched, in units of one over the top eigenvalue.
SHORTEST_T, LONGEST_T, LONGEST_T_WITH_MOMENTUM = 1e-9, 1e18, 1e6

Interval = Sequence[NonNegative] | None


@component("bounds")
def best_t(
    problem: Problem, n: int, filter: Filters = "ridge", within: Interval = None
) -> xr.Dataset:
    """The `t` of least predicted risk, with all that `predict_risk` gives there.

    `within` restricts t to an interval (low, high). The answer is inf if stopping early does not
    help. `at_edge` says that the risk still falls at an end of the interval or of the search.
    """
    predictor, filters = Predictor(problem.modes, whole("n", n)), as_filters(filter)
    found = [_least_risk(predictor, one, within) for one in filters.values()]
    result = _by_filter(problem, n, filters, found)
    return result if is_several(filter) else result.isel(filter=0, drop=True)


def sample_size_for(
    problem: Problem,
    risk: float,
    filter: OneFilter = "ridge",
    t: float | None = None,
    n_max: int = 10**9,
) -> xr.Dataset:
    """The sample size `n` at which the predicted excess risk falls to `risk`.

    t is tuned at each n unless it is given. With a fixed t the risk can rise again near n = p. If
    no n up to `n_max` is enough, `reached` is false, n is inf and the rest describes `n_max`.
    """
    target, method, modes = positive("risk", risk), as_filter(filter), problem.modes
    n_max = whole("n_max", n_max)

    @cache
    def tuned(n: int) -> Minimum:
        return _least_risk(Predictor(modes, n), method, None if t is None else (t, t))

    n = least_size(lambda n: tuned(n).value, target, n_max) if target > modes.residual else None
    result = _by_filter(problem, n or n_max, {method.name: method}, [tuned(n or n_max)])
    return result.isel(filter=0, drop=True).assign(
        n=variable(n or np.inf, "sample size needed"),
        reached=variable(n is not None, "whether some n up to n_max is enough"),
    )


@component("bounds")
def compare_filters(
    problem: Problem,
    n: int,
    filter: Filters = ("ridge", "gradient_flow"),
    t: Positive | None = None,
    within: Interval = None,
    b: Positive = 0.5,
) -> xr.Dataset:
    """Filters at one `t` (Shang, Definition 12), or each at its best t `within` I (Definition 13).

    `wins` and `risk_ratio` rank them by predicted risk, and `rate_ratio` by the rate (3.6). The
    definitions concern n -> inf: a filter is saturated against one whose `slope` stays steeper.
    """
    n, filters = whole("n", n), as_filters(filter)
    if len(filters) < 2:
        raise InputError("filter must list at least two filters to compare")
    if t is not None and within is not None:
        raise InputError("give at most one of t and within")
    within = within if t is None else (t, t)
    result = best_t(problem, n, list(filters.values()), within)
    risk, doubled = result["risk"].values, Predictor(problem.modes, 2 * n)
    later = np.array([_least_risk(doubled, one, within).value for one in filters.values()])

    def rate_curve(one: Filter, t: Array) -> tuple[Array, Array]:
        terms = spectral_rate(problem, n, one, t, b)
        return terms["rate"].values, terms["variance_J"].values

    rates = [
        minimise(partial(rate_curve, one), *_search_range(doubled, one, within))
        for one in filters.values()
    ]
    rate = np.array([found.value for found in rates])
    with np.errstate(divide="ignore"):
        slope = np.log2(ratio(later, risk))
    columns = {
        "wins": (risk <= risk.min() * (1 + 1e-6), "whether no filter has a lower risk"),
        "risk_ratio": (ratio(risk, risk.min()), "predicted risk over the winner's"),
        "slope": (slope, "slope of log risk against log n, from n to 2n"),
        "rate": (rate, "least rate (3.6)"),
        "rate_t": ([found.t for found in rates], "t of the least rate"),
        "rate_ratio": (ratio(rate, rate.min()), "least rate over the best filter's"),
    }
    return result.assign({name: variable(*column, "filter") for name, column in columns.items()})


def _search_range(
    predictor: Predictor, filter: Filter, within: Interval
) -> tuple[float, float, float, bool]:
    """The arguments of `minimise`: where to start, the ends, and whether inf is a candidate."""
    ends = real_array("within", (0, np.inf) if within is None else within, ndim=1)
    if len(ends) != 2 or not (0 <= ends[0] <= ends[1] and ends[1] > 0):
        raise InputError(f"t must be positive, and within an interval (low, high); got {within}")
    unit, support = predictor.unit, predictor.support
    longest = LONGEST_T_WITH_MOMENTUM if isinstance(filter, GrowingMomentum) else LONGEST_T
    # Far past one over the least sample eigenvalue, every filter is the interpolator.
    longest = 1 / max(1 / longest, 1e-7 * support.low) / unit
    low = ends[0] or min(SHORTEST_T / unit / support.high, ends[1])
    high = ends[1] if ends[1] < np.inf else max(longest, low)
    return 0.3 / unit / support.high, low, high, ends[1] == np.inf


def _least_risk(predictor: Predictor, filter: Filter, within: Interval) -> Minimum:
    scale, low, high, then_inf = _search_range(predictor, filter, within)
    if low == high:
        return Minimum(low, float(predictor.risk(filter, np.array([low]))[0][0]), False)
    return minimise(partial(predictor.risk, filter), scale, low, high, then_inf)


def _by_filter(
    problem: Problem, n: int, filters: dict[str, Filter], found: list[Minimum]
) -> xr.Dataset:
    rows = [
        predict_risk(problem, n, one, best.t)
        .isel(t=0)
        .reset_coords("t")
        .assign(at_edge=variable(best.at_edge, "whether the risk still falls where t ends"))
        for one, best in zip(filters.values(), found, strict=True)
    ]
    return xr.concat(rows, "filter").assign_coords(filter=coordinate("filter", list(filters)))
