"""What `fsd check` and `fsd list` print."""

import json
from collections import defaultdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from fsdlib.errors import InputError
from fsdlib.pipeline.plan.cache import experiment_paths, load_plan
from fsdlib.pipeline.store.records import Record, published, read_record
from fsdlib.results.wording import band_text, measured_text


def out_of_date(records: dict[str, Record]) -> list[str]:
    """Those that would be made differently now, with the same settings as they were made with."""
    alike = defaultdict(list)
    for name, record in records.items():
        alike[json.dumps(record["settings"])].append(name)
    stale = []
    for settings, names in alike.items():
        overrides = {name: records[name]["overrides"] for name in names}
        plan = load_plan(json.loads(settings) | {"experiments": names, "overrides": overrides})
        stale += [n for n in names if plan["experiments"][n]["figure"]["key"] != records[n]["key"]]
    return stale


def _current_records() -> dict[str, Record]:
    own, built_in = experiment_paths()
    return {name: read_record(name) for name in published() if name in own | built_in}


def print_checks(names: list[str] | None) -> bool:
    """Print the checks, and say whether all of them passed and are up to date."""
    records = {name: read_record(name) for name in names} if names else _current_records()
    if not records:
        raise InputError("there are no results in this folder: run the workflow first")
    console, checks = Console(markup=False, highlight=False, soft_wrap=True), []
    for name, record in records.items():
        console.print(name, style="bold")
        for check in record["checks"]:
            verdict = ("  ok      ", "green") if check["passed"] else ("  FAILED  ", "bold red")
            numbers = f"{measured_text(check)} (band: {band_text(check)})"
            console.print(Text.assemble(verdict, f"{check['name']}: {numbers}"))
            checks.append(check["passed"])
    console.print(f"\n{sum(checks)} of {len(checks)} checks are consistent with their claims.")
    if stale := out_of_date(records):
        console.print(f"Out of date, so run the workflow again: {', '.join(stale)}", style="red")
    return all(checks) and not stale


def print_experiments() -> None:
    from fsdlib.pipeline.config.models import in_file, read_yaml

    own, built_in = experiment_paths()
    records = _current_records()
    stale = out_of_date(records)
    table = _table("Experiment", "Figure", "Source")
    for name, path in (own | {n: p for n, p in built_in.items() if n not in own}).items():
        state = "out of date" if name in stale else "up to date" if name in records else "not drawn"
        with in_file(path):
            table.add_row(name, state, str(read_yaml(path).get("source", "")))
    Console(markup=False).print(table)


def print_components() -> None:
    from fsdlib.pipeline.config.catalogue import catalogue
    from fsdlib.pipeline.config.schema import keys_text

    table = _table("Kind", "use", "What it is, and its keys")
    for kind, entries in sorted(catalogue().items()):
        for name, entry in sorted(entries.items()):
            keys = Text(keys_text(kind, entry), style="cyan")
            table.add_row(kind, name, Text.assemble(entry.summary, "\n" if keys else "", keys))
    Console(markup=False).print(table)


def _table(*headings: str) -> Table:
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns[:-1]:
        column.no_wrap = True
    return table
