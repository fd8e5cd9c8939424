"""The problem of each cell, built while planning so that later stages can be held against it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fsdlib.components import Count
from fsdlib.core.cells import UNKNOWN
from fsdlib.errors import InputError
from fsdlib.pipeline.config.arguments import Resolver
from fsdlib.pipeline.config.calls import Call, Spec
from fsdlib.pipeline.config.mistakes import Mistake, Mistakes, foreign_code, under
from fsdlib.pipeline.config.validation import checked
from fsdlib.pipeline.execute.stage import described
from fsdlib.pipeline.store.columns import Column, Columns
from fsdlib.problems.base import Problem


@dataclass
class Population:
    """`scope` is what expressions may name. Without a `problem`, the config has a mistake."""

    scope: dict[str, float]
    spec: Spec = field(default_factory=dict)
    problem: Problem | None = None
    n: int = 1
    width: int = 1
    description: Columns = field(default_factory=dict)


class Populations:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self._problems: dict[str, Problem] = {}
        self._descriptions: dict[type, Columns] = {}

    def fill(self, found: Population, written: dict[str, Any], drawn: bool) -> None:
        """Work out as much of a population as its config allows. Theory alone may have any n."""
        given, scope, mistakes = dict(written), found.scope, Mistakes()
        spectrum = given.get("spectrum")
        p = given.get("p", spectrum.get("p") if isinstance(spectrum, dict) else None)

        def find_p() -> None:
            with suppress(InputError):  # a mistake in p is named under its own key
                scope.setdefault("p", checked(Count, p, scope))

        find_p()  # either of n and p may be written in terms of the other
        with mistakes.under("n"):
            if (n := given.pop("n", None)) is None:
                raise InputError("this key is required")
            found.n = checked(Count, n, scope)
        scope["n"] = found.n
        find_p()
        with mistakes.under():
            found.spec = self.resolver.resolve("problem", given, scope)
        mistakes.raise_any()
        with foreign_code():
            problem = self._built(found.spec)
            found.width = problem.width(found.n)
            if drawn:
                with under("n"):
                    problem.check_size(found.n)
            found.description = self._description(problem, found.n)
        found.problem = problem
        if hasattr(problem, "p"):
            scope.setdefault("p", problem.p)

    def _built(self, spec: Spec) -> Problem:
        if (key := json.dumps(spec)) not in self._problems:
            problem = Call(spec, self.resolver.targets)()
            if not isinstance(problem, Problem):
                raise Mistake("use", f"it must return a Problem, not a {type(problem).__name__}")
            self._problems[key] = problem
        return self._problems[key]

    def _description(self, problem: Problem, n: int) -> Columns:
        """One problem of each class stands for the others, whose labels are then not known."""
        if type(problem) not in self._descriptions:
            self._descriptions[type(problem)] = {
                name: Column(
                    dict.fromkeys(one.labels, np.array([UNKNOWN])),
                    np.full([1] * len(one.labels), np.nan),
                    one.meaning,
                )
                for name, one in described(problem, n).items()
            }
        return self._descriptions[type(problem)]
