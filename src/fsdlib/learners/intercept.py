"""Interpolants and margins with an intercept that no norm counts, on any data."""

from contextlib import suppress

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.fits import Solution
from fsdlib.core.standardise import Standardiser, drop_mean
from fsdlib.errors import ConvergenceError, InfeasibleError
from fsdlib.estimators.max_margin import max_margin
from fsdlib.estimators.min_norm import min_norm_interpolant
from fsdlib.estimators.squared_hinge import line_search
from fsdlib.filters import Ridge
from fsdlib.learners.training import Preprocessing, Training, ridge_alone
from fsdlib.solvers.certificate import GAP

MAX_ROUNDS = 100


def least_norm_fit(X: Array, y: Array, q: float, intercept: bool) -> tuple[Array, float, float]:
    """The least-squares fit of least l_q norm: its coefficients, intercept and duality gap."""
    standardiser, mean = Standardiser(X, centre=intercept), float(y.mean()) * intercept

    def restored(fit: Solution) -> tuple[Array, float, float]:
        coef, shift = standardiser.restore(fit.coef)
        return coef, mean + float(shift), fit.gap

    if q != 2 and 0 < len(X) - intercept <= standardiser.used.sum():
        design, labels = standardiser(X), y - mean
        if intercept:
            design, labels = drop_mean(design, in_place=True), drop_mean(labels)
        with suppress(InfeasibleError):
            return restored(min_norm_interpolant(design, labels, q))
    if found := ridge_alone(X, y, Preprocessing(intercept), np.inf):
        return found[0], float(found[1]), 0.0
    training = Training(X, y[:, None], Preprocessing(intercept))
    if q == 2 or len(training.factors.eigenvalues) in (0, standardiser.used.sum()):
        coef, shift = training.solution(Ridge(), np.inf)
        return coef[0], float(shift[0]), 0.0
    # Least squares asks only that the labels be met within the span of the columns.
    span = training.directions.T
    return restored(min_norm_interpolant(span @ standardiser(X), span @ (y - mean), q))


def hard_margin(X: Array, y: Array, intercept: bool) -> tuple[Solution, float]:
    """argmin |v|_2 subject to y_i (<x_i, v> + b) >= 1, and b.

    A constant column makes b part of the norm. Moving the origin onto the hyperplane found, and
    solving again, takes that part to 0, which the duality gap of the true problem confirms.
    """
    if not intercept:
        return max_margin(X, y), 0.0
    means = X.mean(axis=0)
    X = X - means
    height = 10 * np.sqrt(np.vecdot(X, X).max()) or 1.0
    origin = (X[y > 0].mean(axis=0) + X[y < 0].mean(axis=0)) / 2
    for _ in range(MAX_ROUNDS):
        fit = max_margin(np.column_stack([X - origin, np.full(len(X), height)]), y)
        coef, offset = fit.coef[:-1], fit.coef[-1] * height
        origin = origin - offset * coef / (coef @ coef)
        # The true dual also asks that both classes have the same weight.
        totals = np.where(y > 0, fit.dual[y > 0].sum(), fit.dual[y < 0].sum())
        dual = fit.dual / totals * fit.dual.sum() / 2
        gap = abs(1 - dual.sum() / np.linalg.norm((y * dual) @ X) / np.linalg.norm(coef))
        if gap <= GAP:
            return Solution(coef, float(gap), dual, fit.residual), -float((means + origin) @ coef)
    raise ConvergenceError(f"the intercept did not settle: the duality gap is still {gap:.1e}")


def soft_margin(X: Array, y: Array, intercept: bool, scale: bool = True) -> tuple[Array, float]:
    """argmin sum_i max(0, 1 - y_i (<x_i, v> + b))^2 + sum_j s_j v_j^2, and b.

    s_j is the variance of column j, so units do not matter; without `scale`, the mean variance.
    """
    standardiser = Standardiser(X, centre=intercept, scale=scale)
    X = standardiser(X)
    coef, shift = _squared_hinge(X, y, intercept, float(np.mean(X**2)) if X.size else 1.0)
    coef, centring = standardiser.restore(coef)
    return coef, shift + float(centring)


def _squared_hinge(X: Array, y: Array, intercept: bool, penalty: float) -> tuple[Array, float]:
    """Newton's step is ridge on the rows inside the margin, and exact once they stop changing."""
    coef, margins = np.zeros(X.shape[1]), np.zeros(len(X))
    for _ in range(MAX_ROUNDS):
        inside = margins < 1
        t = inside.sum() / penalty
        training = Training(X[inside], y[inside, None], Preprocessing(intercept), t)
        (proposed,), (shift,) = training.solution(Ridge(), t)
        reached = y * (X @ proposed + shift)
        if np.all(((reached < 1) == inside) | (np.abs(reached - 1) < 1e-9)):
            return proposed, float(shift)
        move, root = proposed - coef, np.sqrt(penalty)
        step = line_search(root * coef, root * move, 1 - margins, reached - margins)
        coef, margins = coef + step * move, margins + step * (reached - margins)
    raise ConvergenceError("the soft margin did not settle; bring the columns of X to one scale")
