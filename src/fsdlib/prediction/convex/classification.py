"""The risk of argmin sum loss(y_i <x_i, b>) + penalty |b|^2, in the two Gaussian models.

Let e be the whitened Bayes direction and S the margin along it. The unknowns are the part a of
Lambda^(1/2) b along e, the length r of the rest, and kappa. With d_j = sigma_j/(sigma_j + kappa),
df = sum d_j, df2 = sum d_j^2, D1 = sum d_j e_j^2, D2 = sum d_j^2 e_j^2, and H the push that the
loss gives the margin h = aS + rZ at V = kappa df/(2 penalty), they solve

    a df (1 - D1)/D1 = n E[H S]
    r^2 = a^2 (D2/D1^2 - 1) + n E[H^2] df2/df^2
    df = n E[-dH/dh]

Then sqrt(sigma_j) b_j acts as d_j (A e_j + B Z_j), with A = a/D1 and B^2 = n E[H^2]/df^2.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array
from fsdlib.core.roots import falling_root
from fsdlib.core.search import SearchRange
from fsdlib.errors import InfeasibleError
from fsdlib.prediction.convex.groups import Groups
from fsdlib.prediction.convex.losses import Loss
from fsdlib.prediction.convex.state import DOUBT_LIMIT, LEAST_N, Solver, StateEquations
from fsdlib.prediction.convex.thresholds import separable_ratio
from fsdlib.prediction.interface import PointPredictor
from fsdlib.problems.classification.models import ClassificationProblem
from fsdlib.problems.subspace import Subspace

# Max margin is the squared hinge with this penalty, in units of the least variance.
VANISHING = 1e-20
TINY = 1e-300

# The range in which predictions were compared with simulation.
LEAST_FREEDOM = 10
SEPARABILITY_MARGIN = 2.0


class _Means(NamedTuple):
    """E H, E[H S], E H^2, E[-dH/dh] and P(H > 0)."""

    push: float
    along: float
    square: float
    stiffness: float
    pushed: float


class _Equations(StateEquations):
    """The unknowns are log a, log kappa and log r. A group's `energy` is e_j^2."""

    def __init__(
        self, problem: ClassificationProblem, groups: Groups, n: int, loss: Loss, penalty: float
    ) -> None:
        self.problem, self.groups, self.n = problem, groups, n
        self.loss, self.penalty = loss, penalty
        self.shares = groups.count * groups.energy

    def means(self, a: float, r: float, strength: float) -> _Means:
        length = np.hypot(a, r)
        law = self.problem.margin_law(self.problem.separation, a / length)
        margin, weight, push, stiffness = self.loss.pushes(length * law.panel_edges(), strength)
        density, tilt = (weight / length * one for one in law.density_and_tilt(margin / length))
        stiff = density @ stiffness
        return _Means(
            density @ push, tilt @ push - a * stiff, density @ push**2, stiff, density.sum()
        )

    def state(self, point: Array) -> tuple[Array, float, _Means]:
        """d_j, df and the means."""
        a, kappa, r = np.exp(point)
        kept = self.groups.variance / (self.groups.variance + kappa)
        freedom = self.groups.count @ kept
        return kept, freedom, self.means(a, r, kappa * freedom / (2 * self.penalty))

    def __call__(self, point: Array) -> Array:
        (a, kappa, r), n = np.exp(point), self.n
        kept, freedom, means = self.state(point)
        learnt, lost = self.shares @ kept, self.shares @ (kappa / (self.groups.variance + kappa))
        cost = a * freedom * lost / learnt
        bias = a * a * self.shares @ (kept / learnt - 1) ** 2
        variance = n * means.square * (self.groups.count @ (kept / freedom) ** 2)
        return np.array(
            [
                np.arcsinh((n * means.along - cost) / (n * means.push + TINY)),
                np.log(r * r / (bias + variance + TINY)) / 2,
                np.log(freedom / (n * means.stiffness + TINY)),
            ]
        )

    def bracket(self) -> tuple[Array, Array, Array]:
        """The guess is ridge regression of the labels, with half of the rows in play."""
        groups, m = self.groups, self.problem.separation
        low = np.log(min(groups.variance.min(), self.penalty / groups.rank)) - 60
        high = float(np.log(groups.count @ groups.variance + self.penalty)) + 60

        def spare(log_kappa: float) -> float:
            kappa = np.exp(log_kappa)
            freedom = groups.count @ (groups.variance / (groups.variance + kappa))
            return np.log((freedom + self.penalty / kappa) / min(self.n / 2, 0.7 * groups.rank))

        log_kappa = falling_root(spare, np.log(groups.variance.max()), low, high, tolerance=0.05)
        kept = groups.variance / (groups.variance + np.exp(log_kappa))
        a = self.shares @ kept * m / (1 + m * m * self.shares @ kept)
        r = np.sqrt(groups.count @ kept**2 / self.n)
        return (
            np.array([np.log(a), log_kappa, np.log(r)]),
            np.array([np.log(a) - 80, low, np.log(r) - 80]),
            np.array([30, high, 30]),
        )


