"""The predictions against reference values. Programs that no built-in method has are added here."""

from dataclasses import dataclass

import numpy as np
import pytest
from references import CONVEX

import fsdlib as fsd
from fsdlib.core.quadrature import gauss_panels
from fsdlib.prediction.convex.losses import Loss, Pushes
from fsdlib.prediction.convex.regression import Penalised, Program


@dataclass(frozen=True)
class ElasticNet(Penalised):
    l2: float

    def moments(self, groups, log_step, log_omega):
        soft, u = (
            super().moments(groups, log_step, log_omega),
            groups.energy**0.5 / np.exp(log_omega),
        )
        kept = groups.variance / (groups.variance + np.exp(log_step + log_omega) * self.l2)
        cross = soft.square + u**2 - soft.error
        error = kept**2 * soft.square - kept * cross + u**2
        return soft._replace(
            slope=kept * soft.slope,
            error=error,
            square=kept**2 * soft.square,
            penalty=kept * soft.penalty,
        )


@dataclass(frozen=True)
class MEstimator(Program):
    """|y - Xb|_2^q + width^q |b|_q^q."""

    width: float
    n: int

    def balance(self, load, log_step, log_omega):
        log_rest = self.q * np.log(self.width) + (1 - self.q) * np.log(self.n) - log_step
        return np.logaddexp(np.log(load), log_rest / (self.q - 1))


class SquaredLoss(Loss):
    def pushes(self, edges, strength):
        (margin, weight), share = gauss_panels(edges, 8), 2 * strength / (1 + 2 * strength)
        return Pushes(margin, weight, share * (1 - margin), np.full_like(margin, share))


class LeastSquaresClassifier(fsd.SquaredHinge):
    loss = SquaredLoss()


def minimising(program):
    return type("Other", (fsd.Lasso,), {"program": lambda self, value: program})(1)


def method_of(case):
    if "loss" in case:
        kinds = {"hinge2": fsd.SquaredHinge, "logistic": fsd.Logistic}
        kind = kinds.get(case["loss"], LeastSquaresClassifier)
        return kind(case["penalty"]) if case["penalty"] else fsd.MaxMargin()
    q, lam, width = case["q"], case.get("lam"), case.get("width")
    if "l2" in case:
        return minimising(ElasticNet(1, lam, case["l2"]))
    if lam:
        return fsd.Lasso(lam) if q == 1 else minimising(Penalised(q, lam))
    if width:
        return fsd.SqrtLasso(width) if q == 1 else minimising(MEstimator(q, width, case["n"]))
    return fsd.MinNorm(q)


def problem_of(case):
    """The problem, and the dimension of V_J."""
    if "groups" in case:
        variances, counts, sizes = np.array(case["groups"]).T
        last = np.flatnonzero(sizes)[-1] + 1
        spectrum, k = fsd.Spectrum(variances, counts), counts[: case["head"]].sum()
        signal = np.repeat(sizes[:last], counts[:last].astype(int))
    else:
        spectrum = fsd.Spectrum(np.arange(1.0, case["p"] + 1) ** -case["power"])
        signal, k = case["signal"], case["head"]
    if case["kind"] == "regression":
        return fsd.LinearProblem(spectrum, signal, case["noise"]), k
    model = fsd.GaussianMixture if case["kind"] == "mixture" else fsd.LogisticProblem
    return model(spectrum, signal), k


@pytest.mark.parametrize("case", CONVEX, ids=lambda case: case["kind"])
def test_values_match_the_reference(case):
    problem, k = problem_of(case)
    found = fsd.predict_risk(problem, case["n"], method=method_of(case), k=k)
    derived = {
        "support": lambda: found.support_size,
        "head_risk": lambda: found.risk - found.free_term,
        "head_norm2": lambda: found.head_norm**2,
        "free_norm2": lambda: found.free_norm**2,
    }
    for name, expected in case["predicted"].items():
        value = derived[name]() if name in derived else found[name]
        assert value.item() == pytest.approx(expected, rel=1e-6, abs=0), name
