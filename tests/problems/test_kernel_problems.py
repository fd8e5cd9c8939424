"""Mercer decompositions against quadrature, enumeration and scipy's polynomials."""

import itertools
import math

import numpy as np
import pytest
from scipy.special import eval_gegenbauer

from fsdlib.errors import InputError
from fsdlib.problems.kernel.circle import SobolevProblem
from fsdlib.problems.kernel.inner_product import InnerProductProblem
from fsdlib.problems.kernel.kernels import (
    DegreeKernel,
    GaussianKernel,
    NeuralTangentKernel,
    PolynomialKernel,
)

KERNELS = [
    PolynomialKernel(4, 0.5),
    PolynomialKernel(3, 0),
    GaussianKernel(0.6),
    NeuralTangentKernel(),
    DegreeKernel([1, 0, 0.3, 0.01]),
]


def gauss(low, high, order=400):
    nodes, weights = np.polynomial.legendre.leggauss(order)
    return low + (high - low) * (nodes + 1) / 2, weights / 2


@pytest.mark.parametrize("order", [1, 2, 3, 8])
def test_circle_eigenvalues_are_the_fourier_coefficients_of_the_kernel(order):
    problem, (x, weights) = SobolevProblem([1.0], order), gauss(0, 1)
    profile = problem.matrix([0.0], x)[0]
    expected = (weights * profile) @ np.cos(2 * np.pi * np.outer(x, np.arange(30)))
    np.testing.assert_allclose(problem.eigenvalues[:30], expected, atol=1e-12)
    assert problem.modes.trace == pytest.approx(problem.matrix([0.3])[0, 0], rel=1e-13)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize("d", [3, 4, 11, 40])
def test_sphere_eigenvalues_agree_with_the_funk_hecke_integral(kernel, d):
    problem, (angle, weights) = InnerProductProblem("sphere", d, kernel, [1.0]), gauss(0, np.pi)
    points = np.pad(np.column_stack([np.cos(angle), np.sin(angle)]), ((0, 0), (0, d - 2)))
    weights = weights * np.sin(angle) ** (d - 2)
    weighted = problem.matrix(np.eye(d)[:1], points)[0] * weights / weights.sum()
    degree = np.arange(13)[:, None]
    zonal = eval_gegenbauer(degree, d / 2 - 1, np.cos(angle)) / eval_gegenbauer(
        degree, d / 2 - 1, 1
    )
    np.testing.assert_allclose(problem.eigenvalues[:13], zonal @ weighted, atol=1e-13, rtol=1e-9)
    counts = [math.comb(d + j - 1, j) - math.comb(d + j - 3, d - 1) for j in range(13)]
    assert problem.multiplicities[:13].tolist() == counts
    assert problem.modes.trace == pytest.approx(problem.matrix(points[:1])[0, 0], rel=1e-12)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize("d", [3, 8])
def test_cube_eigenvalues_are_those_of_the_matrix_on_all_its_points(kernel, d):
    problem = InnerProductProblem("hypercube", d, kernel, [1.0])
    everything = np.array(list(itertools.product([-1, 1], repeat=d)))
    listed = np.repeat(problem.eigenvalues, problem.multiplicities.astype(int))
    expected = np.linalg.eigvalsh(problem.matrix(everything) / 2**d)
    np.testing.assert_allclose(np.sort(listed), expected, atol=1e-13)


def test_the_kernels_are_the_usual_ones():
    rng = np.random.default_rng(0)
    X, _ = InnerProductProblem("sphere", 5, "ntk", [1.0]).sample(6, rng)

    def matrix(kernel):
        return InnerProductProblem("sphere", 5, kernel, [1.0]).matrix(X)

    squared_distances = np.sum((X[:, None] - X) ** 2, axis=-1)
    np.testing.assert_allclose(matrix(GaussianKernel(0.5)), np.exp(-2 * squared_distances))
    np.testing.assert_allclose(matrix("polynomial"), (1 + X @ X.T) ** 3 / 8)
    inputs = X @ rng.normal(size=(5, 400_000))
    relu, step = np.maximum(inputs, 0), 1.0 * (inputs > 0)
    tangent = (relu @ relu.T + X @ X.T * (step @ step.T)) / 400_000
    np.testing.assert_allclose(matrix("ntk"), tangent, atol=0.01)


@pytest.mark.parametrize("domain", ["hypercube", "sphere"])
@pytest.mark.parametrize("kernel", ["ntk", GaussianKernel(0.05), PolynomialKernel(40)], ids=str)
def test_high_dimensions_keep_the_trace(domain, kernel):
    modes = InnerProductProblem(domain, 1000, kernel, [0, 1]).modes
    assert modes.trace == pytest.approx(1, rel=1e-10)
    assert (np.diff(modes.variance) <= 0).all()


def test_a_degree_outside_the_rkhs_is_the_residual():
    modes = InnerProductProblem("sphere", 10, "ntk", [0, 1, 0.5, 2]).modes
    assert (modes.residual, modes.energy.sum()) == (4, 1.25)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: InnerProductProblem("ball", 5, "ntk", [1]), "domain 'ball'"),
        (lambda: InnerProductProblem("sphere", 2, "ntk", [1]), "d must be .* at least 3"),
        (lambda: InnerProductProblem("hypercube", 2000, "ntk", [1]), "d must be at most"),
        (lambda: InnerProductProblem("sphere", 5, "gausian", [1]), "did you mean 'gaussian'"),
        (lambda: InnerProductProblem("hypercube", 2, "ntk", [1] * 4), "target reaches degree 3"),
        (lambda: InnerProductProblem("hypercube", 2, DegreeKernel([1] * 4), [1]), "traces reach"),
        (lambda: InnerProductProblem("sphere", 3, "ntk", [1]).matrix(np.ones((2, 3))), "norm 1"),
        (lambda: InnerProductProblem("hypercube", 3, "ntk", [1]).matrix(np.eye(3)), "-1 and 1"),
        (lambda: SobolevProblem([1]).matrix(np.eye(3)), "one column"),
        (lambda: DegreeKernel([1, -1]), "at least 0"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(InputError, match=message):
        build()
