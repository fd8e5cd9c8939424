"""The body Sigma_Jc^(1/2) B_q along a grid of q (Shang, Lemma 17)."""

import numpy as np
import xarray as xr

from fsdlib.components import Count, Grid, component
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.norms import exponents
from fsdlib.geometry.isomorphy import splits_for
from fsdlib.geometry.width import diameter, gaussian_width, width_bounds
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import blocks, from_one


@component("bounds", precheck=splits_for)
def free_body(problem: LinearProblem, at: list[Count], q: Grid) -> xr.Dataset:
    """Width, diameter and Dvoretzky dimension of Sigma_Jc^(1/2) B_q, with Lemma 17's bounds."""
    tail, grid = blocks(problem, coordinates=from_one(at)).tail, exponents(q)
    width, reach, bounds = (
        np.array([measure(tail, one) for one in grid])
        for measure in (gaussian_width, diameter, width_bounds)
    )
    return dataset(
        {
            "width": variable(width, "Gaussian mean width l_*", "q"),
            "width_low": variable(bounds[:, 0], "lower bound of Lemma 17", "q"),
            "width_high": variable(bounds[:, 1], "upper bound of Lemma 17", "q"),
            "diameter": variable(reach, "diameter of Sigma_Jc^(1/2) B_q", "q"),
            "d_star": variable((width / reach) ** 2, "Dvoretzky dimension d_*", "q"),
        },
        q=grid,
    )
