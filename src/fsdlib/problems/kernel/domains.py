"""The hypercube and the sphere, where a kernel of the cosine u of two points is diagonal by degree.

The harmonics of degree l have the reproducing kernel multiplicity_l Q_l(u), with Q_l(1) = 1. A
kernel sum_l mass_l Q_l(u) thus has the eigenvalue mass_l / multiplicity_l, and the trace mass_l,
on degree l. The Q_l obey u Q_l = up_l Q_(l+1) + (1 - up_l) Q_(l-1).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from fsdlib.core.arrays import Array, whole
from fsdlib.errors import InputError

MAX_CUBE_DIMENSION = 1000
SPHERE_DEGREES = 500

Profile = Callable[[Array], Array]


class Domain(ABC):
    """A set of points with its uniform law."""

    d: int
    up: Array
    multiplicities: Array

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def check(self, name: str, X: Array) -> None:
        """Refuse rows that are not points of the domain."""

    @abstractmethod
    def harmonic(self, degree: int, X: Array) -> Array:
        """One harmonic of this degree and of norm 1, at each row of X."""

    @abstractmethod
    def kernel(self, profile: Profile) -> Callable[[Array, Array], Array]:
        """The function that gives profile(u) for each pair of rows of two arrays."""

    @abstractmethod
    def zonal_matrices(self, X: Array, Y: Array) -> Iterator[Array]:
        """Q_0, Q_1, ... for each pair of rows."""

    def polynomials(self, u: Array) -> Iterator[Array]:
        """Q_0(u), Q_1(u), ..."""
        before, current = np.zeros_like(u), np.ones_like(u)
        for up in self.up:
            yield current
            before, current = current, (u * current - (1 - up) * before) / up

    def times_u(self, masses: Array) -> Array:
        """The masses of u K from those of K. Nothing is subtracted, so tiny ones stay accurate."""
        moved = np.zeros_like(masses)
        moved[1:] = (masses * self.up)[:-1]
        moved[:-1] += (masses * (1 - self.up))[1:]
        moved[-1] += masses[-1] * self.up[-1]
        return moved


class Hypercube(Domain):
    """{-1, 1}^d. The harmonic of degree l is x_1 ... x_l, and Q_l is Krawtchouk's polynomial."""

    def __init__(self, d: int) -> None:
        self.d = whole("d", d)
        if self.d > MAX_CUBE_DIMENSION:
            raise InputError(f"d must be at most {MAX_CUBE_DIMENSION} on the hypercube, got {d}")
        self.up = 1 - np.arange(self.d + 1) / self.d
        self.multiplicities = np.array([math.comb(self.d, j) for j in range(self.d + 1)], float)
        self.cosines = 2 * self.up - 1  # at each Hamming distance

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.choice([-1.0, 1.0], (n, self.d))

    def check(self, name: str, X: Array) -> None:
        if (np.abs(X) != 1).any():
            raise InputError(f"{name} must have entries -1 and 1 on the hypercube")

    def harmonic(self, degree: int, X: Array) -> Array:
        return X[:, :degree].prod(axis=1)

    def kernel(self, profile: Profile) -> Callable[[Array, Array], Array]:
        values = profile(self.cosines)
        return lambda X, Y: values.take(self._distances(X, Y))

    def zonal_matrices(self, X: Array, Y: Array) -> Iterator[Array]:
        distances = self._distances(X, Y)
        return (row.take(distances) for row in self._table)

    def polynomials(self, u: Array) -> Iterator[Array]:
        distances = np.rint((1 - u) * self.d / 2).astype(np.intp)
        return (row.take(distances) for row in self._table)

    def _distances(self, X: Array, Y: Array) -> NDArray[np.intp]:
        return (self.d / 2 - (X / 2) @ Y.T).astype(np.intp)

    @cached_property
    def _table(self) -> Array:
        # The recurrence is unstable past degree d/2, where Q_(d-l) = (-1)^distance Q_l serves.
        low = np.array(list(islice(super().polynomials(self.cosines), self.d // 2 + 1)))
        high = low[: self.d + 1 - len(low)][::-1] * (-1.0) ** np.arange(self.d + 1)
        return np.vstack([low, high])


class Sphere(Domain):
    """Unit vectors of R^d. The harmonic is Re (x_1 + i x_2)^l, scaled, and Q_l is Gegenbauer's.

    The last entry of each array stands for all the degrees past `SPHERE_DEGREES`.
    """

    def __init__(self, d: int) -> None:
        self.d = d = whole("d", d, least=3)
        degrees = np.arange(SPHERE_DEGREES + 1)
        self.up = np.append((degrees + d - 2) / (2 * degrees + d - 2), 1.0)
        counts = (math.comb(j + d - 3, j) * (2 * j + d - 2) // (d - 2) for j in degrees.tolist())
        self.multiplicities = np.array(
            [*(c if c < 1e300 else np.inf for c in counts), np.inf], float
        )

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        X = rng.standard_normal((n, self.d))
        return X / np.linalg.norm(X, axis=1, keepdims=True)

    def check(self, name: str, X: Array) -> None:
        if (np.abs(np.vecdot(X, X) - 1) > 1e-9).any():
            raise InputError(f"{name} must have rows of norm 1 on the sphere")

    def harmonic(self, degree: int, X: Array) -> Array:
        if degree == 0:
            return np.ones(len(X))
        log_moment = gammaln(degree + 1) + gammaln(self.d / 2) - gammaln(degree + self.d / 2)
        scaled = (X[:, 0] + 1j * X[:, 1]) * np.exp(-log_moment / (2 * degree))
        return np.sqrt(2) * (scaled**degree).real

    def kernel(self, profile: Profile) -> Callable[[Array, Array], Array]:
        return lambda X, Y: profile(self._cosines(X, Y))

    def zonal_matrices(self, X: Array, Y: Array) -> Iterator[Array]:
        return self.polynomials(self._cosines(X, Y))

    def _cosines(self, X: Array, Y: Array) -> Array:
        # A kernel with a kink at u = 1 would turn a rounding error there into its square root.
        u = np.maximum(X @ Y.T, -1)
        u[u > 1 - 2e-15] = 1
        return u


DOMAINS: dict[str, Callable[[int], Domain]] = {"hypercube": Hypercube, "sphere": Sphere}
