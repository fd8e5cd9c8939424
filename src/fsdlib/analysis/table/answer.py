"""What a study of a table says, in plain words."""

import numpy as np
import xarray as xr

from fsdlib.analysis.table.compute import Study
from fsdlib.analysis.wording import counted, joined, method_name, rounded, with_error
from fsdlib.filters import FILTERS, Iterative
from fsdlib.learners.forecast.curve import REACH
from fsdlib.tables.cells import shown

# Errors are alike within the first share, or within the second and two paired standard errors.
SLIGHT_SHARE, ALIKE_SHARE = 0.02, 0.1


def error_in_words(study: Study, data: xr.Dataset, prefix: str) -> str:
    """An error rate, or a root mean squared error, with its standard error."""
    risk, error = float(data[f"{prefix}_cv_risk"]), float(data[f"{prefix}_cv_risk_se"])
    if study.table.classes:
        return f"{risk:.1%} ± {error:.1%}"
    return with_error(risk**0.5, error / (2 * risk**0.5 or 1))


def against_chosen(study: Study, data: xr.Dataset, prefix: str) -> str:
    best, gap = float(data["best_cv_risk"]), float(data[f"{prefix}_difference"])
    rounding = 1e-12 * float(data["mean_cv_risk"])
    clear = abs(gap) > 2 * data[f"{prefix}_difference_se"] + rounding
    if abs(gap) <= (SLIGHT_SHARE if clear else ALIKE_SHARE) * best + rounding:
        return "about the same"
    way = "worse" if gap > 0 else "better"
    if study.table.classes:
        return f"{100 * abs(gap):.1f} points {way}"
    ratio = (float(data[f"{prefix}_cv_risk"]) / max(best, rounding)) ** 0.5
    return f"{rounded(ratio, 2)} times the error" if ratio >= 2 else f"{abs(ratio - 1):.0%} {way}"


def setting_in_words(study: Study, one: xr.Dataset) -> str:
    """All that someone needs to run the method elsewhere."""
    name, t = one["filter"].item(), float(one["best_t"])
    if np.isfinite(one["best_components"]):
        words = counted(int(one["best_components"]), "component")
    elif np.isinf(t):
        words = "no regularisation"
    elif name == "ridge":
        words = f"alpha = {rounded(len(study.table.y) / t)}"
    elif isinstance(
        filter := FILTERS[name]().for_spectrum(float(one["top_eigenvalue"])), Iterative
    ):
        steps, size = filter.schedule(np.array([t]))
        words = f"{counted(int(steps[0]), 'step')} of size {rounded(size[0])}"
    else:
        words = f"stopped at time {rounded(t)}"
    scaling = "standardised columns" if one["best_scale"] else "columns as they are"
    return f"{words}, {scaling}" if study.table.encoding.numeric else words


def model_in_words(study: Study) -> str:
    words = f"{method_name(study.best['filter'].item())}: {setting_in_words(study, study.best)}"
    if kernel := study.model.kernel:
        words += f", {kernel.name} kernel with gamma = {rounded(kernel.gamma, 4)}"
        words += f", degree {kernel.degree} and coef0 = 1" * (kernel.name == "polynomial")
    return words


def explained(result: xr.Dataset) -> float:
    return float(1 - result["best_cv_risk"] / (result["mean_cv_risk"].item() or np.nan))


def headline(study: Study) -> list[str]:
    result, target = study.result, shown(study.table.target)
    error, baseline = error_in_words(study, result, "best"), float(result["mean_cv_risk"])
    if study.table.classes:
        lines = [
            f"Expect the wrong {target} for {error} of new rows.",
            f"Always naming the commonest class gets {baseline:.1%} wrong.",
        ]
    else:
        lines = [
            f"Expect to miss {target} by about {error} on new rows (root mean squared error).",
            f"Always guessing the mean misses by {rounded(baseline**0.5)}. The held-out R² is "
            f"{explained(result):.3f}, and the mean squared error "
            f"{rounded(result['best_cv_risk'])}.",
        ]
    if not study.learns:
        lines.insert(0, "No method clearly learns anything from these columns.")
    return [*lines, f"The model is {model_in_words(study)}."]


def validation_in_words(study: Study) -> str:
    table, how = study.table, study.validation
    if how.forward:
        words = (
            f"The rows were ordered by {shown(table.order)}, and each of the last "
            f"{counted(len(how.plan.scored), 'period')} was predicted from earlier rows alone."
        )
    else:
        words = f"Each of {how.plan.folds} folds of the rows was predicted from the others."
    ties = [f"share their {shown(name)}" for name in table.identifiers]
    ties += ["are near-copies"] * bool(how.near_copies)
    if how.group_count < len(table.y):
        words += (
            f" Rows that {' or '.join(ties)} were held out together, in {how.group_count:,} groups."
        )
    return words


def fall_in_words(study: Study, at: xr.Dataset) -> tuple[str, str]:
    """By how much the error falls, and its interval. For an amount it is the error's root."""
    power = 1 if study.table.classes else 0.5
    fall, most, least = (1 - float(at[f"ratio{end}"]) ** power for end in ("", "_low", "_high"))
    return f"{fall:.0%}", f"{least:.0%} to {most:.0%}"


def forecast_in_words(study: Study) -> list[str]:
    if study.no_forecast:
        return [f"There is no forecast of what more rows would buy, since {study.no_forecast}."]
    rows, result = len(study.table.y), study.result
    twice, last = (fall_in_words(study, result.sel(n=k * rows)) for k in (2, REACH))
    what = "the error" if result["best_filter"] == "ridge" else "ridge's error"
    what = "the squared error of the class score" if study.table.classes else what
    lines = [
        f"Twice the rows should cut {what} by {twice[0]} (90% interval: {twice[1]}), and {REACH} "
        f"times the rows by {last[0]} ({last[1]})."
    ]
    if goal := study.asked.target_rmse:
        needed, soonest, latest = (float(result[f"rows_needed{x}"]) for x in ("", "_low", "_high"))

        def count(size: float) -> str:
            return rounded(size) if np.isfinite(size) else f"over {REACH * rows:,}"

        verdict = f"needs about {count(needed)} rows"
        if needed == rows or np.isinf(needed):
            verdict = (
                "is met already" if needed == rows else f"is not in sight at {REACH} times the rows"
            )
        lines.append(
            f"An error of {goal:g} {verdict} "
            f"(90% interval: {count(soonest)} to {count(latest)} rows)."
        )
    return lines


def methods_in_words(study: Study) -> str:
    names = list(map(method_name, study.result["filter"].values))
    chosen = method_name(study.result["best_filter"].item())
    if len(names) == 1:
        return f"Only {chosen} was tried."
    if chosen == names[0]:
        return f"The model is {chosen}, since none of {joined(names[1:])} was clearly better."
    return f"The model is {chosen}, which was clearly better than {names[0]} when both were tuned."
