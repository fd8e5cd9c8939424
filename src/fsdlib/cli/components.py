"""What `fsd list --components` prints."""

from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from fsdlib.errors import InputError, choices


def plain_table(*headings: str) -> Table:
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns[:-1]:
        column.no_wrap = True
    return table


def print_components(name: str | None) -> None:
    """All the built-in components, or everything about those of one name or kind."""
    from fsdlib.pipeline.config.catalogue import catalogue
    from fsdlib.pipeline.config.reference import keys_text
    from fsdlib.pipeline.plan.sources import importable

    console, known = Console(markup=False, highlight=False), catalogue()
    if name is not None and name not in known:
        with importable(Path.cwd()):
            return _print_contracts(console, name)
    table = plain_table("Kind", "use", "What it is, and its keys")
    for kind in [name] if name else sorted(known):
        for use, entry in sorted(known[kind].items()):
            keys = Text(keys_text(kind, entry.target), style="cyan")
            table.add_row(kind, use, Text.assemble(entry.summary, "\n" if keys else "", keys))
    console.print(table)
    console.print("\nFor what one needs and gives: fsd list --components NAME")


def _print_contracts(console: Console, name: str) -> None:
    import inspect

    from fsdlib.pipeline.config.arguments import load, target_of
    from fsdlib.pipeline.config.catalogue import catalogue
    from fsdlib.pipeline.config.reference import gives_rows, keys_text, needs_text

    kinds = [kind for kind, entries in catalogue().items() if name in entries]
    if ":" in name:
        is_fit = not load("bounds", name).stages_read and "coef" in (load("fit", name).gives or ())
        kinds = ["fit" if is_fit else "bounds"]
    if not kinds:
        every = [use for entries in catalogue().values() for use in entries]
        raise InputError(f"there is no component '{name}': {choices(name, [*every, *catalogue()])}")
    for kind in kinds:
        target = target_of(kind, name)
        console.print(name if ":" in name else f"{name} ({kind})", style="bold")
        console.print(f"{inspect.getdoc(load(kind, name).function) or ''}\n", soft_wrap=True)
        for heading, text in (
            ("Keys", keys_text(kind, target)),
            ("Needs", needs_text(kind, target)),
        ):
            if text:
                console.print(f"{heading}: {text}")
        if rows := gives_rows(kind, target):
            table = plain_table("Gives", "Along", "Meaning")
            for row in rows:
                table.add_row(*row)
            console.print()
            console.print(table)
