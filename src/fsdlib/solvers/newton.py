"""Minimum l_q norm for q > 1, by Newton's method on the optimality conditions.

With 1/q + 1/r = 1, the solution b and z = A'l satisfy A b = y and are aligned: Hoelder's
inequality <b, z> <= |b|_q |z|_r holds with equality. Each step linearises the alignment as
db = W dz, which leaves the normal equations A W A' dl = y - A b.

Of the two norms, the one whose exponent s is at least 2 is smooth. Its vector (z if q < 2, and
otherwise b) is the one that the line search damps, and s is raised to its goal by continuation.
"""

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.norms import conjugate, lq_norm, norm_and_gradient
from fsdlib.solvers.certificate import GAP, RESIDUAL, Candidates
from fsdlib.solvers.normal_equations import NormalEquations

# Past this exponent the norm is within the certified gap of the largest entry.
LARGEST_EXPONENT = 1e10
MAX_STEPS, MAX_OFFERS = 300, 4


class Direction:
    """A vector scaled to l_s norm 1, and its image sign(v) |v|^(s-1), which is aligned with it."""

    def __init__(self, vector: Array, s: float) -> None:
        self.length, self.image = norm_and_gradient(vector, s)
        self.s, self.unit = s, vector / self.length


def least_norm(equations: NormalEquations, y: Array) -> Candidates:
    """The case q = 2, which is linear."""
    p = equations.A.shape[1]
    equations.reweigh(np.ones(p))
    yield equations.project(np.zeros(p), y, 1e-15)


def newton(equations: NormalEquations, y: Array, q: float) -> Candidates:
    equations.reweigh(np.ones(equations.A.shape[1]))
    dual, z = equations.solve(y, 0.3)
    goal = min(max(q, conjugate(q)), LARGEST_EXPONENT)
    coef, s, before, offers = z, min(goal, 3.0), np.inf, 0
    for _ in range(MAX_STEPS):
        b = Direction(coef, conjugate(s) if q < 2 else s)
        w = Direction(z, s if q < 2 else conjugate(s))
        dual, gap = dual / w.length, 1 - b.unit @ w.unit
        # Near w, the b that is aligned with w + dz is scale * (anchor + weights * dz).
        if q < 2:
            weights = _slopes(w, b, floor=1e-13)
            scale, anchor = y @ dual, w.image
        else:
            weights = 1 / _slopes(b, w, floor=1e-5 if equations.single else 1e-10)
            scale, anchor = b.length, b.unit + weights * (w.unit - b.image)
        equations.reweigh(weights)

        # Direct steps are cheap or a last resort, so they go on for as long as they gain.
        if s == goal and gap < 1e-7 and not (equations.direct and 1e-11 < gap < before / 2):
            accuracy = 1e-15 if equations.direct else RESIDUAL / 100**offers
            final, d = equations.project(scale * anchor, y, accuracy)
            yield final, dual + d / scale
            offers += gap < GAP / 10
            if offers == MAX_OFFERS:
                return
            # Either the residual needs more digits, or rounding has let z drift from A'l.
            coef, dual = final, dual + d / scale
            z = equations.A.combine(dual)
            continue

        tolerance = 0.05 if q < 2 else np.clip(0.3 / s, 1e-4, 0.05)
        d, dz = equations.solve(y / scale - equations.times(anchor), tolerance)
        db = anchor + weights * dz - b.unit
        if q < 2:
            step, decrement = _line_search(w, dz, b.unit + db)
            d, dz = step * d, step * dz
        else:
            step, decrement = _line_search(b, db, w.unit + dz)
            db *= step
        coef, z, dual, before = scale * (b.unit + db), w.unit + dz, dual + d, gap
        if s * decrement < (1 if q < 2 else 0.3):
            s = min(goal, 1.7 * s)


def _slopes(smooth: Direction, rough: Direction, floor: float) -> Array:
    """Slopes of v -> sign(v) |v|^(s-1), as secants between the two estimates of the solution.

    Tangents serve only where the two agree: for large s the curve is nearly a right angle.
    """
    sizes, run = np.abs(smooth.unit), smooth.unit - rough.image
    slopes = (smooth.s - 1) * np.abs(smooth.image) / (sizes + 1e-100)
    apart = np.abs(run) > (1e-7 / smooth.s + 1e-14) * sizes
    np.divide(smooth.image - rough.unit, run, out=slopes, where=apart)
    return np.maximum(slopes, floor * slopes.max(), out=slopes)


def _line_search(start: Direction, change: Array, partner: Array) -> tuple[float, float]:
    """A step that aligns `start` better with `partner` (Armijo's rule), and Newton's decrement."""
    rise = partner @ change / (partner @ start.unit)
    decrement, step = rise - start.image @ change, 1.0
    while step > 1e-6:
        gain = (1 + step * rise) / lq_norm(start.unit + step * change, start.s) - 1
        if gain >= 0.2 * step * decrement - 1e-15:
            break
        step /= 2
    return step, decrement
