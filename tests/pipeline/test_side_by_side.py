"""Any estimators in one experiment, on the same draws, through the split and into one figure."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge
from studies import SMALL

import fsdlib as fsd

J = np.arange(1.0, 26)
PROBLEM = fsd.LinearProblem(J**-2, J**-0.5, 0.5)
BASE = {"claim": "c", "replicates": 2, "problem": SMALL["problem"] | {"n": 20}}
BASE["decomposition"] = {"use": "dimension", "k": 3}
MINE = """
    def marginal(X, y, shrink: float = 1.0):
        return shrink * X.T @ y / len(y)
    def length(coef):
        return {"length": float(np.linalg.norm(coef))}
    def largest(fit):
        return {"largest": abs(fit["coef"]).max("coordinate")}
"""


def references(lab):
    """Each method's risks in the second draw, from scikit-learn."""
    X, y = PROBLEM.sample(20, int(lab.open("problem").seed.sel(replicate=1)))
    coefs = {
        "ridge": [Ridge(20 / t, fit_intercept=False).fit(X, y).coef_ for t in (1, 10)],
        "lasso": [Lasso(a, fit_intercept=False, tol=1e-12).fit(X, y).coef_ for a in (0.1, 0.3, 1)],
        "marginal": X.T @ y / 40,
    }
    return {name: (np.array(coef) - J**-0.5) ** 2 @ J**-2 for name, coef in coefs.items()}


def test_named_cases_with_their_own_grids_make_one_dimension(lab):
    lab.module(MINE)
    config = """
        sweep:
          method:
            ridge: {fit: {use: spectral, t: [1, 10]}, bounds: {use: predict_risk,
                prefix: predicted}}
            lasso: {fit: {use: lasso, lam: [0.1, 0.3, 1]}}
            marginal: {fit: {use: "mine:marginal", shrink: 0.5}}
        checks:
          - {name: once each, value: risk, high: 9}
          - {name: sum, value: {of: risk, sum_over: all}, high: 99}
        figure:
          panels:
            - layers: [{use: points, x: method, y: {of: risk, smallest_over: [t, lam]}}]
            - at: {method: ridge}
              layers: [{use: points, x: t, y: risk}, {use: line, x: t, y: predicted_risk}]
            - layers: [{use: points, x: lam, y: {of: risk, at: {method: lasso}, mean_over: t}}]
    """
    every, total = lab.compute(config, BASE)
    expected, risk = references(lab), lab.open("decomposition").risk
    for method, others in (("ridge", "lam"), ("lasso", "t"), ("marginal", ["t", "lam"])):
        found = risk.sel({"replicate": 1, "method": method})
        np.testing.assert_allclose(found.min(others), expected[method], rtol=1e-6)
    assert every["count"] == 2 + 3 + 1
    assert every["worst"][0]["cell"].keys() in ({"method", "t"}, {"method", "lam"}, {"method"})
    assert [row["panel"] for row in lab.plotted()] == [*"aaa", *"bbbb", *"ccc"]
    drawn = [float(row["y"]) for row in lab.plotted()]
    marginal = risk.sel({"method": "marginal"}).mean()
    assert total["value"] == pytest.approx(sum(drawn[3:5] + drawn[7:]) + float(marginal))
    # The coefficients do not grow with the product of the grids.
    assert "lam" not in lab.open("fit")["coef@t"].dims


