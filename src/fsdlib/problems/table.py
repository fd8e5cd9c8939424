"""The `dataset` problem: a user's table, or one bundled with scikit-learn, as a population."""

import re
from itertools import combinations_with_replacement
from math import comb
from pathlib import Path
from typing import Any, Literal

import numpy as np

from fsdlib.components import Count, Index, InputFile, component
from fsdlib.core.arrays import Array
from fsdlib.core.linalg import factorize
from fsdlib.core.standardise import Standardiser, drop_mean, restore_mean
from fsdlib.errors import InputError
from fsdlib.problems.pool import Pool
from fsdlib.tables.cells import Layout


@component("problem")
def dataset(
    path: InputFile | None = None,
    target: str | None = None,
    bundled: Literal["digits", "diabetes"] | None = None,
    positive: list[float] | None = None,
    scale: bool = False,
    degree: Count = 1,
    relu_features: Index = 0,
    normalise: bool = True,
    drop: list[str] | None = None,
    one_hot: list[str] | None = None,
    missing: Literal["refuse", "drop"] = "refuse",
    delimiter: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    skip_row: list[Count] | None = None,
    max_memory: float | None = None,
) -> Pool:
    """A table as the population: samples are its rows, drawn with replacement.

    Give `path` and `target`, or `bundled`. `positive` lists the target's values that become +1,
    and the others become -1. The centred columns get variance 1 with `scale`; then come all their
    products up to `degree`, or that many fixed random `relu_features`. `normalise` picks units in
    which sigma_1 and the target's variance are 1. The other keys are those of `fsd analyze`.
    """
    layout = Layout(delimiter, decimal, encoding, sheet, skip_row or (), max_memory)
    if path is not None and target is not None and bundled is None:
        X, y = _from_file(Path(path), target, drop or (), one_hot or (), missing, layout)
    elif bundled is not None and not (path or target or drop or one_hot):
        from sklearn import datasets

        X, y = getattr(datasets, f"load_{bundled}")(return_X_y=True)
    else:
        raise InputError("give either path and target, or bundled")
    if positive is not None:
        y = np.where(np.isin(y, positive), 1.0, -1.0)
        if np.ptp(y) == 0:
            raise InputError("positive must list some of the target's values, but not all")
    if degree > 1 and relu_features:
        raise InputError("give at most one of degree and relu_features")
    X = Standardiser(X, scale=scale)(X)
    layout.check_fits(len(X), relu_features or comb(X.shape[1] + degree, degree))
    X = _random_relu(X, relu_features) if relu_features else _monomials(X, degree)
    factors = factorize(drop_mean(Standardiser(X)(X)), np.inf)
    eigenvalues = factors.eigenvalues * (len(X) - 1) / len(X)
    if normalise:
        eigenvalues, y = eigenvalues / eigenvalues.max(), y / y.std()
    return Pool(restore_mean(factors.label_directions()), eigenvalues, y)


def _from_file(*arguments: Any) -> tuple[Array, Array]:
    from fsdlib.tables.table import read_table

    try:
        table = read_table(*arguments)
    except InputError as error:  # the reader names options, which here are keys
        as_keys = re.sub(r"--([a-z][a-z-]+)", lambda m: m[1].replace("-", "_") + ":", str(error))
        raise InputError(as_keys.replace("::", ":")) from None
    return table.X, table.y


def _monomials(X: Array, degree: int) -> Array:
    columns = range(X.shape[1])
    higher = (
        X[:, list(factors)].prod(axis=1)
        for order in range(2, degree + 1)
        for factors in combinations_with_replacement(columns, order)
    )
    return np.column_stack([X, *higher])


def _random_relu(X: Array, count: int) -> Array:
    return np.maximum(X @ np.random.default_rng(0).standard_normal((X.shape[1], count)), 0)
