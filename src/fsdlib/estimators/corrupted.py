"""The minimum l2 interpolator under noise of a given norm and any direction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import GridFromZero, component
from fsdlib.core.arrays import finite_array, positive_vector
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import factorize
from fsdlib.errors import InputError, one_of
from fsdlib.problems.linear import LinearProblem

Corruption = Literal["constant", "gaussian", "cauchy", "adversarial"]
CORRUPTIONS = get_args(Corruption)


CORRUPTED = Gives("corruption noise_norm coordinate", coef="fitted coefficient")
CORRUPTED |= Gives("corruption noise_norm", distance="|coef - beta*|_2")


@component("fit", gives=CORRUPTED, rotation_invariant=True)
def corrupted_interpolant(
    problem: LinearProblem,
    X: ArrayLike,
    noise_norm: GridFromZero,
    corruption: Sequence[Corruption] = CORRUPTIONS,
    rng: Any = None,
) -> xr.Dataset:
    """Fit minimum-norm least squares to labels with noise of a chosen kind and norm.

    The labels are `X beta* + xi`, where xi replaces the problem's own noise.
    `l2_interpolator_bounds` bounds the error for every such xi.

    Parameters
    ----------
    problem : LinearProblem
        It gives Sigma and beta*.
    X : array of shape (n, p)
        A design drawn from it.
    noise_norm : float or array of shape (m,)
        The Euclidean norms to which xi is scaled.
    corruption : list of {"constant", "gaussian", "cauchy", "adversarial"}
        The directions of xi. The adversary sees X, takes the direction that the estimator amplifies
        most, and signs it so that it adds to the bias.
    rng : int or Generator, optional
        The seed of the random directions.

    Returns
    -------
    Dataset
        `coef` over `corruption`, `noise_norm` and `coordinate`, and its Euclidean `distance` to
        beta* over the first two.

    Examples
    --------
    >>> problem = fsd.LinearProblem([1, 1], signal=[1, 1])
    >>> fit = fsd.corrupted_interpolant(problem, np.diag([1, 0.1]), noise_norm=1)
    >>> fit.distance.sel(corruption=["constant", "adversarial"]).values.round(2).tolist()
    [[7.11], [10.0]]
    """
    X, rng = finite_array("X", X, ndim=2), np.random.default_rng(rng)
    norms = positive_vector("noise_norm", noise_norm, or_zero=True)
    kinds = [corruption] if isinstance(corruption, str) else list(corruption)
    if not kinds:
        raise InputError("corruption is empty")
    for kind in kinds:
        one_of("corruption", kind, CORRUPTIONS)
    n, width = X.shape
    if width != problem.width(n):
        raise InputError(f"X has {width} columns but the problem draws {problem.width(n)}")
    (sigma, beta), factors = problem.columns(width), factorize(X, np.inf)

    clean = factors.interpolate(X @ beta)
    directions = {
        "constant": np.ones(n),
        "gaussian": rng.standard_normal(n),
        "cauchy": rng.standard_cauchy(n),
    }
    if "adversarial" in kinds:
        response = factors.interpolate(np.eye(n)) * np.sqrt(sigma)
        worst = np.linalg.eigh(response @ response.T)[1][:, -1]
        adds_to_bias = worst @ response @ (np.sqrt(sigma) * (clean - beta)) >= 0
        directions["adversarial"] = worst if adds_to_bias else -worst
    units = np.array([directions[kind] / np.linalg.norm(directions[kind]) for kind in kinds])
    coef = clean + norms[:, None] * factors.interpolate(units)[:, None]
    return CORRUPTED.dataset(
        {"corruption": kinds, "noise_norm": norms, "coordinate": np.arange(width) + 1},
        coef=coef,
        distance=np.linalg.norm(coef - beta, axis=-1),
    )
