"""What both solvers share: data without units, and the rule that only a proved answer is returned.

Both minimise a norm under linear constraints. A multiplier l proves that no feasible point is
shorter than <target, l> / |A'l|_*, so whoever proposes a candidate need not be trusted.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from fsdlib.arrays import Array, finite_array
from fsdlib.errors import ConvergenceError, InfeasibleError, InputError
from fsdlib.labelled import dataset, variable

EPS = float(np.finfo(float).eps)
GAP, RESIDUAL = 1e-8, 1e-9
# Where rounding in X @ coef alone passes those two, its level is accepted, up to this.
ROUNDING_LIMIT = 1e-6

Candidates = Iterator[tuple[Array, Array]]


@dataclass(frozen=True)
class Solution:
    """Coefficients with their proof of optimality.

    `dual` holds the multipliers of the constraints, `gap` is the relative distance from the norm
    of `coef` to the lower bound that they prove, and `residual` the relative miss of the
    constraints.
    """

    coef: Array
    dual: Array
    gap: float
    residual: float


def norm(values: Array, q: float = 2) -> float:
    """The l_q norm, free of overflow for any q from 1 to inf."""
    sizes = np.abs(values)
    top = float(sizes.max())
    if q == np.inf or not 0 < top < np.inf:
        return top
    sizes /= top
    sizes **= q
    return top * float(sizes.sum()) ** (1 / q)


class Constraints:
    """The rows of X, each times its sign, rescaled to a matrix A with rows of length 1.

    `target` is the right-hand side, rescaled to match and then divided by `unit`. A is formed
    only on request.
    """

    def __init__(self, X: Array, target: Array, signs: Array | float = 1.0, name: str = "X"):
        with np.errstate(all="ignore"):
            squares, peaks = np.einsum("ij,ij->i", X, X), np.ones(len(X))
            if not 1e-60 < squares.min() <= squares.max() < 1e60:
                peaks = np.abs(finite_array(name, X)).max(axis=1)
                peaks[peaks == 0] = peaks.max() or 1
                X = X / peaks[:, None]
                squares = np.einsum("ij,ij->i", X, X)
                squares[squares == 0] = 1
            self.X = X if X.flags.forc else np.ascontiguousarray(X)
            self.scales = signs / np.sqrt(squares)
            self.lengths = peaks * np.sqrt(squares)
            self.unit = norm(target / self.lengths, np.inf)
        if target.any() and not 1e-300 < self.unit < 1e300:
            raise InputError(f"the coefficients would not fit in a float64; rescale {name}")
        self.target = target / self.lengths / (self.unit or 1)
        self.shape = X.shape

    def times(self, coef: Array) -> Array:
        return self.scales * (self.X @ coef)

    def combine(self, dual: Array) -> Array:
        """A' dual."""
        return (self.scales * dual) @ self.X

    def matrix(self) -> Array:
        return np.multiply(self.scales[:, None], self.X, order="C")

    @cached_property
    def shares(self) -> Array:
        """Weights that take a vector over the rows back to the caller's proportions."""
        return self.lengths / self.lengths.max()

    def rounding(self, coef: Array) -> Array:
        """A bound on the rounding error in each entry of A coef, in practice."""
        return 8 * EPS * np.abs(self.scales) * (np.abs(self.X) @ np.abs(coef))


def first_certified(
    routes: Iterable[Candidates],
    certify: Callable[[Array, Array], Solution],
    rounding: Callable[[Solution], float],
) -> Solution:
    """The first candidate that passes, from routes ordered from the fastest to the surest.

    `rounding` gives the gap and residual that rounding alone can cause at a solution.
    """

    def shortfall(fit: Solution) -> float:
        return float(np.nan_to_num(np.max([fit.gap / GAP, fit.residual / RESIDUAL]), nan=np.inf))

    best = Solution(np.empty(0), np.empty(0), np.inf, np.inf)
    for route in routes:
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            for candidate in route:
                fit = certify(*candidate)
                if fit.gap <= GAP and fit.residual <= RESIDUAL:
                    return fit
                best = min(best, fit, key=shortfall)
        miss = max(best.gap, best.residual)
        if miss <= ROUNDING_LIMIT and miss <= rounding(best):
            return best
    raise ConvergenceError(
        f"no method could certify an answer: the best had duality gap {best.gap:.1e} and residual "
        f"{best.residual:.1e}. The design is probably too badly conditioned for float64"
    )


def fit_dataset(solve: Callable[[], Solution], width: int) -> xr.Dataset:
    """A solution as the fit stage stores it. An infeasible draw is kept, and flagged."""
    try:
        fit, solved = solve(), True
    except InfeasibleError:
        fit, solved = Solution(np.full(width, np.nan), np.empty(0), np.nan, np.nan), False
    variables = {
        "coef": variable(fit.coef, "fitted coefficient", "coordinate"),
        "gap": variable(fit.gap, "relative duality gap"),
        "residual": variable(fit.residual, "relative miss of the constraints"),
        "solved": variable(solved, "whether the constraints can be met"),
    }
    return dataset(variables, coordinate=np.arange(1, width + 1))
