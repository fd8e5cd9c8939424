"""Numbers, methods and lists in words."""

from collections.abc import Sequence
from typing import Any

_METHODS = {"pcr": "PCR", "nesterov": "Nesterov", "nu_method": "nu-method"}


def method_name(filter: Any) -> str:
    return _METHODS.get(str(filter)) or str(filter).replace("_", " ")


def rounded(value: Any, digits: int = 3) -> str:
    """A number to a few significant digits."""
    number = float(f"{float(value):.{digits}g}")
    return f"{number:,.0f}" if 100 <= abs(number) < 1e7 else f"{number:.{digits}g}"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
