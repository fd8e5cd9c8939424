"""Going through a panel's layers without drawing, to find its mistakes before any job runs."""

from collections.abc import Callable
from functools import cache

import matplotlib as mpl
from matplotlib.cbook import is_math_text
from matplotlib.mathtext import MathTextParser

from fsdlib.errors import InputError
from fsdlib.figures import style


class BlankAxes:
    """Takes every call that a layer makes, and draws nothing."""

    def get_xlim(self) -> tuple[float, float]:
        return 1.0, 2.0

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


@cache
def check_text(text: str) -> None:
    """Refuse a label that matplotlib would fail to typeset."""
    for line in filter(is_math_text, style.typeset(text).split("\n")):
        try:
            with mpl.rc_context(style.RC):
                MathTextParser("path").parse(line)
        except ValueError as error:
            cause = str(error).strip().rpartition("\n")[2].partition(": ")[2].partition("  (at")[0]
            raise InputError(f"matplotlib's mathtext cannot typeset {text}: {cause}") from None
