"""A table as the population, so that a risk and its split are known exactly."""

from collections.abc import Sequence
from math import comb
from pathlib import Path
from typing import Literal

import numpy as np

from fsdlib.components import Count, Index, InputFile, component
from fsdlib.core.arrays import Array
from fsdlib.core.linalg import factorize
from fsdlib.core.standardise import Standardiser, drop_mean, restore_mean
from fsdlib.errors import InputError
from fsdlib.problems.base import Draw
from fsdlib.problems.hidden_layer import HiddenLayer
from fsdlib.problems.linear import LinearProblem
from fsdlib.tables.cells import Layout, Wanted, listed, options_as_keys


class Pool(LinearProblem):
    """The uniform law on a table's centred rows, written in the eigenbasis of their covariance.

    The signal is least squares on all rows and the noise is its residual, which is uncorrelated
    with the features but not independent of them. So the risk of a fit is its mean squared error
    over the table, less that of least squares. `directions` are the left singular vectors.
    """

    def __init__(self, directions: Array, eigenvalues: Array, y: Array) -> None:
        order = np.argsort(-eigenvalues)
        directions, lengths = directions[:, order], np.sqrt(len(y) * eigenvalues[order])
        self.X, self.y = directions * lengths, y - y.mean()
        signal = self.y @ directions / lengths
        super().__init__(eigenvalues[order], signal, float(np.std(self.y - self.X @ signal)))
        self.design = None  # the whitened columns are uncorrelated, but not independent

    @classmethod
    def of(cls, X: Array, y: Array, normalise: bool = False) -> "Pool":
        """`normalise` picks units in which sigma_1 and the target's variance are 1."""
        factors = factorize(drop_mean(Standardiser(X)(X)), np.inf)
        eigenvalues = factors.eigenvalues * (len(X) - 1) / len(X)
        if normalise:
            eigenvalues, y = eigenvalues / eigenvalues.max(), y / y.std()
        return cls(restore_mean(factors.label_directions()), eigenvalues, y)

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        rows = rng.integers(len(self.y), size=n)
        return Draw(self.X[rows], self.y[rows])


@component("problem", "dataset")
def table_problem(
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
    na: list[str] | None = None,
    spelling: Literal["merge", "keep"] | None = None,
) -> Pool:
    """A table as the population: samples are its rows, drawn with replacement.

    Give `path` and `target`, or `bundled`. `positive` lists the target's values that become +1,
    and the others become -1. The centred columns get variance 1 with `scale`; then come all their
    products up to `degree`, or that many fixed random `relu_features`. `normalise` picks units in
    which sigma_1 and the target's variance are 1. The other keys are those of `fsd analyze`.
    """
    layout = Layout(
        delimiter, decimal, encoding, sheet, skip_row or (), max_memory, na or (), spelling
    )
    if path is not None and target is not None and bundled is None:
        with options_as_keys():
            X, y = read_table(Path(path), target, drop or (), one_hot or (), missing, layout)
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
    if relu_features:
        rng, shape = np.random.default_rng(0), (X.shape[1], relu_features)
        # This spread cancels the layer's 1/sqrt(width), so the units have standard normal weights.
        X = HiddenLayer.random(rng, shape, weight_std=relu_features**0.5, bias_std=0)(X)
    return Pool.of(_monomials(X, degree) if degree > 1 else X, y, normalise)


def read_table(
    path: Path,
    target: str,
    drop: Sequence[str],
    one_hot: Sequence[str],
    missing: str,
    layout: Layout,
) -> tuple[Array, Array]:
    """The features and the target, of which two words become -1 and +1."""
    from fsdlib.tables import formats, table

    with formats.about(path):
        cells = formats.read_cells(path, layout, Wanted([target]))
        wanted = cells.find_one(target, "--target")
        categories = formats.named(cells, one_hot, "--one-hot")
        columns = formats.columns_in_use(cells, drop, [wanted, *categories])
        columns = [column for column in columns if column != wanted]
        remedy = "give --missing drop to leave those rows out, or --drop for the column"
        needed, numeric = [wanted, *columns], {*columns} - categories
        table.clean(cells, numeric, needed, None if missing == "drop" else remedy)
        X = table.encode(cells, columns, categories, layout, kernel=False)[0]
        y, words = table.target_values(cells, wanted, layout)
        if words and cells.text.get(wanted) is None:  # truth values, or numbered categories
            return X, cells.values[:, wanted]
        if len(words) > 2:
            raise InputError(
                f"--target must hold numbers or exactly two words, not {listed(words)}"
            )
    return X, 2 * y - 1 if words else y


def _monomials(X: Array, degree: int) -> Array:
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures(degree, include_bias=False).fit_transform(X)
