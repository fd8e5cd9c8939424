"""From a sweep to its cells, and changes to a config by dotted path."""

import copy
from dataclasses import dataclass
from typing import Any

from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.models import Changes, KeyProblem, retyped, under
from fsdlib.pipeline.store.layout import STAGES

MAX_CELLS = 20_000
Labels = dict[str, Any]


def changed(config: dict[str, Any], changes: Changes) -> dict[str, Any]:
    config = copy.deepcopy(config)
    for path, value in changes.items():
        with under(path):
            _assign(config, str(path), copy.deepcopy(value))
    return config


def _assign(holder: Any, path: str, value: Any) -> None:
    if isinstance(holder, list):
        first, _, rest = path.partition(".")
        if not first.isdigit() or int(first) >= len(holder):
            raise InputError(f"this is a list, so '{first}' must be an index below {len(holder)}")
        key: Any = int(first)
    elif isinstance(holder, dict):
        # A key of the sweep has dots of its own.
        known = [name for name in holder if f"{path}.".startswith(f"{name}.")]
        key = max(known, key=lambda name: len(str(name)), default=path.partition(".")[0])
        rest = path[len(str(key)) + 1 :]
        key = key if known else retyped(key, from_text=True)
        if rest and key not in holder:
            raise InputError(f"there is no '{key}' to change: {choices(key, holder)}")
    else:
        raise InputError(f"{holder!r} has no parts; write it as {{use: {holder}}}")
    old = holder[key] if isinstance(holder, list) else holder.get(key)
    if rest:
        _assign(old, rest, value)
    elif isinstance(old, dict) and isinstance(value, dict) and "use" in old.keys() - value.keys():
        for name, item in value.items():
            _assign(old, name, item)
    else:
        holder[key] = value


@dataclass(frozen=True)
class Cell:
    labels: Labels
    changes: Changes


@dataclass(frozen=True)
class Entry:
    """One key of the sweep: its cases, and the first stage that any of them changes."""

    cases: list[Cell]
    stage: int


def read_sweep(sweep: dict[str, Any]) -> list[Entry]:
    entries = []
    for key, values in sweep.items():
        with under("sweep", key):
            cases = _listed(key, values) if isinstance(values, list) else _named(key, values)
            if not cases:
                raise InputError("there is nothing to sweep over")
            if len({tuple(case.labels.values()) for case in cases}) < len(cases):
                raise InputError("a value is listed twice")
            starts = {str(path).partition(".")[0] for case in cases for path in case.changes}
            for start in starts - set(STAGES):
                raise InputError(f"'{start}' is not a stage: {choices(start, STAGES)}")
            entries.append(Entry(cases, min(map(STAGES.index, starts), default=0)))
    return entries


def _listed(path: str, values: list[Any]) -> list[Cell]:
    if any(isinstance(value, dict | list) for value in values):
        raise InputError("a list takes plain values; give anything else a label, as a named case")
    return [Cell({path.rpartition(".")[2]: value}, {path: value}) for value in values]


def _named(key: str, cases: Any) -> list[Cell]:
    """`a, b: {label of a: {label of b: changes}}` gives cases that depend on two axes."""
    axis, _, deeper = (part.strip() for part in key.partition(","))
    if not axis.isidentifier():
        raise InputError(f"an axis with named cases needs a plain name, got '{axis}'")
    cells = []
    for label, content in cases.items():
        if not isinstance(content, dict):
            raise KeyProblem(str(label), "a case must map dotted paths to values")
        inner = _named(deeper, content) if deeper else [Cell({}, content)]
        cells += [Cell({axis: retyped(label)} | cell.labels, cell.changes) for cell in inner]
    return cells


def cells_of(entries: list[Entry], stage: int) -> list[Cell]:
    """All combinations of the cases that reach this stage, agreeing on the axes they share."""
    cells = [Cell({}, {})]
    for entry in (entry for entry in entries if entry.stage <= stage):
        cells = [
            Cell(cell.labels | case.labels, cell.changes | case.changes)
            for cell in cells
            for case in entry.cases
            if all(cell.labels.get(axis, label) == label for axis, label in case.labels.items())
        ]
        if not 0 < len(cells) <= MAX_CELLS:
            raise KeyProblem("sweep", f"it has {len(cells):,} cells, not 1 to {MAX_CELLS:,}")
    return cells
