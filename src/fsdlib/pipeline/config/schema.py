"""JSON schemas for editors, made from the config models and the components' signatures."""

from typing import Any

from pydantic import TypeAdapter

from fsdlib.components import Part, Written
from fsdlib.pipeline.config.catalogue import Entry, catalogue
from fsdlib.pipeline.config.contracts import component_at, marker
from fsdlib.pipeline.config.models import Experiment, Range, Settings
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
    shared["Range"] = _or_expression(Range.model_json_schema())
    for kind, entries in catalogue().items():
        forms = [_component(kind, name, entry, shared) for name, entry in entries.items()]
        own = {"type": "object", "properties": {"use": OWN_NAME}, "required": ["use"]}
        shared[kind] = {"anyOf": [*forms, own, {"enum": list(entries)}, OWN_NAME]}
    for stage in STAGES:
        keys[stage] = _part(Part(stage, None if stage == "problem" else list)) | {
            "description": keys[stage]["description"]
        }
    keys["quantities"]["additionalProperties"] = _plain(Quantity, shared)
    shared["Panel"]["properties"]["layers"]["items"] = _part(Part("layer"))
    for bound in ("low", "high"):
        shared["Check"]["properties"][bound].pop("default", None)  # JSON has no infinity
    return schema


def _component(kind: str, name: str, entry: Entry, shared: Schema) -> Schema:
    # Only `use` is required here, since a sweep or an earlier stage may give the rest.
    keys = {
        name: _argument(key.annotation, shared)
        for name, key in component_at(kind, entry.target).keys.items()
    }
    if kind in STAGES:
        keys |= (
            {"n": _or_expression({"type": "integer"})}
            if kind == "problem"
            else {"prefix": {"type": "string"}}
        )
    return {
        "type": "object",
        "description": entry.summary,
        "properties": {"use": {"const": name}, **keys},
        "required": ["use"],
        "additionalProperties": False,
    }


def _argument(annotation: Any, shared: Schema) -> Schema:
    mark = marker(annotation)
    if isinstance(mark, Part):
        return _part(mark)
    if not isinstance(mark, Written):
        return _or_expression(_plain(annotation, shared))
    if mark.form == "file":
        return {"type": "string"}
    return _one_or_many({"anyOf": [{"type": "number"}, {"type": "string"}, _named("Range")]})


def _plain(annotation: Any, shared: Schema) -> Schema:
    schema = TypeAdapter(annotation).json_schema()
    shared.update(schema.pop("$defs", {}))
    return schema


def _or_expression(schema: Any) -> Any:
    """The schema, in which text such as 20 * n may stand for any number."""
    if isinstance(schema, list):
        return list(map(_or_expression, schema))
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") in ("integer", "number"):
        return schema | {"type": [schema["type"], "string"]}
    return {key: _or_expression(value) for key, value in schema.items()}


def _part(part: Part) -> Schema:
    return _one_or_many(_named(part.kind)) if part.names else _named(part.kind)


def _named(definition: str) -> Schema:
    return {"$ref": f"#/$defs/{definition}"}


def _one_or_many(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}
