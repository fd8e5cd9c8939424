"""What a command leaves: its summary in the terminal, and its folder of results."""

import json
from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from rich.console import Console
from rich.table import Column, Table

from fsdlib.core.files import write_text
from fsdlib.errors import InputError
from fsdlib.figures.reports.page import Grid, Section, report_page
from fsdlib.pipeline.store.artifacts import write_artifact

REPORT, RESULT, SUMMARY = "report.html", "result.nc", "summary.json"


def as_text(grid: Grid) -> str:
    """A table for the terminal, with its numbers to the right."""
    first, *others = grid.header
    table = Table(
        first, *(Column(name, justify="right") for name in others), box=None, pad_edge=False
    )
    for row in grid.rows:
        table.add_row(*row)
    console = Console(file=(text := StringIO()), width=200, color_system=None)
    console.print(table)
    return text.getvalue().rstrip()


def check_folder(
    out: Path, source: Path | None, overwrite: bool, extra: Sequence[str] = ()
) -> None:
    paths = [out / name for name in (REPORT, RESULT, SUMMARY, *extra)]
    check_files(paths, [source] if source else [], overwrite)


def check_files(paths: Sequence[Path], sources: Sequence[Path], overwrite: bool) -> None:
    """Refuse, before any work, to replace what is there."""
    for path in paths:
        existing = next(folder for folder in path.absolute().parents if folder.exists())
        if not existing.is_dir():
            raise InputError(f"--out needs a folder, but {existing} is a file")
        for source in sources:
            if path.exists() and source.exists() and path.samefile(source):
                raise InputError(
                    f"the results would replace the input {source}; give another --out"
                )
        if (path.exists() or path.is_symlink()) and not overwrite:
            raise InputError(f"{path} exists; give another --out, or --overwrite to replace it")


def write_results(
    out: Path,
    title: str,
    sections: list[Section],
    result: xr.Dataset,
    summary: dict[str, Any],
    config: dict[str, Any],
) -> None:
    write_text(out / REPORT, report_page(title, sections))
    write_artifact(result, out / RESULT, config)
    write_text(out / SUMMARY, json.dumps(strict(summary), indent=2, allow_nan=False) + "\n")


def strict(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become "inf" and null."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(strict, value))
    value = value.item() if isinstance(value, xr.DataArray | np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return None if np.isnan(value) else str(value)
    return value
