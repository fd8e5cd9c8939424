"""Every cell of every stage, with its components resolved and their contracts checked."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fsdlib.components import Count, Written
from fsdlib.core.cells import UNKNOWN, cell_text
from fsdlib.errors import InputError
from fsdlib.pipeline.config.arguments import (
    Merged,
    Resolver,
    annotation_at,
    as_mapping,
    load,
)
from fsdlib.pipeline.config.calls import Call, Spec
from fsdlib.pipeline.config.changes import changed, value_at
from fsdlib.pipeline.config.contracts import marker
from fsdlib.pipeline.config.mistakes import Mistake, Mistakes, foreign_code, under
from fsdlib.pipeline.config.sweep import Cell, Sweep
from fsdlib.pipeline.config.validation import checked
from fsdlib.pipeline.execute.outputs import foretold
from fsdlib.pipeline.execute.stage import beside_theory, described
from fsdlib.pipeline.plan.estimators import Estimator, earlier_stages, names_in, served, whole_fit
from fsdlib.pipeline.plan.outline import MAX_VALUES, Outline
from fsdlib.pipeline.store.columns import Column, Columns
from fsdlib.pipeline.store.layout import STAGES
from fsdlib.problems.base import Problem
from fsdlib.results.quantities import listed

OF_DRAW = {"seed": Column({}, np.zeros(())), "checksum": Column({}, np.zeros(()))}


@dataclass
class Population:
    """A cell of the problem stage. Without a `problem`, its config has a mistake."""

    scope: dict[str, float]
    spec: Spec = field(default_factory=dict)
    problem: Problem | None = None
    n: int = 1
    width: int = 1


class StagePlanner:
    def __init__(self, sweep: Sweep, theory: dict[str, Any], mistakes: Mistakes) -> None:
        self.sweep, self.theory, self.mistakes = sweep, theory, mistakes
        self.outline = Outline()
        self.resolvers = {stage: Resolver() for stage in STAGES}
        self.cells: dict[str, list[dict[str, Any]]] = {stage: [] for stage in STAGES}
        self.finer: list[dict[str, Any]] = []
        self._axes: dict[str, list[str]] = {}
        self._problems: dict[str, Problem] = {}
        self._descriptions: dict[type, Columns] = {}
        self._populations: dict[tuple[Any, ...], Population] = {}
        self._estimators: dict[tuple[Any, ...], list[Estimator]] = {}
        self._refined: set[str] = set()
        self._values = 0

    def plan(self) -> None:
        before, finer = self.mistakes.count, []
        with self.mistakes.under():
            self.sweep.refuse_unmatched()
            finer = self.sweep.finer_cells(self.theory)
        for stage in STAGES:
            cells = self.sweep.cells(stage)
            self._axes[stage] = list(cells[0].labels)
            finest = finer if stage == STAGES[-1] else []
            for cell in [*cells, *finest]:
                drawn = not finest or len(self.cells[stage]) < len(cells)
                where = f" (in the sweep at {cell_text(cell.labels)})" if cell.labels else ""
                self._cell(stage, cell, drawn, where, beside_finer=bool(finest))
                if self._values > MAX_VALUES:
                    raise Mistake(stage, f"it would give over {MAX_VALUES:,} values for each draw")
            if self.has(stage):
                with self.mistakes.under(stage):
                    self.outline.finish(stage, [cell.labels for cell in [*cells, *finest]])
        self.outline.incomplete = self.mistakes.count > before
        if not self.outline.incomplete:
            self._refuse_idle()

    def has(self, stage: str) -> bool:
        return any(cell["components"] for cell in self.cells[stage])

    def simulated(self) -> dict[str, list[Any]]:
        """The labels that are simulated along each dimension where theory has more."""
        dims = [self.sweep.axes.get(path, path.rpartition(".")[2]) for path in self.theory]
        earlier = [
            one for stage, one in reversed(self.outline.stages.items()) if stage != STAGES[-1]
        ]
        return {
            dim: one.labels[dim].tolist() for one in earlier for dim in dims if dim in one.labels
        }

    def _key(self, stage: str, cell: Cell) -> tuple[Any, ...]:
        return tuple(cell.labels[axis] for axis in self._axes[stage])

    def _cell(self, stage: str, cell: Cell, drawn: bool, where: str, beside_finer: bool) -> None:
        planned: dict[str, Any] = {"labels": cell.labels, "components": []}
        (self.cells[stage] if drawn else self.finer).append(planned)
        config = None
        with self.mistakes.under(note=where):
            config = self.sweep.config(cell, stage)
        if config is None:
            return
        scope = {axis: at for axis, at in cell.labels.items() if type(at) in (int, float)}
        if self._key("problem", cell) not in self._populations or stage == "problem":
            own = {axis: scope[axis] for axis in self._axes["problem"] if axis in scope}
            self._populations[self._key("problem", cell)] = self._population(
                config, own, stage, where
            )
        population = self._populations[self._key("problem", cell)]
        planned |= {"n": population.n, "width": population.width}
        if stage == "problem" or beside_finer:
            self._describe(stage, cell, population, where)
        if stage == "problem":
            planned["components"] = [population.spec]
            return
        if not drawn:
            planned["problem"] = population.spec
            self.resolvers[stage].targets |= self.resolvers["problem"].targets
        population = replace(population, scope=scope | population.scope)
        if stage == "fit":
            planned["components"] = self._fits(config, cell, population, where)
        else:
            planned["components"] = self._later(stage, config, cell, population, drawn, where)

    def _population(
        self, config: dict[str, Any], scope: dict[str, float], stage: str, where: str
    ) -> Population:
        given, found, before = dict(config["problem"]), Population(scope), self.mistakes.count
        spectrum = given.get("spectrum")
        p = given.get("p", spectrum.get("p") if isinstance(spectrum, dict) else None)
        scope |= {"p": p} if type(p) is int and "p" not in scope else {}
        with self.mistakes.under("problem", "n", note=where):
            if given.get("n") is None:
                raise InputError("this key is required")
            found.n = checked(Count, given["n"], scope)
        scope["n"] = found.n
        with self.mistakes.under("problem", note=where):
            if isinstance(p, str) and "p" not in scope:
                with suppress(InputError):  # named under its own key below
                    scope["p"] = checked(Count, p, scope)
            given.pop("n", None)
            found.spec = self.resolvers["problem"].resolve("problem", given, scope)
            if self.mistakes.count > before:
                return found
            with foreign_code():
                problem = self._built(found.spec)
                found.width = problem.width(found.n)
            if stage == "problem":  # theory draws nothing, so any n will do
                with under("n"):
                    problem.check_size(found.n)
            found.problem = problem
            scope |= {"p": problem.p} if hasattr(problem, "p") and "p" not in scope else {}
        return found

    def _built(self, spec: Spec) -> Problem:
        if (key := json.dumps(spec)) not in self._problems:
            problem = Call(spec, self.resolvers["problem"].targets)()
            if not isinstance(problem, Problem):
                raise Mistake("use", f"it must return a Problem, not a {type(problem).__name__}")
            self._problems[key] = problem
        return self._problems[key]

    def _describe(self, stage: str, cell: Cell, population: Population, where: str) -> None:
        """One problem of each class stands for the others, whose labels are then not known."""
        if (problem := population.problem) is None:
            return
        with self.mistakes.under("problem", note=where), foreign_code():
            if type(problem) not in self._descriptions:
                self._descriptions[type(problem)] = {
                    name: Column(
                        dict.fromkeys(one.labels, np.array([UNKNOWN])),
                        np.full([1] * len(one.labels), np.nan),
                        one.meaning,
                    )
                    for name, one in described(problem, population.n).items()
                }
            own = {axis: cell.labels[axis] for axis in self._axes["problem"]}
            columns = self._descriptions[type(problem)]
            self.outline.add(stage, own, columns if stage == "problem" else beside_theory(columns))
            if stage == "problem":
                self.outline.add(stage, own, OF_DRAW, per_draw=True)

    def _written(
        self, stage: str, config: dict[str, Any], where: str
    ) -> Iterator[tuple[Any, dict[str, Any], str]]:
        """Each component's key, its mapping and its prefix."""
        for index, given in enumerate(listed(config[stage])):
            key = f"{stage}.{index}" if isinstance(config[stage], list) else stage
            prefix = None
            with self.mistakes.under(key, note=where):
                given = dict(as_mapping(stage, given))
                with under("use"):
                    load(stage, given["use"])
                if not str(written := given.pop("prefix", "")).isidentifier() and written != "":
                    raise Mistake("prefix", f"must be a plain name, got {written!r}")
                prefix = str(written)
            yield key, given if prefix is not None else {}, prefix or ""

    def _fits(
        self, config: dict[str, Any], cell: Cell, population: Population, where: str
    ) -> list[Spec]:
        written, specs, estimators = list(self._written("fit", config, where)), [], []
        components = {key: load("fit", given["use"]) for key, given, _ in written if given}
        rivals = [
            key
            for key, given, prefix in written
            if given
            and not prefix
            and not {"coef", "dual"}.isdisjoint(components[key].gives or ["coef"])
        ]
        taken: Counter[str] = Counter()
        names: set[str] = set()
        for key, given, prefix in written:
            named_for_it = len(rivals) > 1 and key in rivals
            if named_for_it:
                taken[prefix := given["use"].replace(":", ".").rpartition(".")[2]] += 1
                prefix += f"_{taken[prefix]}" * (taken[prefix] > 1)
            defaults = {
                name: one.default
                for name, one in (components[key].keys.items() if given else ())
                if type(one.default) in (bool, int, float, str)
            }
            estimator = Estimator(prefix, defaults | given, named_for_it=named_for_it)
            with self.mistakes.under(key, note=where):
                if given:
                    earlier = [("problem", [config["problem"]])]
                    spec = self.resolvers["fit"].resolve("fit", given, population.scope, earlier)
                    call = Call(
                        spec | ({"prefix": prefix} if prefix else {}), self.resolvers["fit"].targets
                    )
                    columns = self._checked(call, cell, population, None, names)
                    specs.append(call.spec)
                    if gives := call.component.gives:
                        vague = any(output.dims is None for output in gives.values())
                        estimator = replace(estimator, columns=columns, vague=vague)
            estimators.append(estimator)
        self._estimators[self._key("fit", cell)] = estimators
        for one in estimators:
            if (
                one.prefix
                and one.prefix not in self.outline.estimators
                and (one.may_give("coef") or one.may_give("dual"))
            ):
                self.outline.estimators.append(one.prefix)
        return specs

    def _later(
        self,
        stage: str,
        config: dict[str, Any],
        cell: Cell,
        population: Population,
        drawn: bool,
        where: str,
    ) -> list[Spec]:
        estimators = self._estimators.get(self._key("fit", cell)) or [
            Estimator("", given) for _, given, _ in self._written("fit", config, where)
        ]
        specs, names = [], set[str]()
        finer = self._with_finer_grids(config) if stage == STAGES[-1] else config
        pairs = zip(
            self._written(stage, config, where), self._written(stage, finer, where), strict=True
        )
        for (key, given, prefix), (_, finer_given, _) in pairs:
            if not given or (not drawn and load(stage, given["use"]).per_draw):
                continue
            component, resolver = load(stage, given["use"]), self.resolvers[stage]
            source, given = (config, given) if component.per_draw else (finer, finer_given)
            with self.mistakes.under(key, note=where):
                for estimator in served(component, given["use"], estimators, config):
                    earlier = earlier_stages(stage, source, estimators, estimator)
                    spec = resolver.resolve(stage, given, population.scope, earlier)
                    spec |= {"prefix": prefix} if prefix else {}
                    spec |= {"of": estimator.prefix} if estimator and estimator.prefix else {}
                    self._checked(
                        Call(spec, resolver.targets),
                        cell,
                        population,
                        estimator or whole_fit(estimators),
                        names,
                    )
                    specs.append(spec)
                    if source is not config:
                        self._refined |= {
                            path
                            for path in self.theory
                            if path.rpartition(".")[2] in spec["with"]
                            and value_at(finer, path) != value_at(config, path)
                        }
        return specs

    def _with_finer_grids(self, config: dict[str, Any]) -> dict[str, Any]:
        grids = {
            path: Merged([*listed(written[0]), *listed(more)])
            for path, more in self.theory.items()
            if path not in self.sweep.axes
            and path.partition(".")[0] in STAGES
            and isinstance(mark := marker(annotation_at(config, path)), Written)
            and mark.form != "file"
            and (written := value_at(config, path))
        }
        return changed(config, grids) if grids else config

    def _checked(
        self, call: Call, cell: Cell, population: Population, fit: Estimator | None, names: set[str]
    ) -> Columns:
        """Check a component against its problem, and enter what it gives in the outline."""
        known = (fit.columns or {}) if fit else {}
        with foreign_code():
            columns = foretold(call, known)
        if twice := names & set(map(call.renamed, columns)):
            raise InputError(f"an earlier component also gives '{min(twice)}': add a prefix to one")
        names |= set(map(call.renamed, columns))
        self._values += max((one.values.size for one in columns.values()), default=0)
        self.outline.add_call(
            call, cell.labels, columns, bool(fit and fit.vague and call.component.estimate)
        )
        if population.problem is not None:
            with foreign_code():
                _precheck(
                    call,
                    population.problem,
                    population.n,
                    names_in(fit) if fit and not fit.vague else set(),
                )
        return columns

    def _refuse_idle(self) -> None:
        """Refuse an axis, an override or a finer grid that would change nothing."""
        for path in self.sweep.unused:
            with self.mistakes.under(path):
                raise InputError(
                    "no cell of the sweep has this key, so the override changes nothing"
                )
        for path in self.theory.keys() - self._refined - self.sweep.axes.keys():
            with self.mistakes.under("theory", path):
                raise InputError(
                    "this is neither a key of the sweep with values, nor a grid that a bound uses"
                )
        if self.finer and not any(cell["components"] for cell in self.finer):
            with self.mistakes.under("theory"):
                raise InputError("it serves the bounds that need no draw, and there is none")
        stages = [
            {
                tuple(one["labels"].values()): json.dumps([one["components"], one["n"]])
                for one in self.cells[stage]
            }
            for stage in STAGES
        ]
        cells = self.sweep.cells(STAGES[-1])
        meanings = [
            tuple(known[self._key(s, cell)] for s, known in zip(STAGES, stages, strict=True))
            for cell in cells
        ]
        for axis in self._axes[STAGES[-1]]:
            alike = defaultdict(set)
            for cell, meaning in zip(cells, meanings, strict=True):
                alike[tuple(at for name, at in cell.labels.items() if name != axis)].add(meaning)
            if len(alike) < len(cells) and all(len(some) == 1 for some in alike.values()):
                with self.mistakes.under("sweep"):
                    raise InputError(
                        f"the axis '{axis}' changes nothing: a later change undoes it, or it is a "
                        "name that no expression uses (an argument is swept by its path)"
                    )


def _precheck(call: Call, problem: Problem, n: int, fit: set[str]) -> None:
    contract = call.component.declared
    call.component.check_problem(problem)
    invariant = contract.rotation_invariant
    invariant = call.ask(invariant) if callable(invariant) else invariant
    if problem.is_compressed(n) and invariant is not None and not invariant:
        raise InputError(
            "a Bartlett design serves only what is blind to rotations, such as spectral methods, "
            "max margin and q = 2: set problem.bartlett to false"
        )
    subspace = call.subspace(problem, n)
    if contract.precheck:
        call.ask(contract.precheck, problem=problem, n=n, subspace=subspace, fit=fit)
