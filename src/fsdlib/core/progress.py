"""A bar for work that keeps someone waiting. A log gets none."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from tqdm import tqdm

Item = TypeVar("Item")
QUIET_SECONDS = 1


def progress_bar(description: str, total: int, unit: str, wanted: bool = True) -> tqdm:
    """It is on standard error, and goes away when the work is done."""
    console = Console(stderr=True)
    shown = wanted and (console.is_terminal or console.is_jupyter)
    shape = {"desc": description, "unit": f" {unit}", "delay": QUIET_SECONDS, "leave": False}
    return tqdm(total=total, disable=not shown, **shape)


def track(items: Sequence[Item], description: str) -> Iterable[Item]:
    with progress_bar(description, len(items), "steps") as bar:
        for item in items:
            yield item
            bar.update()
