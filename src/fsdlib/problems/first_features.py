"""A misspecified model: the learner sees only the first m features of a linear problem."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Annotated

import numpy as np
import xarray as xr

from fsdlib.components import Count, Part, component
from fsdlib.core.arrays import Array, whole
from fsdlib.core.labelled import variable
from fsdlib.errors import InputError
from fsdlib.problems.base import Draw, require
from fsdlib.problems.correlated import CorrelatedProblem
from fsdlib.problems.covariances import Covariance, formable
from fsdlib.problems.laws import Gaussian
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.linear_model import LinearModel
from fsdlib.problems.modes import Modes
from fsdlib.problems.spectra import Spectrum

# A smaller share of the signal's energy is missed only through rounding.
ROUNDING = 1e-20


@component("problem", "first_features")
class FirstFeatures(LinearModel):
    """A linear problem, for a learner that sees only the first m columns of X.

    The energy that those columns miss acts as noise, and is part of every risk and of its share on
    V_Jc.

    Parameters
    ----------
    of : LinearModel
        It makes the labels, from all its features.
    m : int
        The number of features seen, from 1 to p.

    Attributes
    ----------
    residual : float
        The energy that `coef` misses.

    Examples
    --------
    >>> problem = fsd.CorrelatedProblem([[1, 0.5], [0.5, 1]], signal=[0, 2])
    >>> seen = fsd.FirstFeatures(problem, m=1)
    >>> seen.coef.round(6).tolist(), round(seen.residual, 6)
    ([1.0], 3.0)
    """

    def __init__(self, of: Annotated[LinearModel, Part("problem")], m: Count) -> None:
        self.source, self.p = require(of, LinearModel), whole("m", m)
        if self.p > of.p:
            raise InputError(f"m = {m}, but the problem has only p = {of.p} features")
        if self.p > of.unrotated_columns:
            raise InputError(f"m = {m} reaches the Bartlett tail: set bartlett to false")
        self._seen, missed = (
            _cut(of, self.p) if isinstance(of, LinearProblem) else _projected(of, self.p)
        )
        self.noise_std, self.residual = of.noise_std, of.residual + missed
        self._has_light_noise = of._has_light_noise
        # What is missed must be independent of what is seen, and not just uncorrelated with it.
        is_independent = isinstance(of, LinearProblem) or isinstance(of.design, Gaussian)
        self.design = of.design if is_independent else None

    def __repr__(self) -> str:
        return f"FirstFeatures({self.source}, m={self.p})"

    @cached_property
    def coef(self) -> Array:  # type: ignore[override]
        """The best linear predictor on the columns that are seen."""
        return self._seen.coef

    def root(self, vectors: Array) -> Array:
        return self._seen.root(vectors)

    def in_eigenbasis(self, vectors: Array) -> tuple[Array, Array]:
        return self._seen.in_eigenbasis(vectors)

    def from_eigenbasis(self, vectors: Array) -> Array:
        return self._seen.from_eigenbasis(vectors)

    def matrix_in_eigenbasis(self, symmetric: Array) -> Array:
        return self._seen.matrix_in_eigenbasis(symmetric)

    def column_variances(self, width: int) -> Array:
        raise InputError(
            "coef_variance leaves out the features that are not seen: fit with spectral instead"
        )

    def _as_seen(self, modes: Modes) -> Modes:
        return replace(modes, noise_std=self.noise_std, residual=self.residual, design=self.design)

    @cached_property
    def modes(self) -> Modes:
        """The spectrum of the columns that are seen, and the signal along it."""
        return self._as_seen(self._seen.modes)

    def coordinates(self) -> Modes:
        modes = self._as_seen(self._seen.coordinates())
        return modes if self._has_light_noise else replace(modes, design=None)

    def check_size(self, n: int) -> int:
        return self.source.check_size(n)

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        draw = self.source.draw(n, rng)
        return Draw(np.ascontiguousarray(draw.X[:, : self.p]), draw.y, draw.noise)

    def describe(self) -> xr.Dataset:
        missed = variable(self.residual, "energy of the target outside the features seen")
        return self.modes.describe().assign(approximation_risk=missed)


def _cut(problem: LinearProblem, m: int) -> tuple[LinearModel, float]:
    """Uncorrelated features keep their coefficients."""
    spectrum, beta = problem.spectrum, np.append(problem.leading_signal, 0)
    counts = spectrum.counts_within(m)
    _has_variance(spectrum.values[counts > 0])
    missed = spectrum.expanded(len(beta) - 1)[m:] @ beta[m:-1] ** 2
    return LinearProblem(
        Spectrum(spectrum.values[counts > 0], counts[counts > 0]), beta[:m]
    ), missed


def _projected(problem: LinearModel, m: int) -> tuple[LinearModel, float]:
    """Correlated features stand in for those that are not seen."""
    factor = problem.root(np.eye(formable("the covariance of the features seen", m), problem.p))
    target = problem.root(problem.true_coef(problem.p))
    _has_variance(factor)
    covariance = Covariance(factor @ factor.T)
    values, vectors = covariance.eigen
    coef = vectors @ (factor @ target @ vectors / np.where(values > 0, values, np.inf))
    missed = float(np.sum((target - coef @ factor) ** 2))
    is_real = m < problem.p and missed > ROUNDING * (target @ target)
    return CorrelatedProblem(covariance, coef), missed if is_real else 0.0


def _has_variance(seen: Array) -> None:
    if not seen.any():
        raise InputError("the first m features all have variance 0: raise m")
