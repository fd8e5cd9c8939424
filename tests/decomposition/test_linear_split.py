import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsdlib as fsd

PROBLEM = fsd.LinearProblem([1, 4, 0.25], [2, 1, 4], 0.5)
COEF = np.array([1, 3, -2])


def random_case(p, seed):
    rng = np.random.default_rng(seed)
    return rng, rng.exponential(size=p), *rng.standard_normal((2, p))


def test_a_split_by_hand_with_an_unsorted_spectrum():
    expected = {
        "k": 1,
        "risk": 26,
        "estimation_risk": 16,
        "free_risk": 10,
        "free_energy": 2,
        "free_signal": 8,
        "split_bound": 72,
    }
    for subspace in (
        {"k": 1},
        {"coordinates": [1]},
        {"coordinates": [False, True, False]},
        {"basis": [0, -7, 0]},
    ):
        parts = fsd.decompose(PROBLEM, COEF, **subspace)
        assert {name: float(parts[name]) for name in expected} == pytest.approx(expected)


@given(st.integers(2, 9), st.integers(0, 999))
def test_a_basis_obeys_1_10_and_1_11(p, seed):
    rng, sigma, beta, coef = random_case(p, seed)
    problem, basis = fsd.LinearProblem(sigma, beta), rng.standard_normal((p, p // 2))
    skew = fsd.decompose(problem, coef, basis=basis)
    Q = np.linalg.qr(basis)[0]
    assert skew.estimation_risk == pytest.approx(sigma @ (Q @ Q.T @ (coef - beta)) ** 2)
    assert skew.risk <= 2 * (skew.estimation_risk + skew.free_risk) <= skew.split_bound
    square = fsd.decompose(problem, coef, basis=basis, complement="sigma")
    assert square.estimation_risk + square.free_risk == pytest.approx(sigma @ (coef - beta) ** 2)


@given(st.integers(1, 12), st.integers(0, 999), st.sampled_from([0, 0.1, 2]))
def test_the_best_split_agrees_with_trying_every_k(p, seed, slack):
    _, sigma, beta, coef = random_case(p, seed)
    problem = fsd.LinearProblem(sigma, beta)
    bounds = fsd.decompose(problem, np.tile(coef, (p + 1, 1)), np.arange(p + 1)).split_bound.values
    best = fsd.best_split(problem, coef, slack=slack)
    assert best.k == np.argmax(bounds <= (1 + slack) * bounds.min())


def test_a_tiny_free_risk_does_not_cancel():
    parts = fsd.decompose(fsd.LinearProblem([1, 1e-30], [0, 0]), [1, 1], k=1)
    assert parts.free_risk == 1e-30


def test_the_estimation_dimension_is_strict_and_can_be_0_or_p():
    assert fsd.estimation_dimension(PROBLEM, [0.1, 0.5, 0.51, np.inf]).tolist() == [0, 1, 2, 3]


def test_noise_averaged_out_adds_to_the_risk():
    parts = fsd.decompose(PROBLEM, COEF, k=1, coef_variance=[1, 1, 4])
    assert (parts.bias, parts.variance_J, parts.variance_Jc, parts.free_energy) == (26, 4, 2, 4)
    assert parts.risk == 32


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coef": COEF}, "exactly one of"),
        ({"coef": COEF, "k": 4}, "from 0 to p = 3"),
        ({"coef": COEF, "k": [1, 2]}, "k has shape"),
        ({"coef": [1, 2], "k": 1}, "coef has 2 coordinates"),
        ({"coef": COEF, "coordinates": [3]}, "from 0 to 2"),
        ({"coef": COEF, "basis": np.eye(2)}, "basis has 2 rows"),
    ],
)
def test_bad_splits_are_named(arguments, message):
    with pytest.raises(fsd.InputError, match=message):
        fsd.decompose(PROBLEM, **arguments)


def test_a_split_through_the_bartlett_tail_is_refused():
    problem = fsd.LinearProblem(fsd.Spectrum([1, 0.1], [2, 100]), [1], bartlett=True)
    with pytest.raises(fsd.InputError, match="Bartlett tail"):
        fsd.decompose(problem, np.zeros(12), k=3)
