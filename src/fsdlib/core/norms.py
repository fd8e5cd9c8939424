"""The exponent q of an l_q norm, its conjugate q', and norms that do not overflow."""

from typing import Annotated, Any

import numpy as np
from annotated_types import Ge
from numpy.typing import ArrayLike, NDArray

from fsdlib.core.arrays import Array, finite_array
from fsdlib.errors import InputError

Exponent = Annotated[float, Ge(1)]


def exponent(q: Any) -> float:
    q = float(finite_array("q", q, ndim=0))
    if q < 1:
        raise InputError(f"q must be at least 1, got {q:g}")
    return q


def exponents(q: ArrayLike) -> list[float]:
    return [exponent(one) for one in np.atleast_1d(finite_array("q", q, ndim=(0, 1)))]


def conjugate(q: float) -> float:
    """The exponent of the dual norm."""
    return np.inf if q == 1 else 1 + 1 / (q - 1)


def lq_norm(values: Array, q: float, counts: NDArray | float = 1.0) -> Any:
    """The l_q norm along the last axis, with entry j repeated `counts[j]` times."""
    sizes = np.abs(values)
    top = sizes.max(axis=-1, initial=0)
    if q == np.inf:
        return top
    shares = sizes / np.where(top > 0, top, 1)[..., None]
    return top * np.sum(counts * shares**q, axis=-1) ** (1 / q)


def norm_and_gradient(values: Array, q: float) -> tuple[Any, Array]:
    """The l_q norm along the last axis for finite q, and the unit vector of l_q' attaining it."""
    sizes = np.abs(values)
    top = np.maximum(sizes.max(axis=-1, keepdims=True), 1e-300)
    sizes /= top
    # Powers below 1e-30 add nothing, and are slow once they underflow.
    powers = (np.maximum(sizes, 1e-30 ** (1 / (q - 1))) if q > 8 else sizes) ** (q - 1)
    total = np.maximum(np.vecdot(powers, sizes)[..., None], 1e-300)
    powers *= total ** (1 / q - 1)
    return (top * total ** (1 / q))[..., 0], np.copysign(powers, values, out=powers)
