"""The minimum l_q-norm interpolant with the first-order effect of the noise cancelled."""

import numpy as np
import xarray as xr

from fsdlib.components import component
from fsdlib.core.labelled import variable
from fsdlib.core.norms import Exponent
from fsdlib.errors import InputError
from fsdlib.estimators.min_norm import min_norm
from fsdlib.problems.base import Draw


@component("fit", precheck=vars(min_norm)["precheck"])
def min_norm_antithetic(draw: Draw, q: Exponent = 2.0) -> xr.Dataset:
    """The mean and variance of the l_q interpolants for the noise and for its negative.

    The decomposition then gives the bias apart from the variance, and their sum is the mean of
    the two risks. The noise must be symmetric for that to be the estimator's own risk.
    """
    if draw.noise is None:
        raise InputError("min_norm_antithetic needs a problem whose noise is known; use min_norm")
    mirrored = Draw(draw.X, draw.y - 2 * draw.noise, -draw.noise, draw.compressed)
    one, other = min_norm(draw, q), min_norm(mirrored, q)
    coefs = np.array([one["coef"], other["coef"]])
    return one.assign(
        gap=np.maximum(one["gap"], other["gap"]),
        residual=np.maximum(one["residual"], other["residual"]),
        coef=variable(coefs.mean(axis=0), "mean coefficient over the two signs", "coordinate"),
        coef_variance=variable(coefs.var(axis=0), "its variance over them", "coordinate"),
        solved=variable(bool(one["solved"] & other["solved"]), "whether both can be solved"),
    )
