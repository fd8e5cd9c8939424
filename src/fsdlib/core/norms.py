"""The exponent q of an l_q norm, its conjugate q', and norms that do not overflow."""

from typing import Annotated, Any

import numpy as np
from annotated_types import Ge
from numpy.typing import ArrayLike, NDArray
from scipy.linalg.blas import ddot, dnrm2

from fsdlib.core.arrays import Array, finite_array, real_array
from fsdlib.errors import InputError

Exponent = Annotated[float, Ge(1)]


def exponent(q: Any, *, or_inf: bool = False) -> float:
    q = float((real_array if or_inf else finite_array)("q", q, ndim=0))
    if not q >= 1:
        raise InputError(f"q must be at least 1, got {q:g}")
    return q


def exponents(q: ArrayLike) -> list[float]:
    return [exponent(one) for one in np.atleast_1d(finite_array("q", q, ndim=(0, 1)))]


def is_euclidean(q: ArrayLike) -> bool:
    """Only then is the norm blind to rotations."""
    return exponents(q) == [2]


def conjugate(q: float) -> float:
    """The exponent of the dual norm."""
    return np.inf if q == 1 else 1 + 1 / (q - 1)


def power(sizes: Array, exponent: float) -> Array:
    """sizes ** exponent for sizes up to 1, kept far above underflow because that is slow."""
    least = 1e-15 if sizes.dtype == np.float32 else 1e-100
    return (sizes if exponent <= 2 else sizes.clip(least ** (1 / exponent), 1)) ** exponent


def lq_norm(values: Array, q: float = 2, counts: NDArray | None = None) -> Any:
    """The l_q norm along the last axis, with entry j repeated `counts[j]` times."""
    if q == 2 and counts is None and values.ndim == 1 and values.size:
        square = ddot(values, values)  # several times faster, where it stays in range
        return np.float64(square**0.5 if 1e-280 < square < 1e280 else dnrm2(values))
    sizes = np.abs(values)
    top = sizes.max(axis=-1, initial=0)
    if q > 1e15:
        return top
    sizes = sizes / (top + (top == 0))[..., None]
    if counts is None and q in (1.5, 3):  # numpy is several times faster at roots and squares
        return top * np.vecdot(sizes, sizes ** (q - 1)) ** (1 / q)
    powers = power(sizes, q)
    return top * (powers.sum(axis=-1) if counts is None else powers @ counts) ** (1 / q)


def norm_and_gradient(values: Array, q: float) -> tuple[Any, Array]:
    """The l_q norm along the last axis for finite q, and the unit vector of l_q' attaining it."""
    sizes = np.abs(values)
    top = sizes.max(axis=-1, initial=1e-300)
    sizes /= top[..., None]
    if q >= 2:  # a product is several times faster than copysign
        powers = power(sizes, q - 2)
        powers *= np.divide(values, top[..., None], out=sizes)
        total = np.vecdot(powers, sizes) + 1e-300
    else:
        powers = sizes ** (q - 1)
        total = np.vecdot(powers, sizes) + 1e-300
        np.copysign(powers, values, out=powers)
    powers *= (total ** (1 / q - 1))[..., None]
    return top * total ** (1 / q), powers
