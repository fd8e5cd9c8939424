"""`fsd.analyze`, and through it the commands `fsd analyze` and `fsd apply`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from fsdlib.analysis.options import NewRows, TableQuestion, sorted_into
from fsdlib.analysis.output import check_files, check_folder, strict, write_results
from fsdlib.analysis.table import answer, report
from fsdlib.analysis.table.cautions import cautions
from fsdlib.analysis.table.compute import Study, study_table
from fsdlib.analysis.table.model import MODEL, Model
from fsdlib.analysis.table.roles import table_of
from fsdlib.analysis.table.summary import summary_of
from fsdlib.core.files import write_csv
from fsdlib.errors import InputError
from fsdlib.learners.nested.methods import methods_named
from fsdlib.pipeline.store.artifacts import write_artifact
from fsdlib.tables.arrays import read_frame
from fsdlib.tables.cells import Cells, Layout, Wanted, shown
from fsdlib.tables.formats import about, read_cells

COEFFICIENTS = "coefficients.csv"
Source: TypeAlias = pd.DataFrame | str | Path


class Analysis:
    """What `analyze` found. Printing it gives the answer in words.

    Attributes
    ----------
    summary : the dict that summary.json holds
    result : the Dataset that result.nc holds, with every curve and each row's held-out prediction
    """

    def __init__(self, study: Study, layout: Layout, file: Path | None) -> None:
        self._study, self._layout, self._file = study, layout, file
        self._warnings, notes = cautions(study)
        self._notes = study.table.notes + notes
        self._title = f"Predicting {shown(study.table.target)}"
        self._title += f" from {shown(file.name)}" if file else ""
        self.result = study.result
        self.summary = strict(
            summary_of(study) | {"warnings": self._warnings, "notes": self._notes}
        )

    def __repr__(self) -> str:
        study = self._study
        lines = [f"{self._title}: {report.size_in_words(study)}"]
        lines += [f"Warning: {words}" for words in self._warnings] + answer.headline(study)
        lines += [answer.validation_in_words(study), *answer.forecast_in_words(study)]
        return "\n".join(lines + [f"Note: {note}" for note in self._notes])

    def predict(self, table: Source, **options: Any) -> pd.Series:
        """A prediction for each row of a frame or a file. The options are those of `fsd apply`."""
        found = _predictions(self._study.model, table, options)
        rows = table.index[found["row"] - 1] if isinstance(table, pd.DataFrame) else found["row"]
        return found["prediction"].set_axis(rows)

    def save(self, out: str | Path, overwrite: bool = False) -> None:
        """Write the report, the numbers, and the model that `fsd apply` reads."""
        out, study = Path(out).expanduser(), self._study
        check_folder(out, self._file, overwrite, [MODEL, COEFFICIENTS])
        config = (
            {"file": self._file and self._file.name} | asdict(study.asked) | asdict(self._layout)
        )
        sections = report.sections(study, self._warnings, self._notes)
        write_results(out, self._title, sections, self.result, self.summary, config)
        arrays, description = study.model.stored()
        write_artifact(arrays, out / MODEL, description)
        if study.model.kernel:
            (out / COEFFICIENTS).unlink(missing_ok=True)  # it would describe another fit
            return
        names = ["(intercept)", *study.table.encoding.features]
        values = [arrays["intercept"].values.tolist(), *arrays["coef"].values.T.tolist()]
        rows = ([name, *row] for name, row in zip(names, values, strict=True))
        write_csv(out / COEFFICIENTS, ["feature", *(study.table.classes or ["coefficient"])], rows)


def analyze(
    table: Source,
    target: str,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Analysis:
    """Fit a model to a table, say how well it will predict, and what more rows would buy.

    It is the command `fsd analyze`: several methods are tuned and compared by nested
    cross-validation, and the best is fitted to all rows.

    Parameters
    ----------
    table : DataFrame or path
        One row for each observation.
    target : str
        The name of the column to predict.
    out : path, optional
        A folder for the report and the model. Without it nothing is written.
    overwrite : bool
        Whether the files in that folder may be replaced.
    **options : keywords
        Those of `fsd analyze`, such as `group="patient"`, `missing="impute"` or `kernel="rbf"`.

    Returns
    -------
    Analysis
        Printing it gives the answer in words. `summary` is a dict of the findings, and `result` a
        Dataset with every curve. `predict(new_rows)` uses the model, and `save(folder)` writes it.

    Examples
    --------
    >>> import pandas as pd
    >>> X, y = fsd.LinearProblem([1, 1], signal=[1, -1], noise_std=0.1).sample(n=60, seed=0)
    >>> frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y})
    >>> found = fsd.analyze(frame, target="y", filters="ridge")
    >>> found.predict(pd.DataFrame({"a": [3], "b": [1]})).round().tolist()
    [2.0]
    """
    asked, layout = sorted_into(TableQuestion, options | {"target": str(target)})
    methods_named(asked.filters)
    file = Path(table).expanduser() if isinstance(table, str | Path) else None
    if out is not None:
        check_folder(Path(out).expanduser(), file, overwrite, [MODEL, COEFFICIENTS])
    with _cells(table, layout, Wanted([asked.target], kernel=asked.kernel != "linear")) as cells:
        prepared = table_of(cells, asked, layout)
    del cells
    if asked.target_rmse and prepared.classes:
        raise InputError("--target-rmse is for amounts, and the target holds classes")
    analysis = Analysis(study_table(prepared, asked, layout), layout, file)
    if out is not None:
        analysis.save(out, overwrite)
    return analysis


def apply_model(folder: Path, file: Path, out: Path, overwrite: bool, **options: Any) -> str:
    """Write a stored model's predictions for a file, and say what was done."""
    check_files([out], [file, folder / MODEL], overwrite)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, got {out}")
    found = _predictions(Model.load(folder), file, options)
    write_csv(out, list(found), found.itertuples(index=False))
    notes = [f"Note: {note}" for note in found.attrs["notes"]]
    return "\n".join([*notes, f"Predictions for {len(found):,} rows: {out}"])


def _predictions(model: Model, table: Source, options: dict[str, Any]) -> pd.DataFrame:
    asked, layout = sorted_into(NewRows, model.reading | {k: v for k, v in options.items() if v})
    with _cells(table, layout, Wanted(model.encoding.columns, use="the model")) as cells:
        found = model.predictions(cells, asked)
    found.attrs["notes"] = cells.notes
    return found


@contextmanager
def _cells(table: Source, layout: Layout, wanted: Wanted) -> Iterator[Cells]:
    if isinstance(table, pd.DataFrame):
        yield read_frame(table, layout, wanted)
    elif isinstance(table, str | Path):
        with about(Path(table)):
            yield read_cells(Path(table), layout, wanted)
    else:
        raise InputError(f"table must be a pandas data frame or a path, got {type(table).__name__}")
