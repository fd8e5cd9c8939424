"""Where a search starts, how it steps, and how it takes a problem from one n to another.

Worst cases are seldom interior points. They have a signal or a noise of exactly 0, a level of one
coordinate or of about n, or a variance at the brink of a hypothesis. The draws favour these.
"""

from bisect import bisect
from operator import attrgetter

import numpy as np
from numpy.random import Generator

from fsdlib.conjectures.box import ENERGY, MULTIPLICITY, NOISE, VARIANCE, Box
from fsdlib.conjectures.recipe import Recipe
from fsdlib.core.arrays import Array

ZERO = -np.inf


def drawn(box: Box, t: Array, rng: Generator, count: int) -> Array:
    """Random points, one in each row. Under a spectral method, V_J ends at the variance 1/(2t)."""
    size, shape = np.log10(box.n), (count, box.count)
    anywhere = rng.uniform(box.floor, box.high, (count, len(box.low)))

    def mixture(*options: tuple[float, Array | float]) -> Array:
        shares, values = zip(*options, strict=True)
        return np.choose(rng.choice(len(shares), shape, p=shares), values)

    def between(low: float, high: float) -> Array:
        return rng.uniform(low, high, shape)

    points = anywhere.copy()
    brink = np.log10(0.5 / rng.choice(t, shape))
    points[:, VARIANCE] = mixture(
        (0.2, box.high[VARIANCE]),
        (0.15, brink + rng.choice([-1e-4, 1e-4], shape)),
        (0.25, brink + between(-1.2, 0.6)),
        (0.08, brink + between(0.6, 2.5)),
        (0.1, between(-3, 0)),
        (0.11, between(-4 - size, 0)),
        (0.11, points[:, VARIANCE]),
    )
    points[:, MULTIPLICITY] = mixture(
        (0.15, ZERO),
        (0.2, 0.0),
        (0.2, between(0, size)),
        (0.3, size + between(-1.2, 0.8)),
        (0.15, points[:, MULTIPLICITY]),
    )
    points[:, ENERGY] = mixture(
        (0.45, ZERO), (0.45, between(-1 - size, 1.5)), (0.1, points[:, ENERGY])
    )
    noise = mixture((0.25, ZERO), (0.6, between(-1.5, 0.5)), (0.15, anywhere[:, [NOISE]]))
    points[:, NOISE] = noise[:, 0]
    # A narrow family may exclude the favoured values, and must not be tried at its ends alone.
    excluded = (points > box.high) | ((points < box.floor) & ~box.may_vanish)
    return box.clipped(np.where(excluded & (rng.random(points.shape) < 0.6), anywhere, points))


def kind_of(recipe: Recipe, n: int, t: float) -> tuple[int, ...]:
    """Roughly: the signal against the noise, whether it is learnt, and the sizes against n."""
    energy, noise = sum(level.energy for level in recipe.levels), recipe.noise_std**2
    loudness = bisect([noise / n, 30 * noise], energy)
    is_learnt = loudness and max(recipe.levels, key=attrgetter("energy")).variance * t > 0.5
    has_long_top = max(recipe.levels).multiplicity > n**0.5
    return loudness, is_learnt, has_long_top, bisect([n / 30, 5 * n], recipe.p)


def carried(
    point: Array, source: Box, target: Box, slower: float, rng: Generator, count: int
) -> Array:
    """Guesses at the same problem for another n, where t is `slower` times as large.

    Each number is scaled by a power of n, and the first guess is the likeliest.
    """
    change, shape = np.log10(target.n / source.n), (count, source.count)
    size = point[MULTIPLICITY] / np.log10(max(source.n, 2))
    rules = np.array([size > 0.4, size > 0.7, size > 0.1, np.round(size), size, 0 * size])
    powers = np.zeros((count, len(point)))
    powers[:, MULTIPLICITY] = rules[rng.choice(len(rules), count, p=[0.4, 0.2, 0.1, 0.1, 0.1, 0.1])]
    changed = rng.random((4, count, 1)) < np.array([0.25, 0.6, 0.8, 0.3])[:, None, None]
    powers[:, VARIANCE] = rng.choice([0, 0, -1, -0.5, 1], shape) * changed[0]
    powers[:, ENERGY] = rng.choice([0, -1, -1, 1], shape) * changed[1]
    powers[:, NOISE] = rng.choice([0, 0, 0, 0, 0, 0.5, -0.5, -0.5, -1, 1], count)
    powers[0], changed[2:, 0, 0] = 0, (True, False)
    powers[0, MULTIPLICITY] = rules[0]
    points = point + change * powers
    points[:, VARIANCE] -= np.log10(slower) * changed[2] * (point[VARIANCE] < source.high[VARIANCE])
    # A problem at the brink of a hypothesis would fall over it by rounding.
    points[:, MULTIPLICITY] -= rng.choice([0, 0.003, 0.03], (count, 1)) * powers[:, MULTIPLICITY]
    points = np.where(source.is_zero(point), target.low, np.clip(points, target.floor, target.high))
    for level in range(0, len(point) - 1, 3):
        over = _above(point, level, source) + round(10 ** point[level + 1]) - source.n
        for row in np.flatnonzero(changed[3]) if abs(over) < 0.2 * source.n else ():
            _fill(points[row], level, over, target)
    return points


