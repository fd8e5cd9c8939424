"""One factorisation of a design, from which every filter and every t follows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import EPS, Array, finite_array
from fsdlib.core.extended import ExactMatrix, plus
from fsdlib.errors import ConvergenceError, InputError

# The Gram route loses about 1e-17 times this condition number; past it the SVD takes over.
GRAM_CONDITION_LIMIT = 1e7
# Past this one, least squares is refined in extended precision.
UNREFINED_LIMIT = 1e4
MAGNITUDE_LIMIT = 1e130
# An ordinary SVD is accurate relative to the longest column. That is too coarse once it is this
# many times the shortest, and the singular values are as far apart.
GRADING_LIMIT = 1e5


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
        return chained(y, self.left) / self.n

    def synthesise(self, weights: Array) -> Array:
        """Weights of shape (..., rank) as coefficients of shape (..., p)."""
        return chained(weights, self.right)

    def evaluate(self, rows: Array) -> Array:
        """What a unit weight on each eigendirection predicts for these rows, shape (rows, rank)."""
        return chained(rows, tuple(factor.T for factor in reversed(self.right)))

    def interpolate(self, y: Array) -> Array:
        """Least squares of least norm, for labels of shape (..., n)."""
        return self.synthesise(self.analyse(y) / self.eigenvalues)

    def eigensystem(self) -> tuple[Array, Array]:
        """All eigenvalues of X'X from the largest down, and its eigenvectors as columns.

        Those of its null space are exactly 0. As rounding errors they would count as directions.
        """
        order = np.argsort(-self.eigenvalues, kind="stable")
        vectors = chained(self.right[0][order], self.right[1:]).T
        if len(self.right) > 1 or len(order) < len(vectors):  # not of length 1, or too few
            vectors = np.linalg.qr(vectors, mode="complete")[0]
        return np.pad(self.n * self.eigenvalues[order], (0, len(vectors) - len(order))), vectors

    def label_directions(self) -> Array:
        """The left singular vectors, shape (n, rank)."""
        directions = chained(self.left[0], self.left[1:])
        return directions / np.linalg.norm(directions, axis=0)

    def label_lengths(self) -> Array:
        """The lengths of the vectors on which `analyse` projects the labels."""
        if len(self.left) == 1:
            return np.linalg.norm(self.left[0], axis=0)
        return np.sqrt(self.n * self.eigenvalues)

    def noise_variances(self, gains: Array) -> Array:
        """The variance of each coefficient under independent label noise of variance 1."""
        left, right = (chained(side[0], side[1:]) for side in (self.left, self.right))
        return chained(gains**2 * np.sum(left**2, axis=0) / self.n**2, (right**2,))


def chained(values: Array, factors: tuple[Array, ...]) -> Array:
    product = values.reshape(int(np.prod(values.shape[:-1])), values.shape[-1])
    for factor in factors:
        product = product @ factor
    return product.reshape(*values.shape[:-1], product.shape[-1])


def factorize(X: Array, t_max: float, rounding: Array | float = 0.0) -> Factorization:
    """Factorise X accurately enough for every t up to `t_max`.

    `rounding` is the uncertainty of each column's entries. What varies less is no direction.
    """
    n, p = X.shape
    eigenvalues, vectors = np.linalg.eigh(smaller_gram(X))
    eigenvalues = np.maximum(eigenvalues / n, 0)
    if eigenvalues[-1] >= GRAM_CONDITION_LIMIT * (eigenvalues[0] + 1 / t_max):
        return _by_svd(X, eigenvalues[-1] > GRADING_LIMIT**2 / t_max, rounding)
    if n <= p:
        return Factorization(eigenvalues, (vectors,), (vectors.T, X), n)
    return Factorization(eigenvalues, (X, vectors), (vectors.T,), n)


def smaller_gram(X: Array) -> Array:
    with np.errstate(all="ignore"):
        gram = X @ X.T if len(X) <= X.shape[1] else X.T @ X
    if not MAGNITUDE_LIMIT**-2 < np.trace(gram) < MAGNITUDE_LIMIT**2:
        largest = np.abs(finite_array("X", X)).max()
        if largest > 0:
            raise InputError(f"X has entries of size {largest:.0e}; rescale it to within 1e+-130")
    return gram


def _by_svd(X: Array, small_directions_matter: bool, rounding: Array | float) -> Factorization:
    U, s, Vt = _svd_of_every_column(X) if small_directions_matter else _truncated_svd(X)
    real = s > np.sqrt(len(X)) * np.linalg.norm(Vt * rounding, axis=1)
    if not real.all():
        U, s, Vt = U[:, real], s[real], Vt[real]
    return Factorization(s**2 / len(X), (U * s,), (Vt,), len(X))


def _svd_of_every_column(X: Array) -> tuple[Array, Array, Array]:
    sizes = np.abs(X).max(axis=0)
    used = sizes > sizes.max() / MAGNITUDE_LIMIT
    if sizes.max() <= GRADING_LIMIT * sizes[used].min():
        return _truncated_svd(X)
    if len(X) < used.sum():  # the large columns of a wide design may span everything
        U, s, Vt = _truncated_svd(X)
        if len(s) == len(X) and s[0] < GRADING_LIMIT * s[-1]:
            return U, s, Vt
    return _graded_svd(X, used)


def _truncated_svd(X: Array) -> tuple[Array, Array, Array]:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    rank = np.count_nonzero(s > s[0] * EPS * max(X.shape))
    return U[:, :rank], s[:rank], Vt[:rank]


def _svd_of_unit_columns(X: Array) -> tuple[Array, Array, Array]:
    """Often only their units made them badly conditioned, and the Gram matrix will now do."""
    if len(X) > X.shape[1]:
        squares, vectors = np.linalg.eigh(X.T @ X)
        if squares[-1] < UNREFINED_LIMIT * squares[0]:
            return X @ (vectors / np.sqrt(squares)), np.sqrt(squares), vectors.T
    return _truncated_svd(X)


def _graded_svd(X: Array, used: NDArray[np.bool_]) -> tuple[Array, Array, Array]:
    """An SVD as accurate as if all columns had one size: Drmac and Veselic's Jacobi method.

    The rank is judged with the units taken out, so a small column is never taken for rounding.
    """
    from scipy.linalg import qr
    from scipy.linalg.lapack import dgejsv

    # Copies are merged: the rounding that tells two large ones apart can outweigh a small column.
    columns, source, copies = np.unique(X[:, used], axis=1, return_inverse=True, return_counts=True)
    sizes = np.linalg.norm(columns, axis=0)
    basis, strengths, mixture = _svd_of_unit_columns(columns / sizes)
    core = strengths[:, None] * mixture * (sizes * np.sqrt(copies))
    # With its rows sorted and its columns pivoted, QR keeps the relative accuracy of each row.
    order = np.argsort(-sizes)
    Q, R, pivots = qr(core.T[order], mode="economic", pivoting=True)
    s, U, V, scaling, _, failure = dgejsv(R.T, joba=0, jobr=0)
    if failure:
        raise ConvergenceError("the SVD of X did not converge; bring its columns to one scale")
    Vt = np.zeros((len(s), X.shape[1]))
    Vt[:, used] = ((Q @ V)[np.argsort(order)].T / np.sqrt(copies))[:, source.ravel()]
    return basis[:, pivots] @ U, s * (scaling[0] / scaling[1]), Vt


def refine_least_squares(
    X: Array, y: Array, factors: Factorization, coef: Array, intercept: bool = False
) -> Array:
    """Win back the digits that collinearity cost `coef`, from residuals in extended precision.

    Only a tall design of full rank is refined. Labels have shape (..., n), and `coef` (..., p).
    With `intercept`, `factors` are those of the centred X.
    """
    x, (n, p) = factors.eigenvalues, X.shape
    if n <= p or len(x) < p or factors.top <= UNREFINED_LIMIT * x.min():
        return coef

    exact, means = ExactMatrix(X), X.mean(axis=0)

    def correction(coef: Array) -> tuple[Array, float]:
        high, low = plus(exact.times(-coef), y)
        residual = plus((high, np.zeros(1)), low)
        if intercept:
            residual = plus(residual, -residual[0].mean(axis=-1, keepdims=True))
        gradient = exact.transposed_times(residual)
        if intercept:  # X's means multiply what is left of the residuals' mean
            gradient -= ExactMatrix(np.ones((n, 1))).transposed_times(residual) * means
        weights = factors.evaluate(gradient / n) / x
        return factors.synthesise(weights), float(np.sum(weights**2 * x))

    # A step this small may be all rounding of coef itself, and yet mend its weak directions.
    floor = np.sum((EPS * np.abs(coef) @ np.sqrt(np.einsum("np,np->p", X, X) / n)) ** 2)
    step, size = correction(coef)
    for _ in range(3):
        next_step, next_size = correction(coef + step)
        if not next_size < max(size / 4, floor):
            break
        coef, step, size = coef + step, next_step, next_size
    return coef


def factorize_kernel(K: Array) -> Factorization:
    """Factorise a kernel matrix K = XX'. Synthesis then gives dual coefficients, one a row.

    Eigenvalues at rounding level are dropped: their directions are the zero function.
    """
    eigenvalues, vectors = np.linalg.eigh(K)
    first = np.count_nonzero(without_rounding(eigenvalues) == 0)
    kept = vectors[:, first:]
    return Factorization(eigenvalues[first:] / len(K), (kept,), (kept.T,), len(K))


def without_rounding(eigenvalues: Array) -> Array:
    """A kernel matrix's rising eigenvalues, with 0 for those at rounding level."""
    least, top = eigenvalues[0], np.abs(eigenvalues).max()
    if least < -1e-6 * top:
        raise InputError(
            f"the kernel matrix must be positive semidefinite, but its eigenvalues run from "
            f"{least:.3g} to {eigenvalues[-1]:.3g}"
        )
    return eigenvalues * (eigenvalues > max(top * EPS * len(eigenvalues) ** 0.5, -2 * least))
