"""`fsd analyze`: from a file to a report, and the answer in plain words."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.analysis.output import REPORT, check_folder, track, write_results
from fsdlib.analysis.table.compute import study_table
from fsdlib.analysis.wording import joined, method_name, rounded
from fsdlib.core.files import write_csv
from fsdlib.core.standardise import varying_columns
from fsdlib.figures.reports import table as table_panels
from fsdlib.figures.reports.page import Section
from fsdlib.filters import PCR, Iterative, Ridge, as_filter, as_filters
from fsdlib.learners.similarity import Similarity
from fsdlib.learners.training import Preprocessing
from fsdlib.tables.cells import Layout, listed, shown
from fsdlib.tables.table import Table, read_table

COEFFICIENTS = "coefficients.csv"
Options = dict[str, Any]


def report_on_table(
    file: Path, out: Path, overwrite: bool, columns: Options, layout: Options, method: Options
) -> str:
    """Write the results to `out`, and return the short answer."""
    kernel = Similarity(method["kernel"], method["gamma"], method["degree"])
    model = Preprocessing(scale=method["scale"], kernel=None if kernel.name == "linear" else kernel)
    filters = list(dict.fromkeys(method["filters"] or ()))
    as_filters(filters or "ridge")
    check_folder(out, file, overwrite, [COEFFICIENTS])
    for _ in track([file], "Reading"):
        table = read_table(file, **columns, layout=Layout(**layout), kernel=bool(model.kernel))
    result = study_table(table, model, filters, method["folds"], method["seed"])
    notes = table.notes + _cautions(table, model)
    answer = _answer(table, result)
    sections = [
        Section("The answer", answer, notes=notes),
        _methods(table, result),
        _directions(table, result),
        _learning(table, result),
        *([_classes(table, result)] if table.classes else []),
    ]
    space = f", {kernel.name} kernel" * bool(model.kernel) + ", scaled" * model.scale
    size = f"{len(table.y):,} rows, {len(table.features):,} features{space}"
    title = f"Predicting {shown(table.target, 80)} from {shown(file.name, 80)}"
    sections[0].paragraphs = [f"{size}.", *answer]
    config = {"file": file.name} | columns | layout | method
    write_results(out, title, sections, result, _summary(table, result, notes), config)
    if "coef" in result:
        rows = zip(table.features, result["coef"].values.tolist(), strict=True)
        intercept = ("(intercept)", float(result["intercept"]))
        write_csv(out / COEFFICIENTS, ["feature", "coefficient"], [intercept, *rows])
    elif overwrite:
        (out / COEFFICIENTS).unlink(missing_ok=True)  # it would describe another fit
    lines = [f"{title}: {size}.", *answer, *(f"Note: {note}" for note in notes)]
    return "\n".join([*lines, f"Report: {out / REPORT}"])


def _winner(result: xr.Dataset) -> xr.Dataset:
    return result.sel(filter=result["best_filter"].item())


def _with_error(result: xr.Dataset, name: str) -> str:
    """A value and its standard error, both rounded to the error's second digit."""
    value, error = float(result[name]), float(result[f"{name}_se"])
    if not 1e-5 < error < 1e7:
        return f"{rounded(value)} ± {rounded(error, 2)}"
    places = 1 - int(np.floor(np.log10(error)))
    return " ± ".join(f"{round(x, places):,.{max(places, 0)}f}" for x in (value, error))


def _rate(result: xr.Dataset, name: str) -> str:
    return f"{float(result[name]):.1%} ± {float(result[f'{name}_se']):.1%}"


def _is_tie(result: xr.Dataset, name: str) -> xr.DataArray:
    """Within two paired standard errors of the best, or equal to it but for rounding."""
    rounding = 1e-20 * result["target_variance"]
    return result[f"{name}_difference"] <= 2 * result[f"{name}_difference_se"] + rounding


def _setting(one: xr.Dataset, rows: int) -> str:
    """What a filter's best t means to someone who runs that method."""
    t, eigenvalues = float(one["best_t"]), one["sample_eigenvalue"].values
    filter = as_filter(one["filter"].item()).for_spectrum(eigenvalues[0])
    if np.isinf(t):
        last = one["cv_risk"].dropna("t")["t"].values[-2]
        return f"no regularisation; finite t was tried up to {rounded(last)}"
    if isinstance(filter, Iterative):
        steps, size = filter.schedule(np.array([t]))
        return f"{steps[0]:,.0f} step{'s' * int(steps[0] != 1)} of size {rounded(size[0])}"
    if isinstance(filter, PCR):
        count = int(np.count_nonzero(eigenvalues >= filter.b / t))
        return f"{count:,} component{'s' * (count != 1)}"
    if isinstance(filter, Ridge):
        return f"alpha = {rounded(rows / t)} in scikit-learn"
    return f"stop at time {rounded(t)}"


