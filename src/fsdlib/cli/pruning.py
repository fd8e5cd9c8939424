"""Removing the artifacts that nothing uses any more."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from fsdlib.pipeline.config.loading import read_settings
from fsdlib.pipeline.plan.cache import load_plan
from fsdlib.pipeline.store.layout import (
    DATA,
    STAGES,
    UNFINISHED,
    key_folder,
    known_experiments,
    unpublished_path,
)
from fsdlib.pipeline.store.locking import claimed_folder
from fsdlib.pipeline.store.records import peek, published, read_record

ARTIFACT = re.compile(
    rf"([^/]+/({'|'.join(STAGES)})/[0-9a-f]{{16}})/(\d+-\d+|{UNFINISHED}/\d+-\d+\.\w{{8}})\.nc"
)


def prune_artifacts(configfiles: list[Path], agree: Callable[[str], bool] | None) -> None:
    """Without `agree` it only lists them, and touches nothing."""
    with claimed_folder() if agree else nullcontext():
        _prune(_used_folders(configfiles), agree)


def _prune(used: set[Path], agree: Callable[[str], bool] | None) -> None:
    unused = [
        path
        for path in sorted([*DATA.glob("*/*/*/*.nc"), *DATA.glob(f"*/*/*/{UNFINISHED}/*.nc")])
        if (match := ARTIFACT.fullmatch(path.relative_to(DATA).as_posix()))
        and DATA / match[1] not in used
        # What a link leads to may belong to another study.
        and path.resolve() == DATA.resolve() / path.relative_to(DATA)
    ]
    if not unused:
        print("Every artifact is in use.")
        return
    size = f"{len(unused)} files, {sum(path.stat().st_size for path in unused) / 1e6:,.1f} MB"
    print(f"No current key uses these ({size}):", *unused, sep="\n  ")
    if agree and agree("Remove them?"):
        for path in unused:
            path.unlink()
            for folder in path.parents[: 1 + (path.parent.name == UNFINISHED)]:
                if not any(folder.iterdir()):
                    folder.rmdir()
        print(f"Removed {size}.")


def _used_folders(configfiles: list[Path]) -> set[Path]:
    runs = [read_record(name)["artifacts"] for name in published()]
    runs += map(peek, Path().glob(str(unpublished_path("*"))))
    used = {Path(path).parent for run in runs for paths in run.values() for path in paths}
    stored = [name for name in known_experiments() if (DATA / name).is_dir()]
    for extra in [{}, *map(read_settings, configfiles)]:
        plan = load_plan(read_settings() | extra | {"experiments": stored})
        for name, stages in plan["experiments"].items():
            used |= {key_folder(name, stage, planned["key"]) for stage, planned in stages.items()}
        for name in plan["broken"]:  # which of its keys are current cannot be told
            used |= set((DATA / name).glob("*/*"))
    return used
