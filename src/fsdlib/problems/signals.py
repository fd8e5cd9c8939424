"""Signals beta*, in the eigenbasis of Sigma.

A signal is a function from a spectrum to its leading coefficients; the rest are 0. Where offered,
`norm` rescales it to that Euclidean norm and `energy` to that squared Sigma-norm.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.components import Count, Index, NonNegative, Part, component
from fsdlib.core.arrays import Array
from fsdlib.errors import InputError
from fsdlib.problems.spectra import Spectrum, listable

Signal = Callable[[Spectrum], Array]
SignalLike = Annotated[Signal | ArrayLike, Part("signal")]


def _rescaled(shape: Signal, norm: float | None, energy: float | None) -> Signal:
    if norm is not None and energy is not None:
        raise InputError("give at most one of norm and energy")

    def signal(spectrum: Spectrum) -> Array:
        beta = shape(spectrum)
        wanted = energy if norm is None else norm**2
        if wanted is None:
            return beta
        size = np.sum(beta**2 * (spectrum.expanded(len(beta)) if norm is None else 1))
        if size == 0:
            raise InputError("signal is 0, so it cannot be rescaled")
        return beta * np.sqrt(wanted / size)

    return signal


def _within(spectrum: Spectrum, count: int | None) -> int:
    if count is not None and count > spectrum.p:
        raise InputError(f"signal reaches coordinate {count}, but p = {spectrum.p}")
    return listable("signal", spectrum.p if count is None else count)


@component("signal")
def source(
    smoothness: NonNegative,
    decay: NonNegative = 1.0,
    k: Count | None = None,
    norm: NonNegative | None = None,
    energy: NonNegative | None = None,
) -> Signal:
    """sigma_j beta_j^2 = sigma_j^smoothness j^-decay on the first k coordinates (default: all).

    With decay 1 this is the edge of the source class of Shang's Corollary 4.
    """

    def shape(spectrum: Spectrum) -> Array:
        sigma = spectrum.expanded(_within(spectrum, k))
        squared = np.power(sigma, smoothness - 1, out=np.zeros_like(sigma), where=sigma > 0)
        return np.sqrt(squared * np.arange(1.0, len(sigma) + 1) ** -decay)

    return _rescaled(shape, norm, energy)


@component("signal")
def flat(
    k: Count | None = None,
    value: float = 1.0,
    norm: NonNegative | None = None,
    energy: NonNegative | None = None,
) -> Signal:
    """Equal coefficients on the first k coordinates (default: all)."""
    return _rescaled(lambda spectrum: np.full(_within(spectrum, k), value), norm, energy)


@component("signal", "modes")
def on_coordinates(
    at: list[Count],
    values: float | list[float] = 1.0,
    norm: NonNegative | None = None,
    energy: NonNegative | None = None,
) -> Signal:
    """The coefficients `values` on the coordinates `at`, counted from 1."""
    if not at or len(set(at)) < len(at):
        raise InputError(f"at must list distinct coordinates, got {at}")
    if isinstance(values, list) and len(values) != len(at):
        raise InputError(f"values has {len(values)} entries for {len(at)} coordinates")

    def shape(spectrum: Spectrum) -> Array:
        beta = np.zeros(_within(spectrum, max(at)))
        beta[np.subtract(at, 1)] = values
        return beta

    return _rescaled(shape, norm, energy)


@component("signal")
def sparse(count: Count, value: float = 1.0, seed: Index = 0) -> Signal:
    """`count` coefficients of size `value`, with places and signs drawn once from `seed`."""

    def signal(spectrum: Spectrum) -> Array:
        rng = np.random.default_rng(seed)
        beta = np.zeros(_within(spectrum, max(count, spectrum.p)))
        beta[rng.choice(len(beta), count, replace=False)] = rng.choice([-value, value], count)
        return beta

    return signal


@component("signal")
def explicit(values: list[float]) -> Signal:
    """The leading coefficients as listed."""
    return on_coordinates(list(range(1, len(values) + 1)), values)


@component("signal")
def zero() -> Signal:
    """No signal."""
    return explicit([0.0])


@component("signal")
def whitened(values: list[float]) -> Signal:
    """The leading coefficients of Sigma^(1/2) beta*, as listed."""
    listed = explicit(values)

    def signal(spectrum: Spectrum) -> Array:
        scaled, variances = listed(spectrum), spectrum.expanded(len(values))
        if not variances.all():
            raise InputError("values reaches a coordinate of variance 0")
        return scaled / np.sqrt(variances)

    return signal
