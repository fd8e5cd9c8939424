"""The kinds of plot. Simulation is drawn as points or a band, and theory as lines."""

from typing import Any, Literal

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fsdlib.components import Positive, component
from fsdlib.figures import style
from fsdlib.figures.canvas import Canvas, Look
from fsdlib.results.quantities import Quantity

Colour = Literal["blue", "red", "green", "purple", "orange", "sky", "black", "grey"]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Marker = Literal["o", "s", "D", "^", "v", "P", "<", "X"]


@component("layer")
def line(
    canvas: Canvas,
    x: Quantity,
    y: Quantity,
    label: str = "",
    by: str | None = None,
    style_by: str | None = None,
    colour: Colour = "black",
    dash: Dash = "solid",
    gaps: bool = False,
) -> None:
    """A curve. With `gaps` it breaks where y is missing."""
    for series in canvas.series(x, [y], Look(label, by, style_by, colour, dash=dash)):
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
    colour: Colour = "black",
    marker: Marker = "o",
    joined: bool = False,
) -> None:
    """Averages with bars of one standard error. `joined` adds a faint line through them."""
    for series in canvas.series(x, [y], Look(label, by, style_by, colour, marker)):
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
    colour: Colour = "black",
    marker: Marker = "o",
    size: Positive = 3.0,
) -> None:
    """A cloud with one point for each cell."""
    for series in canvas.series(x, [y], Look(label, by, None, colour, marker), curves=False):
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
    colour: Colour = "grey",
) -> None:
    """The region from y to `to`; without `to`, the curve y with one standard error about it."""
    look = Look(label, by, None, "black" if by else colour, dash="solid" if to is None else None)
    for series in canvas.series(x, [y] if to is None else [y, to], look):
        shown = ~np.isnan(series.ys[0])
        xs, ys, error = series.x[shown], series.ys[:, shown], series.error[shown]
        if to is None:
            canvas.axes.plot(xs, ys[0], color=series.colour)
        low, high = (ys[0] - error, ys[0] + error) if to is None else ys
        canvas.axes.fill_between(xs, low, high, color=series.colour, alpha=0.22, linewidth=0)
    if label and to is not None:
        canvas.legend[label] = Patch(color=style.COLOURS[look.colour], alpha=0.22, linewidth=0)


@component("layer")
def shade(canvas: Canvas, x: Quantity, unless: Quantity, label: str = "hypotheses fail") -> None:
    """Grey over the values of x where a flag fails in any cell."""
    logarithmic = canvas.axes.get_xscale() == "log"
    spans = set()
    for series in canvas.series(x, [unless], Look(label)):
        shown = (
            np.isfinite(series.x) & ~np.isnan(series.ys[0]) & ((series.x > 0) | (not logarithmic))
        )
        xs, holds = series.x[shown], series.ys[0][shown] >= 1
        middles = np.sqrt(xs[1:] * xs[:-1]) if logarithmic else (xs[1:] + xs[:-1]) / 2
        edges = np.concatenate([xs[:1], middles, xs[-1:]])
        turns = np.flatnonzero(np.diff(holds, prepend=True, append=True))
        spans |= set(zip(edges[turns[::2]], edges[turns[1::2]], strict=True))
    for left, right in sorted(spans):
        canvas.axes.axvspan(left, right, color=style.SHADE, linewidth=0, zorder=0)
    if spans:
        canvas.legend[label] = Patch(color=style.SHADE)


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
        "color": style.COLOURS[colour],
        "linestyle": style.DASHES[dash],
        "linewidth": 1.0,
    }
    for quantity, draw, column in ((x, canvas.axes.axvline, 2), (y, canvas.axes.axhline, 3)):
        for value in [] if quantity is None else np.unique(canvas.values(quantity)):
            if np.isfinite(value):
                draw(value, **pen)
                canvas.plotted.append([label, *(value if i == column else "" for i in range(1, 6))])
    for factor in ratio or []:
        ends = np.array(canvas.axes.get_xlim()) * [1e-3, 1e3]
        canvas.axes.add_artist(Line2D(ends, factor * ends, **pen))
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
    grid = canvas.values(value).transpose(y, x)
    edges = [
        _edges(grid[dim].values.astype(float), scale == "log")
        for dim, scale in ((x, canvas.axes.get_xscale()), (y, canvas.axes.get_yscale()))
    ]
    mesh = canvas.axes.pcolormesh(
        *edges, grid.values, cmap="Blues", vmin=low, vmax=high, rasterized=True
    )
    for level in (low, (low + high) / 2, high):
        swatch = Patch(
            facecolor=mesh.cmap((level - low) / (high - low)), edgecolor="grey", linewidth=0.4
        )
        canvas.legend[f"{label} {style.number(level)}"] = swatch
    for (row, column), number in np.ndenumerate(grid.values):
        cell = f"{y}={grid[y].values[row]}"
        canvas.plotted.append([label, cell, grid[x].values[column], number, "", ""])


def _edges(centres: np.ndarray, logarithmic: bool) -> np.ndarray:
    spaced = np.log(centres) if logarithmic else centres
    padded = np.pad(spaced, 1, mode="reflect", reflect_type="odd")
    middles = (padded[1:] + padded[:-1]) / 2
    return np.exp(middles) if logarithmic else middles
