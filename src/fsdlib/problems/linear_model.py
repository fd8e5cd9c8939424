"""The base of every linear regression problem, whatever its covariance."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem
from fsdlib.problems.modes import Modes

MAX_DIAGONALISED = 10_000


class CorrelatedProblem(Problem):
    """y = X beta + noise, where beta is the best linear predictor.

    `residual` is the squared L2 distance from that predictor to the regression function.
    """

    p: int
    beta: Array
    noise_std: float
    residual: float = 0.0

    @abstractmethod
    def root(self, vectors: Array) -> Array:
        """Rv for each v along the last axis, with R'R = Sigma. Its norm is the Sigma-norm of v."""

    @cached_property
    def eigen(self) -> tuple[Array, Array]:
        """Sigma's eigenvalues from the largest down, and its eigenvectors as columns."""
        if self.p > MAX_DIAGONALISED:
            raise InputError(
                f"problem: p = {self.p:,}, and Sigma is diagonalised only up to "
                f"{MAX_DIAGONALISED:,}; a split along a basis has no such limit"
            )
        root = self.root(np.eye(self.p))
        values, vectors = np.linalg.eigh(root @ root.T)
        return np.maximum(values[::-1], 0), vectors[:, ::-1]

    @cached_property
    def modes(self) -> Modes:
        sigma, vectors = self.eigen
        energy = sigma * (self.beta @ vectors) ** 2
        return Modes(sigma, np.ones(self.p), energy, self.noise_std, self.residual)

    def width(self, n: int) -> int:
        return self.p
