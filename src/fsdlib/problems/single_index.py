"""A target that depends on one direction of a Gaussian input."""

from __future__ import annotations

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.special import factorial

from fsdlib.components import Count, NonNegative, component
from fsdlib.core.arrays import Array, finite_array, positive, whole
from fsdlib.core.labelled import dataset, variable
from fsdlib.problems.base import Draw, Problem
from fsdlib.problems.kernel.base import Target


@component("problem", "single_index")
class SingleIndexProblem(Problem):
    """Regression on Gaussian inputs, with a target that depends on the first coordinate alone.

    X is standard normal in R^d. With the Hermite polynomials He_l, the target is::

        f*(x) = sum_l target[l] He_l(x_1) / sqrt(l!)

    Parameters
    ----------
    d : int
        The dimension of the input.
    target : array of shape (degrees,)
        The coefficients of degrees 0, 1, 2 and so on. Their squares add up to the mean square of
        f*.
    noise_std : float
        The standard deviation of the Gaussian noise.

    Examples
    --------
    >>> problem = fsd.SingleIndexProblem(d=2, target=[0, 0, 2**0.5])  # x_1^2 - 1
    >>> problem.regression([[3, 7]]).round(6).tolist()
    [8.0]
    """

    def __init__(self, d: Count, target: Target, noise_std: NonNegative = 0.0) -> None:
        self.d, self.target = whole("d", d), finite_array("target", target, ndim=1).copy()
        self.noise_std = positive("noise_std", noise_std, or_zero=True)

    def __repr__(self) -> str:
        return f"SingleIndexProblem(d={self.d}, noise_std={self.noise_std:g})"

    def regression(self, X: ArrayLike) -> Array:
        """f* at each row of X."""
        series = self.target / np.sqrt(factorial(np.arange(len(self.target))))
        return np.polynomial.hermite_e.hermeval(finite_array("X", X, ndim=2)[:, 0], series)

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        X, noise = rng.standard_normal((n, self.d)), self.noise_std * rng.standard_normal(n)
        return Draw(X, self.regression(X) + noise, noise)

    def width(self, n: int) -> int:
        return self.d

    def describe(self) -> xr.Dataset:
        return dataset(
            {
                "noise_std": variable(self.noise_std, "standard deviation of the noise"),
                "null_risk": variable(np.sum(self.target**2), "risk of the estimate 0"),
            }
        )
