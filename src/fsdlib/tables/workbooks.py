"""Excel's workbooks."""

import zipfile
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import pandas as pd

from fsdlib.errors import InputError, choices
from fsdlib.tables.cells import Cells, Layout, Wanted, listed
from fsdlib.tables.numbers import notation_of
from fsdlib.tables.rows import HEAD_ROWS, Row, bare_header, body, header_of, no_header, under

XML_BYTES_PER_CELL = 15  # fewer than a cell takes, since the parser needs more memory than pandas


def read_workbook(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    from openpyxl import load_workbook

    with path.open("rb") as stream:
        stored = sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
        layout.check_fits(1, stored / XML_BYTES_PER_CELL, shape_known=False)
        book = load_workbook(stream, read_only=True, data_only=True)
        if layout.sheet is not None and layout.sheet not in book.sheetnames:
            raise InputError(f"--sheet is unknown: {choices(layout.sheet, book.sheetnames)}")
        sheets = [sheet for sheet in book.worksheets if layout.sheet in (None, sheet.title)]
        heads = {sheet: _rows(sheet, layout, HEAD_ROWS) for sheet in sheets}
        found = {sheet: row for sheet, rows in heads.items() if (row := header_of(rows, wanted))}
        if not found and wanted.optional:
            found = {
                sheet: row for sheet, rows in heads.items() if (row := bare_header(rows, wanted))
            }
        if not found:
            raise no_header([row for rows in heads.values() for row in rows], wanted)
        seen = [sheet for sheet in found if layout.sheet or sheet.sheet_state == "visible"]
        if len(seen) != 1:
            which = "sheets {} would all do" if seen else "only sheet that would do is hidden ({})"
            names = listed([sheet.title for sheet in seen or found])
            raise InputError(f"the {which.format(names)}; choose with --sheet")
        header, merged = found[seen[0]], _merged_ranges(seen[0])
        rows = {row.number: row.cells for row in under(header, _rows(seen[0], layout))}
    layout.check_fits(len(rows), max(map(len, rows.values())), wanted.kernel)
    frame = pd.DataFrame([dict(enumerate(row)) for row in rows.values()], list(rows), dtype=object)
    for left, top, _, bottom in merged:
        if top in rows and left <= frame.shape[1]:
            frame.loc[top:bottom, left - 1] = frame.loc[top, left - 1]
    written = ((row, i + 1, cell) for row in rows for i, cell in enumerate(rows[row]))
    notation = notation_of(written, layout)
    return body(frame.infer_objects(), header, heads[seen[0]], notation, wanted)


def _rows(sheet: Any, layout: Layout, last: int | None = None) -> list[Row]:
    sheet.reset_dimensions()  # or a stray cell would pad every row above it
    rows = enumerate(sheet.iter_rows(max_row=last, values_only=True), 1)
    kept = (Row(i, list(cells)) for i, cells in rows if cells and i not in layout.skip_row)
    return [Row(row.number, row.cells[: row.width]) for row in kept if row.width]


def _merged_ranges(sheet: Any) -> list[Any]:
    """openpyxl's streaming reader shows neither these nor a formula that was never computed."""
    from openpyxl.utils import range_boundaries

    merged = []
    for _, node in iterparse(sheet._get_source()):
        if node.tag.endswith("}mergeCell"):
            merged.append(range_boundaries(node.attrib["ref"]))
        elif node.tag.endswith("}row"):
            for cell in node.iterfind("{*}c[{*}f]"):
                if not cell.findtext("{*}v") and cell.get("t") != "str":
                    raise InputError(
                        f"cell {cell.get('r')} holds a formula with no stored value; open the "
                        "workbook in a spreadsheet program and save it"
                    )
            node.clear()
    return merged
