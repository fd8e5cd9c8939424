"""The plan of a run: the key of every stage. It is cached, so that a quiet run imports little."""

import json
import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from fsdlib.core.files import write_text
from fsdlib.errors import ConfigError, choices
from fsdlib.pipeline.config.mistakes import Mistake, in_file
from fsdlib.pipeline.plan.sources import Sources, importable
from fsdlib.pipeline.store import uses
from fsdlib.pipeline.store.digests import digest, file_digest
from fsdlib.pipeline.store.layout import (
    BUNDLED,
    DATA,
    EXPERIMENTS,
    PACKAGE,
    SCRATCH,
    SNAKEFILE,
    known_experiments,
    own_experiments,
    request_path,
    yaml_files,
)

Plan = dict[str, Any]
GALLERY_TEMPLATE = PACKAGE / "figures" / "gallery.html"
_SUMMARY = {"key", "cost", "replicates", "block", "text", "drawn", "settings", "overrides"}


def load_plan(
    settings: dict[str, Any],
    origin: str = "config/config.yaml",
    snakefile: Path = SNAKEFILE,
    before_planning: Callable[[], None] = lambda: None,
) -> Plan:
    """The plan for these settings, made again if any file that it was read from has changed.

    An experiment with mistakes is listed under "broken", and the others go ahead.
    """
    code = [
        path for pattern in ("*.py", "*.pyi", "*.html") for path in sorted(PACKAGE.rglob(pattern))
    ]
    files = [*yaml_files(BUNDLED / EXPERIMENTS), *yaml_files(EXPERIMENTS)]
    # Read before planning: an edit made meanwhile then invalidates the cache, and is not missed.
    digests = {str(path): file_digest(path) for path in [*code, *files]}
    program = digest([str(Path.cwd()), [digests[str(path)] for path in code]])

    def make() -> Plan:
        before_planning()
        with importable(Path.cwd()):
            return _make_plan(_ours(settings, snakefile), origin, program, digests)

    return _cached([program, repr(settings), digests, _learnt("*")], make)


def _learnt(experiment: str) -> list[str]:
    return sorted(map(str, DATA.glob(f"{experiment}/*/*/{uses.PATTERN}")))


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


def _ours(settings: dict[str, Any], snakefile: Path) -> dict[str, Any]:
    """A workflow that includes ours and reads the config may have keys of its own in it."""
    from fsdlib.pipeline.config.models import Settings

    places = ("Snakefile", "*.smk", "rules/*.smk", "workflow/Snakefile", "workflow/**/*.smk")
    rules = [snakefile, *(path for place in places for path in Path().glob(place))]
    texts = [
        path.read_bytes()
        for path in rules
        if path.is_file() and not path.resolve().is_relative_to(SNAKEFILE.parent)
    ]
    if not any(re.search(rb"\bconfig(file:|\[|\.get\()", text) for text in texts):
        return settings

    def is_theirs(key: str) -> bool:
        is_named = any(re.search(rb"['\"\[]%b['\"\]]" % re.escape(key).encode(), t) for t in texts)
        return is_named or not get_close_matches(key, Settings.model_fields, cutoff=0.75)

    return {
        k: v for k, v in settings.items() if k in Settings.model_fields or not is_theirs(str(k))
    }


def _make_plan(content: dict[str, Any], origin: str, program: str, digests: dict[str, Any]) -> Plan:
    from fsdlib.pipeline.config.models import Settings
    from fsdlib.pipeline.config.validation import validated

    with in_file(origin):
        settings = validated(Settings, content)
        files = _chosen(settings.experiments, settings.overrides)
    shared = settings.model_dump(exclude={"experiments", "overrides", "max_memory_mb"})
    experiments, broken, sources = {}, {}, Sources()
    own_files: dict[str, str] = {}
    for name, path in files.items():
        identity = [program, name, digests[str(path)], shared, repr(settings.overrides.get(name))]
        try:
            _refuse_twins(path)
            make = partial(_plan_one, name, path, settings, sources, digests)
            plan = _cached([identity, _learnt(name)], make)
        except ConfigError as error:
            broken[name] = str(error)
        else:
            experiments[name] = plan["stages"]
            own_files |= plan["own_files"]
    keys = {name: stages["figure"]["key"] for name, stages in experiments.items()}
    code = {n: one["code"] for n, one in sources.of(["fsdlib.pipeline.execute.summary"]).items()}
    own = [path.name for name, path in own_experiments().items() if name in files]
    key = digest([list(keys.items()), own, broken, file_digest(GALLERY_TEMPLATE), code])
    request = {"key": key, "stage": "gallery", "figures": keys, "broken": broken}
    write_text(request_path("gallery", key), json.dumps(request))
    sources.save()
    return {
        "experiments": experiments,
        "broken": broken,
        "gallery": key,
        "max_memory_mb": settings.max_memory_mb,
        "own_files": own_files,
    }


def _chosen(names: list[str] | str | None, overridden: Iterable[str]) -> dict[str, Path]:
    """The experiments to run. This folder's own come first; the built-in ones can be named too."""
    known = known_experiments()
    if names is None:
        names = list(own_experiments() or known)
    elif isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    for key, listed in (("experiments", names), ("overrides", overridden)):
        for name in listed:
            if name not in known:
                raise Mistake(key, f"there is no experiment '{name}': {choices(name, known)}")
    return {name: known[name] for name in names}


def _refuse_twins(path: Path) -> None:
    for other in yaml_files(path.parent):
        if other != path and other.stem.casefold() == path.stem.casefold():
            raise ConfigError(
                f"{path}: {other.name} names the same experiment, so rename or remove one"
            )


def _plan_one(
    name: str, path: Path, settings: Any, sources: Sources, digests: dict[str, Any]
) -> Plan:
    from threadpoolctl import threadpool_limits

    from fsdlib.pipeline.plan.build import plan_experiment
    from fsdlib.pipeline.plan.identity import Identity

    with threadpool_limits(1):  # on a busy machine, threads make small matrices far slower
        requests = plan_experiment(name, path, settings, identity := Identity(sources))
    for request in requests.values():
        write_text(request_path(name, request["key"]), json.dumps(request))
    return {
        "stages": {
            stage: {field: one[field] for field in _SUMMARY & one.keys()}
            for stage, one in requests.items()
        },
        "own_files": {path: known for path, known in identity.read.items() if path not in digests},
    }
