"""The law of the margin Y<X, beta>/|Lambda^(1/2) beta| in the two classification models.

It depends on beta only through `cosine`, that of the angle between beta and the Bayes direction
Lambda^-1 mu in Lambda's inner product, and on the model only through m = |Lambda^(-1/2) mu|.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit, ndtr

from fsdlib.core.arrays import Array
from fsdlib.core.quadrature import gauss_panels, normal_density
from fsdlib.errors import InputError

# The normal density is below 1e-31 past this many standard deviations.
REACH = 12.0
# Past this margin the mixture's squared-hinge risk is below 1e-190, and its moments lose digits.
MAX_MIXTURE_MARGIN = 30.0
BULK = np.linspace(-9, 9, 13)


def _sigmoid_as_mixture() -> tuple[Array, Array]:
    """Nodes K and weights with sigmoid(x) = E Phi(x/2K) to 1e-11. K has Kolmogorov's law."""
    scales, j = np.exp(np.arange(-12, 12) / 8), np.arange(1.0, 41)[:, None]
    density = 8 * scales * np.sum((-1) ** (j - 1) * j**2 * np.exp(-2 * (j * scales) ** 2), axis=0)
    return scales, density * scales / 8


SIGMOID_SCALES, SIGMOID_WEIGHTS = _sigmoid_as_mixture()


@dataclass(frozen=True)
class HingeOracle:
    """The multiple `scale` of the margin M that has the least squared-hinge risk.

    `curvature` is E[M^2; scale M < 1]/E M^2, which is the best L_1 of Assumption 7 at a small
    radius, and `l4_norm` is the L^4 norm of the hinge (1 - scale M)_+.
    """

    scale: float
    risk: float
    curvature: float
    l4_norm: float


@dataclass(frozen=True)
class Margin(ABC):
    separation: float
    cosine: float

    @abstractmethod
    def normal_mixture(self, level: float) -> tuple[Array, Array, float]:
        """Centres, weights and the common spread of normal laws, accurate around `level`."""

    @property
    @abstractmethod
    def second_moment(self) -> float: ...

    @abstractmethod
    def panel_edges(self) -> Array:
        """Edges that cover the law of M, between which its density is smooth."""

    @abstractmethod
    def density_and_tilt(self, margin: Array) -> tuple[Array, Array]:
        """The density of M, and the tilt that the labels give the Bayes margin S.

        For a smooth f, E[f(M) S] is the integral of f times the tilt, plus cosine E f'(M).
        """

    def shortfall(self, level: float) -> Array:
        """E[(level - M)^r; M < level] for r = 0 to 4."""
        centres, weights, spread = self.normal_mixture(level)
        gap = level - centres
        below, edge = _normal_below(gap, spread)
        moments = [below, gap * below + edge]
        for r in (2, 3, 4):
            moments.append(gap * moments[-1] + (r - 1) * spread**2 * moments[-2])
        return np.array(moments) @ weights

    def moments_below(self, level: float) -> tuple[float, float]:
        """E[M; M < level] and E[M^2; M < level]."""
        centres, weights, spread = self.normal_mixture(level)
        below, edge = _normal_below(level - centres, spread)
        square = (centres**2 + spread**2) * below - (centres + level) * edge
        return float(weights @ (centres * below - edge)), float(weights @ square)

    def error_rate(self) -> float:
        return float(self.shortfall(0.0)[0])

    def hinge_risk(self, scale: float) -> float:
        """E (1 - scale M)_+^2."""
        return float(scale**2 * self.shortfall(1 / scale)[2]) if scale > 1e-100 else 1.0


@dataclass(frozen=True)
class MixtureMargin(Margin):
    """A unit normal about m cosine."""

    def normal_mixture(self, level: float) -> tuple[Array, Array, float]:
        return np.array([self.separation * self.cosine]), np.ones(1), 1.0

    @property
    def second_moment(self) -> float:
        return 1 + (self.separation * self.cosine) ** 2

    def panel_edges(self) -> Array:
        return self.separation * self.cosine + BULK

    def density_and_tilt(self, margin: Array) -> tuple[Array, Array]:
        density = normal_density(margin - self.separation * self.cosine)
        return density, self.separation * density


@dataclass(frozen=True)
class LogisticMargin(Margin):
    """cosine Z plus independent normal noise, where Z has the density 2 phi(z) sigmoid(2mz)."""

    def normal_mixture(self, level: float) -> tuple[Array, Array, float]:
        m, spread = self.separation, max(np.sqrt(1 - self.cosine**2), 1e-100)
        # Panels shrink towards the two sharp places: the sigmoid's step, and the level.
        steps = 2.0 ** np.arange(-1, 60)
        steps = np.concatenate([-steps, [0], steps])
        sharp = level / self.cosine + steps * max(spread, 1e-15) if self.cosine else steps
        edges = np.concatenate([np.arange(-REACH, REACH + 1), steps / max(m, 1), sharp])
        z, weights = gauss_panels(np.unique(edges[np.abs(edges) <= REACH]), 10)
        return self.cosine * z, weights * 2 * normal_density(z) * expit(2 * m * z), spread

    @property
    def second_moment(self) -> float:
        return 1.0

    @property
    def _steepness(self) -> Array:
        slopes = self.separation / SIGMOID_SCALES
        return slopes / np.sqrt(1 + slopes**2 * (1 - self.cosine**2))

    def panel_edges(self) -> Array:
        halvings = np.log2(max(self.cosine * self._steepness[0], 1))
        near = 1.5 / 2 ** np.arange(1, np.ceil(halvings) + 1)
        return np.sort(np.concatenate([BULK, near, -near]))

    def density_and_tilt(self, margin: Array) -> tuple[Array, Array]:
        steepness, outer = self._steepness, 2 * normal_density(margin)
        inner = np.clip(self.cosine * steepness[:, None] * margin, -30, 30)
        tilt = (SIGMOID_WEIGHTS * steepness) @ normal_density(inner)
        return outer * (SIGMOID_WEIGHTS @ ndtr(inner)), outer * tilt


@lru_cache(maxsize=256)
def hinge_oracle(margin: Margin) -> HingeOracle:
    """Solves E[M (1 - aM)_+] = 0 for a, by Newton's method on the squared-hinge risk."""
    signal = margin.separation * margin.cosine
    if signal < 1e-8:
        raise InputError(f"V_J carries no signal: |Lambda^(-1/2) mu| along it is {signal:.1g}")
    if isinstance(margin, MixtureMargin) and signal > MAX_MIXTURE_MARGIN:
        raise InputError(
            f"signal: |Lambda^(-1/2) mu| is {signal:.3g} along V_J, and the limit for the "
            f"oracle is {MAX_MIXTURE_MARGIN:g}, where the classes no longer overlap in float64"
        )
    # The risk's slope is concave in a, so from the left the steps rise to the root.
    scale = min(signal, 1 / signal) / 100
    mean, square = margin.moments_below(1 / scale)
    while mean / square > scale * (1 + 1e-12):
        scale = mean / square
        mean, square = margin.moments_below(1 / scale)
    l4_norm = scale * float(margin.shortfall(1 / scale)[4]) ** 0.25
    return HingeOracle(scale, margin.hinge_risk(scale), square / margin.second_moment, l4_norm)


def _normal_below(gap: Array, spread: float) -> tuple[Array, Array]:
    """P(G < gap) and -E[G; G < gap], for G normal with mean 0 and this spread."""
    z = np.clip(gap, -40 * spread, 40 * spread) / spread
    return ndtr(z), spread * normal_density(z)
