"""What every problem offers to the later stages."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.core.arrays import Array, whole
from fsdlib.errors import InputError
from fsdlib.problems.modes import Modes

MAX_DESIGN_ENTRIES = 4_000_000_000


@dataclass(frozen=True)
class Draw:
    """One sample. `noise` is y minus the regression function, where that is known.

    `compressed` says that X holds a Bartlett factor in place of a flat tail, which only
    estimators that are invariant under rotations may use.
    """

    X: Array
    y: Array
    noise: Array | None = None
    compressed: bool = False


class Problem(ABC):
    """A population from which samples are drawn."""

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Draw: ...

    @abstractmethod
    def width(self, n: int) -> int:
        """The number of coefficients fitted to a sample of size n."""

    @abstractmethod
    def describe(self) -> xr.Dataset:
        """The population, as the problem stage stores it."""

    @property
    def modes(self) -> Modes:
        """Sigma's eigenvalues and the signal along them, which is all that the rates need."""
        raise InputError(f"problem: a {type(self).__name__} has no known spectrum")

    def check_size(self, n: int) -> int:
        n = whole("n", n)
        if n * self.width(n) > MAX_DESIGN_ENTRIES:
            raise InputError(
                f"n = {n:,} by {self.width(n):,} columns is {n * self.width(n) * 8e-9:,.0f} GB a "
                f"design, and the limit is {MAX_DESIGN_ENTRIES * 8e-9:.0f} GB; a flat Gaussian "
                "tail of any dimension fits with bartlett set to true"
            )
        return n

    def sample(self, n: int, seed: Any = None) -> tuple[Array, Array]:
        """Draw (X, y). `seed` is anything that `numpy.random.default_rng` takes."""
        draw = self.draw(self.check_size(n), np.random.default_rng(seed))
        return draw.X, draw.y
