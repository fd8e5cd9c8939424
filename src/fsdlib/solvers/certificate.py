"""The rule that both solvers share: only a proved answer is returned.

Both minimise a norm under linear constraints. A multiplier l proves that no feasible point is
shorter than <target, l> / |A'l|_*, so whatever proposes a candidate need not be trusted.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import xarray as xr
from scipy.linalg.blas import dnrm2

from fsdlib.core.arrays import Array
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import ConvergenceError, InfeasibleError

GAP, RESIDUAL = 1e-8, 1e-9
# Where float64 cannot resolve those two, the level of rounding is accepted, up to this.
ROUNDING_LIMIT = 1e-6

# A route offers ever better pairs (coef, dual), and stops or raises LinAlgError when it is stuck.
Candidates = Iterator[tuple[Array, Array]]
Coef = TypeVar("Coef")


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


def power(sizes: Array, exponent: float) -> Array:
    """sizes ** exponent for sizes up to 1, kept above 1e-100 because underflow is slow."""
    if exponent <= 2:
        return sizes**exponent
    return np.maximum(sizes, 1e-100 ** (1 / exponent)) ** exponent


def norm(values: Array, q: float = 2) -> float:
    """The l_q norm, free of overflow for any q from 1 to inf."""
    if q == 2:
        return np.float64(dnrm2(values))
    sizes = np.abs(values)
    top = sizes.max()
    if q > 1e15 or not 0 < top < np.inf:
        return top
    sizes /= top
    return top * power(sizes, q).sum() ** (1 / q)


def first_certified(
    routes: Iterable[Iterator[tuple[Coef, Array]]],
    certify: Callable[[Coef, Array], Solution],
    rounding: Callable[[Solution], tuple[float, float]],
) -> Solution:
    """The first candidate that passes, from routes ordered from the fastest to the surest.

    `rounding` gives the gap and the residual that rounding alone can cause at a solution.
    """
    best = Solution(np.empty(0), np.empty(0), np.inf, np.inf)
    for route in routes:
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            for candidate in route:
                fit = certify(*candidate)
                if fit.gap <= GAP and fit.residual <= RESIDUAL:
                    return fit
                if fit.gap + fit.residual < best.gap + best.residual:
                    best = fit
        if best.gap + best.residual <= ROUNDING_LIMIT:
            gap, residual = rounding(best)
            if best.gap <= max(GAP, gap) and best.residual <= max(RESIDUAL, residual):
                return best
    closest = f" (the best had gap {best.gap:.0e} and residual {best.residual:.0e})"
    raise ConvergenceError(
        f"no method could certify an answer{closest if best.coef.size else ''}: "
        "the design is probably too badly conditioned for float64"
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
