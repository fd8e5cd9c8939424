"""A covariance that is read from a file."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from fsdlib.components import Count, InputFile, Positive, component
from fsdlib.problems.covariances import Covariance
from fsdlib.tables.cells import Layout, options_as_keys
from fsdlib.tables.matrix import read_matrix


@component("covariance", "file")
def read_covariance(
    path: InputFile,
    delimiter: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    skip_row: list[Count] | None = None,
    max_memory: Positive | None = None,
) -> Covariance:
    r"""Read a covariance from a file that holds the matrix, or its diagonal as a row or a column.

    A header and a column of labels are recognised, and left out. The other arguments are those of
    `fsd analyze`, for a file whose layout cannot be seen from it.

    Parameters
    ----------
    path : path
        Delimited text, xlsx, parquet, npy, npz or netCDF.
    delimiter : str, optional
        What separates the cells of a text file.
    decimal : {"point", "comma"}, optional
        The decimal mark.
    encoding : str
        The encoding of a text file.
    sheet : str, optional
        The sheet of a workbook.
    skip_row : list of int, optional
        Rows to leave out, counted from 1.
    max_memory : float, optional
        A file that needs more GB is refused. By default, what is free.

    Returns
    -------
    Covariance
        The matrix, checked.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "sigma.csv").write_text("a;b\n2;1\n1;2")
    ...     fsd.read_covariance(f"{folder}/sigma.csv")
    Covariance(p=2, dense)
    """
    with options_as_keys():
        layout = Layout(delimiter, decimal, encoding, sheet, skip_row or (), max_memory)
        return Covariance(read_matrix(Path(path), layout), f"the covariance in {path}")
