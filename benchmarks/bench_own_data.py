"""Estimators, and the commands for a user's own data."""

import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, cpu_seconds, race, standard_instances
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fsdlib as fsd
from fsdlib import (
    KernelSpectralRegressor,
    MaxMarginClassifier,
    MinNormRegressor,
    SpectralRegressor,
    SpectralRegressorCV,
)

GRID = np.geomspace(0.1, 1e4, 100)


def hard_instances(n, p, count=2):
    """Heavy-tailed columns whose units span eight orders of magnitude."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        X = rng.standard_t(3, (n, p))
        yield X * 10 ** rng.uniform(-4, 4, p), X[:, :10].sum(axis=1) + rng.normal(size=n)


def leave_one_out(label, instances, target=None):
    return race(
        f"Leave-one-out ridge, 100 values, {label}",
        instances,
        SpectralRegressorCV(t=GRID).fit,
        {"RidgeCV": lambda X, y: RidgeCV(len(X) / GRID).fit(X, y)},
        target,
    )


def estimator_rows():
    yield leave_one_out("500 x 5,000", standard_instances(500, 5000), 2)
    yield leave_one_out("5,000 x 500", standard_instances(5000, 500, 3))
    yield leave_one_out("50 x 20", standard_instances(50, 20))
    yield leave_one_out("500 x 5,000, badly scaled", hard_instances(500, 5000))
    yield race(
        "5-fold gradient flow, default grid, 500 x 5,000",
        standard_instances(500, 5000, 3),
        SpectralRegressorCV("gradient_flow").fit,
    )
    yield race(
        "Ridge at one t, 500 x 5,000",
        standard_instances(500, 5000),
        SpectralRegressor().fit,
        {"Ridge": Ridge(50).fit},
    )
    as_it_is = {"LinearRegression": LinearRegression().fit}
    # By itself it would drop the small columns.
    scaled = {"scaled LinearRegression": make_pipeline(StandardScaler(), LinearRegression()).fit}
    for label, instances, peers in (
        ("500 x 5,000", standard_instances(500, 5000, 3), as_it_is),
        ("2,000 x 500, badly scaled", hard_instances(2000, 500), scaled),
    ):
        yield race(f"Least squares, {label}", instances, MinNormRegressor().fit, peers)
    yield race(
        "MinNormRegressor, q = 1.5, 500 x 5,000",
        standard_instances(500, 5000, 3),
        MinNormRegressor(1.5).fit,
    )
    search = GridSearchCV(KernelRidge(kernel="rbf", gamma=0.2), {"alpha": 800 / GRID[::5]})
    yield race(
        "Tuned RBF kernel ridge, 20 values, 800 x 50",
        standard_instances(800, 50, 2),
        KernelSpectralRegressor(t=GRID[::5], gamma=0.2).fit,
        {"GridSearchCV(KernelRidge)": search.fit},
    )
    for n, p in ((500, 5000), (1000, 100)):
        yield race(
            f"MaxMarginClassifier with an intercept, {n:,} x {p:,}",
            ((X, X[:, 0] > 0.2) for X, _ in standard_instances(n, p, 2)),
            MaxMarginClassifier().fit,
            {"SVC, C = 1e10": SVC(kernel="linear", C=1e10, tol=1e-6).fit},
        )


def analyze(folder, X, y, label="", *options, suffix="csv", note=""):
    path = folder / f"table.{suffix}"
    if suffix == "csv":
        header = ",".join([*(f"x{j}" for j in range(X.shape[1])), "y"])
        np.savetxt(path, np.column_stack([X, y]), "%.6g", ",", header=header, comments="")
    else:
        np.savez(path, X=X, y=y)
    workload = f"fsd analyze, {X.shape[0]:,} x {X.shape[1]:,} {suffix}{label}"
    arguments = ["--target", "y", "--out", folder / "out", "--overwrite", *options]
    return command(workload, "analyze", path, *arguments, note=note)


def command_rows(folder):
    for p in (1000, 100_000):
        path = folder / "spectrum.csv"
        pd.DataFrame({"eigenvalue": np.arange(1.0, p + 1) ** -1.5}).to_csv(path, index=False)
        arguments = ["--n", 500, "--noise", 0.5, "--target-risk", 0.01]
        yield command(f"fsd predict, {p:,} eigenvalues", "predict", path, *arguments)
    goal = "target: under 10 s"
    for n, p, note in ((2000, 500, goal), (200, 20_000, goal)):
        X, y = next(standard_instances(n, p))
        yield analyze(folder, X, y, note=note)
        yield analyze(folder, X, 1.0 * (y > 0), ", two classes", note=note)
    yield analyze(folder, *next(hard_instances(2000, 500)), ", badly scaled", note=goal)
    yield analyze(folder, *next(standard_instances(1000, 50)), ", RBF kernel", "--kernel", "rbf")
    X, y = next(standard_instances(2000, 500))
    yield analyze(folder, np.column_stack([X[:, 1:], X[:, 1] * 2]), y, ", collinear", note=goal)
    for n, p in ((20_000, 500), (200, 200_000)):
        X, y = next(standard_instances(n, p))
        row, least = analyze(folder, X, y), cpu_seconds(lambda: bare_algebra(folder, X))  # noqa: B023
        yield replace(row, peer="pandas' parser, then 32 bare factorisations", peer_seconds=least)


def bare_algebra(folder, X):
    """What five nested folds cannot avoid: for each scaling, 10 inner fits, 5 outer and 1 whole."""
    pd.read_csv(folder / "table.csv")
    for share in 2 * ([0.6] * 10 + [0.8] * 5 + [1]):
        train, test = np.split(X, [round(share * len(X))])
        train = train - train.mean(axis=0)
        tall = len(train) > X.shape[1]
        vectors = np.linalg.eigh(train.T @ train if tall else train @ train.T)[1]
        (test if tall else test @ train.T) @ vectors


def forecast_rows():
    for n, p in ((200, 1000), (2000, 500)):
        yield race(f"fsd.forecast, {n:,} x {p:,}", standard_instances(n, p, 3), fsd.forecast)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from command_rows(Path(folder))
    with warnings.catch_warnings(action="ignore"):
        yield from forecast_rows()
        yield from estimator_rows()
