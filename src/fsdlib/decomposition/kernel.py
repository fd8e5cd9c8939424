"""The exact risk of a kernel estimate, split over the top k eigenfunctions and the others."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Index, Positive, component
from fsdlib.core.arrays import Array, real_array
from fsdlib.decomposition.regression import as_fits, for_each_fit, split_dataset
from fsdlib.errors import ConvergenceError, InputError
from fsdlib.problems.kernel.base import KernelProblem, check_kernel_problem


def kernel_decompose(
    problem: KernelProblem,
    X: ArrayLike,
    dual: ArrayLike | xr.DataArray,
    k: ArrayLike | xr.DataArray,
) -> xr.Dataset:
    """Split the risk of sum_i dual_i K(., X_i), for `dual` of shape (..., n), as `decompose` does.

    V_J is spanned by the top k eigenfunctions; give one k, or one for each fit. It must hold whole
    degrees, so k is one of `problem.modes.edges`, or inf for the whole RKHS. The risk is the
    squared L2 distance to f*, and a part of f* outside the RKHS counts as signal on V_Jc.
    """
    check_kernel_problem(problem)
    X, fits = problem.points(X), as_fits(dual, "dual")
    if fits.shape[-1] != len(X):
        raise InputError(f"dual has {fits.shape[-1]} coefficients but X has {len(X)} rows")
    shape = fits.shape[:-1]
    sizes = np.broadcast_to(for_each_fit(fits, k), shape).ravel()
    groups, everything = _whole_degrees(problem, sizes), sizes == np.inf
    found = problem.degree_energies(
        X, fits.values.reshape(-1, len(X)), int(groups[~everything].max(initial=0))
    )

    degrees = found.error.shape[1]
    place = np.full(len(problem.eigenvalues), np.inf)
    place[problem.mode_degrees] = np.arange(len(problem.mode_degrees))
    free = place[:degrees] >= groups[:, None]
    free_beyond = found.beyond * ~everything
    risk = found.error.sum(axis=1) + found.beyond
    floor = 1e-10 * (np.sum(problem.target**2) + problem.noise_std**2)
    if (found.uncertainty > 0.01 * risk + floor).any():
        raise ConvergenceError(
            f"dual has entries of size {np.abs(fits.values).max():.0e}, at which rounding hides "
            "the risk: regularise more, or measure the risk on fresh points"
        )
    parts = {
        "risk": risk,
        "k": sizes,
        "estimation_risk": np.vecdot(found.error, ~free) + found.beyond * everything,
        "free_risk": np.vecdot(found.error, free) + free_beyond,
        "free_energy": np.vecdot(found.estimate, free) + free_beyond,
        "free_signal": free[:, : len(problem.target)] @ problem.target**2,
    }
    return split_dataset(fits, {name: part.reshape(shape) for name, part in parts.items()})


def _whole_degrees(problem: KernelProblem, k: Array) -> Array:
    """The number of groups of modes among the first k eigenfunctions."""
    edges = problem.modes.edges
    groups = np.minimum(np.searchsorted(edges, k), len(edges) - 1)
    wrong = np.flatnonzero((edges[groups] != k) & (k != np.inf))
    if len(wrong):
        near = edges[max(groups[wrong[0]] - 1, 0) :][:2]
        raise InputError(
            f"k must count whole degrees, as {near[0]:.0f} and {near[1]:.0f} do, "
            f"got {k[wrong[0]]:g}"
        )
    return groups


def _splits_degrees(problem: KernelProblem, k: int | None) -> None:
    check_kernel_problem(problem)
    _whole_degrees(problem, real_array("k", [k or 0]))


@component("decomposition", precheck=_splits_degrees)
def kernel_dimension(
    problem: KernelProblem, X: Array, fit: xr.Dataset, k: Index | None = None, b: Positive = 0.5
) -> xr.Dataset:
    """V_J is spanned by the top k eigenfunctions; by default the k*(t) of (3.5), with t = n/lam."""
    if "dual" not in fit:
        raise InputError("it needs dual coefficients, as kernel_ridge and kernel_spectral give")
    if k is not None:
        return kernel_decompose(problem, X, fit["dual"], k)
    penalty = fit["lam"] / len(X) if "lam" in fit.dims else 1 / fit["t"]
    sizes = penalty.copy(data=problem.modes.count_above(b * penalty.values))
    return kernel_decompose(problem, X, fit["dual"], sizes.where(penalty > 0, np.inf))
