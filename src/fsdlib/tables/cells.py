"""What every format is read into, and the options that settle how."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError, choices

# Measured at the peak of `fsd analyze`: the parser's buffers, then a fold's copies and factors.
BYTES_PER_CELL, BYTES_PER_ROW, BYTES_PER_GRAM_ENTRY = 56, 1000, 72
_EXCEL_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?")
MISSING = ("NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "?", *_EXCEL_ERRORS)
_OPTION = re.compile(r"(?<![^\s(])--([a-z][a-z-]+)")  # not within a file's or a column's name


class Wanted(NamedTuple):
    """The header has one of `names`. With `optional`, bare numbers will do as well.

    The rows of a `matrix` may start with a label, and its last row is never taken for a total.
    """

    names: Sequence[str]
    optional: bool = False
    kernel: bool = False
    use: str = "--target"
    matrix: bool = False


@dataclass(frozen=True)
class Layout:
    """How a file is written, where that cannot be seen from it. `max_memory` is in GB."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    skip_row: Sequence[int] = ()
    max_memory: float | None = None
    na: Sequence[str] = ()
    spelling: Literal["merge", "keep"] | None = None

    def check_fits(
        self, rows: float, columns: float, kernel: bool = False, shape_known: bool = True
    ) -> None:
        side = rows if kernel else min(rows, columns)
        needed = rows * (BYTES_PER_CELL * columns + BYTES_PER_ROW) + BYTES_PER_GRAM_ENTRY * side**2
        needed /= 1e9
        limit = self.max_memory
        limit = psutil.virtual_memory().available / 1e9 if limit is None else limit
        if needed > limit:
            size = f"{rows:,.0f} rows or more by {columns:,.0f} columns"
            raise InputError(
                f"{size if shape_known else 'its cells'}{' with a kernel' * kernel} need "
                f"about {needed:,.3g} GB of memory, and the limit is {limit:.3g} GB; use fewer "
                "rows or columns, or raise --max-memory"
            )


@dataclass
class Cells:
    """A grid of cells. `values` is NaN where one is missing or holds text.

    `text` has, for each column with any, the cells that are no numbers; the others are "".
    `rows` are the numbers by which the user finds the rows, and `notes` say what was left out.
    """

    names: list[str]
    rows: NDArray[np.intp]
    values: Array
    text: dict[int, NDArray[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    truths: set[int] = field(default_factory=set)
    categorical: set[int] = field(default_factory=set)

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def label(self, column: int) -> str:
        return shown(self.name(column))

    def words(self, column: int) -> list[str]:
        """Every cell as text, which is empty where the cell is missing."""
        spelt = {"nan": ""} | ({"0": "FALSE", "1": "TRUE"} if column in self.truths else {})
        numbers = (f"{number:.15g}" for number in self.values[:, column].tolist())
        text = self.text.get(column, [""] * len(self.rows))
        return [word or spelt.get(x, x) for word, x in zip(text, numbers, strict=True)]

    def place(self, row: int, column: int) -> str:
        return f"row {self.rows[row]}, column '{self.label(column)}'"

    def filled(self) -> NDArray[np.bool_]:
        filled = ~np.isnan(self.values)
        for column, text in self.text.items():
            filled[:, column] |= text != ""
        return filled

    def keep_rows(self, kept: NDArray[np.bool_]) -> None:
        if not kept.all():
            self.rows, self.values = self.rows[kept], self.values[kept]
            remaining = {column: text[kept] for column, text in self.text.items()}
            self.text = {column: text for column, text in remaining.items() if any(text)}

    def find(self, name: str, option: str) -> list[int]:
        """The columns of this name; failing that, those that differ from it in case or spaces."""
        labels = list(map(self.name, range(len(self.names))))
        found = [i for i, label in enumerate(labels) if label == name]
        wanted = plain(name)
        found = found or [i for i, label in enumerate(labels) if plain(label) == wanted]
        if not found:
            raise no_such_column(option, name, labels)
        return found

    def find_one(self, name: str, option: str) -> int:
        first, *others = self.find(name, option)
        if others:
            raise InputError(
                f"columns {listed([i + 1 for i in (first, *others)])} are all named like "
                f"'{shown(name)}'; spell {option} exactly as one of them, or rename the others"
            )
        return first


@contextmanager
def options_as_keys() -> Iterator[None]:
    """Spell the command line's options in a message as the keys of a component."""
    try:
        yield
    except InputError as error:
        as_keys = _OPTION.sub(lambda m: m[1].replace("-", "_") + ":", str(error))
        raise InputError(as_keys.replace("::", ":")) from None


def counts_up(values: Array) -> bool:
    """Whether these number rows or columns, from 0 or from 1."""
    return values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def plain(name: object) -> str:
    """A name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", str(name))).casefold()


def shown(text: object, limit: int = 100) -> str:
    """The user's text for a message, without characters that a terminal would obey."""
    words = "".join(c if c.isprintable() else " " for c in str(text))
    return words if len(words) <= limit else f"{words[: limit // 2]}...{words[3 - limit // 2 :]}"


def listed(items: Collection[object], limit: int = 5) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(shown, list(items)[:limit])) + more


def no_such_column(option: str, name: str, known: Collection[str]) -> InputError:
    hint = choices(name, map(shown, known))
    hint = hint if len(hint) < 150 else f"the columns are {listed(known, 8)}"
    return InputError(f"there is no column '{shown(name)}' for {option}: {hint}")
