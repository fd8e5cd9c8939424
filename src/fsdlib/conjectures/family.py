"""Which problems a search may try."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fsdlib.conjectures.recipe import MODELS, Level
from fsdlib.core.arrays import real_array, whole
from fsdlib.core.expressions import evaluate
from fsdlib.errors import InputError, choices, one_of

MOST_LEVELS = 12
Span = float | str | Sequence[float | str] | None


@dataclass(frozen=True)
class Family:
    """The problems among which `worst_case` looks: flat levels, a signal on each, and noise.

    A range is one value or a pair (least, most). Each value is a number or an expression in n,
    such as "n / 4". An end at 0 or inf is open: the search goes far towards it, and tries further
    if the worst problem lies there.

    Parameters
    ----------
    levels : int or list of dict
        The most levels that a spectrum has. A list gives exactly these levels, each with its own
        ranges for any of `variance`, `multiplicity` and `energy`.
    variance : range
        The eigenvalue of a level. It is at most 1 by default, as in Shang's Assumption 6.
    multiplicity : range
        The number of coordinates of a level.
    energy : range
        A level's part of the squared Sigma-norm of beta*, or of the squared separation of classes.
    noise_std : range
        The standard deviation of the noise. Classes have none.
    p : range
        The number of coordinates in all. The last level makes up any difference.
    model : {"linear", "gaussian_mixture", "logistic"}
        Whether a problem is a `Levels`, a `GaussianMixture` or a `LogisticProblem`.

    Examples
    --------
    Sparse signals, with Sigma = I:

    >>> support, rest = {"multiplicity": (1, "n / 20")}, {"energy": 0}
    >>> fsd.Family([support, rest], variance=1, p="5 * n").span("p", n=100)
    (500.0, 500.0)
    """

    levels: int | Sequence[Mapping[str, Span]] = 3
    variance: Span = (0, 1)
    multiplicity: Span = None
    energy: Span = None
    noise_std: Span = None
    p: Span = None
    model: str = "linear"

    def __post_init__(self) -> None:
        one_of("model", self.model, MODELS)
        if self.model != "linear" and self.noise_std is not None:
            raise InputError(f"a {self.model} problem has no noise_std")
        if not 1 <= len(self.own_ranges) <= MOST_LEVELS:
            raise InputError(f"a family has 1 to {MOST_LEVELS} levels, got {self.levels}")
        for level in self.own_ranges:
            _refuse_unknown("a level", level, Level._fields)

    @property
    def is_listed(self) -> bool:
        """Whether every level must be there."""
        return isinstance(self.levels, list | tuple)

    @property
    def own_ranges(self) -> list[Mapping[str, Span]]:
        """For each level, the ranges that replace the family's."""
        if isinstance(self.levels, list | tuple):
            return list(self.levels)
        return [{}] * min(whole("levels", self.levels), MOST_LEVELS + 1)

    def span(self, name: str, n: int, level: int | None = None) -> tuple[float, float]:
        """The ends of a range at this n."""
        own = {} if level is None else self.own_ranges[level]
        if (given := own.get(name, getattr(self, name))) is None:
            given = 0 if name == "noise_std" and self.model != "linear" else (0, np.inf)
        pair = [given, given] if np.ndim(given) == 0 else list(given)  # type: ignore[arg-type]
        if len(pair) != 2:
            raise InputError(f"{name} must be one value or a pair (least, most), got {given}")
        low, high = (_worked_out(name, end, n) for end in pair)
        if counts := name in ("multiplicity", "p"):
            low, high = max(np.round(low), 1), np.round(high)
        if not (0 <= low <= high and low < np.inf and (high or not (counts or name == "variance"))):
            raise InputError(f"{name} = {given} leaves no value that it can take at n = {n}")
        return float(low), float(high)


def as_family(family: Family | Mapping[str, Any] | None) -> Family:
    if isinstance(family, Family):
        return family
    keys = {} if family is None else family
    _refuse_unknown("a family", keys, [field.name for field in fields(Family)])
    return Family(**keys)


def _refuse_unknown(what: str, keys: Any, known: Sequence[str]) -> None:
    if not isinstance(keys, Mapping):
        raise InputError(f"{what} is given by keys among {', '.join(known)}, not by {keys!r:.60}")
    for key in keys:
        if key not in known:
            raise InputError(f"{what} has no key '{key}': {choices(key, known)}")


def _worked_out(name: str, end: Any, n: int) -> float:
    def lookup(word: str) -> float:
        if word not in (known := {"n": float(n), "inf": np.inf}):
            raise InputError(f"{name} may depend on n alone, and '{word}' is unknown")
        return known[word]

    if isinstance(end, str):
        end = evaluate(end, lookup, lambda ufunc, *operands: float(ufunc(*operands)))
    return float(real_array(name, end, ndim=0))
