"""Choosing a reader, and the checks that any use of the cells needs."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from fsdlib.errors import InputError
from fsdlib.tables.arrays import read_netcdf, read_npy, read_npz, read_parquet
from fsdlib.tables.cells import Cells, Layout, Wanted, listed, plain, shown
from fsdlib.tables.numbers import is_number
from fsdlib.tables.text import read_text
from fsdlib.tables.workbooks import read_workbook

READERS = {".xlsx": read_workbook, ".xlsm": read_workbook, ".npz": read_npz, ".npy": read_npy}
READERS |= {".parquet": read_parquet} | dict.fromkeys([".nc", ".nc4", ".netcdf"], read_netcdf)
UNREAD = (".xls", ".ods", ".feather", ".json", ".pkl", ".mat", ".h5", ".tar", ".zst")
_DAMAGE = (ValueError, LookupError, EOFError, SyntaxError, zipfile.BadZipFile, zlib.error)
IF_MISSING = "--na {word} if it means missing"
_INDEX_NAME = re.compile(r"index|idx|level0|#|row(names?|no|number)?|(row|sample|record|obs)?id")


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_cells(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise InputError(f"{suffix} is not read; save the table as CSV, xlsx or parquet")
    try:
        return READERS.get(suffix, read_text)(path.expanduser(), layout, wanted)
    except InputError:
        raise
    except (OSError, lzma.LZMAError, *_DAMAGE) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def columns_in_use(cells: Cells, drop: Sequence[str], keep: Sequence[int]) -> list[int]:
    """All but the empty columns, those to drop, and those that only label the rows."""
    dropped = named(cells, drop, "--drop")
    filled = cells.filled().any(axis=0)
    empty = [cells.names[i] for i in np.flatnonzero(~filled) if cells.names[i] and i not in dropped]
    if empty:
        cells.notes.append(f"Left out as empty: {listed(empty)}.")
    columns = [i for i in np.flatnonzero(filled).tolist() if i not in dropped]
    if not any(cells.names):
        return columns
    first = int(filled.argmax())
    index = [i for i in columns if i not in keep and _is_index(cells, i, i == first)]
    if index:
        cells.notes.append(f"Left out as an index: {listed([cells.label(i) for i in index])}.")
    return [i for i in columns if i not in index]


def named(cells: Cells, names: Sequence[str], option: str) -> set[int]:
    """The columns of these names, of whole stored arrays, or of names joined by commas."""
    found: set[int] = set()
    for name in names:
        block = {i for i, given in enumerate(cells.names) if given.startswith(f"{name}[")}
        if "," in name and plain(name) not in map(plain, cells.names):
            block = named(cells, [part.strip() for part in name.split(",")], option)
        found |= block if block and name not in cells.names else set(cells.find(name, option))
    return found


def _is_index(cells: Cells, column: int, first: bool) -> bool:
    name = plain(cells.names[column])
    if not name or name.startswith("unnamed:"):
        return first or name.startswith("unnamed:0")
    values = cells.values[:, column]
    if name in ("no", "no.", "nr", "nr."):  # NO is also a gas
        return bool(np.all(np.diff(values) == 1))
    return bool(_INDEX_NAME.fullmatch(name)) and (
        column in cells.text
        or (len(np.unique(values)) == len(values) and bool(np.all(values == np.floor(values))))
    )


def require_numbers(
    cells: Cells, columns: Sequence[int], remedy: str, or_else: Sequence[str] = ()
) -> None:
    """Refuse text. `remedy` is for a column full of it, and `or_else` for a stray word.

    In both, {} stands for the column's name and {word} for the text.
    """
    if not (text_columns := [column for column in columns if column in cells.text]):
        return
    column, others = text_columns[0], [cells.label(i) for i in text_columns[1:]]
    row = int(np.flatnonzero(cells.text[column] != "")[0])
    word = shown(cells.text[column][row])
    if is_number(word):
        remedy = "write all numbers with one decimal mark, and name it with --decimal"
    elif not np.isnan(cells.values[:, column]).all():
        remedy = ", or ".join([f"correct it, or give --skip-row {cells.rows[row]}", *or_else])
    blanks = {"{}": cells.label(column), "{word}": word}
    raise InputError(
        f"{cells.place(row, column)} holds the text '{word}'; "
        + re.sub(r"\{(word)?\}", lambda blank: f"'{blanks[blank[0]]}'", remedy)
        + (f". There is also text in {listed(others)}" if others else "")
    )


def incomplete_rows(cells: Cells, columns: Sequence[int], remedy: str | None) -> np.ndarray:
    """The rows in which a cell is missing or infinite. With a `remedy` to name, any is refused."""
    lacking = (~cells.filled() | np.isinf(cells.values))[:, columns]
    rows = lacking.sum(axis=1) > 0
    if remedy and rows.any():
        row = int(rows.argmax())
        column = columns[int(lacking[row].argmax())]
        raise InputError(
            f"{cells.place(row, column)} is "
            f"{'infinite' if np.isinf(cells.values[row, column]) else 'missing'} "
            f"({rows.sum():,} of {len(rows):,} rows lack a value); "
            + remedy.replace("{row}", str(cells.rows[row]))
        )
    return rows
