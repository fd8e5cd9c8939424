"""The spectrum of the sample covariance, and where it should lie (Shang, Figure 1.1, Theorem 4)."""

import numpy as np
import xarray as xr

from fsdlib.components import Index, NonNegative, component
from fsdlib.core.arrays import Array
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import factorize
from fsdlib.problems.base import HasModes

SAMPLE_SPECTRUM = Gives("rank", sample_eigenvalue="eigenvalue of X'X/n + shift I")


PLATEAU = Gives(
    "rank",
    population_eigenvalue="eigenvalue of Sigma + shift I",
    in_tail="whether the rank is past k",
)
PLATEAU |= Gives(
    plateau="Tr(Sigma_Jc)/n + shift",
    lower_edge="lower edge of the bulk",
    upper_edge="upper edge of the bulk",
)


@component("decomposition", gives=SAMPLE_SPECTRUM)
def gram_spectrum(X: Array, shift: NonNegative = 0.0) -> xr.Dataset:
    """The top min(n, p) eigenvalues of X'X/n + shift I."""
    found = np.sort(factorize(X, np.inf).eigenvalues)[::-1]
    values = np.pad(found, (0, min(X.shape) - len(found))) + shift
    return SAMPLE_SPECTRUM.dataset(
        {"rank": np.arange(1, len(values) + 1)}, sample_eigenvalue=values
    )


@component("bounds", gives=PLATEAU, follows=["shift"])
def gram_plateau(problem: HasModes, n: int, k: Index = 0, shift: NonNegative = 0.0) -> xr.Dataset:
    """The top eigenvalues of Sigma and the plateau Tr(Sigma_Jc)/n, all raised by `shift`.

    The edges of the bulk are Marchenko and Pastur's, which hold for a flat tail.
    """
    modes = problem.modes
    rank = np.arange(1, int(min(n, modes.p)) + 1)
    height = modes.tail_trace(k) / n
    spread = np.sqrt(max(n - k, 0) / max(modes.p - k, 1))
    return PLATEAU.dataset(
        {"rank": rank},
        population_eigenvalue=modes.eigenvalue(rank) + shift,
        in_tail=rank > k,
        plateau=height + shift,
        lower_edge=height * (1 - spread) ** 2 + shift,
        upper_edge=height * (1 + spread) ** 2 + shift,
    )