def _answer(table: Table, result: xr.Dataset) -> list[str]:
    best = _winner(result)
    name, risk = best["filter"].item(), float(best["best_cv_risk"])
    lines = [
        f"Best: {method_name(name)} at t = {rounded(best['best_t'])} "
        f"({_setting(best, len(table.y))}).",
        f"Its held-out mean squared error is {_with_error(best, 'best_cv_risk')}, against "
        f"{rounded(result['mean_cv_risk'])} for predicting the mean.",
    ]
    others = [one for one in result["filter"].values if one != name]
    ties = [method_name(one) for one in others if _is_tie(result.sel(filter=one), "best")]
    if _is_tie(result, "mean"):
        lines.append("That gain is within two standard errors: no method clearly learns anything.")
    elif ties:
        lines.append(f"As good, within two paired standard errors: {joined(ties)}.")
    elif others:
        lines.append("It beats each other method by more than two paired standard errors.")
    end = "Interpolating" if result["interpolates"] else "Least squares, with no regularisation,"
    cost = (
        "which cannot be told from the best"
        if _is_tie(result, "interpolation")
        else f"{rounded(result['interpolation_cv_risk'] / risk, 2)} times the best"
    )
    lines.append(f"{end} gives {_with_error(result, 'interpolation_cv_risk')}, {cost}.")
    k, energy = int(result["k"]), result["target_energy"].values
    lines.append(
        f"The best fit learns the top k* = {k:,} of the sample's {len(energy):,} directions, which "
        f"carry {energy[:k].sum() / float(result['target_variance']):.0%} of the target's variance."
    )
    if table.classes:
        kind = "The max-margin classifier"
        if not result["separable"]:
            kind = "No hyperplane separates the classes, so no max margin exists. A soft margin"
        lines.append(
            f"{kind} gets {_rate(result, 'margin_error')} of held-out rows wrong, and the best "
            f"regression {_rate(result, 'regression_error')}."
        )
    return lines


def _cautions(table: Table, model: Preprocessing) -> list[str]:
    X, names, notes = table.X, np.array(table.features, object), []
    varying = varying_columns(X)
    if not varying.all():
        notes.append(f"Constant, so without effect: {listed(names[~varying])}.")
    spread = X.std(axis=0)[varying]
    if not model.scale and spread.max() > 100 * np.median(spread):
        notes.append(
            f"'{shown(names[varying][spread.argmax()])}' varies "
            f"{rounded(spread.max() / np.median(spread), 2)} times as much as the median column. "
            "If the columns have different units, try --scale."
        )
    counting = np.flatnonzero(X[1] - X[0] == 1)
    counting = counting[np.all(np.diff(X[:, counting], axis=0) == 1, axis=0)]
    if len(counting):
        notes.append(
            f"Counts the rows, yet used as a feature (see --drop): {listed(names[counting])}."
        )
    centred = table.y - table.y.mean()
    overlap = np.abs(centred @ X - centred.sum() * X.mean(axis=0))[varying]
    copies = overlap > (1 - 1e-9) * spread * centred.std() * len(X)
    if copies.any():
        notes.append(f"A copy of the target (see --drop): {listed(names[varying][copies])}.")
    repeats = len(X) - len({hash((row.tobytes(), y)) for row, y in zip(X, table.y, strict=True)})
    if repeats:
        notes.append(
            f"Rows that repeat an earlier one: {repeats:,}. If they are copies and not new "
            "observations, the held-out errors are too low."
        )
    return notes


def _methods(table: Table, result: xr.Dataset) -> Section:
    header = ["Method", "Best t", "In practice", "Held-out error", "Above the best, paired"]
    ranked = result.sortby("best_cv_risk")
    rows = [
        [
            method_name(name),
            rounded(one["best_t"]),
            _setting(one, len(table.y)),
            _with_error(one, "best_cv_risk"),
            "best" if name == result["best_filter"] else _with_error(one, "best_difference"),
        ]
        for name in ranked["filter"].values
        for one in [ranked.sel(filter=name)]
    ]
    end = "interpolation" if result["interpolates"] else "least squares"
    for name, *words in (
        ("interpolation", end, "inf", "no regularisation, least norm"),
        ("mean", "the mean", "0", "ignore the features"),
    ):
        errors = (_with_error(result, f"{name}_{kind}") for kind in ("cv_risk", "difference"))
        rows.append([*words, *errors])
    text = [
        f"Each method was trained on the same {int(result['folds'])} shuffled folds, with the "
        "centring and any scaling learnt inside each. A larger t means less regularisation: "
        "ridge's penalty is 1/t, and a gradient method stops at time t. The held-out error "
        "includes the noise in the target, which no method can remove. The gradient methods "
        "often follow one path, so their curves can hide each other.",
        "Bands and ± are one standard error over the rows. All methods miss the same hard rows, "
        "so paired differences are much sharper than the errors themselves. The winner was picked "
        "on these folds, which flatters it a little, and rows that depend on each other, as in a "
        "time series, flatter every method.",
    ]
    pictures = table_panels.held_out(result)
    return Section("Which method, and when to stop", text, pictures, header, rows)


