"""Validating a component's YAML against its signature, down to one canonical form."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fsdlib.components import SUPPLIED, Part, Written
from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.calls import Call, Spec, input_files, portable, target_name
from fsdlib.pipeline.config.catalogue import catalogue
from fsdlib.pipeline.config.contracts import REQUIRED, Component, component_at, marker, parameters
from fsdlib.pipeline.config.mistakes import INHERITED, Mistake, Mistakes, foreign_code, under
from fsdlib.pipeline.config.validation import Scope, checked, number, points_of
from fsdlib.results.quantities import listed

# The earlier stages, nearest first: each one's name, and its components' arguments as written.
Earlier = Sequence[tuple[str, Sequence[Mapping[str, Any]]]]
# The values that theory adds to a grid, by its name.
More = Mapping[str, Any] | None
# Among a fit's arguments, the method that they amount to. No argument can have this name.
FITTED = "fitted method"
DEFERRED = "fsdlib.pipeline.config.deferred:Deferred"


def as_mapping(kind: str, given: Any) -> dict[str, Any]:
    given = {"use": given} if isinstance(given, str) else given
    if not isinstance(given, dict) or not isinstance(given.get("use"), str):
        known = choices("", catalogue().get(kind, ()))
        raise InputError(f"a {kind} needs a name under the key 'use': {known}")
    return given


def target_of(kind: str, name: str) -> str:
    known = catalogue().get(kind, {})
    if ":" not in name and name not in known:
        own = "; your own is written module:function" if "." in name else ""
        raise InputError(f"there is no {kind} '{name}': {choices(name, known)}{own}")
    return known[name].target if name in known else name


def load(kind: str, name: str) -> Component:
    target = target_of(kind, name)
    try:
        with foreign_code():
            component = component_at(kind, target)
            _ = component.keys
    except InputError as error:
        raise InputError(f"cannot load {target}: {error}") from None
    return component


def annotation_at(config: Mapping[str, Any], path: str) -> Any:
    """The annotation of the argument that a dotted path leads to or into, if there is one."""
    kind, *keys = path.split(".")
    if path == "problem.n":
        return int
    holder, annotation = config[kind], Any
    try:
        for key in keys:
            if isinstance(holder, list):
                holder = holder[int(key)]
            elif key in ("use", "prefix"):
                return str
            else:
                holder = as_mapping(kind, holder)
                annotation = load(kind, holder["use"]).keys[key].annotation
                if not isinstance(mark := marker(annotation), Part):
                    return annotation
                kind, holder = mark.kind, holder.get(key)
    except (InputError, LookupError, ValueError):
        return None
    return annotation


class Resolver:
    """Turns components into `Spec`s, and remembers the code that they use."""

    def __init__(self) -> None:
        self.targets: dict[str, str] = {}
        self.refined: set[str] = set()
        self._known: dict[str, Spec] = {}

    def resolve(
        self,
        kind: str,
        given: Any,
        scope: Scope | None = None,
        earlier: Earlier = (),
        more: More = None,
    ) -> Spec:
        """Arguments that are left out follow `earlier` stages. A grid gains its `more` values."""
        given = as_mapping(kind, given)
        spec = {"kind": kind, "use": given["use"], "with": {}}
        with under("use"):
            component = load(kind, spec["use"])
        self.targets[target_name(spec)] = target_of(kind, spec["use"])
        mistakes = Mistakes()
        unknown = [name for name in given if name not in [*component.keys, "use"]]
        for name in unknown:
            with mistakes.under(name):
                if name in component.supplied:
                    raise InputError(f"the workflow supplies {name}, so it is not written here")
                raise InputError(f"{spec['use']} has no such key; {choices(name, component.keys)}")
        earlier = _with_methods(earlier, component.method_keys)
        excluded = _excluded(component.declared.either, given, earlier)
        for name, key in component.keys.items():
            if name in component.subspace_keys:
                continue
            with mistakes.under(name):
                follows = component.follows(name) and name not in excluded
                stage, found = _written([name], given, earlier if follows else ())
                # A key that is missing beside an unknown one is most likely that one, misspelt.
                if not found and key.default is REQUIRED and not unknown:
                    raise InputError(f"{spec['use']} requires this key")
                if found and not (found[name] is None and key.default is None):
                    with under(note=stage and f"{INHERITED}{stage}; give it here instead)"):
                        value = self._argument(key.annotation, found[name], scope, more)
                    if more and name in more and is_grid(key.annotation):
                        extra = self._argument(key.annotation, more[name], scope)
                        value = sorted({*listed(value), *listed(extra)})
                        self.refined |= {name}
                    # A default that is spelt out must give the same key, and the same draws.
                    if not _is_default(value, key.default):
                        spec["with"][name] = value
        if component.subspace_keys and not unknown:
            with mistakes.under():
                spec["subspace"] = _subspace(component, given, scope, earlier)
        mistakes.raise_any()
        return spec

    def _argument(self, annotation: Any, value: Any, scope: Scope | None, more: More = None) -> Any:
        mark = marker(annotation)
        if isinstance(mark, Part):
            if mark.names and isinstance(value, list):
                return self._parts(mark.kind, value, scope)
            return self._part(mark.kind, value, scope, more)
        if isinstance(mark, Written) and mark.form != "file":
            points = _grid(value, mark.form, scope or {})
            is_value = mark.form.endswith("or value") and not isinstance(value, list | dict)
            return points[0] if is_value else points
        with foreign_code():
            value = portable(checked(annotation, value, scope))
        for path in input_files(annotation, value):
            if not Path(path).is_file():
                advice = ": write ~ out in full" if path.startswith("~") else ""
                raise InputError(f"there is no file {path}{advice}")
        return value

    def _parts(self, kind: str, values: list[Any], scope: Scope | None) -> list[Spec]:
        if not values:
            raise InputError("the list is empty")
        mistakes, specs = Mistakes(), []
        for index, value in enumerate(values):
            with mistakes.under(index):
                specs.append(self._part(kind, value, scope))
        mistakes.raise_any()
        return specs

    def _part(self, kind: str, value: Any, scope: Scope | None, more: More = None) -> Spec:
        words = words_in([value, dict(more or {})])
        key = repr([kind, value, more, [(scope or {}).get(word) for word in words]])
        if key not in self._known:
            spec = self.resolve(kind, value, scope, more=more)
            if kind in SUPPLIED:  # it needs a problem; `resolved` brings its code into the key
                named = {word: at for word, at in (scope or {}).items() if word in words}
                keys = {"use": DEFERRED, "stage": kind, "written": value, "scope": named}
                spec = self.resolve("deferred", keys) | {"resolved": spec}
            with foreign_code():
                Call(spec, self.targets)()  # arguments that clash show up here
            self._known[key] = spec
        return self._known[key]


def words_in(value: Any) -> list[str]:
    """The names that expressions in this value could use."""
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key != "use"]
    if isinstance(value, list):
        return [
            word for item in value if not isinstance(item, int | float) for word in words_in(item)
        ]
    return re.findall(r"[^\W\d]\w*", value) if isinstance(value, str) else []


def _with_methods(earlier: Earlier, names: Sequence[str]) -> Earlier:
    """Arguments of these names follow the fitted method, whatever else has their names."""

    def offered(one: Mapping[str, Any]) -> dict[str, Any]:
        others = {name: value for name, value in one.items() if name not in names}
        return others | (dict.fromkeys(names, one[FITTED]) if FITTED in one else {})

    return [(stage, list(map(offered, some))) for stage, some in earlier] if names else earlier


def _excluded(
    either: Sequence[Sequence[str]], given: Mapping[str, Any], earlier: Earlier
) -> set[str]:
    """The arguments that follow nothing, since another set is written here or in a nearer stage."""
    for _, components in [("", [given]), *earlier]:
        for chosen in either:
            if any(one.get(name) is not None for one in components for name in chosen):
                return {name for other in either for name in other} - {*chosen}
    return set()


def _written(
    names: Sequence[str], given: Mapping[str, Any], earlier: Earlier
) -> tuple[str, dict[str, Any]]:
    """Those of these keys that are given here, or else in the nearest stage that has any."""
    for stage, components in [("", [given]), *earlier]:
        found = [{name: one[name] for name in names if name in one} for one in components]
        found = list(filter(None, found))
        if other := next((one for one in found if one != found[0]), None):
            both = " and ".join(
                json.dumps(one)[1:-1].replace('"', "")[:60] for one in (found[0], other)
            )
            raise InputError(f"the {stage} has both {both}: say here which one is meant")
        if found:
            return stage, found[0]
    return "", {}


def _subspace(
    component: Component, given: Mapping[str, Any], scope: Scope | None, earlier: Earlier
) -> dict[str, Any]:
    names = component.subspace_keys
    ways = {
        name: way for name, way in _written(names, given, earlier)[1].items() if way is not None
    }
    if len(ways) > 1:
        raise InputError(f"give V_J by one key, not by {' and '.join(ways)}")
    if not ways and parameters(component.function)["subspace"].default is REQUIRED:
        others = "".join(f", or {name}" for name in names[1:])
        raise Mistake(names[0], f"{given['use']} requires this key{others}")
    for name, way in ways.items():
        with under(name):
            ways[name] = checked(component.keys[name].annotation, way, scope)
    return ways


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, dict) and value.get("with") == {}:
        return isinstance(default, str) and value.get("use") == default
    return isinstance(default, bool | int | float | str | list) and value == default


def _grid(value: Any, form: str, scope: Scope) -> list[float]:
    from_zero, signed, whole = (word in form for word in ("from zero", "signed", "whole"))
    points: list[Any] = []
    for item in listed(value):
        if isinstance(item, dict):
            spread = points_of(item, scope)
            points += dict.fromkeys(map(round, spread)) if whole else spread
        elif whole:
            points.append(checked(int, item, scope))
        else:
            points.append(number(item, scope) if isinstance(item, str) else item)
    for point in points:
        if type(point) not in (int, float) or not (
            signed or point > 0 or (from_zero and not point)
        ):
            least = "of either sign" if signed else "at least 0" if from_zero else "positive"
            raise InputError(
                f"must be numbers, {least}, or {{from, to, points}}, got {point!r:.60}"
            )
    if not points or len(set(points)) < len(points):
        raise InputError("must list one or more values, each once")
    return points if whole else list(map(float, points))


def is_grid(annotation: Any) -> bool:
    return isinstance(mark := marker(annotation), Written) and mark.form != "file"
