"""How a table's rows are held out: at random, by group, or forward in time."""

from dataclasses import dataclass

import numpy as np

from fsdlib.analysis.options import TableQuestion
from fsdlib.analysis.table.roles import Table
from fsdlib.core.arrays import Array, Indices
from fsdlib.errors import InputError
from fsdlib.learners.nested.folds import LEAST_FOLDS, Plan, forward_plan, shuffled_plan
from fsdlib.learners.repeats import connected, mostly_distinct, repeated_rows
from fsdlib.tables.cells import listed, shown

# Ten folds take 55 factorisations for each scaling, and five take 15.
CHEAP_PRODUCTS, CHEAP_ROWS = 1e8, 2000


@dataclass(frozen=True)
class Validation:
    """`near_copies` counts the rows that only their likeness ties to an earlier row."""

    plan: Plan
    groups: Indices
    near_copies: int
    forward: bool

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))


def validation_of(table: Table, filled: Array, asked: TableQuestion) -> Validation:
    n, p = filled.shape
    groups = named = _joined(n, list(table.identifiers.values()))
    if not asked.group and mostly_distinct(named):
        groups = _joined(n, [named, _near_copies(table, filled[:, : table.encoding.numeric])])
    near_copies = len(np.unique(named)) - len(np.unique(groups))
    if len(np.unique(groups)) < LEAST_FOLDS:
        raise InputError(
            f"the rows fall into fewer than {LEAST_FOLDS} groups by "
            f"{listed(table.identifiers)}; "
            "give --group for the one column whose rows belong together"
        )
    if table.times is not None:
        if plan := forward_plan(table.times, groups, asked.folds or 10):
            return Validation(plan, groups, near_copies, True)
        raise InputError(
            f"'{shown(table.order)}' has too few distinct times to predict later rows from earlier "
            "ones; name it with --group, --one-hot or --drop instead"
        )
    width = p if asked.kernel == "linear" else 2 * n
    cheap = n <= CHEAP_ROWS and n * width * min(n, width) <= CHEAP_PRODUCTS
    strata = table.y * bool(table.classes)
    plan = shuffled_plan(groups, strata, asked.folds or (10 if cheap else 5), asked.seed)
    return Validation(plan, groups, near_copies, False)


def _near_copies(table: Table, X: Array) -> Indices:
    if not table.classes:
        return repeated_rows(X, table.y)
    # Rows of one class are meant to be alike. Held out together, the class could not be learnt.
    alone, y = np.arange(len(X)), table.y.astype(int)
    groups = repeated_rows(X, alone.astype(float))
    _, pair, sizes = np.unique(groups * len(X) + y, return_inverse=True, return_counts=True)
    return np.where(sizes[pair] > np.bincount(y)[y] / 2, 2 * len(X) + alone, groups)


def _joined(n: int, labellings: list[Indices]) -> Indices:
    """Rows are in one group if any of the labellings ties them, directly or through others."""
    heads = [np.arange(n)]
    for labels in labellings:
        _, first, place = np.unique(labels, return_index=True, return_inverse=True)
        heads.append(first[place])
    return connected(n, np.tile(heads[0], len(heads)), np.concatenate(heads))
