"""Periodic Sobolev kernels on the circle."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import factorial, zeta

from fsdlib.components import Count, NonNegative, component
from fsdlib.core.arrays import EPS, Array, chunks, finite_array, whole
from fsdlib.core.quadrature import gauss_panels
from fsdlib.errors import InputError
from fsdlib.problems.kernel.base import DegreeEnergies, KernelProblem, Target
from fsdlib.problems.laws import LawLike

LISTED_FREQUENCIES = 8192
MAX_ORDER = 8


@component("problem", "sobolev")
class SobolevProblem(KernelProblem):
    """Kernel regression on the circle, with the periodic Sobolev kernel of splines.

    X is uniform on [0, 1). The eigenvalues are 1, and then `m^(-2 order)` twice for each frequency
    m, since::

        K(x, y) = 1 + 2 sum_m m^(-2 order) cos(2 pi m (x - y))

    Parameters
    ----------
    target : array
        The coefficients in f* of the constant, and of `sqrt(2) cos(2 pi m x)` for m = 1, 2 and so
        on.
    order : int
        The number of derivatives that the RKHS controls, up to 8.
    noise_std : float
        The standard deviation of the noise.
    noise : str or callable
        The law of the noise before scaling, as in `LinearProblem`.

    Examples
    --------
    >>> problem = fsd.SobolevProblem(target=[0, 1])
    >>> problem.modes.eigenvalue([1, 2, 3, 4, 5]).tolist()
    [1.0, 1.0, 1.0, 0.25, 0.25]
    >>> problem.matrix([0.3]).round(3).tolist()  # 1 + pi^2/3
    [[4.29]]
    """

    def __init__(
        self,
        target: Target,
        order: Count = 1,
        noise_std: NonNegative = 0.0,
        noise: LawLike = "gaussian",
    ) -> None:
        self.order = whole("order", order)
        if self.order > MAX_ORDER:
            raise InputError(f"order must be at most {MAX_ORDER}, got {order}")
        m = np.arange(LISTED_FREQUENCIES + 1.0)
        eigenvalues, multiplicities = np.maximum(m, 1) ** (-2 * self.order), np.minimum(m + 1, 2)
        unlisted = 2 * float(zeta(2 * self.order, len(m)))
        super().__init__(eigenvalues, multiplicities, unlisted, target, noise_std, noise)
        # K is a Bernoulli polynomial, written here in powers of (|x - y| - 1/2)^2.
        j = np.arange(self.order + 1)
        left = 2.0 * (self.order - j)
        alternating_zeta = (1 - 2 ** (1 - left)) * zeta(left)
        self._powers = (j == 0) - 2 * alternating_zeta * (-4 * np.pi**2) ** j / factorial(2 * j)

    def __repr__(self) -> str:
        return f"SobolevProblem(order={self.order}, noise_std={self.noise_std:g})"

    def points(self, X: ArrayLike, name: str = "X") -> Array:
        X = finite_array(name, X, ndim=(1, 2))
        if X.size != len(X):
            raise InputError(f"{name} must have one column, but has shape {X.shape}")
        return X.reshape(-1, 1) % 1

    def _draw_points(self, n: int, rng: np.random.Generator) -> Array:
        return rng.random((n, 1))

    def _kernel(self, X: Array, Y: Array) -> Array:
        return np.polynomial.polynomial.polyval((np.abs(X - Y.T) - 0.5) ** 2, self._powers)

    def _regression(self, X: Array) -> Array:
        series = self.target * np.sqrt(self.multiplicities[: len(self.target)])
        return np.polynomial.polynomial.polyval(np.exp(2j * np.pi * X[:, 0]), series).real

    def degree_energies(self, X: Array, dual: Array, degrees: int) -> DegreeEnergies:
        degrees = max(degrees, len(self.target))
        fourier = np.zeros((len(dual), degrees), complex)
        for rows in chunks(len(X), degrees, least=16):
            turn = np.exp(2j * np.pi * X[rows])
            waves = np.vander(turn[:, 0], degrees, increasing=True)
            fourier += (dual[:, rows] @ waves.view(float)).view(complex)
        fourier *= (self.eigenvalues * np.sqrt(self.multiplicities))[:degrees]
        estimate = np.abs(fourier) ** 2
        error = np.abs(fourier - np.pad(self.target, (0, degrees - len(self.target)))) ** 2
        total = self._squared_norms(X, dual)
        rounding = EPS * np.linalg.norm(dual, axis=1) * self.modes.trace
        beyond = np.maximum(total - estimate.sum(axis=1), 0)
        return DegreeEnergies(estimate, error, beyond, rounding * (rounding + np.sqrt(total)))

    def _squared_norms(self, X: Array, dual: Array) -> Array:
        """An estimate is a spline with knots at X, so Gauss's rule between the knots is exact.

        The quadratic form in `dual` would square the rounding error, which ruins interpolants.
        """
        knots = np.concatenate([[0], np.sort(X[:, 0]), [1]])
        nodes, weights = gauss_panels(knots, 2 * self.order + 1)
        total = np.zeros(len(dual))
        for rows in chunks(len(nodes), len(X), least=16):
            total += weights[rows] @ (self._kernel(nodes[rows, None], X) @ dual.T) ** 2
        return total
