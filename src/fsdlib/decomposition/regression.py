"""The split of the risk over V_J and V_Jc (Shang, Definition 8, (1.10) and (1.11))."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from fsdlib.components import Grid
from fsdlib.core.arrays import Array, finite_array, positive, real_array, tuning_grid
from fsdlib.core.labelled import variable
from fsdlib.errors import InputError
from fsdlib.problems.base import Problem
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.linear_model import CorrelatedProblem

Parts = dict[str, Any]
Splittable = LinearProblem | CorrelatedProblem

WITH_RESIDUAL = ("risk", "free_risk", "free_signal")
LONG_NAMES = {
    "k": "dimension of V_J",
    "risk": "squared Sigma-norm of the error",
    "estimation_risk": "risk on V_J",
    "free_risk": "risk on V_Jc",
    "free_energy": "squared Sigma-norm of the estimate on V_Jc",
    "free_signal": "squared Sigma-norm of the signal on V_Jc",
    "split_bound": "right side of (1.11) for this split",
    "bias": "risk of the mean estimate",
    "variance": "risk due to the noise",
    "bias_J": "bias on V_J",
    "bias_Jc": "bias on V_Jc",
    "variance_J": "variance on V_J",
    "variance_Jc": "variance on V_Jc",
}


def estimation_dimension(problem: Problem, t: Grid, b: float = 0.5) -> NDArray[np.int64]:
    """k* = #{j: sigma_j > b/t} for each t: Shang's (3.5), corrected to allow k* = 0."""
    return problem.modes.count_above(positive("b", b) / tuning_grid(t)).astype(np.int64)


def decompose(
    problem: Splittable,
    coef: ArrayLike | xr.DataArray,
    k: ArrayLike | xr.DataArray | None = None,
    *,
    coordinates: ArrayLike | None = None,
    basis: ArrayLike | None = None,
    complement: Literal["euclidean", "sigma"] = "euclidean",
    coef_variance: ArrayLike | None = None,
) -> xr.Dataset:
    """Split the risk of `coef`, of shape (..., p), over V_J and V_Jc. All results are squared.

    V_J is given by one of:

    - `k`: the top k eigendirections; one number, or one for each fit;
    - `coordinates`: these columns of X, as indices from 0 or as a mask;
    - `basis`: the span of the columns of a (p, k) matrix. V_Jc is its Euclidean complement, or
      with `complement="sigma"` the one orthogonal in L2, for which (1.10) is an equality.

    If `coef` is a mean over the noise, `coef_variance` adds each coefficient's variance, and the
    result also has the bias and the variance on each subspace.

    A problem with correlated columns takes `coef` in its own coordinates. If its regression
    function is not linear, the risk is the distance to that function, and the part that no
    coefficient reaches counts as signal on V_Jc.
    """
    if sum(choice is not None for choice in (k, coordinates, basis)) != 1:
        raise InputError("give exactly one of k, coordinates and basis")
    fits = as_fits(coef)
    width = len(true_coef(problem, fits.shape[-1]))
    if coef_variance is not None and basis is not None:
        raise InputError("coef_variance cannot be split along a basis")
    if basis is not None:
        parts = _along_basis(problem, fits.values, basis, complement)
    elif k is not None:
        sizes = finite_array("k", for_each_fit(fits, k))
        check_dimensions(problem, sizes, width)
        sigma, beta, rotated = _in_eigenbasis(problem, fits.values, coef_variance)
        in_head = _ranks(sigma) < sizes[..., None]
        parts = _along_axes(problem, sigma, beta, rotated, in_head, coef_variance)
    else:
        in_head = _mask(problem, width, coordinates)
        if isinstance(problem, CorrelatedProblem) and coef_variance is None:
            parts = _projected(problem, fits.values, lambda v: v * in_head) | {"k": in_head.sum()}
        else:
            axes = _in_eigenbasis(problem, fits.values, coef_variance)
            parts = _along_axes(problem, *axes, in_head, coef_variance)
    if isinstance(problem, CorrelatedProblem):
        parts |= {name: parts[name] + problem.residual for name in WITH_RESIDUAL}
    return split_dataset(fits, parts)


