"""Mistakes in a config file: each under its key, and all of a file's at once."""

import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fsdlib.core.cells import cell_text
from fsdlib.errors import ConfigError, FsdError, InputError

MOST_SHOWN = 30
INHERITED = " (taken from the "


class Mistake(InputError):
    """One or more causes, by dotted key. `under` lengthens the keys on the way up."""

    def __init__(
        self, key: str = "", cause: str = "", more: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.found = [(key, cause)] * bool(cause) + list(more)
        super().__init__("\n".join(self.lines()))

    def lines(self) -> list[str]:
        return [f"{key}: {cause}" if key else cause for key, cause in self.found]


@contextmanager
def under(*key: object, note: str = "") -> Iterator[None]:
    """Place any error that was raised on purpose below this key."""
    try:
        yield
    except FsdError as error:
        found = error.found if isinstance(error, Mistake) else [("", str(error))]
        placed = [(".".join(filter(None, [*map(str, key), at])), why + note) for at, why in found]
        raise Mistake(more=placed) from None


@contextmanager
def foreign_code() -> Iterator[None]:
    """Whatever a user's code raises while planning is a mistake of the file that names it."""
    try:
        yield
    except FsdError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(foreign_text(error)) from None


def foreign_text(error: BaseException) -> str:
    """An error that fsdlib did not raise on purpose, with the line of the user's that led to it."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [one for one in frames if not any(x in one.filename for x in _NOT_THEIRS)]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


_NOT_THEIRS = ("site-packages", "/fsdlib/", "/lib/python", "<")


class Mistakes:
    """Gathers mistakes, so that one does not hide the next."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, str], tuple[str, dict[str, Any]]] = {}
        self.count = 0

    @contextmanager
    def under(self, *key: object, cell: Mapping[str, Any] | None = None) -> Iterator[None]:
        """Note a mistake and go on. Cells of a sweep that share it are named by what they share."""
        try:
            with under(*key):
                yield
        except Mistake as mistake:
            self.count += 1
            for at, cause in mistake.found:
                self._note(at, cause, dict(cell or {}))

    def _note(self, key: str, cause: str, labels: dict[str, Any]) -> None:
        own, inherited, _ = cause.partition(INHERITED)
        if inherited and any(known == own for known, _ in self.found.values()):
            return
        kind = key, "".join(filter(str.isalpha, cause))
        first, shared = self.found.setdefault(kind, (cause, labels))
        if first == cause:
            self.found[kind] = cause, {a: at for a, at in shared.items() if labels.get(a, at) == at}

    def raise_any(self) -> None:
        if self.found:
            raise Mistake(
                more=[
                    (key, cause + f" (in the sweep at {cell_text(labels)})" * bool(labels))
                    for (key, _), (cause, labels) in self.found.items()
                ]
            )


@contextmanager
def in_file(name: object) -> Iterator[None]:
    try:
        with under():
            yield
    except Mistake as mistake:
        lines = [f"{name}: {line}" for line in mistake.lines()]
        hidden = [f"{name}: and {len(lines) - MOST_SHOWN:,} more"] * (len(lines) > MOST_SHOWN)
        raise ConfigError("\n".join(lines[:MOST_SHOWN] + hidden)) from None