class ClassifierPredictor(PointPredictor):
    """Its parameter is the penalty. A penalty of 0 asks for the separator of the largest margin."""

    def __init__(
        self, problem: ClassificationProblem, n: int, split: int | Subspace | None, loss: Loss
    ) -> None:
        self.problem, self.n, self.loss = problem, n, loss
        groups = Groups.of(problem.features.modes, split)
        shares = groups.energy / groups.variance / groups.variance / problem.separation**2
        self._solver = Solver(replace(groups, energy=shares), 1 / n)
        self.groups = self._solver.groups
        self.threshold = n * separable_ratio(problem.margin_law, problem.separation)

    def search_range(self) -> SearchRange:
        scale = self.n * self.groups.variance.max()
        return SearchRange(scale / 100, 1e-8 * self.groups.variance.min(), 1e4 * scale)

    def point(self, value: float) -> dict[str, Any]:
        groups, n = self.groups, self.n
        if not value and groups.rank <= self.threshold:
            raise InfeasibleError(
                f"the classes cannot be separated: n = {n} needs p above {self.threshold:.1f}, and "
                f"p is {groups.rank:.0f}; SquaredHinge and Logistic have an answer for any p"
            )
        penalty = value or VANISHING * groups.variance.min()
        exact, _, point = self._solver(
            lambda on: _Equations(self.problem, on, n, self.loss, penalty)
        )
        kept, freedom, means = exact.state(point)
        signal = np.exp(point[0]) / (exact.shares @ kept) * kept
        noise = n * means.square * (kept / freedom) ** 2
        (risk, _, _), (head_risk, oracle_risk, head_norm), (_, _, free_norm) = (
            self._part(part, signal, noise)
            for part in (np.ones(len(groups), bool), groups.in_head, ~groups.in_head)
        )
        squares = groups.count * (signal**2 * groups.energy + noise)
        separates = groups.rank >= self.threshold + SEPARABILITY_MARGIN * np.sqrt(n)
        is_covered = n >= LEAST_N and freedom >= LEAST_FREEDOM and (value > 0 or separates)
        return {
            "risk": risk,
            "excess_risk": risk - self.problem.bayes_risk,
            "norm": np.sqrt(np.sum(squares / groups.variance)),
            "support_share": means.pushed,
            "separable_p": self.threshold,
            "free_term": risk - head_risk,
            "estimation_term": head_risk - oracle_risk,
            "approximation_term": oracle_risk - self.problem.bayes_risk,
            "head_norm": head_norm,
            "free_norm": free_norm,
            "validated": is_covered and self._doubt(point) <= DOUBT_LIMIT,
        }

    def _doubt(self, point: Array) -> float:
        """The rough size of the terms of order 1/n that are left out, relative to the risk.

        It grows with the risk's elasticity in r^2/a^2. The constants were fitted to simulations.
        """
        tangents = np.exp(point[2] - point[0]) * np.array([1, np.sqrt(1.01)])
        law, m = self.problem.margin_law, self.problem.separation
        risk, wider = (law(m, 1 / np.hypot(1, one)).error_rate() for one in tangents)
        return (1 + 4 * (wider / risk - 1) / 0.01) / self.n if risk else np.inf

    def _part(
        self, part: NDArray[np.bool_], signal: Array, noise: Array
    ) -> tuple[float, float, float]:
        """The error rate of b on these groups, the least that they allow, and its Sigma-norm.

        Along whitened coordinate j, b has the mean `signal` e_j and the variance `noise`.
        """
        count, signal, noise = self.groups.count[part], signal[part], noise[part]
        shares = count * self.groups.energy[part]
        reach, along, noise_along = shares.sum(), shares @ signal, shares @ noise
        square = shares @ signal**2 + count @ noise
        cosine = 0.0
        if along:  # noise along e changes the length of b, and not its direction
            across = noise @ np.maximum(count - shares / reach, 0)
            cosine = along / np.sqrt(shares @ signal**2 + across)
        law, m = self.problem.margin_law, self.problem.separation
        risk, least = (law(m, min(one, 1.0)).error_rate() for one in (cosine, np.sqrt(reach)))
        between_classes = m * m * (along**2 + noise_along) * self.problem.class_mean.any()
        return risk, least, float(np.sqrt(square + between_classes))
