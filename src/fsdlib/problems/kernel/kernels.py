"""Inner-product kernels: functions of the cosine u of two points, and their eigenvalues."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import binom, gammaln

from fsdlib.components import Count, NonNegative, Part, Positive, component
from fsdlib.core.arrays import Array, finite_array, positive, whole
from fsdlib.errors import InputError, one_of
from fsdlib.problems.kernel.domains import SPHERE_DEGREES, Domain, Sphere

MIN_BANDWIDTH = 0.02


class InnerProductKernel(ABC):
    @abstractmethod
    def profile(self, u: Array, domain: Domain) -> Array:
        """The kernel at these cosines."""

    @abstractmethod
    def masses(self, domain: Domain) -> Array:
        """The sum of the eigenvalues of each degree."""


def _series_masses(coefficients: Array, domain: Domain) -> Array:
    """The masses of sum_j coefficients[j] u^j, by Horner's rule."""
    masses = np.zeros(len(domain.up))
    for coefficient in coefficients[::-1]:
        masses = domain.times_u(masses)
        masses[0] += coefficient
    return masses


@component("kernel", "polynomial")
@dataclass(frozen=True)
class PolynomialKernel(InnerProductKernel):
    """The polynomial kernel, for an `InnerProductProblem`.

    It is `((u + offset) / (1 + offset))^degree` for two points of cosine u, so `K(x, x) = 1`.

    Parameters
    ----------
    degree : int
        The power, up to 500.
    offset : float
        At least 0. A larger one gives more weight to the low degrees.

    Examples
    --------
    >>> problem = fsd.InnerProductProblem("sphere", 3, fsd.PolynomialKernel(2), target=[1])
    >>> problem.matrix(np.eye(3))[0].round(6).tolist()
    [1.0, 0.25, 0.25]
    """

    degree: Count = 3
    offset: NonNegative = 1.0

    def __post_init__(self) -> None:
        positive("offset", self.offset, or_zero=True)
        if whole("degree", self.degree) > SPHERE_DEGREES:
            raise InputError(f"degree must be at most {SPHERE_DEGREES}, got {self.degree}")

    def profile(self, u: Array, domain: Domain) -> Array:
        return ((u + self.offset) / (1 + self.offset)) ** self.degree

    def masses(self, domain: Domain) -> Array:
        j, slope = np.arange(self.degree + 1), 1 / (1 + self.offset)
        series = binom(self.degree, j) * slope**j * (self.offset * slope) ** (self.degree - j)
        return _series_masses(series, domain)


@component("kernel", "gaussian")
@dataclass(frozen=True)
class GaussianKernel(InnerProductKernel):
    """The Gaussian kernel, for an `InnerProductProblem`.

    It is `exp(-|x - y|^2 / (2 bandwidth^2))`, for points scaled to norm 1.

    Parameters
    ----------
    bandwidth : float
        The length scale, at least 0.02.

    Examples
    --------
    >>> problem = fsd.InnerProductProblem("sphere", 3, fsd.GaussianKernel(1), target=[1])
    >>> problem.matrix(np.eye(3))[0].round(3).tolist()
    [1.0, 0.368, 0.368]
    """

    bandwidth: Positive = 1.0

    def __post_init__(self) -> None:
        if positive("bandwidth", self.bandwidth) < MIN_BANDWIDTH:
            raise InputError(f"bandwidth must be at least {MIN_BANDWIDTH}, got {self.bandwidth}")

    def profile(self, u: Array, domain: Domain) -> Array:
        return np.exp((u - 1) / self.bandwidth**2)

    def masses(self, domain: Domain) -> Array:
        rate = self.bandwidth**-2
        j = np.arange(rate + 15 * rate**0.5 + 60)
        return _series_masses(np.exp(j * np.log(rate) - rate - gammaln(j + 1)), domain)


