"""Any problem, seen through a set of features."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.core.arrays import EPS, Array, finite_array, whole
from fsdlib.core.labelled import variable
from fsdlib.core.linalg import factorize
from fsdlib.errors import InputError
from fsdlib.problems.base import Draw, Problem
from fsdlib.problems.linear_model import LinearModel

POINTS_AT_ONCE = 2000


def points_for(width: int) -> int:
    """How many fresh points estimate the covariance of this many features."""
    return max(20_000, 20 * width)


class ConjugateKernelProblem(LinearModel):
    """Linear regression on features of a problem's inputs, such as a network's hidden layer.

    The features' second moment Sigma and the best coefficients are estimated from fresh draws of
    the problem, so risks carry a relative error of order `1/sqrt(points)`.

    Parameters
    ----------
    problem : Problem
        It gives the inputs and the labels, and must know its noise.
    features : callable
        From inputs of shape (n, d) to features of shape (n, p), such as `network.features`.
    points : int
        The number of fresh draws, at least 10 p.
    seed : int or Generator
        Anything that `numpy.random.default_rng` takes.

    Attributes
    ----------
    coef : ndarray of shape (p,)
        The oracle: the best linear predictor on the features.
    residual : float
        Its squared L2 distance to the target f*.

    Examples
    --------
    >>> task = fsd.SingleIndexProblem(d=1, target=[0, 0, 2**0.5])  # x^2 - 1
    >>> problem = fsd.ConjugateKernelProblem(task, lambda X: X ** [0, 2])
    >>> problem.coef.round(6).tolist(), round(problem.residual, 6)
    ([-1.0, 1.0], 0.0)
    """

    def __init__(
        self,
        problem: Problem,
        features: Callable[[Array], Array],
        points: int = 20_000,
        seed: Any = 0,
    ) -> None:
        self.source, self.features = problem, features
        rng, points = np.random.default_rng(seed), whole("points", points)
        moments: Any = 0.0
        noise_energy = 0.0
        for start in range(0, points, POINTS_AT_ONCE):
            draw = self.draw(min(POINTS_AT_ONCE, points - start), rng)
            if draw.noise is None or draw.compressed:
                raise InputError("problem must know its noise, and have no Bartlett tail")
            if points < 10 * draw.X.shape[1]:
                raise InputError(f"points must be at least {10 * draw.X.shape[1]}, ten a feature")
            joined = np.column_stack([draw.X, draw.y - draw.noise])
            moments += joined.T @ joined / points
            noise_energy += float(draw.noise @ draw.noise) / points
        self.p = len(moments) - 1
        self.noise_std = getattr(problem, "noise_std", noise_energy**0.5)
        # Rounding is told from a real direction on the correlations, which have no units.
        sizes = np.sqrt(moments.diagonal()[:-1])
        units = np.where(sizes > 0, sizes, 1)
        values, vectors = np.linalg.eigh(moments[:-1, :-1] / units / units[:, None])
        if not (real := values > 100 * EPS * self.p * values[-1]).any():
            raise InputError("features are all 0")
        lengths, vectors = np.sqrt(values[real]), vectors[:, real]
        self._factor = sizes[:, None] * vectors * lengths
        target = moments[-1, :-1] / units @ vectors / lengths
        factors = factorize(self._factor.T, np.inf)
        self.eigen, self.coef = factors.eigensystem(), factors.interpolate(target)
        self.residual = max(float(moments[-1, -1] - target @ target), 0.0)

    def __repr__(self) -> str:
        return f"ConjugateKernelProblem({self.source}, p={self.p})"

    def root(self, vectors: Array) -> Array:
        return vectors @ self._factor

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        draw = self.source.draw(n, rng)
        X = finite_array("features", self.features(draw.X), ndim=2)
        return Draw(X, draw.y, draw.noise, draw.compressed)

    def describe(self) -> xr.Dataset:
        distance = variable(self.residual, "squared distance from f* to the span of the features")
        return self.modes.describe().assign(approximation_risk=distance)
