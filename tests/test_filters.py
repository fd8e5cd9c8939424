import numpy as np
import pytest
from scipy.special import eval_gegenbauer, eval_jacobi

import fsdlib as fsd
from fsdlib.cli import data
from fsdlib.figures import style
from fsdlib.filters import FILTERS, as_filter, as_filters

X = np.append(0, np.geomspace(1e-18, 1, 60))


@pytest.mark.parametrize("name", FILTERS)
def test_t_is_the_gain_at_zero_and_the_residual_matches_the_gain(name):
    method, t = as_filter(name).for_spectrum(1.0), np.array([0.3, 1, 7.7, 4000, 50])
    gains, residuals = method.gains(X, t), method.residuals(X, t)
    np.testing.assert_allclose(residuals, 1 - X * gains, atol=1e-12)
    if name != "pcr":
        np.testing.assert_allclose(gains[:, :2], np.column_stack([t, t]), rtol=1e-11)


@pytest.mark.parametrize("name", [name for name in FILTERS if name != "pcr"])
def test_a_filter_is_analytic(name):
    """Its mean over a circle is its value at the centre."""
    method, t = as_filter(name).for_spectrum(1.0), np.array([3.0, 40.0])
    circle = 0.1 + 0.02 * np.exp(2j * np.pi * np.arange(64) / 64)
    centre = method.gains(np.array([0.1]), t)[:, 0]
    np.testing.assert_allclose(method.gains(circle, t).mean(axis=1), centre, rtol=1e-11)


@pytest.mark.parametrize("m", [1, 2, 5, 60])
def test_growing_momentum_has_its_closed_forms(m):
    step, u = 0.5, np.sqrt(1 - 0.5 * X)
    jacobi = eval_jacobi(m, 3.5, -0.5, 1 - 2 * step * X) / eval_jacobi(m, 3.5, -0.5, 1.0)
    gegenbauer = u ** (m + 1) * eval_gegenbauer(m - 1, 1.5, u) / eval_gegenbauer(m - 1, 1.5, 1.0)
    for method, t, exact in (
        (fsd.NuMethod(step), step * m * (m + 4) / 4.5, jacobi),
        (fsd.Nesterov(step), step * (m**2 + 5 * m + 2) / 8, gegenbauer),
    ):
        np.testing.assert_allclose(method.residuals(X, np.array([t]))[0], exact, atol=1e-11)


@pytest.mark.parametrize("name", ["gradient_descent", "heavy_ball"])
def test_a_trillion_small_steps_approach_the_flow(name):
    t = np.array([1e12])
    gains = as_filter(name).for_spectrum(1.0).gains(X, t)
    np.testing.assert_allclose(gains, fsd.GradientFlow().gains(X, t), rtol=1e-8)


def test_pcr_keeps_a_tie():
    assert fsd.PCR(b=0.5).gains(np.array([0.25, 0.2499]), np.array([2.0])).tolist() == [[4, 0]]


def test_repeated_names_are_numbered():
    assert list(as_filters(["ridge", fsd.PCR(1), fsd.PCR(2)])) == ["ridge", "pcr", "pcr_2"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: as_filter("rigde"), "did you mean 'ridge'"),
        (lambda: as_filter(3), "filter must be"),
        (lambda: fsd.GradientDescent(3).for_spectrum(1), "diverge"),
        (lambda: fsd.GradientDescent(-1), "step must be positive"),
        (lambda: fsd.HeavyBall(momentum=1), "momentum"),
        (lambda: fsd.Nesterov(0.5).gains(X, np.array([1e20])), "the limit is"),
        (lambda: as_filter(lambda x, t: x * np.nan).gains(X, np.ones(1)), "not finite"),
    ],
)
def test_bad_filters_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_lists_that_cannot_import_the_filters_name_them_all():
    assert list(FILTERS) == style.METHODS == data.FILTERS.split(", ")
