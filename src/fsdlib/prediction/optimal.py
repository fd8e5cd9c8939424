"""The questions that one asks of a problem before collecting data or choosing a method."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import xarray as xr

from fsdlib.bounds.ranks import flat_tail_start, tail_ranks
from fsdlib.bounds.spectral import spectral_rate
from fsdlib.components import Count, Fraction, Index, NonNegative, Positive, component
from fsdlib.core.arrays import Array, finite_array, positive, real_array, whole
from fsdlib.core.labelled import coordinate, dataset, variable
from fsdlib.core.search import Minimum, least_size, minimise
from fsdlib.errors import InputError
from fsdlib.filters import (
    Filter,
    Filters,
    GrowingMomentum,
    OneFilter,
    Ridge,
    as_filter,
    as_filters,
    is_several,
)
from fsdlib.prediction.risk import predict_risk
from fsdlib.prediction.spectral.predictor import Predictor
from fsdlib.prediction.truncation import TRUNCATION_LIMIT, continued
from fsdlib.problems.base import Problem
from fsdlib.problems.modes import Modes

# How far t is searched, in units of one over the top eigenvalue.
SHORTEST_T, LONGEST_T, LONGEST_T_WITH_MOMENTUM = 1e-9, 1e18, 1e6
# An interpolator counts as benign below this cost, and as tempered within this slope of flat.
BENIGN_COST, TEMPERED_SLOPE = 0.1, 0.12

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
        slope = np.log2(_ratio(later, risk))
    columns = {
        "wins": (risk <= risk.min() * (1 + 1e-6), "whether no filter has a lower risk"),
        "risk_ratio": (_ratio(risk, risk.min()), "predicted risk over the winner's"),
        "slope": (slope, "slope of log risk against log n, from n to 2n"),
        "rate": (rate, "least rate (3.6)"),
        "rate_t": ([found.t for found in rates], "t of the least rate"),
        "rate_ratio": (_ratio(rate, rate.min()), "least rate over the best filter's"),
    }
    return result.assign({name: variable(*column, "filter") for name, column in columns.items()})


@component("bounds")
def balance_dimension(problem: Problem, n: int, alpha: Fraction = 0.25) -> xr.Dataset:
    """The least k >= 1 that leaves out less signal than the noise it takes in (Definition 15).

    No spectral method has a rate much below the root of `floor`, which is noise^2 k/n. Alignment
    is `efficient` if k <= alpha n.
    """
    modes, n = problem.modes, whole("n", n)
    if not positive("alpha", alpha) < 1:
        raise InputError(f"alpha must lie between 0 and 1, got {alpha}")
    price = modes.noise_std**2 / n
    beyond = modes.tail_sum(modes.energy, modes.edges)
    k = 1 + bisect_left(
        range(1, int(modes.p)),
        True,
        key=lambda k: float(np.interp(k, modes.edges, beyond)) <= price * k,
    )
    return dataset(
        {
            "k": variable(k, "balance dimension"),
            "efficient": variable(k <= alpha * n, "whether k <= alpha n"),
            "floor": variable(price * k, "noise variance times k/n"),
            "free_signal": variable(modes.tail_sum(modes.energy, k), "signal energy beyond k"),
        }
    )


def overfitting_trend(problem: Problem, n: int) -> xr.Dataset:
    """Where the minimum-norm interpolator is heading as n grows (Shang, Definition 7).

    `cost` is its variance over the noise's, and `slope` that of log cost from n/2 to n. `trend` is
    "benign" if the cost is small or falling, "tempered" if it is level, "catastrophic" if it is
    rising, and "none" if too few features exist to overfit. The definition needs infinitely many,
    so `continued_trend` and `continued_cost` answer for a spectrum that goes on decaying.
    """
    modes, n = problem.modes, whole("n", n, least=2)
    (cost, slope, trend), (further, _, outlook) = (_trend(m, n) for m in (modes, continued(modes)))
    matters = trend != outlook or abs(_ratio(further, cost) - 1) > TRUNCATION_LIMIT
    interpolator = predict_risk(problem, n, "ridge", np.inf).isel(t=0, drop=True)
    return interpolator[["risk", "bias", "variance", "validated"]].assign(
        trend=variable(trend, "kind of overfitting"),
        cost=variable(cost, "variance of the interpolator over that of the noise"),
        slope=variable(slope, "slope of log cost against log n"),
        continued_trend=variable(outlook, "kind of overfitting if the spectrum went on"),
        continued_cost=variable(further, "cost if the spectrum went on"),
        truncation_matters=variable(
            matters, "whether going on changes the trend, or the cost by 5%"
        ),
    )


@component("bounds")
def effective_ranks(
    problem: Problem,
    n: Count | None = None,
    k: Index | list[Index] | None = None,
    c0: Positive = 2.0,
) -> xr.Dataset:
    """The ranks r_k = Tr Sigma_Jc/sigma_{k+1} and R_k = (Tr Sigma_Jc)^2/Tr Sigma_Jc^2, along `cut`.

    V_J holds the top k directions; by default k is 0, 1, 2, 4 and so on. With `n`, `k_star` is the
    least k with r_k >= c0 n (inf if none), and overfitting is benign when `benign_index`, which is
    k_star/n + n/R_k_star, is small.
    """
    modes = problem.modes
    doubling = np.append(0, 2.0 ** np.arange(np.ceil(np.log2(modes.p))))
    cuts = doubling if k is None else np.atleast_1d(finite_array("k", k, ndim=(0, 1)))
    cuts = np.array([whole("k", cut, least=0) for cut in cuts])
    small, large = tail_ranks(modes, cuts)
    ranks = {
        "r_k": variable(small, "trace of the tail over its top eigenvalue", "cut"),
        "R_k": variable(large, "squared trace of the tail over the trace of its square", "cut"),
    }
    if n is not None:
        n = whole("n", n)
        k_star = flat_tail_start(modes, n, positive("c0", c0))
        index = (
            k_star / n + n / tail_ranks(modes, np.array([k_star]))[1][0]
            if k_star < np.inf
            else np.inf
        )
        ranks["k_star"] = variable(k_star, "least k with r_k >= c0 n")
        ranks["benign_index"] = variable(index, "k_star/n + n/R_k at k_star")
    return dataset(ranks, cut=cuts)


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


def _trend(modes: Modes, n: int) -> tuple[float, float, str]:
    small, large = (Predictor(modes, size) for size in (n // 2, n))
    before, cost = (one.terms(Ridge(), np.array([np.inf]))[1, 0].sum() for one in (small, large))
    slope = np.log(_ratio(cost, before)) / np.log(n / (n // 2)) if before < np.inf else -np.inf
    if large.model.rank < n and not modes.truncated_trace:
        return cost, slope, "none"
    if cost < BENIGN_COST or slope < -TEMPERED_SLOPE:
        return cost, slope, "benign"
    return cost, slope, "catastrophic" if slope > TEMPERED_SLOPE else "tempered"


def _ratio(top: Array | float, bottom: Array | float) -> Array:
    """A ratio in which equal things, 0 and inf included, give 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == bottom, 1.0, np.divide(top, bottom))
