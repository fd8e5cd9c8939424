"""Measuring text in inches, and making it fit."""

import re
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

# A word, in which a formula counts as one letter.
WORD = re.compile(r"(?:\$[^$]*\$|\S)+")
MARKUP = re.compile(r"\\[a-zA-Z]+")
# No letter is much wider than this on average, in units of the type's size.
WIDEST_LETTER = 0.7
# The height of a line, and matplotlib's setting that keeps lines within it.
LINE, SPACING = 1.2, 1.05


def inches(size: float | str) -> float:
    """A size of type, such as 10 or "large"."""
    return FontProperties(size=size).get_size_in_points() / 72


class Ruler:
    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self.width = cache(self._width)

    def _width(self, text: str, size: float | str) -> float:
        probe = Text(text=text, size=size, figure=self._figure)
        return probe.get_window_extent().width / self._figure.dpi

    def rough_width(self, number: str, size: float | str) -> float:
        """That of a tick's number. Typesetting each would take a tenth of the figure's time."""
        base, _, power = re.sub("[${}]", "", MARKUP.sub("x", number)).partition("^")
        return (len(base) - base.count(".") / 2 + 0.75 * len(power)) * self.width("0" * 8, size) / 8

    def fits(self, text: str, size: float | str, room: float) -> bool:
        is_short = len(MARKUP.sub("x", text)) * WIDEST_LETTER * inches(size) <= room
        return is_short or self.width(text, size) <= room

    def wrapped(self, text: str, size: float | str, room: float) -> str:
        """Broken between words, and never inside a formula."""
        if self.fits(text, size, room):
            return text
        lines: list[str] = []
        for written in text.split("\n"):
            first, *words = WORD.findall(written) or [""]
            lines.append(first)
            for word in words:
                if self.fits(longer := f"{lines[-1]} {word}", size, room):
                    lines[-1] = longer
                else:
                    lines.append(word)
        return "\n".join(lines)

    def fit(self, label: Text, room: float) -> float:
        """Wrap a label, and shrink it if a word is still too long. Gives its height."""
        size = float(label.get_fontsize())
        label.set_text(text := self.wrapped(label.get_text(), size, room))
        if not self.fits(text, size, room):
            label.set_fontsize(size := size * room / self.width(text, size))
        line = LINE * inches(size) * bool(text)
        if "\n" not in text and "$" not in text:  # only a formula can be taller than its line
            return line
        probe = Text(text=text, size=size, figure=self._figure)
        for one in (label, probe) if "\n" in text else ():
            one.set_linespacing(SPACING)
        return max(probe.get_window_extent().height / self._figure.dpi, line)
