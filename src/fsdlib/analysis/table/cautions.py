"""Signs in the columns that the answer may not mean what it seems to."""

import numpy as np

from fsdlib.analysis.table.compute import Study
from fsdlib.core.standardise import Standardiser
from fsdlib.tables.cells import listed, plain, shown

LEAK_CORRELATION, LEAK_UNEXPLAINED = 0.999, 1e-6
TIME_NAMES = ("year", "time", "date", "timestamp", "period", "week")


def cautions(study: Study) -> tuple[list[str], list[str]]:
    """Warnings, which come before the answer, and notes, which come after it."""
    table, result, warnings, notes = study.table, study.result, [], []
    X = np.where(np.isnan(table.X), study.model.arrays["mean"].values, table.X)
    names, scaler = np.array(table.encoding.features, object), Standardiser(X, scale=True)
    y = table.responses
    correlations = np.abs(Standardiser(y, scale=True)(y).T @ scaler(X)) / len(X)
    copies = correlations > LEAK_CORRELATION
    if copies.any(axis=1).all():
        warnings.append(
            f"The target may have leaked: {listed(names[scaler.used][copies.any(axis=0)])} is "
            "almost a copy of it. If that will not be known for new rows, give --drop."
        )
    elif not table.classes and result["best_cv_risk"] < LEAK_UNEXPLAINED * result["mean_cv_risk"]:
        warnings.append(
            "The target may have leaked: it is almost exactly a formula of the other columns. If "
            "some were computed from it, give --drop."
        )
    if result.get("in_sequence", False):
        warnings.append(
            "Neighbouring rows are missed alike. If they follow each other in time or belong "
            "together, the error and the forecast are too hopeful: give --order or --group."
        )
    steps = np.diff(X[:, : table.encoding.numeric], axis=0)
    numeric = names[: table.encoding.numeric]
    timely = np.array([plain(name) in TIME_NAMES for name in numeric], bool)
    lone = (np.nansum(table.X, axis=0) == 1) & (np.arange(len(names)) >= len(numeric))
    for words, some in (
        ("Categories with only one row, so perhaps misspelt: {}.", names[lone]),
        ("Constant, so without effect: {}.", names[~scaler.used]),
        ("Counts the rows, yet used as a feature (see --drop): {}.", numeric[(steps == 1).all(0)]),
        (
            "Used as a feature: {}. To predict later rows from earlier ones, name it with --order.",
            numeric[timely & (steps >= 0).all(0) & (table.order is None)],
        ),
    ):
        notes += [words.format(listed(some))] * bool(len(some))
    rare = [shown(name) for name, count in zip(table.classes, y.sum(0), strict=False) if count < 5]
    notes += [f"Classes with under 5 rows, which are hard to learn: {listed(rare)}."] * bool(rare)
    return warnings, notes
