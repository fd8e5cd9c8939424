"""What a layer draws on: one pair of axes, the results behind it, and its legend."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError, choices
from fsdlib.figures import style
from fsdlib.results.quantities import Quantity, Results, select

SWATCH = "swatch"


@dataclass(frozen=True)
class Series:
    """One curve. `ys` has a row for each quantity asked for, and `error` belongs to the first."""

    x: Array
    ys: Array
    error: Array
    colour: Any
    marker: str
    dash: Any


@dataclass(frozen=True)
class Look:
    """How a layer's series are told apart: `by` picks the colour, `style_by` marker and dash."""

    label: str
    by: str | None = None
    style_by: str | None = None
    colour: str = "black"
    marker: str | None = None
    dash: str | None = None


@dataclass
class Canvas:
    axes: Axes
    results: Results
    at: dict[str, Any]
    names: Mapping[str, str]
    legend: dict[str, Artist] = field(default_factory=dict)
    plotted: list[list[Any]] = field(default_factory=list)
    x_name: str = ""

    def values(self, quantity: Quantity) -> xr.DataArray:
        return select(self.results.value(quantity), self.at)

    def name(self, key: Any) -> str:
        return self.names.get(str(key)) or style.SYMBOLS.get(key) or str(key).replace("_", " ")

    def describe(self, dim: Hashable, label: Any) -> str:
        if isinstance(label, str):
            return self.name(label)
        return f"{self.name(dim)} = {style.number(float(label))}"

    def series(
        self, x: Quantity, ys: list[Quantity], look: Look, *, curves: bool = True
    ) -> Iterator[Series]:
        """Cut quantities into series, and enter them in the legend and the table of numbers.

        A curve runs along the last dimension of x that the look does not use. Without `curves`,
        all such dimensions go into one cloud of points.
        """
        self.x_name = self.x_name or (x if isinstance(x, str) else "")
        across = self.values(x)
        arrays = [across, select(self.results.estimate(ys[0])[1], self.at), *map(self.values, ys)]
        arrays = list(xr.broadcast(*xr.align(*arrays, join="inner")))
        table = arrays[0]
        for dim in filter(None, (look.by, look.style_by)):
            if dim not in table.dims:
                raise InputError(f"there is no dimension '{dim}' here: {choices(dim, table.dims)}")
        free = [dim for dim in table.dims if dim not in (look.by, look.style_by)]
        along = [dim for dim in across.dims if dim in free][-1:] if curves else free
        if across.dims == (look.by,):
            along = []
        apart = [dim for dim in table.dims if dim not in along]
        grids = [array.transpose(*apart, *along).values for array in arrays]
        labels = {dim: table[dim].values.tolist() for dim in table.dims}
        points = list(product(*(labels[dim] for dim in along)))
        for index in np.ndindex(*(table.sizes[dim] for dim in apart)):
            xs, error, *rows = (np.ravel(grid[index]) for grid in grids)
            if np.isnan(rows[0]).all():
                continue
            place = dict(zip(apart, index, strict=True))
            fixed = {dim: labels[dim][i] for dim, i in place.items()}
            self._tabulate(look, xs, rows, error, fixed, along, points)
            colour, marker, dash = self._appearance(look, labels, place)
            if xs.dtype.kind in "OU":
                shift = (place[look.by] + 0.5) / len(labels[look.by]) - 0.5 if look.by else 0
                xs = self._categories(np.ravel(across.values), xs) + 0.5 * shift * bool(along)
            yield Series(xs, np.array(rows), error, colour, marker, dash)
        if look.label and (look.marker or look.dash):
            self._enter(look.label, look, style.COLOURS[look.colour], look.marker, look.dash)

    def _tabulate(
        self,
        look: Look,
        xs: Array,
        rows: list[Array],
        error: Array,
        fixed: dict[Hashable, Any],
        along: list[Hashable],
        points: list[tuple[Any, ...]],
    ) -> None:
        for i in np.flatnonzero(~np.isnan(rows[0])):
            cell = self.at | fixed | dict(zip(along, points[i], strict=True))
            where = "; ".join(f"{dim}={label}" for dim, label in cell.items())
            upper = rows[1][i] if len(rows) > 1 else ""
            known_error = "" if np.isnan(error[i]) else error[i]
            self.plotted.append([look.label, where, xs[i], rows[0][i], upper, known_error])

    def _categories(self, every: np.ndarray, xs: np.ndarray) -> Array:
        order = list(dict.fromkeys(every.tolist()))
        self.axes.set_xticks(range(len(order)), [self.name(label) for label in order])
        self.axes.set_xlim(-0.5, len(order) - 0.5)
        return np.array([order.index(label) for label in xs], float)

    def _appearance(
        self, look: Look, labels: dict[Hashable, list[Any]], place: dict[Hashable, int]
    ) -> tuple[Any, str, Any]:
        colour: Any = style.COLOURS[look.colour]
        marker, dash = look.marker, look.dash
        if look.by:
            colour = _colour(labels[look.by], place[look.by])
            name = self.describe(look.by, labels[look.by][place[look.by]])
            self.legend.setdefault(
                name, Line2D([], [], color=colour, lw=5, solid_capstyle="butt", gid=SWATCH)
            )
        if look.style_by:
            i, dashes = place[look.style_by], list(style.DASHES)
            marker, dash = style.MARKERS[i % len(style.MARKERS)], dashes[i % len(dashes)]
            name = self.describe(look.style_by, labels[look.style_by][i])
            self._enter(name, look, style.COLOURS["black"], marker, dash)
        return colour, marker or "", style.DASHES[dash or "solid"]

    def _enter(
        self, name: str, look: Look, colour: Any, marker: str | None, dash: str | None
    ) -> None:
        handle = self.legend.setdefault(name, Line2D([], [], color=colour, linestyle="none"))
        if isinstance(handle, Line2D):
            if look.marker and marker:
                handle.set_marker(marker)
            if look.dash and dash:
                handle.set_linestyle(style.DASHES[dash])  # type: ignore[arg-type]


def _colour(labels: list[Any], index: int) -> Any:
    """A method keeps its colour everywhere, and a long run of numbers goes from dark to light."""
    if labels[index] in style.METHODS:
        return style.CYCLE[style.METHODS.index(labels[index])]
    if len(labels) > 4 and not isinstance(labels[index], str):
        return colormaps["viridis"](0.9 * index / (len(labels) - 1))
    if any(label in style.METHODS for label in labels):
        taken = {style.CYCLE[style.METHODS.index(one)] for one in labels if one in style.METHODS}
        spare = [colour for colour in style.CYCLE if colour not in taken]
        return spare[sum(one not in style.METHODS for one in labels[:index]) % len(spare)]
    return style.CYCLE[index % len(style.CYCLE)]
