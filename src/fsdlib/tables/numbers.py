"""Numbers as people write them. Where a mark could mean two things, the file must show which."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError

MISSING = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-", "."])
_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}
_TRUTH = {"true": 1.0, "false": 0.0}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,\s'\u2019])\d{3}(\1\d{3})*(\.\d*)?")
_SWAP = str.maketrans(".,", ",.")


@dataclass(frozen=True)
class Notation:
    """`mark` is the decimal one. Once that is `certain`, the other mark may group thousands."""

    mark: str = "."
    certain: bool = False

    def number(self, cell: str) -> float | None:
        cell = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
        cell = cell.translate(_SWAP) if self.mark == "," else cell
        if _PLAIN.fullmatch(cell):
            return float(cell)
        grouped = _GROUPED.fullmatch(cell)
        if grouped and (self.certain or grouped[1] != ","):
            return float(cell.replace(grouped[1], ""))
        return _TRUTH.get(cell)

    def column(self, cells: Iterable[Any]) -> tuple[Array, NDArray[Any]]:
        """The numbers in a column, and the text in its other cells."""
        numbers, text = [], []
        for cell in cells:
            number = cell if isinstance(cell, int | float) else self.number(str(cell))
            words = str(cell).strip() if number is None else ""
            numbers.append(np.nan if number is None else number)
            text.append("" if words.lower() in MISSING else words)
        return np.array(numbers, float), np.array(text, object)


def is_number(cell: object) -> bool:
    """Whether it is one under either decimal mark."""
    return any(Notation(mark, True).number(str(cell)) is not None for mark in ".,")


def notation_of(
    cells: Iterable[tuple[int, int, str]], decimal: str | None, delimiter: str = ""
) -> Notation:
    """The notation that some cells show, each given with its row and column."""
    if decimal is not None:
        if decimal not in _MARKS:
            raise InputError(f"--decimal must be point or comma, got '{decimal}'")
        return Notation(_MARKS[decimal], True)
    doubt = None
    for row, column, cell in cells:
        marks = [mark for mark in ".," if Notation(mark, True).number(cell) is not None]
        if len(marks) == 1:
            return Notation(marks[0], True)
        # Semicolons come from the countries where 1.234 is over a thousand.
        if _EITHER.fullmatch(cell.strip()) and ("," in cell or delimiter == ";"):
            doubt = doubt or f"row {row}, column {column} holds {cell.strip()}"
    if doubt:
        raise InputError(
            f"{doubt}, in which the mark may be the decimal one or may group thousands; give "
            "--decimal comma or --decimal point"
        )
    return Notation()
