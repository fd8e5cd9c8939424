"""The risk of a spectral method, predicted without unknown constants and without simulation."""

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from fsdlib.components import Grid, Index, component
from fsdlib.core.arrays import Array, finite_array, tuning_grid, whole
from fsdlib.core.gives import Gives
from fsdlib.decomposition.regression import SPLIT
from fsdlib.errors import InputError
from fsdlib.filters import (
    PCR,
    Filter,
    Filters,
    HeavyBall,
    Ridge,
    as_filters,
    filter_labels,
)
from fsdlib.prediction.spectral.predictor import Predictor
from fsdlib.prediction.truncation import TRUNCATION_LIMIT, continued
from fsdlib.problems.base import HasModes
from fsdlib.problems.laws import Gaussian, Rademacher

# The range in which predictions were compared with simulation.
LEAST_N, LEAST_N_ROUGH_FILTERS = 20, 100
CUT_LIMIT = 0.3
NEXT_TERM_LIMIT = {False: 0.03, True: 0.25}
LOAD_LIMIT_OTHER_FEATURES = 0.03


MEANINGS = {name: f"predicted {part.meaning}" for name, part in SPLIT.items()}
PARTS = Gives("filter? t", **MEANINGS) | Gives("t", k=SPLIT["k"].meaning)
PREDICTION = PARTS.pick("risk", "bias", "variance")
PREDICTION |= Gives(
    "filter? t",
    next_term="term of order 1/n over the leading risk",
    validated="whether simulation has covered this range",
)
PREDICTION |= Gives(
    "t",
    truncation_effect="change if the spectrum went on, relative",
    truncation_matters="whether that change passes 5%",
)
PREDICTED_SPLIT = PARTS.pick(
    "k", "estimation_risk", "free_risk", "bias_J", "bias_Jc", "variance_J", "variance_Jc"
).only_with("k")


def _dimensions(problem: HasModes, t: Grid, k: int | list[int] | None) -> Array:
    """One k for each t, or none."""
    if k is None:
        return np.empty(0)
    sizes, count, p = finite_array("k", k, ndim=(0, 1)), len(tuning_grid(t)), problem.modes.p
    if sizes.size not in (1, count):
        raise InputError(f"k has {sizes.size} entries for {count} values of t")
    if ((sizes < 0) | (sizes > p) | (sizes % 1 != 0)).any():
        raise InputError(f"k must be a whole number from 0 to p = {p:.0f}, got {k}")
    return np.broadcast_to(sizes, count)


@component("bounds", gives=PREDICTION | PREDICTED_SPLIT, precheck=_dimensions)
def predict_risk(
    problem: HasModes,
    n: int,
    filter: Filters,
    t: Grid,
    k: Index | list[Index] | None = None,
    finite_size: bool = False,
) -> xr.Dataset:
    """The mean excess risk of a spectral method at each t, as `bias` plus `variance`.

    `k`, one number or one for each t, adds the split over the top k eigendirections and the rest.
    A target outside the model acts as noise, and its own energy is part of the bias on V_Jc.

    The prediction is the leading order in n. `next_term` is the relative size of the term of order
    1/n for a real Gaussian design, which `finite_size` adds; PCR has none. `validated` is false
    outside the range where the result has been compared with simulation. `truncation_effect` is
    how far ridge's risk at this t would move if the spectrum went on decaying past its last entry.

    Ridge and t = inf have closed forms. Other filters are integrated along a contour, with more
    and more nodes until six digits agree; if they do not, this raises `ConvergenceError`.
    """
    n, t, filters = whole("n", n), tuning_grid(t), as_filters(filter)
    sizes, modes = _dimensions(problem, t, k), problem.modes
    cuts, place = np.unique(sizes, return_inverse=True)
    predictor = Predictor(modes, n, cuts, finite_size)
    terms = np.stack([predictor.terms(one, t) for one in filters.values()], axis=-2)
    (bias, variance), next_term = predictor.combine(terms)
    bias[-1] += modes.residual
    risk = bias.sum(axis=0) + variance.sum(axis=0)
    values = {"risk": risk, "bias": bias.sum(axis=0), "variance": variance.sum(axis=0)}
    if k is not None:
        in_head = np.arange(len(bias))[:, None, None] <= place
        for name, parts in (("bias", bias), ("variance", variance)):
            values[f"{name}_J"] = parts.sum(axis=0, where=in_head)
            values[f"{name}_Jc"] = parts.sum(axis=0, where=~in_head)
        values["estimation_risk"] = values["bias_J"] + values["variance_J"]
        values["free_risk"] = values["bias_Jc"] + values["variance_Jc"]
        values["k"] = sizes.astype(np.int64)

    validated = np.array(
        [
            _validated(predictor, one, t, row, term)
            for one, row, term in zip(filters.values(), risk, next_term, strict=True)
        ]
    )
    effect = _truncation_effect(predictor, t)
    return (PREDICTION | PREDICTED_SPLIT).dataset(
        {"filter": filter_labels(filter), "t": t},
        **values,
        next_term=next_term,
        validated=validated,
        truncation_effect=effect,
        truncation_matters=np.abs(effect) > TRUNCATION_LIMIT,
    )


