"""The risk of ridge on m Gaussian projections x'w/sqrt(m), over the sample and the projections.

Given the projections this is ridge, with an effective penalty kappa. Their own covariance is a
sample covariance with m rows, which raises that penalty again, to nu. With G = (Sigma + nu)^-1,
df = Tr Sigma G and d = nu Tr Sigma G^2,

    nu (1 - df/m) (1 - df/n) = 1/t

and the error along eigendirection j has the mean -nu G_j beta_j and the variance

    (nu G_j)^2 S/(m - df + d) + (sigma_j G_j^2 + (nu G_j)^2 chi) (missed + noise^2)/room

where S = sum sigma^2 beta^2 G^2, chi = Tr Sigma G^2/(m - df + d), `missed` is the risk that the
mean and the first term make, and room = n - df + d (m - df)/(m - df + d). The form by direction,
which gives the split and the test covariance, is checked numerically and not proved.
"""

from typing import Any

import numpy as np

from fsdlib.core.arrays import Array, chunks
from fsdlib.core.roots import narrowed
from fsdlib.core.search import SearchRange
from fsdlib.errors import ConvergenceError
from fsdlib.prediction.interface import Predictor
from fsdlib.prediction.parts import over_groups, over_pairs, risk_table
from fsdlib.problems.laws import Gaussian, Rademacher
from fsdlib.problems.modes import Modes

SMALLEST = 1e-150
NEWTON_STEPS = 50
# The range in which predictions were compared with simulation. The weight is that of one noiseless
# spike, where the risk is a product of inverse chi-squares, squared.
LEAST_N, DOUBT_LIMIT, LEARNT_WEIGHT = 50, 0.05, 4


class ProjectionPredictor(Predictor):
    """A table has a row for each width. A search is of the first."""

    def __init__(self, modes: Modes, n: int, k: int | None, widths: Array) -> None:
        self.modes = modes = modes.listed()
        self.n, self.k, self.widths, self.unit = n, k or 0, widths, modes.variance[0]
        self.sigma = modes.variance / self.unit * (modes.variance > SMALLEST * self.unit)
        self.rank = modes.multiplicity[self.sigma > 0].sum()

    def search_range(self) -> SearchRange:
        top = self.unit * (1 + self.modes.multiplicity @ self.sigma / min(self.n, self.widths[0]))
        least = self.unit * self.sigma[self.sigma > 0][: self.n][-1]
        return SearchRange(0.3 / top, 1e-9 / top, min(1e9 / least, 1e18 / top), True)

    def risk(self, values: Array) -> tuple[Array, Array]:
        row = self._row(self.widths[0], values)
        return row["risk"], row["variance"]

    def table(self, values: Array) -> dict[str, Any]:
        rows = [self._row(width, values) for width in self.widths]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _row(self, m: float, t: Array) -> dict[str, Any]:
        pieces = [
            self._sums(m, 1 / (t[rows] * self.unit)) for rows in chunks(len(t), len(self.sigma))
        ]
        bias, variance, doubt = (np.concatenate(one, axis=-1) for one in zip(*pieces, strict=True))
        table = risk_table(self.modes, bias, variance)
        is_covered = self.n >= LEAST_N and isinstance(self.modes.design, Gaussian | Rademacher)
        return table | {"validated": is_covered & (doubt <= DOUBT_LIMIT)}

    def _sums(self, m: float, penalty: Array) -> tuple[Array, Array, Array]:
        """The three sums of the bias and of the variance, and the rough size of the 1/n terms."""
        modes, sigma, count = self.modes, self.sigma, self.modes.multiplicity
        nu, spare_m, spare_n = (one[:, None] for one in self._solved(m, penalty))
        G = 1 / np.where(sigma > 0, sigma + nu, np.inf)
        residual, gain = np.where(sigma > 0, nu * G, 1), sigma * G * G
        d = nu * (gain @ count)[:, None]
        spread = _over(residual**2, spare_m + d)
        room = spare_n + _over(d * spare_m, spare_m + d)
        # Each direction's variance from the projections, and from unit noise in the labels.
        projected = _times(spread, (gain @ modes.energy)[:, None])
        noisy = _over(gain + _times(spread, (gain @ count)[:, None]), room)
        missed = residual**2 @ modes.energy + _times(projected, sigma) @ count
        tested = modes.tested
        weight = count * tested.variance / self.unit
        bias = residual**2 * tested.energy + _times(
            projected + _times(noisy, missed[:, None]), weight
        )
        variance = _times(_times(noisy, weight), modes.unexplained)
        bias, variance = (over_groups(modes, one, self.k) for one in (bias, variance))
        if tested.coupling is not None:
            bias += over_pairs(tested.coupling, residual, self.k)
        # The bias that is left along a direction once it is learnt has the larger terms.
        learnt = (residual * (1 - residual)) ** 2 @ tested.energy
        share = np.minimum(_over(learnt, np.abs(bias[0]) + variance[0] + modes.residual), 1)
        doubt = _over(np.ones_like(room), room) + _over(np.ones_like(room), spare_m + d)
        return bias, variance, doubt[:, 0] * (1 + LEARNT_WEIGHT * share)

    def _solved(self, m: float, penalty: Array) -> tuple[Array, Array, Array]:
        """nu, m - df and n - df."""
        n, sigma, count = self.n, self.sigma, self.modes.multiplicity
        fewer, half_gap = min(m, n), abs(m - n) / 2
        live = (penalty > 0) | (self.rank > fewer)
        product = penalty[live] * m * n

        def spare(nu: Array) -> tuple[Array, Array]:
            """min(m, n) - df as the equation has it, and minus its derivative in log nu."""
            root = np.sqrt(half_gap**2 + product / nu) + SMALLEST
            return product / nu / (half_gap + root), product / nu / (2 * root)

        def excess(nu: Array) -> tuple[Array, Array]:
            """A concave, rising function that is 0 at the answer, and its derivative in log nu."""
            ratio, (left, slope) = sigma / (sigma + nu[:, None]), spare(nu)
            return fewer - left - ratio @ count, slope + (ratio * (1 - ratio)) @ count

        low = np.maximum(penalty[live], SMALLEST)
        high = 4 * penalty[live] + 2 * (count @ sigma) / fewer
        low = narrowed(lambda nu: excess(nu)[0] > 0, low, high, 2)[0]
        for _ in range(NEWTON_STEPS):
            value, slope = excess(low)
            if not (moving := value < -1e-14 * fewer).any():
                nu, left = np.zeros(len(penalty)), np.full(len(penalty), fewer - self.rank)
                nu[live], left[live] = low, spare(low)[0]
                return nu, left + (m - fewer), left + (n - fewer)
            low[moving] *= 1 - value[moving] / slope[moving]
        raise ConvergenceError("the equation for the effective penalty was not solved")


def _over(top: Array, bottom: Array) -> Array:
    """A ratio in which 0/0 is 0. At an interpolation threshold it is inf."""
    with np.errstate(divide="ignore", over="ignore"):
        return top / np.where(top == 0, 1, bottom)


def _times(one: Array, other: Array | float) -> Array:
    """A product in which 0 times inf is 0."""
    with np.errstate(over="ignore"):
        return np.where(other == 0, 0, one) * np.where(one == 0, 0, other)
