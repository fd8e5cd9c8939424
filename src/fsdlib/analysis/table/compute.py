"""The numbers behind `fsd analyze`."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from fsdlib.analysis.output import track
from fsdlib.analysis.table.learning_curves import learning_curves
from fsdlib.core.arrays import Array
from fsdlib.core.labelled import dataset, variable
from fsdlib.errors import InfeasibleError
from fsdlib.filters import Filter, Ridge, as_filters
from fsdlib.learners.cross_validation import Fold, Split, fold_losses, shuffled_splits, train_folds
from fsdlib.learners.intercept import hard_margin, soft_margin
from fsdlib.learners.selection import risk_curve, standard_error
from fsdlib.learners.training import Preprocessing, Training
from fsdlib.problems.table import Pool
from fsdlib.tables.table import Table

DEFAULT_FILTERS = ("ridge", "gradient_flow", "gradient_descent", "heavy_ball", "nesterov", "pcr")
INTERPOLATION = np.array([np.inf])


def study_table(
    table: Table, model: Preprocessing, filters: Sequence[str] | None, folds: int, seed: int
) -> xr.Dataset:
    """Compare the filters on the same folds, then look along the spectrum and down the sizes."""
    X, y, methods = table.X, table.y[:, None], as_filters(list(filters or DEFAULT_FILTERS))
    splits = shuffled_splits(len(X), folds, seed)
    whole = Training(X, y, model)
    trained = train_folds(X, y, model, track(splits, "Cross-validation"))
    result = _compare(trained, methods, whole)
    name = str(result["best_filter"].values)
    winner, t = methods[name], float(result["best_t"].sel(filter=name))

    pool = Pool(whole.directions, whole.factors.eigenvalues, table.y)
    ridge_grid = risk_curve(fold_losses(trained), Ridge(), whole).t
    parts = [
        result,
        _spectrum(pool, winner, t),
        learning_curves(pool, ridge_grid[::-2][::-1], seed),
    ]
    if model.kernel is None:
        coef, intercept = whole.solution(winner, t)
        fit = {
            "coef": variable(coef[0], "coefficient of the best fit to all rows", "feature"),
            "intercept": variable(intercept[0], "intercept of that fit"),
        }
        parts.append(dataset(fit, feature=np.array(table.features, object)))
    if table.classes:
        fitted = np.hstack([fold.predictions(winner, np.array([t]))[0, 0] for fold in trained])
        parts.append(_classify(table, model, pool, splits, trained, fitted))
    return xr.merge(parts).assign(folds=variable(len(splits), "folds of the cross-validation"))


def _compare(folds: list[Fold], methods: dict[str, Filter], whole: Training) -> xr.Dataset:
    losses = fold_losses(folds)
    curves = [risk_curve(losses, one, whole) for one in track(list(methods.values()), "Methods")]
    best_t = np.array([curve.t[curve.best] for curve in curves])
    tuned = np.vstack(
        [losses(one, t[None]) for one, t in zip(methods.values(), best_t, strict=True)]
    )
    risk = tuned.mean(axis=1)
    winner = int(np.argmax(risk <= risk.min() * (1 + 1e-10)))
    reference = tuned[winner]

    grid = np.unique(np.concatenate([curve.t for curve in curves]))
    tables = np.full((3, len(curves), len(grid)), np.nan)
    for row, (one, curve) in enumerate(zip(methods.values(), curves, strict=True)):
        paired = risk_curve(lambda one, t: losses(one, t) - reference, one, whole, curve.t)
        at = np.searchsorted(grid, curve.t)
        tables[:, row, at] = curve.risk, curve.standard_error, paired.standard_error

    both = ("filter", "t")
    variables = {
        "cv_risk": variable(tables[0], "held-out mean squared error", both),
        "cv_risk_se": variable(tables[1], "its standard error over the rows", both),
        "difference": variable(tables[0] - risk[winner], "excess over the best filter and t", both),
        "difference_se": variable(tables[2], "its standard error, paired row by row", both),
        "best_filter": variable(list(methods)[winner], "filter of least held-out error"),
        "best_t": variable(best_t, "t of least held-out error", "filter"),
    }
    for name, meaning, loss in (
        ("best", "each filter at its best t", tuned),
        ("interpolation", "minimum-norm least squares", losses(Ridge(), INTERPOLATION)[0]),
        ("mean", "the training mean", np.hstack([fold.test_labels[0] ** 2 for fold in folds])),
    ):
        dims = ["filter"] * (loss.ndim - 1)
        for kind, values, words in (
            ("cv_risk", loss, f"held-out mean squared error of {meaning}"),
            ("difference", loss - reference, f"excess of {meaning} over the best, row by row"),
        ):
            variables |= _with_error(f"{name}_{kind}", values, words, dims)
    return dataset(variables, filter=list(methods), t=grid)


def _with_error(
    name: str, losses: Array, meaning: str, dims: Sequence[str] = ()
) -> dict[str, xr.Variable]:
    return {
        name: variable(losses.mean(axis=-1), meaning, dims),
        f"{name}_se": variable(standard_error(losses), f"standard error of {name}", dims),
    }


def _spectrum(pool: Pool, filter: Filter, t: float) -> xr.Dataset:
    eigenvalues, signal = pool.columns()
    learnt = 1 - filter.for_spectrum(eigenvalues[0]).residuals(eigenvalues, np.array([t]))[0]
    return dataset(
        {
            name: variable(values, meaning, "direction")
            for name, values, meaning in (
                ("sample_eigenvalue", eigenvalues, "eigenvalue of the sample covariance"),
                ("target_energy", eigenvalues * signal**2, "variance of y along the direction"),
                ("fitted_share", learnt, "share of that direction which the best method fits"),
            )
        }
        | {
            "k": variable(int(pool.modes.count_above(0.5 / t)), "k* of the sample's spectrum"),
            "target_variance": variable(pool.y.var(), "variance of the target"),
            "interpolates": variable(
                pool.noise_std <= 1e-7 * pool.y.std(), "whether least squares meets every label"
            ),
        },
        direction=np.arange(1, len(eigenvalues) + 1),
    )


def _classify(
    table: Table,
    model: Preprocessing,
    pool: Pool,
    splits: list[Split],
    folds: list[Fold],
    fitted: Array,
) -> xr.Dataset:
    """`fitted` holds the best regression's held-out predictions, less the training means."""
    signs = np.where(table.y == table.y.max(), 1.0, -1.0)
    try:
        fit = hard_margin(pool.X, signs, True)[0]
        margin, support = 1 / np.linalg.norm(fit.coef), int(np.count_nonzero(fit.dual))
    except InfeasibleError:
        margin, support = np.nan, 0
    scores = []
    for train, test in track(splits, "Max margin"):
        if np.ptp(signs[train]) == 0:
            scores.append(np.full(len(test), signs[train[0]]))
            continue
        rows, test_rows = pool.X[train], pool.X[test]
        if model.scale or model.kernel:  # then the geometry itself is learnt from the fold
            training = Training(table.X[train], signs[train, None], model)
            rows, test_rows = (training.coordinates(table.X[at]) for at in (train, test))
            # A margin needs true lengths, in which a direction's variance is its eigenvalue.
            stretch = np.sqrt(training.factors.eigenvalues) / rows.std(axis=0)
            rows, test_rows = rows * stretch, test_rows * stretch
        if support:
            try:
                fit, intercept = hard_margin(rows, signs[train], True)
                scores.append(test_rows @ fit.coef + intercept)
                continue
            except InfeasibleError:
                pass
        coef, intercept = soft_margin(rows, signs[train], True)
        scores.append(test_rows @ coef + intercept)

    tests = np.concatenate([test for _, test in splits])
    means = table.y[tests] - np.hstack([fold.test_labels[0] for fold in folds])
    middle = (table.y.min() + table.y.max()) / 2
    by_margin, by_regression = (
        1.0 * ((values > 0) != (signs[tests] > 0))
        for values in (np.hstack(scores), fitted + means - middle)
    )
    return xr.Dataset(
        {
            "separable": variable(bool(support), "whether a hyperplane separates the classes"),
            "margin": variable(margin, "distance from the max-margin hyperplane to the rows"),
            "support_vectors": variable(support, "rows at that distance that hold it in place"),
            "majority_error": variable(0.5 - abs(signs.mean()) / 2, "share of the rarer class"),
        }
        | _with_error("margin_error", by_margin, "held-out error rate of the margin classifier")
        | _with_error("regression_error", by_regression, "the same for the best regression")
        | _with_error("error_difference", by_margin - by_regression, "first less second, paired")
    )
