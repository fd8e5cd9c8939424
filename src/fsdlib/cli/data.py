"""`fsd analyze` and `fsd predict`. Nothing heavy is imported until one of them runs."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Missing(StrEnum):
    REFUSE = "refuse"
    DROP = "drop"


class Kernel(StrEnum):
    LINEAR = "linear"
    RBF = "rbf"
    LAPLACIAN = "laplacian"
    POLYNOMIAL = "polynomial"


def _reading(help: str, **settings: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Reading the file", **settings)


Delimiter = Annotated[str | None, _reading("What separates the cells: a character, tab or space.")]
Decimal = Annotated[str | None, _reading("The decimal mark: point or comma.")]
Encoding = Annotated[str, _reading("The text encoding, such as cp1252 or utf-16.")]
Sheet = Annotated[str | None, _reading("The sheet of a workbook.")]
SkipRow = Annotated[list[int] | None, _reading("Leave out this row, counted from 1. Repeatable.")]
Drop = Annotated[list[str] | None, typer.Option(help="Leave out this column. Repeatable.")]
FilterNames = Annotated[
    list[str] | None,
    typer.Option(
        "--filter",
        help="A method to compare: ridge, gradient_flow, gradient_descent, heavy_ball, nesterov, "
        "nu_method or pcr. Repeatable.",
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in --out.")]


def analyze(
    file: Annotated[Path, typer.Argument(help="A table: CSV, TSV, xlsx, npz or netCDF.")],
    target: Annotated[str, typer.Option(help="The column to predict.")],
    out: Annotated[Path, typer.Option(help="The folder for the report and the numbers.")],
    drop: Drop = None,
    one_hot: Annotated[
        list[str] | None, typer.Option(help="Treat this column as categories. Repeatable.")
    ] = None,
    missing: Annotated[
        Missing, typer.Option(help="What to do with rows that have a missing value.")
    ] = Missing.REFUSE,
    scale: Annotated[
        bool, typer.Option(help="Give each feature variance 1, inside each fold.")
    ] = False,
    kernel: Annotated[Kernel, typer.Option(help="Learn in this kernel's space.")] = Kernel.LINEAR,
    gamma: Annotated[
        float | None, typer.Option(help="The kernel's scale. By default it comes from the data.")
    ] = None,
    degree: Annotated[int, typer.Option(min=1, help="The polynomial kernel's degree.")] = 3,
    filters: FilterNames = None,
    folds: Annotated[int, typer.Option(min=2, help="Folds of the cross-validation.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the folds and the subsamples.")] = 0,
    overwrite: Overwrite = False,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    skip_row: SkipRow = None,
    max_memory: Annotated[
        float | None, _reading("Refuse a table that needs more GB. By default, what is free.")
    ] = None,
) -> None:
    """Find which method suits a table, when to stop it, and what interpolating would cost.

    Example: fsd analyze examples/spectra.csv --target protein --out results/spectra
    """
    from fsdlib.analysis.table.report import report_on_table

    answer = report_on_table(
        file,
        out,
        overwrite,
        columns={"target": target, "drop": drop or [], "one_hot": one_hot or []}
        | {"missing": missing.value},
        layout={"delimiter": delimiter, "decimal": decimal, "encoding": encoding, "sheet": sheet}
        | {"skip_rows": skip_row or [], "max_memory": max_memory},
        method={"scale": scale, "kernel": kernel.value, "gamma": gamma, "degree": degree}
        | {"filters": filters, "folds": folds, "seed": seed},
    )
    typer.echo(answer)


def predict(
    file: Annotated[
        Path,
        typer.Argument(
            help="Population eigenvalues in any order: a list, or a table with the column "
            "eigenvalue and, if you have them, multiplicity and signal."
        ),
    ],
    n: Annotated[int, typer.Option("--n", "-n", min=2, max=10**12, help="The sample size.")],
    noise: Annotated[float, typer.Option(min=0, help="The noise's standard deviation.")],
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
    filters: FilterNames = None,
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
) -> None:
    """Predict the risk that a spectrum leads to, whether overfitting is benign, and the n needed.

    Example: fsd predict examples/eigenvalues.csv --n 200 --noise 0.5 --target-risk 0.002
    """
    from fsdlib.analysis.spectrum.report import report_on_spectrum

    answer = report_on_spectrum(
        file,
        out,
        overwrite,
        population={"noise_std": noise, "signal_energy": signal_energy, "smoothness": smoothness}
        | {"columns": columns.split(",") if columns else None, "drop": drop or []},
        layout={"delimiter": delimiter, "decimal": decimal, "encoding": encoding, "sheet": sheet}
        | {"skip_rows": skip_row or []},
        question={"n": n, "target_risk": target_risk, "filters": filters},
    )
    typer.echo(answer)
