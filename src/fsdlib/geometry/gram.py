"""The spectrum of the sample covariance, and where it should lie (Shang, Figure 1.1, Theorem 4)."""

import numpy as np
import xarray as xr

from fsdlib.components import Index, NonNegative, component
from fsdlib.core.arrays import Array
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.linalg import factorize
from fsdlib.problems.base import Problem


@component("decomposition")
def gram_spectrum(X: Array, shift: NonNegative = 0.0) -> xr.Dataset:
    """The top min(n, p) eigenvalues of X'X/n + shift I."""
    found = np.sort(factorize(X, np.inf).eigenvalues)[::-1]
    values = np.pad(found, (0, min(X.shape) - len(found))) + shift
    return dataset(
        {"sample_eigenvalue": variable(values, "eigenvalue of X'X/n + shift I", "rank")},
        rank=np.arange(1, len(values) + 1),
    )


@component("bounds")
def gram_plateau(problem: Problem, n: int, k: Index = 0, shift: NonNegative = 0.0) -> xr.Dataset:
    """The top eigenvalues of Sigma and the plateau Tr(Sigma_Jc)/n, all raised by `shift`.

    The edges of the bulk are Marchenko and Pastur's, which hold for a flat tail.
    """
    modes = problem.modes
    rank = np.arange(1, int(min(n, modes.p)) + 1)
    height = modes.tail_trace(k) / n
    spread = np.sqrt(max(n - k, 0) / max(modes.p - k, 1))
    return dataset(
        {
            "population_eigenvalue": variable(
                modes.eigenvalue(rank) + shift, "eigenvalue of Sigma + shift I", "rank"
            ),
            "in_tail": variable(rank > k, "whether the rank is past k", "rank"),
            "plateau": variable(height + shift, "Tr(Sigma_Jc)/n + shift"),
            "lower_edge": variable(height * (1 - spread) ** 2 + shift, "lower edge of the bulk"),
            "upper_edge": variable(height * (1 + spread) ** 2 + shift, "upper edge of the bulk"),
        },
        rank=rank,
    )
