"""`fsd predict`: from a file of eigenvalues to the answer in plain words, and a report."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.analysis.output import REPORT, check_folder, write_results
from fsdlib.analysis.spectrum.compute import as_modes, study_spectrum
from fsdlib.analysis.wording import method_name, rounded
from fsdlib.figures.reports import spectrum as spectrum_panels
from fsdlib.figures.reports.page import Section
from fsdlib.problems.modes import Modes
from fsdlib.tables.cells import Layout, shown
from fsdlib.tables.eigenvalues import read_eigenvalues

Options = dict[str, Any]
TRENDS = {
    "benign": "At this n overfitting is benign: that cost is small, or falling",
    "tempered": "At this n overfitting is tempered: that cost stays level as n grows",
    "catastrophic": "At this n overfitting is catastrophic: that cost rises with n",
    "none": "There are too few directions to interpolate, so nothing overfits",
}
# What each margin of `spectral_rate` is about.
HYPOTHESES = {
    "margin_t": "t times the top eigenvalue is at least 1",
    "margin_box": "the effective dimension is at most n/4",
    "margin_slack": "the extra term of Theorem 7 is below the rate, (3.8)",
}


def report_on_spectrum(
    file: Path,
    out: Path | None,
    overwrite: bool,
    population: Options,
    layout: Options,
    question: Options,
) -> str:
    """Return the short answer, and write the results to `out` if it is given."""
    if out:
        check_folder(out, file, overwrite)
    given = read_eigenvalues(file, population["columns"], population["drop"], Layout(**layout))
    signal = (population[key] for key in ("noise_std", "signal_energy", "smoothness"))
    modes, origin = as_modes(given, *signal)
    n, target = question["n"], question["target_risk"]
    result, failures = study_spectrum(modes, **question)
    best = result.sel(filter=result["best_filter"].item())
    notes = given.notes + failures + _cautions(best, modes, n)
    title = f"Predictions for {shown(file.name, 80)}"
    setting = (
        f"{modes.p:,.0f} eigenvalues of trace {rounded(modes.trace)}, n = {n:,}, noise "
        f"{modes.noise_std:g}."
    )
    answer = [origin, *_answer(best, _rated(result), target)]
    lines = [f"{title}: {setting}", *answer]
    for header, rows in (_method_table(result, target), *_curve_tables(result, n)):
        lines += ["", *_aligned([header, *rows])]
    lines += [""] * bool(notes or out) + [f"Note: {note}" for note in notes]
    if out:
        sections = [Section("The answer", [setting, *answer], notes=notes)]
        sections += _sections(result, n, target)
        summary = _summary(result, best, n, target) | {"signal": origin, "notes": notes}
        config = {"file": file.name} | population | layout | question
        write_results(out, title, sections, result, summary, config)
        lines.append(f"Report: {out / REPORT}")
    return "\n".join(lines)


def _rated(result: xr.Dataset) -> xr.Dataset:
    """The best filter that the rate (3.6) covers. PCR stands in only if there is no other."""
    risk = np.where(result["filter"] == "pcr", np.inf, result["best_risk"])
    return result.isel(filter=int(risk.argmin()))


def _failed_hypotheses(best: xr.Dataset) -> list[str]:
    failed = [words for name, words in HYPOTHESES.items() if best[f"theorem_{name}"] < 1]
    return failed + ["the filter meets Assumption 5"] * (float(best["theorem_filter_low"]) <= 0)


def _answer(best: xr.Dataset, rated: xr.Dataset, target: float | None) -> list[str]:
    failed = _failed_hypotheses(rated)
    verdict = f"The rate is no guarantee here, since it assumes that {', and that '.join(failed)}."
    trend = TRENDS[best["interpolation_trend"].item()]
    lines = [
        f"Best: {method_name(best['filter'].item())} at t = {rounded(best['best_t'])}, with a "
        f"predicted excess risk of {rounded(best['best_risk'])} (the test error, less the noise's "
        "variance).",
        f"It estimates the signal on the top k* = {int(best['best_k']):,} directions.",
        f"For {method_name(rated['filter'].item())} at its best t, the rate (3.6) is "
        f"{rounded(rated['theorem_rate'])} and the predicted error, the root of the risk, is "
        f"{rounded(rated['best_risk'] ** 0.5)}.",
        verdict if failed else "The rate's hypotheses hold.",
        f"With no regularisation the excess risk is {rounded(best['interpolation_risk'])}, and "
        f"fitting the noise costs {rounded(best['interpolation_cost'])} times its variance.",
        f"{trend}.",
    ]
    if target is not None:
        reached = np.isfinite(best["target_n"])
        needs = f"n = {float(best['target_n']):,.0f}" if reached else "more than a billion samples"
        method = method_name(best["filter"].item())
        lines.append(f"An excess risk of {target:g} needs {needs} with {method}, tuned.")
    return lines


def _cautions(best: xr.Dataset, modes: Modes, n: int) -> list[str]:
    notes = []
    if modes.count_above(1e-12 * modes.variance[0]) in (n - 1, n):
        notes.append(
            "The rank is n or n - 1, as for a sample covariance. These predictions need the "
            "population's eigenvalues; for a table of data, use fsd analyze."
        )
    if best["interpolation_truncation_matters"]:
        notes.append(
            "It matters where the list ends. If the eigenvalues go on decaying as they do, "
            f"overfitting is {best['interpolation_continued_trend'].item()}, at a cost of "
            f"{rounded(best['interpolation_continued_cost'])} times the noise's variance."
        )
    for prefix, name in (("best", "the best t"), ("interpolation", "no regularisation")):
        if not best[f"{prefix}_validated"]:
            notes.append(f"The prediction for {name} lies outside the range tested by simulation.")
    return notes


def _method_table(result: xr.Dataset, target: float | None) -> tuple[list[str], list[list[str]]]:
    columns = {"Best t": "t", "Excess risk": "risk", "Bias": "bias", "Variance": "variance"}
    header = ["Method", *columns, "k*", *([] if target is None else [f"n for {target:g}"])]
    rows = []
    for name in result.sortby("best_risk")["filter"].values:
        one = result.sel(filter=name)
        counts = [one["best_k"], *([] if target is None else [one["target_n"]])]
        numbers = (rounded(one[f"best_{key}"]) for key in columns.values())
        rows.append([method_name(name), *numbers, *(f"{float(x):,.0f}" for x in counts)])
    return header, rows


def _curve_tables(result: xr.Dataset, n: int) -> list[tuple[list[str], list[list[str]]]]:
    by_t = result["risk"].isel(t=slice(None, None, 8))
    by_n = result.sel(n=[size for size in (round(n / 4), n, 4 * n, 16 * n, 64 * n) if size > 1])
    return [
        (
            ["Excess risk at t =", *(rounded(t, 2) for t in by_t["t"])],
            [[method_name(row["filter"].item()), *map(rounded, row)] for row in by_t],
        ),
        (
            ["Excess risk at n =", *(f"{size:,}" for size in by_n["n"].values)],
            [
                ["ridge, tuned", *map(rounded, by_n["ridge_risk"])],
                ["no regularisation", *map(rounded, by_n["unregularised_risk"])],
            ],
        ),
    ]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        row[0].ljust(widths[0]) + "".join(map(str.rjust, row[1:], np.add(widths[1:], 3)))
        for row in rows
    ]


def _sections(result: xr.Dataset, n: int, target: float | None) -> list[Section]:
    rated = _rated(result)
    stopping = [
        "A larger t means less regularisation: ridge's penalty is 1/t, and a gradient method stops "
        "at time t. The curves are predictions for independent Gaussian-like features, with no "
        "unknown constant. Nothing was simulated.",
    ]
    rate = [
        "The rate (3.6) of Shang's thesis bounds the error, which is the root of the excess risk, "
        "up to unnamed constants. Its hypotheses are judged here at the best t, in units where the "
        "top eigenvalue is 1, and with constants that are checked by simulation only. A hypothesis "
        "holds when its margin is at least 1.",
    ]
    margins = [
        [words, rounded(margin), "holds" if margin >= 1 else "fails"]
        for name, words in HYPOTHESES.items()
        for margin in [float(rated[f"theorem_{name}"])]
    ]
    sizes = [
        "Overfitting is benign where the curve with no regularisation keeps falling, tempered "
        "where it levels off, and catastrophic where it rises. With finitely many eigenvalues it "
        "always peaks where n reaches their number, and past that it is ordinary least squares.",
    ]
    return [
        Section(
            "Which method, and when to stop",
            stopping,
            spectrum_panels.against_t(result),
            *_method_table(result, target),
        ),
        Section("How much data", sizes, spectrum_panels.against_n(result, n, target)),
        Section(
            f"The rate of {method_name(rated['filter'].item())}, and its hypotheses",
            rate,
            spectrum_panels.rate(rated),
            ["Hypothesis", "Margin", "Verdict"],
            margins,
        ),
    ]


def _summary(result: xr.Dataset, best: xr.Dataset, n: int, target: float | None) -> dict[str, Any]:
    def tuned(one: xr.Dataset) -> dict[str, Any]:
        keys = ("t", "risk", "bias", "variance", "k", "validated")
        needed = {} if target is None else {"n_for_target": one["target_n"]}
        return {"filter": one["filter"]} | {key: one[f"best_{key}"] for key in keys} | needed

    rated, trend = _rated(result), ("risk", "cost", "trend", "truncation_matters")
    return {
        "n": n,
        "p": int(result["p"]),
        "noise_std": result["noise_std"],
        "target_risk": target,
        "best": tuned(best),
        "filters": [tuned(result.sel(filter=name)) for name in result["filter"].values],
        "rate": {
            "filter": rated["filter"],
            "value": rated["theorem_rate"],
            "failed_hypotheses": _failed_hypotheses(rated),
        },
        "interpolation": {key: result[f"interpolation_{key}"] for key in trend},
    }
