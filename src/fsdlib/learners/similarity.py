"""Kernels by name, for the user's own rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsdlib.core.arrays import Array, finite_array, positive, whole
from fsdlib.errors import InputError, one_of

NAMES = ("linear", "rbf", "laplacian", "polynomial", "poly", "cosine", "precomputed")
# Distances from inner products lose about 1e-16 times gamma |x|^2 in the exponent.
INNER_PRODUCT_LIMIT = 1e4


@dataclass(frozen=True)
class Similarity:
    """A kernel, named as in scikit-learn or given as a function of two arrays of rows.

    Without `gamma`, it is set from the training rows so that their units do not matter.
    """

    name: str | Callable[[Array, Array], Array] = "rbf"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 1.0

    def __post_init__(self) -> None:
        if not callable(self.name):
            one_of("kernel", self.name, NAMES)
        if self.gamma is not None:
            positive("gamma", self.gamma)
        whole("degree", self.degree)
        positive("coef0", self.coef0, or_zero=True)

    @property
    def has_gamma(self) -> bool:
        return self.name in ("rbf", "laplacian", "polynomial", "poly")

    def gamma_for(self, training: Array) -> float:
        if self.name in ("rbf", "laplacian"):
            training = training - training.mean(axis=0)
        sizes = np.sum(np.abs(training) if self.name == "laplacian" else training**2, axis=1)
        return self.gamma or 1 / (float(sizes.mean()) or 1)

    def between(self, rows: Array, training: Array) -> Array:
        """The matrix K(rows_i, training_j)."""
        if callable(self.name):
            values = finite_array("kernel", self.name(rows, training), ndim=2)
            if values.shape != (len(rows), len(training)):
                raise InputError(f"kernel gave shape {values.shape}, not one value for each pair")
            return values
        if self.name == "precomputed":
            return rows
        from scipy.spatial.distance import cdist
        from sklearn.metrics import pairwise_kernels

        if not training.size:  # every column was constant, and scikit-learn wants one
            rows, training = np.zeros((len(rows), 1)), np.zeros((len(training), 1))
        if self.name in ("rbf", "laplacian"):
            centre = training.mean(axis=0)
            rows, training = rows - centre, training - centre
        gamma = self.gamma_for(training)
        if self.name == "rbf" and gamma * np.vecdot(training, training).max() > INNER_PRODUCT_LIMIT:
            return np.exp(-gamma * cdist(rows, training, "sqeuclidean"))
        shape = {"gamma": gamma, "degree": self.degree, "coef0": self.coef0}
        with np.errstate(over="ignore"):
            values = pairwise_kernels(rows, training, self.name, filter_params=True, **shape)
        return finite_array("kernel", values)
