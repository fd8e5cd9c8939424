"""The deterministic equivalent of X'X/n: (z - X'X/n)^-1 ~ (kappa/z)/(Sigma + kappa).

kappa(z) solves kappa + z = (kappa Tr Sigma (Sigma + kappa)^-1 + truncated trace)/n. Eigenvalues
here are in units of the largest, so that no result depends on the units of the problem.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike, NDArray

from fsdlib.core.arrays import Array, chunks
from fsdlib.core.quadrature import Complex
from fsdlib.core.roots import narrowed
from fsdlib.errors import ConvergenceError
from fsdlib.problems.modes import Modes

NODES_PER_BIN = 14
NEWTON_STEPS = 200
SMALLEST = 1e-300
_NODES = chebyshev.chebpts1(NODES_PER_BIN)[::-1]
_MOMENTS_TO_WEIGHTS = np.linalg.inv(chebyshev.chebvander(_NODES, NODES_PER_BIN - 1))


@dataclass(frozen=True)
class Equivalent:
    """A spectrum and a sample size. `load` is multiplicity over n, `shift` truncated trace over n.

    A risk is measured by weights on the eigenvalues. Row 0 of `loads` and `energies` has those of
    Sigma, and row 1 those of a test covariance, if there is one. A part is one such row on one of
    the `runs` of eigenvalues between the cuts asked for, and 0 elsewhere. Crowded eigenvalues are
    replaced by interpolation nodes, so the weights may be negative.
    """

    sigma: Array
    loads: Array
    energies: Array
    runs: list[slice]
    n: int
    shift: float
    rank: float
    least: float

    @classmethod
    def of(cls, modes: Modes, n: int, cuts: Array) -> "Equivalent":
        """`cuts` are increasing numbers of eigendirections; there is one more part than cuts."""
        unit = modes.variance[0]
        kept = np.count_nonzero(modes.variance / unit > SMALLEST)
        rank = modes.edges[kept]
        bounds = np.minimum(np.concatenate([[0], cuts, [rank]]), rank)
        tables = []
        for low, high in pairwise(bounds):
            first = np.searchsorted(modes.edges, low, "right") - 1
            run = slice(first, np.searchsorted(modes.edges, high) if high > low else first)
            count = np.diff(np.clip(modes.edges[run.start : run.stop + 1], low, high))
            variance, share = modes.variance[run], count / modes.multiplicity[run]
            rows = [variance / unit, count / n, modes.energy[run] * share]
            if test := modes.shift:
                rows += [count / n * test.variance[run] / variance, test.energy[run] * share]
            tables.append(np.array(rows))
        shift, least = modes.truncated_trace / unit / n, modes.variance[kept - 1] / unit
        return cls(
            *_joined([_thinned(one, _any_clearance) for one in tables]), n, shift, rank, least
        )

    @cached_property
    def load(self) -> Array:
        return self.loads[0]

    @cached_property
    def parts(self) -> list[tuple[int, slice]]:
        """Rows and runs. A test covariance's come after one part that is the whole of Sigma."""
        row = len(self.loads) - 1
        return [(0, slice(None))] * row + [(row, run) for run in self.runs]

    def whole(self, by_part: NDArray) -> NDArray:
        """The total under Sigma, without the copy that numpy would make of a single part."""
        return reduce(np.add, by_part) if len(self.loads) == 1 else by_part[0]

    def asked(self, by_part: NDArray) -> NDArray:
        """The parts that measure the risk, one for each run, along the last axis but one."""
        return by_part[..., -len(self.runs) :, :]

    def focused(self, z: ArrayLike) -> "Equivalent":
        """A thinner spectrum, for contours that are nearest to the eigenvalues at these points.

        A large n tells many eigenvalues apart, but a contour sees only those next to its -kappa.
        """
        poles = -self.kappa(np.reshape(z, (-1, 1)))

        def clearance(table: Array) -> float:
            return np.abs(poles - poles.real.clip(table[0, -1], table[0, 0])).min()

        whole = np.vstack([self.sigma, *zip(self.loads, self.energies, strict=True)])
        sigma, loads, energies, runs = _joined(
            [_thinned(whole[:, run], clearance) for run in self.runs]
        )
        return replace(self, sigma=sigma, loads=loads, energies=energies, runs=runs)

    def by_part(self, table: NDArray, weights: Array) -> NDArray:
        """Weighted sums of the rows of a table over each part, shape (parts, rows)."""
        return np.array([table[:, run] @ weights[row, run] for row, run in self.parts])

    def sums(self, kappa: Array) -> tuple[Array, Array]:
        """(1/n) Tr of R and of R^2, for R = Sigma (Sigma + kappa)^-1."""
        first, second = np.empty_like(kappa), np.empty_like(kappa)
        for rows in chunks(len(kappa), len(self.sigma)):
            ratio = self.sigma / (self.sigma + kappa[rows, None])
            first[rows], second[rows] = ratio @ self.load, (ratio * ratio) @ self.load
        return first, second

    def ridge_kappa(self, penalty: Array) -> Array:
        """kappa(-penalty), the penalty that ridge feels once the tail's own is added.

        A negative penalty must be above the `edge`.
        """
        if (negative := penalty < 0).any():
            kappa = self.ridge_kappa(np.maximum(penalty, 0))
            kappa[negative] = self._kappa_below_zero(penalty[negative])
            return kappa
        penalty = penalty + self.shift
        low = np.maximum(penalty, SMALLEST)
        high = penalty + self.load @ self.sigma
        # From above the root Newton's method is monotone.
        high = narrowed(lambda kappa: self.sums(kappa)[0] + penalty / kappa < 1, low, high, 2)[1]
        kappa = np.where((penalty > 0) | (self.rank > self.n), high, 0.0)
        live = np.flatnonzero(kappa)
        for _ in range(NEWTON_STEPS):
            if not len(live):
                return kappa
            first, second = self.sums(kappa[live])
            excess = 1 - first - penalty[live] / kappa[live]
            moving = excess > 4e-16
            live = live[moving]
            kappa[live] *= 1 - excess[moving] / (1 - second[moving])
        raise ConvergenceError("the equation for kappa was not solved")

    def _penalty_of(self, kappa: Array) -> tuple[Array, Array]:
        """The penalty that is felt as kappa, and its derivative. It is convex in kappa."""
        first, second = self.sums(kappa)
        return kappa * (1 - first) - self.shift, 1 - second

    def _kappa_below_zero(self, penalty: Array) -> Array:
        kappa = np.full(len(penalty), self.kappa_zero)
        for _ in range(NEWTON_STEPS):
            felt, slope = self._penalty_of(kappa)
            step = np.maximum(felt - penalty, 0) / slope
            if (step * slope <= 1e-14 * (np.abs(kappa) + self.shift)).all():
                return kappa
            kappa -= step
        raise ConvergenceError("the equation for kappa was not solved")

    @cached_property
    def edge(self) -> "Edge":
        """The least penalty over all kappa, which is minus the lower end of the spectrum."""
        if self.rank <= self.n and (self.shift or self.rank == self.n):
            return Edge(-self.shift, 0.0)
        # The root of g = 1 lies above `start`, at a distance that is bisected on a log scale.
        start, high = (0.0, self.kappa_zero) if self.rank > self.n else (-self.least, self.least)
        low = SMALLEST if self.rank > self.n else self.least / np.sqrt(4 * self.n)
        ends = np.array([low]), np.array([high])
        kappa = start + narrowed(lambda x: self.sums(start + x)[1] < 1, *ends, 1 + 1e-9)[1]
        return Edge(float(self._penalty_of(kappa)[0][0]), float(kappa[0]))

    @cached_property
    def kappa_zero(self) -> float:
        """The penalty that the interpolator feels. It is 0 unless features outnumber samples."""
        return float(self.ridge_kappa(np.zeros(1))[0])

    @cached_property
    def gap(self) -> float:
        """A lower bound on the positive eigenvalues of X'X/n."""
        if self.kappa_zero == 0:
            return self.least * (1 - np.sqrt(self.rank / self.n)) ** 2
        half = np.array([self.kappa_zero / 2])
        return float((self.shift + half * (self.sums(half)[0] - 1))[0])

    def kappa(self, z: Complex) -> Complex:
        """kappa in the upper half-plane, where each row of `z` holds points near one another."""
        # Follow the middle of each row down from a height where it is easy to find.
        middle = z[:, z.shape[1] // 2]
        height = np.abs(middle)
        kappa = self.ridge_kappa(height) - height - (middle.real + 1j * height)
        live = np.arange(len(z))
        while len(live):
            kappa[live] = self._newton(middle.real[live] + 1j * height[live], kappa[live], 1e-3)
            live = np.flatnonzero(height > middle.imag)
            height = np.maximum(height / 4, middle.imag)
        room = 1 - self._complex_sums(kappa)[1]
        guess = (kappa[:, None] + (middle[:, None] - z) / room[:, None]).ravel()
        return self._newton(z.ravel(), guess.real - 1j * np.abs(guess.imag), 1e-8)

    def _newton(self, z: Complex, kappa: Complex, last_step: float) -> Complex:
        live = np.arange(len(z))
        for step in range(NEWTON_STEPS):
            now = kappa[live]
            first, second = self._complex_sums(now)
            mapped = now * first + self.shift - z[live]
            stepped = now + (mapped - now) / (1 - second)
            # The root lies in the lower half-plane. If Newton leaves it, take turns between the
            # fixed-point step, which is sure but slow, and the mirror image, which is fast.
            inside = stepped.imag < 0
            kappa[live] = np.where(inside, stepped, stepped.conj() if step % 2 else mapped)
            step_or_rounding = np.minimum(np.abs(stepped - now), 1e7 * np.abs(mapped - now))
            live = live[~(inside & (step_or_rounding <= last_step * np.abs(now)))]
            if not len(live):
                return kappa
        raise ConvergenceError("the equation for kappa was not solved along the contour")

    def _complex_sums(self, kappa: Complex) -> tuple[Complex, Complex]:
        """`sums` in real arithmetic, which is several times faster than complex division."""
        first, second = np.empty_like(kappa), np.empty_like(kappa)
        for rows in chunks(len(kappa), 4 * len(self.sigma)):
            across, up = self.sigma + kappa.real[rows, None], kappa.imag[rows]
            scale = self.sigma / (across * across + (up * up)[:, None])
            across *= scale
            first[rows] = across @ self.load - 1j * up * (scale @ self.load)
            squares = (across * across) @ self.load - up * up * ((scale * scale) @ self.load)
            second[rows] = squares - 2j * up * ((across * scale) @ self.load)
        return first, second


class Edge(NamedTuple):
    """The least penalty at which ridge exists, and its kappa."""

    penalty: float
    kappa: float


def _joined(tables: list[Array]) -> tuple[Array, Array, Array, list[slice]]:
    """The eigenvalues, loads and energies of these tables end to end, and where each table lies."""
    rows = np.hstack(tables)
    ends = np.cumsum([0, *(table.shape[1] for table in tables)])
    return rows[0], rows[1::2], rows[2::2], [slice(*pair) for pair in pairwise(ends)]


def _any_clearance(table: Array) -> float:
    """The distance that -kappa always keeps, as (1/n) sum sigma^2/|sigma + kappa|^2 <= 1."""
    return table[0, -1] * np.sqrt(table[1].sum())


def _thinned(table: Array, clearance: Callable[[Array], float]) -> Array:
    """Rows (eigenvalue, load, energy, ...) with each crowded bin moved onto Chebyshev nodes.

    `clearance` says how far -kappa stays from a bin. Over a bin half that wide the sums are smooth,
    and interpolation keeps about eleven digits. The eigenvalues decrease, before and after.
    """
    if table.shape[1] <= 2 * NODES_PER_BIN:
        return table
    sigma, weights = table[0], table[1:]
    top, bottom = sigma[0], sigma[-1]
    if top - bottom <= 1e-14 * top:
        return np.append(top, weights.sum(axis=1))[:, None]
    if top - bottom > 0.5 * min(bottom, clearance(table)):
        half = np.count_nonzero(sigma > np.sqrt(top) * np.sqrt(bottom))
        return np.hstack([_thinned(side, clearance) for side in np.hsplit(table, [half])])
    middle, radius = (top + bottom) / 2, (top - bottom) / 2
    moments = sum(
        weights[:, rows] @ chebyshev.chebvander((sigma[rows] - middle) / radius, NODES_PER_BIN - 1)
        for rows in chunks(len(sigma), NODES_PER_BIN)
    )
    return np.vstack([middle + radius * _NODES, moments @ _MOMENTS_TO_WEIGHTS])
