"""A training sample, centred, scaled and factorised once for every filter and every t."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.linalg import (
    Factorization,
    factorize,
    factorize_kernel,
    refine_least_squares,
)
from fsdlib.core.shifted import ridge_by_cholesky
from fsdlib.core.standardise import Standardiser, drop_mean, restore_mean
from fsdlib.errors import InputError
from fsdlib.estimators.kernel import kernel_and_labels
from fsdlib.filters import Filter
from fsdlib.learners.similarity import Similarity


@dataclass(frozen=True)
class Preprocessing:
    """What is done to the rows before a filter sees them. All of it is learnt in training.

    The last `indicators` columns stand for categories, and are never scaled.
    """

    intercept: bool = True
    scale: bool = False
    kernel: Similarity | None = None
    indicators: int = 0

    def __post_init__(self) -> None:
        if self.scale and self.precomputed:
            raise InputError("scale needs features, and a precomputed kernel has none")

    @property
    def precomputed(self) -> bool:
        return self.kernel is not None and self.kernel.name == "precomputed"


class Embedding:
    """Rows as the coefficients see them: standardised, then compared with the training rows."""

    def __init__(self, X: Array, model: Preprocessing) -> None:
        self.kernel = model.kernel
        # Centring would change a kernel such as the polynomial one, so there it goes with scaling.
        linear = self.kernel is None or self.kernel.name == "linear"
        self.standardiser = None
        if linear or model.scale:
            self.standardiser = Standardiser(
                X, centre=model.intercept, scale=model.scale, indicators=model.indicators
            )
        needs_rows = self.kernel is not None and not model.precomputed
        self.training = self._standardised(X).copy() if needs_rows else np.empty((0, 0))

    def _standardised(self, rows: Array) -> Array:
        return self.standardiser(rows) if self.standardiser else rows

    def __call__(self, rows: Array) -> Array:
        rows = self._standardised(rows)
        return self.kernel.between(rows, self.training) if self.kernel else rows


class Training:
    """X of shape (n, p) and y of shape (n, targets), ready for any t up to `t_max`.

    The intercept is projected out, so it is never penalised, and it leaves no zero eigenvalue.
    """

    def __init__(self, X: Array, y: Array, model: Preprocessing, t_max: float = np.inf) -> None:
        self.X, self.y, self.model, self.n = X, y, model, len(X)
        self.embed = Embedding(X, model)
        self.label_mean = y.mean(axis=0) * model.intercept
        self.labels = y - self.label_mean
        self.room = self.n - model.intercept  # the dimension that is left for the labels
        design = self.embed(X)
        self.width = design.shape[1]
        self.offset: Array | float = 0.0
        if self.room == 0 or design.size == 0:
            left, right = np.empty((self.room, 0)), np.empty((0, design.shape[1]))
            self.factors = Factorization(np.empty(0), (left,), (right,), self.n)
        elif model.kernel:
            self.factors = self._factorize_kernel(kernel_and_labels(design, y)[0])
        else:
            # Tall designs are always factorised in full, for the sake of their label directions.
            t_max = t_max if self.room <= design.shape[1] else np.inf
            design = drop_mean(design, in_place=True) if model.intercept else design
            rounding = self.embed.standardiser.rounding if self.embed.standardiser else 0.0
            self.factors = self._over_all_rows(factorize(design, t_max, rounding))
        labels = drop_mean(self.labels) if model.intercept else self.labels
        self.weights = self.factors.analyse(labels.T)
        # Computed when first asked for, and then shared with the copies of `of_target`.
        self._directions = cache(partial(_directions, self.factors, model.intercept))

    def of_target(self, target: int) -> "Training":
        """The same factorisation, with only one of the targets."""
        one = copy(self)
        one.y, one.labels = self.y[:, [target]], self.labels[:, [target]]
        one.label_mean, one.weights = self.label_mean[[target]], self.weights[[target]]
        return one

    def _over_all_rows(self, factors: Factorization) -> Factorization:
        return replace(factors, eigenvalues=factors.eigenvalues * (self.room / self.n), n=self.n)

    def _factorize_kernel(self, K: Array) -> Factorization:
        if not self.model.intercept:
            return factorize_kernel(K)
        self.offset = K.mean(axis=0)
        centred = drop_mean(drop_mean(K - self.offset, in_place=True).T, in_place=True)
        factors = self._over_all_rows(factorize_kernel(centred))
        return replace(factors, right=(restore_mean(factors.left[0]).T,))

    def gains(self, filter: Filter, t: Array) -> Array:
        """phi_t at the sample's eigenvalues, shape (len(t), rank)."""
        return filter.for_spectrum(self.factors.top).gains(self.factors.eigenvalues, t)

    def coordinates(self, rows: Array) -> Array:
        """New rows along the sample's eigendirections, in the units of `weights`."""
        design = self.embed(rows)
        return self.factors.evaluate(design - self.offset if self.model.kernel else design)

    @property
    def directions(self) -> Array:
        """The unit eigenvectors of the centred Gram matrix, shape (n, rank)."""
        return self._directions()

    @property
    def components(self) -> Array:
        """The labels along `directions`, shape (targets, rank), without forming those."""
        return self.weights * self.n / self.factors.label_lengths()

    @cached_property
    def reach(self) -> Array:
        """The length of the fitted values that a unit weight on each direction gives."""
        return self.n * self.factors.eigenvalues / self.factors.label_lengths()

    def solution(self, filter: Filter, t: Array | float) -> tuple[Array, Array]:
        """The coefficients, shape (targets, p) or with a kernel (targets, n), and intercepts."""
        t = np.atleast_1d(t)  # one for all the targets, or one for each
        return self.restored(self.gains(filter, t) * self.weights, bool(np.isinf(t).all()))

    def restored(self, weights: Array, least_squares: bool = False) -> tuple[Array, Array]:
        """The same for any weights on the eigendirections, shape (targets, rank)."""
        coef = self.factors.synthesise(weights)
        standardiser = self.embed.standardiser
        if self.model.kernel or standardiser is None:
            return coef, self.label_mean - np.sum(coef * self.offset, axis=1)
        if least_squares and self.n > coef.shape[1] > 0:
            # Centring rounds the entries, so the residuals come from the columns as they were.
            X = self.X[:, standardiser.used] / standardiser.scales
            coef = refine_least_squares(X, self.y.T, self.factors, coef, self.model.intercept)
        coef, shift = standardiser.restore(coef)
        return coef, self.label_mean + shift


def ridge_alone(X: Array, y: Array, model: Preprocessing, t: float) -> tuple[Array, Array] | None:
    """What `Training.solution` gives for ridge without a kernel, if one Cholesky factor will do."""
    standardiser = Standardiser(X, centre=model.intercept, scale=model.scale)
    if not standardiser.used.any() or (t == np.inf and len(X) <= standardiser.used.sum()):
        return None
    mean = y.mean(axis=0) * model.intercept
    design = standardiser(X)
    if t == np.inf and model.intercept:  # no penalty then hides the rounding of a large mean
        design -= design.mean(axis=0)
    if (path := ridge_by_cholesky(design, y - mean, np.array([t]))) is None:
        return None
    coef, shift = standardiser.restore(path[0])
    return coef, mean + shift


def _directions(factors: Factorization, intercept: bool) -> Array:
    directions = factors.label_directions()
    return restore_mean(directions) if intercept else directions
