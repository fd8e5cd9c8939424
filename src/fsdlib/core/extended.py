"""Products with about six more digits than a double has, from doubles alone.

A value is a pair (high, low) that stands for their sum. Each factor is split into a part with so
few bits that BLAS multiplies it exactly, and a rest so small that its rounding hardly counts.
"""

import numpy as np

from fsdlib.core.arrays import Array

Pair = tuple[Array, Array]


def plus(value: Pair, term: Array) -> Pair:
    """The sum, with the rounding of its high part added to the low one."""
    high, low = value
    total = high + term
    share = total - high
    return total, low + ((high - (total - share)) + (term - share))


def _unit(values: Array, axis: int) -> Array:
    """The power of two just above the largest entry."""
    return np.ldexp(1.0, np.frexp(np.abs(values).max(axis, keepdims=True))[1])


class ExactMatrix:
    """A matrix X whose columns may differ in size. Vectors run along their last axis."""

    def __init__(self, X: Array) -> None:
        self._grid = 2.0 ** ((52 - max(X.shape).bit_length()) // 2)
        self._units = _unit(X, axis=0)[0]
        self._low = X / self._units
        self._high = np.round(self._low * self._grid) / self._grid
        self._low -= self._high

    def times(self, vectors: Array) -> Pair:
        return self._product(vectors * self._units, self._high.T, self._low.T)

    def transposed_times(self, vectors: Pair) -> Array:
        high, low = self._product(vectors[0], self._high, self._low)
        return (high + (low + vectors[1] @ self._high + vectors[1] @ self._low)) * self._units

    def _product(self, vectors: Array, high: Array, low: Array) -> Pair:
        step = _unit(vectors, axis=-1) / self._grid
        leading = np.round(vectors / step) * step
        return leading @ high, (vectors - leading) @ high + vectors @ low
