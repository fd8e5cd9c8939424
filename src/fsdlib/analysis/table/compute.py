"""The numbers behind `fsd analyze`."""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from fsdlib.analysis.options import TableQuestion
from fsdlib.analysis.table.margin import margin_classifier
from fsdlib.analysis.table.model import Model
from fsdlib.analysis.table.roles import Table
from fsdlib.analysis.table.validation import Validation, validation_of
from fsdlib.core.arrays import Array
from fsdlib.core.labelled import dataset, variable
from fsdlib.core.progress import track
from fsdlib.learners.forecast.curve import LEAST_ROWS, REACH, LearningCurve
from fsdlib.learners.nested.comparison import BASELINE, CHOSEN, UNREGULARISED, Comparison, Sample
from fsdlib.learners.nested.methods import Filtered, methods_named
from fsdlib.learners.repeats import mostly_distinct
from fsdlib.learners.similarity import Similarity
from fsdlib.learners.training import Preprocessing
from fsdlib.tables.cells import Layout

# Ridge fits this share of a direction whose eigenvalue is 1/(2t), the threshold of k*.
LEARNT_SHARE = 1 / 3


@dataclass(frozen=True)
class Study:
    """`no_forecast` is the reason why `result` has none, or empty."""

    table: Table
    asked: TableQuestion
    validation: Validation
    model: Model
    result: xr.Dataset
    no_forecast: str

    @property
    def best(self) -> xr.Dataset:
        return self.result.sel(filter=self.result["best_filter"].item())

    @property
    def learns(self) -> bool:
        return _learns(self.result)


def _learns(result: xr.Dataset) -> bool:
    return bool(result["mean_difference"] > 2 * result["mean_difference_se"])


def study_table(table: Table, asked: TableQuestion, layout: Layout) -> Study:
    kernel = Similarity(asked.kernel, asked.gamma, asked.degree)
    indicators = table.X.shape[1] - table.encoding.numeric
    model = Preprocessing(
        kernel=None if asked.kernel == "linear" else kernel, indicators=indicators
    )
    sample, methods = Sample(table.X, table.responses, model), methods_named(asked.filters)
    validation = validation_of(table, sample.filled(), asked)
    scales = (
        [True, False][: 1 + bool(table.encoding.numeric)] if asked.scale is None else [asked.scale]
    )
    comparison = Comparison(
        sample, methods, scales, validation.plan, lambda trials: track(trials, "Cross-validation")
    )
    parts = [_errors(comparison), _settings(comparison), _tuning(comparison), _spectrum(comparison)]
    parts.append(_held_out(table, comparison))
    if len(table.classes) == 2:
        facts, guesses = margin_classifier(comparison)
        parts.append(
            facts.assign(_error_of(comparison, guesses, "margin", "the margin classifier"))
        )
    result = xr.merge(parts)
    if not (no_forecast := _why_no_forecast(table, validation, result)):
        result = result.merge(_forecast(comparison, asked.target_rmse))
    reading = {"na": list(layout.na), "missing": "impute" if asked.missing == "impute" else None}
    fitted = Model.of(table, comparison, reading)
    return Study(table, asked, validation, fitted, result, no_forecast)


def _error_of(
    comparison: Comparison, guesses: Array, prefix: str, who: str
) -> dict[str, xr.Variable]:
    losses = comparison.losses(guesses)
    excess = losses - comparison.losses(comparison.guesses[CHOSEN])
    measure = "error rate" if comparison.sample.classifies else "mean squared error"
    variables = {}
    for kind, values, meaning in (
        ("cv_risk", losses, f"held-out {measure} of {who}"),
        ("difference", excess, f"excess of {who} over the model chosen, paired row by row"),
    ):
        mean, error = comparison.average(values)
        variables[f"{prefix}_{kind}"] = variable(mean, meaning)
        variables[f"{prefix}_{kind}_se"] = variable(error, f"standard error of {prefix}_{kind}")
    return variables


def _errors(comparison: Comparison) -> xr.Dataset:
    guesses = comparison.guesses
    tuned = [
        xr.Dataset(_error_of(comparison, guesses[name], "tuned", "each method, tuned in the folds"))
        for name in comparison.methods
    ]
    return xr.concat(tuned, "filter").assign(
        _error_of(comparison, guesses[CHOSEN], "best", "the model, its choice included")
        | _error_of(comparison, guesses[UNREGULARISED], "interpolation", "least squares")
        | _error_of(comparison, guesses[BASELINE], "mean", "the training mean, or commonest class")
    )


