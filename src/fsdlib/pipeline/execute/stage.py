"""One stage of one experiment on one block of replicates, with the sweep inside."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.core.arrays import real_array
from fsdlib.core.cells import UNSOLVED, cell_text
from fsdlib.errors import ArtifactError, FsdError, InputError
from fsdlib.pipeline.config.calls import Call, specs_in, target_name
from fsdlib.pipeline.config.mistakes import foreign_text
from fsdlib.pipeline.execute.outputs import given_by
from fsdlib.pipeline.store.columns import (
    Column,
    Columns,
    as_dataset,
    columns_of,
    labels_along,
    storable,
)
from fsdlib.pipeline.store.layout import STAGES, Request, is_built_in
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
# Given a cell's place in its request, a replicate or None, and how to compute that piece.
Obtain = Callable[[tuple[int, int | None], Callable[[], Columns]], Columns]


@contextmanager
def _blaming(stage: str, spec: Mapping[str, Any], labels: Labels) -> Iterator[None]:
    """Any error names the component, the replicate and the cell."""
    try:
        yield
    except (Exception, SystemExit) as error:
        where = f"{stage} component {spec['use']}" + f", at {cell_text(labels)}" * bool(labels)
        if isinstance(error, FsdError):
            raise FsdError(f"{where}: {error}") from error.__cause__
        raise FsdError(f"{where}: {foreign_text(error)}") from error


def entropy_of(master: int, cell: Cell) -> list[int]:
    """What seeds a problem's draws: its own parameters, and nothing later."""
    parameters = json.dumps([cell["components"], cell["n"]], sort_keys=True).encode()
    return [master, int.from_bytes(hashlib.sha256(parameters).digest())]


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


class _Population:
    """One cell of the problem stage. Its problem is built when it is first needed."""

    def __init__(self, spec: Mapping[str, Any], targets: Mapping[str, str], labels: Labels) -> None:
        self.spec, self._targets, self.labels = spec, targets, labels
        # Our problems use no randomness but their rng, so a few rows show any change in them.
        self.specimen_suffices = all(is_built_in(targets[target_name(s)]) for s in specs_in(spec))
        self.is_confirmed = False

    @cached_property
    def problem(self) -> Problem:
        with _blaming("problem", self.spec, self.labels):
            return Call(dict(self.spec), self._targets)()

    @cached_property
    def specimen_checksum(self) -> float:
        return checksum(self.problem.specimen)


