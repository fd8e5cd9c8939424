"""The workflow and its commands, on 2 cores."""

import contextlib
import shutil
import tempfile
import time
from pathlib import Path
from unittest import mock

from harness import Row, command, measure_fsd

from fsdlib.pipeline.execute import publish
from fsdlib.pipeline.execute import stage as compute
from fsdlib.pipeline.job import read_request
from fsdlib.pipeline.plan.cache import load_plan
from fsdlib.pipeline.store import layout


def working_seconds() -> float:
    """CPU time of every job's own work, redone in this process with imports and files left out."""
    import cvxpy  # noqa: F401
    import sklearn.datasets
    import sklearn.linear_model  # noqa: F401

    spent = 0.0

    def uncounted(function):
        def call(*arguments, **keywords):
            nonlocal spent
            start = time.process_time()
            result = function(*arguments, **keywords)
            spent -= time.process_time() - start
            return result

        return call

    with (
        mock.patch.object(compute, "load_artifact", uncounted(compute.load_artifact)),
        mock.patch.object(publish, "open_artifact", uncounted(publish.open_artifact)),
    ):
        for name, stages in load_plan({})["experiments"].items():
            requests = {stage: read_request(name, one["key"]) for stage, one in stages.items()}
            start, figure = time.process_time(), requests.pop("figure")
            for path in publish.artifacts_of(figure)["problem"]:
                for request in requests.values():
                    compute.compute_stage(request, requests["problem"], path.stem)
            publish.publish(figure, confirm=lambda: None)
            spent += time.process_time() - start
    return spent


def rows():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for part in ("src", "workflow", "config"):
            shutil.copytree(layout.BUNDLED / part, folder / part)

        def run(workload, *arguments, note=""):
            return command(workload, "run", "--cores", 2, *arguments, folder=folder, note=note)

        elapsed, cpu, megabytes = measure_fsd("run", "--cores", 2, folder=folder)
        stored = sum(path.stat().st_size for path in folder.glob("data/**/*.nc")) / 1e6
        note = f"target: 300 s, 1,500 MB a job, 1,000 MB of data; data is {stored:.0f} MB"
        yield Row("All experiments from cold", elapsed, megabytes, note=note)
        yield run("A run with nothing to do", note="target: 2 s")

        with contextlib.chdir(folder):
            overhead = cpu - working_seconds()
        note = f"{overhead / cpu:.0%} of {cpu:.0f} CPU seconds; target: 25%"
        yield Row("Snakemake, starting jobs and artifacts, in the cold run", overhead, note=note)

        style = folder / "src/fsdlib/figures/style.py"
        style.write_text(style.read_text().replace('"font.size": 10.5', '"font.size": 10'))
        yield run("Restyling every figure", note="target: 30 s")
        full = ("--dry-run", "--configfile", "config/full.yaml")
        yield run("A first dry run of config/full.yaml", *full, note="target: 10 s")

    with tempfile.TemporaryDirectory() as scratch:
        yield command("`fsd --help`", "--help", note="target: 0.3 s")
        for arguments in ("init .", "run --cores 2", "check", "list", "prune --yes"):
            yield command(f"`fsd {arguments}` in a new study", *arguments.split(), folder=scratch)
