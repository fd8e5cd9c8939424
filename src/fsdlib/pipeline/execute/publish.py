"""The last stage of an experiment: its checks, its figure and the record of both."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import xarray as xr

from fsdlib.core.files import write_bytes, write_csv, write_text
from fsdlib.errors import InputError, choices
from fsdlib.figures.page import render
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.store.artifacts import join_blocks, open_artifact, reading
from fsdlib.pipeline.store.layout import (
    FORMAT,
    Request,
    artifact_path,
    blocks,
    figure_paths,
    record_path,
)
from fsdlib.results.checks import judge
from fsdlib.results.quantities import Results


def artifacts_of(request: Request) -> dict[str, list[Path]]:
    name, keys = request["experiment"], request["upstream"]
    names = blocks(name, keys["problem"], request["replicates"], request["block"])
    return {
        stage: [artifact_path(name, stage, key, block) for block in names]
        for stage, key in keys.items()
    }


def results_of(artifacts: dict[str, list[Path]], quantities: dict[str, Any]) -> Results:
    """All stages as one table, of which only the variables that are asked for are read."""
    opened = {stage: {p: open_artifact(p) for p in paths} for stage, paths in artifacts.items()}

    def load(stage: str, name: str) -> xr.DataArray:
        parts = []
        for path, block in opened[stage].items():
            with reading(path):
                parts.append(block[[name]].load())
        return join_blocks(parts)[name]

    @cache
    def read(name: str) -> xr.DataArray:
        stage, _, bare = name.rpartition(".")
        firsts = {s: next(iter(stored.values())) for s, stored in opened.items()}
        owners = [s for s, first in firsts.items() if bare in first.variables and stage in ("", s)]
        if not owners:
            known = {*quantities, *(each for first in firsts.values() for each in first.variables)}
            raise InputError(f"no stage gives the variable '{name}': {choices(name, known)}")
        values = [load(owner, bare) for owner in owners]
        if bare not in values[-1].dims and not all(map(values[-1].broadcast_equals, values)):
            raise InputError(
                f"'{name}' is ambiguous: write {' or '.join(f'{s}.{name}' for s in owners)}"
            )
        return values[-1]

    return Results(read, quantities)


def run_checks(request: Request, results: Results) -> list[dict[str, Any]]:
    verdicts = []
    for check in request["checks"]:
        try:
            statistic = Call(check["statistic"], request["targets"])(lambda _: results)
        except InputError as error:
            raise InputError(f"check '{check['name']}': {error}") from None
        band = {field: check[field] for field in ("name", "why", "low", "high")}
        verdicts.append(band | asdict(judge(statistic, check["low"], check["high"])))
    return verdicts


def publish(request: Request, confirm: Callable[[], None]) -> None:
    """Draw and judge an experiment. `confirm` is called before anything is written."""
    name, artifacts = request["experiment"], artifacts_of(request)
    results = results_of(artifacts, request["quantities"])
    checks = run_checks(request, results)
    panels = [
        panel | {"layers": [Call(layer, request["targets"]) for layer in panel["layers"]]}
        for panel in request["figure"]["panels"]
    ]
    page = render(request["figure"] | {"panels": panels}, results)
    png, pdf, table = figure_paths(name)
    pictures = {png: page.picture("png"), pdf: page.picture("pdf")}
    confirm()
    for path, picture in pictures.items():
        write_bytes(path, picture)
    write_csv(table, page.header, page.rows)
    kept = ("key", "seed", "replicates", "settings", "overrides", "text", "config")
    record = {field: request[field] for field in kept}
    sizes = {s: {p.as_posix(): p.stat().st_size for p in paths} for s, paths in artifacts.items()}
    record |= {"fsdlib_format": FORMAT, "artifacts": sizes, "checks": checks}
    # Last, so that a record never vouches for a figure that was not finished.
    write_text(record_path(name), json.dumps(record, indent=1))
