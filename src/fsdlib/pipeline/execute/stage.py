"""One stage of one experiment on one block of replicates, with the sweep inside."""

import hashlib
import json
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.components import PER_DRAW
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import ArtifactError, FsdError, InputError
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.execute.stacking import Labels, stack, unstack
from fsdlib.pipeline.store.artifacts import load_artifact
from fsdlib.pipeline.store.layout import STAGES, Request, artifact_path, block_range
from fsdlib.problems.base import Draw, Problem


def seed_of(master: int, cell: dict[str, Any], replicate: int) -> int:
    """The seed of one draw. It depends on the problem's own parameters and on nothing later."""
    parameters = json.dumps([cell["components"], cell["n"]], sort_keys=True).encode()
    entropy = [master, int.from_bytes(hashlib.sha256(parameters).digest()), replicate]
    # 53 bits survive being stored as a float among padding.
    return int(np.random.SeedSequence(entropy).generate_state(1, np.uint64)[0]) >> 11


def checksum(draw: Draw) -> float:
    """A number that any other draw would change, but another processor's rounding would not."""
    rows = np.cos(np.arange(len(draw.X)))
    total = 0.0
    for vector in (draw.X @ np.cos(np.arange(draw.X.shape[1])), draw.y):
        total += float(rows @ vector) / (float(np.linalg.norm(vector)) or 1)
    return total


class _Upstream(dict[str, xr.Dataset]):
    """The earlier stages' artifacts for this block, each read when it is first needed."""

    def __init__(self, request: Request, block: str) -> None:
        self.paths = {
            stage: artifact_path(request["experiment"], stage, key, block)
            for stage, key in request["upstream"].items()
        }

    def __missing__(self, stage: str) -> xr.Dataset:
        self[stage] = load_artifact(self.paths[stage])
        return self[stage]


class _Sample:
    """Supplies components with what they ask for, for one problem and one replicate."""

    def __init__(
        self, problem: Problem, cell: dict[str, Any], replicate: int, seed: int, upstream: _Upstream
    ) -> None:
        self.problem, self.n, self.upstream = problem, cell["n"], upstream
        self.labels = {"replicate": replicate} | cell["labels"]
        self.seed = seed_of(seed, cell, replicate)

    @cached_property
    def draw(self) -> Draw:
        draw = self.problem.draw(self.n, np.random.default_rng(self.seed))
        draw.X.flags.writeable = draw.y.flags.writeable = False  # the cells share it
        if "problem" in self.upstream.paths:
            stored = float(unstack(self.upstream["problem"][["checksum"]], self.labels)["checksum"])
            if not abs(checksum(draw) - stored) <= 1e-7:
                raise ArtifactError(
                    f"this draw differs from the one recorded in {self.upstream.paths['problem']}, "
                    "perhaps because numpy changed: delete this experiment's data and run again"
                )
        return draw

    def supply(self, name: str, stage: str, labels: Labels) -> Any:
        if name == "rng":
            return np.random.default_rng([self.seed, STAGES.index(stage)])
        if name in ("fit", "decomposition"):
            return unstack(self.upstream[name], self.labels | dict(labels))
        return getattr(self.draw if name in ("X", "y") else self, name)


def compute_stage(request: Request, problems: Request, block: str) -> xr.Dataset:
    replicates, upstream = block_range(block), _Upstream(request, block)
    results: list[tuple[Labels, xr.Dataset]] = []
    for parent in problems["cells"]:
        problem = Call(parent["components"][0], problems["targets"])()
        samples = (_Sample(problem, parent, i, request["seed"], upstream) for i in replicates)
        if request["stage"] == "problem":
            size = {"n": variable(parent["n"], "sample size")}
            results.append((parent["labels"], problem.describe().assign(size)))
            results += [(sample.labels, _describe_draw(sample)) for sample in samples]
            continue
        work = [
            (cell["labels"], Call(spec, request["targets"]))
            for cell in request["cells"]
            if parent["labels"].items() <= cell["labels"].items()
            for spec in cell["components"]
        ]
        for index, sample in enumerate(samples):
            written: set[tuple[Any, ...]] = set()
            for labels, call in work:
                per_draw = not call.needs.isdisjoint(PER_DRAW)
                if per_draw or index == 0:
                    part = _run(call, sample, labels, written)
                    results.append((sample.labels | labels if per_draw else labels, part))
    return stack(results, replicates)


def _describe_draw(sample: _Sample) -> xr.Dataset:
    return dataset(
        {
            "seed": variable(sample.seed, "seed with which problem.sample gives this draw"),
            "checksum": variable(checksum(sample.draw), "checksum of the draw"),
        }
    )


def _run(call: Call, sample: _Sample, labels: Labels, written: set[tuple[Any, ...]]) -> xr.Dataset:
    stage, use = call.spec["kind"], call.spec["use"]
    try:
        part = _as_dataset(stage, call(lambda name: sample.supply(name, stage, labels)))
        if prefix := call.spec.get("prefix"):
            part = part.rename_vars({name: f"{prefix}_{name}" for name in part.data_vars})
        for name in part.data_vars:
            if (*labels.values(), name) in written:
                raise InputError(f"an earlier component also gives '{name}': add a prefix to one")
            written.add((*labels.values(), name))
    except FsdError as error:
        case = ", ".join(f"{axis} = {at}" for axis, at in (sample.labels | dict(labels)).items())
        raise FsdError(f"{stage} component {use}, at {case}: {error}") from None
    return part


def _as_dataset(stage: str, result: Any) -> xr.Dataset:
    """A fit may return a bare vector of coefficients, and any component a dict of numbers."""
    if isinstance(result, xr.Dataset):
        return result
    if isinstance(result, dict):
        return xr.Dataset(result)
    if stage == "fit" and isinstance(result, np.ndarray) and result.ndim == 1:
        coef = variable(result, "fitted coefficient", "coordinate")
        return dataset({"coef": coef}, coordinate=np.arange(1, len(result) + 1))
    raise InputError(f"it must return an xarray Dataset or a dict, not {result!r:.60}")
