"""What a user can ask. The commands' options and Python's keywords have these names."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from fsdlib.errors import InputError, choices
from fsdlib.tables.cells import Layout

LISTS = ("drop", "one_hot", "filters", "na", "skip_row")


@dataclass(frozen=True)
class TableQuestion:
    target: str
    drop: Sequence[str] = ()
    one_hot: Sequence[str] = ()
    missing: Literal["refuse", "drop", "impute"] = "refuse"
    task: Literal["regression", "classification"] | None = None
    group: str | None = None
    order: str | None = None
    dates: Literal["day-first", "month-first"] | None = None
    scale: bool | None = None
    kernel: Literal["linear", "rbf", "laplacian", "polynomial"] = "linear"
    gamma: float | None = None
    degree: int = 3
    filters: Sequence[str] = ()
    folds: int | None = Field(None, ge=3, le=30)
    seed: int = Field(0, ge=0)
    target_rmse: float | None = Field(None, gt=0)


@dataclass(frozen=True)
class NewRows:
    missing: Literal["refuse", "impute"] = "refuse"
    unseen: Literal["refuse", "average"] = "refuse"


@dataclass(frozen=True)
class SpectrumQuestion:
    n: int
    noise_std: float
    target_risk: float | None = None
    signal_energy: float | None = None
    smoothness: float | None = None
    filters: Sequence[str] = ()
    columns: str | None = None
    drop: Sequence[str] = ()


def sorted_into(kind: type, options: dict[str, Any]) -> tuple[Any, Layout]:
    """The keywords as a question of this kind and the file's layout. None means the default."""
    owners = {field.name: owner for owner in (Layout, kind) for field in fields(owner)}
    given: dict[type, dict[str, Any]] = {kind: {}, Layout: {}}
    for name, value in options.items():
        if name not in owners:
            raise InputError(f"there is no option '{name}': {choices(name, owners)}")
        if value is not None:
            lone = name in LISTS and isinstance(value, str | int)
            given[owners[name]][name] = [value] if lone else value
    try:
        question: Any = TypeAdapter(kind).validate_python(given[kind])
        return question, TypeAdapter(Layout).validate_python(given[Layout])
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}, got {first['input']!r}") from None
