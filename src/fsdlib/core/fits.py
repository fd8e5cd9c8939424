"""What a certified fit returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fsdlib.core.arrays import Array


@dataclass(frozen=True)
class Fit:
    """Coefficients, and the relative duality `gap` that proves them optimal.

    A fit, or a list of fits, goes wherever coefficients do, as in `decompose(problem, fit, k=5)`.
    """

    coef: Array
    gap: float

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.coef, dtype, copy=copy)


@dataclass(frozen=True)
class Solution(Fit):
    """The least norm under linear constraints.

    `dual` holds their multipliers, `gap` is the relative distance from the norm of `coef` to the
    lower bound that they prove, and `residual` the relative miss of the constraints.
    """

    dual: Array
    residual: float


@dataclass(frozen=True)
class PenalizedFit(Fit):
    """`gap` bounds by what share of `objective` any other coefficients could do better."""

    objective: float
