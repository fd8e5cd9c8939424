"""A two-layer network trained by gradient descent (Shang, Examples 6, 7 and 15)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import xarray as xr
from annotated_types import MinLen
from numpy.typing import ArrayLike

from fsdlib.components import Count, Index, NonNegative, Positive, component
from fsdlib.core.arrays import (
    Array,
    chunks,
    finite_array,
    labels_for,
    positive,
    whole,
)
from fsdlib.core.gives import Gives
from fsdlib.errors import ConvergenceError
from fsdlib.problems.hidden_layer import ACTIVATIONS, Activation, HiddenLayer, activated

NETWORKS = Gives("steps input unit", inner="weights and bias of a unit")
NETWORKS |= Gives("steps unit", outer="outer weight of a unit")
NETWORKS |= Gives(activation="0 for relu, 1 for tanh")


@dataclass(frozen=True)
class Network:
    """A neural network with one hidden layer, as `train_network` gives it.

    It has m units, in the mean-field scaling of Shang's Example 7::

        f(x) = (1/m) sum_j outer_j activation(<w_j, x> + b_j)

    Parameters
    ----------
    inner : ndarray of shape (d + 1, m)
        Column j is w_j followed by b_j.
    outer : ndarray of shape (m,)
        The weights of the units.
    activation : {"relu", "tanh"}
        The nonlinearity.

    Examples
    --------
    >>> half_abs = fsd.Network(inner=np.array([[1.0, -1.0], [0.0, 0.0]]), outer=np.ones(2))
    >>> half_abs.predict([[-3.0], [4.0]]).round(6).tolist()
    [1.5, 2.0]
    """

    inner: Array
    outer: Array
    activation: Activation = "relu"

    @property
    def coef(self) -> Array:
        """The network as a linear function of its `features`."""
        return self.outer / np.sqrt(len(self.outer))

    def features(self, X: ArrayLike) -> Array:
        """The hidden layer over sqrt(m): the feature map of the conjugate kernel."""
        return HiddenLayer(self.inner, self.activation)(X)

    def predict(self, X: ArrayLike) -> Array:
        """The network's value at each row of X."""
        return self.features(X) @ self.coef


def train_network(
    X: ArrayLike,
    y: ArrayLike,
    width: int = 100,
    steps: int = 2000,
    *,
    step: float = 0.2,
    weight_decay: float = 0.01,
    temperature: float = 0.0,
    activation: Activation = "relu",
    seed: Any = 0,
) -> Network:
    """Train a network with one hidden layer by full-batch gradient descent.

    With theta_j the weights `(w_j, b_j, outer_j)` of unit j in a `Network` f of width m, it
    descends::

        |y - f(X)|^2/(2n) + (weight_decay/(2m)) sum_j |theta_j|^2

    The steps have the size `step` times m, so that the dynamics have a limit as m grows. The
    defaults suit columns and labels of variance about 1.

    Parameters
    ----------
    X : array of shape (n, d)
        The inputs.
    y : array of shape (n,)
        The labels.
    width : int
        The number m of units.
    steps : int
        The number of steps. With 0 the network is the random start.
    step : float
        The learning rate.
    weight_decay : float
        The weight of the penalty.
    temperature : float
        Each step adds Langevin noise of variance `2 step temperature`. In the limit that is the
        entropy penalty of Shang's Example 15.
    activation : {"relu", "tanh"}
        The nonlinearity.
    seed : int or Generator
        Anything that `numpy.random.default_rng` takes.

    Returns
    -------
    Network
        The last iterate.

    Raises
    ------
    ConvergenceError
        If the descent diverges.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 50)[:, None]
    >>> network = fsd.train_network(X, np.abs(X[:, 0]), width=20, steps=500)
    >>> bool(np.mean((network.predict(X) - np.abs(X[:, 0])) ** 2) < 0.01)
    True
    """
    settings = step, weight_decay, temperature, activation
    return next(_training(X, y, width, [steps], *settings, np.random.default_rng(seed)))


