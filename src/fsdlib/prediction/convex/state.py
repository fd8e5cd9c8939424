"""Solving a method's state equations, along a path of its parameter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.roots import broyden, jacobian, nested_roots
from fsdlib.errors import ConvergenceError
from fsdlib.prediction.convex.groups import Groups

# The search runs on this many merged groups, and its last steps on up to that many.
SKETCHED, RESOLVED = 48, 20_000
# A prediction is validated from this n, where the terms that it leaves out are put below this.
LEAST_N, DOUBT_LIMIT = 50, 0.05


class StateEquations(ABC):
    """Equation i changes sign once, downwards, as unknown i grows and those before it follow."""

    @abstractmethod
    def __call__(self, point: Array) -> Array: ...

    @abstractmethod
    def bracket(self) -> tuple[Array, Array, Array]:
        """A first guess, and the least and largest values of the unknowns."""


Equations = TypeVar("Equations", bound=StateEquations)


class Solver:
    """Solves one set of equations after another on the same groups, each from the last root.

    `groups` are those on which the roots are exact, and `sketch` a cheap likeness of them.
    """

    def __init__(self, groups: Groups, faint: float) -> None:
        self.groups = groups.merged(RESOLVED, faint)
        self.sketch = self.groups.merged(SKETCHED, faint)
        self._near: Array | None = None
        # How far the last two roots lay from those of the sketch, which foretells the next.
        self._defects: list[Array] = []

    def __call__(self, on: Callable[[Groups], Equations]) -> tuple[Equations, Equations, Array]:
        """The equations on the groups and on their sketch, and the root of the first."""
        exact = on(self.groups)
        sketch = exact if self.sketch is self.groups else on(self.sketch)
        self._near = rough = self.nearby(sketch)
        if sketch is exact:
            return exact, sketch, rough
        defect = 2 * self._defects[-1] - self._defects[0] if self._defects else 0
        with np.errstate(all="ignore"):
            point = broyden(exact, rough + defect, partial(jacobian, sketch))
        point = self.nearby(exact) if point is None else point
        self._defects = [*self._defects[-1:], point - rough]
        return exact, sketch, point

    def nearby(self, equations: StateEquations) -> Array:
        """A root, by the fastest way that finds it."""
        with np.errstate(all="ignore"):  # trials may overflow, and only a root is accepted
            for start in self._starts(equations):
                if (point := broyden(equations, start, partial(jacobian, equations))) is not None:
                    return point
        raise ConvergenceError(
            "the equations of the prediction were not solved: the problem is too near a singular "
            "point, or its scales are too far apart for float64"
        )

    def _starts(self, equations: StateEquations) -> Iterator[Array]:
        if self._near is not None:
            yield self._near
        guess, low, high = equations.bracket()
        yield guess
        yield nested_roots(equations, guess, low, high)
