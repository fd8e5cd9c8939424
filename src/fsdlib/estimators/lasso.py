"""The LASSO and the square-root LASSO, both read off scikit-learn's LARS path. No intercept.

Each minimises loss(y - Xb) + penalty |b|_1. A vector theta with |X'theta|_inf <= penalty proves a
lower bound on the minimum, and no answer is returned without one.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Grid, Positive, component
from fsdlib.core.arrays import Array, checked_data, finite_array, positive
from fsdlib.core.fits import PenalizedFit
from fsdlib.core.norms import lq_norm
from fsdlib.estimators.stored import CERTIFIED, stored
from fsdlib.solvers.certificate import GAP, certified
from fsdlib.solvers.conic import solve_conic

# LARS compares penalties to an absolute 1e-7, so it is given labels this long.
LARS_SCALE = 1e12
# Below this penalty its steps follow rounding, so the end of the path is found in closed form.
LOWEST_LEVEL = 1e-9
PATH = CERTIFIED.along("lam *")


def lasso(X: ArrayLike, y: ArrayLike, lam: float) -> PenalizedFit:
    """argmin |y - Xb|^2/(2n) + lam |b|_1, so `lam` is scikit-learn's alpha."""
    return lasso_path(X, y, [positive("lam", lam)])[0]


def lasso_path(X: ArrayLike, y: ArrayLike, lam: ArrayLike) -> list[PenalizedFit]:
    """The LASSO at each value of `lam`, from one run of LARS."""
    data, grid = _Data.of(X, y), np.atleast_1d(finite_array("lam", lam, ndim=(0, 1)))
    positive("lam", grid.min())
    n = len(data.y)
    penalties = n * grid / data.x_unit / data.y_unit
    *_, path = _Path.ever_longer(data, penalties.min(), steps=min(data.X.shape) + 20)
    fits = (_Program(data, penalty, root=False).solve(path, penalty) for penalty in penalties)
    return [data.restore(fit, data.y_unit * data.y_unit / n) for fit in fits]


def sqrt_lasso(X: ArrayLike, y: ArrayLike, lam: float) -> PenalizedFit:
    """argmin |y - Xb|_2 + lam |b|_1, scaled as in Shang's section 4.3.3.

    It is the LASSO whose penalty is lam times its own residual norm. For small `lam` that norm
    can be 0, and the answer is then basis pursuit.
    """
    from scipy.optimize import brentq

    data = _Data.of(X, y)
    penalty = positive("lam", lam) / data.x_unit

    def excess(level: float) -> float:
        return level - penalty * lq_norm(path.residual(level), 2)

    for path in _Path.ever_longer(data, min(LOWEST_LEVEL, penalty / 1000), steps=24):
        level = path.knots[-1]
        if excess(level) < 0:
            # The residual is no longer than y, so the root is at most `penalty`.
            level = brentq(excess, level, 2 * penalty, xtol=1e-300)
            break
    return data.restore(_Program(data, penalty, root=True).solve(path, level), data.y_unit)


@dataclass(frozen=True)
class _Data:
    """X with entries up to 1 and y of length 1, with the units that were taken out."""

    X: Array
    y: Array
    x_unit: float
    y_unit: float

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike) -> "_Data":
        X, y = checked_data(X, y)
        x_unit, y_unit = float(max(X.max(), -X.min())) or 1.0, float(lq_norm(y, 2)) or 1.0
        return cls(X / x_unit, y / y_unit, x_unit, y_unit)

    def restore(self, fit: PenalizedFit, unit: float) -> PenalizedFit:
        return PenalizedFit(fit.coef * (self.y_unit / self.x_unit), fit.gap, fit.objective * unit)

    def residual(self, coef: Array) -> Array:
        support = np.flatnonzero(coef)
        return self.y - self.X[:, support] @ coef[support]


@dataclass(frozen=True)
class _Path:
    """The minimisers of |y - Xb|^2/2 + level |b|_1 at the falling levels `knots`."""

    data: _Data
    knots: Array
    coefs: Array

    @classmethod
    def ever_longer(cls, data: _Data, floor: float, steps: int) -> Iterator["_Path"]:
        """The path after more and more steps, until it reaches `floor`.

        LARS cannot resume, and reserves a row of coefficients for each step that it is allowed.
        """
        from sklearn.linear_model import lars_path

        scale, most = LARS_SCALE / len(data.y), 10 * min(data.X.shape) + 20
        while True:
            with warnings.catch_warnings(action="ignore"):  # the certificate catches any trouble
                alphas, _, coefs = lars_path(
                    data.X,
                    data.y * LARS_SCALE,
                    method="lasso",
                    alpha_min=floor * scale,
                    max_iter=steps,
                )
            yield cls(data, np.minimum.accumulate(alphas / scale), coefs.T / LARS_SCALE)
            if len(alphas) <= steps or steps >= most:
                return
            steps *= 4

    def coef(self, level: float) -> Array:
        place = np.interp(-level, -self.knots, np.arange(len(self.knots)))
        before, share = int(place), place % 1
        return (1 - share) * self.coefs[before] + share * self.coefs[int(np.ceil(place))]

    def residual(self, level: float) -> Array:
        return self.data.residual(self.coef(level))


