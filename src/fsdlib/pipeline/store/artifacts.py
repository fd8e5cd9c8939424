"""Reading and writing netCDF artifacts."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from numpy.typing import NDArray

import fsdlib
from fsdlib.core.files import replacing
from fsdlib.errors import ArtifactError
from fsdlib.pipeline.store.columns import as_dataset, columns_of, labels_along
from fsdlib.pipeline.store.layout import FORMAT
from fsdlib.pipeline.store.records import check_format
from fsdlib.pipeline.store.stacking import Part, Places, at_labels, stack


def versions() -> str:
    return json.dumps({one.__name__: one.__version__ for one in (fsdlib, np, xr, netCDF4)})


def provenance(config: Any) -> dict[str, Any]:
    """No time or host goes in, so runs match to the byte."""
    return {
        "fsdlib_format": FORMAT,
        "config": json.dumps(config, sort_keys=True),
        "versions": versions(),
    }


def _checksum(values: NDArray) -> int:
    if values.dtype.kind in "OU":
        return zlib.crc32("\n".join(map(str, values.flat)).encode())
    numbers = values.astype(float)
    return zlib.crc32(np.where(np.isnan(numbers), np.nan, numbers).tobytes())  # NaN have signs


def write_artifact(dataset: xr.Dataset, path: Path, config: Any) -> None:
    checksums = {
        name: _checksum(one.values)
        for name, one in dataset.variables.items()
        if one.dtype.kind in "biufOU" and not one.encoding.get("fletcher32")
    }
    attributes = provenance(config) | {"checksums": json.dumps(checksums)}
    with replacing(path) as partial:
        try:
            dataset.assign_attrs(attributes).to_netcdf(partial, engine="netcdf4")
        except (OSError, RuntimeError):
            # HDF5 hides the system's reason, such as a full disk. A plain write brings it out.
            with partial.open("ab") as stream:
                stream.write(bytes(max(dataset.nbytes, 2**20)))
            raise


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise ArtifactError(f"{path} is missing: run the workflow to make it again") from None
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise ArtifactError(f"{path} is damaged ({cause}): delete it and run again") from None


def attributes_of(path: Path) -> dict[str, Any]:
    with reading(path), netCDF4.Dataset(path) as stored:
        return vars(stored)


def open_artifact(path: Path) -> xr.Dataset:
    """Open lazily. `loaded` then gives its values, and reports damage by name."""
    with reading(path):
        dataset = xr.open_dataset(path, engine="netcdf4", decode_times=False)
    check_format(path, dataset.attrs.get("fsdlib_format"))
    dataset.attrs.pop("pieces", None)
    dataset.encoding["checksums"] = json.loads(dataset.attrs.pop("checksums", "{}"))
    return dataset


def loaded(
    dataset: xr.Dataset,
    path: Path,
    names: list[str] | None = None,
    replicates: range | None = None,
) -> xr.Dataset:
    """These variables of an open artifact, at those of these replicates that it has."""
    checksums, part = dataset.encoding["checksums"], dataset if names is None else dataset[names]
    with reading(path):
        for name in checksums.keys() & part.variables.keys():
            if _checksum(part.variables[name].values) != checksums[name]:
                raise RuntimeError(f"{name} does not match its checksum")
        if replicates is not None:
            part = part.sel(replicate=slice(replicates.start, replicates.stop - 1))
        return part.load()


def load_artifact(path: Path, replicates: range | None = None) -> xr.Dataset:
    with open_artifact(path) as dataset:
        return loaded(dataset, path, replicates=replicates)


def join_blocks(blocks: list[xr.Dataset]) -> xr.Dataset:
    """Blocks of replicates as the dataset that one block would have been."""
    every = [json.loads(one) for one in dict.fromkeys(block.attrs["versions"] for block in blocks)]
    used = {
        name: ", ".join(dict.fromkeys(one[name] for one in every if name in one))
        for some in every
        for name in some
    }
    return _joined(blocks).assign_attrs(versions=json.dumps(used))


def _joined(blocks: list[xr.Dataset]) -> xr.Dataset:
    first = blocks[0]
    if len(blocks) == 1:
        return first
    shapes = [{name: one.dims for name, one in block.variables.items()} for block in blocks]
    shared = [dim for dim in first.indexes if dim != "replicate"]
    if all(shape == shapes[0] for shape in shapes) and all(
        block.indexes[dim].equals(first.indexes[dim]) for block in blocks for dim in shared
    ):
        return xr.concat(
            blocks,
            "replicate",
            data_vars="minimal",
            coords="minimal",
            compat="override",
            join="override",
        )
    every = {"replicate": np.concatenate([block.replicate for block in blocks])}
    swept = [
        cells[0]["labels"]
        for cells in json.loads(first.attrs["config"]).values()
        if isinstance(cells, list)
    ]
    axes = {
        axis: labels_along(first, axis) for some in swept for axis in some if axis in first.dims
    }
    parts: list[Part] = []
    for block in blocks:
        columns, places = columns_of(block), Places({"replicate": block.replicate.values})
        drawn = {name: one for name, one in columns.items() if "replicate" in one.labels}
        parts += [({}, {name: columns[name] for name in columns if name not in drawn})]
        parts += [({"replicate": i}, at_labels(drawn, {"replicate": i}, places)) for _, i in places]
    return as_dataset(stack(parts, every, ""), every | axes).assign_attrs(first.attrs)
