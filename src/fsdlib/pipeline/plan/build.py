"""From validated config to the requests that jobs carry out, each under its key."""

import importlib
import inspect
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fsdlib.components import Count
from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.arguments import Resolver, checked
from fsdlib.pipeline.config.calls import Call, Spec, parameters
from fsdlib.pipeline.config.models import (
    NAME,
    Experiment,
    KeyProblem,
    Settings,
    in_file,
    read_yaml,
    retyped,
    under,
    validated,
)
from fsdlib.pipeline.config.sweep import Cell, cells_of, changed, read_sweep
from fsdlib.pipeline.plan import resources
from fsdlib.pipeline.plan.keys import code_digest, digest, imported_sources, locate, parsed
from fsdlib.pipeline.store.layout import PACKAGE, STAGES, Request
from fsdlib.problems.base import Problem
from fsdlib.results.quantities import Quantity

# The modules that decide what a job writes, beside its components.
STAGE_RUNNER, FIGURE_RUNNER = "fsdlib.pipeline.execute.stage", "fsdlib.pipeline.execute.publish"


def experiment_files(
    settings: Settings, own: dict[str, Path], built_in: dict[str, Path]
) -> dict[str, Path]:
    """The experiments to run. This folder's own come first; the built-in ones can be named too."""
    known, names = built_in | own, settings.experiments
    if names is None:
        names = list(own or built_in)
    elif isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    for key, listed in (("experiments", names), ("overrides", settings.overrides)):
        for name in listed:
            if name not in known:
                raise KeyProblem(key, f"there is no experiment '{name}': {choices(name, known)}")
    return {name: known[name] for name in names}


def plan_experiment(name: str, path: Path, settings: Settings) -> dict[str, Request]:
    """Validate one experiment in full, and give the request of each stage and of the figure."""
    overrides = settings.overrides.get(name, {})
    with in_file(f"{path} (with its overrides)" if overrides else path):
        if not re.fullmatch(NAME, name):
            raise InputError("the name may have only letters, digits, _ and -, and at most 64")
        content = retyped(read_yaml(path))
        written = validated(Experiment, content)
        with under("sizes", settings.size):
            content = changed(content, written.sizes.get(settings.size, {}))  # type: ignore[arg-type]
        content = changed(content, overrides)
        content.pop("sizes", None)
        experiment = validated(Experiment, content)
        requests = _StagePlanner(name, experiment, settings.seed).requests()
        content["replicates"] = settings.replicates or (
            experiment.replicates * settings.replicate_factor
        )
        figure = _figure_request(name, experiment, content, settings.seed, requests)
        figure["settings"] = settings.model_dump(
            include={"seed", "size", "replicates", "replicate_factor"}, exclude_defaults=True
        )
        return requests | {"figure": figure | {"overrides": overrides}}


class _StagePlanner:
    def __init__(self, name: str, experiment: Experiment, seed: int) -> None:
        self.name, self.experiment, self.seed = name, experiment, seed
        self.base = experiment.model_dump(include=set(STAGES))
        self.sweep = read_sweep(experiment.sweep)
        self.populations: dict[str, Problem] = {}

    def requests(self) -> dict[str, Request]:
        requests: dict[str, Request] = {}
        for index, stage in enumerate(STAGES):
            resolver, cells = Resolver(), []
            for cell in cells_of(self.sweep, index):
                try:
                    cells.append(self._cell(stage, cell, resolver, requests))
                except KeyProblem as problem:
                    case = ", ".join(f"{axis} = {label}" for axis, label in cell.labels.items())
                    note = f" (in the sweep at {case})" if case else ""
                    raise KeyProblem(problem.key, problem.cause + note) from None
            if any(cell["components"] for cell in cells):
                requests[stage] = self._request(stage, cells, resolver, requests)
        return requests

    def _cell(
        self, stage: str, cell: Cell, resolver: Resolver, upstream: dict[str, Request]
    ) -> dict[str, Any]:
        mine = STAGES[: STAGES.index(stage) + 1]
        changes = {path: v for path, v in cell.changes.items() if path.partition(".")[0] in mine}
        config = changed(self.base, changes)
        if stage == "problem":
            with under(stage):
                return {"labels": cell.labels, **self._problem(config[stage], resolver)}
        parent = next(
            one
            for one in upstream["problem"]["cells"]
            if one["labels"].items() <= cell.labels.items()
        )
        problem = self.populations[digest(parent["components"])]
        earlier: dict[str, Any] = {}
        for name in mine[:-1]:
            for given in _as_list(config[name]):
                earlier |= given if isinstance(given, dict) else {}
        specs = []
        for index, given in enumerate(_as_list(config[stage])):
            with under(stage, *([index] if isinstance(config[stage], list) else [])):
                spec = _stage_component(stage, given, resolver, earlier)
                _precheck(Call(spec, resolver.targets), problem, parent["n"], upstream)
                specs.append(spec)
        size = {"n": parent["n"], "width": parent["width"]}
        return {"labels": cell.labels, "components": specs, **size}

    def _problem(self, given: dict[str, Any], resolver: Resolver) -> dict[str, Any]:
        given = dict(given)
        n = given.pop("n", None)
        specs = [resolver.resolve("problem", given)]
        with under("n"):
            if n is None:
                raise InputError("this key is required")
            n = checked(Count, n)
        if digest(specs) not in self.populations:
            self.populations[digest(specs)] = Call(specs[0], resolver.targets)()
        problem = self.populations[digest(specs)]
        if not isinstance(problem, Problem):
            raise KeyProblem("use", f"it must return a Problem, not a {type(problem).__name__}")
        with under("n"):
            return {"components": specs, "n": problem.check_size(n), "width": problem.width(n)}

    def _request(
        self, stage: str, cells: list[Any], resolver: Resolver, upstream: dict[str, Request]
    ) -> Request:
        sources = _sources([STAGE_RUNNER, *resolver.targets.values()])
        keys = {name: request["key"] for name, request in upstream.items()}
        axes = list(cells[0]["labels"])
        identity = [stage, self.seed, axes, cells, resolver.files, keys]
        return {
            "key": digest([identity, _code(sources)]),
            "experiment": self.name,
            "stage": stage,
            "seed": self.seed,
            "cells": cells,
            "targets": resolver.targets,
            "files": resolver.files,
            "sources": sources,
            "upstream": keys,
            "cost": resources.cost(stage, cells, upstream),
        }


