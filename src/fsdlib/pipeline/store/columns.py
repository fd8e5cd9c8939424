"""What components give, as plain arrays, and the same as a dataset that can be stored.

Beside a variable that has no value somewhere stands `missing@<name>`, which says why. So a NaN
that a component computed is never taken for padding.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from fsdlib.core.cells import GIVEN, PADDING
from fsdlib.core.labelled import assembled_array, coordinate, variable
from fsdlib.errors import InputError

MISSING, PRESENT = "missing@", "has_"
# The low bits of a status say why a value is missing. Bit i + 2 says that the cell lacks the
# i-th dimension from the end, and repeats its value along it.
REASON, LACKS = 3, 4
# Larger variables are stored in chunks, which netCDF gives checksums.
SMALL_BYTES = 2**16


@dataclass(frozen=True)
class Column:
    """One variable. Without a `status`, every value is given."""

    labels: dict[str, NDArray]
    values: NDArray
    meaning: str = ""
    status: NDArray[np.int16] | None = None

    @property
    def reasons(self) -> NDArray[np.int16]:
        return (
            np.zeros(self.values.shape, np.int16) if self.status is None else self.status & REASON
        )

    def lacks_bit(self, dim: str) -> int:
        return LACKS << list(reversed(self.labels)).index(dim)

    def excused(self, flag: "Column", reason: int) -> "Column":
        """Its NaN no longer count where a flag fails, at every label that only the flag has."""
        if self.values.dtype.kind != "f" or np.all(flag.values):
            return self
        holds = xr.Variable(tuple(flag.labels), flag.values == 1)
        holds = holds.any([dim for dim in flag.labels if dim not in self.labels])
        fails = ~holds.set_dims(tuple(self.labels)).values & (self.reasons == GIVEN)
        status = np.where(np.isnan(self.values) & fails, reason, 0).astype(np.int16)
        return replace(self, status=status if self.status is None else status | self.status)

    def as_array(self, scalars: Mapping[str, Any]) -> xr.DataArray:
        coords = {dim: coordinate(dim, at) for dim, at in {**scalars, **self.labels}.items()}
        return assembled_array((tuple(self.labels), self.values, self.meaning), coords)


Columns = dict[str, Column]


def columns_of(dataset: xr.Dataset) -> Columns:
    """A stored dataset's variables, or a component's."""
    labels = {str(dim): labels_along(dataset, dim) for dim in dataset.sizes}
    statuses = {n: v.values for n, v in dataset.variables.items() if str(n).startswith(MISSING)}
    return {
        str(name): Column(
            {str(dim): labels[str(dim)] for dim in stored.dims},
            stored.values,
            stored.attrs.get("long_name", ""),
            statuses.get(f"{MISSING}{name}"),
        )
        for name, stored in dataset.data_vars.variables.items()
        if name not in statuses and not is_presence(dataset, str(name))
    }


def for_users(dataset: xr.Dataset) -> xr.Dataset:
    return dataset.drop_vars([name for name in dataset.data_vars if str(name).startswith(MISSING)])


def is_presence(dataset: xr.Dataset, name: str) -> bool:
    return name.startswith(PRESENT) and name.removeprefix(PRESENT) in dataset.sizes


def labels_along(dataset: xr.Dataset, dim: Any) -> NDArray:
    along = dataset.variables.get(dim)
    labels = np.arange(dataset.sizes[dim]) if along is None else along.values
    return labels.astype(str) if labels.dtype.kind == "O" else labels


def storable(name: str, column: Column) -> Column:
    """What a component gave, if netCDF can hold it and a quantity can name it."""
    for word in (name, *column.labels):
        if (
            not word
            or not (word[0].isalnum() or word[0] == "_")
            or word != word.strip()
            or {*word} & {*"/@"}
            or not word.isprintable()
        ):
            raise InputError(f"{word!r} cannot name a variable: use letters, digits and _")
    if name in column.labels:
        raise InputError(f"'{name}' names both a variable and its dimension")
    for values in (column.values, *column.labels.values()):
        if values.dtype.kind == "c":
            raise InputError(
                f"'{name}' is complex: give its real and imaginary parts, or its modulus"
            )
        text = values.dtype.kind == "U" or (
            values.dtype.kind == "O" and all(isinstance(one, str) for one in values.flat)
        )
        if values.dtype.kind not in "biuf" and not text:
            raise InputError(f"'{name}' must hold numbers or text, not {values.flat[0]!r:.40}")
    if column.values.dtype in (np.float16, np.longdouble):
        return replace(column, values=column.values.astype(float))
    return column


def as_dataset(columns: Columns, axes: Mapping[str, NDArray]) -> xr.Dataset:
    """Columns that were stacked along these axes, with `has_<dim>` where the cells differ."""
    labels, variables = dict(axes), {}
    for name, column in columns.items():
        labels |= column.labels
        padding = np.mean(column.reasons == PADDING) if column.status is not None else 0
        variables[name] = _encoded(column.values, column.meaning or name, column, padding > 0.5)
        if column.status is not None:
            why = f"why {name} has no value: 1 padding, 2 unsolved, 3 its flag fails"
            variables[MISSING + name] = _encoded(column.status, why, column, True)
    for dim in [dim for dim in labels if dim not in axes]:
        along = [column for column in columns.values() if dim in column.labels]
        if all(column.status is not None for column in along):
            has = xr.Variable((), False)
            for column in along:
                own = (column.reasons != PADDING) & (column.status & column.lacks_bit(dim) == 0)  # type: ignore[operator]
                others = [other for other in column.labels if other not in (*axes, dim)]
                has = has | xr.Variable(tuple(column.labels), own).any(others)
            if not has.all():
                has = has.set_dims({one: len(labels[one]) for one in (*axes, dim)})
                variables[PRESENT + dim] = variable(has.values, f"cell has this {dim}", has.dims)
    return xr.Dataset(variables, {dim: coordinate(dim, at) for dim, at in labels.items()})


def _encoded(values: NDArray, meaning: str, column: Column, compress: bool) -> xr.Variable:
    stored = variable(values, meaning, tuple(column.labels))
    # Padding compresses to nothing, while measured numbers do not repay the time.
    if values.dtype.kind not in "OU" and values.nbytes > SMALL_BYTES:
        shape = values.shape
        chunks = [1 if np.prod(shape[i + 1 :]) > 2**12 else size for i, size in enumerate(shape)]
        stored.encoding = {"fletcher32": True, "chunksizes": chunks}
        stored.encoding |= {"zlib": True, "complevel": 1} if compress else {}
    return stored
