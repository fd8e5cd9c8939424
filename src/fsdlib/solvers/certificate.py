"""The rule that all solvers share: only a proved answer is returned.

A dual vector proves a lower bound on the minimum, so whatever proposes a candidate need not be
trusted. For a norm under linear constraints, the bound is <target, l> / |A'l|_*.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.fits import PenalizedFit, Solution
from fsdlib.errors import ConvergenceError

GAP, RESIDUAL = 1e-8, 1e-9
# Where float64 cannot resolve those two, the level of rounding is accepted, up to this.
LOOSEST_GAP = 1e-6

# A route offers ever better pairs (coef, dual), and stops or raises LinAlgError when it is stuck.
Candidates = Iterator[tuple[Array, Array]]
Coef = TypeVar("Coef")


def first_certified(
    routes: Iterable[Iterator[tuple[Coef, Array]]],
    certify: Callable[[Coef, Array], Solution],
    rounding: Callable[[Solution], tuple[float, float]],
) -> Solution:
    """The first candidate that passes, from routes ordered from the fastest to the surest.

    `rounding` gives the gap and the residual that rounding alone can cause at a solution.
    """
    best = Solution(np.empty(0), np.inf, np.empty(0), np.inf)
    for route in routes:
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            for candidate in route:
                fit = certify(*candidate)
                if fit.gap <= GAP and fit.residual <= RESIDUAL:
                    return fit
                if fit.gap + fit.residual < best.gap + best.residual:
                    best = fit
        if best.gap + best.residual <= LOOSEST_GAP:
            gap, residual = rounding(best)
            if best.gap <= max(GAP, gap) and best.residual <= max(RESIDUAL, residual):
                return best
    closest = f" (the best had gap {best.gap:.0e} and residual {best.residual:.0e})"
    raise ConvergenceError(
        f"no method could certify an answer{closest if best.coef.size else ''}: "
        "the design is probably too badly conditioned for float64"
    )


def certified(fit: PenalizedFit) -> PenalizedFit:
    if not fit.gap <= LOOSEST_GAP:
        raise ConvergenceError(
            f"no method could certify an answer: the duality gap is {fit.gap:.1e}. "
            "The design is probably too badly conditioned for so small a penalty"
        )
    return fit
