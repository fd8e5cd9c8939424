"""The LASSO's fast route: block pivots on a working set of columns, as the level falls.

Each round takes in the columns that correlate best with the residual, and lowers the level only to
the weakest of them. So each problem is close to the last, and a round reads X once.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fsdlib.core.arrays import Array, Indices
from fsdlib.core.fits import PenalizedFit
from fsdlib.core.norms import lq_norm
from fsdlib.solvers.certificate import GAP
from fsdlib.solvers.cholesky import Cholesky
from fsdlib.solvers.design import PRICE, columns_of, largest
from fsdlib.solvers.lasso_program import Point, Program

MAX_PIVOTS, MAX_ROUNDS = 40, 60
LEAST_BATCH = 40
# A point on the way may have this share of its support wrong.
ROUGH = 0.1
# Once the support is this share of the rows, too few columns can enter at once to pay for a factor.
CROWDED = 0.96


class Face(NamedTuple):
    """Least squares on a support, the rates at which the level shrinks it, and the two lengths."""

    name: bytes
    fitted: Array
    rates: Array
    left: float
    slope: float


class WorkingSet:
    """Some columns of X, held as rows, with their Gram matrix. y has length 1."""

    def __init__(self, X: Array, y: Array) -> None:
        self.X, self.y, self.members = X, y, np.empty(0, np.intp)
        self.rows, self.gram, self.pull = np.empty((0, len(y))), np.empty((0, 0)), np.empty(0)
        self.face = Face(b"", self.pull, self.pull, 1.0, 0.0)

    def become(self, wanted: Indices) -> None:
        """Hold these columns, and compute only the products that are new."""
        fresh = np.zeros(self.X.shape[1], bool)
        fresh[wanted] = True
        kept = np.flatnonzero(fresh[self.members])
        fresh[self.members] = False
        new, k = np.flatnonzero(fresh), len(kept)
        if not len(new):
            return
        rows, gram = np.empty((len(wanted), len(self.y))), np.empty((len(wanted),) * 2)
        self.rows.take(kept, 0, out=rows[:k], mode="clip")
        rows[k:] = columns_of(self.X, new).T
        gram[:k, :k], gram[k:, k:] = self.gram[kept].take(kept, 1), rows[k:] @ rows[k:].T
        gram[k:, :k] = rows[k:] @ rows[:k].T
        gram[:k, k:] = gram[k:, :k].T
        self.members, self.rows, self.gram = np.append(self.members[kept], new), rows, gram
        self.pull = np.append(self.pull[kept], rows[k:] @ self.y)

    def spread(self, values: Array) -> Array:
        """Coefficients on the working set, as coefficients on every column."""
        coef = np.zeros(self.X.shape[1])
        coef[self.members] = values
        return coef

    def pivot(self, program: Program, start: Point, floor: float) -> Point:
        """Guess a face, solve on it, and swap the wrong guesses at once. The level stays >= floor.

        Above the program's own level, the point is only a start for the next, so it may be rough.
        """
        signs, batch, fewest, careful = np.sign(start.values), len(self.pull), np.inf, False
        for step in range(MAX_PIVOTS):
            support, values = signs.nonzero()[0], np.zeros(len(signs))
            face = self._face(support, signs[support])
            goal = program.level(face.left, face.slope)
            level = max(min(goal, start.level), floor)
            values[support] = face.fitted - level * face.rates
            z = self.pull - self.gram @ values
            z[support] = 0
            leaving = (values * signs < 0).nonzero()[0]
            entering = (abs(z) > PRICE * level).nonzero()[0]
            wrong = len(leaving) + len(entering)
            if wrong <= (ROUGH * len(support) if level > goal else 0):
                values[leaving] = 0
                return Point(values, level)
            signs[leaving] = 0
            if careful and len(leaving):
                continue
            # Once the swaps stop gaining, fewer columns enter, and only when none has to leave.
            if wrong >= fewest and step > 2:
                careful, batch = True, max(min(batch, len(entering)) // 2, 1)
            fewest = min(fewest, wrong) if step else fewest
            room = len(self.y) - len(support) + len(leaving)
            if not room:
                break
            entering = entering[largest(np.abs(z[entering]), min(batch, max(room // 2, 1)))]
            signs[entering] = np.sign(z[entering])
        raise np.linalg.LinAlgError("the pivots did not settle")

    def _face(self, support: Indices, signs: Array) -> Face:
        """The last face is remembered, because each level starts on that of the one before."""
        name = (signs * (self.members[support] + 1)).tobytes()
        if name != self.face.name:
            pull = self.pull[support]
            factor = Cholesky(self.gram.take(support, 0).take(support, 1)) if len(pull) else None
            fitted, rates = (factor.solve(pull), factor.solve(signs)) if factor else (pull, pull)
            left = max(1 - float(fitted @ pull), 0) ** 0.5
            if left < 0.01:  # the difference has lost its digits
                left = lq_norm(self.y - fitted @ self.rows[support])
            self.face = Face(name, fitted, rates, left, abs(float(rates @ signs)) ** 0.5)
        return self.face


def block_pivoting(
    X: Array, y: Array, z: Array, programs: list[Program]
) -> tuple[list[PenalizedFit], Point]:
    """Certified fits for the first of these programs, and the point where it got no further.

    The penalties must fall, y must have length 1, and z is X'y.
    """
    fits: list[PenalizedFit] = []
    work, coef, level = WorkingSet(X, y), np.zeros(len(z)), float(np.abs(z).max())
    boldness, rounds = 2.0, 0
    while (pending := programs[len(fits) :]) and (rounds := rounds + 1) <= MAX_ROUNDS:
        wanted, floor = _promising(coef, z, level, pending[-1], boldness)
        work.become(wanted)
        point, points = Point(coef[work.members], level), []
        # Every penalty within reach is solved before X is read, so that one product checks all.
        reached = [one for one in pending if one.penalty >= floor] or pending[:1]
        with suppress(np.linalg.LinAlgError):
            for program in reached:
                points.append(point := work.pivot(program, point, floor))
        if not points:
            # The pivots did not settle, so lower the level by less.
            if boldness < 0.5:
                break
            boldness /= 3
            continue
        residuals = y - np.array([one.values for one in points]) @ work.rows
        products = residuals @ X
        for program, point, residual, z in zip(reached, points, residuals, products, strict=False):
            coef, level = work.spread(point.values), point.level
            outside = np.abs(z)
            outside[work.members] = 0
            if level == floor or outside.max() > PRICE * level:
                break
            fit = program.judge(y, coef, residual, residual, z)
            if not fit.gap <= GAP:
                return fits, Point(coef, level)
            fits.append(fit)
            rounds = 0
        if level == floor and np.count_nonzero(coef) >= CROWDED * len(y):
            break
    return fits, Point(coef, level)


def _promising(
    coef: Array, z: Array, level: float, last: Program, boldness: float
) -> tuple[Indices, float]:
    """The support and the columns nearest to joining it, and the level that they should reach."""
    sizes, size = np.abs(z), int(np.count_nonzero(coef))
    sizes[coef != 0] = np.inf
    # The products of sqrt(p) columns with each other cost about as much as reading X.
    count = size + max(LEAST_BATCH, size, int(1.7 * len(z) ** 0.5) if size else 0)
    wanted = largest(sizes, count)
    # The correlations fall with the level, so it can go somewhat below the weakest of them.
    share = min(float(sizes[wanted].min()) / level, 0.999) if count < len(z) else 0.1
    floor = level * max(share, 0.01) ** (boldness if size or count >= len(z) else min(boldness, 1))
    if size and not last.root:  # columns far below the last level are unlikely to enter
        wanted = wanted[sizes[wanted] > (0.9 if level == last.penalty else 0.7) * last.penalty]
    return wanted, floor
