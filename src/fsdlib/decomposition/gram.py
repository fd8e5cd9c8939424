"""The spectrum of the sample against that of Sigma (Shang, Figure 1.1 and Theorem 4)."""

import numpy as np
import xarray as xr

from fsdlib.arrays import Array
from fsdlib.components import Index, Positive, component
from fsdlib.labelled import dataset, variable
from fsdlib.linalg import factorize
from fsdlib.problems.base import Problem


@component("decomposition")
def gram_spectrum(
    problem: Problem, X: Array, k: Index = 0, t: Positive | None = None
) -> xr.Dataset:
    """The top min(n, p) eigenvalues of X'X/n and of Sigma, and the plateau Tr(Sigma_Jc)/n.

    Each is raised by 1/t if t is given. The edges are Marchenko and Pastur's, for a flat tail.
    """
    n, modes, shift = len(X), problem.modes, 0.0 if t is None else 1 / t
    rank = np.arange(1, min(X.shape) + 1)
    sample = np.sort(factorize(X, np.inf).eigenvalues)[::-1]
    sample = np.pad(sample, (0, len(rank) - len(sample)))
    height = modes.tail_sum(modes.multiplicity * modes.variance, k) / n
    spread = np.sqrt(max(n - k, 0) / max(modes.p - k, 1))
    return dataset(
        {
            "sample_eigenvalue": variable(sample + shift, "eigenvalue of X'X/n + 1/t", "rank"),
            "population_eigenvalue": variable(
                modes.eigenvalue(rank) + shift, "eigenvalue of Sigma + 1/t", "rank"
            ),
            "in_tail": variable(rank > k, "whether the rank is past k", "rank"),
            "plateau": variable(height + shift, "Tr(Sigma_Jc)/n + 1/t"),
            "lower_edge": variable(height * (1 - spread) ** 2 + shift, "lower edge of the bulk"),
            "upper_edge": variable(height * (1 + spread) ** 2 + shift, "upper edge of the bulk"),
        },
        rank=rank,
    )
