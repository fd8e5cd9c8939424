"""What the tails of a spectrum hold: effective ranks, and the balance dimension."""

from __future__ import annotations

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Count, Fraction, Index, Positive, component
from fsdlib.core.arrays import Array, as_counts, finite_array, positive, whole
from fsdlib.core.gives import Gives
from fsdlib.core.search import first_true
from fsdlib.errors import InputError
from fsdlib.problems.base import HasModes
from fsdlib.problems.modes import Modes

BALANCE = Gives(
    k="balance dimension",
    efficient="whether k <= alpha n",
    floor="noise variance times k/n",
    free_signal="signal energy beyond k",
)


RANKS = Gives(
    "cut",
    r_k="trace of the tail over its top eigenvalue",
    R_k="squared trace of the tail over the trace of its square",
)
RANKS |= Gives(k_star="least k with r_k >= c0 n", benign_index="k_star/n + n/R_k at k_star")


def flat_tail_start(modes: Modes, n: int, c0: float) -> float:
    """The least k with sum_{j>k} sigma_j >= c0 n sigma_{k+1} > 0, or inf if there is none."""
    starts = modes.edges[:-1]  # the ratio falls along a group, so only its start can be first
    flat = (modes.tail_trace(starts) >= c0 * n * modes.variance) & (modes.variance > 0)
    return float(starts[np.argmax(flat)]) if flat.any() else np.inf


def tail_ranks(modes: Modes, k: Array) -> tuple[Array, Array]:
    """r_k and R_k of Bartlett, Long, Lugosi and Tsigler. Both are 0 for an empty tail."""
    ranks = np.zeros((2, len(k)))
    for index, cut in enumerate(k):
        first = int(np.searchsorted(modes.edges, cut, "right")) - 1
        if cut < modes.p and modes.variance[first] > 0:
            # In units of the tail's own top, so that its squares cannot underflow.
            top = modes.variance[first]
            count = np.diff(np.maximum(modes.edges[first:], cut))
            relative = modes.variance[first:] / top
            rank = count @ relative + modes.truncated_trace / top
            ranks[:, index] = rank, rank**2 / (count @ relative**2)
    return ranks[0], ranks[1]


@component("bounds", gives=BALANCE)
def balance_dimension(problem: HasModes, n: int, alpha: Fraction = 0.25) -> xr.Dataset:
    """Find how many top eigendirections are worth estimating from n samples.

    It is the least k >= 1 that leaves out less signal than the noise it takes in (Shang, Definition
    15)::

        sum_(j>k) sigma_j beta_j^2 <= noise_std^2 k/n

    Parameters
    ----------
    problem : Problem or Modes
        Any regression problem with a known spectrum.
    n : int
        The sample size.
    alpha : float
        The signal counts as well aligned with the spectrum if `k <= alpha n`. It lies between 0 and
        1.

    Returns
    -------
    Dataset
        `k`, the left side `free_signal`, the right side `floor`, and whether the alignment is
        `efficient`. No spectral method has a rate much below the root of `floor`.

    Examples
    --------
    >>> spectrum = fsd.Spectrum([1, 1e-3], multiplicities=[3, 1000])
    >>> problem = fsd.LinearProblem(spectrum, signal=[1, -1, 0.5], noise_std=0.5)
    >>> found = fsd.balance_dimension(problem, n=100)
    >>> int(found.k), round(float(found.floor), 6)
    (3, 0.0075)
    """
    modes, n = problem.modes, whole("n", n)
    if not positive("alpha", alpha) < 1:
        raise InputError(f"alpha must lie between 0 and 1, got {alpha}")
    price = modes.noise_std**2 / n
    beyond = modes.tail_sum(modes.energy, modes.edges)
    k = first_true(1, int(modes.p), lambda k: float(np.interp(k, modes.edges, beyond)) <= price * k)
    return BALANCE.dataset(
        k=as_counts(k),
        efficient=k <= alpha * n,
        floor=price * k,
        free_signal=modes.tail_sum(modes.energy, k),
    )


@component(
    "bounds",
    gives=RANKS,
)
def effective_ranks(
    problem: HasModes,
    n: Count | None = None,
    k: Index | list[Index] | None = None,
    c0: Positive = 2.0,
) -> xr.Dataset:
    """Measure how many directions the tail of a spectrum spreads over, past each cut.

    With the eigenvalues in decreasing order, the ranks of Bartlett, Long, Lugosi and Tsigler are::

        r_k = sum_(j>k) sigma_j / sigma_(k+1)
        R_k = (sum_(j>k) sigma_j)^2 / sum_(j>k) sigma_j^2

    Parameters
    ----------
    problem : Problem or Modes
        Any regression problem with a known spectrum.
    n : int, optional
        A sample size at which to judge overfitting.
    k : int or list of int, optional
        The numbers of top directions left out; by default 0, 1, 2, 4 and so on.
    c0 : float
        The constant in `k_star`.

    Returns
    -------
    Dataset
        `r_k` and `R_k` over `cut`. With `n`, `k_star` is the least k with `r_k >= c0 n`, or inf if
        there is none. Overfitting is benign when `benign_index`, which is `k_star/n + n/R_k` at
        that k, is small.

    Examples
    --------
    >>> spectrum = fsd.Spectrum([1, 1e-3], multiplicities=[3, 1000])
    >>> problem = fsd.LinearProblem(spectrum, signal=[1, -1, 0.5], noise_std=0.5)
    >>> ranks = fsd.effective_ranks(problem, n=100, k=[0, 3])
    >>> ranks.r_k.values.round(3).tolist(), round(float(ranks.benign_index), 3)
    ([4.0, 1000.0], 0.13)
    """
    modes = problem.modes
    doubling = np.append(0, 2.0 ** np.arange(np.ceil(np.log2(modes.p))))
    cuts = doubling if k is None else np.atleast_1d(finite_array("k", k, ndim=(0, 1)))
    cuts = as_counts([whole("k", cut, least=0) for cut in cuts])
    small, large = tail_ranks(modes, cuts)
    ranks: dict[str, ArrayLike] = {"r_k": small, "R_k": large}
    if n is not None:
        n = whole("n", n)
        k_star = flat_tail_start(modes, n, positive("c0", c0))
        index = (
            k_star / n + n / tail_ranks(modes, np.array([k_star]))[1][0]
            if k_star < np.inf
            else np.inf
        )
        ranks |= {"k_star": k_star, "benign_index": index}
    return RANKS.dataset({"cut": cuts}, **ranks)
