"""The cells of a sweep as one dataset, and back.

Where cells differ along a dimension, the dataset has the union of their labels and is padded with
NaN. The variable `has_<dimension>` then says which labels each cell has.
"""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.core.labelled import coordinate, variable
from fsdlib.errors import InputError

PRESENT = "has_"
Labels = Mapping[str, Any]


def axis_labels(labels: list[Any]) -> np.ndarray:
    """The coordinate of a sweep axis: rising numbers if all its labels are numbers, or text."""
    distinct = list(dict.fromkeys(labels))
    numeric = all(type(label) in (int, float) for label in distinct)
    return np.array(sorted(distinct) if numeric else [str(label) for label in distinct])


def _position(axis: np.ndarray, label: Any) -> int:
    return axis.tolist().index(str(label) if axis.dtype.kind == "U" else label)


def stack(cells: list[tuple[Labels, xr.Dataset]], replicates: range) -> xr.Dataset:
    """Join datasets by their labels. Those without a `replicate` label hold for every replicate."""
    names = [name for name in cells[0][0] if name != "replicate"]
    axes = {"replicate": np.array(replicates)}
    axes |= {name: axis_labels([labels[name] for labels, _ in cells]) for name in names}
    parts = [(labels, _without(part, axes)) for labels, part in cells]
    coords = {name: coordinate(name, axis) for name, axis in axes.items()}
    places: list[dict[Hashable, Any]] = [{} for _ in parts]
    variables: dict[Hashable, xr.Variable] = {}
    for dim in dict.fromkeys(dim for _, part in parts for dim in part.sizes):
        owners = {i: _labels(part, dim) for i, (_, part) in enumerate(parts) if dim in part.sizes}
        union = _union(list(owners.values()))
        coords[str(dim)] = coordinate(str(dim), union)
        if any(not np.array_equal(own, union) for own in owners.values()):
            order = np.argsort(union, kind="stable")
            present = np.zeros([*map(len, axes.values()), len(union)], bool)
            for i, own in owners.items():
                places[i][dim] = order[np.searchsorted(union, own, sorter=order)]
                cell = [
                    _position(axis, parts[i][0][name]) if name in parts[i][0] else slice(None)
                    for name, axis in axes.items()
                ]
                present[(*cell, places[i][dim])] = True
            variables[f"{PRESENT}{dim}"] = variable(present, f"cell has this {dim}", [*axes, dim])
    for name in dict.fromkeys(name for _, part in parts for name in part.data_vars):
        pieces = [
            (labels, part.variables[name], place)
            for (labels, part), place in zip(parts, places, strict=True)
            if name in part.variables
        ]
        variables[name] = _joined(str(name), pieces, axes, coords)
    return xr.Dataset(variables, coords)


def _without(part: xr.Dataset, axes: Mapping[str, Any]) -> xr.Dataset:
    """A swept argument is already an axis, so the component's own copy of it goes."""
    for name in axes.keys() & (part.variables.keys() | part.sizes.keys()):
        if part.sizes.get(name, 1) > 1:
            raise InputError(f"the sweep axis '{name}' is also a dimension of a result: rename it")
        part = part.isel({name: 0}, drop=True) if name in part.sizes else part.drop_vars(name)
    return part


def _labels(part: xr.Dataset, dim: Hashable) -> np.ndarray:
    labels = part.variables[dim].values if dim in part.variables else np.arange(part.sizes[dim])
    return labels.astype(str) if labels.dtype.kind == "O" else labels


def _union(labels: list[np.ndarray]) -> np.ndarray:
    if all(np.array_equal(own, labels[0]) for own in labels):
        return labels[0]
    distinct = {own.tobytes(): own for own in labels}
    union, first = np.unique(np.concatenate(list(distinct.values())), return_index=True)
    return union[np.argsort(first)] if union.dtype.kind == "U" else union


def _joined(
    name: str,
    pieces: list[tuple[Labels, xr.Variable, dict[Hashable, Any]]],
    axes: dict[str, np.ndarray],
    coords: dict[str, xr.Variable],
) -> xr.Variable:
    outer = [axis for axis in axes if any(axis in labels for labels, _, _ in pieces)]
    inner = pieces[0][1].dims
    shape = [coords[str(dim)].size for dim in (*outer, *inner)]
    padded = sum(piece.size for _, piece, _ in pieces) < np.prod(shape)
    dtype = np.result_type(*{piece.dtype for _, piece, _ in pieces})
    if dtype.kind in "OU":
        values = np.full(shape, "", object)
    else:
        values = np.full(shape, np.nan) if padded else np.empty(shape, dtype)
    for labels, piece, place in pieces:
        if piece.dims != inner:
            raise InputError(
                f"'{name}' has dimensions {inner} in one cell and {piece.dims} in another"
            )
        cell = [_position(axes[a], labels[a]) if a in labels else slice(None) for a in outer]
        target = values[(*cell, ...)]
        if place.keys() & set(inner):
            spans = [place.get(dim, np.arange(size)) for dim, size in piece.sizes.items()]
            target[(..., *np.ix_(*spans))] = piece.values
        else:
            target[...] = piece.values
    joined = variable(values, pieces[0][1].attrs.get("long_name", name), [*outer, *inner])
    # Padding compresses to nothing, while measured numbers do not repay the time.
    if dtype.kind not in "OU" and values.nbytes > 2**16:
        mostly_padding = sum(piece.size for _, piece, _ in pieces) < values.size / 2
        chunks = [1 if math.prod(shape[i + 1 :]) > 2**12 else size for i, size in enumerate(shape)]
        joined.encoding = {"fletcher32": True, "chunksizes": chunks}
        joined.encoding |= {"zlib": True, "complevel": 1} if mostly_padding else {}
    return joined


def unstack(stacked: xr.Dataset, labels: Labels) -> xr.Dataset:
    """One cell of a stacked dataset, without its padding."""
    cell = stacked.isel(
        {a: _position(_labels(stacked, a), at) for a, at in labels.items() if a in stacked.sizes}
    )
    masks = [name for name in map(str, cell.data_vars) if name.removeprefix(PRESENT) in cell.sizes]
    if not masks:
        return cell
    kept = {name.removeprefix(PRESENT): np.flatnonzero(cell.variables[name]) for name in masks}
    return cell.drop_vars(masks).isel(kept)
