"""Effective ranks of the tails of a spectrum."""

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.core.arrays import Array
from fsdlib.problems.modes import Modes


def tail_trace(modes: Modes, k: ArrayLike) -> Array:
    """The sum of sigma_j over j > k, unlisted ones included."""
    return modes.tail_sum(modes.multiplicity * modes.variance, k) + modes.truncated_trace


def flat_tail_start(modes: Modes, n: int, c0: float) -> float:
    """The least k with sum_{j>k} sigma_j >= c0 n sigma_{k+1} > 0, or inf if there is none."""
    starts = modes.edges[:-1]  # the ratio falls along a group, so only its start can be first
    flat = (tail_trace(modes, starts) >= c0 * n * modes.variance) & (modes.variance > 0)
    return float(starts[np.argmax(flat)]) if flat.any() else np.inf


def tail_ranks(modes: Modes, k: Array) -> tuple[Array, Array]:
    """r_k and R_k of Bartlett, Long, Lugosi and Tsigler. Both are 0 for an empty tail."""
    ranks = np.zeros((2, len(k)))
    for index, cut in enumerate(k):
        first = int(np.searchsorted(modes.edges, cut, "right")) - 1
        if cut < modes.p and modes.variance[first] > 0:
            # In units of the tail's own top, so that its squares cannot underflow.
            top = modes.variance[first]
            count, relative = (
                np.diff(np.maximum(modes.edges[first:], cut)),
                modes.variance[first:] / top,
            )
            rank = count @ relative + modes.truncated_trace / top
            ranks[:, index] = rank, rank**2 / (count @ relative**2)
    return ranks[0], ranks[1]
