"""The two classification models, their oracle, (1.16) to (1.18), and Propositions 15 and 27."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import INTERPOLANTS
from scipy.optimize import minimize

from fsdlib.bounds.flips import flip_bounds
from fsdlib.decomposition.classification import decompose_classifier, squared_hinge_oracle
from fsdlib.errors import InputError
from fsdlib.estimators.max_margin import max_margin
from fsdlib.problems.classification.models import GaussianMixture, LogisticProblem
from fsdlib.problems.spectra import Spectrum

MODELS = {"gmm": GaussianMixture, "logistic": LogisticProblem}
each_model = pytest.mark.parametrize("model", MODELS.values())
SPECTRUM, MU = [2.0, 1.0, 0.5, 0.3], [1.0, -0.5, 0.3, 0.1]
BASIS = np.array([[1.0, 0.2], [0.0, 1.0], [0.5, 0.0], [0.0, -1.0]])


@pytest.mark.parametrize("name", MODELS)
def test_reference_risks(name):
    case = INTERPOLANTS[f"risk01_{name}"]
    spectrum, axes = np.linalg.eigh(case["inputs"]["Lambda"])
    problem = MODELS[name](spectrum, case["inputs"]["mu"] @ axes)
    found = [problem.risk(case["inputs"]["beta"] @ axes), problem.bayes_risk]
    assert found == pytest.approx(case["value"], rel=1e-9)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("m", [1.0, 2.0])
def test_reference_oracles(name, m):
    oracle = squared_hinge_oracle(MODELS[name]([1, 1], [m, 0]))
    found = [oracle.coef[0], oracle.oracle_hinge_risk, oracle.curvature]
    assert np.array(found) == pytest.approx(INTERPOLANTS[f"oracle_{name}_m{m}"]["value"], rel=1e-8)


def test_reference_flip_probability():
    case = INTERPOLANTS["flip_probability_centred"]
    spectrum, axes = np.linalg.eigh(case["inputs"]["cov_ab"])
    found = flip_bounds(LogisticProblem(spectrum, [1, 1]), axes.sum(axis=0), basis=axes[0])
    assert found.flip_probability == pytest.approx(case["value"], rel=1e-9)
    assert found.flip_bound_proved


def test_proposition_27_fails_for_the_mixture():
    found = flip_bounds(GaussianMixture([1, 1], [0, 5]), [1, 0.02], basis=[1, 0])
    pair = np.array([found.flip_probability, found.flip_bound])
    assert pair == pytest.approx(INTERPOLANTS["prop27_gmm_counterexample"]["value"], rel=1e-8)
    assert pair[0] > pair[1] and not found.flip_bound_proved


@each_model
@pytest.mark.parametrize("coef", [[0.5, -0.2, 0.4, 0.6], [-0.3, 0.1, 1.0, 0.2]])
def test_exact_values_match_simulation(model, coef):
    problem, coef = model(SPECTRUM, MU), np.array(coef)
    X, y = problem.sample(400_000, seed=1)
    head = BASIS @ np.linalg.lstsq(BASIS, coef)[0]
    oracle = squared_hinge_oracle(problem, basis=BASIS)
    best = oracle.coef.values
    split = decompose_classifier(problem, coef, basis=BASIS)

    def wrong(b):
        return 1.0 * (y * (X @ b) < 0)

    def hinge(b):
        return np.maximum(1 - y * (X @ b), 0) ** 2

    flips = np.abs(X @ (coef - head)) > np.abs(X @ head)
    for exact, draws in [
        (split.risk, wrong(coef)),
        (split.excess_risk, wrong(coef) - wrong(np.divide(MU, SPECTRUM))),
        (split.free_term, wrong(coef) - wrong(head)),
        (split.estimation_term, wrong(head) - wrong(best)),
        (split.approximation_term, wrong(best) - wrong(np.divide(MU, SPECTRUM))),
        (split.estimation_error**2, (X @ (head - best)) ** 2),
        (split.head_norm**2, (X @ head) ** 2),
        (split.free_norm**2, (X @ (coef - head)) ** 2),
        (split.excess_hinge_risk, hinge(head) - hinge(best)),
        (oracle.l4_norm**4, hinge(best) ** 2),
        (flip_bounds(problem, coef, basis=BASIS).flip_probability, flips),
    ]:
        assert abs(exact - draws.mean()) < 4 * draws.std() / len(y) ** 0.5


@each_model
def test_oracle_minimises_the_hinge_risk_and_curvature_is_the_least(model):
    problem = model(SPECTRUM, MU)
    oracle = squared_hinge_oracle(problem, basis=BASIS)
    found = minimize(lambda w: problem.hinge_risk(BASIS @ w), [1.0, 1.0], method="BFGS", tol=1e-8)
    np.testing.assert_allclose(oracle.coef, BASIS @ found.x, atol=1e-5)
    ratios = []
    for angle in np.linspace(0, np.pi, 40):
        moved = oracle.coef.values + 1e-4 * BASIS @ [np.cos(angle), np.sin(angle)]
        split = decompose_classifier(problem, moved, basis=BASIS)
        ratios.append(split.excess_hinge_risk / split.estimation_error**2)
    assert min(ratios) == pytest.approx(float(oracle.curvature), rel=0.02)


@each_model
@pytest.mark.parametrize("m", [1e-6, 1e-2, 8, 29])
def test_oracle_at_weak_and_strong_signals(model, m):
    problem = model([1, 1], [m, 0])
    best = np.append(squared_hinge_oracle(problem).coef, 0)
    around = [problem.hinge_risk(factor * best) for factor in (0.7, 1, 1.3)]
    assert 0 < around[1] < min(around[0], around[2])


@given(st.integers(0, 10_000), st.sampled_from(list(MODELS.values())))
def test_propositions_15_and_27_hold(seed, model):
    rng = np.random.default_rng(seed)
    problem = model(rng.exponential(size=4), rng.standard_normal(4))
    coef, basis = rng.standard_normal(4), rng.standard_normal((4, 3))
    bounds = flip_bounds(problem, coef, basis=basis)
    assert decompose_classifier(problem, coef, basis=basis).free_term <= bounds.flip_probability
    assert bounds.flip_probability <= bounds.flip_bound or model is GaussianMixture


@each_model
def test_on_the_bayes_line_only_the_free_term_is_left(model):
    split = decompose_classifier(model(SPECTRUM, MU), [0.5, -0.2, 0.4, 0.6])
    assert abs(split.estimation_term) < 1e-12 and abs(split.approximation_term) < 1e-12
    assert split.free_term == pytest.approx(float(split.excess_risk)) and split.free_term > 0


@each_model
def test_degenerate_classifiers(model):
    problem = model(SPECTRUM, MU)
    assert problem.risk(np.zeros(4)) == pytest.approx(0.5)
    assert problem.hinge_risk(np.zeros(4)) == 1
    assert problem.risk(-1e200 * np.divide(MU, SPECTRUM)) == pytest.approx(1 - problem.bayes_risk)
    assert flip_bounds(problem, [1, 0, 0, 0], 1).flip_probability == 0
    assert flip_bounds(problem, [0, 1, 0, 0], 1).flip_probability == 1


@each_model
def test_bartlett_tail_keeps_the_law_of_the_risk(model):
    spectrum, risks = Spectrum([1, 0.05], [2, 100]), []
    for problem in (model(spectrum, [1, 0, 0.1, 0.1], bartlett) for bartlett in (False, True)):
        risks.append([problem.risk(max_margin(*problem.sample(15, i)).coef) for i in range(150)])
    assert abs(np.diff(np.mean(risks, axis=1))) < 4 * np.sqrt(np.var(risks, axis=1).sum() / 150)
    assert model(Spectrum([1, 1e-9], [2, 10**9]), [1], True).sample(20)[0].shape == (20, 22)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianMixture([1, 1], [0, 0]), "signal is 0"),
        (lambda: LogisticProblem([1, 0], [1, 1]), "signal must be 0 where"),
        (lambda: GaussianMixture(SPECTRUM, MU).risk([1, 2]), "coef has 2 coordinates"),
        (lambda: squared_hinge_oracle(GaussianMixture([2, 1], [0, 1]), 1), "no signal"),
        (lambda: squared_hinge_oracle(GaussianMixture([1, 1], [99, 0])), "limit"),
        (lambda: squared_hinge_oracle(GaussianMixture(SPECTRUM, MU), 1, basis=MU), "exactly one"),
        (lambda: squared_hinge_oracle(GaussianMixture(SPECTRUM, MU), basis=[0]), "one dimension"),
        (lambda: squared_hinge_oracle(GaussianMixture([2, 1, 1], [1, 0, 0], True), 2), "Bartlett"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