def _settings(comparison: Comparison) -> xr.Dataset:
    t, components = [], []
    for name, (_, scale, setting) in comparison.best.items():
        method = comparison.methods[name]
        t.append(method.t(comparison.whole[scale], setting))
        components.append(np.nan if isinstance(method, Filtered) else setting)
    scales = [one.scale for one in comparison.best.values()]
    tops = [comparison.whole[scale].factors.top for scale in scales]
    return dataset(
        {
            "best_filter": variable(comparison.choice.method, "the method chosen"),
            "best_t": variable(t, "t chosen for each method", "filter"),
            "best_components": variable(components, "components chosen for it", "filter"),
            "best_scale": variable(scales, "whether its numeric columns are scaled", "filter"),
            "top_eigenvalue": variable(tops, "largest eigenvalue with that scaling", "filter"),
        },
        filter=list(comparison.methods),
    )


def _tuning(comparison: Comparison) -> xr.Dataset:
    """Each method's path, with the scaling chosen for it."""
    longest = max(map(len, comparison.settings.values()))
    tables = np.full((2, len(comparison.best), longest), np.nan)
    for row, (name, scale, _) in enumerate(comparison.best.values()):
        settings = comparison.settings[name, scale]
        tables[:, row, : len(settings)] = settings, comparison.tuning_curve(name, scale)
    both = ("filter", "step")
    return dataset(
        {
            "setting": variable(tables[0], "t, or the number of components", both),
            "tuning_risk": variable(
                tables[1], "squared error by which the setting is chosen", both
            ),
        },
        step=np.arange(1, longest + 1),
    )


def _spectrum(comparison: Comparison) -> xr.Dataset:
    whole, weights = comparison.final_weights()
    order = np.argsort(-whole.factors.eigenvalues)
    energy = np.sum(whole.components**2, axis=0)[order] / whole.n
    fitted = np.sum(whole.components * weights * whole.reach, axis=0)[order] / whole.n
    share, variance = fitted / np.where(energy > 0, energy, 1), np.sum(whole.labels**2) / whole.n
    columns = (
        ("sample_eigenvalue", whole.factors.eigenvalues[order], "eigenvalue of the sample"),
        ("target_energy", energy, "variance of the target along the direction"),
        ("fitted_share", share, "share of that which the model fits"),
    )
    return dataset(
        {name: variable(values, meaning, "direction") for name, values, meaning in columns}
        | {
            "k": variable(int(np.sum(share > LEARNT_SHARE)), "directions fitted by over a third"),
            "target_variance": variable(variance, "variance of the target"),
            "interpolates": variable(
                variance - energy.sum() <= 1e-12 * variance,
                "whether least squares meets every label",
            ),
        },
        direction=np.arange(1, len(order) + 1),
    )


def _held_out(table: Table, comparison: Comparison) -> xr.Dataset:
    order = np.argsort(comparison.tested)
    rows, guesses = comparison.tested[order], comparison.guesses[CHOSEN][order]
    coded = ", as a place in the list of classes" * bool(table.classes)
    return dataset(
        {
            "measured": variable(table.y[rows], f"the target{coded}", "row"),
            "predicted": variable(guesses, f"its prediction from other folds{coded}", "row"),
        },
        row=table.rows[rows],
    )


def _why_no_forecast(table: Table, validation: Validation, result: xr.Dataset) -> str:
    reasons = {
        "the rows are not independent: they follow each other in time": validation.forward,
        "the rows are not independent: they come in groups": not mostly_distinct(validation.groups),
        f"it needs at least {LEAST_ROWS} rows": len(table.y) < LEAST_ROWS,
        "there is no clear signal to extrapolate": not _learns(result),
        "it is made for amounts and for two classes": len(table.classes) > 2,
        "it is made for ridge, which --filter left out": "ridge" not in result["filter"],
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _forecast(comparison: Comparison, target_rmse: float | None) -> xr.Dataset:
    whole = comparison.whole[comparison.best["ridge"].scale]
    curve = LearningCurve.of(whole.of_target(-1))
    if not comparison.sample.classifies:  # start from the error that the report quotes
        name = CHOSEN if comparison.choice.method == "ridge" else "ridge"
        level, error = comparison.average(comparison.losses(comparison.guesses[name]))
        curve = replace(curve, level=level, level_spread=error / (level or 1))
    sizes = np.unique((whole.n * np.geomspace(1, REACH, 13)).round().astype(int))
    in_sequence = variable(curve.in_sequence, "whether each residual resembles the next row's")
    result = curve.at(sizes).assign(in_sequence=in_sequence)
    return result.merge(curve.rows_needed(target_rmse**2)) if target_rmse else result