def _above(point: Array, level: int, box: Box) -> float:
    """The number of coordinates before a level, which is given by its place in the point."""
    ahead = np.arange(box.count) < level // 3
    before = (point[VARIANCE] > point[level]) | ((point[VARIANCE] == point[level]) & ahead)
    return np.round(10 ** point[MULTIPLICITY][before & ~box.is_zero(point)[MULTIPLICITY]]).sum()


def _fill(point: Array, level: int, over: float, box: Box) -> None:
    """Make the levels down to this one n + `over` coordinates, near the interpolation peak."""
    point[level + 1] = np.log10(max(box.n + over - _above(point, level, box), 1))


class Steps:
    """The strategy of differential evolution. Each method changes a point in place."""

    def __init__(self, box: Box, t: Array, rng: Generator) -> None:
        self.box, self.t, self.rng = box, t, rng
        self._fresh: list[Array] = []
        # Each move's share of the fine steps and of the bold ones.
        shares = {
            self._redraw: (0.1, 0.25),
            self._slide: (0.4, 0.35),
            self._trade: (0.1, 0.08),
            self._rescale: (0.08, 0.08),
            self._split: (0.06, 0.08),
            self._swap: (0.04, 0.06),
            self._near_peak: (0.03, 0.03),
        }
        self._moves = list(shares)
        self._limits = np.cumsum(list(shares.values()), axis=0).T.tolist()

    def __call__(self, parent: Array, population: Array, bold: bool) -> Array:
        """A trial point. Bold steps look for another peak, and the others climb this one."""
        rng, point, live = self.rng, parent.copy(), self.box.live(parent)
        length = rng.normal() * 10 ** rng.uniform(-1.5 if bold else -2.2, 0.5)
        move = bisect(self._limits[bold], rng.random()) if len(live) else 0
        if move < len(self._moves):
            self._moves[move](point, 3 * int(rng.integers(self.box.count)), length)
        else:  # the classic step, along the difference of two members
            one, other = population[rng.choice(len(population), 2, replace=False)]
            point[live] += rng.uniform(0.3, 2) * (one - other)[live]
        return self.box.clipped(point)

    def _redraw(self, point: Array, level: int, length: float) -> None:
        """One number, or a whole level, as for a start."""
        self._fresh = self._fresh or list(drawn(self.box, self.t, self.rng, 32))
        whole = self.rng.random() < 0.35
        where = slice(level, level + 3) if whole else self.rng.integers(len(point))
        point[where] = self._fresh.pop()[where]

    def _slide(self, point: Array, level: int, length: float) -> None:
        """One number, or sometimes two."""
        one, other = self.rng.choice(self.box.live(point), 2)
        point[one] += length
        point[other] += length * self.rng.normal() * (self.rng.random() < 0.25)

    def _trade(self, point: Array, level: int, length: float) -> None:
        """Variance for multiplicity, at about the same trace or the same trace of the square."""
        point[level : level + 2] += length * np.array([1, -self.rng.choice([0.5, 1, 2])])

    def _rescale(self, point: Array, level: int, length: float) -> None:
        """New units for X, which bring another t to the same problem, or for the signal or y."""
        change, units = np.zeros(len(point)), self.rng.integers(4)
        change[VARIANCE], change[ENERGY], change[NOISE] = units < 2, 2 * (units >= 2), units == 3
        if units == 0:
            length = np.subtract(*np.log10(self.rng.choice(self.t, 2))) or self.rng.normal()
            change[VARIANCE] = point[VARIANCE] < self.box.high[VARIANCE] - 0.01
        else:
            length = self.rng.normal()
        point += length * change * ~self.box.is_zero(point)

    def _split(self, point: Array, level: int, length: float) -> None:
        """Deal the coordinates of two levels anew, and often bring one variance near the other."""
        other = 3 * int(self.rng.integers(self.box.count))
        pair, share = [level + 1, other + 1], 1 / (1 + 10 ** (1.5 * self.rng.normal()))
        is_absent = self.box.is_zero(point)[pair]
        point[pair] = np.log10(
            max(10 ** point[pair] @ ~is_absent, 1) * np.array([share, 1 - share])
        )
        if is_absent[0] or self.rng.random() < 0.5:
            point[level] = point[other] + length
            point[level + 2] = self.rng.choice([ZERO, point[other + 2]])

    def _swap(self, point: Array, level: int, length: float) -> None:
        """Two levels exchange their signals, or their variances."""
        pair = np.array([level, 3 * self.rng.integers(self.box.count)]) + self.rng.choice([0, 2, 2])
        point[pair] = point[pair[::-1]]

    def _near_peak(self, point: Array, level: int, length: float) -> None:
        _fill(point, level, round(self.rng.normal() * 10 ** self.rng.uniform(-0.5, 1.5)), self.box)
