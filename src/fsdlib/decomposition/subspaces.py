"""Choices of V_J for the workflow's decomposition stage."""

from typing import Any, Literal

import numpy as np
import xarray as xr

from fsdlib.components import Count, Index, NonNegative, Positive, component
from fsdlib.core.labelled import variable
from fsdlib.decomposition import regression as split
from fsdlib.decomposition.regression import Splittable, decompose
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem
from fsdlib.problems.latent import LatentFactorProblem


def _decompose(problem: Splittable, fit: xr.Dataset, **subspace: Any) -> xr.Dataset:
    split.explicit_columns(problem)  # refuses a kernel problem, whose fits have no coef
    return split.decompose(problem, fit["coef"], coef_variance=fit.get("coef_variance"), **subspace)


def _dimension_exists(problem: Splittable, n: int, k: int) -> None:
    split.check_dimensions(problem, np.array([k]), problem.width(n))


def _coordinates_exist(problem: Splittable, at: list[int]) -> None:
    columns = split.explicit_columns(problem)
    if max(at, default=0) > columns:
        raise InputError(f"at reaches coordinate {max(at)} of {columns}")


@component("decomposition", precheck=_dimension_exists)
def dimension(problem: Splittable, fit: xr.Dataset, k: Index) -> xr.Dataset:
    """V_J is spanned by the top k eigenvectors."""
    return _decompose(problem, fit, k=k)


@component("decomposition")
def estimation_dimension(problem: Splittable, fit: xr.Dataset, b: Positive = 0.5) -> xr.Dataset:
    """V_J is spanned by the top k*(t) eigenvectors, as in Shang's (3.5)."""
    k = split.estimation_dimension(problem, fit["t"].values, b)
    return _decompose(problem, fit, k=xr.DataArray(k, dims="t"))


@component("decomposition", precheck=_coordinates_exist)
def coordinates(problem: Splittable, fit: xr.Dataset, at: list[Count]) -> xr.Dataset:
    """V_J is spanned by the coordinates `at`, counted from 1."""
    return _decompose(problem, fit, coordinates=np.array(at, int) - 1)


@component("decomposition")
def basis(
    problem: Splittable,
    fit: xr.Dataset,
    vectors: list[list[float]],
    complement: Literal["euclidean", "sigma"] = "euclidean",
) -> xr.Dataset:
    """V_J is spanned by `vectors`, each given by its leading coordinates."""
    width = fit.sizes["coordinate"]
    columns = [np.pad(vector, (0, max(width - len(vector), 0))) for vector in vectors]
    return _decompose(problem, fit, basis=np.transpose(columns), complement=complement)


@component("decomposition")
def best_split(problem: Splittable, fit: xr.Dataset, slack: NonNegative = 0.1) -> xr.Dataset:
    """The smallest V_J of top eigenvectors whose (1.11) is within 1 + slack of the minimum."""
    return split.best_split(
        problem, fit["coef"], slack=slack, coef_variance=fit.get("coef_variance")
    )


@component("decomposition")
def learnt_share(problem: Splittable, fit: xr.Dataset, first: Count = 100) -> xr.Dataset:
    """The estimate over the true coefficient on the first coordinates: 1 once it is learnt."""
    coef = fit["coef"].isel(coordinate=slice(min(first, split.explicit_columns(problem))))
    beta = split.true_coef(problem, fit.sizes["coordinate"])[: coef.sizes["coordinate"]]
    share = coef.values / np.where(beta == 0, np.nan, beta)
    learnt = variable(share, "estimated over true coefficient", coef.dims)
    return xr.Dataset({"learnt": learnt}, coef.coords)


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
