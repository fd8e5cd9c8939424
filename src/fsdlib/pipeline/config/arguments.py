"""Validating a component's YAML against its signature, down to one canonical form."""

import inspect
import json
import pkgutil
import typing
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le
from pydantic import ConfigDict, Field, TypeAdapter

from fsdlib.components import SUPPLIED, Part, Positive, Written
from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.calls import Call, Spec, parameters, target_name
from fsdlib.pipeline.config.catalogue import catalogue
from fsdlib.pipeline.config.models import KeyProblem, Model, under
from fsdlib.pipeline.plan.keys import file_digest

MAX_GRID_POINTS = 100_000


class Range(Model):
    """Values spaced evenly on a logarithmic axis."""

    start: Annotated[Positive, Field(alias="from", allow_inf_nan=False)]
    to: Annotated[Positive, Field(allow_inf_nan=False)]
    points: Annotated[int, Ge(1), Le(MAX_GRID_POINTS)]


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    # A TypedDict refuses a config of its own, so every annotation is wrapped in a list.
    return TypeAdapter(list[annotation], config=ConfigDict(strict=True, allow_inf_nan=False))


def checked(annotation: Any, value: Any) -> Any:
    try:
        with under():
            return adapter(annotation).validate_python([value])[0]
    except KeyProblem as problem:
        raise KeyProblem(problem.key.partition(".")[2], problem.cause) from None


@cache
def annotations(function: Callable[..., Any]) -> dict[str, Any]:
    annotated = function.__init__ if inspect.isclass(function) else function
    hints = typing.get_type_hints(annotated, include_extras=True)
    return {name: hints.get(name, Any) for name in parameters(function)}


def marker(annotation: Any) -> Part | Written | None:
    """The mark on an annotation, looking inside `X | None` too."""
    for option in (annotation, *typing.get_args(annotation)):
        for mark in getattr(option, "__metadata__", ()):
            if isinstance(mark, Part | Written):
                return mark
    return None


class Resolver:
    """Turns components into `Spec`s, and remembers the code and the files that they use."""

    def __init__(self) -> None:
        self.targets: dict[str, str] = {}
        self.files: dict[str, str | None] = {}
        self._known: dict[str, Spec] = {}

    def resolve(self, kind: str, given: Any, earlier: Mapping[str, Any] | None = None) -> Spec:
        """A required argument that is left out is taken from `earlier`, if that has it."""
        given = {"use": given} if isinstance(given, str) else given
        if not isinstance(given, dict) or not isinstance(given.get("use"), str):
            known = choices("", catalogue().get(kind, ()))
            raise InputError(f"a {kind} needs a name under the key 'use': {known}")
        spec = {"kind": kind, "use": given["use"], "with": {}}
        with under("use"):
            function = self._load(spec)
        wanted = {n: p for n, p in parameters(function).items() if n not in SUPPLIED.get(kind, ())}
        for name in given.keys() - wanted.keys() - {"use"}:
            raise KeyProblem(str(name), f"{spec['use']} has no such key; {choices(name, wanted)}")
        for name, parameter in wanted.items():
            required = parameter.default is parameter.empty
            if name not in given and not required:
                continue
            with under(name):
                if name not in given and name not in (earlier or {}):
                    raise InputError(f"{spec['use']} requires this key")
                written = given[name] if name in given else (earlier or {})[name]
                if written is None and parameter.default is None:
                    continue
                value = self._argument(annotations(function)[name], written)
            # A default that is spelt out must give the same key, and the same draws.
            if required or not _is_default(value, parameter.default):
                spec["with"][name] = value
        return spec

    def _load(self, spec: Spec) -> Callable[..., Any]:
        name, known = spec["use"], catalogue().get(spec["kind"], {})
        if ":" not in name and name not in known:
            raise InputError(f"there is no {spec['kind']} '{name}': {choices(name, known)}")
        target = self.targets[target_name(spec)] = known[name].target if name in known else name
        try:
            return pkgutil.resolve_name(target)
        except (ImportError, AttributeError, SyntaxError, ValueError) as error:
            raise InputError(f"cannot load {target}: {error}") from None

    def _argument(self, annotation: Any, value: Any) -> Any:
        mark = marker(annotation)
        if isinstance(mark, Part):
            if mark.many and isinstance(value, list):
                return self._parts(mark.kind, value)
            return self._part(mark.kind, value)
        if isinstance(mark, Written):
            return self._file(value) if mark.form == "file" else _grid(value, mark.form != "grid")
        return checked(annotation, value)

    def _parts(self, kind: str, values: list[Any]) -> list[Spec]:
        if not values:
            raise InputError("the list is empty")
        specs = []
        for index, value in enumerate(values):
            with under(index):
                specs.append(self._part(kind, value))
        return specs

    def _part(self, kind: str, value: Any) -> Spec:
        key = json.dumps([kind, value], default=str)
        if key not in self._known:
            self._known[key] = self.resolve(kind, value)
            Call(self._known[key], self.targets)()  # arguments that clash show up here
        return self._known[key]

    def _file(self, value: Any) -> str:
        path = checked(str, value)
        if not Path(path).is_file():
            raise InputError(f"there is no file {path}")
        if path not in self.files:
            self.files[path] = file_digest(path)
        return path


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, dict) and value.get("with") == {}:
        return isinstance(default, str) and value.get("use") == default
    return isinstance(default, bool | int | float | str | list) and value == default


def _grid(value: Any, from_zero: bool) -> list[float]:
    points: list[float] = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            span = Range.model_validate(item)
            # Rounding makes the grid, and so the key, the same on every processor.
            points += [float(f"{x:.12g}") for x in np.geomspace(span.start, span.to, span.points)]
        elif type(item) in (int, float) and (item > 0 or (item == 0 and from_zero)):
            points.append(float(item))
        else:
            least = "at least 0" if from_zero else "positive"
            raise InputError(f"must be numbers, {least}, or {{from, to, points}}, got {item!r}")
    if not points or len(set(points)) < len(points):
        raise InputError("must list one or more values, each once")
    return points
