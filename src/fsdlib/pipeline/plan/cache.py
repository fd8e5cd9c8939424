"""The plan of a run: the key of every stage. It is cached, so that a quiet run imports little."""

import json
import sys
from pathlib import Path
from typing import Any

from fsdlib.core.files import write_text
from fsdlib.errors import ConfigError
from fsdlib.pipeline.plan.keys import digest, file_digest
from fsdlib.pipeline.store.layout import BUNDLED, EXPERIMENTS, PACKAGE, SCRATCH, request_path

Plan = dict[str, Any]
GALLERY_TEMPLATE = PACKAGE / "figures" / "gallery.html"
_SUMMARY = {"key", "cost", "replicates", "block", "text"}


def experiment_paths() -> tuple[dict[str, Path], dict[str, Path]]:
    """This folder's own experiments, and the built-in ones."""
    own, built_in = (
        {path.stem: path for path in sorted(folder.glob("*.y*ml")) if path.name[0] != "."}
        for folder in (EXPERIMENTS, BUNDLED / EXPERIMENTS)
    )
    return own, built_in


def load_plan(settings: dict[str, Any], origin: str = "config/config.yaml") -> Plan:
    """The plan for these settings, made again if any file that it was read from has changed."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # for the user's own components
    listing = sorted(
        str(path)
        for folder, pattern in (
            (PACKAGE, "**/*.py"),
            (PACKAGE, "**/*.pyi"),
            (PACKAGE, "**/*.html"),
            (BUNDLED / EXPERIMENTS, "*.y*ml"),
            (EXPERIMENTS, "*.y*ml"),
        )
        for path in folder.glob(pattern)
    )
    # Read before planning: an edit made meanwhile then invalidates the cache, and is not missed.
    digests = {path: file_digest(path) for path in listing}
    cached = SCRATCH / "plans" / f"{digest([repr(settings), str(Path.cwd()), digests])}.json"
    if cached.is_file():
        plan = json.loads(cached.read_bytes())
        if all(file_digest(path) == known for path, known in plan["own_files"].items()):
            return plan
    plan = _make_plan(settings, origin)
    plan["own_files"] = {path: d for path, d in plan["own_files"].items() if path not in digests}
    write_text(cached, json.dumps(plan))
    return plan


def _make_plan(content: dict[str, Any], origin: str) -> Plan:
    from fsdlib.pipeline.config.models import Settings, in_file, validated
    from fsdlib.pipeline.plan.build import experiment_files, gallery_request, plan_experiment

    with in_file(origin):
        settings = validated(Settings, content)
        files = experiment_files(settings, *experiment_paths())
    try:
        planned = {name: plan_experiment(name, path, settings) for name, path in files.items()}
    except SyntaxError as error:
        raise ConfigError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
    figure_keys = {name: requests["figure"]["key"] for name, requests in planned.items()}
    gallery = gallery_request(figure_keys, file_digest(GALLERY_TEMPLATE))
    write_text(request_path("gallery", gallery["key"]), json.dumps(gallery))
    own_files: dict[str, str] = {}
    for name, requests in planned.items():
        for request in requests.values():
            write_text(request_path(name, request["key"]), json.dumps(request))
            own_files |= request["files"]
            own_files |= {one["path"]: one["bytes"] for one in request["sources"].values()}
    return {
        "experiments": {
            name: {
                stage: {field: request[field] for field in _SUMMARY & request.keys()}
                for stage, request in requests.items()
            }
            for name, requests in planned.items()
        },
        "gallery": gallery["key"],
        "max_memory_mb": settings.max_memory_mb,
        "own_files": own_files,
    }
