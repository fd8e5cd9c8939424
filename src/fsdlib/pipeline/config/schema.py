"""JSON schemas for editors, made from the config models and the components' signatures."""

import pkgutil
from typing import Any

from pydantic import TypeAdapter

from fsdlib.components import SUPPLIED, Part
from fsdlib.pipeline.config.arguments import Range, annotations, marker
from fsdlib.pipeline.config.calls import parameters
from fsdlib.pipeline.config.catalogue import Entry, catalogue
from fsdlib.pipeline.config.models import Experiment, Settings
from fsdlib.pipeline.store.layout import STAGES
from fsdlib.results.quantities import Quantity

Schema = dict[str, Any]
OWN_NAME = {"type": "string", "pattern": ":"}


def schema_files() -> dict[str, Schema]:
    return {
        "config.schema.json": Settings.model_json_schema(),
        "experiment.schema.json": experiment_schema(),
    }


def experiment_schema() -> Schema:
    schema = Experiment.model_json_schema()
    shared, keys = schema["$defs"], schema["properties"]
    shared["Range"] = Range.model_json_schema()
    for kind, entries in catalogue().items():
        forms = [_component(kind, name, entry, shared) for name, entry in entries.items()]
        own = {"type": "object", "properties": {"use": OWN_NAME}, "required": ["use"]}
        shared[kind] = {"anyOf": [*forms, own, {"enum": list(entries)}, OWN_NAME]}
    for stage in STAGES:
        keys[stage] = _part(Part(stage, many=stage != "problem")) | {
            "description": keys[stage]["description"]
        }
    keys["quantities"]["additionalProperties"] = _plain(Quantity, shared)
    shared["Panel"]["properties"]["layers"]["items"] = _part(Part("layer"))
    for bound in ("low", "high"):
        shared["Check"]["properties"][bound].pop("default", None)  # JSON has no infinity
    return schema


def arguments_of(kind: str, entry: Entry) -> dict[str, Any]:
    """The annotation of each argument that YAML can give."""
    every = annotations(pkgutil.resolve_name(entry.target))
    return {name: hint for name, hint in every.items() if name not in SUPPLIED.get(kind, ())}


def keys_text(kind: str, entry: Entry) -> str:
    """A component's keys with their defaults, as in "p, alpha, scale=1.0"."""
    every = parameters(pkgutil.resolve_name(entry.target))
    return ", ".join(
        name
        if every[name].default in (None, every[name].empty)
        else f"{name}={every[name].default}"
        for name in arguments_of(kind, entry)
    )


def _component(kind: str, name: str, entry: Entry, shared: Schema) -> Schema:
    # Only `use` is required here, since a sweep or an earlier stage may give the rest.
    keys = {key: _argument(hint, shared) for key, hint in arguments_of(kind, entry).items()}
    if kind in STAGES:
        keys |= {"n": {"type": "integer"}} if kind == "problem" else {"prefix": {"type": "string"}}
    return {
        "type": "object",
        "description": entry.summary,
        "properties": {"use": {"const": name}, **keys},
        "required": ["use"],
        "additionalProperties": False,
    }


def _argument(annotation: Any, shared: Schema) -> Schema:
    mark = marker(annotation)
    if mark is None:
        return _plain(annotation, shared)
    if isinstance(mark, Part):
        return _part(mark)
    if mark.form == "file":
        return {"type": "string"}
    return _one_or_many({"anyOf": [{"type": "number"}, {"const": "inf"}, _named("Range")]})


def _plain(annotation: Any, shared: Schema) -> Schema:
    schema = TypeAdapter(annotation).json_schema()
    shared.update(schema.pop("$defs", {}))
    return schema


def _part(part: Part) -> Schema:
    return _one_or_many(_named(part.kind)) if part.many else _named(part.kind)


def _named(definition: str) -> Schema:
    return {"$ref": f"#/$defs/{definition}"}


def _one_or_many(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}
