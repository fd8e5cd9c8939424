"""Where the panels and their legends go. The grid is set in inches, so one pass draws it."""

import textwrap
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from fsdlib.errors import InputError
from fsdlib.figures import style, theme
from fsdlib.figures.canvas import SWATCH, Canvas
from fsdlib.figures.ruler import LINE, Ruler, inches
from fsdlib.figures.ticks import set_ticks

# Without a width, each pair of axes is this wide, and its slot about that.
OWN_WIDTH, OWN_SLOT = 2.85, 3.73
# A slot's width in comfort, and where the user or the page's height asks for more columns.
EASY_SLOT, LEAST_SLOT, LEAST_AXES = 1.8, 1.3, 0.4
COLUMNS, MOST_ROWS, LEAST_TYPE = 3, 3, 8.0
Entries = dict[str, Any]


@dataclass(frozen=True)
class Group:
    """The facets of a panel, and where their legend goes."""

    canvases: list[Canvas]
    titles: list[Text]
    legend: Any


def columns_for(count: int, wanted: int | None, width: float | None) -> int:
    if width is None:
        return min(count, wanted or COLUMNS)
    is_crowded = wanted or count > MOST_ROWS * max(width // EASY_SLOT, 1)
    fitting = int(width / (LEAST_SLOT if is_crowded else EASY_SLOT))
    return max(min(count, wanted or COLUMNS, fitting), 1)


def aspect_for(count: int, columns: int, width: float | None) -> float:
    """A stack in one column of a paper is flatter, to stay on the page."""
    return 0.6 if width and count > columns == 1 else 0.8


def type_size(columns: int, width: float | None) -> float:
    """It shrinks with the panels, but stays legible in print."""
    share = 1 if width is None else min(width / columns / OWN_SLOT, 1)
    return max(round(2 * share * theme.OWN_SIZE) / 2, LEAST_TYPE)


class Grid:
    """Gives all the axes one size, and fits their ticks and labels to it."""

    def __init__(
        self, figure: Figure, groups: list[Group], columns: int, width: float | None, aspect: float
    ) -> None:
        self.figure, self.groups, self.columns = figure, groups, columns
        self.ruler, self.em = Ruler(figure), inches(theme.setting("font.size"))
        every = [canvas.axes for group in groups for canvas in group.canvases]
        self.right = 1.1 * self.em
        # The margin depends a little on the height, which a guess at the margin gives.
        guess = OWN_WIDTH if width is None else max(width / columns - 5.5 * self.em, LEAST_AXES)
        self.left = self._beside(every, aspect * guess)
        self.slot = self.left + OWN_WIDTH + self.right if width is None else width / columns
        self.width = self.slot - self.left - self.right
        self.height = aspect * self.width
        if self.width < LEAST_AXES:
            raise InputError(
                f"figure: a width of {width:g} inches leaves no room for axes beside their labels: "
                "raise it, or lower columns or font.size"
            )
        for axes in every:
            axes.yaxis.set_label_coords(-self._label_gap / self.width, 0.5)

    def _reach(self, name: str) -> float:
        """From an axis to its ticks' labels."""
        return sum(theme.setting(f"{name}tick.major.{part}") for part in ("size", "pad")) / 72

    def _beside(self, every: list[Axes], height: float) -> float:
        """Fixed places line the labels up, and spare matplotlib from measuring every tick."""
        ticks = max(set_ticks(axes.yaxis, height, self.ruler) for axes in every)
        self._label_gap = self._reach("y") + ticks + 0.4 * self.em
        label = max(self.ruler.fit(axes.yaxis.label, height + 3 * self.em) for axes in every)
        return self._label_gap + label + 0.4 * self.em

    def _above(self, titles: list[Text]) -> float:
        heights = [self.ruler.fit(title, self.width + 0.8 * self.right) for title in titles]
        for title, height in zip(titles, heights, strict=True):
            if height > 2 * self.em and "\n" not in title.get_text():
                title.set_verticalalignment("bottom")  # on its baseline it would reach the axes
        tallest = max(heights)
        return tallest + theme.setting("axes.titlepad") / 72 + 0.5 * self.em if tallest else self.em

    def _below(self, row: list[Axes]) -> float:
        ticks = max(set_ticks(axes.xaxis, self.width, self.ruler) for axes in row)
        gap, room = self._reach("x") + ticks + 0.15 * self.em, self.width + 1.8 * self.right
        for axes in row:
            axes.xaxis.set_label_coords(0.5, -gap / self.height)
        return gap + max(self.ruler.fit(axes.xaxis.label, room) for axes in row) + 0.45 * self.em

    def _shared(self) -> list[tuple[Entries, list[Canvas]]]:
        """Neighbours with the same legend share it. One that is not below is drawn here."""
        merged: list[tuple[Entries, list[Canvas]]] = []
        for group in self.groups:
            marks = [pair for canvas in group.canvases for pair in canvas.legend.items()]
            # Colour swatches come before the marks and lines that cut across them.
            marks.sort(key=lambda pair: pair[1].get_gid() != SWATCH)
            entries = {style.typeset(name): mark for name, mark in marks}
            if entries and group.legend not in ("below", "none"):
                names = self._wrapped(entries, self.width - self.em)
                group.canvases[0].axes.legend(
                    entries.values(), names, loc=group.legend, **_backing()
                )
            entries = entries if group.legend == "below" else {}
            if merged and _looks(merged[-1][0]) == _looks(entries):
                merged[-1][1].extend(group.canvases)
            else:
                merged.append((entries, list(group.canvases)))
        return merged

    def _spacing(self, *keys: str) -> float:
        return sum(theme.setting(f"legend.{key}") for key in keys) * inches(self._legend_size)

    @property
    def _legend_size(self) -> float | str:
        return theme.setting("legend.fontsize")

    def _wrapped(self, entries: Entries, room: float) -> list[str]:
        room -= self._spacing("handlelength", "handletextpad")
        return [self.ruler.wrapped(name, self._legend_size, room) for name in entries]

    def _legend(self, entries: Entries, room: float) -> tuple[Legend, float, float]:
        """The legend with the fewest rows that fits, with its width and height."""
        room -= self._spacing("borderpad", "borderpad")
        names, beside = self._wrapped(entries, room), ("handlelength", "handletextpad")
        widths = [self.ruler.width(name, self._legend_size) for name in names]
        for rows in range(1, len(names) + 1):
            columns = -(-len(names) // rows)
            width = sum(part.max() for part in np.array_split(widths, columns))
            width += columns * self._spacing(*beside) + (columns - 1) * self._spacing(
                "columnspacing"
            )
            if width <= room:
                break
        legend = self.figure.legend(
            entries.values(), names, loc="upper center", ncols=columns, borderaxespad=0
        )
        box = legend.get_window_extent()
        return legend, box.width / self.figure.dpi, box.height / self.figure.dpi

    def arrange(self, footer: str) -> None:
        """Fill rows from the left. A shared legend goes below the last row of its panels."""
        merged = self._shared()
        titles = [title for group in self.groups for title in group.titles]
        slots = [(canvas, g) for g, (_, members) in enumerate(merged) for canvas in members]
        corners, legends, depth = [], [], 0.0
        for start in range(0, len(slots), self.columns):
            row = slots[start : start + self.columns]
            edges = ((self.columns - len(row)) / 2 + np.arange(len(row) + 1)) * self.slot
            depth += self._above(titles[start : start + self.columns]) + self.height
            corners += [(one.axes, edges[i] + self.left, depth) for i, (one, _) in enumerate(row)]
            depth += self._below([canvas.axes for canvas, _ in row])
            tallest = 0.0
            for g, run in groupby(range(len(row)), key=lambda i: row[i][1]):
                (entries, members), places = merged[g], list(run)
                if entries and row[places[-1]][0] is members[-1]:
                    left, right = edges[places[0]], edges[places[-1] + 1]
                    legend, width, height = self._legend(entries, right - left - 1.4 * self.em)
                    centre = (left + self.left + right - self.right) / 2
                    centre = min(centre, right - 0.35 * self.em - width / 2)
                    legends.append((legend, centre, depth + 0.3 * self.em))
                    tallest = max(tallest, height + self.em)
            depth += tallest
        page = self.columns * self.slot
        depth += self._footer(footer, page)
        self.figure.set_size_inches(page, depth)
        for axes, left, bottom in corners:
            axes.set_position(
                (left / page, 1 - bottom / depth, self.width / page, self.height / depth)
            )
        for legend, centre, top in legends:
            legend.set_bbox_to_anchor((centre / page, 1 - top / depth))

    def _footer(self, footer: str, page: float) -> float:
        size = 0.8 * self.em
        lines = textwrap.wrap(footer, int(1.7 * page / size), max_lines=4, placeholder=" ...")
        if not lines:
            return 0
        looks: dict[str, Any] = {"size": 72 * size, "color": theme.ink("red"), "parse_math": False}
        inch = self.figure.dpi_scale_trans
        self.figure.text(0.1, 0.05, "\n".join(lines), va="bottom", transform=inch, **looks)
        return LINE * size * (len(lines) + 0.7)


def _backing() -> dict[str, Any]:
    """What keeps lines from crossing the words of a legend inside the axes."""
    unframed = {"frameon": True, "edgecolor": "none", "fancybox": False, "borderpad": 0.2}
    return {} if theme.setting("legend.frameon") else unframed


def _looks(entries: Entries) -> dict[str, str]:
    return {name: str(getattr(handle, "get_color", str)()) for name, handle in entries.items()}
