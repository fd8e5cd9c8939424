"""What each rule runs, given `EXPERIMENT KEY [BLOCK]`. `worker/client.py` starts it."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fsdlib.errors import ArtifactError, FsdError, error_text
from fsdlib.pipeline.execute.watch import watching
from fsdlib.pipeline.plan.sources import importable
from fsdlib.pipeline.store import uses
from fsdlib.pipeline.store.digests import file_digest, fingerprint
from fsdlib.pipeline.store.layout import (
    Request,
    artifact_path,
    block_range,
    key_folder,
    request_path,
)

# Names the stages that were forced to run again, and so may not take earlier results.
AFRESH = "FSD_AFRESH"


def read_request(experiment: str, key: str) -> Request:
    try:
        return json.loads(request_path(experiment, key).read_bytes())
    except FileNotFoundError:
        raise ArtifactError(f"the plan for {experiment} is gone: start the run again") from None


def confirm_key(*requests: Request) -> None:
    """Refuse to store, under a key, what code or data edited since the planning would give."""
    sources = {one["path"]: one for request in requests for one in request["sources"].values()}
    files = {path: known for request in requests for path, known in request["files"].items()}
    edited = [path for path, known in files.items() if file_digest(path) != known]
    edited += [
        path
        for path, one in sources.items()
        if file_digest(path) != one["bytes"] and fingerprint(Path(path)) != one["code"]
    ]
    if edited:
        raise ArtifactError(f"{edited[0]} changed during the run: start the run again")


def run_job(experiment: str, key: str, block: str = "") -> None:
    request = read_request(experiment, key)
    # Each branch imports only what it needs: much of a short job's time goes to imports.
    if request["stage"] == "gallery":
        from fsdlib.pipeline.execute.summary import summarise

        summarise(request)
    elif request["stage"] == "figure":
        from fsdlib.pipeline.execute.publish import publish

        with _guarded(request, {}) as vouch:
            publish(request, vouch)
    else:
        _run_stage(request, block)


@contextmanager
def _guarded(request: Request, earlier: dict[str, Request]) -> Iterator[Callable[..., None]]:
    """Run components. What it yields is called before storing, and records all that they used."""
    requests = [request, *(one for stage, one in earlier.items() if stage == "problem")]
    confirm_key(*requests)
    known = [one["path"] for each in requests for one in each["sources"].values()]
    known += [path for each in requests for path in each["files"]]
    name, roots = request["experiment"], [root for one in requests for root in one["roots"]]

    def vouch(inherited: uses.Uses | None = None) -> None:
        confirm_key(*requests)
        folder = key_folder(name, request["stage"], request["key"])
        uses.record(folder, watch.uses() | (inherited or {}))
        for stage, one in earlier.items():
            for item in uses.recorded(key_folder(name, stage, one["key"])):
                uses.record(folder, dict([item]))

    with importable(Path.cwd(), *roots), watching(known, request["runs_own_code"]) as watch:
        yield vouch


def _run_stage(request: Request, block: str) -> None:
    from fsdlib.pipeline.execute.ledger import Ledger
    from fsdlib.pipeline.execute.stage import compute_stage, config_of
    from fsdlib.pipeline.store.artifacts import load_artifact, write_artifact

    name, stage = request["experiment"], request["stage"]
    earlier = {s: read_request(name, key) for s, key in request["upstream"].items()}
    stages = earlier | {stage: request}
    paths = {s: artifact_path(name, s, one["key"], block) for s, one in stages.items()}

    def store(table: Any, path: Path) -> None:
        vouch(ledger.inherited)
        write_artifact(table, path, config_of(stages))

    ledger = Ledger(request, block, store)
    if stage not in os.environ.get(AFRESH, "").split():
        ledger.gather()
    with _guarded(request, earlier) as vouch:
        try:
            table = compute_stage(
                stages, stage, block_range(block), lambda s: load_artifact(paths[s]), ledger.obtain
            )
        except FsdError:
            with suppress(FsdError):  # the first error is the one to report
                ledger.save_unfinished()
            raise
        ledger.finish(table, paths[stage])


def main(arguments: list[str]) -> None:
    try:
        run_job(*arguments)
    except FsdError as error:
        message = error_text(error)
        try:
            if error.__cause__:
                traceback.print_exception(error.__cause__)
            print(message, file=sys.stderr, flush=True)
        except OSError:  # the log is on the disk that has filled up
            print(message)
        sys.exit(1)
