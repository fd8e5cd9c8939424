"""Regression in an RKHS whose Mercer decomposition is known, so that every risk is exact.

The eigenfunctions come in degrees 0, 1, 2, ..., and those of one degree share an eigenvalue. No
feature map is ever built: a degree enters through its multiplicity and its reproducing kernel.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from fsdlib.components import Count, Part, component
from fsdlib.core.arrays import Array, chunks, finite_array, whole
from fsdlib.errors import InputError
from fsdlib.problems.base import Draw, Problem
from fsdlib.problems.laws import LawLike, as_noise
from fsdlib.problems.modes import Modes

# Entry l is the coefficient of one eigenfunction of degree l, of norm 1 in L2.
Target = Annotated[ArrayLike, Part("target")]


@component("target", "by_degree")
def listed_target(values: list[float]) -> Array:
    """The coefficients of degrees 0, 1, 2, ... as listed."""
    return finite_array("values", values, ndim=1)


@component("target", "power_law")
def decaying_target(decay: float, degrees: Count) -> Array:
    """The coefficient l^-decay on each degree l from 1 to `degrees`."""
    return np.append(0.0, np.arange(1.0, whole("degrees", degrees) + 1) ** -decay)


@dataclass(frozen=True)
class DegreeEnergies:
    """Squared L2 norms, one row for each fit and one column for each of the first degrees.

    `beyond` is the estimate's energy on the other degrees, where the target is 0. `uncertainty`
    is the size of what rounding and truncation may have added to any of them.
    """

    estimate: Array
    error: Array
    beyond: Array
    uncertainty: Array


class KernelProblem(Problem):
    """The base class of kernel regression problems whose eigenfunctions are known.

    It is `y = f*(X) + noise`, and every risk is exact. The eigenfunctions come in degrees 0, 1, 2
    and so on, and those of one degree share an eigenvalue. `SobolevProblem` and
    `InnerProductProblem` are ready to use. Another subclass writes `points`, `degree_energies`,
    `_draw_points`, `_kernel` and `_regression`.

    Parameters
    ----------
    eigenvalues : ndarray of shape (degrees,)
        The eigenvalue of each degree. One with 0 is outside the RKHS; the target may use it.
    multiplicities : ndarray of shape (degrees,)
        The number of eigenfunctions of each degree.
    truncated_trace : float
        The sum of the eigenvalues that are not listed.
    target : array
        For each degree, the coefficient in f* of one eigenfunction of norm 1.
    noise_std : float
        The standard deviation of the noise.
    noise : str or callable
        The law of the noise before scaling, as in `LinearProblem`.

    Examples
    --------
    The kernel K = 1, whose one eigenfunction is the constant:

    >>> from fsdlib.problems.kernel.base import DegreeEnergies
    >>> class Constant(fsd.KernelProblem):
    ...     def points(self, X, name="X"): return np.asarray(X, float)
    ...     def _draw_points(self, n, rng): return rng.random((n, 1))
    ...     def _kernel(self, X, Y): return np.ones((len(X), len(Y)))
    ...     def _regression(self, X): return np.full(len(X), self.target[0])
    ...     def degree_energies(self, X, dual, degrees):
    ...         level, zeros = dual.sum(axis=1, keepdims=True), np.zeros(len(dual))
    ...         return DegreeEnergies(level**2, (level - self.target) ** 2, zeros, zeros)
    >>> problem = Constant(np.ones(1), np.ones(1), 0.0, [2], noise_std=0, noise="gaussian")
    >>> found = fsd.simulate_risk(problem, n=5, filter="ridge", t=1, replicates=2)
    >>> found.risk.values.round(6).tolist()
    [1.0]
    """

    described_as = "a kernel problem"

    def __init__(
        self,
        eigenvalues: Array,
        multiplicities: Array,
        truncated_trace: float,
        target: Target,
        noise_std: float,
        noise: LawLike,
    ) -> None:
        self.eigenvalues, self.multiplicities = eigenvalues, multiplicities
        self.truncated_trace = truncated_trace
        self.target = finite_array("target", target, ndim=1).copy()
        if len(self.target) > len(eigenvalues):
            raise InputError(
                f"target reaches degree {len(self.target) - 1}, and the limit here is "
                f"{len(eigenvalues) - 1}"
            )
        self.noise, self.noise_std = as_noise(noise, noise_std)

    @abstractmethod
    def points(self, X: ArrayLike, name: str = "X") -> Array:
        """X as an array with one point of the domain in each row."""

    @abstractmethod
    def degree_energies(self, X: Array, dual: Array, degrees: int) -> DegreeEnergies:
        """Each row of `dual` as a function, resolved on at least this many degrees."""

    @abstractmethod
    def _draw_points(self, n: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def _kernel(self, X: Array, Y: Array) -> Array: ...

    @abstractmethod
    def _regression(self, X: Array) -> Array: ...

    def matrix(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        """K(x, y) for each row x of X and y of Y, which is X by default."""
        left = self.points(X)
        right = left if Y is None else self.points(Y, "Y")
        K = np.empty((len(left), len(right)))
        for rows in chunks(*K.shape, least=16):
            first = rows.start if Y is None else 0
            K[rows, first:] = self._kernel(left[rows], right[first:])
            if Y is None:
                K[first:, rows] = K[rows, first:].T
        return K

    def regression(self, X: ArrayLike) -> Array:
        """f* at each row of X."""
        return self._regression(self.points(X))

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        X = self._draw_points(n, rng)
        noise = self.noise_std * self.noise(rng, n)
        return Draw(X, self._regression(X) + noise, noise)

    def width(self, n: int) -> int:
        return n

    @cached_property
    def mode_degrees(self) -> NDArray[np.intp]:
        """The degree of each group of `modes`."""
        return np.argsort(-self.eigenvalues, kind="stable")[: np.count_nonzero(self.eigenvalues)]

    @cached_property
    def modes(self) -> Modes:
        """The kernel's positive eigenvalues, and the target's energy on each degree."""
        energy = np.pad(self.target**2, (0, len(self.eigenvalues) - len(self.target)))
        listed = self.mode_degrees
        return Modes(
            self.eigenvalues[listed],
            self.multiplicities[listed],
            energy[listed],
            self.noise_std,
            residual=float(energy[self.eigenvalues == 0].sum()),
            truncated_trace=self.truncated_trace,
            design=None,
        )

    def describe(self) -> xr.Dataset:
        return self.modes.describe()
