"""The cells of a sweep as one table, and back.

Where cells differ along a dimension, the table has the union of their labels and is padded with
NaN. A cell that lacks a dimension of the others repeats its values along it. Coefficients are too
many for that, so they are kept apart by their dimensions, as `coef@t` and `coef@lam`.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsdlib.core.cells import PADDING, UNKNOWN
from fsdlib.errors import InputError
from fsdlib.pipeline.store.columns import LACKS, REASON, Column, Columns

Labels = Mapping[str, Any]
Axes = dict[str, NDArray]
Part = tuple[Labels, Columns]


def axes_of(cells: Sequence[Labels]) -> Axes:
    """The coordinate of each axis: rising numbers if all its labels are numbers, or text."""
    axes = {}
    for name in dict.fromkeys(name for labels in cells for name in labels):
        distinct = list(dict.fromkeys(labels[name] for labels in cells if name in labels))
        numeric = all(type(label) in (int, float) for label in distinct)
        axes[name] = np.array(sorted(distinct) if numeric else [str(label) for label in distinct])
    return axes


class Places(dict[tuple[str, Any], int]):
    """Where each label of each axis is."""

    def __init__(self, axes: Mapping[str, NDArray]) -> None:
        super().__init__(
            {
                (name, label): i
                for name, axis in axes.items()
                for i, label in enumerate(axis.tolist())
            }
        )

    def __missing__(self, key: tuple[str, Any]) -> int:
        if isinstance(key[1], str):
            raise KeyError(key)
        return self[key[0], str(key[1])]


def stack(parts: Sequence[Part], axes: Axes, stage: str, most: float = math.inf) -> Columns:
    """Join the parts along the axes. A part that lacks an axis holds all along it."""
    pieces: dict[str, list[tuple[Labels, Column]]] = defaultdict(list)
    for labels, columns in parts:
        for name, column in columns.items():
            if not axes.keys().isdisjoint(column.labels):
                column = _without_axes(column, labels, axes)
            if name not in axes:
                pieces[name].append((labels, column))
            elif (
                "replicate" in labels
                or stage != "problem"
                or not np.array_equal(column.values, labels[name])
            ):
                pieces[f"{name}@{stage}"].append((labels, column))
    for name in [name for name, some in pieces.items() if "coordinate" in some[0][1].labels]:
        if len({frozenset(column.labels) for _, column in pieces[name]}) > 1:
            for labels, column in pieces.pop(name):
                others = sorted(column.labels.keys() - {"coordinate"})
                pieces["@".join([name, *others])].append((labels, column))
    distinct: dict[str, dict[bytes, NDArray]] = defaultdict(dict)
    for own in {id(c.labels): c.labels for some in pieces.values() for _, c in some}.values():
        for dim, at in own.items():
            distinct[dim].setdefault(at.tobytes(), at)
    table = _Table(
        axes, {dim: union_of(dim, list(every.values())) for dim, every in distinct.items()}
    )
    for name in pieces.keys() & distinct.keys():
        pieces[f"{name}@{stage}"] = pieces.pop(name)
    return {name: table.joined(name, some, most) for name, some in pieces.items()}


def _without_axes(column: Column, labels: Labels, axes: Axes) -> Column:
    """A swept argument is already an axis, so the component's own copy of it goes."""
    for dim in axes.keys() & column.labels.keys():
        own, label = column.labels[dim], labels.get(dim)
        agrees = (
            isinstance(label, str) or own.dtype.kind == "U" or np.allclose(own, label or 0, 1e-9, 0)
        )
        if len(own) > 1 or not agrees:
            raise InputError(
                f"the sweep's axis '{dim}' is also a dimension of a result, with other values: "
                "sweep with named cases under another name, or let the result follow the sweep"
            )
        column = _taken(column, {dim: 0})
    return column


def union_of(dim: str, every: list[NDArray]) -> NDArray:
    if all(np.array_equal(own, every[0]) for own in every[1:]):
        return every[0]
    if any(UNKNOWN in own.tolist() for own in every):
        return np.array([UNKNOWN])
    if any(len(set(own.tolist())) < len(own) for own in every):
        raise InputError(f"a result lists a value of {dim} twice")
    union, first = np.unique(np.concatenate([own for own in every if len(own)]), return_index=True)
    return union[np.argsort(first)] if union.dtype.kind == "U" else union