def _training(
    X: ArrayLike,
    y: ArrayLike,
    width: int,
    stops: list[int],
    step: float,
    weight_decay: float,
    temperature: float,
    activation: Activation,
    rng: np.random.Generator,
) -> Iterator[Network]:
    """The network after each number of steps in `stops`, which must increase."""
    X = finite_array("X", X, ndim=2)
    y, width, step = labels_for(X, y), whole("width", width), positive("step", step)
    shrink = 1 - step * positive("weight_decay", weight_decay, or_zero=True)
    jitter = np.sqrt(2 * step * positive("temperature", temperature, or_zero=True))
    n, d = X.shape
    start = HiddenLayer.random(rng, (d, width), d**-0.5, activation=activation)
    weights = np.vstack([start.inner, rng.standard_normal(width)])
    padded = np.column_stack([X, np.ones(n)])
    # A block's hidden layer should stay in the cache, yet outweigh the gradient that it adds to.
    blocks = [
        (np.asfortranarray(padded[rows]), y[rows])
        for rows in chunks(n, width, least=max(4 * d, 16))
    ]
    done, limit = 0, None
    for stop in stops:
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(done, whole("steps", stop, least=0)):
                gradient, loss = _gradient(blocks, weights, activation)
                limit = limit or 1e6 * (loss + n * (1 + jitter**2))
                if not loss <= limit:
                    raise ConvergenceError(
                        f"gradient descent diverged: lower step from {step:g}, or scale X and y"
                    )
                gradient *= step / n
                weights *= shrink
                weights -= gradient
                if jitter:
                    weights += jitter * rng.standard_normal(weights.shape)
        done = stop
        yield Network(weights[:-1].copy(), weights[-1].copy(), activation)


def _gradient(
    blocks: list[tuple[Array, Array]], weights: Array, activation: Activation
) -> tuple[Array, float]:
    """m times the gradient of |y - f(X)|^2/2, and |y - f(X)|^2."""
    inner, outer = weights[:-1], weights[-1]
    gradient, loss = np.zeros_like(weights), 0.0
    for X, y in blocks:
        hidden = X @ inner
        if activation == "relu":
            hidden *= (slopes := (hidden > 0).view(np.uint8).astype(float))
        else:
            slopes = 1 - activated(hidden, activation) ** 2
        residual = hidden @ outer / len(outer) - y
        gradient[:-1] += (X.T * residual) @ slopes
        if activation != "relu":
            gradient[-1] += residual @ hidden
        loss += residual @ residual
    if activation == "relu":  # which is its slope times its input
        gradient[-1] = np.vecdot(gradient[:-1].T, inner.T)
    gradient[:-1] *= outer
    return gradient, loss


@component("fit", gives=NETWORKS, rotation_invariant=False)
def two_layer_network(
    X: Array,
    y: Array,
    rng: np.random.Generator,
    steps: Annotated[list[Index], MinLen(1)],
    width: Count = 100,
    step: Positive = 0.2,
    weight_decay: NonNegative = 0.01,
    temperature: NonNegative = 0.0,
    activation: Activation = "relu",
) -> xr.Dataset:
    """One run of gradient descent on a two-layer network, kept after each number of `steps`."""
    stops = sorted(set(steps))
    nets = list(_training(X, y, width, stops, step, weight_decay, temperature, activation, rng))
    inner, outer = [net.inner for net in nets], [net.outer for net in nets]
    return NETWORKS.dataset(
        {"steps": stops, "input": np.arange(X.shape[1] + 1) + 1, "unit": np.arange(width) + 1},
        inner=inner,
        outer=outer,
        activation=ACTIVATIONS.index(activation),
    )


def stored_networks(fit: xr.Dataset) -> Iterator[Network]:
    """The networks in a result of `two_layer_network`."""
    activation: Any = ACTIVATIONS[int(fit["activation"])]
    for inner, outer in zip(fit["inner"].values, fit["outer"].values, strict=True):
        yield Network(inner, outer, activation)
