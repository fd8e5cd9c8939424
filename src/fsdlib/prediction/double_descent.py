"""The exact mean risk of minimum-norm least squares under an isotropic Gaussian design."""

import numpy as np
import xarray as xr

from fsdlib.components import component
from fsdlib.core.arrays import whole
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem


def _is_isotropic(problem: Problem) -> None:
    if problem.modes.variance[0] != problem.modes.variance[-1]:
        raise InputError("problem: the closed form needs Sigma to be a multiple of the identity")


@component("bounds", precheck=_is_isotropic)
def isotropic_risk(problem: Problem, n: int) -> xr.Dataset:
    """Bias and variance at t = inf, from the mean of an inverse Wishart matrix.

    With noise the mean is infinite when p is within 1 of n.
    """
    _is_isotropic(problem)
    modes, n = problem.modes, whole("n", n)
    bias = modes.energy.sum() * max(1 - n / modes.p, 0)
    freedom, noise = abs(modes.p - n) - 1, modes.noise_std**2
    variance = noise * min(modes.p, n) / freedom if freedom > 0 else np.inf if noise else 0.0
    return dataset(
        {
            "risk": variable(bias + variance, "exact mean risk"),
            "bias": variable(bias, "exact mean bias"),
            "variance": variable(variance, "exact mean variance"),
            "finite": variable(variance < np.inf, "whether the mean is finite"),
        }
    )
