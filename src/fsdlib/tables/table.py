"""Columns of numbers and of categories, as a matrix."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.standardise import varying_columns
from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, Layout, listed, plain, shown
from fsdlib.tables.formats import incomplete_rows, require_numbers

LEAST_ROWS = 4


@dataclass(frozen=True)
class Encoding:
    """The last `len(levels)` columns hold categories, each of which gets an indicator."""

    columns: list[str]
    levels: list[list[str]]
    ignore_case: bool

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
            codes = codes_of(cells, column, levels, self.ignore_case)[:, None]
            blocks.append(np.where(codes < 0, np.nan, codes == np.arange(len(levels))))
        X = np.hstack(blocks)
        X[np.isinf(X)] = np.nan
        return X


def levels_of(cells: Cells, column: int, layout: Layout) -> list[str]:
    found: dict[str, str] = {}
    for word in filter(None, dict.fromkeys(cells.words(column))):
        first = found.setdefault(word if layout.letter_case == "keep" else word.casefold(), word)
        if first != word and layout.letter_case is None:
            raise InputError(
                f"column '{cells.label(column)}' has '{shown(first)}' and '{shown(word)}'; give "
                "--letter-case ignore if they are one category, or --letter-case keep if two"
            )
    return sorted(found.values(), key=lambda word: (plain(word), word))


def codes_of(cells: Cells, column: int, levels: list[str], ignore_case: bool) -> np.ndarray:
    """The place of each row's category among `levels`: -1 if missing, and past the end if new."""
    key = str.casefold if ignore_case else str
    places = {key(level): i for i, level in enumerate(levels)} | {"": -1}
    return np.array([places.get(key(word), len(levels)) for word in cells.words(column)])


def drop_incomplete(cells: Cells, columns: Sequence[int], remedy: str | None) -> None:
    if (rows := incomplete_rows(cells, columns, remedy)).any():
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
    numeric = [column for column in columns if column not in categories]
    require_numbers(cells, numeric, "give --drop {}, or --one-hot {} if it holds categories")
    columns = sorted(columns, key=lambda column: column in categories)
    levels = [levels_of(cells, column, layout) for column in columns[len(numeric) :]]
    layout.check_fits(len(cells.rows), len(numeric) + sum(map(len, levels)), kernel)
    encoding = Encoding(list(map(cells.name, columns)), levels, layout.letter_case == "ignore")
    X = encoding.matrix(cells, columns)
    if not varying_columns(np.vstack([np.fmin.reduce(X), np.fmax.reduce(X)])).any():
        raise InputError("every feature is constant, so there is nothing to learn from")
    if not 1e-60 < np.nanmax(np.abs(X)) < 1e60:
        raise InputError("the features must have sizes from 1e-60 to 1e60")
    return X, encoding


def target_values(cells: Cells, column: int, layout: Layout) -> tuple[Array, list[str]]:
    """The numbers; or for a target of words their places in a list, and that list."""
    y, words = cells.values[:, column].copy(), []
    if column in cells.categorical | cells.truths or np.isnan(y).mean() > 0.5:
        words = levels_of(cells, column, layout)
        y = codes_of(cells, column, words, layout.letter_case == "ignore").astype(float)
    else:
        require_numbers(cells, [column], "", "--task classification")
    if np.ptp(y) == 0:
        first = shown(cells.words(column)[0])
        raise InputError(f"the target '{cells.label(column)}' is {first} in every row")
    if not 1e-60 < np.abs(y).max() < 1e60:
        raise InputError("the target must have sizes from 1e-60 to 1e60")
    return y, words
