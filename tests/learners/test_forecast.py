import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel

import fsdlib as fsd
from fsdlib.learners.forecast.curve import _variance_slope
from fsdlib.learners.forecast.spectrum import population_spectrum
from fsdlib.learners.training import Preprocessing, Training

J = np.arange(1.0, 301)
POWER_LAW = fsd.LinearProblem(J**-1.2, np.ones(300), 0.7)


def test_a_tall_table_follows_the_formula_of_least_squares():
    X, y = fsd.LinearProblem(np.ones(20), np.ones(20), 0.3).sample(100, 0)
    found = fsd.forecast(X, y)
    exact = [(1 + 1 / m) * (m - 2) / (m - 22) for m in (100, 200, 400, 800)]
    assert_allclose(found["ratio"], np.divide(exact[1:], exact[0]), rtol=0.03)
    level = -RidgeCV(np.geomspace(1e-4, 1e3, 200)).fit(X, y).best_score_
    assert_allclose(found["error"], level * found["ratio"], rtol=1e-3)


def test_a_wide_table_follows_the_risk_of_its_population():
    risks = [float(fsd.best_t(POWER_LAW, n)["risk"]) + 0.49 for n in (100, 200, 400, 800)]
    truth = np.divide(risks[1:], risks[0])
    found = [fsd.forecast(*POWER_LAW.sample(100, seed)) for seed in range(20)]
    # On so steep a curve the forecast is too hopeful, by about a fifth of the fall in logs.
    assert_allclose(np.log(np.median([one["ratio"] for one in found], 0)), np.log(truth), 1 / 3)
    assert (
        np.mean([(one["ratio_low"] < truth) & (truth < one["ratio_high"]) for one in found]) > 0.8
    )


def test_the_spectrum_is_recovered_where_the_sample_is_far_off():
    X = np.random.default_rng(0).normal(size=(101, 200))
    gram = np.linalg.eigvalsh(np.cov(X.T))[-100:]
    bins = population_spectrum(100 * gram / gram.sum(), 100, 200)
    assert bins.values**2 @ bins.counts == pytest.approx(1 / 200, rel=0.1)
    assert gram @ gram / gram.sum() ** 2 > 2.5 / 200


def test_the_slope_of_the_variance_against_leaving_out_pairs():
    X = POWER_LAW.sample(9, 0)[0][:, :5]
    training = Training(X, X[:, :1], Preprocessing())
    covariance = X @ X.T + 2 * np.eye(9) + 1e7  # a free intercept

    def variance(row, *without):
        rest = np.delete(np.arange(9), [row, *without])
        link = covariance[row, rest]
        return covariance[row, row] - link @ np.linalg.solve(covariance[np.ix_(rest, rest)], link)

    rise = sum(variance(i, j) - variance(i) for i in range(9) for j in range(9) if i != j)
    slope = _variance_slope(training.directions, 9 * training.factors.eigenvalues, 2)
    assert slope == pytest.approx(rise / sum(map(variance, range(9))), rel=1e-4)


def test_units_do_not_matter_and_a_kernel_may_be_a_function():
    X, y = POWER_LAW.sample(60, 0)
    named = fsd.forecast(X, y, kernel="rbf")
    gamma = 1 / X.var(axis=0).sum() / 1e6
    given = fsd.forecast(1e3 * X, 5 * y + 9, kernel=lambda a, b: rbf_kernel(a, b, gamma))
    assert_allclose(given["ratio"], named["ratio"], rtol=1e-4)
    assert_allclose(given["error_high"], 25 * named["error_high"], rtol=1e-4)


def test_the_rows_needed_invert_the_curve():
    X, y = POWER_LAW.sample(60, 0)
    error = fsd.forecast(X, y, n=200)["error"].item()
    found = fsd.forecast(X, y, target_error=error * (1 + 1e-9))
    assert found["rows_needed_low"] < found["rows_needed"] == 200 < found["rows_needed_high"]
    assert fsd.forecast(X, y, target_error=error / 100)["rows_needed"] == np.inf


def test_failed_premises_are_said():
    X, y = POWER_LAW.sample(100, 0)
    with pytest.warns(UserWarning, match="no clear signal"):
        noise = fsd.forecast(X, np.random.default_rng(1).normal(size=100))
    assert not noise["has_signal"] and (noise["ratio_high"] == 1).all()
    with pytest.warns(UserWarning, match="near-copies"):
        assert not fsd.forecast(np.tile(X, (2, 1)), np.tile(y, 2))["independent"]
    with pytest.warns(UserWarning, match="resembles the next"):
        assert not fsd.forecast(X, y + 3 * np.sin(np.arange(100) / 9))["independent"]
    assert fsd.forecast(X[y.argsort()], np.sort(y))["independent"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (30, {"n": [60, 241]}, "from 30 to 240"),
        (30, {"n": np.inf}, "must be finite"),
        (19, {}, "at least 20 rows"),
        (30, {"kernel": "rfb"}, "kernel 'rfb' is unknown"),
    ],
)
def test_what_is_out_of_reach_is_refused(rows, options, message):
    with pytest.raises(fsd.InputError, match=message):
        fsd.forecast(*POWER_LAW.sample(rows, 0), **options)
