"""Laying panels out on a page. The grid is fixed in inches, so one pass draws it."""

import io
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fsdlib.errors import InputError
from fsdlib.figures import style
from fsdlib.figures.canvas import SWATCH, Canvas
from fsdlib.figures.palette import Palette
from fsdlib.results.quantities import Results, Selector, listed

WIDTH, HEIGHT = 2.85, 2.25
LEFT, RIGHT, ABOVE, BELOW = 0.72, 0.16, 0.34, 0.52
SLOT = LEFT + WIDTH + RIGHT
LEGEND_GAP = 0.1
MAX_FACETS = 60
SCREEN_DPI, FOOTER_LINE = 92, 0.15

Panel = dict[str, Any]


class Sheet(Figure):
    """A figure that keeps its style when it is saved, and that a notebook shows without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(style.RC):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(stream := io.BytesIO(), format="png")
        return stream.getvalue(), {"width": round(SCREEN_DPI * self.get_figwidth())}


@dataclass(frozen=True)
class Page:
    figure: Sheet
    rows: list[list[Any]]
    header: ClassVar = ["panel", "layer", "cell", "x", "y", "y_upper", "standard_error"]

    def picture(self, suffix: str) -> bytes:
        stream = io.BytesIO()
        # A date would make two runs differ.
        options = {"metadata": {"CreationDate": None}} if suffix == "pdf" else {}
        self.figure.savefig(stream, format=suffix, **options)
        return stream.getvalue()


def warm_up() -> None:
    """Load the backends, the fonts and the parser of formulas."""
    with mpl.rc_context(style.RC):
        Sheet(figsize=(1, 1)).text(0, 0, r"warm $\hat{x}^2$").get_figure().savefig(io.BytesIO())  # type: ignore[union-attr]
    import matplotlib.backends.backend_pdf  # noqa: F401


def render(layout: dict[str, Any], results: Results) -> Page:
    """Draw the panels. Each layer is a function of its canvas."""
    with mpl.rc_context(style.RC):
        figure = Sheet(dpi=style.RC["savefig.dpi"])
        FigureCanvasAgg(figure)
        groups: list[list[Canvas]] = []
        for index, panel in enumerate(layout["panels"]):
            try:
                letter = sum(map(len, groups))
                groups.append(_draw(figure, panel, results, layout["labels"], letter))
            except InputError as error:
                raise InputError(f"figure.panels.{index}: {error}") from None
        _arrange(figure, groups, layout["columns"], layout.get("footer", ""))
    drawn = [canvas for group in groups for canvas in group]
    return Page(figure, [[_letter(i), *row] for i, c in enumerate(drawn) for row in c.plotted])


def _letter(index: int) -> str:
    return chr(ord("a") + index % 26) * (index // 26 + 1)


def facets(panel: Panel, results: Results) -> list[dict[str, Any]]:
    """What each of the panel's pairs of axes selects, beside the panel's own `at`."""
    if not (facet := panel["facet"]):
        return [{}]
    along = results.evaluate(facet)
    if along.vague:
        return [{}]
    at = {facet: results.simulated[facet]} if facet in results.simulated else {}
    at |= {facet: listed(panel["at"][facet])} if facet in panel["at"] else {}
    if facet not in along.dims:
        raise InputError(f"facet must be a dimension, and {facet} is not")
    labels = results.select(along, Selector(at)).labels[facet].tolist()
    if len(labels) > MAX_FACETS:
        raise InputError(
            f"{facet} would make {len(labels):,} panels, and the limit is {MAX_FACETS}"
        )
    return [{facet: label} for label in labels]


def canvases(
    panel: Panel, results: Results, names: dict[str, str], new_axes: Callable[[], Any]
) -> Iterator[tuple[Canvas, str]]:
    """A canvas and a heading for each facet. A selection that no layer has used is refused."""
    palette, common = Palette(), {d: at for d, at in panel["at"].items() if d != panel["facet"]}
    for facet in facets(panel, results):
        selectors = Selector(common), Selector(facet)
        canvas = Canvas(new_axes(), results, selectors, names, palette)
        parts = [panel["title"], *(canvas.describe(*pair) for pair in facet.items())]
        yield canvas, ", ".join(filter(None, parts))
        selectors[0].refuse_unused()
        if facet.keys() - selectors[1].used:
            raise InputError(
                f"no layer varies along {panel['facet']}, so all facets would be alike"
            )


def _draw(
    figure: Figure, panel: Panel, results: Results, names: dict[str, str], first: int
) -> list[Canvas]:
    drawn: list[Canvas] = []

    def new_axes() -> Any:
        axes = figure.add_axes(
            (0, 0, 1, 1), sharey=drawn[0].axes if drawn and panel["share_y"] else None
        )
        axes.set(**{f"{name}scale": "log" for name in panel["log"]})
        if panel["y_limits"] and None not in panel["y_limits"]:
            axes.set_ylim(*panel["y_limits"])  # a curve of zeros gives a log axis nothing to go by
        return axes

    for canvas, heading in canvases(panel, results, names, new_axes):
        for layer in panel["layers"]:
            layer(canvas)
        if canvas.undefined:
            note = f"not drawn: {canvas.undefined:,} NaN"
            canvas.legend[note] = Line2D(
                [], [], linestyle="none", marker="$!$", color=style.COLOURS["red"], markersize=8
            )
        axes, symbol = canvas.axes, canvas.name(canvas.x_name)
        axes.set_title(style.typeset(f"({_letter(first + len(drawn))}) {heading}"))
        x_label = f"{style.MEANINGS.get(canvas.x_name, '')} {symbol}".strip()
        axes.set_xlabel(style.typeset(x_label if panel["x_label"] is None else panel["x_label"]))
        axes.set_ylabel(style.typeset(panel["y_label"]))
        drawn.append(canvas)
    for axes in figure.axes[first:]:
        if panel["x_limits"]:
            axes.set_xlim(*panel["x_limits"])
        if panel["y_limits"]:
            axes.set_ylim(*panel["y_limits"])
        _set_ticks(axes.xaxis, axes.get_xlim())
        _set_ticks(axes.yaxis, axes.get_ylim())
        # Fixed places line the labels up, and spare matplotlib from measuring every tick.
        axes.xaxis.set_label_coords(0.5, -0.27 / HEIGHT)
        axes.yaxis.set_label_coords(-0.47 / WIDTH, 0.5)
    return drawn


def _set_ticks(axis: Axis, limits: tuple[float, float]) -> None:
    if isinstance(axis.get_major_locator(), ticker.FixedLocator):
        return
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: style.number(value)))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    if axis.get_scale() != "log":
        return
    low, high = sorted(limits)
    # The coarsest ticks of which there are enough. Multiples of a printed power are too wide.
    wide_labels = not 5e-4 < low < high < 2e4
    for multiples in ((1,), (1, 3), (1, 2, 5), (1, 2, 3, 5, 7)):
        locator = ticker.LogLocator(subs=multiples, numticks=7)
        ticks = np.asarray(locator.tick_values(low, high))
        if (
            np.sum((low <= ticks) & (ticks <= high)) >= (2 if wide_labels else 4)
            or high > 300 * low
        ):
            axis.set_major_locator(locator)
            return


def _arrange(figure: Figure, groups: list[list[Canvas]], columns: int, footer: str) -> None:
    """Fill rows from the left. Neighbours with the same legend share it, below their last row."""
    merged: list[tuple[dict[str, Any], list[Canvas]]] = []
    for group in groups:
        entries = {style.typeset(n): mark for canvas in group for n, mark in canvas.legend.items()}
        if merged and _looks(merged[-1][0]) == _looks(entries):
            merged[-1][1].extend(group)
        else:
            merged.append((entries, list(group)))
    slots = [(canvas, g) for g, (_, group) in enumerate(merged) for canvas in group]
    columns = min(columns, len(slots))
    corners, legends, depth = [], [], 0.0
    for start in range(0, len(slots), columns):
        row = slots[start : start + columns]
        indent = (columns - len(row)) * SLOT / 2
        depth += ABOVE + HEIGHT
        corners += [(canvas, indent + i * SLOT + LEFT, depth) for i, (canvas, _) in enumerate(row)]
        depth += BELOW
        tallest = 0.0
        for g, members in groupby(enumerate(row), key=lambda slot: slot[1][1]):
            places = [i for i, _ in members]
            entries, group = merged[g]
            if entries and row[places[-1]][0] is group[-1]:
                legend, width, height = _legend(figure, entries, len(places) * SLOT - 0.25)
                right = indent + (places[-1] + 1) * SLOT - 0.05
                centre = indent + (places[0] + places[-1]) / 2 * SLOT + LEFT + WIDTH / 2
                legends.append((legend, min(centre, right - width / 2), depth + LEGEND_GAP / 2))
                tallest = max(tallest, height + 1.5 * LEGEND_GAP)
        depth += tallest
    page = columns * SLOT
    lines = textwrap.wrap(footer, int(16 * page), max_lines=4, placeholder=" ...")
    depth += FOOTER_LINE * (len(lines) + 0.5) * bool(lines)
    figure.set_size_inches(page, depth)
    if lines:
        looks: dict[str, Any] = {"size": 8.5, "color": style.COLOURS["red"], "parse_math": False}
        figure.text(0.1 / page, 0.05 / depth, "\n".join(lines), va="bottom", **looks)
    for canvas, left, bottom in corners:
        canvas.axes.set_position((left / page, 1 - bottom / depth, WIDTH / page, HEIGHT / depth))
    for legend, centre, top in legends:
        legend.set_bbox_to_anchor((centre / page, 1 - top / depth))


def _looks(entries: dict[str, Any]) -> dict[str, str]:
    return {name: str(getattr(handle, "get_color", str)()) for name, handle in entries.items()}


def _legend(figure: Figure, entries: dict[str, Any], room: float) -> tuple[Any, float, float]:
    """The legend with the fewest rows that fits in `room` inches, with its width and height."""
    # Colour swatches come before the marks and lines that cut across them.
    entries = dict(sorted(entries.items(), key=lambda entry: entry[1].get_gid() != SWATCH))
    renderer = figure.canvas.get_renderer()  # type: ignore[attr-defined]
    legend = figure.legend(entries.values(), entries, loc="upper center")
    widths = [text.get_window_extent(renderer).width / figure.dpi + 0.49 for text in legend.texts]
    for rows in range(1, len(entries) + 1):
        columns = -(-len(entries) // rows)
        width = sum(part.max() for part in np.array_split(widths, columns)) - 0.16
        if width <= room:
            break
    legend.remove()
    legend = figure.legend(entries.values(), entries, loc="upper center", ncols=columns)
    return legend, width, legend.get_window_extent(renderer).height / figure.dpi