def _along_axes(
    problem: Splittable,
    sigma: Array,
    beta: Array,
    coef: Array,
    in_head: NDArray[np.bool_],
    coef_variance: ArrayLike | None,
) -> Parts:
    head, tail = sigma * in_head, sigma * ~in_head
    error = (coef - beta) ** 2
    parts = {
        "k": np.where(in_head.all(axis=-1), problem.p, in_head.sum(axis=-1)),
        "estimation_risk": np.vecdot(error, head),
        "free_risk": np.vecdot(error, tail),
        "free_energy": np.vecdot(coef**2, tail),
        "free_signal": np.vecdot(beta**2, tail),
    }
    if coef_variance is not None:
        parts = _with_noise(parts, real_array("coef_variance", coef_variance), head, tail)
    return {"risk": parts["estimation_risk"] + parts["free_risk"], **parts}


def best_split(
    problem: Splittable,
    coef: ArrayLike | xr.DataArray,
    *,
    slack: float = 0.0,
    coef_variance: ArrayLike | None = None,
) -> xr.Dataset:
    """The decomposition along the fewest top eigendirections that make (1.11) smallest.

    Since 2(a - b)^2 <= 4a^2 + 4b^2, moving a direction into V_J never raises (1.11) once the
    estimate is known, so the whole space always attains the minimum. A positive `slack` asks the
    more telling question: the least k whose bound is within a factor 1 + slack of it.
    """
    fits = as_fits(coef)
    true_coef(problem, fits.shape[-1])
    sigma, beta, rotated = _in_eigenbasis(problem, fits.values, coef_variance)
    noise = 0.0 if coef_variance is None else real_array("coef_variance", coef_variance)
    order = np.argsort(-sigma, kind="stable")
    least = 2 * np.vecdot((rotated - beta) ** 2 + noise, sigma)
    cost_of_leaving_free = (2 * sigma * ((rotated + beta) ** 2 + noise))[..., order]
    excess = np.cumsum(cost_of_leaving_free[..., ::-1], axis=-1)
    k = np.sum(excess > positive("slack", slack, or_zero=True) * least[..., None], axis=-1)
    k = np.where(k > explicit_columns(problem), problem.p, k)
    return decompose(problem, fits, k, coef_variance=coef_variance)


def as_fits(coef: ArrayLike | xr.DataArray, name: str = "coef") -> xr.DataArray:
    """Coefficients with labelled dimensions, the last of which runs along one fit."""
    if isinstance(coef, xr.DataArray):
        return coef.transpose(..., "coordinate") if "coordinate" in coef.dims else coef
    values = finite_array(name, coef)
    if values.ndim == 0:
        raise InputError(f"{name} must be a vector, or an array of vectors")
    leading = ["fit"] if values.ndim == 2 else [f"fit_{i}" for i in range(values.ndim - 1)]
    coords = {dim: np.arange(size) for dim, size in zip(leading, values.shape, strict=False)}
    return xr.DataArray(values, coords, [*leading, "coordinate"])


def explicit_columns(problem: Problem) -> int:
    """The number of columns of a design that are coordinates of feature space."""
    if isinstance(problem, CorrelatedProblem):
        return problem.p
    if not hasattr(problem, "explicit_columns"):
        raise InputError(f"problem: a {type(problem).__name__} has no coordinates to split along")
    return problem.explicit_columns


def true_coef(problem: Splittable, width: int) -> Array:
    """beta*, for fits with this many coefficients."""
    if not isinstance(problem, CorrelatedProblem):
        explicit_columns(problem)
        return problem.columns(width)[1]
    if width != problem.p:
        raise InputError(f"coef has {width} coordinates but the problem has {problem.p}")
    return problem.beta


def _in_eigenbasis(
    problem: Splittable, coef: Array, coef_variance: ArrayLike | None
) -> tuple[Array, Array, Array]:
    """Sigma's eigenvalues, and beta* and the fits along its eigenvectors."""
    if not isinstance(problem, CorrelatedProblem):
        return *problem.columns(coef.shape[-1]), coef
    if coef_variance is not None:
        raise InputError("coef_variance needs uncorrelated columns: fit with spectral instead")
    sigma, vectors = problem.eigen
    return sigma, problem.beta @ vectors, coef @ vectors


def _ranks(sigma: Array) -> NDArray[np.intp]:
    return np.argsort(np.argsort(-sigma, kind="stable"), kind="stable")


def for_each_fit(fits: xr.DataArray, k: ArrayLike | xr.DataArray) -> Array:
    """k in a shape that broadcasts to one number for each fit."""
    if isinstance(k, xr.DataArray):
        k = k.variable.set_dims(fits.dims[:-1]).values
    sizes = real_array("k", k)
    shape = fits.shape[:-1]
    if sizes.ndim > len(shape) or any(
        mine not in (1, theirs)
        for mine, theirs in zip(sizes.shape[::-1], shape[::-1], strict=False)
    ):
        raise InputError(f"k has shape {sizes.shape}, but coef holds fits of shape {shape}")
    return sizes


