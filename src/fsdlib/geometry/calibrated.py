"""Populations given by what Theorem 10 sees of them, so that a sweep can hold that fixed."""

import numpy as np

from fsdlib.components import Count, Positive, component
from fsdlib.core.arrays import Array
from fsdlib.core.norms import Exponent
from fsdlib.errors import InputError
from fsdlib.geometry.width import gaussian_width
from fsdlib.problems.signals import Signal, explicit
from fsdlib.problems.spectra import Spectrum, plateau


@component("spectrum")
def plateau_of_width(
    p: Count, k: Count, q: Exponent, width: Positive, head: Positive | list[Positive] = 1.0
) -> Spectrum:
    """k variances `head`, then the flat tail whose width l_*(Sigma_Jc^(1/2) B_q) is `width`."""
    unit_width = gaussian_width(Spectrum([1.0], [max(p - k, 1)]), q)
    return plateau(p, k, head, tail=(width / unit_width) ** 2)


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
