"""Numbers as people write them. Where a mark could mean two things, the file must show which."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from fsdlib.errors import InputError
from fsdlib.tables.cells import MISSING, Cells, Layout

_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}
_TRUTH = {"true": 1.0, "false": 0.0}
_EITHER = re.compile(r"[-+(]?[1-9]\d{0,2}[.,]\d{3}\)?")
_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,\s'\u2019])\d{3}(\1\d{3})*(\.\d*)?")
_SWAP = str.maketrans(".,", ",.")


@dataclass(frozen=True)
class Notation:
    """`mark` is the decimal one. Once that is `certain`, the other mark may group thousands."""

    mark: str = "."
    certain: bool = False
    missing: Collection[str] = MISSING

    def number(self, cell: str) -> float | None:
        cell = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
        cell = cell.translate(_SWAP) if self.mark == "," else cell
        cell = f"-{cell[1:-1]}" if cell[:1] + cell[-1:] == "()" else cell
        if _PLAIN.fullmatch(cell):
            return float(cell)
        grouped = _GROUPED.fullmatch(cell)
        if grouped and (self.certain or grouped[1] != ","):
            return float(cell.replace(grouped[1], ""))
        return _TRUTH.get(cell)

    def _read(self, cell: Any) -> tuple[float, str]:
        word = normalize("NFC", cell.decode() if isinstance(cell, bytes) else str(cell))
        word = " ".join(word.split())
        number = self.number(word) if isinstance(cell, str) else Notation().number(word)
        return (np.nan, word * (word not in self.missing)) if number is None else (number, "")

    def cells(self, frame: pd.DataFrame, names: list[str]) -> Cells:
        """The frame's index numbers the rows."""
        numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
        cells = Cells(names, frame.index.to_numpy(), np.empty(frame.shape))
        cells.values[:, numeric] = (frame if numeric.all() else frame.loc[:, numeric]).to_numpy(
            float
        )
        for column in np.flatnonzero(~numeric).tolist():
            codes, distinct = pd.factorize(frame.iloc[:, column].astype(object))
            numbers, words = zip(*map(self._read, [*distinct, ""]), strict=True)
            cells.values[:, column] = np.array(numbers)[codes]
            if any(words):
                cells.text[column] = np.array(words, object)[codes]
            if any(str(cell).strip().lower() in _TRUTH for cell in distinct):
                cells.truths.add(column)
        codes = [number for word in self.missing if (number := self.number(word)) is not None]
        cells.values[np.isin(cells.values, codes)] = np.nan
        return cells


def is_number(cell: object) -> bool:
    """Whether it is one under either decimal mark."""
    return any(Notation(mark, True).number(str(cell)) is not None for mark in ".,")


def notation_of(
    cells: Iterable[tuple[int, int, Any]], layout: Layout, delimiter: str = ""
) -> Notation:
    """The notation that some cells show, each given with its row and column."""
    missing, doubt = layout.na or MISSING, None
    if layout.decimal is not None:
        if layout.decimal not in _MARKS:
            raise InputError(f"--decimal must be point or comma, got '{layout.decimal}'")
        return Notation(_MARKS[layout.decimal], True, missing)
    for row, column, cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            marks = [mark for mark in ".," if Notation(mark, True).number(cell) is not None]
            if len(marks) == 1:
                return Notation(marks[0], True, missing)
            # Semicolons come from the countries where 1.234 is over a thousand.
            if _EITHER.fullmatch(cell.strip()) and ("," in cell or delimiter == ";"):
                doubt = doubt or f"row {row}, column {column} holds {cell.strip()}"
    if doubt:
        raise InputError(
            f"{doubt}, in which the mark may be the decimal one or may group thousands; give "
            "--decimal comma or --decimal point"
        )
    return Notation(missing=missing)
