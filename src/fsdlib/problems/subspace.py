"""A regression problem cut along coordinates into V_J and V_Jc, at any dimension."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsdlib.core.arrays import Array, Indices, whole
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.spectra import Spectrum, listable


@dataclass(frozen=True)
class Blocks:
    """`head` lists J, from 0. `tail_norm` is |Sigma_Jc^(1/2) beta*_Jc|."""

    head: Indices
    head_variances: Array
    head_signal: Array
    tail: Spectrum
    tail_norm: float


def blocks(
    problem: LinearProblem, k: int | None = None, coordinates: ArrayLike | None = None
) -> Blocks:
    """V_J is spanned by the top `k` eigendirections, or by `coordinates` (from 0, or a mask)."""
    if not isinstance(problem, LinearProblem):
        raise InputError(f"problem must be a LinearProblem, not a {type(problem).__name__}")
    if (k is None) == (coordinates is None):
        raise InputError("give exactly one of k and coordinates")
    spectrum, beta = problem.spectrum, problem.leading_signal
    head = indices(coordinates, problem.p) if k is None else top_directions(spectrum, k)
    if head.max(initial=-1) >= problem.explicit_columns:
        raise InputError(f"V_J reaches into the Bartlett tail, past {problem.explicit_columns}")
    level = np.searchsorted(np.cumsum(spectrum.multiplicities), head, side="right")
    left = spectrum.multiplicities - np.bincount(level, minlength=len(spectrum.values))
    if not spectrum.values[left > 0].any():
        raise InputError("V_J leaves no variance for the free subspace V_Jc")
    free_signal = np.delete(spectrum.expanded(len(beta)) * beta**2, head[head < len(beta)])
    return Blocks(
        head,
        spectrum.values[level],
        np.append(beta, 0.0)[np.minimum(head, len(beta))],
        Spectrum(spectrum.values[left > 0], left[left > 0]),
        float(np.sqrt(free_signal.sum())),
    )


def top_directions(spectrum: Spectrum, k: int) -> Indices:
    """The coordinates of the k largest variances; among equal ones, the first."""
    k = whole("k", k, least=0)
    if k > spectrum.p:
        raise InputError(f"k must be at most p = {spectrum.p}, got {k}")
    order = np.argsort(-spectrum.values, kind="stable")
    counts = spectrum.multiplicities
    ends, rank = np.cumsum(counts[order]), np.arange(listable("k", k))
    place = np.searchsorted(ends, rank, side="right")
    return np.sort(np.cumsum(counts)[order[place]] - ends[place] + rank)


def indices(coordinates: ArrayLike | None, p: int) -> Indices:
    chosen = np.asarray(coordinates)
    if chosen.dtype == bool and chosen.shape == (p,):
        return np.flatnonzero(chosen)
    if chosen.size and (chosen.dtype.kind not in "iu" or not 0 <= chosen.min() <= chosen.max() < p):
        raise InputError(f"coordinates must be a mask, or whole numbers from 0 to {p - 1}")
    return np.unique(chosen.astype(np.intp))


def free_columns(coordinates: ArrayLike, p: int) -> NDArray[np.bool_]:
    """The mask of Jc, for J given by `coordinates`."""
    free = np.ones(p, bool)
    free[indices(coordinates, p)] = False
    if not free.any():
        raise InputError("coordinates leaves no column for the free subspace V_Jc")
    return free


def from_one(at: list[int]) -> Indices:
    """YAML counts coordinates from 1."""
    return np.array(at, np.intp) - 1


def splits_at(problem: Problem, at: list[int]) -> None:
    """The precheck of components that take the coordinates `at` for V_J."""
    if isinstance(problem, LinearProblem) and max(at, default=0) > problem.p:
        raise InputError(f"at reaches coordinate {max(at)}, but p = {problem.p}")
    blocks(problem, coordinates=from_one(at))  # type: ignore[arg-type]
