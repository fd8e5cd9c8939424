"""What the built-in methods share."""

import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np

from fsdlib.core.arrays import finite_array
from fsdlib.errors import InputError
from fsdlib.prediction.interface import Method


def solver(name: str) -> Callable[..., Any]:
    """A function of `fsdlib.estimators`, as "module:function".

    It is not imported, since keys hash imports and a prediction does not depend on the solver.
    """
    return pkgutil.resolve_name(f"fsdlib.estimators.{name}")


def settle(method: Method, valid: Callable[[float], object]) -> None:
    """Check each value of the parameter, and keep them as a number or a hashable tuple."""
    if method.setting is None:
        return
    given = finite_array(method.parameter, method.setting, ndim=(0, 1))
    for value in given.flat:
        valid(value)
    if len(np.unique(given)) < given.size:
        raise InputError(f"{method.parameter} must list each value once, got {given.tolist()}")
    object.__setattr__(
        method, method.parameter, tuple(given.tolist()) if given.ndim else float(given)
    )
