"""A report: one HTML file that needs nothing else, with a picture for each panel."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from fsdlib.errors import UnknownName
from fsdlib.figures.canvas import Canvas
from fsdlib.figures.page import Layout, Panel, render
from fsdlib.figures.templates import filled
from fsdlib.results.quantities import Results
from fsdlib.results.values import Values

Layer = Callable[[Canvas], None]


@dataclass(frozen=True)
class Picture:
    """A panel that is drawn when the page is. `data` holds what its layers name."""

    title: str
    caption: str
    data: xr.Dataset
    layers: Sequence[Layer]
    y_label: str
    x_label: str | None = None
    log: str = "xy"
    y_limits: tuple[float, float] | None = None
    x_limits: tuple[float, float] | None = None

    def address(self) -> str:
        """The picture as a data URL. Each is a file of its own, so that a phone can stack them."""
        panel: Panel = vars(self) | {"facet": None, "at": {}, "share_y": False, "legend": None}
        page = render(Layout([panel]), Results(self._variable, {}))
        return "data:image/png;base64," + base64.b64encode(page.picture("png")).decode()

    def _variable(self, name: str) -> Values:
        """In a report, what is not finite is just left out."""
        if name not in self.data.variables:
            raise UnknownName(name, map(str, self.data.variables))
        values = Values.of(self.data[name])
        return values if values.is_text else replace(values, given=np.isfinite(values.data[0]))


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]


@dataclass
class Section:
    """`warnings` come first, and stand out."""

    title: str
    paragraphs: list[str]
    pictures: list[Picture] = field(default_factory=list)
    grid: Grid | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    command: str = ""


def log_limits(values: Any, decades: float, above: float | None = None) -> tuple[float, float]:
    """Limits for a logarithmic axis that show at most so many decades below the top."""
    values = np.ravel(values)
    values = values[np.isfinite(values) & (values > 0)]
    if not len(values):
        return 0.1, 10.0
    high = min(values.max(), above or np.inf)
    low = np.clip(values.min(), high / 10**decades, high)
    room = max((high / low) ** 0.06, 1.1)
    return low / room, high * room


def report_page(title: str, sections: list[Section]) -> str:
    return filled("reports/report.html", title=title, sections=sections)
