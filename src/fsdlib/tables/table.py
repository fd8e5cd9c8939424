"""A file of features and a target, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.standardise import varying_columns
from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, Layout, listed, plain, shown
from fsdlib.tables.formats import (
    about,
    columns_in_use,
    incomplete_rows,
    read_cells,
    require_numbers,
)
from fsdlib.tables.text import Wanted

LEAST_ROWS = 4


@dataclass(frozen=True)
class Table:
    """`classes` names the lower and the higher value of a target that has only two."""

    X: Array
    y: Array
    features: list[str]
    target: str
    classes: tuple[str, str] | None
    notes: list[str]


def read_table(
    path: Path,
    target: str,
    drop: Sequence[str] = (),
    one_hot: Sequence[str] = (),
    missing: str = "refuse",
    layout: Layout | None = None,
    kernel: bool = False,
) -> Table:
    """Read CSV, TSV, xlsx, npz or netCDF. A target of two words becomes -1 and +1.

    `kernel` says that an n-by-n matrix has to fit in memory too.
    """
    layout = layout or Layout()
    with about(path):
        cells = read_cells(path, layout, Wanted([target], kernel=kernel))
        wanted = _target_column(cells, target)
        categories = [column for name in one_hot for column in cells.find(name, "--one-hot")]
        columns = [i for i in columns_in_use(cells, drop, [wanted, *categories]) if i != wanted]
        if not columns:
            raise InputError(" ".join(["there is no column beside the target.", *cells.notes]))
        numeric = [column for column in columns if column not in categories]
        categories = [column for column in columns if column in categories]
        require_numbers(cells, numeric, "give --drop {}, or --one-hot {} if it holds categories")
        if not np.isnan(cells.values[:, wanted]).all():
            require_numbers(cells, [wanted], "")
        _drop_incomplete(cells, sorted([wanted, *columns]), missing)
        y, classes = _labels(cells, wanted)
        levels = [_levels(cells, column) for column in categories]
        layout.check_fits(len(y), len(numeric) + sum(len(names) for names, _ in levels), kernel)
        X = np.hstack([cells.values[:, numeric], *(np.eye(len(n))[at] for n, at in levels)])
        features = [cells.names[column] or cells.label(column) for column in numeric]
        for column, (names, _) in zip(categories, levels, strict=True):
            features += [f"{cells.names[column]}={name}" for name in names]
        if not varying_columns(X).any():
            raise InputError("every feature is constant, so there is nothing to learn from")
        if not 1e-60 < np.abs(X).max() < 1e60 or not 1e-60 < np.abs(y).max() < 1e60:
            raise InputError("the features and the target must have sizes from 1e-60 to 1e60")
    return Table(np.ascontiguousarray(X), y, features, cells.names[wanted], classes, cells.notes)


def _target_column(cells: Cells, target: str) -> int:
    first, *others = cells.find(target, "--target")
    if others:
        raise InputError(
            f"columns {listed([i + 1 for i in (first, *others)])} are all named like "
            f"'{shown(target)}'; spell --target exactly as one of them, or rename the others"
        )
    return first


def _drop_incomplete(cells: Cells, columns: list[int], missing: str) -> None:
    remedy = "give --missing drop to leave those rows out, or --drop for the column"
    rows = incomplete_rows(cells, columns, None if missing == "drop" else remedy)
    if rows.any():
        cells.notes.append(f"Left out for a missing value: row {listed(cells.rows[rows])}.")
        cells.keep_rows(~rows)
    if len(cells.rows) < LEAST_ROWS:
        raise InputError(f"it needs {LEAST_ROWS} complete rows or more, but has {len(cells.rows)}")


def _levels(cells: Cells, column: int) -> tuple[list[str], np.ndarray]:
    """A column's categories, whatever their letter case, and the one of each row."""
    text = cells.text.get(column, [""] * len(cells.rows))
    words = [word or f"{x:.15g}" for word, x in zip(text, cells.values[:, column], strict=True)]
    _, firsts, codes = np.unique(list(map(plain, words)), return_index=True, return_inverse=True)
    return [words[i] for i in firsts], codes


def _labels(cells: Cells, column: int) -> tuple[Array, tuple[str, str] | None]:
    y = cells.values[:, column].copy()
    if column in cells.text and np.isnan(y).all():
        names, codes = _levels(cells, column)
        if len(names) == 2:
            coding = f"{shown(names[0])} = -1 and {shown(names[1])} = +1"
            cells.notes.append(f"The target is coded as {coding}.")
            return 2.0 * codes - 1, (names[0], names[1])
        raise InputError(
            f"{cells.place(0, column)} holds text, and the column has {len(names):,} values "
            f"({listed(names)}); --target must hold numbers, or exactly two words"
        )
    values = np.unique(y)
    if len(values) == 1:
        raise InputError(f"the target '{cells.label(column)}' is {y[0]:g} in every row")
    return y, (f"{values[0]:g}", f"{values[1]:g}") if len(values) == 2 else None
