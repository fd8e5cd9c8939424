"""A training sample, centred, scaled and factorised once for every filter and every t."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.core.linalg import Factorization, factorize, factorize_kernel, refine_least_squares
from fsdlib.core.standardise import Standardiser, drop_mean, restore_mean
from fsdlib.errors import InputError
from fsdlib.estimators.kernel import kernel_and_labels
from fsdlib.filters import Filter
from fsdlib.learners.similarity import Similarity


@dataclass(frozen=True)
class Preprocessing:
    """What is done to the rows before a filter sees them. All of it is learnt in training."""

    intercept: bool = True
    scale: bool = False
    kernel: Similarity | None = None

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
            self.standardiser = Standardiser(X, centre=model.intercept, scale=model.scale)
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
            self.factors = self._over_all_rows(factorize(design, t_max))
        labels = drop_mean(self.labels) if model.intercept else self.labels
        self.weights = self.factors.analyse(labels.T)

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

    @cached_property
    def directions(self) -> Array:
        """The unit eigenvectors of the centred Gram matrix, shape (n, rank)."""
        directions = self.factors.label_directions()
        return restore_mean(directions) if self.model.intercept else directions

    def solution(self, filter: Filter, t: float) -> tuple[Array, Array]:
        """The coefficients, shape (targets, p) or with a kernel (targets, n), and intercepts."""
        coef = self.factors.synthesise(self.gains(filter, np.array([t])) * self.weights)
        standardiser = self.embed.standardiser
        if self.model.kernel or standardiser is None:
            return coef, self.label_mean - np.sum(coef * self.offset, axis=1)
        if np.isinf(t) and self.n > coef.shape[1] > 0:
            # Centring rounds the entries, so the residuals come from the columns as they were.
            X = self.X[:, standardiser.used] / standardiser.scales
            coef = refine_least_squares(X, self.y.T, self.factors, coef, self.model.intercept)
        coef, shift = standardiser.restore(coef)
        return coef, self.label_mean + shift
