"""Which rows each fit sees, so that no choice is informed by the rows on which it is scored."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array, Indices

LEAST_FOLDS = 3
# Losses are kept as sums over at most about this many units, which is enough for a standard error.
MOST_UNITS, UNITS_PER_PERIOD = 500, 4


@dataclass(frozen=True)
class Trial:
    """One fit. Its losses on the rows of each of `lessons` inform the choices listed with them.

    A trial with a `scored` choice also predicts the rows of its only lesson by that choice.
    """

    train: Indices
    lessons: list[tuple[Indices, list[int]]]
    scored: int | None = None


@dataclass(frozen=True)
class Plan:
    """Choice `folds` is the final one. Every choice is informed in full before it is scored.

    Rows of one of the `units` may depend on each other, so standard errors count units.
    """

    folds: int
    trials: list[Trial]
    units: Indices

    @property
    def scored(self) -> list[tuple[Indices, Indices]]:
        """The training and test rows behind the quoted error."""
        return [(one.train, one.lessons[0][0]) for one in self.trials if one.scored is not None]


def shuffled_plan(groups: Indices, strata: Array, folds: int, seed: int) -> Plan:
    """Groups are dealt to the folds at random, one stratum after another.

    The fit without folds i and j serves as an inner fold of both, which halves the work.
    """
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    folds = min(folds, len(first))
    luck = np.random.default_rng(seed).permutation(len(first))
    turn = np.argsort(np.lexsort([luck, strata[first]]))[group]
    fold = turn % folds
    tests = [np.flatnonzero(fold == i) for i in range(folds)]
    inner = [
        Trial(np.flatnonzero((fold != i) & (fold != j)), [(tests[i], [j]), (tests[j], [i])])
        for i, j in combinations(range(folds), 2)
    ]
    outer = [Trial(np.flatnonzero(fold != i), [(tests[i], [folds])], i) for i in range(folds)]
    return Plan(folds, inner + outer, turn % (folds * max(MOST_UNITS // folds, 1)))


def forward_plan(times: Array, groups: Indices, folds: int) -> Plan | None:
    """Each period is predicted from those before it, by the choice that those periods favour.

    The first third only trains, and the next period only informs. None if there are too few times.
    """
    earlier = np.searchsorted(np.sort(times), times) / len(times)
    folds = min(folds, len(np.unique(times)))
    period = np.unique((earlier * folds).astype(int), return_inverse=True)[1]
    count = int(period.max()) + 1
    trials: list[Trial] = []
    for i in range(max(count // 3, 1), count):
        train, test = _apart(period < i, period == i, groups, i)
        if len(train) and len(test):
            informed = list(range(i + 1, count + 1))
            trials.append(Trial(train, [(test, informed)], i if trials else None))
    units = (earlier * folds * UNITS_PER_PERIOD).astype(np.intp)
    return Plan(count, trials, units) if len(trials) > 1 else None


def _apart(
    train: NDArray[np.bool_], test: NDArray[np.bool_], groups: Indices, turn: int
) -> tuple[Indices, Indices]:
    """No group is on both sides. Where groups last for long, they take turns at being tested."""
    if np.isin(groups[train], groups[test]).mean() > 0.5:
        test = test & np.isin(groups, np.unique(groups[test])[turn % 3 :: 3])
    return np.flatnonzero(train & ~np.isin(groups, groups[test])), np.flatnonzero(test)


def mean_and_error(sums: NDArray[Any], counts: NDArray[Any]) -> tuple[Array, Array]:
    """The mean over rows and its standard error, from each unit's sum along the last axis."""
    rows, units = counts.sum(), np.count_nonzero(counts)
    mean = sums.sum(axis=-1) / rows
    spread = np.linalg.norm(sums - mean[..., None] * counts, axis=-1) / rows
    return mean, spread * np.sqrt(units / (units - 1)) if units > 1 else np.full_like(mean, np.nan)
