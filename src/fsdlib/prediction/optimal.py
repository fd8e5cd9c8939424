"""The best t, the better filter and the sample size needed, from predicted risks."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.bounds.spectral import spectral_rate
from fsdlib.components import NonNegative, Positive, component
from fsdlib.core.arrays import Array, positive, ratio, real_array, whole
from fsdlib.core.gives import Gives
from fsdlib.core.labelled import variable
from fsdlib.core.search import Minimum, least_size, minimise
from fsdlib.errors import InputError
from fsdlib.filters import (
    Filter,
    Filters,
    GrowingMomentum,
    OneFilter,
    as_filter,
    as_filters,
    filter_labels,
)
from fsdlib.prediction.risk import PREDICTION, predict_risk
from fsdlib.prediction.spectral.predictor import Predictor
from fsdlib.problems.base import HasModes

# How far t is searched, in units of one over the top eigenvalue.
SHORTEST_T, LONGEST_T, LONGEST_T_WITH_MOMENTUM = 1e-9, 1e18, 1e6

Interval = Sequence[NonNegative] | None


BEST = PREDICTION.along("filter?")
BEST |= Gives(
    "filter?",
    t="t of the least predicted risk",
    at_edge="whether the risk still falls where t ends",
)
COMPARISON = BEST.along("filter") | Gives(
    "filter",
    wins="whether no filter has a lower risk",
    risk_ratio="predicted risk over the winner's",
    slope="slope of log risk against log n, from n to 2n",
    rate="least rate (3.6)",
    rate_t="t of the least rate",
    rate_ratio="least rate over the best filter's",
)


def _ends(within: Interval) -> Array:
    ends = real_array("within", (0, np.inf) if within is None else within, ndim=1)
    if len(ends) != 2 or not (0 <= ends[0] <= ends[1] and ends[1] > 0):
        raise InputError(f"t must be positive, and within an interval (low, high); got {within}")
    return ends


@component("bounds", gives=BEST, follows=["filter"], precheck=_ends)
def best_t(
    problem: HasModes, n: int, filter: Filters = "ridge", within: Interval = None
) -> xr.Dataset:
    """The `t` of least predicted risk, with all that `predict_risk` gives there.

    `within` restricts t to an interval (low, high). The answer is inf if stopping early does not
    help. `at_edge` says that the risk still falls at an end of the interval or of the search.
    """
    predictor, filters = Predictor(problem.modes, whole("n", n)), as_filters(filter)
    found = [_least_risk(predictor, one, within) for one in filters.values()]
    return BEST.dataset({"filter": filter_labels(filter)}, **_by_filter(problem, n, filters, found))


def sample_size_for(
    problem: HasModes,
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
    return BEST.dataset(**result).assign(
        n=variable(n or np.inf, "sample size needed"),
        reached=variable(n is not None, "whether some n up to n_max is enough"),
    )


def _can_compare(filter: Filters, t: float | None, within: Interval) -> None:
    if len(as_filters(filter)) < 2:
        raise InputError("filter must list at least two filters to compare")
    if t is not None and within is not None:
        raise InputError("give at most one of t and within")
    _ends(within)


@component("bounds", gives=COMPARISON, follows=["b"], precheck=_can_compare)
def compare_filters(
    problem: HasModes,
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
    _can_compare(filter, t, within)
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
    return COMPARISON.dataset(
        {"filter": list(filters)},
        **{name: result[name].values for name in BEST},
        wins=risk <= risk.min() * (1 + 1e-6),
        risk_ratio=ratio(risk, risk.min()),
        slope=slope,
        rate=rate,
        rate_t=[found.t for found in rates],
        rate_ratio=ratio(rate, rate.min()),
    )


def _search_range(
    predictor: Predictor, filter: Filter, within: Interval
) -> tuple[float, float, float, bool]:
    """The arguments of `minimise`: where to start, the ends, and whether inf is a candidate."""
    ends, unit, support = _ends(within), predictor.unit, predictor.support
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
    problem: HasModes, n: int, filters: dict[str, Filter], found: list[Minimum]
) -> dict[str, list[Any]]:
    pairs = zip(filters.values(), found, strict=True)
    rows = [predict_risk(problem, n, one, best.t) for one, best in pairs]
    columns = {name: [row[name].item() for row in rows] for name in [*PREDICTION, "t"]}
    return columns | {"at_edge": [best.at_edge for best in found]}
