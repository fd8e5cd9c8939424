"""`fsd analyze`, `apply` and `predict`. Nothing heavy is imported until one of them runs.

Each hands its options on by name, and `analysis/options.py` checks them.
"""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer


def _reading(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Reading the file")


Delimiter = Annotated[str | None, _reading("What separates the cells: a character, tab or space.")]
Decimal = Annotated[str | None, _reading("The decimal mark: point or comma.")]
Encoding = Annotated[str, _reading("The text encoding, such as cp1252 or utf-16.")]
Sheet = Annotated[str | None, _reading("The sheet of a workbook.")]
SkipRow = Annotated[list[int] | None, _reading("Leave out this row, counted from 1. Repeatable.")]
Na = Annotated[
    list[str] | None,
    _reading(
        "A word or number that means missing, in place of NA, NaN, ? and the like. Repeatable."
    ),
]
MaxMemory = Annotated[
    float | None, _reading("Refuse a table that needs more GB. By default, what is free.")
]
Drop = Annotated[list[str] | None, typer.Option(help="Leave out this column. Repeatable.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in --out.")]
FILTERS = "ridge, gradient_flow, gradient_descent, heavy_ball, nesterov, nu_method, pcr"


def _model(*names: str, help: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="The model", **settings)


def analyze(
    table: Annotated[Path, typer.Argument(help="CSV, TSV, xlsx, parquet, npz or netCDF.")],
    target: Annotated[str, typer.Option(help="The column to predict.")],
    out: Annotated[
        Path | None, typer.Option(help="The folder for the report, the numbers and the model.")
    ] = None,
    task: Annotated[
        Literal["regression", "classification"] | None,
        typer.Option(help="Whether the target holds amounts or classes, if it could be either."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="Rows that share this column's value are held out together.")
    ] = None,
    order: Annotated[
        str | None,
        typer.Option(help="Predict rows that are later in this column from earlier ones."),
    ] = None,
    drop: Drop = None,
    one_hot: Annotated[
        list[str] | None, typer.Option(help="Treat this column as categories. Repeatable.")
    ] = None,
    missing: Annotated[
        Literal["refuse", "drop", "impute"],
        typer.Option(
            help="Stop at a missing cell, leave its row out, or fill it inside each fold."
        ),
    ] = "refuse",
    target_rmse: Annotated[
        float | None,
        typer.Option(help="Also find the rows needed for this error, in the target's units."),
    ] = None,
    overwrite: Overwrite = False,
    scale: Annotated[
        bool | None, _model(help="Give numeric columns variance 1. By default the folds decide.")
    ] = None,
    kernel: Annotated[
        Literal["linear", "rbf", "laplacian", "polynomial"],
        _model(help="Learn a curved model, in this kernel's space."),
    ] = "linear",
    gamma: Annotated[
        float | None, _model(help="The kernel's scale. By default it comes from the data.")
    ] = None,
    degree: Annotated[int, _model(help="The polynomial kernel's degree.")] = 3,
    filters: Annotated[
        list[str] | None, _model("--filter", help=f"A method to try: {FILTERS} or pls. Repeatable.")
    ] = None,
    folds: Annotated[
        int | None, _model(help="From 3 to 30. By default 10, or 5 for a large table.")
    ] = None,
    seed: Annotated[int, _model(help="Seed of the folds.")] = 0,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    skip_row: SkipRow = None,
    na: Na = None,
    spelling: Annotated[
        Literal["merge", "keep"] | None, _reading("Whether Male and male are one category or two.")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, _reading("How to read 01/02/2024.")
    ] = None,
    max_memory: MaxMemory = None,
) -> None:
    """Fit a model to a table, say how well it will predict, and what more rows would buy.

    Example: fsd analyze examples/spectra.csv --target protein --out results/spectra
    """
    given = dict(locals())
    from fsdlib.analysis.table import api

    typer.echo(api.analyze(**given))
    if out is None:
        typer.echo("For the report, and a model that predicts new rows, add --out FOLDER.")
    else:
        typer.echo(f"Report: {out / 'report.html'}")
        typer.echo(f"For new rows: fsd apply {shlex.quote(str(out))} new.csv --out predictions.csv")


def apply(
    folder: Annotated[Path, typer.Argument(help="The folder that fsd analyze wrote.")],
    file: Annotated[Path, typer.Argument(help="New rows, with the same column names.")],
    out: Annotated[Path, typer.Option(help="The CSV file for the predictions.")],
    missing: Annotated[
        Literal["refuse", "impute"] | None,
        typer.Option(help="Stop at a missing cell, or fill it. By default, as in training."),
    ] = None,
    unseen: Annotated[
        Literal["refuse", "average"],
        typer.Option(help="Stop at a new category, or treat it as a typical one."),
    ] = "refuse",
    overwrite: Overwrite = False,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    skip_row: SkipRow = None,
    na: Na = None,
    max_memory: MaxMemory = None,
) -> None:
    """Predict new rows with the model that fsd analyze stored.

    Example: fsd apply results/spectra examples/new_spectra.csv --out predictions.csv
    """
    given = dict(locals())
    from fsdlib.analysis.table.api import apply_model

    typer.echo(apply_model(**given))


def predict(
    file: Annotated[
        Path,
        typer.Argument(
            help="Population eigenvalues in any order: a list, or a table with the column "
            "eigenvalue and, if you have them, multiplicity and signal."
        ),
    ],
    n: Annotated[int, typer.Option("--n", "-n", min=2, max=10**12, help="The sample size.")],
    noise_std: Annotated[
        float, typer.Option("--noise", min=0, help="The noise's standard deviation.")
    ],
    target_risk: Annotated[
        float | None, typer.Option(help="Also find the sample size that reaches this excess risk.")
    ] = None,
    signal_energy: Annotated[
        float | None,
        typer.Option(min=0, help="The signal's variance. Without a signal column, 1 by default."),
    ] = None,
    smoothness: Annotated[
        float | None,
        typer.Option(
            min=0,
            help="Without a signal column, each direction carries energy in proportion to its "
            "eigenvalue to this power. The default, 1, means equal coefficients.",
        ),
    ] = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help=f"One of {FILTERS}. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also write a report to this folder.")] = None,
    overwrite: Overwrite = False,
    columns: Annotated[
        str | None, _reading("Name the columns in order, such as eigenvalue,multiplicity.")
    ] = None,
    drop: Drop = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    skip_row: SkipRow = None,
    na: Na = None,
    max_memory: MaxMemory = None,
) -> None:
    """Predict the risk that a spectrum leads to, whether overfitting is benign, and the n needed.

    Example: fsd predict examples/eigenvalues.csv --n 200 --noise 0.5 --target-risk 0.002
    """
    given = dict(locals())
    from fsdlib.analysis.spectrum.report import report_on_spectrum

    typer.echo(report_on_spectrum(**given))
