"""Calling components from their validated config."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from fsdlib.components import SUPPLIED

# A validated component: {"kind": ..., "use": ..., "with": {argument: value}, ...}
Spec = dict[str, Any]


def is_spec(value: Any) -> bool:
    return isinstance(value, dict) and {"kind", "use", "with"} <= value.keys()


@cache
def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    every = inspect.signature(function).parameters
    return {n: p for n, p in every.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}


def target_name(spec: Spec) -> str:
    return f"{spec['kind']}/{spec['use']}"


class Call:
    """A component with its YAML arguments bound. `targets` says where each component lives."""

    def __init__(self, spec: Spec, targets: Mapping[str, str]) -> None:
        self.spec = spec
        self.function = pkgutil.resolve_name(targets[target_name(spec)])
        self.arguments = {name: _built(value, targets) for name, value in spec["with"].items()}
        self.needs = parameters(self.function).keys() & SUPPLIED.get(spec["kind"], ())

    def __call__(self, supply: Callable[[str], Any] = lambda _: None) -> Any:
        return self.function(**self.arguments, **{name: supply(name) for name in self.needs})


def _built(value: Any, targets: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_built(item, targets) for item in value]
    return Call(value, targets)() if is_spec(value) else value
