"""The range in which the prediction for a filter has been compared with simulation."""

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array, ratio
from fsdlib.errors import ConvergenceError
from fsdlib.filters import Filter, Iterative
from fsdlib.prediction.spectral.terms import FilterTerms, Runs
from fsdlib.problems.laws import Gaussian, Rademacher

CUT_LIMIT = 0.3
NEXT_TERM_LIMIT = {False: 0.03, True: 0.25}
LOAD_LIMIT_OTHER_FEATURES = 0.03
STEP_LIMIT = 0.08


def validated(
    shared: FilterTerms, filter: Filter, t: Array, risk: Array, next_term: Array
) -> NDArray[np.bool_]:
    model, design = shared.model, shared.modes.design
    limit = NEXT_TERM_LIMIT[shared.finite_size and isinstance(design, Gaussian)]
    closed = np.isinf(t) | filter.closed_form
    holds = (np.abs(next_term) <= limit) & np.isfinite(risk)
    holds &= model.n >= np.where(closed, Filter.least_validated_n, filter.least_validated_n)
    holds &= (risk > 100 * shared.floor) | closed
    if (cut := filter.cut(t)) is not None:
        holds &= ~_cut_meets_signal(shared, cut, risk)
    if not isinstance(design, Gaussian | Rademacher):
        kappa = model.ridge_kappa(1 / (t * shared.unit))
        holds &= model.sums(kappa)[1] <= LOAD_LIMIT_OTHER_FEATURES
    if isinstance(filter, Iterative) and (holds & ~closed).any():
        holds[holds & ~closed] = _is_steady(shared, filter, t[holds & ~closed], limit)
    return holds


def _is_steady(shared: FilterTerms, filter: Iterative, t: Array, limit: float) -> NDArray[np.bool_]:
    """Whether the prediction survives the shifts of the spectrum from one sample to the next.

    An iteration oscillates, so its next term can pass through 0 at one t while those beyond are
    large. And the default step follows the top eigenvalue, which changes the number of steps.
    """
    shift, (lower, typical, higher) = 1 + 1 / np.sqrt(shared.model.n), shared.likely_tops()
    ready = filter.for_spectrum(typical)
    runs: Runs = [(ready, t / shift), (ready, t * shift)]
    if ready != filter:
        runs += [(filter.for_spectrum(top), t) for top in (lower, higher)]
    try:
        risk, next_term = (one.reshape(len(runs), len(t)) for one in shared.roughly(filter, runs))
    except ConvergenceError:
        return np.zeros(len(t), bool)
    steady = np.abs(next_term[:2]).max(axis=0) <= 1.5 * limit
    if ready != filter:
        steady &= np.abs(ratio(risk[2], risk[3]) - 1) <= STEP_LIMIT
    return steady


def _cut_meets_signal(shared: FilterTerms, cut: Array, risk: Array) -> NDArray[np.bool_]:
    """Whether the risk hangs on the side of PCR's cut on which one sample eigenvalue falls.

    That eigenvalue is about normal, where the equivalent has a semicircle of half the variance.
    """
    modes, model = shared.modes, shared.model
    each = modes.energy / modes.multiplicity
    strongest = np.argpartition(-each, min(200, len(each)) - 1)[:200]
    sigma, n = np.maximum(modes.variance[strongest] / shared.unit, 1e-100), model.n
    # The rest of the spectrum lifts a sample eigenvalue, and its neighbours push it aside.
    centre = model.ridge_kappa(sigma) - sigma / (2 * n)
    wider, narrower = modes.count_above(np.outer([0.9, 1.1], modes.variance[strongest]))
    spread = 2 * (np.sqrt(np.maximum(wider - narrower, 1)) - 1) / np.sqrt(n)
    distance = np.abs(cut[:, None] / shared.unit - centre) / sigma - spread
    at_stake = each[strongest] * np.exp(-(np.clip(distance, 0, 10) ** 2) * n / 4)
    return at_stake.max(axis=1, initial=0) > CUT_LIMIT * risk
