"""Removing the artifacts that nothing uses any more."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fsdlib.pipeline.config.loading import read_yaml
from fsdlib.pipeline.config.mistakes import in_file
from fsdlib.pipeline.plan.cache import experiment_paths, load_plan
from fsdlib.pipeline.store.layout import DATA, SETTINGS_FILE, STAGES
from fsdlib.pipeline.store.locking import claim_folder
from fsdlib.pipeline.store.records import published, read_record

ARTIFACT = re.compile(rf"[^/]+/({'|'.join(STAGES)})/[0-9a-f]{{16}}/\d+-\d+\.nc")


def prune_artifacts(configfiles: list[Path], agree: Callable[[str], bool]) -> None:
    claim_folder()
    used = _used_folders(configfiles)
    unused = [
        path
        for path in sorted(DATA.glob("*/*/*/*.nc"))
        if ARTIFACT.fullmatch(path.relative_to(DATA).as_posix())
        and path.parent not in used
        # What a link leads to may belong to another study.
        and path.resolve() == DATA.resolve() / path.relative_to(DATA)
    ]
    if not unused:
        print("Every artifact is in use.")
        return
    size = f"{len(unused)} files, {sum(path.stat().st_size for path in unused) / 1e6:,.1f} MB"
    print(f"No current key uses these ({size}):", *unused, sep="\n  ")
    if agree("Remove them?"):
        for path in unused:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
        print(f"Removed {size}.")


def _used_folders(configfiles: list[Path]) -> set[Path]:
    used = {
        Path(path).parent
        for name in published()
        for paths in read_record(name)["artifacts"].values()
        for path in paths
    }
    own, built_in = experiment_paths()
    stored = [name for name in own | built_in if (DATA / name).is_dir()]
    base = _settings(SETTINGS_FILE) if SETTINGS_FILE.is_file() else {}
    for extra in [{}, *map(_settings, configfiles)]:
        plan = load_plan(base | extra | {"experiments": stored})
        for name, stages in plan["experiments"].items():
            used |= {DATA / name / stage / planned["key"] for stage, planned in stages.items()}
        for name in plan["broken"]:  # which of its keys are current cannot be told
            used |= set((DATA / name).glob("*/*"))
    return used


def _settings(path: Path) -> dict[str, Any]:
    with in_file(path):
        return read_yaml(path)