def _validated(
    predictor: Predictor, filter: Filter, t: Array, risk: Array, next_term: Array
) -> NDArray[np.bool_]:
    model, design = predictor.model, predictor.modes.design
    limit = NEXT_TERM_LIMIT[predictor.finite_size and isinstance(design, Gaussian)]
    holds = (np.abs(next_term) <= limit) & np.isfinite(risk) & (model.n >= LEAST_N)
    holds &= (risk > 100 * predictor.floor) | np.isinf(t) | (type(filter) is Ridge)
    if isinstance(filter, PCR | HeavyBall):
        holds &= (model.n >= LEAST_N_ROUGH_FILTERS) | np.isinf(t)
    if isinstance(filter, PCR):
        holds &= ~_cut_meets_signal(predictor, filter.b / t, risk)
    if not isinstance(design, Gaussian | Rademacher):
        kappa = model.ridge_kappa(1 / (t * predictor.unit))
        holds &= model.sums(kappa)[1] <= LOAD_LIMIT_OTHER_FEATURES
    return holds


def _cut_meets_signal(predictor: Predictor, cut: Array, risk: Array) -> NDArray[np.bool_]:
    """Whether the risk hangs on the side of PCR's cut on which one sample eigenvalue falls.

    That eigenvalue is about normal, where the equivalent has a semicircle of half the variance.
    """
    modes, model = predictor.modes, predictor.model
    each = modes.energy / modes.multiplicity
    strongest = np.argpartition(-each, min(200, len(each)) - 1)[:200]
    sigma, n = np.maximum(modes.variance[strongest] / predictor.unit, 1e-100), model.n
    # The rest of the spectrum lifts a sample eigenvalue, and its neighbours push it aside.
    centre = model.ridge_kappa(sigma) - sigma / (2 * n)
    wider, narrower = modes.count_above(np.outer([0.9, 1.1], modes.variance[strongest]))
    spread = 2 * (np.sqrt(np.maximum(wider - narrower, 1)) - 1) / np.sqrt(n)
    distance = np.abs(cut[:, None] / predictor.unit - centre) / sigma - spread
    at_stake = each[strongest] * np.exp(-(np.clip(distance, 0, 10) ** 2) * n / 4)
    return at_stake.max(axis=1, initial=0) > CUT_LIMIT * risk


def _truncation_effect(predictor: Predictor, t: Array) -> Array:
    longer = continued(predictor.modes)
    if longer is predictor.modes:
        return np.zeros(len(t))
    models = predictor, Predictor(longer, predictor.model.n, finite_size=predictor.finite_size)
    listed, extended = (model.risk(Ridge(), t)[0] for model in models)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(listed == extended, 0, extended / listed - 1)
