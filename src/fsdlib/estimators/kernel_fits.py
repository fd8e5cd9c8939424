"""Fits of a kernel problem for the workflow. They store dual coefficients, one for each point."""

import numpy as np
import xarray as xr

from fsdlib.components import Grid, GridFromZero, component
from fsdlib.core.arrays import Array, tuning_grid
from fsdlib.core.labelled import variable
from fsdlib.estimators.kernel import kernel_path
from fsdlib.estimators.spectral import path_dataset
from fsdlib.filters import Filters, as_filters
from fsdlib.problems.kernel.base import KernelProblem, check_kernel_problem, penalty_grid


@component("fit", precheck=check_kernel_problem)
def kernel_spectral(
    problem: KernelProblem, X: Array, y: Array, filter: Filters, t: Grid
) -> xr.Dataset:
    """Spectral methods on the kernel matrix, along a grid of t."""
    path = kernel_path(problem.matrix(X), y, list(as_filters(filter).values()), t=t)
    return path_dataset(filter, tuning_grid(t), dual=(path, "weight of K(., X_i)"))


@component("fit", precheck=check_kernel_problem)
def kernel_ridge(problem: KernelProblem, X: Array, y: Array, lam: GridFromZero) -> xr.Dataset:
    """Kernel ridge regression (2.1), along a grid of its penalty lambda = n/t."""
    lam = penalty_grid(lam)
    with np.errstate(divide="ignore"):
        fit = kernel_spectral(problem, X, y, "ridge", len(X) / lam)
    return fit.rename(t="lam").assign_coords(lam=variable(lam, "penalty lambda", "lam"))