def check_dimensions(problem: Splittable, k: Array, width: int) -> None:
    explicit = explicit_columns(problem)
    wrong = (k < 0) | (k > problem.p) | (k % 1 != 0)
    if wrong.any():
        raise InputError(f"k must be a whole number from 0 to p = {problem.p}, got {k[wrong][0]:g}")
    if width < problem.p and ((k > explicit) & (k < problem.p)).any():
        raise InputError(f"k cuts through the Bartlett tail: it must be at most {explicit}, or p")


def _mask(problem: Splittable, width: int, coordinates: ArrayLike | None) -> NDArray[np.bool_]:
    chosen = np.asarray(coordinates)
    if chosen.dtype == bool and chosen.shape == (width,):
        chosen = np.flatnonzero(chosen)
    limit = width if width == problem.p else explicit_columns(problem)
    if chosen.size and (chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= limit):
        raise InputError(f"coordinates must be a mask, or whole numbers from 0 to {limit - 1}")
    return np.isin(np.arange(width), chosen)


def _with_noise(parts: Parts, coef_variance: Array, head: Array, tail: Array) -> Parts:
    bias_J, bias_Jc = parts["estimation_risk"], parts["free_risk"]
    variance_J, variance_Jc = np.vecdot(coef_variance, head), np.vecdot(coef_variance, tail)
    return parts | {
        "estimation_risk": bias_J + variance_J,
        "free_risk": bias_Jc + variance_Jc,
        "free_energy": parts["free_energy"] + variance_Jc,
        "bias": bias_J + bias_Jc,
        "variance": variance_J + variance_Jc,
        "bias_J": bias_J,
        "bias_Jc": bias_Jc,
        "variance_J": variance_J,
        "variance_Jc": variance_Jc,
    }


def _along_basis(problem: Splittable, coef: Array, basis: ArrayLike, complement: str) -> Parts:
    if complement not in ("euclidean", "sigma"):
        raise InputError(f"complement must be 'euclidean' or 'sigma', got {complement!r}")
    width = coef.shape[-1]
    span = finite_array("basis", basis, ndim=(1, 2))
    span = span.reshape(len(span), -1)
    if len(span) != width:
        raise InputError(f"basis has {len(span)} rows but coef has {width} coordinates")
    if width < problem.p and span[explicit_columns(problem) :].any():
        raise InputError("basis reaches into the Bartlett tail, where only norms keep their law")
    lengths = np.linalg.norm(span, axis=0)
    span = span / np.where(lengths > 0, lengths, 1)
    metric = _root(problem, width) if complement == "sigma" else np.asarray
    weights = np.linalg.pinv(metric(span.T))
    parts = _projected(problem, coef, lambda vectors: metric(vectors) @ weights @ span.T)
    return {"k": np.linalg.matrix_rank(span), **parts}


def _root(problem: Splittable, width: int) -> Callable[[Array], Array]:
    """A linear map whose Euclidean norm is the Sigma-norm."""
    if isinstance(problem, CorrelatedProblem):
        return problem.root
    scales = np.sqrt(problem.columns(width)[0])
    return lambda vectors: vectors * scales


def _projected(problem: Splittable, coef: Array, head: Callable[[Array], Array]) -> Parts:
    """The parts of the risk, where `head` projects on V_J along V_Jc."""
    root, beta = _root(problem, coef.shape[-1]), true_coef(problem, coef.shape[-1])
    error = coef - beta
    vectors = {
        "risk": error,
        "estimation_risk": head(error),
        "free_risk": error - head(error),
        "free_energy": coef - head(coef),
        "free_signal": beta - head(beta),
    }
    return {name: np.sum(root(vector) ** 2, axis=-1) for name, vector in vectors.items()}


def split_dataset(fits: xr.DataArray, parts: Parts) -> xr.Dataset:
    """The parts of the risk of each fit, with the right side of (1.11)."""
    bound = 2 * parts["estimation_risk"] + 4 * parts["free_energy"] + 4 * parts["free_signal"]
    dims, shape = fits.dims[:-1], fits.shape[:-1]
    variables = {
        name: variable(np.broadcast_to(values, shape).copy(), LONG_NAMES[name], dims)
        for name, values in (parts | {"split_bound": bound}).items()
    }
    return xr.Dataset(variables, {dim: fits[dim].variable for dim in dims if dim in fits.coords})
