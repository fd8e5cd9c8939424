"""A `Method` of the user's own as a fit of an experiment, so that it is written only once."""

import inspect
import typing
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.components import component
from fsdlib.core.arrays import Array
from fsdlib.estimators.stored import COEF, stored
from fsdlib.prediction.interface import Method


def as_fit(kind: type[Method], target: str) -> Callable[..., xr.Dataset]:
    """A fit whose arguments are the fields of this class, which `target` names."""
    gives = COEF.along(f"{kind.parameter}? *") if kind.parameter else COEF

    @component(
        "fit", gives=gives, method=target, rotation_invariant=kind.rotation_invariant is True
    )
    def fit(X: Array, y: Array, **settings: Any) -> xr.Dataset:
        method = kind(**settings)
        axes = method.axes if np.ndim(method.setting) else {}
        return stored(gives, axes, coef=np.asarray(method.fit(X, y), float))

    X, y, _ = inspect.signature(fit).parameters.values()
    fields = inspect.signature(kind).parameters.values()
    fit.__signature__ = inspect.Signature([X, y, *fields])  # type: ignore[attr-defined]
    fit.__annotations__ |= typing.get_type_hints(kind.__init__, include_extras=True)
    fit.__doc__ = kind.__doc__
    return fit
