"""The record that a published figure leaves: its key, artifacts, config and checks."""

import json
from pathlib import Path
from typing import Any

from fsdlib.errors import ArtifactError, InputError, choices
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


def peek(path: Path) -> Record:
    """A record's content, or nothing if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
