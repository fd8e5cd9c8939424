"""The kinds of plot. Simulation is drawn as points or a band, and theory as lines."""

from typing import Any, Literal

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fsdlib.components import Positive, component
from fsdlib.errors import InputError
from fsdlib.figures import style, theme
from fsdlib.figures.canvas import Canvas, Look, Plotted
from fsdlib.results.quantities import Quantity, listed
from fsdlib.results.wording import quantity_text

Colour = str
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Dimensions = str | list[str]
Marker = Literal["o", "s", "D", "^", "v", "P", "<", "X"]


@component("layer")
def line(
    canvas: Canvas,
    x: Quantity,
    y: Quantity,
    label: str = "",
    by: str | None = None,
    style_by: str | None = None,
    colour: Colour | None = None,
    dash: Dash = "solid",
    gaps: bool = False,
    alike: Dimensions | None = None,
) -> None:
    """A curve. With `gaps` it breaks where y is missing."""
    for series in canvas.series(
        x, [y], Look("line", label, by, style_by, colour, None, dash, listed(alike or []))
    ):
        shown = gaps | ~np.isnan(series.ys[0])
        lone = "_" if shown.sum() == 1 else ""
        canvas.axes.plot(
            series.x[shown],
            series.ys[0][shown],
            color=series.colour,
            linestyle=series.dash,
            marker=lone,
            markersize=12,
            markeredgewidth=1.4,
        )


@component("layer")
def points(
    canvas: Canvas,
    x: Quantity,
    y: Quantity,
    label: str = "",
    by: str | None = None,
    style_by: str | None = None,
    colour: Colour | None = None,
    marker: Marker = "o",
    joined: bool = False,
    alike: Dimensions | None = None,
) -> None:
    """Averages with bars of one standard error. `joined` adds a faint line through them."""
    for series in canvas.series(
        x, [y], Look("points", label, by, style_by, colour, marker, None, listed(alike or []))
    ):
        shown = ~np.isnan(series.ys[0])
        xs, ys, error = series.x[shown], series.ys[0][shown], series.error[shown]
        if joined:
            canvas.axes.plot(xs, ys, color=series.colour, linewidth=0.7, alpha=0.5)
        canvas.axes.plot(xs, ys, series.marker, color=series.colour, zorder=3)
        # One broken line draws all the bars. Those that reach towards 0 must not stretch the axis.
        ends = np.column_stack([ys - error, ys + error, np.full_like(ys, np.nan)]).ravel()
        canvas.axes.add_artist(Line2D(np.repeat(xs, 3), ends, color=series.colour, linewidth=0.9))
        bars = np.column_stack([np.repeat(xs, 3), np.maximum(ends, np.repeat(ys - abs(ys) / 2, 3))])
        canvas.axes.update_datalim(bars[np.isfinite(bars).all(axis=1)], updatex=False)


@component("layer")
def scatter(
    canvas: Canvas,
    x: Quantity,
    y: Quantity,
    label: str = "",
    by: str | None = None,
    colour: Colour | None = None,
    marker: Marker = "o",
    size: Positive = 3.0,
) -> None:
    """A cloud with one point for each cell."""
    size = theme.scaled("lines.markersize", size)
    for series in canvas.series(
        x, [y], Look("scatter", label, by, None, colour, marker), curves=False
    ):
        canvas.axes.plot(
            series.x, series.ys[0], marker, color=series.colour, markersize=size, alpha=0.7
        )


@component("layer")
def band(
    canvas: Canvas,
    x: Quantity,
    y: Quantity,
    to: Quantity | None = None,
    label: str = "",
    by: str | None = None,
    colour: Colour | None = None,
    alike: Dimensions | None = None,
) -> None:
    """The region from y to `to`; without `to`, the curve y with one standard error about it."""
    dash, plain = "solid" if to is None else None, "black" if by else "grey"
    look = Look("band", label, by, None, colour, None, dash, listed(alike or []), plain)
    for series in canvas.series(x, [y] if to is None else [y, to], look):
        shown = ~np.isnan(series.ys[0])
        xs, ys, error = series.x[shown], series.ys[:, shown], series.error[shown]
        if to is None:
            canvas.axes.plot(xs, ys[0], color=series.colour, linestyle=series.dash)
        low, high = (ys[0] - error, ys[0] + error) if to is None else ys
        canvas.axes.fill_between(xs, low, high, color=series.colour, alpha=0.22, linewidth=0)
    if label and to is not None:
        canvas.legend[label] = Patch(color=canvas.recoloured(look).ink, alpha=0.22, linewidth=0)


