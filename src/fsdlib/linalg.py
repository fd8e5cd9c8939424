"""One factorisation of a design, from which every filter and every t follows."""

from dataclasses import dataclass

import numpy as np

from fsdlib.arrays import Array, finite_array
from fsdlib.errors import InputError

EPS = float(np.finfo(float).eps)
# The Gram route loses about 1e-17 times this condition number; past it the SVD takes over.
GRAM_CONDITION_LIMIT = 1e7
MAGNITUDE_LIMIT = 1e130


@dataclass(frozen=True)
class Factorization:
    """X'X/n in spectral form: phi(X'X/n) X'y/n = synthesise(phi(eigenvalues) * analyse(y)).

    `left` maps labels to eigendirections and `right` maps those to coefficients. Each is a chain
    of factors, so that a product with X is formed only when it is the cheaper order.
    """

    eigenvalues: Array
    left: tuple[Array, ...]
    right: tuple[Array, ...]
    n: int

    @property
    def top(self) -> float:
        return float(self.eigenvalues.max(initial=0))

    def analyse(self, y: Array) -> Array:
        """Labels of shape (..., n) as weights of shape (..., rank)."""
        return _chain(y, self.left) / self.n

    def synthesise(self, weights: Array) -> Array:
        """Weights of shape (..., rank) as coefficients of shape (..., p)."""
        return _chain(weights, self.right)

    def noise_variances(self, gains: Array) -> Array:
        """The variance of each coefficient under independent label noise of variance 1."""
        left, right = (_chain(side[0], side[1:]) for side in (self.left, self.right))
        return _chain(gains**2 * np.sum(left**2, axis=0) / self.n**2, (right**2,))


def _chain(values: Array, factors: tuple[Array, ...]) -> Array:
    product = values.reshape(int(np.prod(values.shape[:-1])), values.shape[-1])
    for factor in factors:
        product = product @ factor
    return product.reshape(*values.shape[:-1], product.shape[-1])


def factorize(X: Array, t_max: float) -> Factorization:
    """Factorise X accurately enough for every t up to `t_max`."""
    n, p = X.shape
    with np.errstate(all="ignore"):
        gram = X @ X.T if n <= p else X.T @ X
    if not MAGNITUDE_LIMIT**-2 < np.trace(gram) < MAGNITUDE_LIMIT**2:
        largest = np.abs(finite_array("X", X)).max()
        if largest > 0:
            raise InputError(f"X has entries of size {largest:.0e}; rescale it to within 1e+-130")
    eigenvalues, vectors = np.linalg.eigh(gram)
    eigenvalues = np.maximum(eigenvalues / n, 0)
    if eigenvalues[-1] >= GRAM_CONDITION_LIMIT * (eigenvalues[0] + 1 / t_max):
        return _by_svd(X)
    if n <= p:
        return Factorization(eigenvalues, (vectors,), (vectors.T, X), n)
    return Factorization(eigenvalues, (X, vectors), (vectors.T,), n)


def _by_svd(X: Array) -> Factorization:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    kept = s > s[0] * EPS * max(X.shape)
    return Factorization(s[kept] ** 2 / len(X), (U[:, kept] * s[kept],), (Vt[kept],), len(X))


def factorize_kernel(K: Array) -> Factorization:
    """Factorise a kernel matrix K = XX'. Synthesis then gives dual coefficients, one a row.

    Eigenvalues at rounding level are dropped: their directions are the zero function.
    """
    n = len(K)
    eigenvalues, vectors = np.linalg.eigh(K)
    top = np.abs(eigenvalues).max()
    if eigenvalues[0] < -1e-6 * top:
        raise InputError(
            f"the kernel matrix must be positive semidefinite, but its eigenvalues run from "
            f"{eigenvalues[0]:.3g} to {eigenvalues[-1]:.3g}"
        )
    first = np.searchsorted(eigenvalues, max(top * EPS * n**0.5, -2 * eigenvalues[0]), "right")
    return Factorization(eigenvalues[first:] / n, (vectors[:, first:],), (vectors[:, first:].T,), n)
