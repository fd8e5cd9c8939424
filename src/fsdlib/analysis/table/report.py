"""The sections of a table's report, for someone who has not read the thesis."""

import numpy as np
import xarray as xr

from fsdlib.analysis.table import answer
from fsdlib.analysis.table.compute import Study
from fsdlib.analysis.wording import GLOSSARY, counted, method_name, rounded
from fsdlib.figures.reports import table as pictures
from fsdlib.figures.reports.page import Grid, Section
from fsdlib.learners.forecast.curve import QUOTED
from fsdlib.tables.cells import shown

SHOWN_FEATURES = 10
# At 8 times the rows: a fifth off the root mean squared error.
WORTHWHILE_RATIO = 0.64


def sections(study: Study, warnings: list[str], notes: list[str]) -> list[Section]:
    opening = [*answer.headline(study), *answer.forecast_in_words(study)]
    return [
        Section("The answer", opening, warnings=warnings),
        _trust(study),
        *([] if study.no_forecast else [_more_rows(study)]),
        _next_steps(study),
        _methods(study),
        _learnt(study),
        Section("How the table was read", [size_in_words(study)], notes=notes),
    ]


def size_in_words(study: Study) -> str:
    table = study.table
    classes = f", {len(table.classes):,} classes" * bool(table.classes)
    return f"{len(table.y):,} rows, {counted(table.X.shape[1], 'feature')}{classes}."


def _trust(study: Study) -> Section:
    result, classes = study.result, study.table.classes
    text = [
        f"{answer.validation_in_words(study)} The method, its setting and the scaling were chosen "
        "afresh each time, without the rows to be predicted, so the error includes that choosing.",
        "The ± is one standard error. The figure holds for new rows like these. It can be far too "
        "low for rows from another place, time or instrument, or beyond the range of this table.",
    ]
    measured, predicted = result["measured"].values, result["predicted"].values
    if not classes:
        losses = (measured - predicted) ** 2
        worst = np.argsort(-losses)[: max(len(losses) // 100, 1)]
        if (share := losses[worst].sum() / (losses.sum() or 1)) > 0.3 and len(losses) >= 20:
            text.append(
                f"Just {counted(len(worst), 'row')} made {share:.0%} of the squared error, so the "
                f"figure is fragile. The worst is row {int(result['row'][worst[0]])}."
            )
        return Section("How far to trust it", text, pictures.held_out(result))
    rows = []
    for code, name in enumerate(classes):
        if len(guesses := predicted[measured == code].astype(int)):
            wrong = guesses[guesses != code]
            taken_for = shown(classes[np.bincount(wrong).argmax()]) if len(wrong) else "none"
            rows.append(
                [shown(name), f"{len(guesses):,}", f"{len(wrong) / len(guesses):.1%}", taken_for]
            )
    grid = Grid(["Class", "Rows held out", "Wrong", "Most often taken for"], rows)
    return Section("How far to trust it", text, grid=grid)


def _more_rows(study: Study) -> Section:
    rows, amounts = [], not study.table.classes
    for size in np.multiply(QUOTED, len(study.table.y)):
        at = study.result.sel(n=size)
        error, low, high = (rounded(at[f"error{end}"] ** 0.5) for end in ("", "_low", "_high"))
        errors = [error, f"{low} to {high}"] * amounts
        rows.append([f"{size:,} rows", *answer.fall_in_words(study, at), *errors])
    header = ["With", "Error falls by", "90% interval", *["Error then", "Its interval"] * amounts]
    text = [
        "The forecast is for ridge, retuned at each size, on the same columns and on independent "
        "rows like these. It comes from how the table's variation is spread over directions, and "
        "how the target lies along them."
        + " It is for the squared error of the score behind the class, not for the error rate."
        * (not amounts),
        "The fall is better known than the error itself. Steep falls are the hardest to "
        "forecast, and rare kinds of row that the table lacks are invisible to it. Nothing can be "
        "said beyond 8 times the rows, or of unlimited data.",
    ]
    drawn = pictures.forecast(study.result, 0.5 if amounts else 1)
    return Section("Would more rows help?", text, drawn, Grid(header, rows))


def _next_steps(study: Study) -> Section:
    steps = []
    if not study.learns:
        steps.append("Do not rely on this model. Look for columns that say more about the target.")
    elif not study.no_forecast:
        steps.append(
            "More rows are worth collecting: see the forecast above."
            if study.result["ratio"][-1] < WORTHWHILE_RATIO
            else "More rows will help only modestly. New columns or a cleaner target may buy more."
        )
    if not study.model.kernel:
        steps.append("The model is linear. To try a curved one, run again with --kernel rbf.")
    if not study.validation.forward and not study.table.identifiers:
        steps.append(
            "If several rows come from one subject, batch or site, run again with --group COLUMN. "
            "If they follow each other in time, use --order COLUMN."
        )
    text = ["To predict new rows, give a table with the same column names, in any order:"]
    command = "fsd apply THIS_FOLDER new.csv --out predictions.csv"
    return Section("What to do next", text, command=command, notes=steps)


def _methods(study: Study) -> Section:
    result = study.result

    def row(name: str, setting: str, prefix: str, data: xr.Dataset = result) -> list[str]:
        verdict = answer.against_chosen(study, data, prefix)
        return [name, setting, answer.error_in_words(study, data, prefix), verdict]

    rows = [
        row(method_name(one["filter"].item()), answer.setting_in_words(study, one), "tuned", one)
        for one in (result.isel(filter=i) for i in range(result.sizes["filter"]))
    ]
    end = "meets every training row exactly" if result["interpolates"] else "no regularisation"
    rows.append(row("least squares", end, "interpolation"))
    if "margin" in result:
        hard = ("max margin", "the widest gap that separates the classes")
        soft = ("soft margin", "no plane separates the classes, so some rows may cross")
        rows.append(row(*(hard if result["separable"] else soft), "margin"))
    rows.append(
        row(
            "commonest class" if study.table.classes else "the mean", "ignores the features", "mean"
        )
    )
    measure = "Error rate" if study.table.classes else "Root mean squared error"
    text = [
        f"{answer.methods_in_words(study)} Each error below includes that method's own tuning, and "
        "the answer's also includes the choice among them. The methods differ in how they hold "
        "back from fitting noise, which is called regularisation."
    ]
    grid = Grid(["Method", "Setting", measure, "Against the answer"], rows)
    terms = [GLOSSARY[name] for name in result["filter"].values]
    return Section("The methods compared", text, pictures.tuning(result), grid, terms)


def _learnt(study: Study) -> Section:
    result, table = study.result, study.table
    learnt = int(result["k"])
    text = [
        f"The columns vary along {counted(result.sizes['direction'], 'independent direction')}, "
        f"their principal components. Along {learnt:,} of them the model fits at least a third of "
        "the target."
        + " It treats the others mostly as noise."
        * (learnt < result.sizes["direction"])
    ]
    grid = None
    if not study.model.kernel and not table.classes:
        coef = study.model.arrays["coef"].values[0]
        effects = coef * np.nan_to_num(np.sqrt(np.nanvar(table.X, axis=0)))
        names = table.encoding.features
        rows = [
            [shown(names[i], 200), rounded(coef[i]), rounded(effects[i])]
            for i in np.argsort(-np.abs(effects))[:SHOWN_FEATURES]
        ]
        grid = Grid(["Feature", "Coefficient", "Change for one standard deviation"], rows)
        text.append(
            "The features below move the prediction most. Related columns share their weight, and "
            "a large one is no proof of a cause. All are in coefficients.csv."
        )
    return Section("What the model learnt", text, pictures.spectrum(result), grid)
