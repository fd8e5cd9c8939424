"""The rate of kernel ridge regression (Shang, (2.4), Theorems 5 and 6, Proposition 25)."""

from __future__ import annotations

import numpy as np
import xarray as xr

from fsdlib.components import Count, GridFromZero, Positive, component
from fsdlib.core.arrays import Array, chunks, positive, positive_vector, whole
from fsdlib.core.gives import Gives
from fsdlib.errors import InputError
from fsdlib.problems.base import HasModes
from fsdlib.problems.modes import Modes

EVERY_K_UP_TO = 50_000
TABLE_ENTRIES = 200_000

AT_BEST_K = Gives(
    "lam?",
    k="dimension of V_J",
    rate="rate (2.4), or (2.50) for a target outside the RKHS",
    variance_J1="variance term on J_1",
    variance_J2="variance term on J_2",
    bias_J="bias term on V_J",
    bias_Jc="signal left on V_Jc",
    variance_Jc="variance term on V_Jc",
    approximation="distance from f* to the RKHS",
    residual_Jc="cost of absorbing f* - f** on V_Jc",
    rate_within="the five terms of the rate that ignore f* - f**",
    size_J1="number of eigenvalues of V_J above the threshold (2.3)",
    margin_dm="margin of n sigma_(k+1) <= c_dm (lam + tail trace)",
    margin_rip="margin of the condition on the size of V_J",
    margin_top="margin of sigma_1 above the threshold (2.3)",
).where("admissible")
KERNEL_RATE = AT_BEST_K | Gives("lam?", admissible="whether the hypotheses hold", status="verdict")


def _rank(problem: HasModes, k: int | None) -> float:
    rank = float(problem.modes.count_above(0))
    if k is not None and whole("k", k) > rank:
        raise InputError(f"k must be at most {rank:.0f}, the number of positive eigenvalues")
    return rank


@component("bounds", gives=KERNEL_RATE, precheck=_rank)
def kernel_ridge_rate(
    problem: HasModes,
    n: int,
    lam: GridFromZero,
    k: Count | None = None,
    large_k: bool = False,
    kappa_dm: Positive = 0.25,
    c_dm: Positive = 1.0,
    c_rip: Positive = 0.5,
    residual_ratio: Positive = 1.0,
) -> xr.Dataset:
    """Bound the error of kernel ridge regression, up to a constant, at the best split.

    The error is the L2 distance to the target. Let V_J hold the top k eigenfunctions, T be the
    trace past them, and `h = kappa_dm (4 lam + T)/n`. J1 and J2 are the parts of J with eigenvalues
    from h up, and below it. With s the noise level, the rate is the sum of::

        variance_J1 = s sqrt(|J1|/n)
        variance_J2 = s sqrt(sum_J2 sigma_j / (4 lam + T))
        bias_J      = sqrt(sum_J beta_j^2 / max(sigma_j, h)) (2 lam + 3T)/n
        bias_Jc     = sqrt(sum_Jc sigma_j beta_j^2)
        variance_Jc = s sqrt(n sum_Jc sigma_j^2) / (lam + T)

    This is Shang's (2.4), corrected. For a target f* outside the RKHS it is (2.50), which adds
    `approximation` and `residual_Jc`. A k is admissible if `sigma_1 > h`,
    `n sigma_(k+1) <= c_dm (lam + T)` and `k <= c_rip n`.

    Parameters
    ----------
    problem : Problem or Modes
        Any regression problem with a known spectrum.
    n : int
        The sample size.
    lam : float or array of shape (m,)
        The penalty of (2.1), on the summed loss, so lam = n/t. It may be 0.
    k : int, optional
        By default the admissible k with the least rate. A given one is evaluated whether admissible
        or not.
    large_k : bool
        Use Theorem 6, which allows k > n. The last condition then becomes that of Proposition 18
        without its logarithm: `sum_J min(sigma_j/h, 1) <= c_rip n`.
    kappa_dm : float
        The constant in h.
    c_dm : float
        The error is within a constant of the rate on all problems only if this is below 1. At 1 the
        hypotheses admit the interpolation peak: Sigma = I, lam = 0 and p just above n.
    c_rip : float
        The constant of the last condition.
    residual_ratio : float
        The `L_(2+eps)` norm over the L2 norm of the part of f* outside the RKHS.

    Returns
    -------
    Dataset
        Over `lam`, if that is a list: `rate`, its terms, `k`, and a `margin_*` for each condition.
        Where no k is `admissible`, `status` says so and the numbers are NaN.

    Examples
    --------
    >>> problem = fsd.SobolevProblem(target=[0, 1], noise_std=0.5)
    >>> bound = fsd.kernel_ridge_rate(problem, n=200, lam=[1, 10])
    >>> bound.rate.values.round(2).tolist()
    [0.29, 0.26]
    """
    modes, n, grid = problem.modes, whole("n", n), positive_vector("lam", lam, or_zero=True)
    constants = {
        "kappa_dm": kappa_dm,
        "c_dm": c_dm,
        "c_rip": c_rip,
        "residual_ratio": residual_ratio,
    }
    constants = {name: positive(name, value) for name, value in constants.items()}
    rank = _rank(problem, k)
    largest = rank if large_k else min(rank, c_rip * n)
    candidates = _candidates(modes, largest) if k is None else np.array([float(k)])

    pieces = []
    for rows in chunks(len(grid), len(candidates), TABLE_ENTRIES):
        some = grid[rows]
        table = _table(modes, n, some[:, None], candidates, large_k, **constants)
        holds = (table["margin_dm"] >= 1) & (table["margin_rip"] >= 1) & (table["margin_top"] > 1)
        best = np.arange(len(some)), np.where(holds, table["rate"], np.inf).argmin(axis=1)
        chosen = [np.broadcast_to(table[name], holds.shape)[best] for name in AT_BEST_K]
        pieces.append([holds[best], *chosen])
    found, *columns = np.concatenate(pieces, axis=1)
    admissible = found == 1

    shown = np.where(admissible | (k is not None), columns, np.nan)
    failure = "no admissible k" if k is None else "this k is not admissible"
    return KERNEL_RATE.dataset(
        {"lam": grid if np.ndim(lam) else grid[0]},
        **dict(zip(AT_BEST_K, shown, strict=True)),
        admissible=admissible,
        status=np.where(admissible, "admissible", failure),
    )