@pytest.mark.parametrize(
    "prefixes", [("spectral", "lasso", "marginal"), ("a", "b", "c")], ids=["by name", "prefixed"]
)
def test_a_list_of_fits_is_split_one_by_one(lab, prefixes):
    lab.module(MINE)
    a, b, c = (f"prefix: {one}, " * (len(one) == 1) for one in prefixes)
    config = f"""
        fit:
          - {{{a}use: spectral, t: [1, 10]}}
          - {{{b}use: lasso, lam: [0.1, 0.3, 1]}}
          - {{{c}use: "mine:marginal", shrink: 0.5}}
        bounds: "mine:length"
        figure:
          panels:
            - layers: [{{use: points, x: fit, y: {{of: risk, smallest_over: [t, lam]}}}}]
            - layers: [{{use: points, x: lam, y: {prefixes[1]}_length}}]
    """
    lab.compute(config, BASE)
    parts = lab.open("decomposition")
    for prefix, expected in zip(prefixes, references(lab).values(), strict=True):
        np.testing.assert_allclose(parts[f"{prefix}_risk"].sel(replicate=1), expected, rtol=1e-6)
    assert [row["x"] for row in lab.plotted()] == [*prefixes, "0.1", "0.3", "1.0"]
    best = [parts[f"{prefix}_risk"].mean("replicate").min() for prefix in prefixes]
    np.testing.assert_allclose([float(row["y"]) for row in lab.plotted()[:3]], best)


def test_each_estimator_gets_its_own_grid_and_its_own_arguments(lab):
    lab.module(MINE)
    config = """
        fit: [{use: spectral, t: [1, 10]}, {use: spectral, filter: gradient_flow, t: [10, 50]}]
        decomposition: [estimation_dimension, "mine:largest"]
    """
    lab.compute(config, BASE)
    parts = lab.open("decomposition").sel(replicate=0)
    np.testing.assert_equal(parts.spectral_k.values, [1, 4, np.nan])
    np.testing.assert_equal(parts.spectral_2_k.values, [np.nan, 4, 9])
    assert parts.spectral_2_largest.notnull().values.tolist() == [False, True, True]

    config = """
        problem.spectrum: {use: plateau, p: 900, k: 2, tail: 0.001}
        problem.signal: {use: flat, k: 2}
        fit: [{use: min_norm, q: 1.5}, {use: min_norm, q: 3}]
        decomposition: {use: interpolant_surrogate, at: [1, 2]}
        checks: [{name: identity, value: free_identity_error, high: 1.0e-3}]
    """
    [identity] = lab.compute(config, BASE)
    assert identity["passed"] and identity["count"] == 2


def test_a_path_of_classifiers_is_split_like_the_max_margin_one(lab):
    config = """
        problem: {use: gaussian_mixture, n: 10, spectrum: {use: isotropic, p: 30},
            signal: {use: flat, k: 2}}
        fit: [{use: spectral, filter: [ridge, pcr], t: [1, 10]}, max_margin]
        decomposition: classifier_split
    """
    lab.compute(config, BASE)
    problem = fsd.GaussianMixture(np.ones(30), 1.0 * (np.arange(30) < 2))
    X, y = problem.sample(10, int(lab.open("problem").seed[0]))
    parts = lab.open("decomposition").sel(replicate=0)
    pcr = fsd.spectral_path(X, y, "pcr", t=1)[0]
    assert parts.spectral_risk.sel(filter="pcr", t=1) == pytest.approx(problem.risk(pcr))
    assert parts.max_margin_risk == pytest.approx(problem.risk(fsd.max_margin(X, y)))


def test_a_split_that_one_of_the_estimators_cannot_have_is_refused(lab):
    config = "{fit: [{use: spectral, t: 1}, min_norm], decomposition: estimation_dimension}"
    assert "needs a fit that has t; min_norm does not" in lab.mistakes(config, BASE)


@pytest.mark.parametrize(
    "returned",
    [
        "fsd.lasso(X, y, 0.1)",
        "list(coef)",
        "{'coef': coef, 'steps': 3}",
        "xr.Dataset({'coef': ('j', coef)})",
        "xr.Dataset({'coef': ('j', coef[::-1])}, {'j': np.arange(25)[::-1]})",
    ],
)
def test_a_fit_may_return_its_coefficients_in_any_usual_form(lab, returned):
    lab.module(f"def fit(X, y):\n    coef = fsd.lasso(X, y, 0.1).coef\n    return {returned}")
    lab.compute("fit: 'mine:fit'", BASE)
    found = lab.open("decomposition").risk.sel(replicate=1)
    assert found == pytest.approx(references(lab)["lasso"][0])
