"""The last stage of an experiment: its checks, its figure and the record of both."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import xarray as xr

from fsdlib.core.files import write_bytes, write_csv, write_text
from fsdlib.figures.page import Page, render
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.config.mistakes import Mistakes
from fsdlib.pipeline.store.artifacts import join_blocks, open_artifact, reading
from fsdlib.pipeline.store.columns import MISSING, Column, columns_of, is_presence, labels_along
from fsdlib.pipeline.store.layout import (
    FORMAT,
    Request,
    artifact_path,
    blocks,
    figure_paths,
    record_path,
)
from fsdlib.pipeline.store.stacking import union_of
from fsdlib.pipeline.store.variables import Stage, Variables
from fsdlib.results.checks import judge
from fsdlib.results.quantities import Results


def artifacts_of(request: Request) -> dict[str, list[Path]]:
    name, keys = request["experiment"], request["upstream"]
    names = blocks(name, keys["problem"], request["replicates"], request["block"])
    return {
        stage: [artifact_path(name, stage, key, block) for block in names]
        for stage, key in keys.items()
    }


def stored_stage(blocks: dict[Path, xr.Dataset]) -> Stage:
    """A stage's blocks as one, of which only the variables that are asked for are read."""

    def load(name: str) -> Column:
        parts = []
        for path, block in blocks.items():
            with reading(path):
                wanted = [
                    one for one in (name, MISSING + name, "replicate") if one in block.variables
                ]
                parts.append(block[wanted].load())
        return columns_of(join_blocks(parts))[name]

    every = list(blocks.values())
    names = {
        str(name)
        for block in every
        for name in block.data_vars
        if not is_presence(block, str(name))
    }
    dims = {str(dim) for block in every for dim in block.sizes}
    labels = {
        dim: union_of(dim, [labels_along(one, dim) for one in every if dim in one.sizes])
        for dim in dims
    }
    return Stage({name for name in names if not name.startswith(MISSING)}, labels, load)


@contextmanager
def results_of(request: Request, artifacts: dict[str, list[Path]]) -> Iterator[Results]:
    with ExitStack() as opened:
        stages = {
            stage: stored_stage({path: opened.enter_context(open_artifact(path)) for path in paths})
            for stage, paths in artifacts.items()
        }
        read = Variables(stages, request["estimators"]).read
        yield Results(read, request["quantities"], request["simulated"])


def run_checks(request: Request, results: Results) -> list[dict[str, Any]]:
    mistakes, verdicts = Mistakes(), []
    for index, check in enumerate(request["checks"]):
        with mistakes.under("checks", index):
            statistic = Call(check["statistic"], request["targets"]).on(results)
            band = {field: check[field] for field in ("name", "why", "low", "high")}
            verdicts.append(band | asdict(judge(statistic, check["low"], check["high"])))
    mistakes.raise_any()
    return verdicts


def draw(request: Request, results: Results) -> Page:
    panels = [
        panel | {"layers": [Call(layer, request["targets"]).on for layer in panel["layers"]]}
        for panel in request["figure"]["panels"]
    ]
    return render(request["figure"] | {"panels": panels}, results)


def publish(request: Request, confirm: Callable[[], None]) -> None:
    """Draw and judge an experiment. `confirm` is called before anything is written."""
    name, artifacts = request["experiment"], artifacts_of(request)
    with results_of(request, artifacts) as results:
        checks = run_checks(request, results)
        page = draw(request, results) if request["figure"] else None
    pictures = {suffix: page.picture(suffix) for suffix in ("png", "pdf")} if page else {}
    confirm()
    if page:
        png, pdf, table = figure_paths(name)
        write_bytes(png, pictures["png"])
        write_bytes(pdf, pictures["pdf"])
        write_csv(table, page.header, page.rows)
    kept = ("key", "seed", "replicates", "settings", "overrides", "text", "config")
    record = {field: request[field] for field in kept}
    sizes = {s: {p.as_posix(): p.stat().st_size for p in paths} for s, paths in artifacts.items()}
    record |= {"fsdlib_format": FORMAT, "artifacts": sizes, "checks": checks}
    # Last, so that a record never vouches for a figure that was not finished.
    write_text(record_path(name), json.dumps(record, indent=1))