def _directions(table: Table, result: xr.Dataset) -> Section:
    text = [
        "These are the eigenvalues of the sample's covariance, not of the population's Σ, which is "
        f"unknown. With {len(table.y):,} rows the large ones come out too large, and the small "
        "ones can be far off. Do not hand them to fsd predict.",
        f"At its best t the winner estimates the target along the k* = {int(result['k']):,} "
        "directions whose eigenvalue is above 1/(2t), and mostly leaves the others alone. Noise "
        "alone puts about the same variance on every direction, so only what stands well above the "
        "dotted line is signal.",
    ]
    pictures = table_panels.spectrum(result, len(table.y))
    return Section("Which directions are learnt", text, pictures)


def _learning(table: Table, result: xr.Dataset) -> Section:
    text = [
        "For these curves the table was treated as the population. Ridge was trained on N of its "
        f"centred rows, drawn with replacement, {result.sizes['replicate']} times for each N, with "
        "the least t that came within 1% of the best on the rows not drawn. The first plot shows "
        "the error on those rows: if it still falls at the right edge, more data should help.",
        "In that population Σ is the table's covariance and the signal is least squares on all "
        "rows, so the excess risk splits exactly over the top k* directions (V_J) and the others "
        "(V_Jc). Points are measured, and lines are predicted from the spectrum alone, as if the "
        "features were Gaussian. This is an error against the table, not against the truth.",
    ]
    if result.sizes["direction"] > len(table.y) / 5:
        text.append(
            f"With {result.sizes['direction']:,} directions for {len(table.y):,} rows, least "
            "squares fits much of the table's noise, and the second plot counts that as signal. "
            "Trust the first."
        )
    return Section("Learning curves", text, table_panels.learning(result))


def _classes(table: Table, result: xr.Dataset) -> Section:
    low, high = map(shown, table.classes or ())
    text = [
        f"The target has two values, {low} and {high}. "
        + (
            f"A hyperplane separates them with a margin of {rounded(result['margin'])}, held by "
            f"{int(result['support_vectors']):,} support vectors among {len(table.y):,} rows."
            if result["separable"]
            else "No hyperplane separates them, so no max-margin classifier exists. In its place "
            "is a soft margin: the squared hinge loss with a fixed penalty."
        ),
        "Its error rate less that of the regression, paired row by row, is "
        f"{_rate(result, 'error_difference')}.",
    ]
    rows = [
        ["max margin" if result["separable"] else "soft margin", _rate(result, "margin_error")],
        ["best regression, cut halfway", _rate(result, "regression_error")],
        ["always the commoner class", f"{float(result['majority_error']):.1%}"],
    ]
    return Section("Classification", text, [], ["Classifier", "Held-out error rate"], rows)


def _summary(table: Table, result: xr.Dataset, notes: list[str]) -> dict[str, Any]:
    def errors(data: xr.Dataset, prefix: str) -> dict[str, Any]:
        keys = ("cv_risk", "cv_risk_se", "difference", "difference_se")
        return {key: data[f"{prefix}_{key}"] for key in keys}

    def tuned(one: xr.Dataset) -> dict[str, Any]:
        return {"filter": one["filter"], "t": one["best_t"]} | errors(one, "best")

    margin = ("separable", "margin", "support_vectors", "margin_error", "margin_error_se")
    return {
        "n_rows": len(table.y),
        "n_features": len(table.features),
        "target": table.target,
        "best": tuned(_winner(result)),
        "filters": [tuned(result.sel(filter=name)) for name in result["filter"].values],
        "interpolation": {"interpolates": result["interpolates"]} | errors(result, "interpolation"),
        "mean": errors(result, "mean"),
        "k": result["k"],
        "max_margin": {key: result[key] for key in margin} if table.classes else None,
        "notes": notes,
    }
