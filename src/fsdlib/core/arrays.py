"""Conversion of arguments to arrays, with errors that name the argument."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsdlib.errors import InputError

EPS = float(np.finfo(float).eps)
MAX_DIMENSION = 2**53

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
# A table this large stays in the processor's cache.
CACHE_ENTRIES = 40_000


def refuse_masked(**arrays: Any) -> None:
    """numpy and scikit-learn would both drop the mask, and use the numbers under it."""
    for name, values in arrays.items():
        if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
            raise InputError(f"{name} has masked entries: leave those rows out, or fill them in")


def real_array(name: str, values: ArrayLike, ndim: int | tuple[int, ...] | None = None) -> Array:
    """`values` as float64, not yet checked for NaN. Nothing is copied that need not be."""
    refuse_masked(**{name: values})
    try:
        given = np.asarray(values)
        if given.dtype.kind == "c":
            raise TypeError("got complex numbers")
        array = given.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense array of real numbers: {error}") from None
    allowed = (ndim,) if isinstance(ndim, int) else ndim
    if allowed and array.ndim not in allowed:
        wanted = " or ".join(map(str, allowed))
        raise InputError(f"{name} must have {wanted} dimensions, but has shape {array.shape}")
    if array.size == 0:
        raise InputError(f"{name} is empty")
    return array


def finite_array(name: str, values: ArrayLike, ndim: int | tuple[int, ...] | None = None) -> Array:
    array = real_array(name, values, ndim)
    if not np.isfinite(array).all():
        where = tuple(int(i) for i in np.argwhere(~np.isfinite(array))[0])
        place = f"{name}{list(where)}" if where else "it"
        raise InputError(f"{name} must be finite, but {place} is {array[where]}")
    return array


def labels_for(X: Array, y: ArrayLike, ndim: int | tuple[int, ...] = 1) -> Array:
    """`y` as a finite array with one row for each row of `X`."""
    labels = finite_array("y", y, ndim)
    if len(labels) != len(X):
        raise InputError(f"X has {len(X)} rows but y has {len(labels)}")
    return labels


def _number(name: str, value: Any) -> float:
    is_plain = isinstance(value, int | float) and abs(value) < 1e300
    return float(value if is_plain else finite_array(name, value, ndim=0))


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    number = _number(name, value)
    if number < 0 or (number == 0 and not or_zero):
        raise InputError(f"{name} must be {'at least 0' if or_zero else 'positive'}, got {value}")
    return number


def whole(name: str, value: Any, *, least: int = 1) -> int:
    number = _number(name, value)
    if isinstance(value, bool) or number != int(number) or number < least:
        raise InputError(f"{name} must be a whole number of at least {least}, got {value}")
    return int(number)


def positive_vector(name: str, values: ArrayLike, *, or_zero: bool = False) -> Array:
    """One finite number or several, as a vector."""
    vector = np.atleast_1d(finite_array(name, values, ndim=(0, 1)))
    positive(name, vector.min(), or_zero=or_zero)
    return vector


def as_counts(values: ArrayLike) -> NDArray[Any]:
    """Whole numbers as integers. Past 2^53 they stay floats, and keep 16 digits."""
    counts = np.asarray(values, float)
    return counts.astype(np.int64) if counts.max(initial=0) <= MAX_DIMENSION else counts


def tuning_grid(t: ArrayLike) -> Array:
    """Values of the tuning parameter as a vector. Infinity stands for no regularisation."""
    grid = np.atleast_1d(real_array("t", t, ndim=(0, 1)))
    if not (grid > 0).all():
        raise InputError(f"t must be positive (inf is allowed), got {grid[~(grid > 0)][0]}")
    return grid


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """A ratio in which equal things, 0 and inf included, give 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == bottom, 1.0, np.divide(top, bottom))


def chunks(
    rows: int, columns: int, entries: int = CACHE_ENTRIES, least: int = 1
) -> Iterator[slice]:
    """Slices of a table's rows with about `entries` entries each, or else `least` rows."""
    size = max(entries // max(columns, 1), least)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def signs(y: Array) -> Array:
    if (np.abs(y) != 1).any():
        raise InputError(f"y must hold only -1 and +1, but has {y[np.abs(y) != 1][0]:g}")
    return y


def checked_data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = finite_array("X", X, ndim=2)
    return X, labels_for(X, y)
