"""An experiment's stages as one table, in which a quantity finds its variables by name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.cells import GIVEN, UNKNOWN
from fsdlib.errors import InputError, UnknownName
from fsdlib.pipeline.store.columns import Column
from fsdlib.pipeline.store.stacking import stack, union_of
from fsdlib.results.values import Values, aligned

# Along this dimension, a name that several estimators have a version of stands for them all.
FIT = "fit"


@dataclass(frozen=True)
class Stage:
    names: Collection[str]
    labels: Mapping[str, NDArray]
    load: Callable[[str], Column]


class Variables:
    """`estimators` are the prefixes of the estimators that are listed side by side."""

    def __init__(self, stages: Mapping[str, Stage], estimators: Sequence[str]) -> None:
        self.stages, self.estimators = stages, list(estimators)
        self._known: dict[str, Values] = {}

    def read(self, name: str) -> Values:
        if name not in self._known:
            self._known[name] = self._read(name)
        return self._known[name]

    @cached_property
    def names(self) -> set[str]:
        every = (name for stage in self.stages.values() for name in (*stage.names, *stage.labels))
        return {name for name in every if not name.endswith("@problem")}

    def _read(self, name: str) -> Values:
        stage, _, bare = name.rpartition(".")
        stages = {s: one for s, one in self.stages.items() if stage in ("", s)}
        along = [one.labels[bare] for one in stages.values() if bare in one.labels]
        along += [np.array(self.estimators)] * (bare == FIT and len(self.estimators) > 1)
        if along and not (stage and f"{bare}@{stage}" in stages[stage].names):
            labels = union_of(bare, along)
            return as_values(
                Column({bare: labels}, np.ones(1) if UNKNOWN in labels.tolist() else labels)
            )
        found = {s: column for s in stages if (column := self._column(s, bare))}
        if not found:
            raise UnknownName(name, self.names)
        *others, last = found.values()
        if not all(self.same(other, last) for other in others):
            raise InputError(
                f"'{name}' is ambiguous: write {' or '.join(f'{s}.{name}' for s in found)}"
            )
        return as_values(last)

    def _column(self, stage: str, name: str) -> Column | None:
        # Where theory has more cells, the bounds describe the problems of them all.
        for owner in reversed([*self.stages.values()]):
            if f"{name}@{stage}" in owner.names:
                return owner.load(f"{name}@{stage}")
        own = self.stages[stage]
        if name in own.names:
            return own.load(name)
        versions = [one for one in self.estimators if f"{one}_{name}" in own.names]
        if len(self.estimators) < 2 or not versions:
            return None
        parts = [({FIT: one}, {"all": own.load(f"{one}_{name}")}) for one in versions]
        return next(iter(stack(parts, {FIT: np.array(self.estimators)}, stage).values()))

    def same(self, one: Column, other: Column) -> bool:
        try:
            first, second = aligned(as_values(one), as_values(other))
        except InputError:
            return False
        both = first.given & second.given
        return np.array_equal(
            first.data[0][both], second.data[0][both], equal_nan=not first.is_text
        )


def as_values(column: Column) -> Values:
    values = column.values if column.values.dtype.kind in "OU" else column.values.astype(float)
    if column.status is None:
        return Values(column.labels, values[None], np.ones(values.shape, bool))
    masks = {dim: (column.status & column.lacks_bit(dim)) > 0 for dim in column.labels}
    lacks = {dim: mask for dim, mask in masks.items() if mask.any()}
    reasons = column.reasons
    return Values(column.labels, values[None], reasons == GIVEN, lacks, reasons=reasons)
