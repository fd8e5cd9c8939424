"""Changes to a config by dotted path, as sweeps, sizes and overrides make them."""

import copy
from typing import Any

from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.loading import retyped
from fsdlib.pipeline.config.mistakes import Mistakes
from fsdlib.pipeline.config.models import Changes


def changed(config: dict[str, Any], changes: Changes) -> dict[str, Any]:
    config, mistakes = copy.deepcopy(config), Mistakes()
    for path, value in changes.items():
        with mistakes.under(path):
            _assign(config, str(path), copy.deepcopy(value))
    mistakes.raise_any()
    return config


def set_by(changes: Changes, path: str) -> list[Any]:
    """The value that these changes give to a path, in a list that is empty if they give none."""
    for start, value in reversed(changes.items()):
        if start == path:
            return [value]
        inside = path.startswith(f"{start}.") and isinstance(value, dict)
        if inside and (found := set_by(value, path[len(str(start)) + 1 :])):
            return found
    return []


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
        raise InputError(f"{holder!r} has no parts")
    old = holder[key] if isinstance(holder, list) else holder.get(key)
    if rest and isinstance(old, str):  # a component that is written as its name alone
        old = holder[key] = {"use": old}
    if rest:
        _assign(old, rest, value)
    elif isinstance(old, dict) and isinstance(value, dict) and "use" in old.keys() - value.keys():
        for name, item in value.items():
            _assign(old, name, item)
    else:
        holder[key] = value