class _Sample:
    """One replicate of one problem."""

    def __init__(
        self,
        population: _Population,
        n: int,
        entropy: list[int],
        upstream: _Upstream,
        replicate: int,
    ) -> None:
        self.population, self.n, self.upstream = population, n, upstream
        self._entropy = [*entropy, replicate]
        self.labels = {"replicate": replicate, **population.labels}

    @cached_property
    def seed(self) -> int:
        # 53 bits survive being stored as a float among padding.
        return int(np.random.SeedSequence(self._entropy).generate_state(1, np.uint64)[0]) >> 11

    @cached_property
    def _drawn(self) -> Draw:
        draw = self.population.problem.draw(self.n, np.random.default_rng(self.seed))
        return _checked(draw, self.n)

    def _checksum(self) -> float:
        population = self.population
        return (
            population.specimen_checksum if population.specimen_suffices else checksum(self._drawn)
        )

    @cached_property
    def draw(self) -> Draw:
        if not self.population.is_confirmed:
            stored = self.upstream.cell("problem", self.labels, "checksum")["checksum"]
            if not abs(self._checksum() - stored.values) <= 1e-7:
                raise ArtifactError(
                    "this draw differs from the one recorded by the problem stage, perhaps because "
                    "numpy changed, or draw uses other randomness than its rng: delete this "
                    "experiment's data and run again"
                )
            self.population.is_confirmed = self.population.specimen_suffices
        return self._drawn

    def describe(self) -> Columns:
        with _blaming("problem", self.population.spec, self.labels):
            total = self._checksum()
        return {
            "seed": Column(
                {}, np.asarray(self.seed), "seed with which problem.sample gives this draw"
            ),
            "checksum": Column({}, np.asarray(total), "checksum of the draw, or of a few rows"),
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

    def __init__(self, request: Request, index: int, cell: Cell, population: _Population) -> None:
        self.stage = request["stage"]
        self.index = index
        self.labels = cell["labels"]
        self.n = cell["n"]
        self._population = population
        self._targets, self._specs = request["targets"], cell["components"]
        self._subspaces: dict[Call, Any] = {}
        self._fixed: Columns = {}

    @cached_property
    def calls(self) -> list[Call]:
        return [Call(spec, self._targets) for spec in self._specs]

    def part(self, sample: _Sample | None, obtain: Obtain) -> Part:
        """Those that need a draw; or without a sample, those that do not, which come first."""
        labels = (sample.labels if sample else {}) | self.labels
        columns = obtain((self.index, labels.get("replicate")), partial(self._run, sample, labels))
        self._fixed = self._fixed if sample else columns
        return labels, columns

    def _run(self, sample: _Sample | None, labels: Labels) -> Columns:
        self.problem, columns = self._population.problem, {}
        earlier: dict[str, Columns] = {}
        for call in self.calls:
            if call.component.per_draw != (sample is not None):
                continue
            with _blaming(self.stage, call.spec, labels):
                for name, column in self._given(call, sample, labels, earlier).items():
                    if (name := call.renamed(name)) in columns or name in self._fixed:
                        raise InputError(
                            f"an earlier component also gives '{name}': add a prefix to one"
                        )
                    columns[name] = column
        return columns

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
                if call not in self._subspaces:
                    self._subspaces[call] = call.subspace(self.problem, self.n)
                return self._subspaces[call]
            return getattr(
                sample.draw if name in ("X", "y") else sample if name == "draw" else self, name
            )

        read = [stage for stage in STAGES[1:] if stage in call.component.supplied]
        scalars = self.labels if call.component.built_in else labels
        columns = given_by(call, supply, cell("fit") if call.component.estimate else {}, scalars)
        if read and any(
            (one.reasons == UNSOLVED).any() for stage in read for one in cell(stage).values()
        ):
            unsolved = Column({}, np.asarray(False))
            return {name: column.excused(unsolved, UNSOLVED) for name, column in columns.items()}
        return columns


def config_of(requests: Mapping[str, Request]) -> dict[str, Any]:
    """What a stage's dataset says of how it was made, given its request and the earlier ones."""
    return {"seed": requests["problem"]["seed"]} | {s: one["cells"] for s, one in requests.items()}


def compute_stage(
    requests: Mapping[str, Request],
    stage: str,
    replicates: range,
    load: Callable[[str], xr.Dataset],
    obtain: Obtain,
) -> xr.Dataset:
    """`requests` are those of this stage and the earlier ones, whose results `load` gives."""
    request, problems = requests[stage], requests["problem"]
    earlier = {s: one for s, one in requests.items() if STAGES.index(s) < STAGES.index(stage)}
    upstream = _Upstream(load, {s: list(one["cells"][0]["labels"]) for s, one in earlier.items()})
    cells = [*request["cells"], *request["theory"]]
    axes = {"replicate": np.array(replicates)} | axes_of([cell["labels"] for cell in cells])
    of_problem, children = list(problems["cells"][0]["labels"]), defaultdict(list)
    for index, cell in enumerate(request["cells"]):
        children[tuple(map(cell["labels"].get, of_problem))].append((index, cell))
    parts: list[Part] = []
    for index, parent in enumerate(problems["cells"]):
        own = parent["labels"]
        population = _Population(parent["components"][0], problems["targets"], own)
        entropy = entropy_of(request["seed"], parent)
        samples = (_Sample(population, parent["n"], entropy, upstream, i) for i in replicates)
        if stage == "problem":
            parts.append((own, described(population.problem, parent["n"])))
            parts += [
                (s.labels, obtain((index, s.labels["replicate"]), s.describe)) for s in samples
            ]
            continue
        work = [_Work(request, *child, population) for child in children[tuple(own.values())]]
        parts += [one.part(None, obtain) for one in work]
        parts += [one.part(sample, obtain) for sample in samples for one in work]
        if request["theory"]:
            parts.append((own, beside_theory(described(population.problem, parent["n"]))))
    for index, cell in enumerate(request["theory"], start=len(request["cells"])):
        own = {axis: cell["labels"][axis] for axis in of_problem}
        population = _Population(cell["problem"], request["targets"], own)
        parts.append(_Work(request, index, cell, population).part(None, obtain))
        parts.append((own, beside_theory(described(population.problem, cell["n"]))))
    return as_dataset(stack(parts, axes, stage), axes)
