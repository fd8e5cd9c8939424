"""The errors that fsdlib raises on purpose."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class FsdError(Exception):
    """An error whose message is all a user needs, so commands print it without a traceback."""


class InputError(FsdError, ValueError):
    """Bad input. It is a `ValueError` whose message names the argument and the cause.

    Examples
    --------
    >>> fsd.Spectrum([1, -2])
    Traceback (most recent call last):
    fsdlib.errors.InputError: spectrum has the negative variance -2
    """


class InfeasibleError(InputError):
    """The estimator does not exist, as when data cannot be interpolated. It is an `InputError`.

    Examples
    --------
    >>> try:
    ...     fsd.max_margin([[1.0], [1.0]], y=[1, -1])
    ... except fsd.InfeasibleError:
    ...     print("not separable")
    not separable
    """


class ConfigError(InputError):
    """A bad config file. The message names the file, the key and the cause."""


class ConvergenceError(FsdError, RuntimeError):
    """A numerical method could not certify its answer. It is a `RuntimeError`.

    Examples
    --------
    >>> fsd.train_network([[1.0], [2.0]], [1.0, 2.0], step=50)
    Traceback (most recent call last):
    fsdlib.errors.ConvergenceError: gradient descent diverged: lower step from 50, or scale X and y
    """


class ArtifactError(FsdError):
    """A stored result is missing, damaged, out of date or cannot be written."""


class UnknownName(InputError):
    """No stage of an experiment gives this variable."""

    def __init__(self, name: str, known: Iterable[str]) -> None:
        self.name, self.known = name, list(known)
        super().__init__(f"no stage gives the variable '{name}': {choices(name, self.known)}")


def error_text(message: object) -> str:
    return "\n".join(f"error: {line}" for line in str(message).splitlines())


def one_of(name: str, value: object, known: Collection[str]) -> str:
    """The value of the argument `name`, if it is among these."""
    if not isinstance(value, str) or value not in known:
        raise InputError(f"{name} '{value}' is unknown: {choices(value, known)}")
    return value


def choices(name: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    names = sorted(map(str, known))
    close = [one for one in names if one.casefold() == str(name).casefold()]
    close += get_close_matches(str(name), names, n=1, cutoff=0.7)
    close += [one for one in names if name in one.split("_")]
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names) or 'none'}"
