"""What makes a plain function usable from an experiment's YAML file.

A component's signature is its schema: the pipeline validates the YAML arguments against the
annotations, and itself supplies the arguments named in `SUPPLIED`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from annotated_types import Ge, Gt, Lt
from numpy.typing import ArrayLike

Target = TypeVar("Target", bound=Callable[..., Any])

PER_DRAW = frozenset({"draw", "X", "y", "rng", "fit", "decomposition"})
SUPPLIED = {
    "fit": PER_DRAW - {"fit", "decomposition"} | {"problem", "n"},
    "decomposition": PER_DRAW - {"decomposition"} | {"problem", "n"},
    "bounds": PER_DRAW | {"problem", "n"},
    "check": frozenset({"results"}),
    "layer": frozenset({"canvas"}),
}


def component(
    kind: str, name: str | None = None, *, precheck: Callable[..., object] | None = None
) -> Callable[[Target], Target]:
    """Offer a function or class to YAML files as `use: <name>`; its own name by default.

    The catalogue reads `kind` and `name` from the source, so they must be literals. `precheck`
    runs before any job starts. It takes, by name, any of `problem`, `n` and the component's own
    arguments, and raises `InputError` if they do not go together.
    """

    def mark(target: Target) -> Target:
        if precheck:
            target.precheck = precheck  # type: ignore[attr-defined]
        return target

    return mark


@dataclass(frozen=True)
class Part:
    """Marks an argument that YAML gives as a component of this kind, or as a list of them."""

    kind: str
    many: bool = False


@dataclass(frozen=True)
class Written:
    """Marks an argument that YAML gives in a special form: a "grid" or a "file"."""

    form: str


Count = Annotated[int, Ge(1)]
Index = Annotated[int, Ge(0)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Fraction = Annotated[float, Gt(0), Lt(1)]
# A number, a list, or {from, to, points}: positive, or at least 0; inf is allowed.
Grid = Annotated[ArrayLike, Written("grid")]
GridFromZero = Annotated[ArrayLike, Written("grid from zero")]
# The path of a file whose bytes become part of the key.
InputFile = Annotated[str, Written("file")]
