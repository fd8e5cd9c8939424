"""Delimited text and workbooks. The header is the row that names a wanted column."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd

from fsdlib.errors import InputError, choices
from fsdlib.tables.cells import Cells, Layout, listed, no_such_column, plain, shown
from fsdlib.tables.numbers import MISSING, Notation, is_number, notation_of

HEAD_LINES, HEAD_CHARACTERS, LONGEST_LINE = 200, 1_000_000, 100_000_000
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DAMAGED = re.compile(r"[-+]?inf(inity)?|#[A-Z/0]+[!?]|(\w+ )?\W*\d\S*( \w+)?", re.IGNORECASE)
XML_BYTES_PER_CELL = 15  # fewer than a cell takes, since the parser needs more memory than pandas


class Wanted(NamedTuple):
    """The header has one of `names`. With `optional`, bare numbers will do as well."""

    names: Sequence[str]
    optional: bool = False
    kernel: bool = False


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def width(self) -> int:
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1].strip()), 0)


def _header(rows: list[Row], wanted: Wanted) -> Row | None:
    """The widest row that has a wanted name, since a title may have it too."""
    names, best, previous = set(map(plain, wanted.names)), None, None
    for row in rows:
        wider = best is None or row.width >= best.width + (previous is not best)
        if wider and not names.isdisjoint(map(plain, row.cells)):
            best = row
        previous = row
    return best


def _bare_header(rows: list[Row]) -> Row | None:
    """An empty header, placed above the first row of numbers, be they damaged or missing."""
    first = None
    for row in rows:
        cells = [cell.strip() for cell in row.cells if cell.strip()]
        if all(map(is_number, cells)):
            return Row((first or row).number - 1, [""] * row.width)
        damaged = any(cell.lower() in MISSING or _DAMAGED.fullmatch(cell) for cell in cells)
        first = (first or row) if (damaged and len(cells) == 1) or is_number(cells[0]) else None
    return None


def _no_header(rows: list[Row], wanted: Wanted) -> InputError:
    if not rows:
        return InputError("it is empty")
    if wanted.optional:
        return InputError(f"no row names the column {wanted.names[0]}, and none has only numbers")
    widest = max(rows, key=lambda row: row.width)
    error = no_such_column("--target", wanted.names[0], [c.strip() for c in widest.cells if c])
    return InputError(f"{error}{' (or give --delimiter)' * (widest.width == 1)}")


def _sample(rows: list[Row], header: Row) -> Iterator[tuple[int, int, str]]:
    below = (row for row in rows if row.number > header.number)
    return ((row.number, i + 1, cell) for row in below for i, cell in enumerate(row.cells))


def read_text(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    try:
        with path.open(encoding=layout.encoding) as stream:
            return _read_stream(stream, path.stat().st_size, layout, wanted)
    except UnicodeError:
        raise InputError(
            f"it is not text in {layout.encoding.removesuffix('-sig')}; give --encoding, such as "
            "cp1252 for Excel's CSV or utf-16 for its Unicode text"
        ) from None


def _read_stream(stream: TextIO, size: int, layout: Layout, wanted: Wanted) -> Cells:
    lines: list[str] = []
    for line in islice(iter(lambda: stream.readline(LONGEST_LINE), ""), HEAD_LINES):
        lines.append(line)
        if len(lines) > 8 and sum(map(len, lines)) > HEAD_CHARACTERS:
            break
    delimiter, rows, header = _dialect(lines, layout, wanted)
    below = [row for row in rows if row.number > header.number]
    if not below:
        raise InputError(f"there are no rows below the header in row {header.number}")
    names = _with_row_labels(header, below)
    width = max(len(names), *(len(row.cells) for row in below))
    length = np.mean([len(lines[row.number - 1]) for row in below])
    layout.check_fits(size / length, width, wanted.kernel)
    notation = notation_of(_sample(rows, header), layout.decimal, delimiter)

    stream.seek(0)
    for _ in range(header.number):
        stream.readline()
    skipped = sorted({row - header.number - 1 for row in layout.skip_rows if row > header.number})
    try:
        frame = pd.read_csv(
            stream,
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(width),
            skiprows=skipped,
            decimal=notation.mark,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw", str(error)):
            raise _too_long(int(found[1]) + header.number) from None
        raise InputError(f"it cannot be parsed below row {header.number}: {error}") from None
    numbers = np.setdiff1d(np.arange(len(frame) + len(skipped)), skipped)[: len(frame)]
    frame.index = numbers + header.number + 1
    return _cells(
        frame, names, notation, [row for row in rows if row.number <= header.number][::-1]
    )


def _dialect(lines: list[str], layout: Layout, wanted: Wanted) -> tuple[str, list[Row], Row]:
    """The delimiter that gives the widest header, the first rows, and that header."""
    given = _DELIMITERS.get(layout.delimiter or "", layout.delimiter)
    if given is not None and (len(given) != 1 or given in '"\r\n'):
        raise InputError(f"--delimiter must be one character, tab or space, got '{shown(given)}'")
    splits = {delimiter: _split(lines, delimiter, layout) for delimiter in given or ";\t,| "}
    marked = [delimiter for delimiter in splits if given or delimiter != " "]
    attempts: list[tuple[Callable[[list[Row]], Row | None], list[str]]] = [
        (lambda rows: _header(rows, wanted), marked)
    ]
    # Spaces come last, for they would turn any title into a wide row.
    if not given and len({len(row.cells) for row in splits[" "][-3:]}) == 1:
        attempts.append((lambda rows: _header(_as_wide_as_last(rows), wanted), [" "]))
    if wanted.optional:
        comma_is_taken = not given and layout.decimal in (",", "comma")
        attempts.append((_bare_header, [d for d in splits if d != "," or not comma_is_taken]))
    for locate, delimiters in attempts:
        found = [(d, splits[d], header) for d in delimiters if (header := locate(splits[d]))]
        if found:
            return max(found, key=lambda one: len(one[2].cells))
    raise _no_header([row for delimiter in marked for row in splits[delimiter]], wanted)


def _as_wide_as_last(rows: list[Row]) -> list[Row]:
    return [row for row in rows if 0 <= rows[-1].width - row.width <= 1]


def _split(lines: list[str], delimiter: str, layout: Layout) -> list[Row]:
    """The rows that are not empty, each numbered by its last line."""
    tidy = (" ".join(line.split()) for line in lines) if delimiter == " " else lines
    reader, rows = csv.reader(tidy, delimiter=delimiter, skipinitialspace=True), []
    with suppress(csv.Error):  # the wrong delimiter makes a long line one oversized cell
        for cells in reader:
            if reader.line_num not in layout.skip_rows and any(map(str.strip, cells)):
                rows.append(Row(reader.line_num, cells))
    return rows


def _with_row_labels(header: Row, below: list[Row]) -> list[str]:
    """R's write.table leaves the column of row labels out of the header."""
    firsts = [row.cells[0] for row in below]
    labels = firsts == [str(i + 1) for i in range(len(below))] or not any(map(is_number, firsts))
    short = all(row.width == len(header.cells) + 1 for row in below)
    return ["", *header.cells] if short and labels else header.cells


