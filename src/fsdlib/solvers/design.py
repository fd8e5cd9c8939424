"""The constraint matrix A, free of units and never copied unless a solver asks."""

from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import EPS, Array, Indices, chunks, finite_array
from fsdlib.errors import InputError

Matrix = NDArray[Any]  # of float32 or float64
# With fewer rows than this, exact float64 steps cost less than iterating in float32.
LARGE = 64
# Under an l_1 norm, a column is worth taking in if its product with the dual passes this.
PRICE = 1 + 1e-10


@dataclass(frozen=True)
class Design:
    """A = diag(scales) X."""

    X: Array
    scales: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def times(self, coef: Array) -> Array:
        """A coef."""
        return self.scales * (self.X @ coef)

    def combine(self, dual: Array) -> Array:
        """A' dual."""
        return (self.scales * dual) @ self.X

    def rows(self, kept: Indices) -> "Design":
        return self if len(kept) == self.shape[0] else Design(self.X[kept], self.scales[kept])

    def columns(self, kept: Indices) -> "Design":
        """The columns at these positions, which are in increasing order."""
        return self if len(kept) == self.shape[1] else Design(self.X[:, kept], self.scales)

    def take(self, kept: Indices) -> Array:
        """A new array that holds these columns of A."""
        columns = columns_of(self.X, kept)
        columns *= self.scales[:, None]
        return columns

    def matrix(self, precision: type = np.float64) -> Matrix:
        """A new array that holds A, row by row."""
        A: Matrix = self.X.astype(precision, order="C")
        A *= self.scales.astype(precision)[:, None]
        return A

    def gram(self, precision: type, weights: Array | None = None) -> Matrix:
        """A W A', where W is the identity unless `weights` are given."""
        gram = weighted_gram(self.X, weights, precision)
        gram *= (scales := self.scales.astype(gram.dtype))
        gram *= scales[:, None]
        return gram

    def precision(self, least_share: float = 5e-4) -> type:
        """float32, unless the columns are so graded that it would lose A A''s least eigenvalues.

        Those are about the share of the light columns, which a corner of X shows well enough.
        """
        mass = np.sort(column_squares(self.X[:3, : 20 * len(self.X)]))
        light = mass[: len(mass) - min(self.shape) // 2].sum()
        return np.float64 if light < least_share * mass.sum() else np.float32

    def rounding(self) -> "Design":
        """A matrix that takes |v| to the size of the rounding errors in a product of A and v."""
        return Design(np.abs(self.X), 4 * EPS * np.abs(self.scales))


class Constraints:
    """The rows of X, each times its sign, and their right-hand side, in the solvers' units.

    Row i is divided by `lengths[i]`, which gives it length 1. The right-hand side is divided by
    the same and by `unit`, which makes its largest entry 1 in size.
    """

    def __init__(
        self, X: Array, target: Array, signs: Array | float = 1.0, name: str = "X"
    ) -> None:
        X = X if X.flags.forc else np.ascontiguousarray(X)
        with np.errstate(all="ignore"):
            squares, peaks = _row_squares(X), np.ones(len(X))
            # Within this range X is finite, and its Gram matrix fits in a float32.
            if not 1e-24 < squares.min() <= squares.max() < 1e24:
                peaks = np.abs(finite_array(name, X)).max(axis=1)
                peaks[peaks == 0] = peaks.max() or 1
                X = X / peaks[:, None]
                squares = np.maximum(_row_squares(X), 1)
            self.A = Design(X, signs / np.sqrt(squares))
            self.lengths = peaks * np.sqrt(squares)
            self.unit = float(np.abs(target / self.lengths).max())
        if target.any() and not 1e-305 < self.unit < 1e305:
            raise InputError(f"the coefficients would not fit in a float64; rescale {name}")
        self.target = target / self.lengths / (self.unit or 1)
        # These weights take a vector over the rows back to the caller's proportions.
        self.shares = self.lengths / self.lengths.max()


def _row_squares(X: Array) -> Array:
    return np.vecdot(X, X) if X.flags.c_contiguous else np.einsum("ij,ij->i", X, X)


def columns_of(X: Array, kept: Indices) -> Array:
    """A new array that holds these columns, gathered in the order that suits X's layout."""
    return X.take(kept, axis=1) if X.flags.c_contiguous else X[:, kept]


def weighted_gram(X: Matrix, weights: Array | None, precision: Any = None) -> Matrix:
    """X W X', a block of columns at a time, so that X is not copied."""

    def of(block: slice) -> Matrix:
        part = X[:, block].astype(precision or X.dtype, copy=weights is not None)
        if weights is not None:
            part *= np.sqrt(weights[block].astype(part.dtype, copy=False))
        return part @ part.T

    return reduce(iadd, map(of, chunks(X.shape[1] or 1, len(X), 100_000, least=16 * len(X))))


def column_squares(matrix: Matrix) -> Array:
    return np.einsum("ij,ij->j", matrix, matrix).astype(float, copy=False)


def column_lengths(matrix: Matrix) -> Array:
    """Lengths to divide the columns by: 1 for a column of zeros."""
    squares = column_squares(matrix)
    return np.sqrt(np.where(squares > 0, squares, 1))


def largest(scores: Array, count: int) -> Indices:
    """Where the `count` largest scores are, in increasing order of position."""
    if count >= len(scores):
        return np.arange(len(scores))
    return np.sort(np.argpartition(scores, -count)[-count:])
