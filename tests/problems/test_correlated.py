"""Covariances in their own coordinates, from arrays and files, and the problems built on them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fsdlib as fsd
from fsdlib.estimators.trained_features import conjugate_kernel
from fsdlib.problems import signals
from fsdlib.problems.table import table_problem

J = np.arange(1.0, 13)
AR1 = 0.7 ** np.abs(J - J[:, None])


def test_the_named_covariances():
    assert_allclose(fsd.ar1(12, 0.7, variance=2).matrix, 2 * AR1)
    assert_allclose(fsd.equicorrelated(5, -0.2).matrix, 1.2 * np.eye(5) - 0.2)
    assert_allclose(fsd.equicorrelated(5, 1).eigen[0], [5, 0, 0, 0, 0], rtol=1e-12)
    assert fsd.ar1(4, 0).matrix is None


@pytest.mark.parametrize("design", ["gaussian", "rademacher"])
def test_samples_have_the_covariance_and_the_signal(design):
    problem = fsd.CorrelatedProblem(AR1, 1 / J, 0.5, design)
    X, y = problem.sample(40_000, seed=0)
    assert_allclose(X.T @ X / len(X), AR1, atol=0.03)
    assert np.std(y - X @ (1 / J)) == pytest.approx(0.5, rel=0.02)


def test_rates_and_predictions_are_those_of_the_eigenbasis():
    values, vectors = np.linalg.eigh(AR1)
    own = fsd.CorrelatedProblem(AR1, 1 / J, 0.5)
    rotated = fsd.LinearProblem(values, (1 / J) @ vectors, 0.5)
    for ask, name in [(fsd.spectral_rate, "rate"), (fsd.predict_risk, "risk")]:
        assert_allclose(*(ask(one, 40, "gradient_flow", [1, 9])[name] for one in (own, rotated)))
    coef = np.cos(J)
    split, other = fsd.decompose(own, coef, k=3), fsd.decompose(rotated, coef @ vectors, k=3)
    assert_allclose(split.to_array(), other.to_array())


@pytest.mark.parametrize(
    ("covariance", "cause"),
    [
        ([[1, 0.5], [0.4, 1]], "not symmetric: row 1, column 2 is 0.5"),
        ([[1, 2], [2, 1]], "not positive semidefinite.*eigenvalue -1"),
        ([[1e-12, 2e-6], [2e-6, 1]], "not positive semidefinite"),
        ([1, -1], "coordinate 2 has the negative variance"),
        ([[1, np.nan], [np.nan, 1]], r"covariance\[0, 1\] is nan"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
        ([0, 0], "is 0"),
        (np.eye(3), "signal has 2 coefficients"),
        ([[1e-20, 5e-11], [5e-11, 1]], "one scale"),
        (fsd.Spectrum([1], [10**9]), "only up to 10,000"),
    ],
)
def test_a_bad_covariance_is_refused_with_its_cause(covariance, cause):
    with pytest.raises(fsd.InputError, match=cause):
        fsd.CorrelatedProblem(covariance, [1, 1]).sample(3)


def test_a_bad_correlation_or_size_is_refused():
    with pytest.raises(fsd.InputError, match=r"between -0\.25 and 1"):
        fsd.equicorrelated(5, -0.3)
    with pytest.raises(fsd.InputError, match="p = 1,000,000"):
        fsd.ar1(10**6, 0.5)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_a_singular_covariance_has_its_rank(precision):
    factor = np.random.default_rng(0).standard_normal((40, 6))
    problem = fsd.CorrelatedProblem((factor @ factor.T).astype(precision), np.ones(40), 1)
    assert fsd.predict_risk(problem, 30, "ridge", np.inf).risk == pytest.approx(6 / (30 - 6))


FRAME = pd.DataFrame(AR1, *[[f"x{j:.0f}" for j in J]] * 2)
WRITERS = {
    "bare.txt": lambda path: np.savetxt(path, AR1),
    "comment.csv": lambda path: np.savetxt(path, AR1, delimiter=",", header="my covariance"),
    "header.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "labels.csv": FRAME.to_csv,
    "corner.csv": lambda path: FRAME.to_csv(path, index_label="feature"),
    "european.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", lineterminator="\r\n"),
    "counted.csv": pd.DataFrame(AR1).to_csv,
    "counted_header.csv": lambda path: pd.DataFrame(AR1).to_csv(path, index=False),
    "r.csv": lambda path: FRAME.set_axis(range(1, 13)).to_csv(path, quoting=1),
    "r.txt": lambda path: FRAME.to_csv(path, sep=" ", index_label=False),
    "book.xlsx": FRAME.to_excel,
    "counted.xlsx": pd.DataFrame(AR1).to_excel,
    "array.npy": lambda path: np.save(path, AR1),
    "array.npz": lambda path: np.savez(path, sigma=AR1),
    "frame.parquet": FRAME.to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_matrix_is_read_however_it_was_saved(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert_allclose(fsd.CorrelatedProblem(tmp_path / name, J).covariance.matrix, AR1, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("variance\n3\n2\n1\n", np.diag([3, 2, 1])),
        ("3,2,1\n", np.diag([3, 2, 1])),
        (",0\n0,3\n1,2\n2,1\n", np.diag([3, 2, 1])),
        ("1,2\n2,5\n", [[1, 2], [2, 5]]),
        ("name,a,b\na,2,1\nb,1,2\n", [[2, 1], [1, 2]]),
    ],
)
def test_small_files_and_diagonals(text, expected, tmp_path):
    (path := tmp_path / "c.csv").write_text(text)
    assert_allclose(fsd.read_covariance(path).dense(), expected)


def test_a_feature_that_sums_the_others_is_not_taken_for_a_total(tmp_path):
    mixing = np.vstack([np.eye(12), np.ones(12)])
    np.savetxt(tmp_path / "c.csv", matrix := mixing @ AR1 @ mixing.T, delimiter=",")
    assert_allclose(fsd.read_covariance(tmp_path / "c.csv").matrix, matrix)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2,1,0\n1,2,1\n", "2 rows and 3 columns"),
        ("2,1,1\n,2,1\n,,2\n", "row 2, column 'column 1' is missing"),
        (",1,1\n1,2,1\n1,1,2\n", "row 1, column 'column 1' is missing"),
        ("2,1,1\n1,two,1\n1,1,2\n", "holds the text 'two'"),
        ("2,1\n0.5,2\n", r"covariance in .*c\.csv is not symmetric"),
        ("a,b\n", "no row holds only numbers"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(text, cause, tmp_path):
    (path := tmp_path / "c.csv").write_text(text)
    with pytest.raises(fsd.InputError, match=cause):
        fsd.read_covariance(path)


SIGNALS = [
    (signals.source, [1]),
    (signals.flat, []),
    (signals.on_coordinates, [[2, 5]]),
    (signals.sparse, [3]),
    (signals.random, []),
    (signals.power_law, [1]),
    (signals.explicit, [[1.0, -2.0]]),
    (signals.whitened, [[1.0, -2.0]]),
]


@pytest.mark.parametrize(("kind", "arguments"), SIGNALS)
def test_every_signal_takes_a_norm_or_an_energy(kind, arguments):
    for problem, given in [(fsd.CorrelatedProblem, AR1), (fsd.LinearProblem, 1 / J)]:
        assert np.linalg.norm(problem(given, kind(*arguments, norm=3)).coef) == pytest.approx(3)
        coef = problem(given, kind(*arguments, energy=3)).coef
        assert coef @ (given if given.ndim == 2 else np.diag(given)) @ coef == pytest.approx(3)


def test_a_signal_along_the_eigenvectors():
    top = fsd.CorrelatedProblem(AR1, 1.0 * (J == 1), signal_along="eigenvectors").coef
    assert_allclose(top, np.abs(np.linalg.eigh(AR1)[1][:, -1]))
    assert_allclose(fsd.CorrelatedProblem(AR1, signals.whitened([1, 2])).modes.energy[:2], [1, 4])
    with pytest.raises(fsd.InputError, match="along eigenvectors"):
        fsd.CorrelatedProblem(AR1, signals.source(1), signal_along="coordinates")


@pytest.mark.parametrize("m", [20, 150])
def test_the_isotropic_misspecified_model_has_its_closed_form(m):
    """The unseen energy adds to the noise and to the risk of the isotropic interpolator."""
    n, p, noise = 60, 200, 0.25
    seen = fsd.FirstFeatures(fsd.LinearProblem(np.ones(p), np.full(p, p**-0.5), noise**0.5), m)
    missed = 1 - m / p

    def risk(lost_rows):
        variance = (missed + noise) * min(m, n) / (abs(m - n) - lost_rows)
        return missed + m / p * max(1 - n / m, 0) + variance

    assert fsd.predict_risk(seen, n, "ridge", np.inf).risk == pytest.approx(risk(0), rel=1e-9)
    simulated = fsd.simulate_risk(seen, n, "ridge", np.inf, replicates=150)
    assert abs(simulated.risk - risk(1)) < 4 * simulated.risk_se
    assert fsd.isotropic_risk(seen, n).risk == pytest.approx(risk(1))


def test_correlated_features_stand_in_for_those_not_seen():
    seen = fsd.FirstFeatures(fsd.CorrelatedProblem(AR1, 1 / J), 4)
    best = np.linalg.solve(AR1[:4, :4], AR1[:4] @ (1 / J))
    assert_allclose(seen.coef, best)
    error = np.pad(coef := np.cos(J[:4]), (0, 8)) - 1 / J
    assert fsd.decompose(seen, coef, k=2).risk == pytest.approx(error @ AR1 @ error)
    with pytest.raises(fsd.InputError, match="only p = 12"):
        fsd.FirstFeatures(seen.source, 13)


def test_the_first_features_of_a_huge_problem():
    huge = fsd.LinearProblem(fsd.Spectrum([1, 1e-50], [3, 1e50]), [1, 1, 2], 0.5, bartlett=True)
    assert fsd.FirstFeatures(huge, 2).sample(5)[0].shape == (5, 2)
    assert fsd.FirstFeatures(huge, 2).residual == 4
    with pytest.raises(fsd.InputError, match="Bartlett"):
        fsd.FirstFeatures(huge, 100)
    assert fsd.FirstFeatures(huge, 3).residual == 0
    turned = fsd.LinearProblem(huge.spectrum, [1, 1, 2, 3, 4], 0.5, bartlett=True)
    assert fsd.FirstFeatures(turned, 3).residual == pytest.approx(25e-50, rel=1e-12, abs=0)
    with pytest.raises(fsd.InputError, match="Bartlett"):
        fsd.FirstFeatures(turned, 4)


def test_random_features_are_the_layer_of_an_untrained_network():
    task = fsd.SingleIndexProblem(4, [0, 0.6, 0.8], 0.3)
    X, y = task.sample(50, seed=1)
    untrained = fsd.train_network(X, y, width=12, steps=0, seed=3)
    problem = fsd.random_feature_problem(task, 12, seed=3)
    assert_allclose(problem.features(X), untrained.features(X))
    assert conjugate_kernel(4, [0, 1], width=12, steps=0).p == 12


def test_random_features_of_a_table_have_its_exact_risk():
    problem = fsd.random_feature_problem(table_problem(bundled="diabetes"), 25, "tanh")
    coef = fsd.spectral_path(*problem.sample(60, seed=0), t=100)[0]
    excess = np.mean((problem.X @ coef - problem.y) ** 2) - problem.noise_std**2
    assert fsd.decompose(problem, coef, k=3).risk == pytest.approx(excess)
