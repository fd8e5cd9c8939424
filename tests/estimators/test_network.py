"""The network against finite differences and Gibbs's law, and Definition 16 on fresh points."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from fsdlib.decomposition.feature_learning import feature_learning, learnt_features
from fsdlib.decomposition.regression import decompose
from fsdlib.errors import ConvergenceError, InputError
from fsdlib.estimators.network import Network, train_network, two_layer_network
from fsdlib.estimators.trained_features import conjugate_kernel
from fsdlib.problems.features import ConjugateKernelProblem
from fsdlib.problems.single_index import SingleIndexProblem

PROBLEM = SingleIndexProblem(4, [0, 0.6, 0.8], 0.3)
X, y = PROBLEM.sample(200, 0)


def weights(network):
    return np.vstack([network.inner, network.outer])


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_step_follows_the_gradient_of_the_stated_objective(activation):
    X, y = PROBLEM.sample(9000, 1)  # more than one block of rows
    settings = {"step": 0.1, "weight_decay": 0.3, "activation": activation}
    before, after = (weights(train_network(X, y, 7, steps, **settings)) for steps in (0, 1))

    def objective(flat):
        theta = flat.reshape(before.shape)
        fitted = Network(theta[:-1], theta[-1], activation).predict(X)
        return np.mean((y - fitted) ** 2) / 2 + 0.3 * np.sum(theta**2) / (2 * 7)

    expected = before.ravel() - 0.1 * 7 * approx_fprime(before.ravel(), objective)
    np.testing.assert_allclose(after.ravel(), expected, atol=1e-6)


def test_langevin_noise_has_the_gibbs_variance():
    # Inputs of 0 leave their weights to weight decay and noise alone.
    network = train_network(
        np.zeros((2, 20)), [0, 0], 500, 400, step=0.02, weight_decay=1, temperature=0.3
    )
    assert network.inner[:-1].var() == pytest.approx(0.3, rel=0.05)


def test_a_converged_network_is_ridge_on_its_own_features():
    network = train_network(X, y, 20, 3000, weight_decay=0.05, activation="tanh")
    distance = feature_learning(PROBLEM, network, X, y, t=[20, 200]).latent_distance
    assert distance[0] < 1e-8 < 1e-4 < distance[1]


def test_definition_16_agrees_with_least_squares_on_fresh_points():
    network = train_network(X, y, 15, 150)
    found = feature_learning(PROBLEM, network, X, y, t=50, k=2, points=200_000)
    fresh, _ = PROBLEM.sample(200_000, 5)
    features, truth, seen = network.features(fresh), PROBLEM.regression(fresh), network.features(X)
    assert np.mean(truth**2) == pytest.approx(1, rel=0.03)
    U = np.linalg.svd(features, full_matrices=False)[0]
    oracle = U @ (truth @ U)
    ridge = features @ np.linalg.solve(seen.T @ seen / 200 + np.eye(15) / 50, y @ seen / 200)
    gaps = {
        "latent_risk": ridge - oracle,
        "latent_distance": ridge - network.predict(fresh),
        "approximation_risk": truth - oracle,
        "unaligned_energy": U[:, 2:] @ (truth @ U[:, 2:]),
        "network_risk": truth - network.predict(fresh),
    }
    for name, gap in gaps.items():
        assert found[name].item() == pytest.approx(np.mean(gap**2), rel=0.1), name


def test_the_ordinary_decomposition_accepts_a_conjugate_kernel():
    problem = conjugate_kernel(4, [0, 0.6, 0.8], 0.3, width=12, steps=50, trained_on=100)
    coef, draw = problem.coef / 2, problem.draw(100_000, np.random.default_rng(1))
    split = decompose(problem, coef, k=3)
    measured = np.mean((draw.X @ coef - draw.y + draw.noise) ** 2)
    assert split.risk.item() == pytest.approx(measured, rel=0.1)
    assert split.risk.item() == pytest.approx(float(split.estimation_risk + split.free_risk))
    assert split.free_signal.item() == pytest.approx(
        problem.modes.energy[3:].sum() + problem.residual
    )


def test_repeated_features_change_nothing():
    once, twice = (ConjugateKernelProblem(PROBLEM, lambda X, r=r: np.tile(X, r)) for r in (1, 2))
    assert once.residual == pytest.approx(0.64, rel=0.1)
    assert twice.residual == pytest.approx(once.residual)


def test_the_components_keep_one_run_at_each_stop():
    fit = two_layer_network(X, y, np.random.default_rng(3), [20, 0], 6, activation="tanh")
    network = train_network(X, y, 6, 20, activation="tanh", seed=3)
    np.testing.assert_allclose(fit.inner.sel(steps=20), network.inner)
    found = learnt_features(PROBLEM, fit, X, y, np.random.default_rng(0), 10).sel(steps=20)
    expected = feature_learning(PROBLEM, network, X, y, 10)
    assert found.network_risk.item() == pytest.approx(expected.network_risk.item(), rel=0.1)


def test_divergence_and_bad_input_are_named():
    with pytest.raises(ConvergenceError, match="lower step"):
        train_network(100 * X, y, 10, 50)
    with pytest.raises(InputError, match="activation 'sigmoid'"):
        train_network(X, y, activation="sigmoid")
    with pytest.raises(InputError, match="X has 3 columns"):
        train_network(X, y, 5, 0).predict(X[:, 1:])
    with pytest.raises(InputError, match="points must be at least 40"):
        ConjugateKernelProblem(PROBLEM, np.abs, points=10)