@component("kernel", "ntk")
@dataclass(frozen=True)
class NeuralTangentKernel(InnerProductKernel):
    """The neural tangent kernel of a two-layer ReLU network, for an `InnerProductProblem`.

    The network has no biases. For two points of cosine u, and scaled to `K(x, x) = 1`::

        K = u (1 - arccos(u)/pi) + sqrt(1 - u^2)/(2 pi)

    Its odd part is linear, so the odd degrees from 3 up are outside its RKHS.

    Examples
    --------
    >>> kernel = fsd.NeuralTangentKernel()
    >>> fsd.InnerProductProblem("sphere", 5, kernel, target=[0, 1, 1, 0.5]).modes.residual
    0.25
    """

    def profile(self, u: Array, domain: Domain) -> Array:
        return u * (1 - np.arccos(u) / np.pi) + np.sqrt((1 - u) * (1 + u)) / (2 * np.pi)

    def masses(self, domain: Domain) -> Array:
        return self._on_sphere(domain) if isinstance(domain, Sphere) else self._on_cube(domain)

    def _on_cube(self, domain: Domain) -> Array:
        # The series converges slowly, but on the cube all high even powers of u are one function.
        j = np.arange(10 * domain.d + 10)
        central = np.cumprod(np.append(1.0, (2 * j + 1) / (2 * j + 2)))[:-1]
        series = np.zeros(2 * len(j) + 3)
        series[:2] = 1 / (2 * np.pi), 1 / 2
        series[2:-1:2] = central * (1 / (2 * j + 1) - 1 / (4 * j + 4)) / np.pi
        series[-1] = 1 - series.sum()
        return _series_masses(series, domain)

    def _on_sphere(self, domain: Sphere) -> Array:
        # K = u E[step step] + d E[relu relu] over a uniform unit weight. By Funk and Hecke, each
        # mean has as eigenvalues the squares of its activation's Gegenbauer coefficients.
        d, degree = domain.d, np.arange(len(domain.up) - 1.0)
        log_count = gammaln(degree + d - 2) - gammaln(degree + 1) - gammaln(d - 1)
        log_count += np.log(2 * degree + d - 2)
        log_mean = gammaln(d / 2) - gammaln((d + 1) / 2) - np.log(4 * np.pi) / 2  # of relu(u)

        def log_at_zero(even: Array, dimension: int) -> Array:
            steps = np.log((even[:-1] + 1) / (even[:-1] + dimension - 1))
            return np.append(0.0, np.cumsum(steps))

        step, relu = np.zeros((2, len(domain.up)))
        step[0], relu[:2] = 1 / 4, (np.exp(2 * log_mean), 1 / (4 * d))
        odd = log_mean + log_at_zero(degree[1::2] - 1, d + 2)
        even = log_mean + log_at_zero(degree[2::2] - 2, d + 4) - np.log(d + 1)
        step[1:-1:2] = np.exp(log_count[1::2] + 2 * odd)
        relu[2:-1:2] = np.exp(log_count[2::2] + 2 * even)
        masses = domain.times_u(step) + d * relu
        masses[-2:] = 0  # the last listed degree lacks what comes down from the next
        masses[-1] = 1 - masses.sum()
        return masses


@component("kernel", "by_degree")
@dataclass(frozen=True)
class DegreeKernel(InnerProductKernel):
    """The kernel with a chosen trace on each degree, for an `InnerProductProblem`.

    The eigenfunctions of a degree share its trace evenly, and `K(x, x)` is the sum of the traces.

    Parameters
    ----------
    traces : list of float
        The sum of the eigenvalues of degree 0, 1, 2 and so on.

    Examples
    --------
    >>> kernel = fsd.DegreeKernel([1, 2])
    >>> problem = fsd.InnerProductProblem("hypercube", 10, kernel, target=[1])
    >>> problem.modes.variance.round(6).tolist()
    [1.0, 0.2]
    """

    traces: Sequence[float]

    def __post_init__(self) -> None:
        traces = finite_array("traces", self.traces, ndim=1)
        if traces.min() < 0 or traces.max() == 0:
            raise InputError(f"traces must be at least 0, and not all 0, got {self.traces}")

    def profile(self, u: Array, domain: Domain) -> Array:
        total = np.zeros_like(u)
        for trace, polynomial in zip(self.traces, domain.polynomials(u), strict=False):
            total += trace * polynomial
        return total

    def masses(self, domain: Domain) -> Array:
        room = len(domain.up) - len(self.traces)
        if room < 0:
            raise InputError(
                f"traces reaches degree {len(self.traces) - 1}, and the limit here is "
                f"{len(domain.up) - 1}"
            )
        return np.pad(np.array(self.traces, float), (0, room))


KERNELS = {"polynomial": PolynomialKernel, "gaussian": GaussianKernel, "ntk": NeuralTangentKernel}
KernelLike = Annotated[InnerProductKernel | str, Part("kernel")]


def as_kernel(kernel: KernelLike) -> InnerProductKernel:
    if isinstance(kernel, InnerProductKernel):
        return kernel
    return KERNELS[one_of("kernel", kernel, KERNELS)]()
