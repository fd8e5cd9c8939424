"""What a layer draws on: one pair of axes, the results behind it, and its legend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fsdlib.core.arrays import Array
from fsdlib.errors import InputError, choices
from fsdlib.figures import style, theme
from fsdlib.figures.palette import ADVICE, Palette
from fsdlib.results.quantities import Quantity, Results, Selector
from fsdlib.results.values import Values, aligned, combined
from fsdlib.results.wording import quantity_text

SWATCH = "swatch"
Cell = dict[str, Any]


class Plotted(NamedTuple):
    """One point of a figure. `layer` is its name in the legend, or else what it shows."""

    layer: str
    cell: str = ""
    x: Any = ""
    y: Any = ""
    y_upper: Any = ""
    standard_error: Any = ""
    kind: str = ""
    x_name: str = ""
    y_name: str = ""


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
    """How a layer's series are told apart: `by` picks the colour, `style_by` marker and dash.

    Any other dimension gets whichever of the two is free, unless its series are to look `alike`.
    """

    kind: str
    label: str
    by: str | None = None
    style_by: str | None = None
    colour: str | None = None
    marker: str | None = None
    dash: str | None = None
    alike: Sequence[str] = ()
    plain: str = "black"

    @property
    def ink(self) -> Any:
        """The colour where no dimension picks one."""
        return theme.ink(self.colour or self.plain)


@dataclass
class Canvas:
    axes: Axes
    results: Results
    selectors: tuple[Selector, ...]
    names: Mapping[str, str]
    palette: Palette
    legend: dict[str, Artist] = field(default_factory=dict)
    plotted: list[Plotted] = field(default_factory=list)
    x_name: str = ""
    undefined: int = 0

    def values(self, quantity: Quantity) -> Values:
        return self.results.select(self.results.evaluate(quantity), *self.selectors)

    def numbers(self, quantity: Quantity) -> Values:
        """A quantity that is to be drawn. What cannot be is counted, for the legend to say."""
        values = combined(np.positive, self.values(quantity))
        self.undefined += int(np.sum(values.counted_once(values.dims) & np.isnan(values.data[0])))
        return values

    def name(self, key: Any) -> str:
        return style.printed(key, self.names)

    def describe(self, dim: str, label: Any) -> str:
        if isinstance(label, str):
            return self.name(label)
        return f"{self.name(dim)} = {style.number(float(label))}"

    def recoloured(self, look: Look) -> Look:
        colour = look.colour if look.by else self.palette.of_layer(look.label, look.colour)
        return replace(look, colour=colour)

    def series(
        self, x: Quantity, ys: list[Quantity], look: Look, *, curves: bool = True
    ) -> Iterator[Series]:
        """Cut quantities into series, and enter them in the legend and the table of numbers.

        A curve runs along the last dimension of x that the look does not use. Without `curves`,
        all such dimensions go into one cloud of points.
        """
        self.x_name = self.x_name or (x if isinstance(x, str) else "")
        across, heights = self.values(x), list(map(self.numbers, ys))
        stand_in = replace(across, data=np.zeros((1, *across.given.shape)))
        table = combined(lambda _, y, *__: y, stand_in, *heights)
        look = self.recoloured(_within(look, table))
        free = [dim for dim in table.dims if dim not in (look.by, look.style_by)]
        along = [dim for dim in across.dims if dim in free][-1:] if curves else free
        if across.dims == [look.by]:
            along = []
        for dim in [dim for dim in free if dim not in (*across.dims, *look.alike)]:
            if curves and along and _follows(table, dim, along[0]):
                heights = [one.reduced("sum", [dim]) if dim in one.dims else one for one in heights]
                table = table.reduced("sum", [dim])
        apart = [dim for dim in table.dims if dim not in along]
        order = {dim: table.labels[dim] for dim in [*apart, *along]}
        table = table.broadcast(order)
        parts = [part.broadcast(order) for part in aligned(across, *heights)]
        shown = table.counted_once(apart) & (~np.isnan(table.data[0]) | self.results.rehearsal)
        xs, errors = parts[0].value, parts[1].standard_error
        rows = [np.where(table.given, part.value, np.nan) for part in parts[1:]]

        cells = {}
        for at in np.argwhere(shown.any(axis=tuple(range(len(apart), len(order))))).tolist():
            cell = table.cell([*at, *np.argwhere(shown[*at])[0]])
            cells[tuple(at)] = {dim: cell[dim] for dim in apart if dim in cell}
        coloured, styled = self._roles(look, apart, list(cells.values()))
        if coloured:
            self.palette.add_colours(coloured, order[coloured].tolist())
        points = list(product(*(order[dim].tolist() for dim in along)))
        y_name = " to ".join(map(quantity_text, ys))
        row = Plotted(look.label or y_name, kind=look.kind, x_name=quantity_text(x), y_name=y_name)
        for index, cell in cells.items():
            appearance = self._appearance(look, coloured, styled, cell)
            if self.results.rehearsal:
                continue
            places, error, *numbers = (np.ravel(grid[index]) for grid in (xs, errors, *rows))
            self._tabulate(row, places, numbers, error, cell, along, points)
            if across.is_text:
                count = len(order[coloured]) if coloured else 1
                shift = (index[apart.index(coloured)] + 0.5) / count - 0.5 if coloured else 0
                places = self._categories(np.ravel(across.data), places) + 0.5 * shift * bool(along)
            yield Series(places, np.array(numbers), error, *appearance)
        if look.label and (look.marker or look.dash):
            dash = style.DASHES[look.dash or "solid"]
            self._enter(look.label, look, look.ink, look.marker, dash)

    def _roles(self, look: Look, apart: list[str], cells: list[Cell]) -> tuple[str, list[str]]:
        """The dimension that picks the colour, and those that pick the marker and the dash."""
        coloured, styled = look.by or "", list(filter(None, [look.style_by]))

        def distinct(*dims: str) -> int:
            return len({tuple(map(cell.get, dims)) for cell in cells})

        for dim in sorted(apart, key=lambda dim: dim not in self.palette.coloured):
            told = [coloured, *styled]
            if dim in ("replicate", *look.alike) or distinct(*told, dim) == distinct(*told):
                continue
            colour_is_free = (
                dim in (self.palette.coloured or [dim]) and dim not in self.palette.styled
            )
            if not coloured and not look.colour and colour_is_free:
                coloured = dim
            elif look.marker or look.dash:
                styled.append(dim)
            else:
                raise InputError(f"nothing tells the values of {dim} apart: {ADVICE}")
        return coloured, styled

    def _tabulate(
        self,
        row: Plotted,
        xs: Array,
        rows: list[Array],
        error: Array,
        fixed: Cell,
        along: list[str],
        points: list[tuple[Any, ...]],
    ) -> None:
        at = {dim: label for selector in self.selectors for dim, label in selector.at.items()}
        for i in np.flatnonzero(~np.isnan(rows[0])):
            cell = at | fixed | dict(zip(along, points[i], strict=True))
            where = "; ".join(f"{dim}={label}" for dim, label in cell.items())
            upper = rows[1][i] if len(rows) > 1 else ""
            known_error = "" if np.isnan(error[i]) else error[i]
            point = {"x": xs[i], "y": rows[0][i], "y_upper": upper, "standard_error": known_error}
            self.plotted.append(row._replace(cell=where, **point))

    def _categories(self, every: np.ndarray, xs: np.ndarray) -> Array:
        order = list(dict.fromkeys(every.tolist()))
        self.axes.set_xticks(range(len(order)), [self.name(label) for label in order])
        self.axes.set_xlim(-0.5, len(order) - 0.5)
        return np.array([order.index(label) if label in order else np.nan for label in xs], float)

    def _appearance(
        self, look: Look, coloured: str, styled: list[str], cell: Cell
    ) -> tuple[Any, str, Any]:
        colour: Any = look.ink
        marker, dash = look.marker or "", style.DASHES[look.dash or "solid"]
        if coloured in cell:
            colour = self.palette.colour(coloured, cell[coloured])
            self.legend.setdefault(
                self.describe(coloured, cell[coloured]),
                Line2D([], [], color=colour, lw=5, solid_capstyle="butt", gid=SWATCH),
            )
        if name := ", ".join(self.describe(dim, cell[dim]) for dim in styled if dim in cell):
            marker, dash = self.palette.pen(styled, name)
            self._enter(name, look, theme.ink("black"), marker, dash)
        return colour, marker, dash

    def _enter(self, name: str, look: Look, colour: Any, marker: str | None, dash: Any) -> None:
        handle = self.legend.setdefault(name, Line2D([], [], color=colour, linestyle="none"))
        if isinstance(handle, Line2D):
            if look.marker and marker:
                handle.set_marker(marker)
            if look.dash:
                handle.set_linestyle(dash)


def _follows(table: Values, dim: str, along: str) -> bool:
    """Whether each point has one label of `dim`, which changes along the curve, as 1/n does."""
    once, axis = table.counted_once([dim]), table.dims.index(dim)
    used = once.any(table.dims.index(along), keepdims=True)
    return bool(once.sum(axis).max() == 1 < used.sum(axis).max())


def _within(look: Look, table: Values) -> Look:
    """The look, whose dimensions must be among the table's, as far as those are known yet."""
    for dim in filter(None, (look.by, look.style_by, *look.alike)):
        if dim not in table.dims and not table.vague and dim != "all":
            raise InputError(f"there is no dimension '{dim}' here: {choices(dim, table.dims)}")
    by, style_by = (dim if dim in table.dims else None for dim in (look.by, look.style_by))
    alike = table.dims if "all" in look.alike or table.vague else look.alike
    return replace(look, by=by, style_by=style_by, alike=alike)
