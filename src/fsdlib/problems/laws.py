"""Laws of the entries of a design and of the noise. Each has mean 0 and variance 1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt

from fsdlib.components import Part, component
from fsdlib.core.arrays import Array, positive
from fsdlib.errors import InputError, one_of

Shape = int | tuple[int, ...]
Law = Callable[[np.random.Generator, Shape], Array]
LawLike = Annotated[Law | str, Part("law")]


@component("law", "gaussian")
@dataclass(frozen=True)
class Gaussian:
    """Standard normal entries."""

    def __call__(self, rng: np.random.Generator, shape: Shape) -> Array:
        return rng.standard_normal(shape)


@component("law", "rademacher")
@dataclass(frozen=True)
class Rademacher:
    """Random signs."""

    def __call__(self, rng: np.random.Generator, shape: Shape) -> Array:
        return 2.0 * rng.integers(2, size=shape, dtype=np.int8) - 1


@component("law", "student_t")
@dataclass(frozen=True)
class StudentT:
    """Student's t with `dof` degrees of freedom, scaled to variance 1."""

    dof: Annotated[float, Gt(2)] = 5.0

    def __post_init__(self) -> None:
        if not 2 < self.dof < np.inf:
            raise InputError(f"dof must be finite and above 2 to have a variance, got {self.dof}")

    def __call__(self, rng: np.random.Generator, shape: Shape) -> Array:
        return rng.standard_t(self.dof, shape) * np.sqrt(1 - 2 / self.dof)


@component("law", "none")
@dataclass(frozen=True)
class NoNoise:
    """Zeros: a noiseless problem."""

    def __call__(self, rng: np.random.Generator, shape: Shape) -> Array:
        return np.zeros(shape)


LAWS: dict[str, Law] = {
    "gaussian": Gaussian(),
    "rademacher": Rademacher(),
    "student_t": StudentT(),
    "none": NoNoise(),
}


def as_law(name: str, law: LawLike) -> Law:
    return law if callable(law) else LAWS[one_of(name, law, LAWS)]


def as_noise(law: LawLike, noise_std: float) -> tuple[Law, float]:
    """The law of the noise and its standard deviation, which is 0 for the law `none`."""
    law, noise_std = as_law("noise", law), positive("noise_std", noise_std, or_zero=True)
    return law, 0.0 if isinstance(law, NoNoise) else noise_std


def bartlett_factor(rng: np.random.Generator, n: int, m: int) -> Array:
    """A triangular n-by-n L such that LL' has the law of GG', for G standard normal n-by-m."""
    factor = np.zeros((n, n))
    factor[np.tri(n, k=-1, dtype=bool)] = rng.standard_normal(n * (n - 1) // 2)
    np.fill_diagonal(factor, np.sqrt(rng.chisquare(float(m) - np.arange(n))))
    return factor
