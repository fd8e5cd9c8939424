"""V_J for latent-factor regression, where it is not an eigenspace of Sigma."""

from typing import Literal

import xarray as xr

from fsdlib.components import component
from fsdlib.decomposition.regression import decompose
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem
from fsdlib.problems.latent import LatentFactorProblem


def _has_factors(problem: Problem) -> None:
    if not isinstance(problem, LatentFactorProblem):
        raise InputError(f"problem must have latent factors, but is a {type(problem).__name__}")


@component("decomposition", precheck=_has_factors)
def factor_subspace(
    problem: LatentFactorProblem,
    fit: xr.Dataset,
    span: Literal["signal_subspace", "loadings"] = "signal_subspace",
    complement: Literal["euclidean", "sigma"] = "euclidean",
) -> xr.Dataset:
    """V_J is Range(Sigma_W^-1 A), which holds beta*, or with `loadings` the thesis's Range(A)."""
    return decompose(
        problem,
        fit["coef"],
        basis=getattr(problem, span),
        complement=complement,
        coef_variance=fit.get("coef_variance"),
    )
