"""npz, npy and netCDF files, laid out as columns."""

import math
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, Layout, listed, plain
from fsdlib.tables.numbers import Notation
from fsdlib.tables.text import Wanted

LABEL_ARRAYS = ("featurenames", "columns", "names")


class Stored(NamedTuple):
    """An array that has not been loaded yet. Its first axis should be the rows."""

    shape: tuple[int, ...]
    load: Callable[[], NDArray[Any]]
    labels: list[str] | None = None


def read_numpy(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    if path.suffix.lower() == ".npy":
        array = np.load(path, mmap_mode="r")
        labels = [""] * math.prod(array.shape[1:])
        return _side_by_side({"": Stored(array.shape, array.copy, labels)}, [], layout, wanted)
    with zipfile.ZipFile(path) as archive, np.load(path) as arrays:
        shapes = {name: _shape(archive.open(f"{name}.npy")) for name in arrays}
        named = next((name for name in shapes if plain(name) in LABEL_ARRAYS), None)
        labels = arrays[named].astype(str).ravel().tolist() if named else []
        shapes = {name: shape for name, shape in shapes.items() if name != named}
        rows = (shapes[_anchor(shapes, wanted)] or (1,))[0]
        stored = {
            name: Stored(
                shape,
                lambda name=name: arrays[name],  # type: ignore[misc]
                labels if shape[1:] == (len(labels),) else None,
            )
            for name, shape in shapes.items()
            if shape[:1] == (rows,)
        }
        others = [f"{name} {shape}" for name, shape in shapes.items() if name not in stored]
        return _side_by_side(stored, others, layout, wanted)


def _shape(stream: IO[bytes]) -> tuple[int, ...]:
    formats = np.lib.format
    with stream:
        old = formats.read_magic(stream) == (1, 0)
        return (formats.read_array_header_1_0 if old else formats.read_array_header_2_0)(stream)[0]


def _anchor(shapes: dict[str, tuple[int, ...]], wanted: Wanted) -> str:
    """The array whose first axis counts the rows: the wanted one, or else the largest."""
    if not shapes:
        raise InputError("it holds no arrays")
    names = set(map(plain, wanted.names))
    return max(shapes, key=lambda name: (plain(name) in names, math.prod(shapes[name])))


def read_netcdf(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    with xr.open_dataset(path, engine="netcdf4", decode_times=False) as data:
        shapes = {str(name): array.shape for name, array in data.variables.items() if array.ndim}
        anchor = _anchor(shapes, wanted)
        along, stored, others = data[anchor].dims[0], {}, []
        for name in dict.fromkeys([*map(str, data.data_vars), anchor]):
            if along not in data[name].dims:
                others.append(name)
                continue
            array = data[name].transpose(along, ...)
            labelled = array.ndim == 2 and array.dims[1] in data.coords
            labels = array[array.dims[1]].values.astype(str).tolist() if labelled else None
            stored[name] = Stored(array.shape, array.to_numpy, labels)
        return _side_by_side(stored, others, layout, wanted)


def _side_by_side(
    stored: dict[str, Stored], others: list[str], layout: Layout, wanted: Wanted
) -> Cells:
    shapes = [array.shape for array in stored.values() if array.shape]
    width = sum(math.prod(shape[1:]) for shape in shapes)
    if not width or not shapes[0][0]:
        raise InputError("it holds no array with rows")
    rows = shapes[0][0]
    layout.check_fits(rows, width, wanted.kernel)
    cells = Cells([], np.arange(1, rows + 1), np.empty((rows, width)))
    for name, array in stored.items():
        block, start = array.load().reshape(rows, -1), len(cells.names)
        count = block.shape[1]
        cells.names += array.labels or [f"{name}[{i}]" if count > 1 else name for i in range(count)]
        if block.dtype.kind in "biuf":
            cells.values[:, start : start + count] = block
            continue
        for column, given in enumerate(block.astype(str).T, start):
            cells.values[:, column], text = Notation().column(given.tolist())
            if any(text):
                cells.text[column] = text
    if others:
        cells.notes.append(f"Left out, for not having the {rows:,} rows: {listed(others)}.")
    cells.keep_rows(~np.isin(cells.rows, list(layout.skip_rows)))
    return cells
