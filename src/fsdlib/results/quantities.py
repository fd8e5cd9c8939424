"""Statistics of stored results, as checks and figures ask for them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr
from typing_extensions import TypedDict

from fsdlib.core.expressions import evaluate
from fsdlib.errors import InputError, UnknownName, choices
from fsdlib.results.values import Average, Values, aligned, combined

Label = bool | float | str
Selection = dict[str, Label | list[Label]]


class Statistic(TypedDict, total=False):
    """A quantity made from others. The steps are applied in the order of the fields.

    `at` and `average` also reach the operands, unless those set their own. So a ratio is a ratio
    of means by default, and one for each draw with `average: none`.
    """

    of: "float | str | Statistic"
    at: Selection
    average: Average
    plus: "float | str | Statistic"
    minus: "float | str | Statistic"
    times: "float | str | Statistic"
    over: "float | str | Statistic"
    power: "float | str | Statistic"
    where: str | list[str]
    unless: str | list[str]
    mean_over: str | list[str]
    sum_over: str | list[str]
    median_over: str | list[str]
    smallest_over: str | list[str]
    largest_over: str | list[str]
    slope: str


Statistic.__pydantic_config__ = {"extra": "forbid"}  # type: ignore[attr-defined]
Quantity = float | str | Statistic

_OPERATIONS = {
    "plus": np.add,
    "minus": np.subtract,
    "times": np.multiply,
    "over": np.divide,
    "power": np.power,
}
_REDUCTIONS = ("mean", "sum", "median", "smallest", "largest")


@dataclass
class Selector:
    """One `at`, which remembers whether each of its keys has selected anything."""

    at: Mapping[str, Any]
    used: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)

    def meet(self, values: Values, winning: Mapping[str, Any]) -> None:
        self.seen |= set(values.labels)
        self.used |= {
            dim
            for dim, wanted in self.at.items()
            if values.vague or (dim in values.labels and winning[dim] == wanted)
        }

    def refuse_unused(self) -> None:
        for dim in self.at:
            if dim in self.seen - self.used:
                raise InputError(f"at: {dim} selects nothing, since an inner at sets {dim} too")
            if dim not in self.used:
                raise InputError(
                    f"at: there is no dimension '{dim}' here; {choices(dim, self.seen)}"
                )


@dataclass(frozen=True)
class _Context:
    """What the quantities around one pass down to it."""

    selectors: tuple[Selector, ...] = ()
    average: Average = "mean"
    within: tuple[str, ...] = ()


class Results:
    """Evaluates quantities on an experiment's variables, which `read` gives by name.

    `simulated` has the labels that were simulated along each dimension where theory is finer. In a
    `rehearsal` the variables have their shapes but no values yet, so every flag is taken to hold.
    """

    def __init__(
        self,
        read: Callable[[str], Values],
        named: Mapping[str, Quantity],
        simulated: Mapping[str, list[Any]] | None = None,
        rehearsal: bool = False,
    ) -> None:
        self._read, self._named = read, named
        self.simulated, self.rehearsal = simulated or {}, rehearsal
        self.reads = 0
        self._known: dict[str, Values] = {}

    def evaluate(self, quantity: Quantity) -> Values:
        key = json.dumps(quantity, sort_keys=True)
        if key not in self._known:
            with np.errstate(all="ignore"):
                self._known[key] = self._evaluate(quantity, _Context())
        return self._known[key]

    def value(self, quantity: Quantity) -> xr.DataArray:
        return self.evaluate(quantity).array()

    def select(self, values: Values, *selectors: Selector) -> Values:
        """Pick labels along the dimensions that `values` has. The last selector wins."""
        at = {dim: wanted for selector in selectors for dim, wanted in selector.at.items()}
        for selector in selectors:
            selector.meet(values, at)
        for dim in at.keys() & values.labels.keys():
            places = [values.place(dim, self._end(values, dim, one)) for one in listed(at[dim])]
            if not places:
                raise InputError(f"at: {dim} lists no value")
            several = isinstance(at[dim], list)
            values = values.take(dim, list(dict.fromkeys(places)) if several else places[0])
        return values.without_lacking()

    def _end(self, values: Values, dim: str, label: Any) -> Any:
        """Theory that goes further than the simulation must not move "first" and "last"."""
        if label not in ("first", "last") or dim not in self.simulated:
            return label
        end = self.simulated[dim][0 if label == "first" else -1]
        return end if end in values.labels[dim] else label

    def _evaluate(self, quantity: Quantity, context: _Context) -> Values:
        if isinstance(quantity, int | float):
            return Values.of(quantity)
        if not isinstance(quantity, str):
            return self._statistic(dict(quantity), context)
        try:
            return self._name(quantity, context)
        except UnknownName as error:
            if error.name != quantity or all(map(str.isidentifier, quantity.split("."))):
                raise

        def lookup(name: str) -> Values:
            return self._name(name, context).averaged(context.average)

        return Values.of(evaluate(quantity, lookup, combined))

    def _name(self, name: str, context: _Context) -> Values:
        if name in self._named and name not in context.within:
            return self._evaluate(
                self._named[name], replace(context, within=(*context.within, name))
            )
        try:
            values = self._read(name)
        except UnknownName as error:
            if name in context.within:
                cycle = " -> ".join([*context.within[context.within.index(name) :], name])
                raise InputError(f"a quantity is defined by itself: {cycle}") from None
            raise UnknownName(name, [*error.known, *self._named]) from None
        self.reads += 1
        return self.select(values, *context.selectors).tallied().averaged(context.average)

    def _statistic(self, steps: dict[str, Any], outer: _Context) -> Values:
        if "of" not in steps:
            raise InputError(f"the quantity {steps} has no 'of'")
        selector, average = Selector(steps.get("at", {})), steps.get("average", outer.average)
        context = _Context((*outer.selectors, selector), average, outer.within)
        values = self._evaluate(steps["of"], context).averaged(average)
        for step, operation in _OPERATIONS.items():
            if step in steps:
                operand = self._evaluate(steps[step], context).averaged(average)
                values = combined(operation, values, operand)
        # Over replicates a flag becomes its frequency: it holds if it always does.
        of_flags = replace(context, average="none" if average == "none" else "mean")
        for step in ("where", "unless"):
            for name in listed(steps.get(step, [])):
                values = self._filtered(values, self._evaluate(name, of_flags), step == "where")
        selector.refuse_unused()
        for how in _REDUCTIONS:
            if dims := steps.get(f"{how}_over"):
                values = values.reduced(how, values.dims if dims == "all" else listed(dims))
        return values.slope(steps["slope"]) if "slope" in steps else values

    def _filtered(self, values: Values, flag: Values, wanted: bool) -> Values:
        """A flag that is NaN leaves nothing out, and makes the value NaN."""
        flag = replace(flag, data=flag.data[:1])
        result = combined(
            lambda value, holds: np.where(np.isnan(holds), np.nan, value), values, flag
        )
        holds = aligned(values, flag)[1].data[0]
        return result.keeping(((holds == 1) == wanted) | np.isnan(holds) | self.rehearsal, "where")


def listed(one_or_many: Any) -> list[Any]:
    return one_or_many if isinstance(one_or_many, list) else [one_or_many]
