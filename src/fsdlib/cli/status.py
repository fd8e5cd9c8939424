"""What `fsd check` and `fsd list` print."""

from rich.console import Console
from rich.text import Text

from fsdlib.cli.components import plain_table
from fsdlib.errors import InputError
from fsdlib.pipeline.config.loading import read_settings, read_yaml, saved_settings
from fsdlib.pipeline.plan.cache import load_plan
from fsdlib.pipeline.store.layout import known_experiments, own_experiments
from fsdlib.pipeline.store.records import Record, is_published, published, read_record
from fsdlib.results.wording import (
    changes_text,
    check_text,
    skipped_text,
    worst_text,
)

CURRENT, BEHIND = "up to date", "out of date"


def standing(records: dict[str, Record]) -> tuple[dict[str, str], dict[str, str]]:
    """How each figure stands against today's settings, and the mistakes in this folder's files."""
    known = known_experiments()
    names = [name for name in dict.fromkeys([*own_experiments(), *records]) if name in known]
    today = load_plan(read_settings() | {"experiments": names})
    states = {}
    for name, record in records.items():
        one_off = {"experiments": [name], "overrides": {name: record["overrides"]}}
        if _is_of(name, today):
            changes = changes_text(record["overrides"])
            states[name] = CURRENT + f", with {changes}" * bool(changes)
        elif (
            name in today["experiments"]
            and record.get("saved_settings") == saved_settings(name)
            and _is_of(name, load_plan(record["settings"] | one_off))
        ):
            made = {"seed": record["seed"]} | record["settings"] | record["overrides"]
            states[name] = f"made with other settings: {changes_text(made)}"
        else:
            states[name] = BEHIND
    return states, today["broken"]


def _is_of(name: str, plan: dict) -> bool:
    planned = plan["experiments"].get(name)
    return bool(planned) and is_published(name, planned["figure"]["key"])


def _current_records() -> dict[str, Record]:
    known = known_experiments()
    return {name: read_record(name) for name in published() if name in known}


def print_checks(names: list[str] | None) -> bool:
    """Print the checks, and say whether all of them passed and none is out of date."""
    records = {name: read_record(name) for name in names} if names else _current_records()
    if not records:
        raise InputError("there are no results in this folder: run the workflow first")
    states, broken = standing(records)
    console, checks = Console(markup=False, highlight=False, soft_wrap=True), []
    for name, record in records.items():
        remark = f" ({states[name]})" * (states[name] != CURRENT)
        console.print(Text.assemble((name, "bold"), (remark, "yellow")))
        for check in record["checks"]:
            verdict = ("  ok      ", "green") if check["passed"] else ("  FAILED  ", "bold red")
            console.print(Text.assemble(verdict, check_text(check)))
            if remark := "; ".join(filter(None, [worst_text(check), skipped_text(check)])):
                console.print(" " * 10 + remark, style="dim" if check["passed"] else "")
            checks.append(check["passed"])
    console.print(f"\n{sum(checks)} of {len(checks)} checks are consistent with their claims.")
    if stale := [name for name in records if states[name] == BEHIND]:
        console.print(f"Out of date, so run the workflow again: {', '.join(stale)}", style="red")
    mistakes = [text for name, text in broken.items() if name in (names or broken)]
    for text in mistakes:
        console.print(text, style="red")
    return all(checks) and not stale and not mistakes


def print_experiments() -> None:
    states, broken = standing(_current_records())
    own, known = own_experiments(), known_experiments()
    table = plain_table("Experiment", "Figure", "Source")
    # A study lists its own, and those built-in ones that it has drawn.
    others = [name for name in known if own and name not in own and name not in states]
    for name in (name for name in known if name not in others):
        if name in broken:
            table.add_row(name, "has mistakes", broken[name])
        else:
            source = str(read_yaml(known[name]).get("source", ""))
            table.add_row(name, states.get(name, "not drawn"), source)
    console, figure = Console(markup=False, highlight=False), table.columns[1]
    # A long list of overrides is wrapped, or it would squeeze the names and the sources out.
    figure.width = min(max(map(len, ["has mistakes", *states.values()])), console.width // 3)
    figure.no_wrap = False
    console.print(table)
    if others:
        console.print(f"\nBuilt in, for `fsd run NAME`: {', '.join(others)}.")
