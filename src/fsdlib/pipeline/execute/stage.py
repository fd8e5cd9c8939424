"""One stage of one experiment on one block of replicates, with the sweep inside."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.core.arrays import real_array
from fsdlib.core.cells import UNSOLVED, cell_text
from fsdlib.errors import ArtifactError, FsdError, InputError
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.execute.outputs import given_by
from fsdlib.pipeline.store.columns import (
    Column,
    Columns,
    as_dataset,
    columns_of,
    labels_along,
    storable,
)
from fsdlib.pipeline.store.layout import STAGES, Request
from fsdlib.pipeline.store.stacking import (
    Labels,
    Part,
    Places,
    axes_of,
    plain_names,
    stack,
    unstack,
)
from fsdlib.problems.base import Draw, Problem

Cell = dict[str, Any]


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


def described(problem: Problem, n: int) -> Columns:
    columns = {name: storable(name, one) for name, one in columns_of(problem.describe()).items()}
    return columns | {"n": Column({}, np.asarray(n), "sample size")}


def beside_theory(description: Columns) -> Columns:
    """What the bounds keep of each problem, where they have more cells than the problem stage."""
    return {f"{name}@problem": one for name, one in description.items() if not one.labels}


def of_estimator(fit: Columns, prefix: str) -> Columns:
    """One estimator's variables, under their own names."""
    start = f"{prefix}_" if prefix else ""
    return {name.removeprefix(start): one for name, one in fit.items() if name.startswith(start)}


class _Upstream:
    """The earlier stages for this block, each loaded when it is first needed."""

    def __init__(self, load: Callable[[str], xr.Dataset], axes: Mapping[str, list[str]]) -> None:
        self._load, self._axes = load, axes
        self._tables: dict[str, tuple[Columns, Places]] = {}

    def cell(self, stage: str, labels: Labels, only: str | None = None) -> Columns:
        if stage not in self._axes:
            return {}
        axes = ["replicate", *self._axes[stage]]
        if stage not in self._tables:
            stored = self._load(stage)
            self._tables[stage] = (
                columns_of(stored),
                Places({a: labels_along(stored, a) for a in axes}),
            )
        columns, places = self._tables[stage]
        columns = {only: columns[only]} if only else columns
        return plain_names(unstack(columns, {axis: labels[axis] for axis in axes}, places))


class _Sample:
    """One replicate of one problem."""

    def __init__(
        self, problem: Problem, cell: Cell, replicate: int, seed: int, upstream: _Upstream
    ) -> None:
        self.problem, self.n, self.upstream = problem, cell["n"], upstream
        self.labels = {"replicate": replicate} | cell["labels"]
        self.seed = seed_of(seed, cell, replicate)

    @cached_property
    def draw(self) -> Draw:
        draw = _checked(self.problem.draw(self.n, np.random.default_rng(self.seed)), self.n)
        for stored in self.upstream.cell("problem", self.labels, "checksum").values():
            if not abs(checksum(draw) - stored.values) <= 1e-7:
                raise ArtifactError(
                    "this draw differs from the one recorded by the problem stage, perhaps because "
                    "numpy changed, or draw uses other randomness than its rng: delete this "
                    "experiment's data and run again"
                )
        return draw

    def describe(self) -> Columns:
        return {
            "seed": Column(
                {}, np.asarray(self.seed), "seed with which problem.sample gives this draw"
            ),
            "checksum": Column({}, np.asarray(checksum(self.draw)), "checksum of the draw"),
        }


def _checked(draw: Draw, n: int) -> Draw:
    if not isinstance(draw, Draw):
        raise InputError(f"draw must return fsdlib.Draw(X, y), not a {type(draw).__name__}")
    X, y = real_array("X", draw.X, ndim=2), real_array("y", draw.y, ndim=1)
    if not len(X) == len(y) == n:
        raise InputError(f"draw must give n = {n} rows, but X has {len(X)} and y has {len(y)}")
    X.flags.writeable = y.flags.writeable = False  # the cells share it
    return Draw(X, y, draw.noise, draw.compressed)


