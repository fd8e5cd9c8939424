"""Snakemake goes by dates and fsdlib by keys. Where they would disagree, the dates are set."""

import json
import os
import time
from pathlib import Path

from fsdlib.core.files import write_text
from fsdlib.pipeline.store.layout import DATA, stamp_path
from fsdlib.pipeline.store.records import peek


def stamp(name: str, outputs: list[Path], is_current: bool) -> None:
    """Keep the input that is newer than a job's outputs if they are out of date."""
    path = stamp_path(name)
    if not (is_current and path.exists()):
        write_text(path, str(time.time_ns()))  # Snakemake forgives a new date on the same content
        now = path.stat().st_mtime
        for output in outputs:
            # It may have been written by a machine whose clock is ahead.
            if not is_current and output.exists() and output.stat().st_mtime >= now:
                os.utime(output, (now - 1, now - 1))


def hand_out(experiment: str, stage: str, paths: list[str]) -> None:
    """Old artifacts that become current again must be newer than what a user's rule has made."""
    last = DATA / experiment / stage / "handed-out.json"
    if peek(last).get("paths") != paths:
        for path in filter(Path.exists, map(Path, paths)):
            path.touch()
        write_text(last, json.dumps({"paths": paths}))
