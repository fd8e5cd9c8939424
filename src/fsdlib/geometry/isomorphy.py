"""The geometry of a design on V_J and on V_Jc (Shang, Theorems 2 to 4, Propositions 13 and 17)."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Count, Grid, component
from fsdlib.core.arrays import Array, finite_array
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.norms import conjugate, exponents, lq_norm
from fsdlib.errors import InputError
from fsdlib.geometry.distortion import embedding_distortion
from fsdlib.geometry.width import gaussian_width, splits_for
from fsdlib.problems.base import Draw
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.subspace import blocks, from_one, splits_at


def design_isomorphy(
    problem: LinearProblem,
    X: ArrayLike,
    k: int | None = None,
    *,
    coordinates: ArrayLike | None = None,
) -> xr.Dataset:
    """Propositions 17 and 13 on one design. V_J is given as in `decompose`.

    `head_min` and `head_max` are the extremes of |X_J b| / (sqrt(n) |Sigma_J^(1/2) b|), of which
    Proposition 17 puts the first above 1/2. `upper_side` is the operator norm of
    Sigma_Jc^(1/2) X_Jc', and `upper_side_bound` is Proposition 13 with its constant set to 1.
    """
    split, X = blocks(problem, k, coordinates), design_of(problem, X)
    n, variances = len(X), problem.columns(X.shape[1])[0]
    real = split.head[split.head_variances > 0]
    whitened = np.linalg.svd(X[:, real] / np.sqrt(n * variances[real]), compute_uv=False)
    top = split.tail.values.max()
    variances[split.head] = 0
    weighted = X * (np.sqrt(variances) / top)
    gram = weighted @ weighted.T if n <= X.shape[1] else weighted.T @ weighted
    bound = lq_norm(split.tail.values, 2, split.tail.multiplicities) + np.sqrt(n) * top
    least, largest = (whitened[-1] * (len(real) <= n), whitened[0]) if len(real) else (1.0, 1.0)
    return dataset(
        {
            "head_min": variable(least, "least singular value of the whitened X_J/sqrt(n)"),
            "head_max": variable(largest, "largest singular value of the whitened X_J/sqrt(n)"),
            "upper_side": variable(
                top * np.sqrt(np.linalg.eigvalsh(gram)[-1]), "norm of Sigma_Jc^(1/2) X_Jc'"
            ),
            "upper_side_bound": variable(bound, "sqrt(Tr Sigma_Jc^2) + sqrt(n) |Sigma_Jc|"),
        }
    )


def design_of(problem: LinearProblem, X: ArrayLike) -> Array:
    X = finite_array("X", X, ndim=2)
    if X.shape[1] not in (problem.p, problem.width(len(X))):
        raise InputError(f"X has {X.shape[1]} columns but the problem has {problem.p}")
    return X


@component("decomposition", precheck=splits_at)
def isomorphy(problem: LinearProblem, X: Array, at: list[Count]) -> xr.Dataset:
    """The isomorphy on V_J (Proposition 17) and the upper side on V_Jc (Proposition 13)."""
    return design_isomorphy(problem, X, coordinates=from_one(at))


def _embeds(problem: LinearProblem, n: int, at: list[int], q: Grid) -> None:
    splits_for(problem, at, q)
    if problem.width(n) < problem.p and exponents(q) != [2]:
        raise InputError("a Bartlett design has the right distortion only at q = 2")


@component("decomposition", precheck=_embeds)
def distortion(
    problem: LinearProblem,
    draw: Draw,
    rng: np.random.Generator,
    at: list[Count],
    q: Grid,
    starts: Count = 4,
    steps: Count = 60,
) -> xr.Dataset:
    """The distortion of the embedding X_Jc' into l_q', as found by search and as certified."""
    split, grid = blocks(problem, coordinates=from_one(at)), exponents(q)
    free, rows = np.delete(draw.X, split.head, axis=1), []
    for one in grid:
        width = gaussian_width(split.tail, one)
        row = embedding_distortion(free, one, width, starts=starts, steps=steps, seed=rng)
        typical = lq_norm(free, conjugate(one)).mean() / width
        rows.append(
            {**row.variables, "row_norm": variable(typical, "mean row norm over the width")}
        )
    columns = {name: xr.Variable.concat([row[name] for row in rows], "q") for name in rows[0]}
    return dataset({str(name): column for name, column in columns.items()}, q=grid)
