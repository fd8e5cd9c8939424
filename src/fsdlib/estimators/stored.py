"""A fit as the workflow stores it."""

from collections.abc import Callable

import numpy as np
import xarray as xr

from fsdlib.core.fits import Solution
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InfeasibleError


def fit_dataset(solve: Callable[[], Solution], width: int) -> xr.Dataset:
    """A solution as the fit stage stores it. An infeasible draw is kept, and flagged."""
    try:
        fit, solved = solve(), True
    except InfeasibleError:
        fit, solved = Solution(np.full(width, np.nan), np.nan, np.empty(0), np.nan), False
    variables = {
        "coef": variable(fit.coef, "fitted coefficient", "coordinate"),
        "gap": variable(fit.gap, "relative duality gap"),
        "residual": variable(fit.residual, "relative miss of the constraints"),
        "solved": variable(solved, "whether the constraints can be met"),
    }
    return dataset(variables, coordinate=np.arange(1, width + 1))
