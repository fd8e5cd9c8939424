"""Putting dated rows in order."""

import re

import numpy as np
import pandas as pd

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, shown

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = r"(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d\d)"
_FORMS = (
    _YEAR_LAST,
    r"(1[6-9]|2[01])\d\d([./-](0?[1-9]|1[0-2])([./-]\d{1,2})?|[ -]?q[1-4])",
    rf"(\d{{1,2}}\.?[ -])?{_MONTH}[ -](\d{{1,2}},? )?(\d{{4}}|\d\d)",
)
_DATE = re.compile(rf"({'|'.join(_FORMS)})([ t]\d{{1,2}}:\d\d.*)?", re.IGNORECASE)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datetime|timestamp)(?![a-z])", re.IGNORECASE)
# A date may be a number, such as Excel's 45294 or 20240103. A smaller one is a day of the month.
LEAST_DAY_NUMBER = 1000


def holds_dates(cells: Cells, column: int) -> bool:
    if column not in cells.text:
        named = _DATE_NAME.search(cells.names[column])
        return bool(named and np.fmin.reduce(cells.values[:, column]) > LEAST_DAY_NUMBER)
    words = list(filter(None, cells.words(column)[:1000]))
    return sum(bool(_DATE.fullmatch(word)) for word in words) > len(words) / 2


def times_of(cells: Cells, column: int, dates: str | None) -> Array:
    """Numbers that rise with time. 01/02/2024 is read only if both readings give one order."""
    if column not in cells.text:
        return cells.values[:, column]
    distinct, place = np.unique(cells.words(column), return_inverse=True)
    words = distinct.tolist()
    parts = [re.match(_YEAR_LAST, word) for word in words]

    def read(day_first: bool) -> Array:
        spelt = [
            f"{word[part.start(2) : part.end(2)]}/{part[1]}/{word[part.end(2) + 1 :]}"
            if part and day_first
            else re.sub(r" (?=[qQ]\d)", "", word)
            for word, part in zip(words, parts, strict=True)
        ]
        stamps = pd.to_datetime(pd.Series(spelt), format="mixed", errors="coerce", utc=True)
        month = np.array([int(part[1 + day_first]) if part else 1 for part in parts])
        dated = np.array([bool(_DATE.fullmatch(word)) for word in words]) & (month <= 12)
        return stamps.where(dated).rank(method="dense").to_numpy(float)[place]

    allowed = [dates == "day-first"] if dates or not any(parts) else [False, True]
    readings = sorted(map(read, allowed), key=lambda times: np.isnan(times).sum())
    if (unread := np.isnan(readings[0])).any():
        row = int(unread.argmax())
        raise InputError(
            f"{cells.place(row, column)} holds '{shown(words[place[row]])}', which is no date like "
            f"the others; correct it, or give --skip-row {cells.rows[row]}"
        )
    if not np.isnan(readings[-1]).any() and (differ := readings[0] != readings[-1]).any():
        row = int(differ.argmax())
        raise InputError(
            f"{cells.place(row, column)} holds {words[place[row]]}, in which the day or the month "
            "may come first; give --dates day-first or --dates month-first"
        )
    return readings[0]
