"""`fsd predict`: from a file of eigenvalues to the answer in plain words, and a report."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from fsdlib.analysis.options import SpectrumQuestion, sorted_into
from fsdlib.analysis.output import REPORT, as_text, check_folder, write_results
from fsdlib.analysis.spectrum.compute import as_modes, study_spectrum
from fsdlib.analysis.spectrum.sizes import size_for, winner_by_size
from fsdlib.analysis.wording import GLOSSARY, counted, method_name, rounded
from fsdlib.figures.reports import spectrum as pictures
from fsdlib.figures.reports.page import Grid, Section
from fsdlib.problems.modes import Modes
from fsdlib.tables.cells import shown
from fsdlib.tables.eigenvalues import read_eigenvalues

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


def report_on_spectrum(file: Path, out: Path | None, overwrite: bool, **options: Any) -> str:
    """Return the short answer, and write the results to `out` if it is given."""
    asked, layout = sorted_into(SpectrumQuestion, options)
    if out:
        check_folder(out, file, overwrite)
    given = read_eigenvalues(file, asked.columns and asked.columns.split(","), asked.drop, layout)
    modes, origin = as_modes(given, asked.noise_std, asked.signal_energy, asked.smoothness)
    n, target = asked.n, asked.target_risk
    result, failures = study_spectrum(modes, n, target, asked.filters)
    name = result["best_filter"].item()
    needed = np.inf if target is None else float(result["target_n"].sel(filter=name))
    result = result.merge(winner_by_size(modes, name, n, needed))
    best = result.sel(filter=name)
    warnings, notes = _cautions(best, modes, n), given.notes + failures
    title = f"Predictions for {shown(file.name)}"
    setting = (
        f"{modes.p:,.0f} eigenvalues that add up to {rounded(modes.trace)}, n = {n:,}, noise "
        f"{modes.noise_std:g}. {origin}"
    )
    answer = _answer(best, n, target)
    lines = [f"{title}: {setting}", *(f"Warning: {words}" for words in warnings), *answer]
    lines += [*_overfitting(best), *_rate(_rated(result))]
    for grid in (_method_table(result, target), *_curve_tables(result, n)):
        lines += ["", as_text(grid)]
    lines += [""] * bool(notes or out) + [f"Note: {note}" for note in notes]
    if out:
        sections = [
            Section("The answer", [*answer, origin], warnings=warnings),
            *_sections(result, n, target),
        ]
        sections.append(Section("How the file was read", [setting], notes=notes))
        summary = _summary(result, best, n, target)
        summary |= {"signal": origin, "warnings": warnings, "notes": notes}
        config = {"file": file.name} | asdict(asked) | asdict(layout)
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


def _answer(best: xr.Dataset, n: int, target: float | None) -> list[str]:
    method, risk = method_name(best["filter"].item()), float(best["best_risk"])
    noise = float(best["noise_std"])
    lines = [
        f"With n = {n:,}, expect an excess risk of {rounded(risk)} from {method} at t = "
        f"{rounded(best['best_t'])}, the best of the methods tried.",
        "The excess risk is the mean squared error on new rows, less the noise's variance. So "
        f"predictions miss by about {rounded((risk + noise**2) ** 0.5)}, where the noise alone "
        f"would give {noise:g}.",
    ]
    if target is None:
        return lines
    if np.isinf(needed := float(best["target_n"])):
        return [f"No n up to a billion reaches an excess risk of {target:g} with {method}.", *lines]
    fewer, more = (size_for(best, target * factor) for factor in (1.1, 1 / 1.1))
    upper = rounded(more, 2) if np.isfinite(more) else f"over {int(best['size'][-1]):,}"
    return [
        f"An excess risk of {target:g} needs n = {needed:,.0f} with {method}, tuned.",
        f"That is on average over samples. If the predicted risk is off by 10%, the n needed is "
        f"from {rounded(fewer, 2)} to {upper}.",
        *lines,
    ]


def _overfitting(best: xr.Dataset) -> list[str]:
    return [
        f"With no regularisation the excess risk is {rounded(best['interpolation_risk'])}, and "
        f"fitting the noise costs {rounded(best['interpolation_cost'])} times its variance.",
        f"{TRENDS[best['interpolation_trend'].item()]}.",
    ]


def _rate(rated: xr.Dataset) -> list[str]:
    failed = _failed_hypotheses(rated)
    verdict = f"The rate is no guarantee here, since it assumes that {', and that '.join(failed)}."
    return [
        f"At its best t, {method_name(rated['filter'].item())} learns the signal on the top k* = "
        f"{counted(int(rated['best_k']), 'direction')}. The thesis's rate (3.6) is "
        f"{rounded(rated['theorem_rate'])}, against {rounded(rated['best_risk'] ** 0.5)} for the "
        "root of the predicted risk.",
        verdict if failed else "The rate's hypotheses hold.",
    ]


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
    if best.get("target_truncation_matters", False):
        continued = float(best["target_continued_n"])
        notes.append(
            "The n needed, or its risk, hangs on where the list ends. If the eigenvalues go on "
            "decaying as they do, n is "
            f"{rounded(continued) if np.isfinite(continued) else 'over a billion'}."
        )
    subjects = {
        "best": "the best t",
        "target": "the n needed",
        "interpolation": "no regularisation",
    }
    for prefix, name in subjects.items():
        if not best.get(f"{prefix}_validated", True):
            notes.append(f"The prediction for {name} lies outside the range tested by simulation.")
    return notes


def _method_table(result: xr.Dataset, target: float | None) -> Grid:
    columns = {"Best t": "t", "Excess risk": "risk", "Bias": "bias", "Variance": "variance"}
    header = [
        "Method",
        *columns,
        "Directions learnt",
        *([] if target is None else [f"n for {target:g}"]),
    ]
    rows = []
    for name in result.sortby("best_risk")["filter"].values:
        one = result.sel(filter=name)
        counts = [one["best_k"], *([] if target is None else [one["target_n"]])]
        numbers = (rounded(one[f"best_{key}"]) for key in columns.values())
        rows.append([method_name(name), *numbers, *(f"{float(x):,.0f}" for x in counts)])
    return Grid(header, rows)


def _curve_tables(result: xr.Dataset, n: int) -> list[Grid]:
    by_t = result["risk"].isel(t=slice(None, None, 8))
    by_n = result.sel(n=[size for size in (round(n / 4), n, 4 * n, 16 * n, 64 * n) if size > 1])
    return [
        Grid(
            ["Excess risk at t =", *(rounded(t, 2) for t in by_t["t"])],
            [[method_name(row["filter"].item()), *map(rounded, row)] for row in by_t],
        ),
        Grid(
            ["Excess risk at n =", *(f"{size:,}" for size in by_n["n"].values)],
            [
                ["ridge, tuned", *map(rounded, by_n["ridge_risk"])],
                ["no regularisation", *map(rounded, by_n["unregularised_risk"])],
            ],
        ),
    ]


def _sections(result: xr.Dataset, n: int, target: float | None) -> list[Section]:
    rated, best = _rated(result), result.sel(filter=result["best_filter"].item())
    trust = [
        "Every risk here is a mean over samples. One sample can give several times more or less, "
        f"above all when few directions are learnt; here there are {int(best['best_k']):,}.",
        "The figures are computed, not simulated, for independent rows of Gaussian-like features. "
        "They take the eigenvalues, the signal and the noise as exact, and t as perfectly chosen. "
        "A warning above says if one lies outside the range that simulation has tested.",
    ]
    steps = [
        "Run again with the highest and the lowest --noise that you believe. If the signal was "
        "assumed, vary --smoothness too: the answer can depend strongly on it.",
        *["To find the n that reaches a given risk, add --target-risk."] * (target is None),
        "Once you have rows, fsd analyze measures the error and forecasts it from them.",
    ]
    stopping = [
        "Each method holds back from fitting noise, which is called regularisation, and a larger t "
        "means less of it. The bias is the signal that it misses, and the variance is the noise "
        "that it fits. A direction is an eigenvector of the features' covariance.",
    ]
    rate = [
        "This is for readers of Shang's thesis, Feature Space Decomposition. Its rate bounds the "
        "root of the excess risk up to unnamed constants. The hypotheses are judged in units where "
        "the top eigenvalue is 1, with constants that are checked by simulation only, and each "
        "holds when its margin is at least 1.",
        *_rate(rated),
    ]
    margins = [
        [words, rounded(margin), "holds" if margin >= 1 else "fails"]
        for name, words in HYPOTHESES.items()
        for margin in [float(rated[f"theorem_{name}"])]
    ]
    return [
        Section("How far to trust it", trust, pictures.against_n(best, n, target)),
        Section("What to do next", [], notes=steps),
        Section(
            "The methods compared",
            stopping,
            pictures.against_t(result),
            _method_table(result, target),
            [GLOSSARY[name] for name in result["filter"].values],
        ),
        Section("Is regularisation needed?", _overfitting(best), pictures.overfitting(result, n)),
        Section(
            "The theorem behind it",
            rate,
            pictures.rate(rated),
            Grid(["Hypothesis", "Margin", "Verdict"], margins),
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
