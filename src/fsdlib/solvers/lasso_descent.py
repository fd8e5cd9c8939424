"""The LASSO's sure route: one column enters or leaves at a time, and the objective never rises.

The support stays independent and is held as a QR factorisation. So ties do no harm, and the dual
keeps its digits however small the level is.
"""

import numpy as np
from scipy.linalg import qr, qr_delete
from scipy.linalg.blas import dtrsv

from fsdlib.core.arrays import EPS, Array, Indices
from fsdlib.core.fits import PenalizedFit
from fsdlib.core.norms import lq_norm
from fsdlib.solvers.certificate import GAP
from fsdlib.solvers.design import PRICE, column_lengths, columns_of, largest
from fsdlib.solvers.lasso_program import Point, Program

# The part of a vector outside a span is rounding, if it is under this share of the vector.
ROUNDING = 1e-14
# An interpolant has level 0. This one changes no digit of it, but still orders the ties.
LEAST_LEVEL = 1e-100
SHORTLIST = 50


class Descent:
    """Coefficients `values` with `signs` on `support`, whose columns are QR. y has length 1."""

    def __init__(self, X: Array, y: Array, start: Point) -> None:
        self.X, self.y, self.lengths = X, y, column_lengths(X)
        support = np.flatnonzero(start.values)
        Q, R, order = qr(X[:, support] / self.lengths[support], mode="economic", pivoting=True)
        rank = np.count_nonzero(np.abs(R.diagonal()) > 1e-7)
        self.support = support[order[:rank]]
        self.Q = Q[:, :rank]
        self.R = np.asfortranarray(R[:rank, :rank] * self.lengths[self.support])
        self.values, self.level = start.values[self.support], start.level
        self.signs = np.sign(self.values)

    def solve(self, program: Program) -> PenalizedFit:
        """Lower the level in stages: a leap would take in many columns only to drop them again."""
        share = 0.5
        while True:
            floor = share * self.level
            rounds = self._optimise(program, floor)
            if not LEAST_LEVEL < self.level <= floor:
                return self._judged(program)
            if rounds < 4:
                share **= 2
            elif rounds > 8:
                share = min(share**0.5, 0.5)

    def _optimise(self, program: Program, floor: float) -> int:
        """Price all columns, bring in the most promising, and repeat. Returns the rounds taken."""
        self._settle(program, floor)
        faces = set()
        # Only rounding can lead back to a face, and then there is no more to gain.
        while (face := np.sort(self.signs * (self.support + 1)).tobytes()) not in faces:
            faces.add(face)
            shortlist = largest(self._gains(self.dual @ self.X, slice(None)), SHORTLIST)
            columns = columns_of(self.X, shortlist)
            for _ in range(SHORTLIST):
                z = self.dual @ columns
                gains = self._gains(z, shortlist)
                if not gains[best := gains.argmax()] > 0:
                    break
                self._enter(shortlist[best], columns[:, best], np.sign(z[best]))
                self._settle(program, floor)
            if len(faces) > 50 + min(self.X.shape):
                break
        return len(faces)

    def _gains(self, z: Array, columns: Indices | slice) -> Array:
        """How far the dual is beyond each column's constraint, less what rounding explains."""
        outside = np.ones(len(self.lengths), bool)
        outside[self.support] = False
        beyond = (np.abs(z) - PRICE) / self.lengths[columns] - 2 * EPS * lq_norm(self.dual)
        return np.where(outside[columns], beyond, -np.inf)

    def _settle(self, program: Program, floor: float) -> None:
        """Move to the best point of the face, and drop each column that reaches 0 on the way."""
        while True:
            inside, left = self._split(self.y)
            fitted, slope = self._solve(inside), self._solve(self.signs, transposed=True)
            # If fewer columns carry y, the level alone must set the signs of the others.
            shares = np.abs(fitted) * self.lengths[self.support]
            fitted[shares < ROUNDING * shares.sum()] = 0
            level = program.level(float(lq_norm(left)), float(lq_norm(slope)))
            self.level = max(level, floor, LEAST_LEVEL)
            if level == np.inf:
                self._advance(-self._solve(slope))
                continue
            best = fitted - self.level * self._solve(slope)
            if not (best * self.signs < 0).any():
                self.values, self.dual = best, left / self.level + self.Q @ slope
                return
            self._advance(best - self.values)

    def _enter(self, index: int, column: Array, sign: float) -> None:
        (inside, outside), value = self._split(column), 0.0
        while not outside.any():
            # The support spans this column, which takes over from one of them at the same fit.
            value += sign * self._advance(-sign * self._solve(inside))
            inside, outside = self._split(column)
        k, length = len(inside), lq_norm(outside)
        R = np.zeros((k + 1, k + 1), order="F")
        R[:k, :k], R[:k, k], R[k, k] = self.R, inside, length
        self.Q, self.R = np.vstack([self.Q.T, outside / length]).T, R
        self.support, self.signs = np.append(self.support, index), np.append(self.signs, sign)
        self.values = np.append(self.values, value)

    def _advance(self, direction: Array) -> float:
        """Step until a value reaches 0, drop its column, and return the step."""
        falling = np.flatnonzero(direction * self.signs < 0)
        if not len(falling):
            raise np.linalg.LinAlgError("rounding has left the objective without a lower bound")
        steps = np.abs(self.values[falling] / direction[falling])
        leaving, k = falling[steps.argmin()], len(direction) - 1
        if leaving < k:
            self.Q, self.R = qr_delete(
                self.Q, self.R, leaving, which="col", overwrite_qr=True, check_finite=False
            )
        self.Q, self.R = self.Q[:, :k], np.asfortranarray(self.R[:k, :k])
        kept = np.arange(k + 1) != leaving
        self.values = (self.values + steps.min() * direction)[kept]
        self.support, self.signs = self.support[kept], self.signs[kept]
        return float(steps.min())

    def _split(self, vector: Array) -> tuple[Array, Array]:
        """Its coordinates in Q and its part outside, which a second pass makes truly orthogonal."""
        inside = vector @ self.Q
        if len(inside) == len(vector):
            return inside, np.zeros(len(vector))
        outside = vector - self.Q @ inside
        outside -= self.Q @ (outside @ self.Q)
        return inside, outside * (lq_norm(outside) > ROUNDING * lq_norm(vector))

    def _solve(self, vector: Array, transposed: bool = False) -> Array:
        return dtrsv(self.R, vector, trans=transposed) if len(vector) else vector

    def _judged(self, program: Program) -> PenalizedFit:
        """The fit, with both sides refined against X itself: the updates of QR gather rounding."""
        columns, coef = columns_of(self.X, self.support), np.zeros(len(self.lengths))
        values = self.values * (np.abs(self.values) > LEAST_LEVEL**0.5)
        goal = self.y - self.level * self.dual
        refined = values + (values != 0) * self._solve((goal - columns @ values) @ self.Q)
        coef[self.support] = min(values, refined, key=lambda one: lq_norm(goal - columns @ one))
        residual, fits = self.y - columns @ coef[self.support], []
        # Aiming a rounding error short of the constraints costs less than breaking one by as much.
        for caution in (0, 1, 10, 100):
            short = caution * EPS * lq_norm(self.dual) * self.lengths[self.support]
            miss = self.signs * np.maximum(1 - short, 0) - self.dual @ columns
            dual = self.dual + self.Q @ self._solve(miss, transposed=True)
            fits.append(program.judge(self.y, coef, residual, dual, dual @ self.X))
            if fits[-1].gap <= GAP / 100:
                break
        return min(fits, key=lambda fit: fit.gap)
