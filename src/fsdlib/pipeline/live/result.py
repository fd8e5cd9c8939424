"""What `run_experiment` gives."""

from __future__ import annotations

import base64
from collections.abc import Container, Iterator, Mapping
from typing import Any

import pandas as pd
import xarray as xr

from fsdlib.errors import InputError, choices
from fsdlib.figures.page import SCREEN_DPI, Page, Sheet
from fsdlib.figures.tables import Table, tabulate
from fsdlib.figures.templates import filled
from fsdlib.pipeline.config import models
from fsdlib.pipeline.config.mistakes import in_file, under
from fsdlib.pipeline.config.validation import checked, validated
from fsdlib.pipeline.execute.publish import draw, labels_of, results_from, run_checks, stored_stage
from fsdlib.pipeline.live.functions import Functions
from fsdlib.pipeline.plan.publication import looks_of, table_keys
from fsdlib.pipeline.store.columns import for_users
from fsdlib.pipeline.store.layout import Request
from fsdlib.results.quantities import Quantity
from fsdlib.results.wording import (
    CHECK_COLUMNS,
    check_rows,
    check_text,
    departure_text,
)


class UnknownStage(InputError, KeyError):
    __str__ = InputError.__str__  # a KeyError would put the message in quotes


class _Watched(dict[str, str]):
    """Choices by name, which note the names that a figure looks up."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        super().__init__(chosen)
        self.asked: set[str] = set()

    def get(self, name: str, default: Any = None) -> Any:
        self.asked.add(name)
        return super().get(name, default)

    def refuse_unused(self, but: Container[str]) -> None:
        for name in self:
            if name not in self.asked and name not in but:
                hint = choices(name, sorted(self.asked))
                raise InputError(f"nothing in the figure is called '{name}': {hint}")


class ExperimentResult(Mapping[str, xr.Dataset]):
    """The stages, checks and figure of an experiment, as `run_experiment` gives them.

    It maps each stage's name to its Dataset, as `open_results` would give it. In a notebook it
    shows its figure and its checks.

    Parameters
    ----------
    request, stages, functions : internal
        The plan, the datasets and the user's functions, which `run_experiment` supplies.

    Examples
    --------
    >>> result = fsd.run_experiment("error_split", size="quick", replicates=2)
    >>> list(result)
    ['problem', 'fit', 'decomposition', 'bounds']
    >>> result["decomposition"].sizes["replicate"]
    2
    """

    def __init__(
        self, request: Request, stages: dict[str, xr.Dataset], functions: Functions
    ) -> None:
        self._request, self._stages, self._functions = request, stages, functions
        self._results = results_from(
            request,
            {
                name: stored_stage([table], lambda _, names, table=table: table[names])  # type: ignore[misc]
                for name, table in stages.items()
            },
        )
        with in_file(request["experiment"]):
            self._checks = run_checks(request, self._results)

    def __getitem__(self, stage: str) -> xr.Dataset:
        if stage not in self._stages:
            raise UnknownStage(f"there is no stage '{stage}': {choices(stage, self._stages)}")
        return for_users(self._stages[stage])

    def __iter__(self) -> Iterator[str]:
        return iter(self._stages)

    def __len__(self) -> int:
        return len(self._stages)

    @property
    def checks(self) -> pd.DataFrame:
        """One row for each check, with the columns of `figures/checks.csv`."""
        rows = check_rows(self._request["experiment"], self._checks)
        return pd.DataFrame(rows, columns=CHECK_COLUMNS).astype({"passed": bool})

    def quantity(self, quantity: Quantity) -> xr.DataArray:
        """A quantity as a check or a layer would write it, such as `"risk / rate ** 2"`."""
        return self._results.value(checked(Quantity, quantity))

    def plot(self, **keys: Any) -> Sheet:
        """The experiment's figure, drawn anew as a matplotlib figure.

        `keys` replace those of `figure`, as in `plot(width=3.25, legend="upper right")`.
        `labels` are added to the file's.
        """
        return self._page(keys).figure

    def table(self, *values: Quantity, **keys: Any) -> pd.DataFrame:
        """Quantities side by side, with a row for each cell and their standard errors.

        `keys` are those of an experiment's table: `at`, `across`, and `values` to give headings.
        """
        return self._table(values, keys).frame

    def latex(self, *values: Quantity, **keys: Any) -> str:
        """`table` as a LaTeX tabular, to so many `digits`. It needs the package booktabs."""
        return self._table(values, keys).latex(labels_of(self._request))

    def _table(self, values: tuple[Quantity, ...], keys: dict[str, Any]) -> Table:
        if len(values) == 1 and isinstance(values[0], list | tuple):
            values = tuple(values[0])
        with in_file("table"):
            table = validated(models.Table, self._functions.plain({"values": values} | keys))
            return tabulate(self._results, **table_keys(table))

    def _page(self, keys: Mapping[str, Any] | None = None) -> Page:
        if not (figure := self._request["figure"]):
            raise InputError("this experiment has no figure: give it one under the key 'figure'")
        with in_file("plot"):
            if "panels" in (changes := self._functions.plain(keys or {})):
                raise InputError("to change the panels, pass overrides to run_experiment")
            looks = looks_of(figure | changes | {"panels": [{"layers": [{}]}]})
            looks["labels"] = figure["labels"] | looks["labels"]
        by_name = [key for key in ("labels", "colours") if isinstance(changes.get(key), dict)]
        looks |= {key: _Watched(looks[key]) for key in by_name}
        request = self._request | {"figure": looks | {"panels": figure["panels"]}}
        with self._functions.findable(), in_file(self._request["experiment"]):
            page = draw(request, self._results)
        for key in by_name:
            with in_file("plot"), under(key):
                looks[key].refuse_unused(but=figure[key])
        return page

    def _sizes(self) -> dict[str, str]:
        return {
            stage: ", ".join(f"{dim}: {size}" for dim, size in table.sizes.items())
            for stage, table in self._stages.items()
        }

    def __repr__(self) -> str:
        request, made = self._request, departure_text(self._request)
        lines = [f"<ExperimentResult {request['experiment']}, seed {request['seed']}>"]
        lines += [f"Made with {made}"] * bool(made)
        lines += [f"  {stage:<14} {sizes}" for stage, sizes in self._sizes().items()]
        for one in self._checks:
            lines.append(f"  {'ok' if one['passed'] else 'FAILED':<14} {check_text(one)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        picture: dict[str, Any] = {}
        if self._request["figure"]:
            page = self._page()
            picture["png"] = base64.b64encode(page.picture("png")).decode()
            picture["width"] = round(SCREEN_DPI * page.figure.get_figwidth())
        record = self._request | {"checks": self._checks}
        return filled("result.html", record=record, stages=self._sizes(), picture=picture)
