"""The colours, markers and dashes that tell the series of a panel apart. None is used twice."""

from typing import Any

from matplotlib import colormaps

from fsdlib.errors import InputError
from fsdlib.figures import style

# Past eight series, no set of colours suits every kind of colour blindness.
COLOURS = [*style.CYCLE, *style.FURTHER_COLOURS]
ADVICE = "select fewer with at, spread them over panels with facet, or list a dimension under alike"


class Palette:
    """A label keeps its look in every layer and facet of the panel."""

    def __init__(self) -> None:
        self._colours: dict[tuple[str, Any], Any] = {}
        self._styles: dict[str, int] = {}
        self.coloured: list[str] = []
        self.styled: set[str] = set()

    def add_colours(self, dim: str, labels: list[Any]) -> None:
        """A method keeps its colour everywhere. A long run of numbers goes from dark to light."""
        self.coloured.append(dim)
        for label in sorted(labels, key=lambda label: label not in style.METHODS):
            if (dim, label) not in self._colours:
                self._colours[dim, label] = self._new_colour(dim, label, labels)

    def _new_colour(self, dim: str, label: Any, labels: list[Any]) -> Any:
        if len(labels) > 4 and not isinstance(label, str):
            return colormaps["viridis"](0.9 * labels.index(label) / (len(labels) - 1))
        own = [COLOURS[style.METHODS.index(label)]] if label in style.METHODS else []
        for colour in [*own, *COLOURS]:
            if colour not in self._colours.values():
                return colour
        raise InputError(f"{dim} has more values than the {len(COLOURS)} colours: {ADVICE}")

    def colour(self, dim: str, label: Any) -> Any:
        return self._colours[dim, label]

    def pen(self, dims: list[str], name: str) -> tuple[str, Any]:
        """The marker and the dash of the series that the legend calls `name`."""
        self.styled |= set(dims)
        index = self._styles.setdefault(name, len(self._styles))
        if index >= len(style.MARKERS):
            raise InputError(
                f"{' and '.join(dims)} would need more than the {len(style.MARKERS)} markers and "
                f"dashes: {ADVICE}"
            )
        return style.MARKERS[index], [*style.DASHES.values(), *style.FURTHER_DASHES][index]
