"""A quantity over the cells of an experiment, which knows why a cell has no value.

NaN alone cannot tell a cell that was never computed from one whose computation went wrong. So
`given` marks the cells that count, and a NaN in one of those spreads like any other value.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from fsdlib.core.cells import REASONS, UNKNOWN
from fsdlib.errors import InputError, choices

Mask = NDArray[np.bool_]
Average = Literal["mean", "median", "none"]


@dataclass(frozen=True)
class Values:
    """`data[0]` has one entry for each cell, and `data[i]` the same without replicate i.

    So the standard error of a ratio, a minimum or a slope follows from the same arithmetic.
    `lacks[dim]` marks the cells that have no such dimension, and repeat their value along it;
    one that all of them lack is `dropped`, and reducing it changes nothing.
    `reasons` says why a stored cell is not given, until `tallied` counts those in `skipped`.
    If `vague`, there may be dimensions that will be known only once the jobs have run.
    """

    labels: dict[str, NDArray]
    data: NDArray
    given: Mask
    lacks: dict[str, Mask] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    vague: bool = False
    reasons: NDArray | None = None
    dropped: frozenset[str] = frozenset()

    @classmethod
    def of(cls, values: "Values | xr.DataArray | float") -> "Values":
        """Every entry counts, NaN or not."""
        if isinstance(values, Values):
            return values
        dims = values.dims if isinstance(values, xr.DataArray) else ()
        labels = {str(dim): values[dim].values for dim in dims}  # type: ignore[index]
        data = np.asarray(values)
        data = data if data.dtype.kind in "OU" else data.astype(float)
        return cls(labels, data[None], np.ones(data.shape, bool))

    @property
    def dims(self) -> list[str]:
        return list(self.labels)

    @property
    def value(self) -> NDArray:
        """With NaN in the cells that have none."""
        return np.where(self.given, self.data[0], "" if self.is_text else np.nan)

    @property
    def standard_error(self) -> NDArray:
        """By the jackknife. It is NaN for one replicate, or no average."""
        if len(self.data) == 1:
            return np.full(self.given.shape, np.nan)
        with np.errstate(all="ignore"):
            spread = np.sqrt((len(self.data) - 2) * self.data[1:].var(axis=0))
        return np.where(self.given, spread, np.nan)

    @property
    def is_text(self) -> bool:
        return self.data.dtype.kind in "OU"

    def array(self) -> xr.DataArray:
        return xr.DataArray(self.value, self.labels, self.dims)

    def counted_once(self, dims: Sequence[str]) -> Mask:
        """`given`, without the repeats along those of these dimensions that a cell lacks."""
        once = self.given
        for dim in self.lacks.keys() & set(dims):
            once = once & ~(
                self.lacks[dim] & (self._along(dim, np.arange(len(self.labels[dim]))) > 0)
            )
        return once

    def cell(self, index: Sequence[int]) -> dict[str, Any]:
        """The labels of one cell."""
        own = [dim for dim in self.dims if dim not in self.lacks or not self.lacks[dim][*index]]
        return {dim: self.labels[dim].tolist()[index[self.dims.index(dim)]] for dim in own}

    def _along(self, dim: str, vector: NDArray) -> NDArray:
        return vector.reshape([-1 if one == dim else 1 for one in self.dims])

    def _mapped(self, labels: dict[str, NDArray], move: Callable[[NDArray], NDArray]) -> "Values":
        """`move` rearranges all but the first axis of an array."""
        lacks = {dim: move(mask[None])[0] for dim, mask in self.lacks.items() if dim in labels}
        moved: dict[str, Any] = {
            "data": move(self.data),
            "given": move(self.given[None])[0],
            "lacks": lacks,
        }
        reasons = None if self.reasons is None else move(self.reasons[None])[0]
        return replace(self, labels=labels, reasons=reasons, **moved)

    def take(self, dim: str, places: int | Sequence[int]) -> "Values":
        """One place removes the dimension, and a list keeps it."""
        labels, axis = dict(self.labels), self.dims.index(dim) + 1
        if isinstance(places, int):
            del labels[dim]
        else:
            labels[dim] = labels[dim][list(places)]
        return self._mapped(labels, lambda array: array.take(places, axis))

    def place(self, dim: str, label: Any) -> int:
        """Where a label is. "first" and "last" name the ends, whatever the size of the run."""
        labels = self.labels[dim]
        numeric = labels.dtype.kind in "iuf" and not isinstance(label, str)
        matches = (
            np.isclose(labels, label, 1e-9, 0) if numeric else labels.astype(str) == str(label)
        )
        if matches.any() or UNKNOWN in labels.tolist() or (self.vague and label != "last"):
            return int(matches.argmax())
        if label in ("first", "last"):
            return 0 if label == "first" else len(labels) - 1
        shown = [f"{one:.12g}" for one in labels] if labels.dtype.kind == "f" else labels
        if numeric:
            nearest = shown[np.abs(np.arctan(labels) - np.arctan(label)).argmin()]
            raise InputError(f"{dim} has no value {label:g}: the nearest is {nearest}")
        raise InputError(f"{dim} has no value {label!r}: {choices(label, shown)}")

    def without_lacking(self) -> "Values":
        """Without the dimensions that none of the remaining cells has."""
        values = self
        for dim, lacks in self.lacks.items():
            if self.given.any() and lacks[self.given].all():
                values = replace(values.take(dim, 0), dropped=values.dropped | {dim})
        return values

    def broadcast(self, labels: dict[str, NDArray]) -> "Values":
        """On these dimensions, which include its own."""
        order = [0, *(self.dims.index(dim) + 1 for dim in labels if dim in self.labels)]
        spread = tuple(slice(None) if dim in self.labels else None for dim in labels)
        shape = [len(along) for along in labels.values()]

        def move(array: NDArray) -> NDArray:
            return np.broadcast_to(array.transpose(order)[:, *spread], [len(array), *shape])

        return self._mapped(labels, move)

    def keeping(self, kept: Mask, reason: str) -> "Values":
        lost = int(np.sum(self.counted_once(self.dims) & ~kept))
        return replace(
            self, given=self.given & kept, skipped=self.skipped + Counter({reason: lost})
        )

    def tallied(self) -> "Values":
        if self.reasons is None:
            return self
        codes = self.reasons[replace(self, given=~self.given).counted_once(self.dims)]
        counts = Counter(
            dict(zip(REASONS[1:], np.bincount(codes, minlength=4)[1:].tolist(), strict=True))
        )
        return replace(self, skipped=self.skipped + counts, reasons=None)

    def averaged(self, average: Average) -> "Values":
        """Over the replicates that are given."""
        if average == "none" or "replicate" not in self.labels or self.is_text:
            return self
        axis = self.dims.index("replicate")
        given, draws = np.moveaxis(self.given, axis, 0), np.moveaxis(self.data[0], axis, 0)
        count = given.sum(axis=0)
        if average == "median":
            # The jackknife fails for a median, so use its influence function, with the density at
            # the median taken from the interquartile range of a normal law.
            low, centre, high = (_quantile(draws, given, level) for level in (0.25, 0.5, 0.75))
            influence = 0.93 * (high - low) * np.sign(draws - centre)
        else:
            centre = np.sum(draws, axis=0, where=given) / count
            influence = draws - centre
        shift = np.where(given, influence, 0) / np.where(count > 1, count - 1, np.nan)
        if (count < len(draws)).any() and len(draws) > 1:
            # The error is later scaled as if no draw were missing.
            shift = shift * np.sqrt((1 - 1 / count) / (1 - 1 / len(draws)))
        return self._over(["replicate"], np.concatenate([centre[None], centre - shift]))

    def _over(self, dims: Sequence[str], data: NDArray) -> "Values":
        axes = tuple(map(self.dims.index, dims))
        labels = {dim: along for dim, along in self.labels.items() if dim not in dims}
        lacks = {
            d: np.asarray((m | ~self.given).all(axes)) for d, m in self.lacks.items() if d in labels
        }
        given = np.asarray(self.given.any(axes))
        return replace(self, labels=labels, data=data, given=given, lacks=lacks)

    def _own(self, dims: Sequence[str]) -> list[str]:
        _refuse_text(self)
        for dim in dims:
            if dim not in {*self.labels, *self.dropped} and not self.vague:
                hint = "write average: none" if dim == "replicate" else choices(dim, self.dims)
                raise InputError(f"there is no dimension '{dim}' to reduce: {hint}")
        return [dim for dim in self.dims if dim in dims]

    def reduced(self, how: str, dims: Sequence[str]) -> "Values":
        """`how` is mean, sum, median, smallest or largest."""
        dims = self._own(dims)
        axes, kept = tuple(self.dims.index(dim) + 1 for dim in dims), self.counted_once(dims)[None]
        if how == "median":
            gathered = (np.broadcast_to(one, self.data.shape) for one in (self.data, kept))
            moved = [np.moveaxis(one, axes, range(len(axes))) for one in gathered]
            numbers, mask = (one.reshape(-1, *one.shape[len(axes) :]) for one in moved)
            data = _quantile(numbers, mask, 0.5)
        elif how in ("mean", "sum"):
            data = np.sum(self.data, axes, where=kept) / (kept.sum(axes) if how == "mean" else 1)
        else:
            pick, start = (np.minimum, np.inf) if how == "smallest" else (np.maximum, -np.inf)
            data = pick.reduce(self.data, axes, where=kept, initial=start)
        return self._over(dims, data)

    def slope(self, dim: str) -> "Values":
        """The least-squares slope on logarithmic axes, over the points that are given."""
        if not self._own([dim]):  # no slope along what is not there
            return replace(self, data=self.data * np.nan)
        if UNKNOWN in self.labels[dim].tolist():
            return self.take(dim, 0)
        if self.labels[dim].dtype.kind not in "iuf":
            raise InputError(f"a slope needs numbers along {dim}, and its labels are names")
        axis = self.dims.index(dim)
        x = np.where(self.given, self._along(dim, np.log(self.labels[dim])), 0)
        x = np.where(
            self.given, x - x.sum(axis, keepdims=True) / self.given.sum(axis, keepdims=True), 0
        )
        rise = np.sum(x * np.log(self.data), axis + 1, where=self.given)
        return self._over([dim], rise / np.sum(x**2, axis))


def aligned(*operands: "Values | float") -> list[Values]:
    """The operands on all their dimensions, and on the labels that they share."""
    parts = list(map(Values.of, operands))
    labels: dict[str, NDArray] = {}
    for part in parts:
        for dim, own in part.labels.items():
            labels[dim] = _shared(dim, labels.get(dim, own), own)
    for i, part in enumerate(parts):
        for dim, own in part.labels.items():
            if not np.array_equal(own, labels[dim]):
                places = {label: place for place, label in enumerate(own.tolist())}
                kept = [places[label] for label in labels[dim].tolist()]
                if len(part.data) > 1 or "replicate" in part.labels:  # theory may well be finer
                    has_partner = part._along(dim, np.isin(np.arange(len(own)), kept))
                    part = part.keeping(has_partner, "unmatched")
                parts[i] = part = part.take(dim, kept)
    return [part.broadcast(labels) for part in parts]


def _shared(dim: str, one: NDArray, other: NDArray) -> NDArray:
    if np.array_equal(one, other):
        return one
    theirs = set(other.tolist())
    shared = one[[label in theirs for label in one.tolist()]]
    if len(shared) < min(len(one), len(other)):
        raise InputError(
            f"one side has {len(one)} values of {dim} and the other {len(other)}, but they share "
            f"only {len(shared)}: give both the same values, and list the finer ones under theory"
        )
    return shared


def combined(function: Callable[..., NDArray], *operands: "Values | float") -> Values:
    """An elementwise function of some quantities, in the cells that all of them have."""
    originals = list(map(Values.of, operands))
    _refuse_text(*originals)
    parts = aligned(*originals)
    paired = len({len(part.data) for part in parts} - {1}) <= 1
    arrays = [part.data if paired else part.data[:1] for part in parts]
    data = np.asarray(function(*arrays))
    if data.dtype == bool:  # a comparison with NaN is not false, but unknown
        data = np.where(reduce(or_, map(np.isnan, arrays)), np.nan, data)[:1]
    lacks = {}
    for dim in {dim for part in parts for dim in part.lacks}:
        owners = [part for part, one in zip(parts, originals, strict=True) if dim in one.labels]
        if all(dim in part.lacks for part in owners):
            lacks[dim] = reduce(np.logical_and, (part.lacks[dim] for part in owners))
    given = reduce(np.logical_and, (part.given for part in parts))
    skipped = reduce(or_, (part.skipped for part in parts))
    vague = any(part.vague for part in parts)
    dropped = reduce(or_, (part.dropped for part in parts))
    return Values(parts[0].labels, data, np.asarray(given), lacks, skipped, vague, None, dropped)


def _refuse_text(*operands: Values) -> None:
    if any(one.is_text for one in operands):
        raise InputError("this holds names, where numbers are needed: select a name with at")


def _quantile(values: NDArray, given: Mask, level: float) -> NDArray:
    """Along the first axis. np.nanquantile would hide a NaN that is given, and make inf NaN."""
    ordered = np.sort(np.where(given, values, np.nan), axis=0)
    place = np.maximum(given.sum(axis=0) - 1, 0) * level
    below, above = (
        np.take_along_axis(ordered, np.asarray(side(place), int)[None], axis=0)[0]
        for side in (np.floor, np.ceil)
    )
    between = np.where(below == above, below, below + (above - below) * (place % 1))
    return np.where((np.isnan(values) & given).any(axis=0), np.nan, between)
