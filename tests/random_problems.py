"""Seeded random problems, each with a method, for comparing predictions with simulation."""

import numpy as np

import fsdlib as fsd
from fsdlib.filters import FILTERS

CONVEX = ["basis_pursuit", "min_norm", "lasso", "sqrt_lasso"]
CLASSIFIERS = ["max_margin", "logistic", "squared_hinge"]
KINDS = [*CONVEX, *CLASSIFIERS, *FILTERS]


def between(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def spectrum_of(rng, p):
    j, spikes = np.arange(1.0, p + 1), rng.integers(1, 9)
    shapes = [
        np.ones(p),
        j ** -rng.uniform(0.3, 2.2),
        np.where(j <= spikes, 1, between(rng, 1e-3, 0.3)),
        np.exp(-j / between(rng, p / 15, p)),
        np.sort(rng.lognormal(0, 1, p))[::-1],
    ]
    sigma = shapes[rng.integers(len(shapes))]
    return sigma / sigma[0]


def signal_of(rng, sigma):
    """Of energy 1: on the first coordinates, on a few at random, dense, or decaying."""
    j, some = np.arange(1.0, len(sigma) + 1), np.ceil(between(rng, 0.5, max(len(sigma) / 4, 1)))
    shapes = [j <= some, rng.permutation(j) <= some, rng.standard_normal(len(j)), 1 / j]
    beta = shapes[rng.integers(len(shapes))]
    return beta / np.sqrt(sigma @ beta**2)


def random_case(kind, seed, sizes=(20, 250)):
    """The arguments that `predict_risk` and `simulate_risk` share."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    n = round(between(rng, *sizes))
    narrowest = (
        1.1 if kind in ("basis_pursuit", "min_norm") else 0.5 if kind == "max_margin" else 0.15
    )
    sigma = spectrum_of(rng, round(n * between(rng, narrowest, 8)))
    beta = signal_of(rng, sigma)
    if kind in CLASSIFIERS:
        model = [fsd.GaussianMixture, fsd.LogisticProblem][rng.integers(2)]
        problem, penalty = (
            model(sigma, sigma * beta * between(rng, 0.4, 3)),
            between(rng, 0.01, 100),
        )
        methods = fsd.MaxMargin(), fsd.Logistic(penalty), fsd.SquaredHinge(penalty)
        return {"problem": problem, "n": n, "method": methods[CLASSIFIERS.index(kind)]}
    noise = between(rng, 0.03, 2) * (rng.random() > 0.2)
    design = "rademacher" if rng.random() < 0.2 else "gaussian"
    case = {"problem": fsd.LinearProblem(sigma, beta, noise, design), "n": n}
    if kind in FILTERS:
        return case | {"filter": kind, "t": between(rng, 0.3, 3000)}
    methods = [
        fsd.MinNorm(1),
        fsd.MinNorm(1 + between(rng, 0.1, 5)),
        fsd.Lasso(between(rng, 0.02, 3) / np.sqrt(n)),
        fsd.SqrtLasso(between(rng, 0.1, 4)),
    ]
    return case | {"method": methods[CONVEX.index(kind)]}


def excess(predicted, simulated):
    """The relative gap that is left after four standard errors. Rounding is no gap."""
    mean, error = simulated.risk.item(), simulated.risk_se.item()
    return max(abs(predicted.risk.item() - mean) - 4 * error - 1e-14, 0) / max(mean, 1e-14)
