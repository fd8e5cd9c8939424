"""A file of population eigenvalues, with optional multiplicities and signal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsdlib.core.arrays import MAX_DIMENSION, Array
from fsdlib.errors import InputError, choices
from fsdlib.tables import formats
from fsdlib.tables.cells import Cells, Layout, Wanted, counts_up, listed, plain, shown

SPELLINGS = {
    "eigenvalue": ["eigenvalue", "eigenvalues", "spectrum", "variance", "sigma", "lambda"],
    "multiplicity": ["multiplicity", "multiplicities", "count"],
    "signal": ["signal", "beta", "coefficient", "coef"],
    "skip": ["skip"],
}
_ROLES = {spelling: role for role, spellings in SPELLINGS.items() for spelling in spellings}


@dataclass(frozen=True)
class Eigenvalues:
    """Row by row as in the file. `signal` is the coefficient of each direction of a row."""

    values: Array
    multiplicities: Array
    signal: Array | None
    notes: list[str]


def read_eigenvalues(
    path: Path,
    columns: Sequence[str] | None = None,
    drop: Sequence[str] = (),
    layout: Layout | None = None,
) -> Eigenvalues:
    """Read a list of eigenvalues, or a table whose header or `columns` names what it holds."""
    with formats.about(path):
        cells = formats.read_cells(
            path, layout or Layout(), Wanted(SPELLINGS["eigenvalue"], optional=True)
        )
        if len(cells.rows) == 1 and not any(cells.names) and not columns:
            across = cells.values[0, cells.filled()[0], None]
            cells = Cells([""], cells.rows.repeat(len(across)), across, notes=cells.notes)
        roles = _roles(cells, columns, drop)
        used = sorted(roles.values())
        formats.require_numbers(cells, used, "it must hold numbers")
        formats.incomplete_rows(cells, used, "fill it in, or give --skip-row {row}")
        found = {role: cells.values[:, column] for role, column in roles.items()}
        values = found["eigenvalue"]
        counts = found.get("multiplicity", np.ones(len(values)))

        def refuse(wrong: np.ndarray, role: str, rule: str) -> None:
            if wrong.any():
                row = int(wrong.argmax())
                raise InputError(f"{cells.place(row, roles[role])} is {found[role][row]:g}; {rule}")

        refuse(values < -1e-10 * values.max(), "eigenvalue", "no eigenvalue can be negative")
        refuse((counts < 1) | (counts % 1 != 0), "multiplicity", "it must be a whole number from 1")
        if not 1e-100 < values.max() < 1e100 or counts.sum() > MAX_DIMENSION:
            raise InputError(
                "the largest eigenvalue must lie between 1e-100 and 1e100, and the multiplicities "
                "must add up to less than 9e15"
            )
    if values.min() < 0:
        cells.notes.append(
            f"Negative only by rounding, so 0: row {listed(cells.rows[values < 0])}."
        )
    return Eigenvalues(np.maximum(values, 0), counts, found.get("signal"), cells.notes)


def _roles(cells: Cells, given: Sequence[str] | None, drop: Sequence[str]) -> dict[str, int]:
    if given:
        present = np.flatnonzero(cells.filled().any(axis=0)).tolist()
        if len(given) != len(present):
            raise InputError(f"--columns names {len(given)} columns, but there are {len(present)}")
        names = dict(zip(present, given, strict=True))
    else:
        names = {column: cells.names[column] for column in formats.columns_in_use(cells, drop, [])}
        if len(names) == 1 and _ROLES.get(plain(*names.values()), "eigenvalue") == "eigenvalue":
            return {"eigenvalue": next(iter(names))}
        if names and not any(names.values()):
            raise InputError(
                f"row {cells.rows[0]} has {len(names)} numbers and no header that names the column "
                "eigenvalue; say what they are, as in --columns eigenvalue,multiplicity (or "
                "signal, or skip), or give --decimal comma if they are one number"
            )
    roles: dict[str, int] = {}
    for column, name in names.items():
        role = _ROLES.get(plain(name))
        values = cells.values[:, column]
        if role is None and not given and (counts_up(values) or np.isnan(values).all()):
            cells.notes.append(f"Left out as labels of the rows: {cells.label(column)}.")
        elif role is None:
            raise InputError(
                f"the column '{shown(name)}' is unknown: {choices(plain(name), SPELLINGS)} "
                "(--drop leaves a column out, and --columns names them all)"
            )
        elif role != "skip" and roles.setdefault(role, column) != column:
            raise InputError(
                f"columns {roles[role] + 1} and {column + 1} are both the {role}; give --columns"
            )
    if "eigenvalue" not in roles:
        remedy = "--drop leaves none" if drop and not names else "name them all with --columns"
        raise InputError(f"no column holds the eigenvalues; {remedy}")
    return roles
