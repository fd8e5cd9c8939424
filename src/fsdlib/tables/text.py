"""Delimited text, compressed or not."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, Layout, Wanted, shown
from fsdlib.tables.numbers import is_number, notation_of
from fsdlib.tables.rows import (
    HEAD_ROWS,
    Row,
    bare_header,
    body,
    header_of,
    no_header,
    too_long,
    under,
)

HEAD_CHARACTERS, LONGEST_LINE = 1_000_000, 100_000_000
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EVERY_DIGIT = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def read_text(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    try:
        with get_handle(path.resolve(), "r", encoding=layout.encoding, compression="infer") as file:
            file.handle.reconfigure(newline=None)
            return _read_stream(file.handle, layout, wanted)
    except UnicodeError:
        raise InputError(
            f"it is not text in {layout.encoding.removesuffix('-sig')}; give --encoding, such as "
            "cp1252 for Excel's CSV or utf-16 for its Unicode text"
        ) from None


def _read_stream(stream: TextIO, layout: Layout, wanted: Wanted) -> Cells:
    lines: list[str] = []
    for line in islice(iter(lambda: stream.readline(LONGEST_LINE), ""), HEAD_ROWS):
        lines.append(line)
        if len(lines) > 8 and sum(map(len, lines)) > HEAD_CHARACTERS:
            break
    delimiter, head, header = _dialect(lines, layout, wanted)
    below = under(header, head)
    header = _with_row_labels(header, below, delimiter != "," or lines[-1].startswith('"'))
    width, length = max(len(row.cells) for row in (header, *below)), len(lines)
    layout.check_fits(length, width, wanted.kernel)
    while piece := stream.read(2**24):
        layout.check_fits(length := length + piece.count("\n"), width, wanted.kernel)

    stream.seek(0)
    judged = _split(stream, delimiter, layout) if delimiter == ";" else below
    rows = (row for row in judged if row.number > header.number)
    written = ((row.number, i, cell) for row in rows for i, cell in enumerate(row.cells, 1))
    notation = notation_of(written, layout, delimiter)
    stream.seek(0)
    for _ in range(header.number):
        stream.readline()
    skipped = sorted({row - header.number - 1 for row in layout.skip_row if row > header.number})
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
            **_EVERY_DIGIT,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw", str(error)):
            raise too_long(int(found[1]) + header.number) from None
        raise InputError(f"it cannot be parsed below row {header.number}: {error}") from None
    if not isinstance(frame.index, pd.RangeIndex):
        raise too_long(below[0].number)
    numbers = np.setdiff1d(np.arange(len(frame) + len(skipped)), skipped)[: len(frame)]
    return body(frame.set_axis(numbers + header.number + 1), header, head, notation, wanted)


def _dialect(lines: list[str], layout: Layout, wanted: Wanted) -> tuple[str, list[Row], Row]:
    """The delimiter that gives the widest header, the first rows, and that header."""
    given = _DELIMITERS.get(layout.delimiter or "", layout.delimiter)
    if given is not None and (len(given) != 1 or given in '"\r\n'):
        raise InputError(f"--delimiter must be one character, tab or space, got '{shown(given)}'")
    splits = {mark: list(_split(lines, mark, layout)) for mark in given or ";\t,| "}
    marked = [delimiter for delimiter in splits if given or delimiter != " "]
    attempts: list[tuple[Callable[[list[Row]], Row | None], list[str]]] = [
        (lambda rows: header_of(rows, wanted), marked)
    ]
    # Spaces come last, for they would turn any title into a wide row.
    if not given and len(widths := {row.width for row in splits[" "][-3:]}) == 1:
        as_wide = [row for row in splits[" "] if 0 <= max(widths) - row.width <= 1]
        attempts.append((lambda _: header_of(as_wide, wanted), [" "]))
    if wanted.optional:
        comma_is_taken = not given and layout.decimal in (",", "comma")
        free = [d for d in splits if d != "," or not comma_is_taken]
        attempts.append((lambda rows: bare_header(rows, wanted), free))
    for locate, delimiters in attempts:
        found = [(d, splits[d], header) for d in delimiters if (header := locate(splits[d]))]
        if found:
            return max(found, key=lambda one: len(one[2].cells))
    raise no_header([row for delimiter in marked for row in splits[delimiter]], wanted)


def _split(lines: Iterable[str], delimiter: str, layout: Layout) -> Iterator[Row]:
    """The rows that are not empty, each numbered by its last line."""
    tidy = (" ".join(line.split()) for line in lines) if delimiter == " " else lines
    reader = csv.reader(tidy, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # the wrong delimiter makes a long line one oversized cell
        for cells in reader:
            if reader.line_num not in layout.skip_row and any(map(str.strip, cells)):
                yield Row(reader.line_num, cells)


def _with_row_labels(header: Row, below: list[Row], commas_are_clear: bool) -> Row:
    """R's write.table leaves the row names out of the header. A decimal comma can look alike."""
    firsts = [row.cells[0] for row in below]
    whole = commas_are_clear and all(map(str.isdigit, firsts)) and len(set(firsts)) == len(firsts)
    labels = firsts == [str(i + 1) for i in range(len(below))] or not any(map(is_number, firsts))
    short = all(row.width == len(header.cells) + 1 for row in below)
    return Row(header.number, ["", *header.cells]) if short and (labels or whole) else header
