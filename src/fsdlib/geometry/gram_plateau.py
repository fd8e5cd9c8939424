"""Where the sample's eigenvalues should lie (Shang, Figure 1.1 and Theorem 4)."""

import numpy as np
import xarray as xr

from fsdlib.components import Index, NonNegative, component
from fsdlib.core.labelled import dataset, variable
from fsdlib.problems.base import Problem


@component("bounds")
def gram_plateau(problem: Problem, n: int, k: Index = 0, shift: NonNegative = 0.0) -> xr.Dataset:
    """The top eigenvalues of Sigma and the plateau Tr(Sigma_Jc)/n, all raised by `shift`.

    The edges of the bulk are Marchenko and Pastur's, which hold for a flat tail.
    """
    modes = problem.modes
    rank = np.arange(1, int(min(n, modes.p)) + 1)
    height = (modes.tail_sum(modes.multiplicity * modes.variance, k) + modes.truncated_trace) / n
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
