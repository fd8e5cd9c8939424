import numpy as np
import pytest
from scipy import stats

import fsdlib as fsd
from fsdlib.problems import laws, signals, spectra


def test_spectra():
    for spectrum, expected in (
        (spectra.power_law(4, 2, scale=4, multiplicity=2), [4, 4, 1, 1]),
        (spectra.exponential(2, length=2, floor=1), 1 + np.exp([-0.5, -1])),
        (spectra.plateau(6, 2, head=[3, 2], tail_trace=2), [3, 2, 0.5, 0.5, 0.5, 0.5]),
        (spectra.levels([2, 1], [1, 2]), [2, 1, 1]),
        (spectra.explicit([1, 3], 2), [1, 1, 3, 3]),
    ):
        np.testing.assert_allclose(spectrum.expanded(), expected)


def test_signals():
    spectrum, j = spectra.power_law(50, 2), np.arange(1, 51)
    sigma = spectrum.expanded()
    beta = signals.source(3)(spectrum)
    np.testing.assert_allclose((sigma ** ((1 - 3) / 2) * beta) ** 2, 1 / j)
    np.testing.assert_allclose(signals.flat(4, norm=1)(spectrum), [0.5] * 4)
    np.testing.assert_allclose(signals.on_coordinates([3], energy=4)(spectrum), [0, 0, 6])
    assert sorted(np.abs(signals.sparse(3, 2.0)(spectrum)))[-4:] == [0, 2, 2, 2]


@pytest.mark.parametrize("law", ["gaussian", "rademacher", laws.StudentT(9)])
def test_samples_have_the_stated_moments(law):
    problem = fsd.LinearProblem([1, 4], [1, -1], 0.5, design=law, noise=law)
    X, y = problem.sample(200_000, seed=0)
    np.testing.assert_allclose(X.T @ X / len(X), np.diag([1, 4]), rtol=0.02, atol=0.02)
    assert np.std(y - X @ [1, -1]) == pytest.approx(0.5, rel=0.01)


def test_no_noise():
    X, y = fsd.LinearProblem([1], [2], 1.0, noise="none").sample(5, seed=0)
    np.testing.assert_array_equal(y, 2 * X[:, 0])


def test_the_bartlett_tail_keeps_the_law_of_the_gram_matrix_and_of_the_split():
    sigma, beta = np.append([1, 0.5], np.full(14, 0.1)), np.append([1, -1], np.full(14, 0.7))

    def statistics(bartlett, seed):
        problem = fsd.LinearProblem(sigma, beta, 0.5, bartlett=bartlett)
        rng = np.random.default_rng(seed)
        samples = [problem.sample(6, rng) for _ in range(2000)]
        coef = np.array([fsd.spectral_path(X, y, "gradient_flow", t=30)[0] for X, y in samples])
        parts = fsd.decompose(problem, coef, k=2)
        gram = np.linalg.eigvalsh([X @ X.T for X, _ in samples])
        return [gram[:, 0], gram[:, -1], coef[:, 0], parts.free_risk, parts.free_energy]

    for narrow, full in zip(statistics(True, 0), statistics(False, 1), strict=True):
        assert stats.ks_2samp(narrow, full).pvalue > 1e-3


def test_a_tail_of_any_dimension_is_as_narrow():
    problem = fsd.LinearProblem(fsd.Spectrum([1, 1e-12], [3, 10**12]), [1, 1], bartlett=True)
    X, _ = problem.sample(20, seed=0)
    assert X.shape == (20, 23)
    np.testing.assert_allclose(X[:, 3:] @ X[:, 3:].T, np.eye(20), atol=1e-4)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fsd.LinearProblem([1, -1], [0, 0]), "negative variance"),
        (lambda: fsd.LinearProblem([1, np.nan], [0, 0]), r"spectrum\[1\] is nan"),
        (lambda: fsd.LinearProblem([1, 1], [0]), "signal has 1 coefficients but spectrum has 2"),
        (lambda: fsd.LinearProblem([1], [0], -1), "noise_std must be at least 0"),
        (lambda: fsd.LinearProblem([1], [0], design="gauss"), "did you mean 'gaussian'"),
        (lambda: fsd.LinearProblem([1], [0], design="rademacher", bartlett=True), "Gaussian"),
        (lambda: fsd.LinearProblem([1], [0]).sample(2.5), "n must be a whole number"),
        (lambda: fsd.LinearProblem(fsd.Spectrum([1], [10**9]), [0]).sample(99), "bartlett"),
        (lambda: fsd.Spectrum([1, 2], [1, 0.5]), "multiplicities"),
    ],
)
def test_bad_problems_are_named(make, message):
    with pytest.raises(fsd.InputError, match=message):
        make()