class _Table:
    def __init__(self, axes: Axes, unions: Axes) -> None:
        self.axes, self.unions, self.places = axes, unions, Places(axes)
        self._spans: dict[tuple[str, bytes], NDArray | None] = {}

    def _span(self, dim: str, own: NDArray) -> NDArray | None:
        """Where these labels are in the union, or None if they are all of it."""
        union, key = self.unions[dim], (dim, own.tobytes())
        if own is not union and key not in self._spans:
            order = np.argsort(union, kind="stable")
            whole = np.array_equal(own, union) or UNKNOWN in union.tolist()
            self._spans[key] = (
                None
                if whole
                else order[np.searchsorted(union, own.astype(union.dtype), sorter=order)]
            )
        return self._spans.get(key)

    def joined(self, name: str, pieces: list[tuple[Labels, Column]], most: float) -> Column:
        outer = [axis for axis in self.axes if any(axis in labels for labels, _ in pieces)]
        inner = list(dict.fromkeys(dim for _, column in pieces for dim in column.labels))
        labels = {axis: self.axes[axis] for axis in outer} | {
            dim: self.unions[dim] for dim in inner
        }
        shape = [len(at) for at in labels.values()]
        if math.prod(shape) > most:
            sizes = " by ".join(f"{len(at):,} {dim}" for dim, at in labels.items())
            raise InputError(
                f"'{name}' would have {sizes}, and the limit is {most:,} values a draw"
            )
        kinds = {column.values.dtype for _, column in pieces}
        is_text = any(kind.kind in "OU" for kind in kinds)
        values = np.full(shape, "", object) if is_text else np.full(shape, np.nan)
        status = np.full(shape, PADDING, np.int16)
        for at, column in pieces:
            cell = tuple(
                self.places[axis, at[axis]] if axis in at else slice(None) for axis in outer
            )
            own, codes = self._spread(column, inner)
            spans = [
                self._span(dim, column.labels[dim]) if dim in column.labels else None
                for dim in inner
            ]
            index: Any = ...
            if any(span is not None for span in spans):
                every = (
                    np.arange(len(labels[d])) if s is None else s
                    for d, s in zip(inner, spans, strict=True)
                )
                index = (..., *np.ix_(*every))
            values[*cell, ...][index], status[*cell, ...][index] = own, codes
        if not is_text and not (status & REASON).any():
            values = values.astype(np.result_type(*kinds), copy=False)
        meaning = next((column.meaning for _, column in pieces if column.meaning), "")
        return Column(labels, values, meaning, status if status.any() else None)

    def _spread(self, column: Column, inner: list[str]) -> tuple[NDArray, Any]:
        """Its values and its status on these dimensions, some of which it may lack."""
        dims, values = list(column.labels), column.values
        status = np.int16(0) if column.status is None else column.status
        unknown = tuple(i for i, dim in enumerate(dims) if values.shape[i] > len(self.unions[dim]))
        if unknown:  # only in an outline, where another cell's labels are not known yet
            values, status = values.max(unknown, keepdims=True), np.int16(0)
        if dims == inner:
            return values, status
        moved = np.broadcast_to(status & REASON, values.shape)
        for place, dim in enumerate(reversed(inner)):
            lacks = status & column.lacks_bit(dim) > 0 if dim in dims else True
            moved = moved | np.int16(LACKS << place) * lacks
        order = [dims.index(dim) for dim in inner if dim in dims]
        spread = tuple(slice(None) if dim in dims else None for dim in inner)
        return values.transpose(order)[spread], np.asarray(moved).transpose(order)[spread]


def _taken(column: Column, places: Mapping[str, Any]) -> Column:
    """At one place of some dimensions, which go, and at a list of places of others."""
    for dim, place in places.items():
        axis, labels, status = list(column.labels).index(dim), dict(column.labels), column.status
        if np.ndim(place):
            labels[dim] = labels[dim][place]
        else:
            del labels[dim]
        index = (*[slice(None)] * axis, place, ...)
        if status is not None:
            bit, status = column.lacks_bit(dim), status[index]
            if not np.ndim(place):  # the bits of the dimensions before it move down
                status = np.asarray(status & (bit - 1) | (status >> 1) & ~np.int16(bit - 1))
        column = Column(labels, column.values[index], column.meaning, status)
    return column


def at_labels(columns: Columns, labels: Labels, places: Places) -> Columns:
    return {
        name: _taken(
            one, {axis: places[axis, at] for axis, at in labels.items() if axis in one.labels}
        )
        for name, one in columns.items()
    }


def unstack(columns: Columns, labels: Labels, places: Places) -> Columns:
    """One cell of a table, as its components gave it."""
    cell = {}
    for name, column in at_labels(columns, labels, places).items():
        if column.status is not None:
            held = column.reasons != PADDING
            if not held.any():
                continue
            kept: dict[str, Any] = {}
            for axis, dim in enumerate(column.labels):
                used = held.any(tuple(other for other in range(held.ndim) if other != axis))
                if (column.status[held] & column.lacks_bit(dim)).all():
                    kept[dim] = 0
                elif not used.all():
                    kept[dim] = np.flatnonzero(used)
            column = _taken(column, kept)
            column = column if np.any(column.status) else replace(column, status=None)
        cell[name] = column
    return cell


def plain_names(columns: Columns) -> Columns:
    """A cell's variables under the names that their components gave them."""
    return {
        name.partition("@")[0]: column
        for name, column in columns.items()
        if not name.endswith("@problem")
    }
