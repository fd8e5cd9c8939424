"""The colours, markers and dashes that tell the series of a panel apart. None is used twice."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl

from fsdlib.errors import InputError
from fsdlib.figures import style, theme

# In their order, or by label.
Colours = Sequence[str] | Mapping[str, str]
MOST = 16
ADVICE = "select fewer with at, spread them over panels with facet, or list a dimension under alike"


class Palette:
    """A label keeps its look in every layer and facet of the panel."""

    def __init__(self, chosen: Colours = ()) -> None:
        self._named = chosen if isinstance(chosen, Mapping) else {}
        self._listed = [] if isinstance(chosen, Mapping) else list(chosen)
        cycle = mpl.rcParams["axes.prop_cycle"].by_key().get("color", [])
        # Past eight series, no set of colours suits every kind of colour blindness.
        every = [*self._listed, *cycle, *style.CYCLE, *style.FURTHER_COLOURS]
        self._order = list(dict.fromkeys(map(theme.ink, every)))[: max(MOST, len(self._listed))]
        self._colours: dict[tuple[str, Any], Any] = {}
        self._styles: dict[str, int] = {}
        self.coloured: list[str] = []
        self.styled: set[str] = set()

    def add_colours(self, dim: str, labels: list[Any]) -> None:
        """A method keeps its colour everywhere. A long run of numbers goes from dark to light."""
        self.coloured.append(dim)
        for label in sorted(labels, key=lambda one: not self._listed and one not in style.METHODS):
            if (dim, label) not in self._colours:
                self._colours[dim, label] = self._new_colour(dim, label, labels)

    def of_layer(self, label: str, colour: str | None) -> str | None:
        """For a layer of one colour: the figure's choice for its label, or else its own."""
        return (label and self._named.get(label)) or colour

    def _new_colour(self, dim: str, label: Any, labels: list[Any]) -> Any:
        if chosen := self._named.get(label if isinstance(label, str) else f"{label:g}"):
            return theme.ink(chosen)
        if len(labels) > max(4, len(self._listed)) and not isinstance(label, str):
            shades = mpl.colormaps[mpl.rcParams["image.cmap"]]
            return shades(0.9 * labels.index(label) / (len(labels) - 1))
        is_method = label in style.METHODS and not self._listed
        taken = [*self._colours.values(), *map(theme.ink, self._named.values())]
        own = [self._order[style.METHODS.index(label)]] if is_method else []
        for colour in [*own, *self._order]:
            if colour not in taken:
                return colour
        raise InputError(f"{dim} has more values than the {len(self._order)} colours: {ADVICE}")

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
