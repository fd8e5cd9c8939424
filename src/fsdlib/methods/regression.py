"""Minimum l_q-norm interpolants, the LASSO and the square-root LASSO, as methods."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.components import GridOrValue, component
from fsdlib.core.arrays import Array, positive
from fsdlib.core.fits import Fit, PenalizedFit
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import factorize
from fsdlib.core.norms import exponent, lq_norm
from fsdlib.core.search import SearchRange
from fsdlib.errors import InfeasibleError
from fsdlib.methods.common import settle, solver
from fsdlib.prediction.convex.regression import (
    LARGEST_Q,
    Penalised,
    Program,
    RegressionPredictor,
    RootLoss,
)
from fsdlib.prediction.interface import Method
from fsdlib.prediction.variables import LQ_RISK, LQ_SPLIT, RECOVERY, SUPPORT_SIZE
from fsdlib.problems.base import HasModes
from fsdlib.problems.modes import Modes
from fsdlib.problems.subspace import Subspace

# A coefficient below this share of the largest is a solver's rounding of 0.
ROUNDING = 1e-9


class LqMethod(Method):
    """Least squares with an l_q penalty or constraint."""

    @abstractmethod
    def program(self, value: float) -> Program:
        """The convex program that the prediction solves at this value of the parameter."""

    @abstractmethod
    def search_range(self, modes: Modes, n: int) -> SearchRange:
        """Where the best value of the parameter is looked for."""

    @property
    def is_sparse(self) -> bool:
        """Whether the norm is l_1, so that a support is reported."""
        return True

    def coordinates(self, problem: HasModes) -> Modes:
        """The problem along the directions in which the norm is taken."""
        return problem.coordinates()

    def check(self, problem: HasModes) -> None:
        self.coordinates(problem)

    def predictor(
        self, problem: HasModes, n: int, split: int | Subspace | None
    ) -> RegressionPredictor:
        modes = self.coordinates(problem)
        return RegressionPredictor(modes, n, split, self.program, self.search_range(modes, n))

    def gives(self, split: bool) -> Gives:
        return LQ_RISK | (SUPPORT_SIZE if self.is_sparse else {}) | (LQ_SPLIT if split else {})

    def observed(self, X: Array, y: Array, coef: Array) -> dict[str, Any]:
        pulls = np.abs(coef) * np.linalg.norm(X, axis=0)
        return {
            "norm": lq_norm(coef, self.program(self.setting).q),
            "support_size": np.count_nonzero(pulls > ROUNDING * pulls.max()),
        }


@component("method", "min_norm")
@dataclass(frozen=True)
class MinNorm(LqMethod):
    """The interpolant of least l_q norm, as a method to fit, simulate and predict.

    It minimises `|b|_q` subject to `Xb = y`, as `min_norm_interpolant` does. With more rows than
    columns, it is least squares.

    Parameters
    ----------
    q : float or list of float, or None
        The exponent, at least 1. A list becomes an axis, and None leaves it to `best_t`.

    Examples
    --------
    >>> problem = fsd.LinearProblem(fsd.Spectrum([1], [400]), signal=[1], noise_std=0.1)
    >>> method = fsd.MinNorm(q=[1, 2])
    >>> fsd.predict_risk(problem, n=100, method=method).risk.values.round(2).tolist()
    [0.01, 0.75]
    """

    q: GridOrValue | None = 2.0
    parameter = "q"
    always_defined = False

    def __post_init__(self) -> None:
        settle(self, exponent)

    @property
    def rotation_invariant(self) -> bool:  # type: ignore[override]
        return self.q in (2, (2,))

    @property
    def is_sparse(self) -> bool:
        return self.q in (1, (1,))

    def solve(self, X: Array, y: Array) -> Fit:
        interpolant = solver("min_norm:min_norm_interpolant")
        try:
            return interpolant(X, y, self.q)
        except InfeasibleError:
            coef = (factors := factorize(X, np.inf)).interpolate(y)
            is_unique = len(factors.eigenvalues) == len(coef)
            return Fit(coef, 0.0) if is_unique else interpolant(X, X @ coef, self.q)

    def program(self, value: float) -> Program:
        return Program(exponent(value))

    def search_range(self, modes: Modes, n: int) -> SearchRange:
        return SearchRange(1.0, 1.0, LARGEST_Q)

    def coordinates(self, problem: HasModes) -> Modes:
        """The Euclidean norm is blind to rotations, so the eigenvectors serve."""
        return problem.modes.listed() if self.rotation_invariant else problem.coordinates()

    def gives(self, split: bool) -> Gives:
        return super().gives(split) | (RECOVERY if self.is_sparse else {})


@component("method", "lasso")
@dataclass(frozen=True)
class Lasso(LqMethod):
    """The LASSO, as a method to fit, simulate and predict.

    It minimises `|y - Xb|^2/(2n) + lam |b|_1`, as `lasso` does, so `lam` is scikit-learn's alpha.

    Parameters
    ----------
    lam : float or list of float, optional
        The penalty, which is positive. A list becomes an axis, and None leaves it to `best_t`.

    Examples
    --------
    >>> problem = fsd.LinearProblem(fsd.Spectrum([1], [400]), signal=[1, 1], noise_std=0.5)
    >>> method = fsd.Lasso(lam=[0.01, 0.1, 1])
    >>> fsd.predict_risk(problem, n=100, method=method).risk.values.round(2).tolist()
    [0.16, 0.04, 1.81]
    """

    lam: GridOrValue | None = None
    parameter = "lam"

    def __post_init__(self) -> None:
        settle(self, partial(positive, "lam"))

    def solve(self, X: Array, y: Array) -> PenalizedFit:
        return solver("lasso:lasso")(X, y, self.lam)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Any:
        """Each penalty starts from the fit at the next larger one."""
        fits = solver("lasso:lasso_path")(X, y, self.values)
        return fits if np.ndim(self.setting) else fits[0]

    def program(self, value: float) -> Program:
        return Penalised(1, value)

    def search_range(self, modes: Modes, n: int) -> SearchRange:
        labels = np.sqrt(modes.energy.sum() + modes.unexplained) or 1.0
        top, least = np.sqrt(modes.variance[modes.variance > 0][[0, -1]]) * labels
        return SearchRange(0.1 * top / np.sqrt(n), 1e-6 * least / np.sqrt(n), 20 * top)


@component("method", "sqrt_lasso")
@dataclass(frozen=True)
class SqrtLasso(LqMethod):
    """The square-root LASSO, as a method to fit, simulate and predict.

    It minimises `|y - Xb|_2 + lam |b|_1`, as `sqrt_lasso` does (Shang, section 4.3.3).

    Parameters
    ----------
    lam : float or list of float, optional
        The penalty, which is positive. A list becomes an axis, and None leaves it to `best_t`.

    Examples
    --------
    >>> problem = fsd.LinearProblem(fsd.Spectrum([1], [400]), signal=[1, 1], noise_std=0.5)
    >>> round(float(fsd.predict_risk(problem, n=100, method=fsd.SqrtLasso(2)).risk), 2)
    0.04
    """

    lam: GridOrValue | None = None
    parameter = "lam"

    def __post_init__(self) -> None:
        settle(self, partial(positive, "lam"))

    def solve(self, X: Array, y: Array) -> PenalizedFit:
        return solver("lasso:sqrt_lasso")(X, y, self.lam)

    def program(self, value: float) -> Program:
        return RootLoss(1, value)

    def search_range(self, modes: Modes, n: int) -> SearchRange:
        top, least = np.sqrt(modes.variance[modes.variance > 0][[0, -1]])
        return SearchRange(0.1 * top, 1e-6 * least, 20 * top * np.sqrt(n))
