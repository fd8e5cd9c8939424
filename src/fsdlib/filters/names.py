"""The filters that a name, a function or a list stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fsdlib.components import Part
from fsdlib.core.arrays import Array
from fsdlib.errors import InputError, one_of
from fsdlib.filters.base import Filter, Values
from fsdlib.filters.direct import PCR, GradientFlow, Ridge
from fsdlib.filters.iterative import GradientDescent, HeavyBall, Nesterov, NuMethod


@dataclass(frozen=True)
class _FromFunction(Filter):
    function: Callable[[Values, Array], Values]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "custom")

    def phi(self, x: Values, t: Array) -> Values:
        return self.function(x, t)


FILTERS: dict[str, type[Filter]] = {
    kind.known_as: kind
    for kind in (Ridge, GradientFlow, GradientDescent, HeavyBall, Nesterov, NuMethod, PCR)
}

FilterLike = str | Filter | Callable[[Values, Array], Values]
OneFilter = Annotated[FilterLike, Part("filter")]
Filters = Annotated[
    FilterLike | Sequence[FilterLike], Part("filter", lambda listed: as_filters(listed))
]


def as_filter(filter: FilterLike) -> Filter:
    """The filter meant by a name, a `Filter`, or a function phi(x, t)."""
    if isinstance(filter, str):
        return FILTERS[one_of("filter", filter, FILTERS)]()
    if isinstance(filter, type):
        return as_filter(filter())
    if isinstance(filter, Filter):
        return filter
    if callable(filter):
        return _FromFunction(filter)
    raise InputError(f"filter must be a name, a Filter or a function phi(x, t), got {filter!r}")


def is_ridge(filter: Filters) -> bool:
    """Whether it is ridge alone, which a linear solve serves."""
    return [one.closed_form for one in as_filters(filter).values()] == [True]


def is_several(filter: Filters) -> bool:
    """Whether results get a `filter` dimension."""
    return isinstance(filter, list | tuple)


def as_filters(filter: Filters) -> dict[str, Filter]:
    """One or several filters by name. A repeated name is numbered: ridge, ridge_2."""
    named: dict[str, Filter] = {}
    listed: Any = filter if is_several(filter) else [filter]
    for one in map(as_filter, listed):
        repeats = sum(other.name == one.name for other in named.values())
        named[f"{one.name}_{repeats + 1}" if repeats else one.name] = one
    if not named:
        raise InputError("filter is an empty list")
    return named


def filter_labels(filter: Filters) -> list[str] | None:
    """The labels of the `filter` dimension, which results have only for a list of filters."""
    return list(as_filters(filter)) if is_several(filter) else None
