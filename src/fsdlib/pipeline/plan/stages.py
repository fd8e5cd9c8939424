"""Every cell of every stage, with its components resolved and their contracts checked."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fsdlib.components import ESTIMATES
from fsdlib.errors import InputError
from fsdlib.pipeline.config.arguments import Resolver, as_mapping, load
from fsdlib.pipeline.config.calls import Call, Spec
from fsdlib.pipeline.config.contracts import Component
from fsdlib.pipeline.config.mistakes import Mistake, Mistakes, foreign_code
from fsdlib.pipeline.config.sweep import Cell, Sweep
from fsdlib.pipeline.execute.outputs import foretold
from fsdlib.pipeline.execute.stage import beside_theory
from fsdlib.pipeline.plan.estimators import Listed, earlier_stages, name_rivals, served
from fsdlib.pipeline.plan.outline import MAX_VALUES, Outline
from fsdlib.pipeline.plan.populations import Population, Populations
from fsdlib.pipeline.store.columns import Column, Columns
from fsdlib.pipeline.store.layout import STAGES
from fsdlib.results.quantities import listed

OF_DRAW = {"seed": Column({}, np.zeros(())), "checksum": Column({}, np.zeros(()))}


@dataclass
class _Planned:
    """One cell of one stage. A cell that is not `drawn` is there for theory alone."""

    stage: str
    labels: dict[str, Any]
    drawn: bool
    config: dict[str, Any] = field(default_factory=dict)
    population: Population = field(default_factory=lambda: Population({}))
    specs: list[Spec] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    @property
    def numbers(self) -> dict[str, float]:
        return {axis: at for axis, at in self.labels.items() if type(at) in (int, float)}

    def as_request(self) -> dict[str, Any]:
        size = {"n": self.population.n, "width": self.population.width}
        own = {} if self.drawn else {"problem": self.population.spec}
        return {"labels": self.labels, "components": self.specs, **size, **own}


class StagePlanner:
    def __init__(self, sweep: Sweep, theory: dict[str, Any], mistakes: Mistakes) -> None:
        self.sweep, self.mistakes, self.outline = sweep, mistakes, Outline()
        # A key of `theory` is a dimension, which may be written as the path that makes it.
        self.theory = {sweep.axes.get(key, key.rpartition(".")[2]): key for key in theory}
        self._more = {dim: theory[key] for dim, key in self.theory.items()}
        self.resolvers = {stage: Resolver() for stage in STAGES}
        self.cells: dict[str, list[dict[str, Any]]] = {stage: [] for stage in STAGES}
        self.finer: list[dict[str, Any]] = []
        self._axes = {stage: list(sweep.cells(stage)[0].labels) for stage in STAGES}
        self._populations = Populations(self.resolvers["problem"])
        self._problems: dict[tuple[Any, ...], Population] = {}
        self._fits: dict[tuple[Any, ...], list[Listed]] = {}

    def plan(self) -> None:
        before, finer = self.mistakes.count, []
        with self._noting(None):
            self.sweep.refuse_unmatched()
            finer = self.sweep.finer_cells(self._more)
        for stage in STAGES:
            cells, extra = self.sweep.cells(stage), finer if stage == STAGES[-1] else []
            self.cells[stage] = [self._cell(stage, cell, True, bool(extra)) for cell in cells]
            self.finer = [self._cell(stage, cell, False, True) for cell in extra]
            if self.has(stage) or self.outline.is_open:
                with self._noting(None, stage):
                    self.outline.finish(stage, [cell.labels for cell in [*cells, *extra]])
        if finer:
            self.resolvers[STAGES[-1]].targets |= self.resolvers["problem"].targets
        if self.mistakes.count == before:
            self._refuse_idle_settings()
            self._refuse_idle_axes()

    def has(self, stage: str) -> bool:
        return any(cell["components"] for cell in self.cells[stage])

    def simulated(self) -> dict[str, list[Any]]:
        """The labels that are simulated along each dimension where theory has more."""
        earlier = [self.outline.stages[s] for s in STAGES[-2::-1] if s in self.outline.stages]
        return {
            d: one.labels[d].tolist() for one in earlier for d in self.theory if d in one.labels
        }

    @contextmanager
    def _noting(
        self, component: Component | None, *key: str, cell: _Planned | None = None
    ) -> Iterator[None]:
        """Note a mistake, and keep it from causing others in the checks and the figure."""
        before = self.mistakes.count
        with self.mistakes.under(*key, cell=cell.labels if cell else None):
            yield
        if self.mistakes.count > before:
            self.outline.add_faulty(component)

    def _key(self, stage: str, labels: dict[str, Any]) -> tuple[Any, ...]:
        return tuple(labels[axis] for axis in self._axes[stage])

    def _cell(self, stage: str, source: Cell, drawn: bool, beside_finer: bool) -> dict[str, Any]:
        cell = _Planned(stage, source.labels, drawn)
        with self._noting(None, cell=cell):
            cell.config = self.sweep.config(source, stage)
        if not cell.config:
            return cell.as_request()
        cell.population = population = self._population(cell)
        own = {axis: cell.labels[axis] for axis in self._axes["problem"]}
        if beside_finer:
            self.outline.add(stage, own, beside_theory(population.description))
        if stage == "problem":
            cell.specs.append(population.spec)
            self.outline.add(stage, own, population.description)
            self.outline.add(stage, own, OF_DRAW, per_draw=True)
        elif stage == "fit":
            self._plan_fits(cell)
        else:
            self._plan_later(cell)
        if self.outline.values > MAX_VALUES:
            raise Mistake(stage, f"it would give over {MAX_VALUES:,} values for each draw")
        return cell.as_request()

    def _population(self, cell: _Planned) -> Population:
        if (key := self._key("problem", cell.labels)) not in self._problems:
            scope = {axis: at for axis, at in cell.numbers.items() if axis in self._axes["problem"]}
            self._problems[key], component = Population(scope), None
            with suppress(InputError):  # filling it names the mistake
                component = load("problem", as_mapping("problem", cell.config["problem"])["use"])
            with self._noting(component, "problem", cell=cell):
                written = as_mapping("problem", cell.config["problem"])
                self._populations.fill(self._problems[key], written, cell.drawn)
        return self._problems[key]

    def _listed(self, stage: str, cell: _Planned) -> list[Listed]:
        found, is_list = [], isinstance(cell.config[stage], list)
        for index, written in enumerate(listed(cell.config[stage])):
            found.append(one := Listed(f"{stage}.{index}" if is_list else stage, {}))
            with self._noting(None, one.key, cell=cell):
                one.load(stage, written)
        return found

    def _plan_fits(self, cell: _Planned) -> None:
        name_rivals(fits := self._listed("fit", cell))
        self._fits[self._key("fit", cell.labels)] = fits
        for one in filter(lambda one: one.component, fits):
            if (
                one.prefix
                and one.prefix not in self.outline.estimators
                and one.may_give(*ESTIMATES)
            ):
                self.outline.estimators.append(one.prefix)
            with self._noting(one.component, one.key, cell=cell):
                one.columns = self._add(cell, one, [], "")

    def _plan_later(self, cell: _Planned) -> None:
        fits = self._fits.get(self._key("fit", cell.labels)) or self._listed("fit", cell)
        for one in self._listed(cell.stage, cell):
            if not (component := one.component) or (component.per_draw and not cell.drawn):
                continue
            with self._noting(component, one.key, cell=cell):
                for stage in component.stages_read:
                    if not cell.config[stage]:
                        raise InputError(
                            f"{one.given['use']} needs a {stage} stage, and there is none"
                        )
                for fit in served(component, one.given["use"], fits):
                    self._add(cell, one, [fit] if fit else fits, fit.prefix if fit else "")

    def _add(self, cell: _Planned, one: Listed, fits: list[Listed], of: str) -> Columns:
        """Resolve a component, hold it against its problem, and enter it in the outline."""
        assert one.component
        resolver, population = self.resolvers[cell.stage], cell.population
        is_theory = cell.stage == STAGES[-1] and not one.component.per_draw
        more = {d: at for d, at in self._more.items() if is_theory and d not in cell.labels}
        earlier = earlier_stages(cell.stage, cell.config, fits)
        spec = resolver.resolve(
            cell.stage, one.given, cell.numbers | population.scope, earlier, more
        )
        spec |= {key: value for key, value in (("prefix", one.prefix), ("of", of)) if value}
        seen = [fit for fit in fits if fit.prefix == of]
        vague = any(fit.vague for fit in seen)
        with foreign_code():
            call = Call(spec, resolver.targets)
            columns = foretold(call, {n: c for fit in seen for n, c in (fit.columns or {}).items()})
        if twice := cell.names & set(map(call.renamed, columns)):
            raise InputError(f"an earlier component also gives '{min(twice)}': add a prefix to one")
        cell.names |= set(map(call.renamed, columns))
        cell.specs.append(spec)
        self.outline.add_call(call, cell.labels, columns, vague and bool(one.component.estimate))
        if population.problem is not None:
            names = set() if vague else {name for fit in seen for name in fit.names}
            with foreign_code():
                call.precheck(population.problem, population.n, names)
        return columns

    def _refuse_idle_settings(self) -> None:
        for path in self.sweep.unused:
            with self.mistakes.under(path):
                raise InputError(
                    "no cell of the sweep has this key, so the override changes nothing"
                )
        for dim in (
            self.theory.keys() - self.resolvers[STAGES[-1]].refined - {*self.sweep.axes.values()}
        ):
            with self.mistakes.under("theory", self.theory[dim]):
                raise InputError(
                    "this is neither an axis that lists values, nor a grid that a bound uses"
                )
        if self.finer and not any(cell["components"] for cell in self.finer):
            with self.mistakes.under("theory"):
                raise InputError("it serves the bounds that need no draw, and there is none")

    def _refuse_idle_axes(self) -> None:
        meanings = {
            (stage, *cell["labels"].values()): json.dumps([cell["components"], cell["n"]])
            for stage in STAGES
            for cell in self.cells[stage]
        }
        every = [cell["labels"] for cell in self.cells[STAGES[-1]]]
        for axis in self._axes[STAGES[-1]]:
            alike = defaultdict(set)
            for labels in every:
                others = tuple(at for name, at in labels.items() if name != axis)
                alike[others].add(tuple(meanings[s, *self._key(s, labels)] for s in STAGES))
            if len(alike) < len(every) and all(len(some) == 1 for some in alike.values()):
                with self.mistakes.under("sweep"):
                    raise InputError(
                        f"the axis '{axis}' changes nothing: a later change undoes it, or it is a "
                        "name that no expression uses (an argument is swept by its path)"
                    )
