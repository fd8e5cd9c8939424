"""Quantities side by side, as a data frame, as the rows of a CSV file and as LaTeX."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError, choices
from fsdlib.figures import style
from fsdlib.figures.rehearsal import check_text
from fsdlib.results.quantities import Quantity, Results, Selector
from fsdlib.results.values import aligned, combined
from fsdlib.results.wording import quantity_text

MAX_ROWS, MAX_ACROSS = 100_000, 100
ESCAPES = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "},
    # At the start of a row these would belong to the line break before it.
    **{"[": "{[}", "*": "{*}"},
}
Labels = tuple[Any, ...]


class Column(NamedTuple):
    """`label` is its place along the dimension that runs across, if there is one."""

    heading: str
    label: Any
    values: Array
    errors: Array


@dataclass(frozen=True)
class Table:
    """`rows` has each row's labels, with "" along a dimension that its cell lacks."""

    dims: list[str]
    rows: list[Labels]
    columns: list[Column]
    across: str | None
    digits: int

    def _numbers(self) -> dict[str, Array]:
        numbers = {}
        for heading, label, values, errors in self.columns:
            where = f"; {self.across}={label}" * bool(self.across)
            numbers[heading + where] = values
            numbers |= {} if np.isnan(errors).all() else {f"{heading}_se{where}": errors}
        return numbers

    @property
    def frame(self) -> pd.DataFrame:
        labels = pd.DataFrame(self.rows, columns=self.dims)
        index = labels.set_index(self.dims).index if self.dims else None
        return pd.DataFrame(self._numbers(), index)

    def cells(self) -> tuple[list[str], list[list[Any]]]:
        """The header and the rows of a CSV file."""
        numbers = self._numbers()
        rows = np.transpose(list(numbers.values())).tolist()
        return [*self.dims, *numbers], [
            [*labels, *("" if math.isnan(one) else one for one in row)]
            for labels, row in zip(self.rows, rows, strict=True)
        ]

    def latex(self, names: Mapping[str, str]) -> str:
        """A tabular for the package booktabs. `names` says how to print dimensions and labels."""

        def printed(label: Any) -> str:
            is_name = isinstance(label, str | bool)
            return _text(style.printed(label, names) if is_name else style.number(label))

        def under_heading(label: Any) -> str:
            return f"{printed(self.across)} = " * (not isinstance(label, str)) + printed(label)

        headings = [printed(column.heading) for column in self.columns]
        header = [[*map(printed, self.dims), *headings]]
        if self.across:
            spans = [rf"\multicolumn{{{len([*run])}}}{{c}}{{{h}}}" for h, run in groupby(headings)]
            below = [under_heading(column.label) for column in self.columns]
            header = [[""] * len(self.dims) + spans, [*map(printed, self.dims), *below]]
        body = [
            [*map(printed, labels)]
            + [_estimate(one.values[i], one.errors[i], self.digits) for one in self.columns]
            for i, labels in enumerate(self.rows)
        ]
        top, rest = ([" & ".join(row) + r" \\" for row in part] for part in (header, body))
        opening = rf"\begin{{tabular}}{{{'l' * len(self.dims)}{'r' * len(self.columns)}}}"
        lines = [opening, r"\toprule", *top, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([*lines, ""])


def _text(text: str) -> str:
    """Formulas that a figure could set stay formulas. All else stays text."""
    from pylatexenc.latexencode import unicode_to_latex

    pieces = re.split(r"(?<!\\)(\$.+?(?<!\\)\$)", text.replace("\N{MINUS SIGN}", "$-$"))
    escaped = "".join(
        piece if i % 2 and _is_formula(piece) else piece.translate(str.maketrans(ESCAPES))
        for i, piece in enumerate(pieces)
    )
    # pdflatex stops at a Greek letter that is typed as itself.
    return unicode_to_latex(escaped, non_ascii_only=True, unknown_char_warning=False)


def _is_formula(text: str) -> bool:
    try:
        check_text(text)
    except InputError:
        return False
    return not re.search(r"(?<!\\)[&#%]", text)


def _estimate(value: float, error: float, digits: int) -> str:
    """So many digits, with the standard error rounded to the same place."""
    if not math.isfinite(value):
        return "--" if math.isnan(value) else f"${'-' * (value < 0)}\\infty$"
    has_error = 0 < error < math.inf
    if value == round(value) and abs(value) < 1e6 and not has_error:
        return f"${value + 0:.0f}$"
    size = int(f"{max(abs(value), error if has_error else 0):.{digits - 1}e}".partition("e")[2])
    power = 0 if -4 < size < digits + 1 else size
    parts = [value, error] if has_error else [value]
    text = r" \pm ".join(f"{x / 10.0**power:.{max(digits - 1 - size + power, 0)}f}" for x in parts)
    if power:
        text = (f"({text})" if has_error else text) + rf" \times 10^{{{power}}}"
    return f"${text}$"


def tabulate(
    results: Results,
    values: list[Quantity] | dict[str, Quantity],
    at: dict[str, Any],
    across: str | None,
    digits: int,
) -> Table:
    named = values if isinstance(values, dict) else {quantity_text(one): one for one in values}
    selector = Selector(at)
    chosen = [results.select(results.evaluate(one), selector) for one in named.values()]
    selector.refuse_unused()
    # A cell has a row if any quantity has a value there.
    present = [
        replace(one, data=1.0 * one.given[None], given=np.ones_like(one.given)) for one in chosen
    ]
    whole = combined(lambda *flags: sum(flags), *present)  # type: ignore[arg-type]
    whole = replace(whole, given=whole.data[0] > 0)
    if across and across not in whole.dims and not whole.vague:
        raise InputError(f"across: there is no dimension '{across}': {choices(across, whole.dims)}")
    beside = whole.labels[across].tolist() if across in whole.labels else [None]
    if whole.given.size > MAX_ROWS or len(beside) > MAX_ACROSS:
        sizes = " by ".join(f"{len(along):,} {dim}" for dim, along in whole.labels.items())
        raise InputError(
            f"the table would have {sizes}, and the limit is {MAX_ROWS:,} cells and {MAX_ACROSS} "
            "columns across: select fewer with at"
        )
    dims = [dim for dim in whole.dims if dim != across]
    numbers = [combined(np.positive, one) for one in aligned(*chosen)]
    grids = [(one.value, one.standard_error) for one in numbers]
    places = np.argwhere(whole.counted_once(dims)).tolist()
    sides = [place[whole.dims.index(across)] if across in whole.labels else 0 for place in places]
    cells = [tuple(cell.get(dim, "") for dim in dims) for cell in map(whole.cell, places)]
    rows: dict[Labels, int] = {}
    filled = np.full((len(named), len(beside), 2, whole.given.size), np.nan)
    for place, side, labels in zip(places, sides, _sharing_rows(cells, sides), strict=True):
        row = rows.setdefault(labels, len(rows))
        filled[:, side, :, row] = [[grid[*place] for grid in pair] for pair in grids]
    columns = [
        Column(heading, label, *filled[i, side, :, : len(rows)])
        for i, heading in enumerate(named)
        for side, label in enumerate(beside)
    ]
    return Table(dims, list(rows), columns, across, digits)


def _sharing_rows(cells: list[Labels], sides: list[int]) -> list[Labels]:
    """Each cell's row. A setting that only some columns have, one to a row, makes no new rows."""
    settings = [i for i, along in enumerate(zip(*cells, strict=True)) if "" in along]
    keys = cells
    for i in reversed(settings):
        without = [(*key[:i], "", *key[i + 1 :]) for key in keys]
        known = {(key, cell[i]) for key, cell in zip(without, cells, strict=True) if cell[i] != ""}
        if len(dict(known)) == len(known) and len({*zip(without, sides, strict=True)}) == len(keys):
            keys = without
    rows: dict[Labels, Labels] = {}
    for key, cell in zip(keys, cells, strict=True):
        pairs = zip(cell, rows.get(key, cell), strict=True)
        rows[key] = tuple(other if own == "" else own for own, other in pairs)
    return [rows[key] for key in keys]
