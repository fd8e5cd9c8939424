"""The estimation subspace V_J, however it is given, and the population on it and on V_Jc."""

from __future__ import annotations

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsdlib.components import GivenBy
from fsdlib.core.arrays import MAX_DIMENSION, Array, Indices, finite_array, whole
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem, require
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.linear_model import LinearModel
from fsdlib.problems.spectra import Spectrum, listable

IN_BARTLETT_TAIL = "V_J reaches into the Bartlett tail, where only norms keep their law"


class Subspace:
    """The subspace V_J on which an estimator learns the signal, in a problem's feature space.

    Its complement V_Jc is the free subspace, which absorbs noise. Give exactly one of `k`,
    `coordinates` and `basis`.

    Parameters
    ----------
    problem : Problem
        A linear or a classification problem.
    k : int, or array with one for each fit, optional
        V_J is spanned by the top k eigendirections.
    coordinates : array of int or of bool, optional
        V_J is spanned by these columns of X, as indices from 0 or as a mask.
    basis : array of shape (rows, k), optional
        V_J is spanned by these columns. Rows that it lacks at the end are 0.
    width : int, optional
        The number of columns of the designs. V_J may not cut through a Bartlett tail, unless this
        is the full p.

    Examples
    --------
    >>> problem = fsd.LinearProblem([0.1, 3, 2], signal=[1, 1, 1])
    >>> top = fsd.Subspace(problem, k=2)
    >>> top.head.tolist(), top.tail.values.tolist()
    ([1, 2], [0.1])
    """

    def __init__(
        self,
        problem: Problem,
        k: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        basis: ArrayLike | None = None,
        width: int | None = None,
    ) -> None:
        if sum(choice is not None for choice in (k, coordinates, basis)) != 1:
            raise InputError("give exactly one of k, coordinates and basis")
        self.problem = require(getattr(problem, "linear_model", problem), LinearModel)
        p = self.problem.p
        self._explicit = p if width == p else self.problem.explicit_columns
        self.k = None if k is None else self._dimensions(finite_array("k", k))
        self.coordinates = None if coordinates is None else indices(coordinates, p, width)
        self.basis = None if basis is None else _unit_columns(basis, p)
        last = -1 if self.coordinates is None else self.coordinates.max(initial=-1)
        if (last if self.basis is None else len(self.basis) - 1) >= self._explicit:
            raise InputError(f"{IN_BARTLETT_TAIL}: it starts after {self._explicit} coordinates")

    @classmethod
    def of(cls, problem: Problem, given: Subspace | None, *ways: Any, **named: Any) -> Subspace:
        """The subspace that was given, or else the one that the other arguments describe."""
        if given is None:
            return cls(problem, *ways, **named)
        if any(way is not None for way in ways):
            raise InputError("give either subspace, or one of k, coordinates and basis")
        if given.problem is problem.linear_model:
            return given
        return cls(problem, given.k, given.coordinates, given.basis, **named)

    def _dimensions(self, k: Array) -> Array:
        p = self.problem.p
        check_dimensions(k, p)
        if ((k > self._explicit) & (k < p)).any():
            raise InputError(f"{IN_BARTLETT_TAIL}: k must be at most {self._explicit}, or p")
        return k

    @cached_property
    def _spectrum(self) -> Spectrum:
        return require(self.problem, LinearProblem).spectrum

    @cached_property
    def head(self) -> Indices:
        """J, counted from 0. Among equal variances, the top k are the first."""
        if self.coordinates is not None:
            return self.coordinates
        if self.k is None:
            raise InputError("V_J must be spanned by coordinates here: give k or coordinates")
        if (k := whole("k", self.k, least=0)) > self._explicit:
            raise InputError(IN_BARTLETT_TAIL)
        counts = self._spectrum.multiplicities
        order = np.argsort(-self._spectrum.values, kind="stable")
        starts, ranked = (np.append(0, np.cumsum(one)) for one in (counts, counts[order]))
        rank = np.arange(listable("k", k))
        place = np.searchsorted(ranked[1:], rank, side="right")
        if (head := starts[order[place]] - ranked[place] + rank).max(initial=0) > MAX_DIMENSION:
            raise InputError(
                "V_J must lie within the first 9e15 coordinates: list its levels first"
            )
        return np.sort(head).astype(np.intp)

    @cached_property
    def rows(self) -> Array:
        """An orthonormal basis, as rows that list their leading coordinates only."""
        if self.basis is None:
            return 1.0 * (self.head[:, None] == np.arange(self.head.max(initial=0) + 1))
        _, values, rows = np.linalg.svd(self.basis.T, full_matrices=False)
        return rows[values > 1e-12 * values[0]]

    def free(self, width: int) -> NDArray[np.bool_]:
        """The mask of Jc among the columns of a design."""
        return free_columns(self.head, width)

    @cached_property
    def _levels(self) -> Indices:
        return np.searchsorted(np.cumsum(self._spectrum.multiplicities), self.head, side="right")

    @property
    def head_variances(self) -> Array:
        """The variance of each coordinate in J."""
        return self._spectrum.values[self._levels]

    @property
    def head_signal(self) -> Array:
        """The coefficient of beta* on each coordinate in J."""
        beta = require(self.problem, LinearProblem).leading_signal
        return np.append(beta, 0.0)[np.minimum(self.head, len(beta))]

    @cached_property
    def tail(self) -> Spectrum:
        """The variances on V_Jc."""
        values, counts = self._spectrum.values, self._spectrum.multiplicities
        left = counts - np.bincount(self._levels, minlength=len(values))
        if not values[left > 0].any():
            raise InputError("V_J leaves no variance for the free subspace V_Jc")
        return Spectrum(values[left > 0], left[left > 0])

    @cached_property
    def tail_norm(self) -> float:
        """The Sigma-norm of the signal on V_Jc."""
        beta = require(self.problem, LinearProblem).leading_signal
        energy = self._spectrum.expanded(len(beta)) * beta**2
        return float(np.sqrt(np.delete(energy, self.head[self.head < len(beta)]).sum()))


# For the components that need V_J to be spanned by coordinates.
AlongAxes = Annotated[Subspace, GivenBy(("k", "at"))]


def leaves_a_tail(subspace: Subspace | None) -> None:
    """The precheck of components that look at V_Jc."""
    if subspace is None:
        raise InputError("give V_J by one of the keys k and at")
    _ = subspace.tail


def check_dimensions(k: Array, p: float) -> None:
    if (wrong := (k < 0) | (k > p) | (k % 1 != 0)).any():
        raise InputError(f"k must be a whole number from 0 to p = {p:.0f}, got {k[wrong][0]:g}")


def from_zero(at: list[int], p: float) -> Indices:
    """The coordinates that a file's key `at` counts from 1."""
    if max(at, default=0) > p:
        raise InputError(f"at reaches coordinate {max(at)}, but p = {p:.0f}")
    return np.array(at, np.intp) - 1


def indices(coordinates: ArrayLike, p: int, width: int | None = None) -> Indices:
    chosen = np.asarray(coordinates)
    if chosen.dtype == bool and chosen.shape in ((p,), (width,)):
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


def _unit_columns(basis: ArrayLike, p: int) -> Array:
    span = finite_array("basis", basis, ndim=(1, 2))
    span = span.reshape(len(span), -1)
    if len(span) > p:
        raise InputError(f"basis has {len(span)} rows but the problem has {p} coordinates")
    span = span[: np.nonzero(span)[0].max(initial=0) + 1]
    peaks = np.abs(span).max(axis=0)
    return span / np.where(peaks > 0, peaks, 1)
