import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from fsdlib.learners.nested.comparison import CHOSEN, Comparison, Sample
from fsdlib.learners.nested.folds import forward_plan, mean_and_error, shuffled_plan
from fsdlib.learners.nested.methods import methods_named
from fsdlib.learners.repeats import repeated_rows
from fsdlib.learners.training import Preprocessing, Training


def sample(n, p):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, p)) * rng.uniform(0.3, 3, p)
    return X, X[:, 0] + rng.normal(size=n)


@given(st.integers(8, 25), st.integers(5, 30), st.integers(1, 4), st.booleans())
def test_components_against_scikit_learn(n, p, k, collinear):
    X, y = sample(n, p)
    X = np.column_stack([X, X[:, 0] + X[:, 1]]) if collinear else X
    training, methods = Training(X, np.column_stack([y, y**2]), Preprocessing()), methods_named([])
    peers = {
        "pls": PLSRegression(k, scale=False),
        "pcr": make_pipeline(PCA(k, svd_solver="full"), LinearRegression()),
    }
    for name, peer in peers.items():
        coef, intercept = training.restored(methods[name].weights(training, np.array([k]))[0])
        for target, labels in enumerate((y, y**2)):
            expected = peer.fit(X, labels).predict(X + 1)
            assert_allclose((X + 1) @ coef[target] + intercept[target], expected, atol=1e-7)


def test_the_comparison_is_a_grid_search_inside_each_fold():
    X, y = sample(24, 3)
    plan = shuffled_plan(np.arange(24), np.zeros(24), 3, 0)
    found = Comparison(
        Sample(X, y[:, None], Preprocessing()), methods_named(["ridge"]), [False], plan
    )
    expected, grid = [], {"alpha": 24 / found.settings["ridge", False]}
    for train, test in plan.scored:
        inner = [np.isin(train, other) for _, other in plan.scored if other is not test]
        folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in inner]
        search = GridSearchCV(Ridge(), grid, cv=folds, scoring="neg_mean_squared_error")
        expected += [*search.fit(X[train], y[train]).predict(X[test])]
    assert_allclose(found.guesses[CHOSEN], expected)


def test_gaps_are_filled_from_the_training_rows_alone():
    X = np.array([[1.0], [3], [np.nan], [100]])
    assert Sample(X, X, Preprocessing()).filled(np.array([0, 1]))[2] == 2


@given(st.integers(12, 60), st.integers(3, 8), st.integers(6, 40), st.booleans())
def test_no_choice_sees_the_rows_that_score_it(n, folds, kinds, forward):
    groups, times = np.arange(n) % kinds, np.arange(n) // 2
    plan = (
        forward_plan(times, groups, folds)
        if forward
        else shuffled_plan(groups, 0 * times, folds, 1)
    )
    scoring = {}
    for trial in reversed(plan.trials):
        for rows, informed in trial.lessons:
            assert not set(groups[rows]) & set(groups[trial.train])
            assert not forward or times[trial.train].max() < times[rows].min()
            for choice in set(informed) & {one.scored for one in plan.trials}:
                assert not scoring[choice] & {*rows, *trial.train}
        scoring[trial.scored] = set(trial.lessons[0][0])


def test_a_group_counts_once_in_the_standard_error():
    losses = np.random.default_rng(0).exponential(size=20)
    error = mean_and_error(5 * losses, np.full(20, 5.0))[1]
    assert error == pytest.approx(losses.std(ddof=1) / np.sqrt(20))


def test_pairs_among_rows_that_vary_in_few_ways():
    X, y = sample(40, 2)
    rows = X.repeat(2, axis=0) + 0.01 * sample(80, 2)[0]
    groups = repeated_rows(rows, y.repeat(2) > 0)
    assert np.mean(groups[::2] == groups[1::2]) > 0.9 and len(set(groups)) > 35


def test_points_along_a_curve_are_no_repeats():
    angle = np.linspace(0, 6, 60)
    assert len(set(repeated_rows(np.column_stack([np.cos(angle), np.sin(angle)]), angle))) == 60


@pytest.mark.parametrize("copies", [1, 2])
def test_repeats_in_a_long_table(copies):
    X, y = sample(4200 // copies, 6)
    rows = X.repeat(copies, axis=0) + 1e-3 * sample(4200, 6)[0]
    assert len(set(repeated_rows(rows, y.repeat(copies)))) == len(X)
