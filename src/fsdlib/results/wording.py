"""A check's numbers in words, for the gallery and the command line."""

import math
from typing import Any

from fsdlib.core.cells import cell_text

SKIPPED = {
    "padding": "of padding",
    "unsolved": "from unsolved draws",
    "where": "by a flag",
    "unmatched": "that the other side lacks",
}


def band_text(check: dict[str, Any]) -> str:
    if check["low"] == -float("inf"):
        return f"at most {check['high']:g}"
    if check["high"] == float("inf"):
        return f"at least {check['low']:g}"
    return f"{check['low']:g} to {check['high']:g}"


def measured_text(check: dict[str, Any]) -> str:
    ends = dict.fromkeys(f"{check[end]:.3g}" for end in ("smallest", "largest"))
    numbers = " to ".join(ends) if check["count"] else "no values"
    return (
        f"{numbers}, and NaN"
        if math.isnan(check["value"]) and "nan" not in ends and check["count"]
        else numbers
    )


def worst_text(check: dict[str, Any]) -> str:
    """The cells that fail, or else the one nearest to the edge of the band."""
    named = [
        f"{one['value']:.3g} at {cell_text(one['cell'])}"
        for one in check.get("worst", ())
        if one["cell"]
    ]
    if not named:
        return ""
    if check["passed"]:
        return f"nearest the edge: {named[0]}" if check["count"] > 1 else ""
    return f"{check['failures']:,} of {check['count']:,} fail: {'; '.join(named)}"


def skipped_text(check: dict[str, Any]) -> str:
    counts = [f"{count:,} {SKIPPED[reason]}" for reason, count in check.get("skipped", {}).items()]
    return f"skipped: {', '.join(counts)}" if counts else ""
