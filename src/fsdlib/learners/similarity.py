"""Kernels by name, for the user's own rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsdlib.core.arrays import Array, finite_array, positive, whole
from fsdlib.errors import InputError, choices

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
        if not callable(self.name) and self.name not in NAMES:
            raise InputError(f"kernel '{self.name}' is unknown: {choices(self.name, NAMES)}")
        if self.gamma is not None:
            positive("gamma", self.gamma)
        whole("degree", self.degree)
        positive("coef0", self.coef0, or_zero=True)

    def between(self, rows: Array, training: Array) -> Array:
        """The matrix K(rows_i, training_j)."""
        if callable(self.name):
            values = finite_array("kernel", self.name(rows, training), ndim=2)
            if values.shape != (len(rows), len(training)):
                raise InputError(f"kernel gave shape {values.shape}, not one value for each pair")
            return values
        if self.name == "precomputed":
            return rows
        if self.name in ("rbf", "laplacian"):
            return np.exp(-self._scaled_distances(rows, training))
        products = rows @ training.T
        if self.name == "linear":
            return products
        if self.name == "cosine":
            lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(training, axis=1))
            return products / np.where(lengths > 0, lengths, 1)
        with np.errstate(over="ignore"):
            values = (self._gamma(training**2) * products + self.coef0) ** self.degree
        return finite_array("kernel", values)

    def _gamma(self, sizes: Array) -> float:
        return self.gamma or len(sizes) / (float(sizes.sum()) or 1)

    def _scaled_distances(self, rows: Array, training: Array) -> Array:
        from scipy.spatial.distance import cdist

        centre = training.mean(axis=0)
        shifted = training - centre
        if self.name == "laplacian":
            return self._gamma(np.abs(shifted)) * cdist(rows, training, "cityblock")
        gamma, squares = self._gamma(shifted**2), np.vecdot(shifted, shifted)
        if gamma * squares.max() > INNER_PRODUCT_LIMIT:
            return gamma * cdist(rows, training, "sqeuclidean")
        rows = rows - centre
        distances = rows @ shifted.T
        distances *= -2
        distances += squares
        distances += np.vecdot(rows, rows)[:, None]
        return gamma * np.maximum(distances, 0, out=distances)
