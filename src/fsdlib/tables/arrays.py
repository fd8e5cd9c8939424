"""Tables whose cells have types: data frames, parquet, npz, npy and netCDF."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from fsdlib.errors import InputError
from fsdlib.tables.cells import Cells, Layout, Wanted, listed, plain, shown
from fsdlib.tables.numbers import notation_of

LABEL_ARRAYS = ("featurenames", "columns", "names")
Shapes = dict[str, tuple[int, ...]]


def read_frame(frame: pd.DataFrame, layout: Layout, wanted: Wanted) -> Cells:
    """An index counts as a column if it has a name of its own, or holds dates."""
    if frame.empty:
        raise InputError("it is empty")
    layout.check_fits(len(frame), frame.shape[1], wanted.kernel)
    if set(frame.index.names) - {None, *frame} or frame.index.dtype.kind == "M":
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name).strip() for name in frame]
    for i, dtype in enumerate(frame.dtypes):
        nested = dtype.name == "object" and not all(map(is_scalar, frame.iloc[:, i]))
        if nested or dtype.kind in "mc":
            raise InputError(f"column '{shown(names[i])}' must hold real numbers, words or dates")
    cells = notation_of([], layout).cells(frame.set_axis(range(1, len(frame) + 1)), names)
    cells.categorical = {i for i, dtype in enumerate(frame.dtypes) if dtype.name == "category"}
    cells.keep_rows(~np.isin(cells.rows, list(layout.skip_row)))
    return cells


def read_parquet(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    from pyarrow.parquet import read_metadata

    stored = read_metadata(path.resolve())
    layout.check_fits(stored.num_rows, stored.num_columns, wanted.kernel)
    return read_frame(pd.read_parquet(path.resolve()), layout, wanted)


def read_npy(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    array = np.atleast_1d(np.load(path, mmap_mode="r"))
    labels = [""] * math.prod(array.shape[1:])
    return _side_by_side({"": array.shape}, lambda _: (array, labels), layout, wanted)


def read_npz(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    with np.load(path) as arrays:
        stored = sum(part.file_size for part in arrays.zip.infolist())
        layout.check_fits(1, stored / 8, shape_known=False)
        named = next((name for name in arrays if plain(name) in LABEL_ARRAYS), None)
        labels = arrays[named].astype(str).ravel().tolist() if named else []
        loaded = {name: np.atleast_1d(arrays[name]) for name in arrays if name != named}
    shapes = {name: array.shape for name, array in loaded.items()}
    return _side_by_side(shapes, lambda name: (loaded[name], labels), layout, wanted)


def read_netcdf(path: Path, layout: Layout, wanted: Wanted) -> Cells:
    from netCDF4 import Dataset

    with Dataset(path.resolve()) as data:
        arrays = {name: array for name, array in data.variables.items() if array.ndim}
        anchor = _anchor({name: array.shape for name, array in arrays.items()}, wanted)
        along = arrays[anchor].dimensions[0]

        def load(name: str) -> tuple[Any, list[str]]:
            values, dims = arrays[name][:], arrays[name].dimensions
            values = np.where(values.mask, np.nan, values) if np.ma.is_masked(values) else values
            across: Any = next((arrays[d][:] for d in dims if d != along and d in arrays), [])
            return np.moveaxis(np.asarray(values), dims.index(along), 0), list(map(str, across))

        rows = len(data.dimensions[along])
        shapes: Shapes = {
            name: (rows, array.size // (rows or 1)) if along in array.dimensions else (-1,)
            for name, array in arrays.items()
            if name == anchor or name not in data.dimensions
        }
        return _side_by_side(shapes, load, layout, wanted)


def _anchor(shapes: Shapes, wanted: Wanted) -> str:
    """The array whose first axis counts the rows: the wanted one, or else the largest."""
    if not shapes:
        raise InputError("it holds no arrays")
    names = set(map(plain, wanted.names))
    return max(shapes, key=lambda name: (plain(name) in names, math.prod(shapes[name])))


def _side_by_side(
    shapes: Shapes, load: Callable[[str], tuple[Any, list[str]]], layout: Layout, wanted: Wanted
) -> Cells:
    """`load` gives an array, and labels that may suit its columns."""
    rows, frames = shapes[_anchor(shapes, wanted)][0], []
    widths = {name: math.prod(shape[1:]) for name, shape in shapes.items() if shape[0] == rows}
    layout.check_fits(rows, sum(widths.values()), wanted.kernel)
    for name, width in widths.items():
        array, labels = load(name)
        if len(labels) != width or (name and array.ndim == 1):
            labels = [f"{name}[{i}]" if width > 1 else name for i in range(width)]
        frames.append(pd.DataFrame(array.reshape(rows, width), columns=labels, copy=False))
    cells = read_frame(pd.concat(frames, axis=1), layout, wanted)
    if others := [name for name in shapes if name not in widths]:
        cells.notes.append(f"Left out, for not having the {rows:,} rows: {listed(others)}.")
    return cells
