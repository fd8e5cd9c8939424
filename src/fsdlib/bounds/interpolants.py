"""The rate of a minimum l_q-norm interpolant and its hypotheses (Shang, (4.8) and Theorem 10)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.bounds.triple_norm import triple_norm
from fsdlib.components import NonNegative, Positive, component
from fsdlib.core.arrays import Array, positive, whole
from fsdlib.core.gives import Gives
from fsdlib.core.norms import Exponent, conjugate, exponent
from fsdlib.geometry.width import diameter, gaussian_width
from fsdlib.problems.base import require
from fsdlib.problems.laws import Gaussian, NoNoise, Rademacher, StudentT
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import AlongAxes, Subspace, leaves_a_tail

Triple = tuple[float, float, float]


INTERPOLANT_RATE = Gives(
    rate="rate (4.8), corrected",
    free_rate="bound (4.9) on V_Jc",
    noise_term="term of the noise on V_J",
    tail_term="signal left on V_Jc",
    bias_term="term of the self-regularization",
    distortion_term="term of the distortion, for q = 1",
    log_factor="factor for a design that is not sub-Gaussian",
    printed_rate="rate (4.8) as printed",
    printed_noise_term="noise term as printed",
    printed_bias_term="bias term as printed",
    width="Gaussian mean width l_*",
    diameter="diameter of Sigma_Jc^(1/2) B_q",
    d_star="Dvoretzky dimension d_*",
    eps1="distortion eps_1",
    margin_rip="margin of |J| <= kappa n",
    margin_dm="margin of the Dvoretzky-Milman condition",
    margin_noise="margin of rate < noise, for 1 < q < 2",
    margin_sparsity="margin of l_*^2 sum 1/sigma_j <= c15 n, for q = 1",
    laws_hold="whether design and noise have laws that it covers",
    admissible="whether the hypotheses hold",
)


@component("bounds", gives=INTERPOLANT_RATE, precheck=leaves_a_tail)
def interpolant_rate(
    problem: LinearProblem,
    n: int,
    q: Exponent,
    k: int | None = None,
    *,
    coordinates: ArrayLike | None = None,
    subspace: AlongAxes | None = None,
    eps1: NonNegative | None = None,
    width: Positive | None = None,
    c_radius: Positive = 1.0,
    kappa_rip: Positive = 0.25,
    kappa_dm: Positive = 1.0,
    c_sparsity: Positive = 0.25,
) -> xr.Dataset:
    """Bound the error of the minimum l_q-norm interpolant, up to a constant, term by term.

    The error is the Sigma-norm of `coef - beta*`. Let s be the noise level, k the dimension of V_J,
    l the `gaussian_width` of V_Jc, `w = (l/sqrt(n))^q`, and G the `triple_norm` of
    `|beta*_J|^(q-1)`. The rate is the Sigma-norm of the signal on V_Jc, plus::

                    noise_term            bias_term        distortion_term
        q >= 2      s (k/n)^(1/(2q-2))    (w G)^(1/(q-1))
        1 < q < 2   s (k/n)^(1/6)         s^(2-q) w G
        q = 1       s sqrt(k/n)           s l sqrt(H/n)    s sqrt(eps1)

    H sums `1/sigma_j` over the support of the signal in J. For q >= 2, a design that is not
    sub-Gaussian multiplies the rate by `log_factor`. This is the corrected (4.8) of Shang's Theorem
    10. The form for q = 1 is a repair that is only checked numerically.

    Parameters
    ----------
    problem : LinearProblem
        The variances sigma_j, the signal beta* and the noise level.
    n : int
        The sample size.
    q : float
        The exponent of the norm, at least 1.
    k : int, optional
        V_J is spanned by the top k eigendirections. Give one of `k`, `coordinates` and `subspace`.
    coordinates : array of int or of bool, optional
        V_J is spanned by these columns of X, as indices from 0 or as a mask.
    subspace : Subspace, optional
        V_J, made from one of those two.
    eps1 : float, optional
        The distortion on V_Jc; by default the least that the Dvoretzky-Milman condition allows.
    width : float, optional
        It replaces l.
    c_radius : float
        G has the radius `c_radius sqrt(n)/l`. It is the thesis's C29.
    kappa_rip : float
        The constant of the hypothesis `k <= kappa_rip n`.
    kappa_dm : float
        That of the Dvoretzky-Milman condition, `n <= kappa_dm eps1^2 d_star`.
    c_sparsity : float
        That of `l^2 H <= c_sparsity n`, for q = 1. It is the thesis's c15.

    Returns
    -------
    Dataset
        It has no dimension.

        - `rate`: the bound on V_J, with its terms above and `tail_term`.
        - `free_rate`: the bound (4.9) on V_Jc, which adds `s sqrt(n/d_star)`.
        - `printed_*`: the forms that the thesis prints.
        - `margin_*`: what a hypothesis allows over what the problem has, so it holds from 1 up.
          `admissible` joins them with `laws_hold`.

    Examples
    --------
    >>> spectrum = fsd.Spectrum([1, 1e-3], multiplicities=[3, 1000])
    >>> problem = fsd.LinearProblem(spectrum, signal=[1, -1, 0.5], noise_std=0.5)
    >>> bound = fsd.interpolant_rate(problem, n=75, q=2, k=3)
    >>> round(float(bound.noise_term), 3), round(float(bound.rate), 3)
    (0.1, 0.12)
    """
    split = Subspace.of(require(problem, LinearProblem), subspace, k, coordinates)
    n = whole("n", n)
    q = exponent(q)
    width = gaussian_width(split.tail, q) if width is None else positive("width", width)
    reach, sigma = diameter(split.tail, q), problem.noise_std
    d_star = (width / reach) ** 2
    needs_logs = q >= 2 and not isinstance(problem.design, Gaussian)
    logs = _log(split.tail.p ** (1 / conjugate(q)) / d_star) ** 2 if needs_logs else 1.0
    least_eps1 = np.sqrt(n * logs / (positive("kappa_dm", kappa_dm) * d_star))
    allowed_eps1 = 1.0 if eps1 is None else min(positive("eps1", eps1, or_zero=True), 1.0)
    eps1 = least_eps1 if eps1 is None else eps1

    terms = _Terms(split, n, q, sigma, width, positive("c_radius", c_radius))
    noise, bias, distortion = corrected = terms.corrected(eps1)
    printed_noise, printed_bias, printed_distortion = terms.printed(eps1, corrected)
    heavy_tailed = q >= 2 and not isinstance(problem.design, Gaussian | Rademacher)
    log_factor = _log(split.tail.p) ** conjugate(q) if heavy_tailed else 1.0
    rate = (noise + split.tail_norm + bias + distortion) * log_factor
    printed = (printed_noise + split.tail_norm + printed_bias + printed_distortion) * log_factor

    margins = {
        "margin_rip": _margin(positive("kappa_rip", kappa_rip) * n, len(split.head)),
        "margin_dm": (allowed_eps1 / least_eps1) ** 2,
        "margin_noise": _margin(sigma, rate) if 1 < q < 2 else np.inf,
        "margin_sparsity": _margin(
            positive("c_sparsity", c_sparsity) * n, width**2 * terms.sparsity * (q == 1)
        ),
    }
    laws_hold = _laws_hold(problem, q)
    admissible = laws_hold and all(margin >= 1 for margin in margins.values())
    return INTERPOLANT_RATE.dataset(
        rate=rate,
        free_rate=rate + sigma * np.sqrt(n / d_star),
        noise_term=noise,
        tail_term=split.tail_norm,
        bias_term=bias,
        distortion_term=distortion,
        log_factor=log_factor,
        printed_rate=printed,
        printed_noise_term=printed_noise,
        printed_bias_term=printed_bias,
        width=width,
        diameter=reach,
        d_star=d_star,
        eps1=eps1,
        **margins,
        laws_hold=laws_hold,
        admissible=admissible,
    )


@dataclass(frozen=True)
class _Terms:
    """The terms of (4.8) for the noise, the bias and the distortion."""

    split: Subspace
    n: int
    q: float
    sigma: float
    width: float
    c_radius: float

    @property
    def load(self) -> float:
        return len(self.split.head) / self.n

    @property
    def shrinkage(self) -> float:
        return float(self.width / np.sqrt(self.n))

    @property
    def sparsity(self) -> float:
        """The sum of 1/sigma_j over the support of beta*_J."""
        variances = self.split.head_variances[self.split.head_signal != 0]
        return float(np.sum(1 / variances)) if variances.all() else np.inf

    def corrected(self, eps1: float) -> Triple:
        q, sigma = self.q, self.sigma
        if q == 1:
            bias = sigma * self.shrinkage * np.sqrt(self.sparsity) if sigma else 0.0
            return sigma * np.sqrt(self.load), bias, sigma * np.sqrt(eps1)
        if q >= 2:
            bias = self.peak * self.shrinkage ** conjugate(q) * self.pull() ** (1 / (q - 1))
            return sigma * self.load ** (1 / (2 * (q - 1))), bias, 0.0
        noise = sigma * self.load ** (1 / 6)
        return noise, self._self_consistent_bias(noise + self.split.tail_norm), 0.0

    def printed(self, eps1: float, corrected: Triple) -> Triple:
        q, sigma = self.q, self.sigma
        if q == 1:
            return np.sqrt(self.load), 0.0, eps1 * sigma
        if q >= 2:
            return corrected
        pull = self.shrinkage**q * self.peak ** (q - 1) * self.pull(self.split.head_signal)
        bias = sigma ** (q - 2) * pull if sigma else np.inf if pull else 0.0
        return sigma ** (1 / 3) * self.load ** (1 / 6), bias, 0.0

    @property
    def peak(self) -> float:
        return float(np.abs(self.split.head_signal).max(initial=0))

    def pull(self, centre: Array | None = None) -> float:
        """The norm (4.7) of |beta*_J / peak|^(q - 1), which is scaled so as not to overflow."""
        if self.peak == 0:
            return 0.0
        g = np.abs(self.split.head_signal / self.peak) ** (self.q - 1)
        radius = self.c_radius / self.shrinkage
        return triple_norm(g, self.split.head_variances, self.q, radius, centre)

    def _self_consistent_bias(self, rest: float) -> float:
        """For 1 < q < 2 the norm is centred at beta*_J/rate, and falls as the rate grows."""
        from scipy.optimize import brentq

        q = self.q
        weight = self.sigma ** (2 - q) * self.shrinkage**q * self.peak ** (q - 1)
        if weight == 0:
            return 0.0

        @cache
        def bias_at(bias: float) -> float:
            return weight * self.pull(self.split.head_signal / (rest + bias))

        most = bias_at(0.0)
        if bias_at(most) >= most * (1 - 1e-9):
            return most
        return brentq(lambda bias: bias_at(bias) - bias, 0.0, most, xtol=1e-9 * bias_at(most))


def _laws_hold(problem: LinearProblem, q: float) -> bool:
    """Theorem 10's assumptions on the laws. Of a law given as a function nothing is known."""
    design = problem.design
    if q >= 2:
        four_moments = isinstance(design, StudentT) and design.dof > 4
        return four_moments or isinstance(design, Gaussian | Rademacher)
    return isinstance(design, Gaussian) and (
        q == 1 or isinstance(problem.noise, Gaussian | NoNoise)
    )


def _log(x: float) -> float:
    """The thesis's Log."""
    return max(1.0, float(np.log(x)))


def _margin(allowed: float, actual: float) -> float:
    return allowed / actual if actual > 0 else np.inf
