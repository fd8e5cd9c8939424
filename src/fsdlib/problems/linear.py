"""Linear regression y = X beta* + noise, written in the eigenbasis of Sigma."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np
import xarray as xr

from fsdlib.components import NonNegative, component
from fsdlib.core.arrays import Array, finite_array
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InputError
from fsdlib.problems.base import Draw
from fsdlib.problems.laws import (
    Gaussian,
    LawLike,
    NoNoise,
    Rademacher,
    as_law,
    as_noise,
    bartlett_factor,
)
from fsdlib.problems.linear_model import LinearModel
from fsdlib.problems.modes import Modes
from fsdlib.problems.signals import SignalLike
from fsdlib.problems.spectra import SpectrumLike, as_spectrum, listable


@component("problem", "linear")
class LinearProblem(LinearModel):
    """Linear regression whose features are independent, with given variances.

    It is `y = <X, beta*> + noise`, and X has the covariance `Sigma = diag(spectrum)`. The risk of
    an estimate b is the squared Sigma-norm of its error, `(b - beta*)' Sigma (b - beta*)`.

    Parameters
    ----------
    spectrum : array of shape (p,), or Spectrum
        The variances sigma_j.
    signal : array of shape (p,)
        The coefficients beta*. With a `Spectrum` it may stop early, and the rest is 0.
    noise_std : float
        The standard deviation of the noise.
    design : str or callable
        The law of X's entries before scaling, of variance 1: "gaussian", "rademacher", "student_t"
        (with 5 degrees of freedom), or a function `law(rng, shape)`.
    noise : str or callable
        The same for the noise, which may also be "none".
    bartlett : bool
        Whether a sample has the n columns of a Bartlett factor in place of the last level of the
        spectrum, so that its cost does not depend on p. The Gram matrix, the head coefficients and
        the risks of spectral methods and max margin keep their exact law; those of the LASSO and of
        l_q interpolants do not. Any signal in that level is rotated onto its first coordinate.

    Examples
    --------
    >>> spectrum = fsd.Spectrum([1, 1e-9], multiplicities=[3, 10**9])
    >>> problem = fsd.LinearProblem(spectrum, signal=[1, -1], noise_std=0.5, bartlett=True)
    >>> X, y = problem.sample(n=50, seed=0)
    >>> problem.p, X.shape
    (1000000003, (50, 53))
    """

    def __init__(
        self,
        spectrum: SpectrumLike,
        signal: SignalLike,
        noise_std: NonNegative = 0.0,
        design: LawLike = "gaussian",
        noise: LawLike = "gaussian",
        bartlett: bool = False,
    ) -> None:
        self.spectrum = as_spectrum(spectrum)
        self.p = self.spectrum.p
        self.design = self._entries = as_law("design", design)
        self.noise, self.noise_std = as_noise(noise, noise_std)
        self._has_light_noise = isinstance(self.noise, Gaussian | Rademacher) or not self.noise_std
        if isinstance(self.design, NoNoise):
            raise InputError("design cannot be 'none'")
        beta = finite_array("signal", signal(self.spectrum) if callable(signal) else signal, ndim=1)
        may_stop_early = callable(signal) or spectrum is self.spectrum
        if len(beta) > self.p or (len(beta) < self.p and not may_stop_early):
            raise InputError(f"signal has {len(beta)} coefficients but spectrum has {self.p}")
        self.leading_signal = np.trim_zeros(beta, "b").copy()
        self.bartlett = bartlett
        self.explicit_columns = self._set_tail_apart() if bartlett else self.p

    def _set_tail_apart(self) -> int:
        if not isinstance(self.design, Gaussian):
            raise InputError("bartlett needs a Gaussian design")
        if self.spectrum.values[-1] > self.spectrum.values.min():
            raise InputError("bartlett needs the last level of the spectrum to be the lowest")
        self.unrotated_columns = head = int(self.spectrum.multiplicities[:-1].sum())
        if len(self.leading_signal) <= head:
            return head
        in_tail = np.linalg.norm(self.leading_signal[head:])
        self.leading_signal = np.append(self.leading_signal[:head], in_tail)
        return head + 1

    def __repr__(self) -> str:
        return f"LinearProblem({self.spectrum}, noise_std={self.noise_std:g})"

    def width(self, n: int) -> int:
        return min(self.p, self.explicit_columns + n)

    @cached_property
    def coef(self) -> Array:  # type: ignore[override]
        """The signal beta*, with all its p coordinates."""
        return self.true_coef(listable("signal", self.p))

    def true_coef(self, width: int) -> Array:
        if width != self.p and not self.explicit_columns < width < self.p:
            raise InputError(f"coef has {width} coordinates but the problem has {self.p}")
        return np.concatenate([self.leading_signal, np.zeros(width - len(self.leading_signal))])

    def column_variances(self, width: int) -> Array:
        return self.spectrum.expanded(width)

    def columns(self, width: int | None = None) -> tuple[Array, Array]:
        """The variance and the true coefficient of each column of a design of this width."""
        width = self.p if width is None else width
        return self.column_variances(width), self.true_coef(width)

    def root(self, vectors: Array) -> Array:
        return vectors * np.sqrt(self.column_variances(vectors.shape[-1]))

    def in_eigenbasis(self, vectors: Array) -> tuple[Array, Array]:
        return self.column_variances(vectors.shape[-1]), vectors

    def from_eigenbasis(self, vectors: Array) -> Array:
        return vectors

    def matrix_in_eigenbasis(self, symmetric: Array) -> Array:
        return symmetric

    def draw(self, n: int, rng: np.random.Generator) -> Draw:
        variances, beta = self.columns(self.width(n))
        compressed = len(beta) < self.p
        X = self._entries(rng, (n, self.explicit_columns if compressed else self.p))
        if compressed:
            X = np.hstack([X, bartlett_factor(rng, n, self.p - self.explicit_columns)])
        X *= np.sqrt(variances)
        noise = self.noise_std * self.noise(rng, n)
        return Draw(X, X @ beta + noise, noise, compressed)

    @cached_property
    def modes(self) -> Modes:
        """The variances in decreasing order, and the signal along them."""
        # Each coordinate with signal is a group of its own; what is left of a level is one group.
        listed = len(self.leading_signal)
        left = self.spectrum.multiplicities - self.spectrum.counts_within(listed)
        sigma = self.spectrum.expanded(listed)
        variance = np.append(sigma, self.spectrum.values[left > 0])
        multiplicity = np.append(np.ones(listed), left[left > 0])
        energy = np.pad(sigma * self.leading_signal**2, (0, len(variance) - listed))
        return Modes(variance, multiplicity, energy, self.noise_std, design=self.design)

    def coordinates(self) -> Modes:
        if self.explicit_columns > self.unrotated_columns:
            raise InputError(
                "bartlett rotates the signal in the last level, which changes its l_q norm: set it "
                "to false, since a prediction draws nothing"
            )
        return self.modes if self._has_light_noise else replace(self.modes, design=None)

    def describe(self) -> xr.Dataset:
        beta = self.leading_signal if len(self.leading_signal) else np.zeros(1)
        signal = {"signal": variable(beta, "beta*, which is 0 past the last entry", "leading")}
        return self.modes.describe().merge(dataset(signal, leading=np.arange(1, len(beta) + 1)))