@dataclass(frozen=True)
class _Program:
    """The loss is |r|_2 if `root`, and otherwise |r|^2/2."""

    data: _Data
    penalty: float
    root: bool

    def solve(self, path: _Path, level: float) -> PenalizedFit:
        coef = path.coef(level)
        fit = self.judge(coef, self.data.residual(coef))
        for repair in (self._on_its_face, self._on_growing_columns):
            if not fit.gap <= GAP:
                fit = min(fit, repair(coef), key=lambda one: one.gap)
        return certified(fit)

    def judge(self, coef: Array, direction: Array) -> PenalizedFit:
        """The objective, and its distance to the best dual bound along `direction`."""
        X, y = self.data.X, self.data.y
        miss, length = float(np.linalg.norm(self.data.residual(coef))), lq_norm(direction, 2)
        objective = (miss if self.root else miss**2 / 2) + self.penalty * np.abs(coef).sum()
        unit = direction / (length or 1)
        gain, pull = float(y @ unit), float(np.abs(unit @ X).max())
        step = min(1.0 if self.root else gain, self.penalty / pull if pull else np.inf)
        bound = step * gain - (0 if self.root else step**2 / 2)
        return PenalizedFit(coef, abs(1 - bound / objective) if objective else 0, float(objective))

    def _on_its_face(self, coef: Array) -> PenalizedFit:
        """The closed form for this support and these signs, free of the path's rounding.

        The residual is (what least squares leaves) + level * slope. Where the first part is 0 the
        residual itself may vanish, but the slope still points to the dual.
        """
        support = np.flatnonzero(np.abs(coef) > 1e-15 * np.abs(coef).max())
        columns = self.data.X[:, support]
        inverse = np.linalg.pinv(columns)
        left = self.data.y - columns @ (inverse @ self.data.y)
        left *= np.linalg.norm(left) > 1e-13
        slope = np.sign(coef[support]) @ inverse
        room = max(self.penalty**-2 - slope @ slope, 1e-300) if self.root else 0
        level = np.linalg.norm(left) / np.sqrt(room) if self.root else self.penalty
        polished = np.zeros_like(coef)
        polished[support] = inverse @ (self.data.y - level * slope)
        return self.judge(polished, left + level * slope if left.any() else slope)

    def _on_growing_columns(self, coef: Array) -> PenalizedFit:
        """cvxpy on the support, joined by the columns that break the dual until none does."""
        import cvxpy as cp

        X, y = self.data.X, self.data.y
        loss: Callable[[Any], Any] = cp.norm2 if self.root else lambda r: cp.sum_squares(r) / 2
        # Dividing by the objective at `coef` makes Clarabel's tolerances relative.
        size = self.judge(coef, y).objective
        chosen = np.union1d(np.flatnonzero(coef), [np.abs(y @ X).argmax()])
        while True:
            part, residual = cp.Variable(len(chosen)), cp.Variable(len(y))
            link = residual + X[:, chosen] @ part == y
            cost = loss(residual) + self.penalty * cp.norm1(part)
            solve_conic(cp.Problem(cp.Minimize(cost / size), [link]))
            dual = -size * link.dual_value
            pull = np.abs(dual @ X)
            pull[chosen] = 0
            worst = np.argsort(-pull)[: max(len(y), 10)]
            if pull[worst[0]] <= self.penalty:
                coef = np.zeros_like(coef)
                coef[chosen] = part.value * (np.abs(part.value) > 1e-10 * np.abs(part.value).max())
                polished = self._on_its_face(coef)
                fits = self.judge(coef, dual), polished, self.judge(polished.coef, dual)
                return min(fits, key=lambda one: one.gap)
            chosen = np.union1d(chosen, worst[pull[worst] > self.penalty])


@component("fit", "lasso", gives=PATH, rotation_invariant=False, method="lasso")
def lasso_fit(X: Array, y: Array, lam: Grid) -> xr.Dataset:
    """The LASSO along a grid of penalties on |y - Xb|^2/(2n)."""
    fits = lasso_path(X, y, lam)
    return stored(PATH, {"lam": np.atleast_1d(lam)}, coef=fits, gap=[fit.gap for fit in fits])


@component("fit", "sqrt_lasso", gives=CERTIFIED, rotation_invariant=False, method="sqrt_lasso")
def sqrt_lasso_fit(X: Array, y: Array, lam: Positive) -> xr.Dataset:
    """The square-root LASSO, argmin |y - Xb|_2 + lam |b|_1."""
    fit = sqrt_lasso(X, y, lam)
    return stored(CERTIFIED, {}, coef=fit.coef, gap=fit.gap)
