"""The fitted model as plain arrays: stored as netCDF, and applied to new rows."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from fsdlib.analysis.options import NewRows
from fsdlib.analysis.table.roles import Table
from fsdlib.core.arrays import Array, chunks
from fsdlib.core.labelled import variable
from fsdlib.errors import InputError
from fsdlib.learners.nested.comparison import Comparison
from fsdlib.learners.nested.discriminant import discriminant
from fsdlib.learners.similarity import Similarity
from fsdlib.pipeline.store.artifacts import load_artifact
from fsdlib.tables.cells import Cells, listed, plain, shown
from fsdlib.tables.formats import IF_MISSING, incomplete_rows, require_numbers
from fsdlib.tables.table import Encoding, codes_of

MODEL = "model.nc"


@dataclass(frozen=True)
class Model:
    """The scores are basis @ coef' + intercept: one for an amount, or one for each class.

    The basis is the features, or the kernel between (features - centre) * factor and `anchor`.
    `reading` holds the options that new rows inherit, since they say what a cell means.
    """

    encoding: Encoding
    classes: list[str]
    reading: dict[str, Any]
    kernel: Similarity | None
    arrays: xr.Dataset

    @classmethod
    def of(cls, table: Table, comparison: Comparison, reading: dict[str, Any]) -> Self:
        whole, weights = comparison.final_weights()
        coef, intercept = whole.restored(weights, np.isinf(comparison.choice.setting))
        if table.classes:
            mixing, offsets = discriminant(whole, weights)
            coef, intercept = mixing.T @ coef, (intercept - whole.label_mean) @ mixing + offsets
        kernel = whole.model.kernel
        arrays = {
            "coef": variable(coef, "coefficients", ["score", "row" if kernel else "feature"]),
            "intercept": variable(intercept, "intercept", "score"),
            "mean": variable(whole.X.mean(axis=0), "mean, which stands in for a gap", "feature"),
        }
        if kernel:
            kernel = replace(kernel, gamma=kernel.gamma_for(whole.embed.training))
            centre, factor = np.zeros(whole.X.shape[1]), np.ones(whole.X.shape[1])
            if scaler := whole.embed.standardiser:
                centre[scaler.used], factor[:] = scaler.means, 0
                factor[scaler.used] = 1 / scaler.scales
            arrays |= {
                "centre": variable(centre, "what is subtracted before the kernel", "feature"),
                "factor": variable(factor, "what then multiplies the feature", "feature"),
                "anchor": variable((whole.X - centre) * factor, "training row", ["row", "feature"]),
            }
        return cls(table.encoding, table.classes, reading, kernel, xr.Dataset(arrays))

    def stored(self) -> tuple[xr.Dataset, dict[str, object]]:
        """What `write_artifact` takes: the arrays, and the rest as JSON."""
        return self.arrays, asdict(replace(self, arrays=xr.Dataset())) | {"arrays": None}

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (path := folder / MODEL).is_file():
            raise InputError(f"there is no {path}; give the folder that fsd analyze --out wrote")
        arrays = load_artifact(path)
        try:
            rest = json.loads(arrays.attrs["config"])
            kernel = rest["kernel"] and Similarity(**rest["kernel"])
            parts = {"encoding": Encoding(**rest["encoding"]), "kernel": kernel, "arrays": arrays}
            return cls(**rest | parts)
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{path} is not a model that fsd analyze wrote") from None

    def predictions(self, cells: Cells, asked: NewRows) -> pd.DataFrame:
        """For each row, its number in the file and its `prediction`."""
        columns = self._columns(cells)
        numeric = columns[: self.encoding.numeric]
        require_numbers(cells, numeric, "the model needs numbers there", [IF_MISSING])
        if asked.missing == "refuse":
            incomplete_rows(
                cells, columns, "fill it in, or give --missing impute or --skip-row {row}"
            )
        if asked.unseen == "refuse":
            self._refuse_unseen(cells, columns[self.encoding.numeric :])
        X = self.encoding.matrix(cells, columns)
        X = np.where(np.isnan(X), self.arrays["mean"].values, X)
        pieces = chunks(len(X), self.arrays["coef"].shape[1], 4_000_000)
        scores = np.vstack([self._scores(X[piece]) for piece in pieces])
        guess = np.array(self.classes, object)[scores.argmax(1)] if self.classes else scores[:, 0]
        return pd.DataFrame({"row": cells.rows, "prediction": guess})

    def _scores(self, X: Array) -> Array:
        stored = {name: array.values for name, array in self.arrays.items()}
        if self.kernel:
            X = self.kernel.between((X - stored["centre"]) * stored["factor"], stored["anchor"])
        return X @ stored["coef"].T + stored["intercept"]

    def _columns(self, cells: Cells) -> list[int]:
        """Matched by name. Columns that share a name are taken in their order."""
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for column in range(len(cells.names)):
            exact.setdefault(cells.name(column), []).append(column)
            loose.setdefault(plain(cells.name(column)), []).append(column)
        wanted = Counter(self.encoding.columns)
        taken = {column for name in wanted for column in exact.get(name, [])}
        found = {
            name: exact.get(name) or [i for i in loose.get(plain(name), []) if i not in taken]
            for name in wanted
        }
        if absent := [name for name in wanted if len(found[name]) < wanted[name]]:
            raise InputError(f"the model needs columns that are missing here: {listed(absent, 10)}")
        if doubled := [name for name in wanted if len(found[name]) > wanted[name]]:
            raise InputError(f"several columns are named {listed(doubled)}; keep one of each")
        return [found[name].pop(0) for name in self.encoding.columns]

    def _refuse_unseen(self, cells: Cells, columns: list[int]) -> None:
        for column, levels in zip(columns, self.encoding.levels, strict=True):
            unseen = codes_of(cells, column, levels, self.encoding.merged) == len(levels)
            if unseen.any():
                row = int(unseen.argmax())
                raise InputError(
                    f"{cells.place(row, column)} holds '{shown(cells.words(column)[row])}', a "
                    f"category that the model never saw (it knows {listed(levels)}); correct it, "
                    "or give --unseen average to treat new categories as typical ones"
                )
