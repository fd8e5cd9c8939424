"""The plan of a run: the key of every stage. It is cached, so that a quiet run imports little."""

import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from fsdlib.core.files import write_text
from fsdlib.errors import ConfigError, choices
from fsdlib.pipeline.config.mistakes import Mistake, in_file
from fsdlib.pipeline.plan.keys import digest, file_digest
from fsdlib.pipeline.store.layout import BUNDLED, EXPERIMENTS, PACKAGE, SCRATCH, request_path

Plan = dict[str, Any]
GALLERY_TEMPLATE = PACKAGE / "figures" / "gallery.html"
_SUMMARY = {"key", "cost", "replicates", "block", "text", "drawn"}


def _yaml_files(folder: Path) -> list[Path]:
    return [
        path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in (".yaml", ".yml")
    ]


def experiment_paths() -> tuple[dict[str, Path], dict[str, Path]]:
    """This folder's own experiments, and the built-in ones."""
    own, built_in = (
        {path.stem: path for path in _yaml_files(folder)}
        for folder in (EXPERIMENTS, BUNDLED / EXPERIMENTS)
    )
    return own, built_in


def load_plan(settings: dict[str, Any], origin: str = "config/config.yaml") -> Plan:
    """The plan for these settings, made again if any file that it was read from has changed.

    An experiment with mistakes is listed under "broken", and the others go ahead.
    """
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # for the user's own components
    code = [
        path for pattern in ("*.py", "*.pyi", "*.html") for path in sorted(PACKAGE.rglob(pattern))
    ]
    files = [*_yaml_files(BUNDLED / EXPERIMENTS), *_yaml_files(EXPERIMENTS)]
    # Read before planning: an edit made meanwhile then invalidates the cache, and is not missed.
    digests = {str(path): file_digest(path) for path in [*code, *files]}
    program = digest([str(Path.cwd()), [digests[str(path)] for path in code]])
    return _cached(
        [program, repr(settings), digests], lambda: _make_plan(settings, origin, program, digests)
    )


def _cached(identity: Any, make: Callable[[], Plan]) -> Plan:
    """A plan with mistakes is not kept, since what mends it may be a file that it never read."""
    path = SCRATCH / "plans" / f"{digest(identity)}.json"
    if path.is_file():
        plan = json.loads(path.read_bytes())
        if all(file_digest(path) == known for path, known in plan["own_files"].items()):
            return plan
    plan = make()
    if not plan.get("broken"):
        write_text(path, json.dumps(plan))
    return plan


def _make_plan(content: dict[str, Any], origin: str, program: str, digests: dict[str, Any]) -> Plan:
    from fsdlib.pipeline.config.models import Settings
    from fsdlib.pipeline.config.validation import validated
    from fsdlib.pipeline.plan.build import gallery_request

    with in_file(origin):
        settings = validated(Settings, content)
        files = _chosen(settings.experiments, settings.overrides)
    shared = settings.model_dump(exclude={"experiments", "overrides", "max_memory_mb"})
    experiments, broken = {}, {}
    own_files: dict[str, str] = {}
    for name, path in files.items():
        identity = [program, name, digests[str(path)], shared, repr(settings.overrides.get(name))]
        try:
            _refuse_twins(path)
            plan = _cached(identity, partial(_plan_one, name, path, settings, digests))
        except ConfigError as error:
            broken[name] = str(error)
        else:
            experiments[name] = plan["stages"]
            own_files |= plan["own_files"]
    keys = {name: stages["figure"]["key"] for name, stages in experiments.items()}
    gallery = gallery_request(keys, broken, file_digest(GALLERY_TEMPLATE))
    write_text(request_path("gallery", gallery["key"]), json.dumps(gallery))
    if broken:
        write_text(
            request_path("mistakes", gallery["key"]),
            json.dumps({"stage": "mistakes", "broken": broken}),
        )
    return {
        "experiments": experiments,
        "broken": broken,
        "gallery": gallery["key"],
        "max_memory_mb": settings.max_memory_mb,
        "own_files": own_files,
    }


def _chosen(names: list[str] | str | None, overridden: Iterable[str]) -> dict[str, Path]:
    """The experiments to run. This folder's own come first; the built-in ones can be named too."""
    own, built_in = experiment_paths()
    known = built_in | own
    if names is None:
        names = list(own or built_in)
    elif isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    for key, listed in (("experiments", names), ("overrides", overridden)):
        for name in listed:
            if name not in known:
                raise Mistake(key, f"there is no experiment '{name}': {choices(name, known)}")
    return {name: known[name] for name in names}


def _refuse_twins(path: Path) -> None:
    for other in _yaml_files(path.parent):
        if other != path and other.stem.casefold() == path.stem.casefold():
            raise ConfigError(
                f"{path}: {other.name} names the same experiment, so rename or remove one"
            )


def _plan_one(name: str, path: Path, settings: Any, digests: dict[str, Any]) -> Plan:
    from fsdlib.pipeline.plan.build import plan_experiment

    requests = plan_experiment(name, path, settings)
    read: dict[str, str] = {}
    for request in requests.values():
        write_text(request_path(name, request["key"]), json.dumps(request))
        read |= request["files"] | {
            one["path"]: one["bytes"] for one in request["sources"].values()
        }
    return {
        "stages": {
            stage: {field: one[field] for field in _SUMMARY & one.keys()}
            for stage, one in requests.items()
        },
        "own_files": {path: known for path, known in read.items() if path not in digests},
    }
