"""Columns of numbers and of categories, as a matrix."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.standardise import varying_columns
from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, Layout, listed, plain, shown
from fsdlib.tables.formats import IF_MISSING, incomplete_rows, require_numbers

LEAST_ROWS = 4


@dataclass(frozen=True)
class Encoding:
    """The last `len(levels)` columns hold categories, each of which gets an indicator."""

    columns: list[str]
    levels: list[list[str]]
    merged: bool

    @property
    def numeric(self) -> int:
        return len(self.columns) - len(self.levels)

    @property
    def features(self) -> list[str]:
        named = zip(self.columns[self.numeric :], self.levels, strict=True)
        return self.columns[: self.numeric] + [f"{a}={b}" for a, some in named for b in some]

    def matrix(self, cells: Cells, columns: Sequence[int]) -> Array:
        """NaN stands for what is missing."""
        blocks = [cells.values[:, columns[: self.numeric]]]
        for column, levels in zip(columns[self.numeric :], self.levels, strict=True):
            codes = codes_of(cells, column, levels, self.merged)[:, None]
            blocks.append(np.where(codes < 0, np.nan, codes == np.arange(len(levels))))
        X = np.ascontiguousarray(np.hstack(blocks))
        X[np.isinf(X)] = np.nan
        return X


def _spelling(word: str) -> str:
    return plain(word).rstrip(".") or word


def levels_of(cells: Cells, column: int, layout: Layout) -> list[str]:
    found: dict[str, str] = {}
    for word in filter(None, dict.fromkeys(cells.words(column))):
        first = found.setdefault(word if layout.spelling == "keep" else _spelling(word), word)
        if first != word and layout.spelling is None:
            raise InputError(
                f"column '{cells.label(column)}' has '{shown(first)}' and '{shown(word)}'; give "
                "--spelling merge if they are one category, or --spelling keep if they are two"
            )
    return sorted(found.values(), key=lambda word: (plain(word), word))


def codes_of(cells: Cells, column: int, levels: list[str], merged: bool) -> np.ndarray:
    """The place of each row's category among `levels`: -1 if missing, and past the end if new."""
    key = _spelling if merged else str
    places = {key(level): i for i, level in enumerate(levels)} | {"": -1}
    return np.array([places.get(key(word), len(levels)) for word in cells.words(column)])


def clean(cells: Cells, numeric: Collection[int], needed: list[int], remedy: str | None) -> None:
    """Refuse text among numbers, and leave out the rows that lack a needed value."""
    other_uses = "--drop {}, or --one-hot {} for categories"
    require_numbers(cells, sorted(numeric), f"give {other_uses}", [IF_MISSING, other_uses])
    if (rows := incomplete_rows(cells, sorted(needed), remedy)).any():
        cells.notes.append(f"Left out for a missing value: row {listed(cells.rows[rows])}.")
        cells.keep_rows(~rows)
    if len(cells.rows) < LEAST_ROWS:
        raise InputError(f"it needs {LEAST_ROWS} complete rows or more, but has {len(cells.rows)}")


def encode(
    cells: Cells, columns: Sequence[int], categories: Collection[int], layout: Layout, kernel: bool
) -> tuple[Array, Encoding]:
    """`kernel` says that an n-by-n matrix has to fit in memory too."""
    if not columns:
        raise InputError(" ".join(["there is no column beside the target.", *cells.notes]))
    columns = sorted(columns, key=lambda column: column in categories)
    levels = [levels_of(cells, column, layout) for column in columns if column in categories]
    encoding = Encoding(list(map(cells.name, columns)), levels, layout.spelling == "merge")
    layout.check_fits(len(cells.rows), len(encoding.features), kernel)
    X = encoding.matrix(cells, columns)
    if not varying_columns(np.vstack([np.fmin.reduce(X), np.fmax.reduce(X)])).any():
        raise InputError("every feature is constant, so there is nothing to learn from")
    if not 1e-60 < np.nanmax(np.abs(X)) < 1e60:
        raise InputError("the features must have sizes from 1e-60 to 1e60")
    return X, encoding


def target_values(
    cells: Cells, column: int, layout: Layout, or_else: Sequence[str] = ()
) -> tuple[Array, list[str]]:
    """The numbers; or for a target of words their places in a list, and that list.

    `or_else` are the caller's own remedies for a word among the numbers.
    """
    y, words = cells.values[:, column].copy(), []
    if column in cells.categorical | cells.truths or np.isnan(y).mean() > 0.5:
        words = levels_of(cells, column, layout)
        y = codes_of(cells, column, words, layout.spelling == "merge").astype(float)
    else:
        require_numbers(cells, [column], "", [IF_MISSING, *or_else])
    if np.ptp(y) == 0:
        first = shown(cells.words(column)[0])
        raise InputError(f"the target '{cells.label(column)}' is {first} in every row")
    if not 1e-60 < np.abs(y).max() < 1e60:
        raise InputError("the target must have sizes from 1e-60 to 1e60")
    return y, words
