"""Independent coordinates, gathered in groups that share a variance and a size of signal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.arrays import Array, Indices
from fsdlib.problems.modes import Modes
from fsdlib.problems.subspace import Subspace


@dataclass(frozen=True)
class Groups:
    """`count` coordinates of this `variance`, each with the signal `energy`, in J or outside it."""

    variance: Array
    count: Array
    energy: Array
    in_head: NDArray[np.bool_]

    @classmethod
    def of(cls, modes: Modes, split: int | Subspace | None) -> "Groups":
        """J holds the top `split` coordinates, or a subspace's. Those of variance 0 are dropped."""
        pairs = modes.variance + 1j * (modes.energy / modes.multiplicity)
        kinds, kind = np.unique(pairs, return_inverse=True)
        if isinstance(split, Subspace):
            chosen = split.head_variances + 1j * (split.head_variances * split.head_signal**2)
            head = np.bincount(np.searchsorted(kinds, chosen), minlength=len(kinds))
        else:
            head = np.bincount(
                kind, np.clip((split or 0) - modes.edges[:-1], 0, modes.multiplicity)
            )
        count = np.append(head, np.bincount(kind, modes.multiplicity) - head)
        kinds = np.tile(kinds, 2)
        kept, in_head = (count > 0) & (kinds.real > 0), np.arange(len(count)) < len(head)
        return cls(kinds.real[kept], count[kept].astype(float), kinds.imag[kept], in_head[kept])

    def __len__(self) -> int:
        return len(self.count)

    @property
    def rank(self) -> float:
        return float(self.count.sum())

    def merged(self, most: int, faint: float) -> "Groups":
        """At most so many groups, from the finest grid on logarithmic axes that leaves no more.

        Energies well below `faint` act linearly, so they need not be told apart.
        """
        if len(self) <= most:
            return self
        logs = np.log([self.variance, self.energy + faint])
        logs -= logs.min(axis=1, keepdims=True)
        coarse, fine = 2 * logs.max() + 1, 1e-6
        bins = self.in_head.astype(np.intp)
        while coarse > 1.3 * fine:
            width = np.sqrt(coarse * fine)
            trial = self._bins(*np.floor(logs / width))
            if trial.max() < most:
                coarse, bins = width, trial
            else:
                fine = width
        return self._pooled(np.unique(bins, return_inverse=True)[1])

    def _bins(self, first: Array, second: Array) -> Indices:
        """Numbers from 0 that tell apart the distinct pairs, on each side of J."""
        keys = np.array([second, first, self.in_head])
        order = np.lexsort(keys)
        bins = np.empty(len(self), np.intp)
        bins[order] = np.append(0, np.cumsum(np.diff(keys[:, order]).any(axis=0)))
        return bins

    def _pooled(self, bins: Indices) -> "Groups":
        def total(values: Array) -> Array:
            return np.bincount(bins, values).astype(float)

        count = total(self.count)
        variance, energy = (
            total(self.count / count[bins] * x) for x in (self.variance, self.energy)
        )
        return Groups(variance, count, energy, np.bincount(bins, self.in_head) > 0)
