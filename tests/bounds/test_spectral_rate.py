import numpy as np
import pytest
from references import SPECTRAL, reference_problem
from scipy.integrate import quad

import fsdlib as fsd
from fsdlib.bounds.contour import cauchy_integral, contour_outline, thesis_contour
from fsdlib.geometry.gram import gram_plateau, gram_spectrum

TERMS = ["bias_J", "variance_J", "bias_Jc", "variance_Jc", "rate"]


@pytest.mark.parametrize("case", SPECTRAL["rate_3_6"])
def test_reference_values(case):
    method = fsd.GradientDescent(1 / 8) if "descent" in case["filter"] else case["filter"]
    rate = fsd.spectral_rate(reference_problem(case), case["N"], method, case["t"], case["b"])
    assert rate.k.item() == case["k_star"]
    np.testing.assert_allclose([rate[t].item() for t in TERMS], [case[t] for t in TERMS], 1e-9)


def test_the_hypotheses_by_hand():
    problem = fsd.LinearProblem([0.5, 0.1], [2, 0], 1.0)
    rate = fsd.spectral_rate(problem, 100, "ridge", 10).isel(t=0)
    box = np.sqrt((5 / 6 + 1 / 2) / 100)
    slack = box / 10 * 2 / np.sqrt(0.5)
    expected = {
        "box": box,
        "slack": slack,
        "upper_rate": rate.rate + slack,
        "margin_top": 2,
        "margin_box": 0.5 / box,
        "margin_slack": rate.rate / slack,
        "margin_printed_box": 1 / 9 / box,
        "margin_printed_log": 1 / (box * (1 + np.log(10))),
        "filter_low": 1,
        "filter_high": 1,
    }
    np.testing.assert_allclose([rate[name] for name in expected], list(expected.values()))
    assert rate.admissible


@pytest.mark.parametrize(
    ("sigma", "noise", "n", "method", "t"),
    [
        ([2, 1], 1, 100, "ridge", 10),
        ([1, 1], 1, 100, "ridge", 0.5),
        ([1, 1], 1, 5, "ridge", 10),
        ([1, 1], 0, 100, "gradient_flow", 10),
        ([1, 1], 1, 100, "pcr", 10),
    ],
)
def test_each_hypothesis_can_fail_alone(sigma, noise, n, method, t):
    assert not fsd.spectral_rate(fsd.LinearProblem(sigma, [1, 1], noise), n, method, t).admissible


def test_multiplicities_and_order_do_not_matter_and_infinite_t_is_finite():
    grouped = fsd.LinearProblem(fsd.Spectrum([1, 0.01, 0], [2, 50, 3]), [1, 2, 3], 0.5)
    listed = fsd.LinearProblem([0] * 3 + [0.01] * 50 + [1, 1], [0] * 52 + [3, 2, 1], 0.5)
    one, other = (fsd.spectral_rate(p, 40, "ridge", [1, 60, np.inf]) for p in (grouped, listed))
    np.testing.assert_allclose(one.to_array().astype(float), other.to_array().astype(float))
    assert one.rate[-1] == pytest.approx(0.5 * np.sqrt(52 / 40))


def test_the_contour_winds_once_round_the_spectrum():
    z, dz = thesis_contour(top=1.0, t=100.0)
    windings = [np.sum(dz / (z - x)) / (2j * np.pi) for x in (0, 0.3, 4, -0.02, 9)]
    np.testing.assert_allclose(windings, [1, 1, 1, 0, 0], atol=1e-9)


def test_the_cauchy_integral_fails_for_a_filter_with_a_pole_inside():
    problem = fsd.LinearProblem([1, 0.1], [0, 0])
    X, _ = problem.sample(50, seed=0)
    errors = cauchy_integral(problem, X, ["ridge", lambda x, t: 1 / (x - 3)], 10).cauchy_error
    assert errors[0] < 1e-12 < 0.5 < errors[1]


def test_the_plateau_and_its_edges_match_a_sample():
    problem = fsd.LinearProblem(fsd.Spectrum([5, 0.002], [2, 3000]), [0], bartlett=True)
    bulk = gram_spectrum(problem.sample(300, seed=0)[0], shift=0.01).sample_eigenvalue[2:]
    theory = gram_plateau(problem, 300, k=2, shift=0.01)
    np.testing.assert_allclose(
        [bulk.min(), bulk.mean(), bulk.max()],
        [theory.lower_edge, theory.plateau, theory.upper_edge],
        rtol=0.02,
    )


def test_the_contour_has_the_corners_of_3_50_and_the_integral_of_lemma_10():
    problem = fsd.LinearProblem([1, 0.1], [0, 0])
    vertex, corner, radius = -0.05, 1 + 5.5j, 5.5
    outline = contour_outline(problem, 10)
    assert (outline.contour_real.min(), outline.contour_real.max()) == (vertex, 1 + radius)

    def size(z):
        return 10 / abs(1 + 10 * z)

    side = quad(lambda u: size(vertex + u * (corner - vertex)), 0, 1)[0] * abs(corner - vertex)
    arc = quad(lambda angle: size(1 + radius * np.exp(1j * angle)), 0, np.pi / 2)[0] * radius
    mass = cauchy_integral(problem, np.eye(2), "ridge", 10).residual_mass.item()
    assert mass == pytest.approx(2 * (side + arc))
