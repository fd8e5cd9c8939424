"""In an experiment, a prediction follows whatever was fitted."""

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

import fsdlib as fsd

BASE = yaml.safe_load("""
claim: c
replicates: 2
problem: {use: linear, n: 20, spectrum: {use: isotropic, p: 50}, signal: {use: flat, k: 2},
          noise_std: 0.5}
bounds: {use: predict_risk, prefix: predicted}
""")
PROBLEM = fsd.LinearProblem(fsd.Spectrum([1], [50]), [1, 1], 0.5)


def risk_of(*spectral, **method):
    return fsd.predict_risk(PROBLEM, 20, *spectral, **method).risk


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ("fit: min_norm", risk_of("ridge", np.inf)),
        ("fit: {use: min_norm_antithetic, q: 1}", risk_of(method=fsd.MinNorm(1))),
        ("fit: {use: sqrt_lasso, lam: n / 10}", risk_of(method=fsd.SqrtLasso(2))),
        (
            "{fit: {use: lasso, lam: [0.1, 1]}, theory: {lam: [0.5]}}",
            risk_of(method=fsd.Lasso([0.1, 0.5, 1])),
        ),
        ("{fit: lasso, sweep: {fit.lam: [0.1, 1]}}", risk_of(method=fsd.Lasso([0.1, 1]))),
        ("{fit: {use: lasso, lam: 1}, bounds.filter: ridge, bounds.t: 3}", risk_of("ridge", 3)),
        ("{fit: {use: spectral, t: 3}, bounds.method: min_norm}", risk_of("ridge", np.inf)),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_it_follows_the_fit_unless_told_otherwise(lab, changes, expected):
    lab.compute(changes, BASE)
    assert_allclose(lab.open("bounds").predicted_risk, expected, rtol=1e-6)


def test_each_of_several_estimators_gets_its_own_also_where_nothing_is_drawn(lab):
    lab.compute(
        """
        fit: [{use: spectral, t: 3}, {use: lasso, lam: w / 10}]
        sweep: {w: [1, 2]}
        theory: {w: [3]}
        """,
        BASE,
    )
    found = lab.open("bounds")
    assert_allclose(found.spectral_predicted_risk, risk_of("ridge", 3).item())
    expected = risk_of(method=fsd.Lasso([0.1, 0.2, 0.3]))
    assert_allclose(found.lasso_predicted_risk, expected, rtol=1e-6)


def test_a_singular_cell_is_flagged_and_skipped(lab):
    [check] = lab.compute(
        """
        fit: {use: min_norm, q: 1}
        sweep: {problem.n: [20, 50]}
        checks: [{name: c, value: predicted_risk, high: 9}]
        """,
        BASE,
    )
    assert lab.open("bounds").predicted_defined.values.tolist() == [True, False]
    assert (check["passed"], check["count"]) == (True, 1)


def test_a_method_of_ones_own_is_fitted_predicted_and_tuned(lab):
    lab.module("""
        from dataclasses import dataclass
        from fsdlib.components import GridOrValue

        class Quadratic(fsd.PointPredictor):
            def point(self, value):
                return {"risk": 1 + np.log(value / 3) ** 2, "validated": False}

        @dataclass(frozen=True)
        class Constant(fsd.Method):
            lam: GridOrValue | None = None
            parameter = "lam"

            def solve(self, X, y):
                return np.full(X.shape[1], self.lam)

            def predictor(self, problem, n, split):
                return Quadratic()

        def other(problem, method: str = "mine"):
            return {"letters": len(method)}
    """)
    lab.compute(
        """
        fit: {use: "mine:Constant", lam: [1, 3]}
        decomposition: {use: dimension, k: 2}
        bounds: [{use: predict_risk, prefix: predicted}, {use: best_t, prefix: best}, "mine:other"]
        """,
        BASE,
    )
    found = lab.open("bounds")
    assert_allclose(lab.open("decomposition").risk[0], [48, 48 * 9 + 8])
    assert_allclose(found.predicted_risk, [1 + np.log(3) ** 2, 1])
    assert found.best_lam == pytest.approx(3, rel=0.02)
    assert found.letters == 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("{}", "give filter and t for a spectral method, or else a method"),
        ("bounds.method: laso", "did you mean 'lasso'"),
        ("bounds.method: lasso", "Lasso needs a value of lam"),
        ("bounds.method: {use: min_norm, q: 0.5}", "q must be at least 1"),
        ("bounds.method: max_margin", "must be a Gaussian mixture or logistic"),
        (
            "{fit: {use: lasso, lam: 1}, bounds.finite_size: true}",
            "for spectral methods, not Lasso",
        ),
        ("{fit: {use: lasso, lam: 1}, bounds.at: [51]}", "reaches coordinate 51, but p = 50"),
        (
            "{fit: {use: lasso, lam: 1}, checks: [{name: c, value: predicted_bias, high: 1}]}",
            "bias",
        ),
        (
            "{fit: {use: min_norm, q: 1}, problem: {use: latent_factor, n: 5, p: 9, k: 2}}",
            "only for a diagonal covariance",
        ),
    ],
)
def test_mistakes_are_refused_before_any_job(lab, changes, message):
    assert message in lab.mistakes(changes, BASE)


def test_theory_reaches_a_dimension_of_1e50(lab):
    config = {
        "theory": {"p": [1e50]},
        "sweep": {"problem.spectrum.p": [200]},
        "problem": {
            "use": "linear",
            "n": 60,
            "spectrum": {"use": "isotropic"},
            "signal": {"use": "flat", "k": 2},
            "noise_std": 0.5,
        },
        "fit": {"use": "min_norm", "q": 1},
        "bounds": "predict_risk",
    }
    lab.compute("", config | {"claim": ""})
    problem = fsd.LinearProblem(fsd.Spectrum([1], [1e50]), lab.open("problem").signal[0], 0.5)
    expected = fsd.predict_risk(problem, 60, method=fsd.MinNorm(1)).risk
    assert lab.open("bounds").risk.sel(p=1e50) == pytest.approx(expected.item())
