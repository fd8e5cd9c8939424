"""The record that a published figure leaves: its key, artifacts, config and checks."""

import json
from pathlib import Path
from typing import Any

from fsdlib.errors import ArtifactError, InputError, choices
from fsdlib.pipeline.store.digests import file_digest
from fsdlib.pipeline.store.layout import DATA, FORMAT, record_path

Record = dict[str, Any]


def check_format(path: Path, version: Any) -> None:
    if version is None:
        raise ArtifactError(f"{path} is not an fsdlib result: delete it and run again")
    if version > FORMAT:
        raise ArtifactError(
            f"{path} has format {version}, and this fsdlib reads up to {FORMAT}: upgrade fsdlib"
        )


def published(folder: Path = Path()) -> list[str]:
    """The experiments that have a published figure in this folder."""
    return sorted(path.parent.name for path in folder.glob(str(record_path("*"))))


def read_record(experiment: str, folder: Path = Path()) -> Record:
    if experiment not in (known := published(folder)):
        hint = choices(experiment, known) if known else "run the workflow first"
        raise InputError(f"experiment '{experiment}' has no results in {folder / DATA}: {hint}")
    path = folder / record_path(experiment)
    record = peek(path)
    check_format(path, record.get("fsdlib_format"))
    return record


def is_published(experiment: str, key: str) -> bool:
    """Whether the record has this key, and the figure's files are those that it was made with."""
    if record := peek(record_path(experiment)):
        check_format(record_path(experiment), record.get("fsdlib_format"))
    files = record.get("figures", {})
    return record.get("key") == key and all(file_digest(path) == files[path] for path in files)


def discard_truncated(experiment: str) -> list[Path]:
    stages = peek(record_path(experiment)).get("artifacts", {}).values()
    sizes = {Path(path): size for stage in stages for path, size in stage.items()}
    short = [path for path in sizes if path.is_file() and path.stat().st_size < sizes[path]]
    for path in (truncated := list(filter(_is_damaged, short))):
        path.unlink()
    return truncated


def _is_damaged(path: Path) -> bool:
    from fsdlib.pipeline.store.artifacts import load_artifact

    try:
        load_artifact(path)
    except ArtifactError:
        return True
    return False


def peek(path: Path) -> Record:
    """A record's content, or nothing if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
