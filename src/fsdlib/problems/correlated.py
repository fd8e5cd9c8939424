"""Linear regression with any covariance, in its own coordinates."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

import numpy as np
import xarray as xr

from fsdlib.components import NonNegative, component
from fsdlib.core.arrays import Array, finite_array
from fsdlib.errors import InputError, one_of
from fsdlib.problems.base import Draw
from fsdlib.problems.covariances import CovarianceLike, as_covariance, formable
from fsdlib.problems.laws import LawLike
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.linear_model import LinearModel
from fsdlib.problems.signals import Shaped, SignalLike
from fsdlib.problems.spectra import Spectrum

BASES = ("coordinates", "eigenvectors")


@component("problem", "correlated")
class CorrelatedProblem(LinearModel):
    """Linear regression whose features have any covariance, in their own coordinates.

    It is `y = <X, beta*> + noise` with `X = Sigma^(1/2) Z`. Z has independent entries, and the root
    is the symmetric one. Samples and coefficients are in the coordinates of `covariance`, while `k`
    still means the top k eigendirections.

    Parameters
    ----------
    covariance : array of shape (p, p) or (p,), Covariance or path
        Sigma: a matrix, p variances, an object such as `ar1(p, rho)`, or a file. It may be
        singular, and p is at most 10,000.
    signal : array of shape (p,)
        The coefficients beta*.
    noise_std : float
        The standard deviation of the noise.
    design, noise : str or callable
        The laws of the entries of Z and of the noise, of variance 1, as in `LinearProblem`.
    signal_along : {"coordinates", "eigenvectors"}, optional
        With "eigenvectors", `signal` lists the coefficients along those, from the top down. The
        default is "coordinates", except for the signals `source` and `whitened`.

    Examples
    --------
    >>> problem = fsd.CorrelatedProblem([[2, 1], [1, 2]], signal=[1, 1], noise_std=0.5)
    >>> problem.modes.energy.round(6).tolist()
    [6.0, 0.0]
    """

    def __init__(
        self,
        covariance: CovarianceLike,
        signal: SignalLike,
        noise_std: NonNegative = 0.0,
        design: LawLike = "gaussian",
        noise: LawLike = "gaussian",
        signal_along: Literal["coordinates", "eigenvectors"] | None = None,
    ) -> None:
        self.covariance = as_covariance(covariance)
        self.p = formable("covariance", self.covariance.p)
        self._whitened = LinearProblem(Spectrum([1], [self.p]), [0], noise_std, design, noise)
        self.noise_std, self.design = self._whitened.noise_std, self._whitened.design
        self._has_light_noise = self._whitened._has_light_noise
        self.coef = self._coefficients(signal, signal_along)

    def _coefficients(self, signal: SignalLike, along: str | None) -> Array:
        is_spectral = isinstance(signal, Shaped) and signal.is_spectral
        if along is not None:
            one_of("signal_along", along, BASES)
        if is_spectral and along == "coordinates":
            raise InputError("this signal is defined along eigenvectors: leave out signal_along")
        rotated = is_spectral or along == "eigenvectors"
        spectrum = Spectrum(self.eigen[0]) if rotated else self.covariance.diagonal
        shape = signal.shape if isinstance(signal, Shaped) else signal
        beta = finite_array("signal", shape(spectrum) if callable(shape) else shape, ndim=1)
        if len(beta) > self.p or (len(beta) < self.p and not callable(shape)):
            raise InputError(f"signal has {len(beta)} coefficients but covariance has p = {self.p}")
        beta = np.pad(beta, (0, self.p - len(beta)))
        beta = self.from_eigenbasis(beta) if rotated else beta
        return signal.rescaled(beta, self.covariance.energy) if isinstance(signal, Shaped) else beta

    def __repr__(self) -> str:
        return f"CorrelatedProblem(p={self.p}, noise_std={self.noise_std:g})"

    @cached_property
    def eigen(self) -> tuple[Array, Array]:
        """Sigma's eigenvalues from the largest down, and its eigenvectors as columns."""
        return self.covariance.eigen

    @cached_property
    def _factor(self) -> Array:
        # The only root that does not depend on the choice of eigenvectors, so draws do not either.
        values, vectors = self.eigen
        return vectors * np.sqrt(values) @ vectors.T

    def covariance_matrix(self) -> Array:
        return self.covariance.dense()

    def root(self, vectors: Array) -> Array:
        return vectors @ self._factor

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        white = self._whitened.draw(n, rng)
        X = self.root(white.X)
        return Draw(X, X @ self.coef + white.y, white.noise)

    def describe(self) -> xr.Dataset:
        return self.modes.describe().assign(super().describe())
