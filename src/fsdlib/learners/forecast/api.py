"""`fsd.forecast`."""

from __future__ import annotations

import warnings
from collections.abc import Callable

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.core.arrays import Array, checked_data, finite_array, positive
from fsdlib.core.gives import Gives
from fsdlib.errors import InputError
from fsdlib.learners.forecast.curve import LEAST_ROWS, QUOTED, REACH, LearningCurve
from fsdlib.learners.repeats import mostly_distinct, repeated_rows
from fsdlib.learners.similarity import Similarity
from fsdlib.learners.training import Preprocessing, Training

PREMISES = Gives(
    has_signal="whether ridge beats the mean by more than a standard error",
    independent="whether the rows look independent: few repeats, and no trend in the residuals",
)


def forecast(
    X: ArrayLike,
    y: ArrayLike,
    n: ArrayLike | None = None,
    kernel: str | Callable[[Array, Array], Array] | None = None,
    *,
    scale: bool = False,
    target_error: float | None = None,
) -> xr.Dataset:
    """Forecast how the held-out error of tuned ridge, or kernel ridge, would fall with more rows.

    The rows must be independent, and the features and the kernel stay as they are. The ratio is far
    better determined than the error, whose level a small sample measures poorly. Nothing is said of
    unlimited data: a sample cannot tell noise from signal that is not yet learnt.

    Parameters
    ----------
    X : array of shape (rows, p)
        The features, with at least 20 rows.
    y : array of shape (rows,)
        The target.
    n : int or list of int, optional
        The sizes to forecast for, from `rows` to 8 times that; by default 2, 4 and 8 times.
    kernel : str or callable, optional
        A name or a function of two arrays, as in `KernelSpectralRegressor`.
    scale : bool
        Whether each column is given variance 1 first.
    target_error : float, optional
        A mean squared error for which to find the rows needed.

    Returns
    -------
    Dataset
        Over `n`.

        - `ratio` is error(n)/error(rows), and `error` the mean squared error with the noise
          included. `_low` and `_high` are the ends of their 90% intervals.
        - `has_signal`, `independent`: whether the premises seem to hold. A warning is given if not.
        - `rows_needed`, with `target_error`. It is inf if 8 times the rows would not do.

    Examples
    --------
    >>> problem = fsd.LinearProblem(np.ones(30), signal=np.ones(30), noise_std=2)
    >>> ratio = fsd.forecast(*problem.sample(n=60, seed=0)).ratio
    >>> ratio.n.values.tolist(), bool(ratio[2] < ratio[0] < 1)
    ([120, 240, 480], True)
    """
    X, y = checked_data(X, y)
    if len(y) < LEAST_ROWS:
        raise InputError(f"a forecast needs at least {LEAST_ROWS} rows, got {len(y)}")
    sizes = _sizes(n, len(y))
    model = Preprocessing(True, scale, None if kernel in (None, "linear") else Similarity(kernel))
    training = Training(X, y[:, None], model)
    if np.ptp(y) == 0 or not training.factors.top:
        raise InputError("a forecast needs a target that varies, and a feature that does")
    curve = LearningCurve.of(training)
    distinct = model.precomputed or mostly_distinct(repeated_rows(X, y))
    for fails, words in (
        (not curve.has_signal, "there is no clear signal: ridge does no better than the mean"),
        (not distinct, "the rows are not independent: many are near-copies of others"),
        (
            curve.in_sequence,
            "the rows are not independent: each one's residual resembles the next one's",
        ),
    ):
        if fails:
            warnings.warn(f"{words}, so the forecast cannot be trusted", stacklevel=2)
    premises = PREMISES.dataset(
        has_signal=curve.has_signal, independent=distinct and not curve.in_sequence
    )
    result = curve.at(sizes).merge(premises)
    if target_error is None:
        return result
    return result.merge(curve.rows_needed(positive("target_error", target_error)))


def _sizes(n: ArrayLike | None, rows: int) -> Array:
    sizes = np.atleast_1d(finite_array("n", np.multiply(QUOTED, rows) if n is None else n))
    if sizes.ndim > 1 or np.any((sizes < rows) | (sizes > REACH * rows) | (sizes % 1 != 0)):
        raise InputError(
            f"n must be whole numbers of rows from {rows:,} to {REACH * rows:,}: a sample says "
            f"too little beyond {REACH} times its size; got {sizes.tolist()}"
        )
    return sizes.astype(int)