def _as_list(components: Any) -> list[Any]:
    return components if isinstance(components, list) else [components]


def _stage_component(stage: str, given: Any, resolver: Resolver, earlier: dict[str, Any]) -> Spec:
    if not isinstance(given, dict) or "prefix" not in given:
        return resolver.resolve(stage, given, earlier)
    if not str(given["prefix"]).isidentifier():
        raise KeyProblem("prefix", f"must be a plain name, got {given['prefix']!r}")
    rest = {name: value for name, value in given.items() if name != "prefix"}
    return resolver.resolve(stage, rest, earlier) | {"prefix": given["prefix"]}


def _precheck(call: Call, problem: Problem, n: int, upstream: dict[str, Request]) -> None:
    for stage in call.needs & set(STAGES) - upstream.keys():
        raise InputError(f"{call.spec['use']} needs a {stage} stage, and there is none")
    if precheck := getattr(call.function, "precheck", None):
        defaults = {name: p.default for name, p in parameters(call.function).items()}
        known = defaults | call.arguments | {"problem": problem, "n": n}
        precheck(**{name: known[name] for name in parameters(precheck)})


def _figure_request(
    name: str,
    experiment: Experiment,
    content: dict[str, Any],
    seed: int,
    stages: dict[str, Request],
) -> Request:
    resolver = Resolver()
    for label, quantity in experiment.quantities.items():
        with under("quantities", label):
            checked(Quantity, quantity)
    checks = []
    for index, check in enumerate(experiment.checks):
        with under("checks", index):
            if not check.low <= check.high or check.model_fields_set.isdisjoint({"low", "high"}):
                raise InputError("a check needs a band: low, high, or both in that order")
            statistic = resolver.resolve("check", {"use": check.use, **(check.model_extra or {})})
            band = check.model_dump(include={"name", "why", "low", "high"})
            checks.append(band | {"statistic": statistic})
    figure = experiment.figure.model_dump()
    for index, panel in enumerate(figure["panels"]):
        for place, layer in enumerate(panel["layers"]):
            with under("figure", "panels", index, "layers", place):
                panel["layers"][place] = resolver.resolve("layer", layer)
    sources = _sources([FIGURE_RUNNER, *resolver.targets.values()])
    keys = {stage: request["key"] for stage, request in stages.items()}
    block = experiment.block or experiment.replicates
    shown = {key: value for key, value in content.items() if key != "block"}
    return {
        "key": digest([name, json.dumps(shown), resolver.files, keys, _code(sources)]),
        "experiment": name,
        "stage": "figure",
        "seed": seed,
        "replicates": content["replicates"],
        "block": block,
        "text": experiment.model_dump(include={"title", "chapter", "source", "claim", "seen"}),
        "config": shown,
        "quantities": experiment.quantities,
        "checks": checks,
        "figure": figure,
        "targets": resolver.targets,
        "files": resolver.files,
        "sources": sources,
        "upstream": keys,
        "cost": resources.FIGURE_COST,
    }


def gallery_request(figure_keys: dict[str, str], template_digest: str | None) -> Request:
    sources = _sources(["fsdlib.pipeline.execute.summary"])
    return {
        "key": digest([list(figure_keys.items()), template_digest, _code(sources)]),
        "stage": "gallery",
        "figures": figure_keys,
        "files": {},
        "sources": sources,
    }


def _sources(targets: Iterable[str]) -> dict[str, dict[str, str]]:
    modules = {}
    for name in {target.partition(":")[0] for target in targets}:
        own = locate(name, PACKAGE.parent) if name.startswith("fsdlib.") else None
        modules[name] = own or Path(inspect.getfile(importlib.import_module(name)))
    return {
        name: {"path": str(path), "bytes": parsed(path)[1], "code": code_digest(path)}
        for name, path in imported_sources(modules).items()
    }


def _code(sources: dict[str, dict[str, str]]) -> dict[str, str]:
    return {name: source["code"] for name, source in sources.items()}
