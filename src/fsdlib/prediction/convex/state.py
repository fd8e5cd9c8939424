"""Solving a method's state equations, along a path of its parameter."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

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


def resolutions(groups: Groups, faint: float) -> tuple[Groups, Groups]:
    """The groups on which the equations are solved, and a sketch of them for the search."""
    resolved = groups.merged(RESOLVED, faint)
    return resolved, resolved.merged(SKETCHED, faint)


def solve(exact: StateEquations, sketch: StateEquations, near: Array | None) -> Array:
    """The root of `exact`. `sketch` is a cheap likeness, or itself, and `near` a good start."""
    with np.errstate(all="ignore"):  # trials may overflow, and only a root is accepted
        point = _root(sketch, near)
        if point is not None and sketch is not exact:
            point = broyden(exact, point, partial(jacobian, sketch))
        if point is None and sketch is not exact:
            point = _root(exact, None)
    if point is None:
        raise ConvergenceError(
            "the equations of the prediction were not solved: the problem is too near a singular "
            "point, or its scales are too far apart for float64"
        )
    return point


def _root(equations: StateEquations, near: Array | None) -> Array | None:
    guess, low, high = equations.bracket()
    starts: list[Callable[[], Array]] = [] if near is None else [near.copy]
    starts += [guess.copy, partial(nested_roots, equations, guess, low, high)]
    for start in starts:
        if (point := broyden(equations, start(), partial(jacobian, equations))) is not None:
            return point
    return None
