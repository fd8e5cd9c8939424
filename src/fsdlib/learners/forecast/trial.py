"""The forecast in an experiment, beside the truth and the usual alternative."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, Grid, component
from fsdlib.core.arrays import Array
from fsdlib.core.gives import Gives
from fsdlib.errors import InputError
from fsdlib.filters import Ridge
from fsdlib.learners.cross_validation import Fold, RidgeResiduals
from fsdlib.learners.forecast.curve import CURVE, LEAST_ROWS, REACH, LearningCurve, tuned_ridge
from fsdlib.learners.training import Preprocessing, Training
from fsdlib.problems.linear_model import LinearModel

RATIOS = CURVE.pick("ratio", "ratio_low", "ratio_high").along("factor")
POWER_LAW = Gives("factor", power_law_ratio="error(factor n)/error(n) by a fitted a + b m^-c")
TRUTH = Gives("factor", true_ratio="mean error of tuned ridge at factor n, over that at n")
SUBSAMPLE_SHARES, EXPONENTS = (1 / 4, 3 / 8, 1 / 2, 3 / 4), np.linspace(0.05, 2, 40)
TEST_ROWS = 1000


def _within_reach(n: int, factor: Grid) -> None:
    if n < LEAST_ROWS or np.min(factor) < 1 or np.max(factor) > REACH:
        raise InputError(
            f"a forecast needs n of at least {LEAST_ROWS}, and factor from 1 to {REACH}"
        )


@component("bounds", "forecast", gives=RATIOS, precheck=_within_reach, rotation_invariant=False)
def forecast_ratio(X: Array, y: Array, factor: Grid) -> xr.Dataset:
    """From one sample, how the error of tuned ridge would fall with `factor` times the rows."""
    factors = np.atleast_1d(factor)
    curve = LearningCurve.of(Training(X, y[:, None], Preprocessing()))
    found = curve.at(factors * len(y))
    return RATIOS.dataset({"factor": factors}, **{name: found[name].values for name in RATIOS})


@component("bounds", gives=POWER_LAW, precheck=_within_reach, rotation_invariant=False)
def power_law_forecast(
    X: Array, y: Array, rng: np.random.Generator, factor: Grid, subsamples: Count = 10
) -> xr.Dataset:
    """The same ratio from a + b m^-c, with a and b at least 0, fitted to errors on subsamples."""
    from scipy.optimize import nnls

    n, factors = len(y), np.atleast_1d(factor)
    sizes = np.round(n * np.array([*SUBSAMPLE_SHARES, 1]))
    orders = [rng.permutation(n) for _ in range(subsamples)]
    errors = [np.mean([_error(X[at], y[at], int(m)) for at in orders]) for m in sizes[:-1]]
    whole = Training(X, y[:, None], Preprocessing())
    errors.append(np.mean(tuned_ridge(RidgeResiduals(whole))[1] ** 2))
    fits = [(*nnls(np.c_[np.ones(len(sizes)), (sizes / n) ** -c], errors), c) for c in EXPONENTS]
    (floor, height), _, exponent = min(fits, key=lambda fit: fit[1])
    ratio = (floor + height * factors**-exponent) / (floor + height)
    return POWER_LAW.dataset({"factor": factors}, power_law_ratio=ratio)


@component("bounds", gives=TRUTH, rotation_invariant=False)
def learning_curve(problem: LinearModel, n: int, factor: Grid, draws: Count = 100) -> xr.Dataset:
    """That ratio by simulation, from `draws` samples at n, and fewer at the larger sizes."""
    factors, rng = np.atleast_1d(factor), np.random.default_rng(0)
    test = problem.draw(TEST_ROWS, rng)

    def mean_error(size: int) -> float:
        samples = (problem.draw(size, rng) for _ in range(-(-draws * n // size)))
        stacked = ((np.vstack([one.X, test.X]), np.append(one.y, test.y)) for one in samples)
        return float(np.mean([_error(X, y, size) for X, y in stacked]))

    errors = np.array([mean_error(round(n * one)) for one in (1, *factors)])
    return TRUTH.dataset({"factor": factors}, true_ratio=errors[1:] / errors[0])


def _error(X: Array, y: Array, size: int) -> float:
    """Of ridge, tuned on the first rows by leaving one out, on the other rows."""
    training = Training(X[:size], y[:size, None], Preprocessing())
    t = tuned_ridge(RidgeResiduals(training))[0]
    fold = Fold.of(training, X, y[:, None], np.arange(size, len(y)))
    return float(fold.losses(Ridge(), np.array([t])).mean())
