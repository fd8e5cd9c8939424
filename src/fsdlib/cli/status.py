"""What `fsd check` and `fsd list` print."""

import json
from collections import defaultdict

from rich.console import Console
from rich.text import Text

from fsdlib.cli.components import plain_table
from fsdlib.errors import InputError
from fsdlib.pipeline.config.loading import read_yaml
from fsdlib.pipeline.plan.cache import experiment_paths, load_plan
from fsdlib.pipeline.store.records import Record, published, read_record
from fsdlib.results.wording import band_text, measured_text, skipped_text, worst_text


def out_of_date(records: dict[str, Record]) -> list[str]:
    """Those that would be made differently now, with the same settings as they were made with."""
    alike = defaultdict(list)
    for name, record in records.items():
        alike[json.dumps(record["settings"])].append(name)
    stale = []
    for settings, names in alike.items():
        overrides = {name: records[name]["overrides"] for name in names}
        plan = load_plan(json.loads(settings) | {"experiments": names, "overrides": overrides})
        keys = {name: stages["figure"]["key"] for name, stages in plan["experiments"].items()}
        stale += [name for name in names if keys.get(name) != records[name]["key"]]
    return stale


def _current_records() -> dict[str, Record]:
    own, built_in = experiment_paths()
    return {name: read_record(name) for name in published() if name in own | built_in}


def _broken(names: list[str] | None = None) -> dict[str, str]:
    """The mistakes of this folder's own experiments."""
    return load_plan(
        {"experiments": [name for name in experiment_paths()[0] if name in (names or [name])]}
    )["broken"]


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
            if remark := "; ".join(filter(None, [worst_text(check), skipped_text(check)])):
                console.print(" " * 10 + remark, style="dim" if check["passed"] else "")
            checks.append(check["passed"])
    console.print(f"\n{sum(checks)} of {len(checks)} checks are consistent with their claims.")
    if stale := out_of_date(records):
        console.print(f"Out of date, so run the workflow again: {', '.join(stale)}", style="red")
    broken = _broken(names)
    for mistakes in broken.values():
        console.print(mistakes, style="red")
    return all(checks) and not stale and not broken


def print_experiments() -> None:
    own, built_in = experiment_paths()
    broken, records = _broken(), _current_records()
    stale = out_of_date(records)
    table = plain_table("Experiment", "Figure", "Source")
    for name, path in (own | {n: p for n, p in built_in.items() if n not in own}).items():
        state = "out of date" if name in stale else "up to date" if name in records else "not drawn"
        if name in broken:
            table.add_row(name, "has mistakes", broken[name])
        else:
            table.add_row(name, state, str(read_yaml(path).get("source", "")))
    Console(markup=False).print(table)