class _Work:
    """The components of one cell."""

    def __init__(self, request: Request, cell: Cell, problem: Problem) -> None:
        self.stage, self.labels, self.problem, self.n = (
            request["stage"],
            cell["labels"],
            problem,
            cell["n"],
        )
        self.calls = [Call(spec, request["targets"]) for spec in cell["components"]]
        self.subspaces = {
            call: call.subspace(problem, self.n) for call in self.calls if "subspace" in call.spec
        }
        self.names: dict[str, Call] = {}

    def run(self, sample: _Sample | None) -> Part:
        """Those that need a draw; or without a sample, those that do not."""
        labels, columns = (sample.labels if sample else {}) | self.labels, {}
        earlier: dict[str, Columns] = {}
        for call in self.calls:
            if call.component.per_draw != (sample is not None):
                continue
            try:
                for name, column in self._given(call, sample, labels, earlier).items():
                    if self.names.setdefault(name := call.renamed(name), call) is not call:
                        raise InputError(
                            f"an earlier component also gives '{name}': add a prefix to one"
                        )
                    columns[name] = column
            except FsdError as error:
                where = f", at {cell_text(labels)}" if labels else ""
                raise FsdError(
                    f"{self.stage} component {call.spec['use']}{where}: {error}"
                ) from None
        return labels, columns

    def _given(
        self, call: Call, sample: Any, labels: Labels, earlier: dict[str, Columns]
    ) -> Columns:
        def cell(stage: str) -> Columns:
            if stage not in earlier:
                earlier[stage] = sample.upstream.cell(stage, labels)
            return of_estimator(earlier[stage], call.spec.get("of", ""))

        def supply(name: str) -> Any:
            if name == "rng":
                return np.random.default_rng([sample.seed, STAGES.index(self.stage)])
            if name in STAGES[1:]:
                arrays = {each: column.as_array({}) for each, column in cell(name).items()}
                whole = xr.merge([arrays], join="outer", compat="override")
                return whole.assign_coords(
                    {a: at for a, at in labels.items() if a not in whole.variables}
                )
            if name == "subspace":
                return self.subspaces[call]
            return getattr(
                sample.draw if name in ("X", "y") else sample if name == "draw" else self, name
            )

        read = [stage for stage in STAGES[1:] if stage in call.component.supplied]
        columns = given_by(call, supply, cell("fit") if call.component.estimate else {}, labels)
        if read and any(
            (one.reasons == UNSOLVED).any() for stage in read for one in cell(stage).values()
        ):
            unsolved = Column({}, np.asarray(False))
            return {name: column.excused(unsolved, UNSOLVED) for name, column in columns.items()}
        return columns


def compute_stage(
    requests: Mapping[str, Request],
    stage: str,
    replicates: range,
    load: Callable[[str], xr.Dataset],
) -> xr.Dataset:
    """`requests` are those of this stage and the earlier ones, whose results `load` gives."""
    request, problems = requests[stage], requests["problem"]
    upstream = _Upstream(
        load, {name: list(requests[name]["cells"][0]["labels"]) for name in request["upstream"]}
    )
    cells = [*request["cells"], *request["theory"]]
    axes = {"replicate": np.array(replicates)} | axes_of([cell["labels"] for cell in cells])
    children = defaultdict(list)
    for cell in request["cells"]:
        children[tuple(map(cell["labels"].get, problems["cells"][0]["labels"]))].append(cell)
    parts: list[Part] = []
    for parent in problems["cells"]:
        problem = Call(parent["components"][0], problems["targets"])()
        samples = (_Sample(problem, parent, i, request["seed"], upstream) for i in replicates)
        if stage == "problem":
            parts.append((parent["labels"], described(problem, parent["n"])))
            parts += [(sample.labels, sample.describe()) for sample in samples]
            continue
        work = [
            _Work(request, cell, problem) for cell in children[tuple(parent["labels"].values())]
        ]
        parts += [one.run(None) for one in work]
        parts += [one.run(sample) for sample in samples for one in work]
        if request["theory"]:
            parts.append((parent["labels"], beside_theory(described(problem, parent["n"]))))
    for cell in request["theory"]:
        problem = Call(cell["problem"], request["targets"])()
        own = {axis: cell["labels"][axis] for axis in problems["cells"][0]["labels"]}
        parts += [
            _Work(request, cell, problem).run(None),
            (own, beside_theory(described(problem, cell["n"]))),
        ]
    return as_dataset(stack(parts, axes, stage), axes)
