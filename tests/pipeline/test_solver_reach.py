"""Editing one solver recomputes only the experiments that use it, and no theory imports one."""

from functools import cache

import pytest

from fsdlib.pipeline.config.models import Settings
from fsdlib.pipeline.plan.build import plan_experiment
from fsdlib.pipeline.store.layout import BUNDLED, EXPERIMENTS

SOLVERS = ["min_norm", "max_margin", "lasso", "logistic"]
USES = {
    "dvoretzky_milman": [],
    "lq_benign_overfitting": ["min_norm"],
    "lq_noise_exponent": ["min_norm"],
    "basis_pursuit": ["min_norm", "lasso"],
    "basis_pursuit_conjecture": ["min_norm"],
    "self_regularization": ["min_norm", "max_margin", "lasso"],
    "lasso_support": ["lasso"],
    "max_margin": ["max_margin"],
    "lasso_risk": ["lasso"],
    "l1_descent": ["min_norm"],
    "margin_transition": ["max_margin", "logistic"],
}


@cache
def plan(name):
    return plan_experiment(name, BUNDLED / EXPERIMENTS / f"{name}.yaml", Settings(size="quick"))


def solvers_in(*requests):
    hashed = {module for request in requests for module in request["sources"]}
    return [solver for solver in SOLVERS if f"fsdlib.estimators.{solver}" in hashed]


@pytest.mark.parametrize("name", USES)
def test_keys_hash_only_the_solvers_in_use(name):
    assert solvers_in(*plan(name).values()) == USES[name]


@pytest.mark.parametrize("name", USES)
def test_problems_rates_and_predictions_import_no_solver(name):
    assert not solvers_in(*(plan(name)[stage] for stage in {"problem", "bounds"} & set(plan(name))))
