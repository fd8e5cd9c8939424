"""Schedules of SGD's step, and the steps that they make of one pass over n rows.

A schedule maps a number of steps to each one's share of the largest step, from 0 to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from fsdlib.components import Count, Fraction, Part, Positive, component
from fsdlib.core.arrays import Array, finite_array, positive, whole
from fsdlib.errors import InputError, one_of

MAX_SCHEDULED = 1_000_000
Schedule = Callable[[int], Array]
ScheduleLike = Annotated[Schedule | str, Part("schedule")]


@component("schedule", "constant")
@dataclass(frozen=True)
class Constant:
    """The same step throughout."""

    def __call__(self, steps: int) -> Array:
        return np.ones(steps)


@component("schedule", "polynomial")
@dataclass(frozen=True)
class Polynomial:
    """(1 + i/delay)^-power at step i, counted from 0."""

    power: Positive = 0.5
    delay: Positive = 1.0

    def __call__(self, steps: int) -> Array:
        return (1 + np.arange(steps) / positive("delay", self.delay)) ** -positive(
            "power", self.power
        )


@component("schedule", "linear")
@dataclass(frozen=True)
class Linear:
    """1 - i/N at step i of N, counted from 0."""

    def __call__(self, steps: int) -> Array:
        return 1 - np.arange(steps) / steps


@component("schedule", "cosine")
@dataclass(frozen=True)
class Cosine:
    """(1 + cos(pi i/N))/2 at step i of N, counted from 0."""

    def __call__(self, steps: int) -> Array:
        return np.cos(np.pi / 2 * np.arange(steps) / steps) ** 2


@component("schedule", "geometric")
@dataclass(frozen=True)
class Geometric:
    """`stages` equal stretches, each with `factor` times the last step. The default is log2 N."""

    factor: Fraction = 0.5
    stages: Count | None = None

    def __call__(self, steps: int) -> Array:
        stages = steps.bit_length() - 1 if self.stages is None else whole("stages", self.stages)
        return np.float_power(positive("factor", self.factor), np.arange(steps) * stages // steps)


SCHEDULES: dict[str, Schedule] = {
    "constant": Constant(),
    "polynomial": Polynomial(),
    "linear": Linear(),
    "cosine": Cosine(),
    "geometric": Geometric(),
}


def as_schedule(schedule: ScheduleLike) -> Schedule:
    if callable(schedule):
        return schedule
    if not isinstance(schedule, str):
        raise InputError(
            f"schedule must be a name, or a function of the number of steps, got {schedule!r:.60}"
        )
    return SCHEDULES[one_of("schedule", schedule, SCHEDULES)]


def shares_of(schedule: Schedule, steps: int) -> Array:
    shares = finite_array("the result of schedule", schedule(steps), ndim=1)
    if len(shares) != steps or shares.min() < 0 or shares.max() > 1:
        raise InputError(
            f"schedule must give {steps} shares of the largest step, each from 0 to 1, but gave "
            f"{len(shares)} from {shares.min():g} to {shares.max():g}"
        )
    return shares


class Run(NamedTuple):
    """So many `steps` on batches of one size, each with this `share` of the largest step."""

    share: float
    batch: int
    steps: int


def runs_of(schedule: Schedule, n: int, batch: int) -> list[Run]:
    """One pass. A last batch that is not full takes a step that is shorter in proportion."""
    full, left = divmod(n, batch)
    if isinstance(schedule, Constant):
        runs, last = [Run(1.0, batch, full)] * bool(full), 1.0
    elif full > MAX_SCHEDULED:
        raise InputError(
            f"n = {n:,} makes {full:,} steps, and a schedule is followed for at most "
            f"{MAX_SCHEDULED:,}: raise batch, or lower n or n_max; a constant step has no limit"
        )
    else:
        shares = shares_of(schedule, full + bool(left))
        starts, last = np.flatnonzero(np.diff(shares[:full], prepend=-1)), shares[-1]
        lengths = np.diff(starts, append=full).tolist()
        runs = [Run(shares[i], batch, length) for i, length in zip(starts, lengths, strict=True)]
    return runs + [Run(last * left / batch, left, 1)] * bool(left)
