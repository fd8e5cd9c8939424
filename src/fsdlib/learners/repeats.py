"""Finding rows that are one observation measured several times."""

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array, Indices
from fsdlib.core.standardise import Standardiser

NEIGHBOURS, PROBES, NOTICED_SHARE = 24, 1000, 0.1
# Among independent rows, k log(d[k+1]/d[k]) is exponential. A gap is this many times its mean.
GAP_SURPRISE, COMMON_SURPRISE, LEAST_GAP = 12, 2.5, 1.25
# Rows with so few repeats count as independent.
TOLERATED_SHARE = 0.25


def repeated_rows(X: Array, y: Array) -> Indices:
    """A group for each row. Rows share one if they are far closer than chance would put them.

    Either a gap parts them from all other rows, or they are nearest neighbours with the very same
    target, in a table where that is the rule although the target takes many values.
    """
    from sklearn.neighbors import NearestNeighbors

    n, rows = len(X), Standardiser(X, scale=True)(X)
    count = min(NEIGHBOURS, n // 3)
    if count < 3 or _twins_by_chance(rows):
        return np.arange(n)
    search = NearestNeighbors(n_neighbors=count + 1).fit(rows)
    floor = 1e-6 * np.sqrt(rows.shape[1])  # distances from inner products are no finer

    def links(at: Indices) -> tuple[NDArray[np.bool_], Indices]:
        distances, nearest = search.kneighbors(rows[at])
        close = _before_a_gap(np.maximum(distances[:, 1:], floor)) | _one_target(y, nearest)
        return np.column_stack([close[:, 0], close]), nearest

    # The search is quadratic, so a long table is searched in full only if a part shows repeats.
    if n > 4 * PROBES:
        probes = np.random.default_rng(0).choice(n, PROBES, replace=False)
        if links(probes)[0][:, 0].mean() < NOTICED_SHARE:
            return np.arange(n)
    close, nearest = links(np.arange(n))
    groups = connected(n, np.nonzero(close)[0], nearest[close], mutual=True)
    chained = np.bincount(groups)[groups] > min(3 * NEIGHBOURS, n / 3)  # a curve, or a lattice
    return np.where(chained, n + np.arange(n), groups)


def mostly_distinct(groups: Indices) -> bool:
    return len(np.unique(groups)) >= (1 - TOLERATED_SHARE) * len(groups)


def connected(n: int, first: Indices, second: Indices, mutual: bool = False) -> Indices:
    """The groups that links make among n rows. With `mutual`, links must lead there and back."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), (n, n))
    return connected_components(links, connection="strong" if mutual else "weak")[1].astype(np.intp)


def _twins_by_chance(X: Array) -> bool:
    """Whether the columns have so few values that independent rows often coincide."""
    twins = float(len(X))
    for column in X.T:
        counts = np.unique(column, return_counts=True)[1]
        twins *= float(counts @ (counts - 1)) / len(X) ** 2
        if twins < 0.01:
            return False
    return True


def _before_a_gap(distances: Array) -> NDArray[np.bool_]:
    """For each row's neighbours, nearest first, whether a gap comes after them."""
    steps = np.diff(np.log(distances), axis=1, append=np.log(distances[:, -1:]))
    spacings = steps * np.arange(1, steps.shape[1] + 1)
    # The gaps themselves would inflate the mean, and they lie in only one half of the ranks.
    halves = (half[half > 1e-9] for half in np.array_split(spacings, 2, axis=1))
    mean = min([1.0, *(half.mean() for half in halves if len(half))])
    gaps = (spacings > GAP_SURPRISE * mean) & (steps > np.log(LEAST_GAP))
    # Beyond its own group of m, a row's neighbours come m at a time, which widens the steps alike.
    ranks, first = np.arange(steps.shape[1]), gaps.argmax(axis=1)[:, None]
    gaps &= (ranks == first) | (spacings > GAP_SURPRISE * mean * (first + 2))
    # A smaller step will do at a rank where most of the rows have one.
    usual = np.median(steps, axis=0)
    if (common := (usual * (ranks + 1) > COMMON_SURPRISE * mean) & (usual > np.log(2))).any():
        gaps[:, common.argmax()] |= steps[:, common.argmax()] > np.log(LEAST_GAP)
    return np.logical_or.accumulate(gaps[:, ::-1], axis=1)[:, ::-1]


def _one_target(y: Array, nearest: Indices) -> NDArray[np.bool_]:
    """The neighbours that share a row's rare target, if the nearest one often does."""
    _, value, counts = np.unique(y, return_inverse=True, return_counts=True)
    same = y[nearest[:, 1:]] == y[nearest[:, :1]]
    others = counts[value[nearest[:, 0]]] - 1
    rare = others < min(NEIGHBOURS, len(y) / 8)
    return same & rare[:, None] & (np.mean(same[:, 0] & rare) > 0.4)