@component("layer")
def shade(canvas: Canvas, x: Quantity, unless: Quantity, label: str = "hypotheses fail") -> None:
    """Grey over the values of x where a flag fails in any cell."""
    logarithmic = canvas.axes.get_xscale() == "log"
    spans = set()
    for series in canvas.series(
        x, [{"of": 1, "minus": unless}], Look("shade", label, alike=["all"])
    ):
        shown = (
            np.isfinite(series.x) & ~np.isnan(series.ys[0]) & ((series.x > 0) | (not logarithmic))
        )
        xs, holds = series.x[shown], series.ys[0][shown] <= 0
        middles = np.sqrt(xs[1:] * xs[:-1]) if logarithmic else (xs[1:] + xs[:-1]) / 2
        edges = np.concatenate([xs[:1], middles, xs[-1:]])
        turns = np.flatnonzero(np.diff(holds, prepend=True, append=True))
        spans |= set(zip(edges[turns[::2]], edges[turns[1::2]], strict=True))
    colour = theme.ink(canvas.palette.of_layer(label, None) or theme.faint())
    for left, right in sorted(spans):
        canvas.axes.axvspan(left, right, color=colour, linewidth=0, zorder=0)
    if spans:
        canvas.legend[label] = Patch(color=colour)


@component("layer")
def guide(
    canvas: Canvas,
    x: Quantity | None = None,
    y: Quantity | None = None,
    ratio: list[Positive] | None = None,
    label: str = "",
    colour: Colour = "grey",
    dash: Dash = "dashed",
) -> None:
    """Straight lines across the panel: upright at x, level at y, or where y/x is a `ratio`."""
    pen: dict[str, Any] = {
        "color": theme.ink(canvas.palette.of_layer(label, colour)),
        "linestyle": style.DASHES[dash],
        "linewidth": theme.scaled("lines.linewidth", 1.0),
    }
    for quantity, draw, axis in ((x, canvas.axes.axvline, "x"), (y, canvas.axes.axhline, "y")):
        for value in [] if quantity is None else np.unique(canvas.numbers(quantity).value):
            if np.isfinite(value):
                draw(value, **pen)
                place: dict[str, Any] = {axis: value, f"{axis}_name": quantity_text(quantity)}
                canvas.plotted.append(Plotted(label or "guide", kind="guide", **place))
    for factor in ratio or []:
        ends = np.array(canvas.axes.get_xlim()) * [1e-3, 1e3]
        canvas.axes.add_artist(Line2D(ends, factor * ends, **pen))
        canvas.plotted.append(Plotted(label or "guide", y=factor, kind="guide", y_name="y / x"))
    if label:
        canvas.legend[label] = Line2D([], [], **pen)


@component("layer")
def heatmap(
    canvas: Canvas,
    x: str,
    y: str,
    value: Quantity,
    label: str = "",
    low: float = 0.0,
    high: float = 1.0,
) -> None:
    """A quantity over two dimensions, in shades of blue from `low` to `high`."""
    canvas.x_name = canvas.x_name or x
    if not low < high:
        raise InputError(f"low must be below high, got {low:g} and {high:g}")
    table, shades = canvas.numbers(value), colormaps["Blues"]
    for level in (low, (low + high) / 2, high):
        swatch = Patch(
            facecolor=shades((level - low) / (high - low)), edgecolor="grey", linewidth=0.4
        )
        canvas.legend[f"{label} {style.number(level)}"] = swatch
    if table.vague:
        return
    for dim in table.dims:
        if dim not in (x, y) and len(table.labels[dim]) == 1:
            table = table.take(dim, 0)
    if sorted(table.dims) != sorted([x, y]):
        raise InputError(
            f"a heatmap needs a value along just {x} and {y}, and this runs along "
            f"{' and '.join(table.dims) or 'nothing'}: select with at, or use facet"
        )
    table = table.broadcast({dim: table.labels[dim] for dim in (y, x)})
    if canvas.results.rehearsal:
        return
    edges = [_edges(canvas, name, table.labels[dim]) for name, dim in (("x", x), ("y", y))]
    canvas.axes.pcolormesh(*edges, table.value, cmap=shades, vmin=low, vmax=high, rasterized=True)
    name = quantity_text(value)
    for (row, column), number in np.ndenumerate(table.value):
        cell, place = f"{y}={table.labels[y][row]}", table.labels[x][column]
        canvas.plotted.append(
            Plotted(label or name, cell, place, number, "", "", "heatmap", x, name)
        )


def _edges(canvas: Canvas, name: str, centres: np.ndarray) -> np.ndarray:
    """The edges of the tiles along the axis "x" or "y". Labels that have no place get ticks."""
    axis = getattr(canvas.axes, f"{name}axis")
    logarithmic = axis.get_scale() == "log"
    numeric = centres.dtype.kind in "iuf" and len(centres) > 1 and np.isfinite(centres).all()
    if not numeric or (np.diff(centres) <= 0).any() or (logarithmic and centres[0] <= 0):
        canvas.axes.set(**{f"{name}scale": "linear"})
        ticks = [
            canvas.name(x) if isinstance(x, str) else style.number(x) for x in centres.tolist()
        ]
        axis.set_ticks(range(len(centres)), ticks)
        return np.arange(len(centres) + 1) - 0.5
    spaced = np.log(centres) if logarithmic else centres
    padded = np.pad(spaced, 1, mode="reflect", reflect_type="odd")
    middles = (padded[1:] + padded[:-1]) / 2
    return np.exp(middles) if logarithmic else middles
