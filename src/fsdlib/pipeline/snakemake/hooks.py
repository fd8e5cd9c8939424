"""The one place that touches Snakemake's own objects."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psutil

from fsdlib.errors import FsdError
from fsdlib.pipeline.config.loading import parse_yaml
from fsdlib.pipeline.config.mistakes import in_file
from fsdlib.pipeline.snakemake.run import Flag, Run
from fsdlib.pipeline.store.layout import SETTINGS_FILE
from fsdlib.pipeline.store.locking import claim_folder

LEAST_FREE_BYTES = 200_000


@contextmanager
def _one_message() -> Iterator[None]:
    """Snakemake would bury the message in a traceback."""
    try:
        yield
    except FsdError as error:
        sys.exit("\n".join(f"error: {line}" for line in str(error).splitlines()))


def plan_run(workflow: Any, config: dict[str, Any], ancient: Flag) -> Run:
    # As a rule's parameter, the interpreter's path would make another environment rerun it all.
    in_conda = any(way.name == "CONDA" for way in workflow.deployment_settings.deployment_method)
    os.environ["FSD_PYTHON"] = "python" if in_conda else sys.executable
    if SETTINGS_FILE.is_file():
        with _one_message(), in_file(SETTINGS_FILE):
            parse_yaml(SETTINGS_FILE)
        workflow.configfile(str(SETTINGS_FILE))
    origins = [str(path) for path in workflow.configfiles]
    origins += ["--config"] if workflow.config_settings.config else []
    with _one_message():
        if workflow.is_main_process and psutil.disk_usage(".").free < LEAST_FREE_BYTES:
            raise FsdError("no space is left on this disk: free some, then run again")
        run = Run(dict(config), " or ".join(origins), ancient, workflow.is_main_process)
    if run.broken and not run.experiments:
        run.refuse(*run.broken)
    for name, mistakes in run.broken.items() if workflow.is_main_process else ():
        print(
            f"{name} is left out, for these mistakes:",
            *mistakes.splitlines(),
            sep="\n  ",
            file=sys.stderr,
        )
    return run


def before_mistakes(workflow: Any, run: Run) -> Callable[[Any], list[str]]:
    """The inputs of the job that reports mistakes. A dry run has no jobs, so it ends here."""
    return lambda _: run.refuse(*run.broken) if workflow.dryrun else run.results()


def begin_run(workflow: Any, run: Run) -> None:
    """Called before the first job, which is the earliest that Snakemake tells where jobs run."""
    machine_mb = psutil.virtual_memory().total // 10**6 if workflow.local_exec else None
    with _one_message():
        claim_folder()
        run.limit_memory(machine_mb)
    if machine_mb and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(run.memory_limit_mb or machine_mb))
