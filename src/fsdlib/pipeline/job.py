"""What each rule runs: `python -m fsdlib.pipeline.job EXPERIMENT KEY [BLOCK]`."""

import gc
import json
import os
import sys
from pathlib import Path

from fsdlib.errors import ArtifactError, ConfigError, FsdError
from fsdlib.pipeline.plan.keys import code_digest, file_digest
from fsdlib.pipeline.store.layout import Request, artifact_path, block_range, request_path


def read_request(experiment: str, key: str) -> Request:
    try:
        return json.loads(request_path(experiment, key).read_bytes())
    except FileNotFoundError:
        raise ArtifactError(f"the plan for {experiment} is gone: start the run again") from None


def confirm_key(*requests: Request) -> None:
    """Refuse to store, under a key, what code or data edited since the planning would give."""
    for request in requests:
        edited = [path for path, known in request["files"].items() if file_digest(path) != known]
        for source in request["sources"].values():
            now = file_digest(source["path"])
            if now != source["bytes"] and (
                now is None or code_digest(Path(source["path"])) != source["code"]
            ):
                edited.append(source["path"])
        if edited:
            raise ArtifactError(f"{edited[0]} changed during the run: start the run again")


def run_job(experiment: str, key: str, block: str = "") -> None:
    request = read_request(experiment, key)
    if request["stage"] == "mistakes":
        raise ConfigError("\nerror: ".join("\n".join(request["broken"].values()).splitlines()))
    confirm_key(request)
    # Each branch imports only what it needs: most of a short job's time goes to imports.
    if request["stage"] == "gallery":
        from fsdlib.pipeline.execute.summary import summarise

        summarise(request)
    elif request["stage"] == "figure":
        from fsdlib.pipeline.execute.publish import publish

        publish(request, confirm=lambda: confirm_key(request))
    else:
        from fsdlib.pipeline.execute.stage import compute_stage
        from fsdlib.pipeline.store.artifacts import load_artifact, write_artifact

        stages = {s: read_request(experiment, known) for s, known in request["upstream"].items()}
        stages[request["stage"]] = request
        paths = {s: artifact_path(experiment, s, one["key"], block) for s, one in stages.items()}
        result = compute_stage(
            stages, request["stage"], block_range(block), lambda s: load_artifact(paths[s])
        )
        confirm_key(request, stages["problem"])
        config = {"seed": request["seed"]} | {s: one["cells"] for s, one in stages.items()}
        write_artifact(result, paths[request["stage"]], config)


def main() -> None:
    # The last bits of a matrix product depend on the number of threads.
    for library in ("OMP", "OPENBLAS", "MKL", "BLIS"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    gc.set_threshold(200_000)  # at the default, imports alone set off hundreds of collections
    try:
        run_job(*sys.argv[1:])
    except FsdError as error:
        try:
            print(f"error: {error}", file=sys.stderr, flush=True)
        except OSError:  # the log is on the disk that has filled up
            print(f"error: {error}")
        sys.exit(1)
    gc.freeze()  # and a last one at exit


if __name__ == "__main__":
    main()
