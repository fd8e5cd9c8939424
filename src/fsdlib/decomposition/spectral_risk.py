"""The split of a spectral method's risk, for sweeps whose coefficients are too many to store."""

import xarray as xr

from fsdlib.components import Grid, Index, Positive, component
from fsdlib.decomposition.regression import decompose, estimation_dimension
from fsdlib.estimators.spectral import spectral_moments
from fsdlib.filters import Filters
from fsdlib.problems.base import Draw
from fsdlib.problems.linear import LinearProblem


@component("decomposition")
def spectral_risk(
    problem: LinearProblem,
    draw: Draw,
    filter: Filters,
    t: Grid,
    k: Index | None = None,
    b: Positive = 0.5,
) -> xr.Dataset:
    """The fit `spectral_moments` and its split in one step, at k or else at k*(t)."""
    fit = spectral_moments(problem, draw, filter, t)
    head = xr.DataArray(estimation_dimension(problem, t, b), dims="t") if k is None else k
    return decompose(problem, fit["coef"], head, coef_variance=fit["coef_variance"])
