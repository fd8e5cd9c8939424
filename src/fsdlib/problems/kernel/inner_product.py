"""Regression with an inner-product kernel on the hypercube or on the sphere."""

from __future__ import annotations

from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.components import Count, NonNegative, component
from fsdlib.core.arrays import EPS, Array, chunks, finite_array
from fsdlib.errors import InputError, one_of
from fsdlib.problems.kernel.base import DegreeEnergies, KernelProblem, Target
from fsdlib.problems.kernel.domains import DOMAINS
from fsdlib.problems.kernel.kernels import KernelLike, as_kernel
from fsdlib.problems.laws import LawLike

# A degree whose eigenvalue is below this share of the largest is known by its trace alone.
LEAST_LISTED = 1e-30


@component("problem", "inner_product")
class InnerProductProblem(KernelProblem):
    """Kernel regression on the hypercube or the sphere, with a kernel of two points' cosine.

    X is uniform on `{-1, 1}^d` or on the unit sphere of R^d. The eigenfunctions are the harmonics
    of each degree.

    Parameters
    ----------
    domain : {"hypercube", "sphere"}
        Where X lies.
    d : int
        The dimension: up to 1,000 for the hypercube, and from 3 for the sphere.
    kernel : str or kernel
        "polynomial", "gaussian" or "ntk"; or a `PolynomialKernel`, `GaussianKernel`,
        `NeuralTangentKernel` or `DegreeKernel`.
    target : array
        Entry l is the coefficient in f* of a harmonic of degree l and norm 1. That is `x_1 ... x_l`
        on the hypercube, and a multiple of `Re (x_1 + i x_2)^l` on the sphere.
    noise_std : float
        The standard deviation of the noise.
    noise : str or callable
        The law of the noise before scaling, as in `LinearProblem`.

    Examples
    --------
    >>> problem = fsd.InnerProductProblem("hypercube", 10, "polynomial", target=[0, 1])
    >>> problem.modes.multiplicity.round().tolist()  # 10 choose 0, 1, 2 and 3
    [1.0, 10.0, 45.0, 120.0]
    """

    def __init__(
        self,
        domain: Literal["hypercube", "sphere"],
        d: Count,
        kernel: KernelLike,
        target: Target,
        noise_std: NonNegative = 0.0,
        noise: LawLike = "gaussian",
    ) -> None:
        self.domain, self.kernel = DOMAINS[one_of("domain", domain, DOMAINS)](d), as_kernel(kernel)
        masses = self.kernel.masses(self.domain)
        eigenvalues = masses / self.domain.multiplicities
        listed = eigenvalues > LEAST_LISTED * eigenvalues.max()
        unlisted = float(masses[~listed].sum())
        super().__init__(
            eigenvalues * listed, self.domain.multiplicities, unlisted, target, noise_std, noise
        )
        # f = sum_i a_i K(., X_i) has the energy squared_masses[l] a'Q_l a on degree l.
        self._squared_masses = masses * self.eigenvalues
        self._pairs = self.domain.kernel(partial(self.kernel.profile, domain=self.domain))

    def __repr__(self) -> str:
        where = f"{type(self.domain).__name__.lower()!r}, d={self.domain.d}"
        return f"InnerProductProblem({where}, {self.kernel}, noise_std={self.noise_std:g})"

    def points(self, X: ArrayLike, name: str = "X") -> Array:
        X = finite_array(name, X, ndim=2)
        if X.shape[1] != self.domain.d:
            raise InputError(f"{name} has {X.shape[1]} columns but d = {self.domain.d}")
        self.domain.check(name, X)
        return X

    def _draw_points(self, n: int, rng: np.random.Generator) -> Array:
        return self.domain.draw(n, rng)

    def _kernel(self, X: Array, Y: Array) -> Array:
        return self._pairs(X, Y)

    def _regression(self, X: Array) -> Array:
        used = np.flatnonzero(self.target).tolist()
        return sum((self.target[j] * self.domain.harmonic(j, X) for j in used), np.zeros(len(X)))

    def degree_energies(self, X: Array, dual: Array, degrees: int) -> DegreeEnergies:
        from_here_on = np.cumsum(self._squared_masses[::-1])[::-1]
        # Past these degrees the estimate's energy is below the rounding error of the others.
        degrees = max(int(np.sum(from_here_on > EPS * from_here_on[0])), len(self.target))
        estimate = self._squared_masses[:degrees] * self._quadratic_forms(X, dual, degrees)
        error = estimate.copy()
        for j in np.flatnonzero(self.target).tolist():
            along_target = self.eigenvalues[j] * (dual @ self.domain.harmonic(j, X))
            error[:, j] += self.target[j] * (self.target[j] - 2 * along_target)
        missed = EPS * from_here_on[0] + self.truncated_trace * self.modes.variance[-1]
        uncertainty = missed * np.vecdot(dual, dual)
        return DegreeEnergies(estimate.clip(0), error.clip(0), np.zeros(len(dual)), uncertainty)

    def _quadratic_forms(self, X: Array, dual: Array, degrees: int) -> Array:
        """a'Q_l a for each row a of `dual` and each degree l, from the upper triangle of Q_l."""
        forms = np.zeros((len(dual), degrees))
        for rows in chunks(len(X), len(X), least=16):
            twice = 2 * dual[:, rows.start :]
            twice[:, : rows.stop - rows.start] /= 2
            zonal = self.domain.zonal_matrices(X[rows], X[rows.start :])
            for j, Q in zip(range(degrees), zonal, strict=False):
                if self._squared_masses[j] > 0:
                    forms[:, j] += np.vecdot(twice @ Q.T, dual[:, rows])
        return forms
