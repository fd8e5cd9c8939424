"""Closed forms for the saturation of ridge against gradient flow (Shang, Corollaries 4 and 5)."""

from typing import Annotated

import numpy as np
import xarray as xr
from annotated_types import Gt

from fsdlib.components import Positive, component
from fsdlib.core.arrays import positive, whole
from fsdlib.core.gives import Gives
from fsdlib.errors import InputError
from fsdlib.problems.base import HasModes

FILTERS = ["ridge", "gradient_flow"]
RIDGE_QUALIFICATION = 2.0


SOBOLEV = Gives(
    "filter",
    exponent="slope of log risk against log n",
    order="n to that exponent",
    best_t="order of the best t",
)


PLATEAU = Gives(
    snr="signal-to-noise ratio of Corollary 5",
    t_low="lower end of the interval I",
    t_high="upper end of the interval I",
    separation="SNR eps^2 (p - k)/(k sigma^2)",
    admissible="whether 4 < SNR <= b sigma/epsilon",
)
PLATEAU |= Gives("filter", least_rate="least rate, (3.48) and (3.49)", best_t="t of the least rate")


@component("bounds", gives=SOBOLEV.labelled(filter=FILTERS))
def sobolev_saturation(n: int, alpha: Annotated[float, Gt(1)], smoothness: Positive) -> xr.Dataset:
    """Corollary 4: with sigma_j = j^-alpha, the best risk is of the order n^`exponent`.

    Ridge uses a smoothness of at most 2. The exponent is sharp only for a signal at the edge of
    the source class; a smoother one does better.
    """
    n, smoothness = whole("n", n), positive("smoothness", smoothness)
    if not positive("alpha", alpha) > 1:
        raise InputError(f"alpha must be above 1 for Sigma to have a trace, got {alpha}")
    used = alpha * np.array([min(smoothness, RIDGE_QUALIFICATION), smoothness])
    exponent = -used / (1 + used)
    return SOBOLEV.dataset(
        {"filter": FILTERS}, exponent=exponent, order=n**exponent, best_t=n ** (alpha / (1 + used))
    )


def _plateau(problem: HasModes) -> tuple[float, float, float]:
    """The number k of large eigenvalues, their height sigma and the tail's height epsilon."""
    modes = problem.modes
    sigma, epsilon = modes.variance[0], modes.variance[-1]
    if len(np.unique(modes.variance)) != 2 or epsilon == 0 or modes.truncated_trace:
        raise InputError("problem: Corollary 5 needs a spectrum of exactly two positive levels")
    if modes.energy[modes.variance < sigma].any() or not modes.energy.any() or not modes.noise_std:
        raise InputError("problem: Corollary 5 needs noise, and a signal on the upper level only")
    return float(modes.count_above(epsilon)), sigma, epsilon


@component("bounds", gives=PLATEAU.labelled(filter=FILTERS), follows=["b"], precheck=_plateau)
def plateau_saturation(problem: HasModes, n: int, b: Positive = 0.5) -> xr.Dataset:
    """Corollary 5: the least rates (3.48) and (3.49) on a plateau, and the t that attain them.

    They are the minima over t from `t_low` to `t_high` if `admissible`. Flow is strictly better
    only if `separation` grows without bound, which a growing SNR alone does not ensure.
    """
    modes, n, b = problem.modes, whole("n", n), positive("b", b)
    k, sigma, epsilon = _plateau(problem)
    head = modes.noise_std * np.sqrt(k / n)
    tail = modes.noise_std * epsilon / sigma * np.sqrt((modes.p - k) / n)
    snr = np.sqrt(modes.energy.sum()) / tail
    rate = head + tail * np.array([2 * np.sqrt(snr) - 1, 1 + np.log(snr)])
    best = np.array([np.sqrt(snr) - 1, np.log(snr)]) / sigma
    low = max(b, 1) / sigma  # the printed interval has 1/sigma, which is right for b <= 1
    admissible = 4 < snr <= b * sigma / epsilon and best.min() > low
    return PLATEAU.dataset(
        {"filter": FILTERS},
        snr=snr,
        least_rate=rate,
        best_t=best,
        t_low=low,
        t_high=b / epsilon,
        separation=snr * (tail / head) ** 2,
        admissible=admissible,
    )
