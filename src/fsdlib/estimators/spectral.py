"""Spectral methods (Shang, Definition 17): beta = phi_t(X'X/n) X'y/n."""

from __future__ import annotations

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from fsdlib.components import Grid, component
from fsdlib.core.arrays import Array, labels_for, real_array, tuning_grid
from fsdlib.core.gives import Gives
from fsdlib.core.linalg import Factorization, factorize, refine_least_squares
from fsdlib.core.shifted import ridge_by_cholesky
from fsdlib.estimators.stored import COEF, knows_its_noise, stored
from fsdlib.filters import Filters, as_filters, filter_labels, is_ridge, is_several
from fsdlib.problems.base import Draw, Problem

PATH = COEF.along("filter? t coordinate")
MOMENTS = Gives(
    "filter? t coordinate",
    coef="mean coefficient over the noise",
    coef_variance="variance of the coefficient over the noise",
)


def spectral_path(X: ArrayLike, y: ArrayLike, filter: Filters = "ridge", *, t: Grid) -> Array:
    """Fit ridge, gradient descent or another spectral method at each t, from one factorisation.

    The estimate is `phi_t(X'X/n) X'y/n`, with no intercept (Shang, Definition 17). Ridge minimises
    `|y - Xb|^2/n + |b|^2/t`. For every filter, t = inf is minimum-norm least squares.

    Parameters
    ----------
    X : array of shape (n, p)
        The design.
    y : array of shape (n,) or (n, targets)
        The labels.
    filter : str, Filter or callable, or a list of them
        The spectral method: a name such as "ridge" or "gradient_flow", or a function `phi(x, t)`.
        `Filter` lists the names.
    t : float or array of shape (T,)
        The tuning parameter, which is positive: the time of a gradient method, and one over ridge's
        penalty.

    Returns
    -------
    ndarray of shape (T, p)
        The coefficients. A list of filters adds a first axis, and several targets add one before
        the last.

    Examples
    --------
    >>> X, y = [[1.0], [1.0]], [2.0, 6.0]
    >>> fsd.spectral_path(X, y, "ridge", t=[1, 3, np.inf]).round(6).tolist()
    [[2.0], [3.0], [4.0]]
    """
    X, t = real_array("X", X, ndim=2), tuning_grid(t)
    y = labels_for(X, y, ndim=(1, 2))
    if is_ridge(filter) and (path := ridge_by_cholesky(X, y, t)) is not None:
        return path[None] if is_several(filter) else path
    factors = factorize(X, t.max())
    path = filtered(factors, y, gain_table(factors, filter, t))
    if np.isinf(t).any():
        path[:, np.isinf(t)] = refine_least_squares(X, y.T, factors, path[0, t.argmax()])
    return path if is_several(filter) else path[0]


def gain_table(factors: Factorization, filter: Filters, t: Array) -> Array:
    """phi_t at the sample's eigenvalues, shape (filters, len(t), rank)."""
    ready = (one.for_spectrum(factors.top) for one in as_filters(filter).values())
    return np.stack([one.gains(factors.eigenvalues, t) for one in ready])


def filtered(factors: Factorization, y: Array, gains: Array) -> Array:
    """The coefficients that a table of gains makes of the labels."""
    return factors.synthesise(
        (gains if y.ndim == 1 else gains[..., None, :]) * factors.analyse(y.T)
    )


@component("fit", gives=PATH, rotation_invariant=True)
def spectral(X: Array, y: Array, filter: Filters = "ridge", *, t: Grid) -> xr.Dataset:
    """Spectral methods along a grid of t."""
    axes = {"filter": filter_labels(filter), "t": tuning_grid(t)}
    return stored(PATH, axes, coef=spectral_path(X, y, filter, t=t))


@component("fit", gives=MOMENTS, rotation_invariant=True, precheck=knows_its_noise)
def spectral_moments(
    problem: Problem, draw: Draw, filter: Filters = "ridge", *, t: Grid
) -> xr.Dataset:
    """Spectral methods with the noise averaged out: each coefficient's mean and variance given X.

    The risk that follows is exact over the noise, so few replicates are needed.
    """
    t = tuning_grid(t)
    factors = factorize(draw.X, t.max())
    gains = gain_table(factors, filter, t)
    return stored(
        MOMENTS,
        {"filter": filter_labels(filter), "t": t},
        coef=filtered(factors, draw.y - draw.known_noise(), gains),
        coef_variance=problem.modes.noise_std**2 * factors.noise_variances(gains),
    )