def _too_long(row: int) -> InputError:
    return InputError(
        f"row {row} has more cells than the header; quote cells that hold the delimiter, or give "
        f"--delimiter or --skip-row {row}"
    )


def read_workbook(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    options: dict[str, Any] = {"header": None, "dtype": object, "keep_default_na": False}
    with zipfile.ZipFile(path) as archive:
        stored = sum(part.file_size for part in archive.infolist()) / XML_BYTES_PER_CELL
    layout.check_fits(1, stored, shape_known=False)
    with pd.ExcelFile(path, engine="openpyxl") as book:
        if layout.sheet is not None and layout.sheet not in book.sheet_names:
            raise InputError(f"--sheet is unknown: {choices(layout.sheet, book.sheet_names)}")
        heads = {
            sheet: _sheet_rows(pd.read_excel(book, sheet, nrows=50, **options), layout)
            for sheet in (book.sheet_names if layout.sheet is None else [layout.sheet])
        }
        found = {sheet: row for sheet, rows in heads.items() if (row := _header(rows, wanted))}
        if not found and wanted.optional:
            found = {sheet: row for sheet, rows in heads.items() if (row := _bare_header(rows))}
        if not found:
            raise _no_header([row for rows in heads.values() for row in rows], wanted)
        if len(found) > 1:
            raise InputError(f"the sheets {listed(found)} would all do; choose one with --sheet")
        [(sheet, header)] = found.items()
        frame = pd.read_excel(book, sheet, **options)
    frame.index += 1
    frame = frame[(frame.index > header.number) & ~frame.index.isin(list(layout.skip_rows))]
    written = (
        (row, column + 1, cell)
        for row, cells in zip(frame.index, frame.to_numpy(), strict=True)
        for column, cell in enumerate(cells)
        if isinstance(cell, str)
    )
    above = [row for row in heads[sheet] if row.number <= header.number][::-1]
    notation = notation_of(written, layout.decimal)
    return _cells(frame.infer_objects(), header.cells, notation, above)


def _sheet_rows(frame: pd.DataFrame, layout: Layout) -> list[Row]:
    rows = (Row(i + 1, [str(cell) for cell in cells]) for i, cells in enumerate(frame.to_numpy()))
    return [row for row in rows if row.width and row.number not in layout.skip_rows]


def _cells(frame: pd.DataFrame, names: list[str], notation: Notation, above: list[Row]) -> Cells:
    """`above` holds the rows above the data, nearest first."""
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    padded = [name.strip() for name in names] + [""] * (frame.shape[1] - len(names))
    cells = Cells(padded[: frame.shape[1]], frame.index.to_numpy(), np.empty(frame.shape))
    cells.values[:, numeric] = (frame if numeric.all() else frame.loc[:, numeric]).to_numpy(float)
    written = np.zeros(len(frame), bool)  # a row of NA is missing, not empty
    for column in np.flatnonzero(~numeric).tolist():
        given = frame.iloc[:, column].tolist()
        written |= [isinstance(cell, str) and bool(cell.strip()) for cell in given]
        cells.values[:, column], text = notation.column(given)
        if any(text):
            cells.text[column] = text
    titles = [row.number for row in above[any(names) :]][::-1]
    if titles:
        cells.notes.append(f"Left out as a title: row {listed(titles)}.")
    cells.keep_rows(written | cells.filled().any(axis=1))
    _trim(cells)
    beyond = cells.filled()[:, len(names) :].any(axis=1)
    if beyond.any():
        raise _too_long(cells.rows[beyond][0])
    return cells


def _trim(cells: Cells) -> None:
    """Leave out comments, and the notes and totals below the data."""
    filled = cells.filled()
    if not len(filled):
        raise InputError("there are no rows below the header")
    first = int(filled.any(axis=0).argmax())
    words = cells.text.get(first, np.full(len(filled), ""))
    extra = np.zeros(len(filled), bool)
    if first in cells.text:
        extra = np.array([word.startswith("#") and not _DAMAGED.fullmatch(word) for word in words])
        extra &= np.isnan(cells.values).all(axis=1)
    several = filled.any(axis=0).sum() > 1
    for row in range(len(filled) - 1, 1, -1):
        note = several and words[row] and np.isnan(cells.values[row]).all()
        label = words[row] if np.sum(words == words[row]) == 1 else ""  # else it is a category
        if not (extra[row] or note or _is_total(label, cells.values[: row + 1], several)):
            break
        extra[row] = True
    if extra.any():
        cells.notes.append(f"Left out as a note or a total: row {listed(cells.rows[extra])}.")
        cells.keep_rows(~extra)


def _is_total(label: str, values: np.ndarray, several: bool) -> bool:
    if plain(label).rstrip(":") in ("total", "totals", "grandtotal", "sum", "mean", "average"):
        return True
    given = ~np.isnan(values[-1]) & (values[-1] != 0)
    if not several or given.sum() < 2 or len(values) < 6:
        return False
    with np.errstate(all="ignore"):
        return np.allclose(np.nansum(values[:-1], axis=0)[given], values[-1, given], 1e-6, 0)
