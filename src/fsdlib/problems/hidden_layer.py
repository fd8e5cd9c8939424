"""A layer of nonlinear units: the random features of a problem, and the start of a network."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fsdlib.core.arrays import Array, finite_array, positive, whole
from fsdlib.errors import InputError, one_of

Activation = Literal["relu", "tanh"]
ACTIVATIONS = ("relu", "tanh")
BIAS_STD = 0.5


def activated(values: Array, activation: Activation) -> Array:
    """The activation, in place."""
    if activation == "relu":
        return np.maximum(values, 0, out=values)
    return np.tanh(values, out=values)


@dataclass(frozen=True)
class HiddenLayer:
    """x -> activation(<w_j, x> + b_j)/sqrt(m). Column j of `inner` is w_j followed by b_j."""

    inner: Array
    activation: Activation = "relu"

    def __post_init__(self) -> None:
        one_of("activation", self.activation, ACTIVATIONS)

    @classmethod
    def random(
        cls,
        rng: np.random.Generator,
        shape: tuple[int, int],
        weight_std: float,
        bias_std: float = BIAS_STD,
        activation: Activation = "relu",
    ) -> "HiddenLayer":
        """Independent normal weights, for `shape` = (inputs, units)."""
        scales = np.append(
            np.full(shape[0], weight_std), positive("bias_std", bias_std, or_zero=True)
        )
        inner = rng.standard_normal((len(scales), whole("width", shape[1]))) * scales[:, None]
        return cls(inner, activation)

    def __call__(self, X: ArrayLike) -> Array:
        X = finite_array("X", X, ndim=2)
        if X.shape[1] != len(self.inner) - 1:
            raise InputError(f"X has {X.shape[1]} columns, not {len(self.inner) - 1}")
        hidden = activated(X @ self.inner[:-1] + self.inner[-1], self.activation)
        hidden /= np.sqrt(self.inner.shape[1])
        return hidden