def _candidates(modes: Modes, largest: float) -> Array:
    """Every small k; then each k at which the eigenvalue changes, and a fine grid between them."""
    largest = max(np.floor(largest), 1)
    every = np.arange(1, min(largest, EVERY_K_UP_TO) + 1)
    if largest <= EVERY_K_UP_TO:
        return every
    edges = modes.edges[(modes.edges > EVERY_K_UP_TO) & (modes.edges <= largest)]
    between = np.geomspace(EVERY_K_UP_TO, largest, 5000).round()
    return np.concatenate([every, np.union1d(edges, between)])


def _table(
    modes: Modes,
    n: int,
    lam: Array,
    k: Array,
    large_k: bool,
    kappa_dm: float,
    c_dm: float,
    c_rip: float,
    residual_ratio: float,
) -> dict[str, Array]:
    """Everything in `AT_BEST_K`, for a column of lam and a row of k."""
    sigma, noise, traces = modes.variance, modes.noise_std, modes.multiplicity * modes.variance
    # Eigenvalues past the listed ones are known by their sum, and are at most this.
    unlisted = min(sigma[-1], modes.truncated_trace)
    listed_tail = modes.tail_sum(traces, k)
    tail = listed_tail + modes.truncated_trace
    tail_squares = modes.tail_sum(traces * sigma, k) + unlisted * modes.truncated_trace
    following = np.maximum(modes.eigenvalue(np.maximum(k + 1, np.nextafter(k, np.inf))), unlisted)

    penalty = 4 * lam + tail  # (2.4) prints a product where (2.9) and (2.50) have this sum
    threshold = kappa_dm * penalty / n
    size_J1 = np.minimum(k, modes.count_above(np.nextafter(threshold, 0)))
    trace_J2 = np.maximum(modes.tail_sum(traces, size_J1) - listed_tail, 0)
    squares = _over(modes.energy, sigma)  # of the coefficients of f* in the RKHS
    squares_J2 = np.maximum(modes.head_sum(squares, k) - modes.head_sum(squares, size_J1), 0)
    head_norm = np.sqrt(
        modes.head_sum(_over(squares, sigma), size_J1) + _over(squares_J2, threshold)
    )
    distance = np.sqrt(modes.residual)
    terms = {
        "variance_J1": noise * np.sqrt(size_J1 / n),
        "variance_J2": noise * np.sqrt(_over(trace_J2, penalty)),
        "bias_J": head_norm * (2 * lam + 3 * tail) / n,
        "bias_Jc": np.sqrt(modes.tail_sum(modes.energy, k)),
        "variance_Jc": noise
        * _over(np.sqrt(n * tail_squares), penalty if distance else lam + tail),
    }
    within = sum(terms.values(), np.zeros(()))
    spread = np.sqrt(n * (tail_squares + n * following**2))
    absorbed = residual_ratio * distance * _over(spread, penalty)
    size = size_J1 + _over(trace_J2, threshold) if large_k else k
    return terms | {
        "k": k,
        "rate": within + distance + absorbed,
        "approximation": distance,
        "residual_Jc": absorbed,
        "rate_within": within,
        "size_J1": size_J1,
        "margin_dm": _over(c_dm * (lam + tail), n * following, np.inf),
        "margin_rip": _over(np.array(c_rip * n), size, np.inf),
        "margin_top": _over(sigma[0], threshold, np.inf),
    }


def _over(numerator: Array, denominator: Array, otherwise: float = 0.0) -> Array:
    with np.errstate(all="ignore"):
        return np.where(denominator > 0, numerator / denominator, otherwise)
