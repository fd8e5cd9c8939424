"""A check's numbers in words, for the gallery and the command line."""

from typing import Any


def band_text(check: dict[str, Any]) -> str:
    if check["low"] == -float("inf"):
        return f"at most {check['high']:g}"
    if check["high"] == float("inf"):
        return f"at least {check['low']:g}"
    return f"{check['low']:g} to {check['high']:g}"


def measured_text(check: dict[str, Any]) -> str:
    ends = dict.fromkeys(f"{check[end]:.3g}" for end in ("smallest", "largest"))
    return " to ".join(ends) if check["count"] else "no values"
