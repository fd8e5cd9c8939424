"""The base of every linear regression problem, whatever its covariance."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import suppress
from functools import cached_property

import numpy as np
import xarray as xr

from fsdlib.core.arrays import Array, finite_array, positive
from fsdlib.core.labelled import variable
from fsdlib.core.linalg import factorize
from fsdlib.errors import InputError
from fsdlib.problems.base import Draw, Problem
from fsdlib.problems.covariances import MAX_DIAGONALISED
from fsdlib.problems.laws import Gaussian, Law
from fsdlib.problems.modes import Modes


class LinearModel(Problem):
    """The base class of linear regression problems, whatever their covariance.

    It is `y = <X, coef> + noise`, where X has the covariance Sigma in its own coordinates. A
    subclass sets `coef` and `noise_std`, and writes `root`. It can then be sampled, split over any
    subspace, and given to every rate and prediction. X and the noise are Gaussian unless it also
    writes `draw`.

    Attributes
    ----------
    coef : ndarray of shape (p,)
        The signal beta*. If the regression function is not linear, it is the best linear predictor.
    noise_std : float
        The standard deviation of the noise.
    residual : float
        The squared L2 distance from that predictor to the regression function; by default 0.

    Examples
    --------
    >>> class RandomWalk(fsd.LinearModel):
    ...     coef, noise_std = np.array([0.0, 0.0, 1.0]), 0.5
    ...     def root(self, vectors):
    ...         return vectors @ np.tri(3)
    >>> float(fsd.decompose(RandomWalk(), coef=np.zeros(3), k=1).risk.round(6))
    3.0
    """

    described_as = "a linear model (your own problem must subclass fsdlib.LinearModel)"

    coef: Array
    noise_std: float
    residual: float = 0.0
    # The risk of a method that is not linear depends on more than the noise's variance.
    _has_light_noise: bool = True

    @abstractmethod
    def root(self, vectors: Array) -> Array:
        """Each v along the last axis, mapped linearly to a vector of squared length v' Sigma v.

        If Sigma = LL', that is `vectors @ L`.
        """

    @cached_property
    def p(self) -> int:
        """The number of features."""
        for name in ("coef", "noise_std"):
            if not hasattr(self, name):
                raise InputError(
                    f"a LinearModel sets self.{name}, and {type(self).__name__} does not"
                )
        positive("noise_std", self.noise_std, or_zero=True)
        p = len(finite_array("coef", self.coef, ndim=1))
        self._check_root(p)
        return p

    def _check_root(self, p: int) -> None:
        """`L @ vectors` is a natural slip, and would silently give another Sigma."""
        probes = np.cos(np.arange(1.0, 2 * p + 1)).reshape(2, p)
        try:
            one, other, total = self.root(np.array([*probes, probes.sum(axis=0)]))
            miss = np.abs([one + other - total, one - self.root(probes[0])]).max()
        except ValueError:
            miss, one = np.inf, probes[0]
        if not miss <= 1e-5 * np.abs(one).max():
            raise InputError(
                f"root must map each vector of length {p} along the last axis linearly, as "
                "`vectors @ L` does for Sigma = LL'"
            )

    @cached_property
    def explicit_columns(self) -> int:
        """The number of columns of a design that are coordinates of feature space."""
        return self.p

    @cached_property
    def unrotated_columns(self) -> int:
        """How many of those are as the user gave them, and not turned towards the signal."""
        return self.explicit_columns

    @cached_property
    def design(self) -> Law | None:
        """The law of the whitened features, where they are known to be independent."""
        return Gaussian() if type(self).draw is LinearModel.draw else None

    def width(self, n: int) -> int:
        return self.p

    def is_compressed(self, n: int) -> bool:
        return self.width(n) < self.p

    def true_coef(self, width: int) -> Array:
        """`coef`, for a design of this width."""
        if width != self.p:
            raise InputError(f"coef has {width} coordinates but the problem has {self.p}")
        return np.asarray(self.coef, float)

    def in_eigenbasis(self, vectors: Array) -> tuple[Array, Array]:
        """Sigma's eigenvalues, and these vectors along its eigenvectors."""
        return self.eigen[0], vectors @ self.eigen[1]

    def from_eigenbasis(self, vectors: Array) -> Array:
        """Vectors that are given along Sigma's eigenvectors, in the coordinates of X."""
        return vectors @ self.eigen[1].T

    def matrix_in_eigenbasis(self, symmetric: Array) -> Array:
        """V'MV for Sigma's eigenvectors V. Using M's symmetry saves a quarter of the work."""
        from scipy.linalg.blas import dsyr2k, dtrmm

        # M = H + H', where H is its upper triangle with half the diagonal.
        half, rows, diagonal = symmetric.copy().T, self.eigen[1].T, np.diag_indices(self.p)
        half[diagonal] /= 2
        upper = dsyr2k(1.0, rows, dtrmm(1.0, half, rows, side=1))
        upper[diagonal] /= 2
        return upper + upper.T

    def column_variances(self, width: int) -> Array:
        """The variances of uncorrelated columns, which weigh each coefficient's own variance."""
        raise InputError("coef_variance needs uncorrelated columns: fit with spectral instead")

    @cached_property
    def _factor(self) -> Array:
        if self.p > MAX_DIAGONALISED:
            raise InputError(
                f"problem: p = {self.p:,}, and Sigma is formed only up to {MAX_DIAGONALISED:,}; a "
                "problem with its own draw, split along a basis, has no such limit"
            )
        return finite_array("root", self.root(np.eye(self.p)), ndim=2)

    def covariance_matrix(self) -> Array:
        """Sigma, of shape (p, p)."""
        return self._factor @ self._factor.T

    @cached_property
    def eigen(self) -> tuple[Array, Array]:
        """Sigma's eigenvalues from the largest down, and its eigenvectors as columns."""
        return factorize(self._factor.T, np.inf).eigensystem()

    @cached_property
    def modes(self) -> Modes:
        """Sigma's eigenvalues and the signal along them, which is all that the rates need."""
        sigma, beta = self.in_eigenbasis(self.true_coef(self.p))
        energy, ones = sigma * beta**2, np.ones(self.p)
        return Modes(sigma, ones, energy, self.noise_std, self.residual, design=self.design)

    def coordinates(self) -> Modes:
        covariance = self.covariance_matrix()
        sigma = covariance.diagonal()
        scale = np.sqrt(np.where(sigma > 0, sigma, 1))
        correlation = np.abs(covariance - np.diag(sigma)) / scale / scale[:, None]
        if correlation.max() > 1e-9:
            i, j = np.unravel_index(correlation.argmax(), correlation.shape)
            raise InputError(
                "problem: an l_q norm is predicted only for a diagonal covariance, unless q = 2, "
                f"and columns {i + 1} and {j + 1} have a correlation of size "
                f"{correlation[i, j]:.2g}; simulate_risk has no such limit"
            )
        energy, ones = sigma * self.true_coef(self.p) ** 2, np.ones(self.p)
        design = self.design if self._has_light_noise else None
        return Modes(sigma, ones, energy, self.noise_std, self.residual, design=design)

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        X = rng.standard_normal((n, self._factor.shape[1])) @ self._factor.T
        noise = self.noise_std * rng.standard_normal(n)
        return Draw(X, X @ self.true_coef(self.p) + noise, noise)

    def describe(self) -> xr.Dataset:
        null_risk = np.sum(self.root(self.true_coef(self.p)) ** 2) + self.residual
        return xr.Dataset(
            {
                "p": variable(self.p, "dimension of feature space"),
                "noise_std": variable(self.noise_std, "standard deviation of y - <X, beta*>"),
                "null_risk": variable(null_risk, "risk of the estimate 0"),
            }
        )


def known_modes(problem: Problem) -> Modes | None:
    """The modes of a linear model, unless its covariance is too large to be decomposed."""
    with suppress(InputError):
        return problem.modes if isinstance(problem, LinearModel) else None
    return None
