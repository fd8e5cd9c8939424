"""How the cells of an experiment are named, and why one may have no value."""

from collections.abc import Mapping
from typing import Any

# The one label of a dimension whose labels are not known before the jobs have run.
UNKNOWN = "?"
# Why a stored value does not count: the cell has none, the fit reported its draw as unsolved, or
# the flag that its component names for it fails.
REASONS = ("", "padding", "unsolved", "where")
GIVEN, PADDING, UNSOLVED, FLAG_FAILS = range(4)


def cell_text(labels: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{dim} = {at:.6g}" if type(at) is float else f"{dim} = {at}" for dim, at in labels.items()
    )
