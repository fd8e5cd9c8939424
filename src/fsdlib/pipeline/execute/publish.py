"""The last stage of an experiment: its checks, its figure and the record of both."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import xarray as xr

from fsdlib.core.files import write_bytes, write_csv, write_text
from fsdlib.figures.page import Layout, Page, render
from fsdlib.figures.tables import tabulate
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.config.loading import saved_settings
from fsdlib.pipeline.config.mistakes import Mistakes, foreign_code, in_file
from fsdlib.pipeline.store.artifacts import join_blocks, loaded, open_artifact
from fsdlib.pipeline.store.columns import MISSING, Column, columns_of, is_presence, labels_along
from fsdlib.pipeline.store.digests import file_digest
from fsdlib.pipeline.store.layout import (
    FIGURES,
    FORMAT,
    Request,
    artifact_path,
    blocks,
    figure_paths,
    record_path,
    table_path,
    unpublished_path,
)
from fsdlib.pipeline.store.records import peek
from fsdlib.pipeline.store.stacking import union_of
from fsdlib.pipeline.store.variables import Stage, Variables
from fsdlib.results.checks import judge
from fsdlib.results.quantities import Results
from fsdlib.results.wording import changes_text

# Overrides of these change nothing that a figure shows, so a paper need not carry a notice of them.
LOOKS = re.compile(r"figure\.(?!panels)|tables\b")


def artifacts_of(request: Request) -> dict[str, list[Path]]:
    name, keys = request["experiment"], request["upstream"]
    names = blocks(name, keys, request["replicates"], request["block"])
    return {
        stage: [artifact_path(name, stage, key, block) for block in names]
        for stage, key in keys.items()
    }


def stored_stage(every: list[xr.Dataset], read: Callable[[int, list[str]], xr.Dataset]) -> Stage:
    """A stage's blocks as one. `read` gives some variables of a block, once they are asked for."""

    def load(name: str) -> Column:
        wanted = (name, MISSING + name, "replicate")
        parts = [read(i, [n for n in wanted if n in one.variables]) for i, one in enumerate(every)]
        return columns_of(join_blocks(parts))[name]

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


def results_from(request: Request, stages: dict[str, Stage]) -> Results:
    read = Variables(stages, request["estimators"]).read
    return Results(read, request["quantities"], request["simulated"])


@contextmanager
def results_of(request: Request, artifacts: dict[str, list[Path]]) -> Iterator[Results]:
    def stage(paths: list[Path]) -> Stage:
        every = [opened.enter_context(open_artifact(path)) for path in paths]
        return stored_stage(every, lambda i, names: loaded(every[i], paths[i], names))

    with ExitStack() as opened:
        yield results_from(request, {name: stage(paths) for name, paths in artifacts.items()})


def run_checks(request: Request, results: Results) -> list[dict[str, Any]]:
    mistakes, verdicts = Mistakes(), []
    for index, check in enumerate(request["checks"]):
        with mistakes.under("checks", index), foreign_code():
            statistic = Call(check["statistic"], request["targets"]).on(results)
            band = {field: check[field] for field in ("name", "why", "low", "high")}
            verdicts.append(band | asdict(judge(statistic, check["low"], check["high"])))
    mistakes.raise_any()
    return verdicts


def labels_of(request: Request) -> dict[str, str]:
    return request["figure"]["labels"] if request["figure"] else {}


def draw(request: Request, results: Results) -> Page:
    panels = [
        panel | {"layers": [Call(layer, request["targets"]).on for layer in panel["layers"]]}
        for panel in request["figure"]["panels"]
    ]
    changes = changes_text({k: v for k, v in request["overrides"].items() if not LOOKS.match(k)})
    footer = f"Made with overrides: {changes}" * bool(changes)
    with foreign_code():
        return render(Layout(**request["figure"] | {"panels": panels, "footer": footer}), results)


def publish(request: Request, confirm: Callable[[], None]) -> None:
    """Draw and judge an experiment. `confirm` is called before anything is written."""
    name, artifacts = request["experiment"], artifacts_of(request)
    with results_of(request, artifacts) as results, in_file(name):
        checks = run_checks(request, results)
        page = draw(request, results) if request["figure"] else None
        tables = {one: tabulate(results, **keys) for one, keys in request["tables"].items()}
    *pictures, numbers = figure_paths(name)
    contents = {path: page.picture(path.suffix[1:]) for path in pictures} if page else {}
    sheets = {numbers: (page.header, page.rows)} if page else {}
    for one, table in tables.items():
        contents[table_path(name, one, "tex")] = table.latex(labels_of(request)).encode()
        sheets[table_path(name, one, "csv")] = table.cells()
    confirm()
    for path, content in contents.items():
        write_bytes(path, content)
    for path, (header, rows) in sheets.items():
        write_csv(path, header, rows)
    written = {path.as_posix(): file_digest(path) for path in (*contents, *sheets)}
    before = peek(record_path(name)).get("figures", {})
    for path in FIGURES.glob(f"{name}.*"):  # what is left of ours would pass for current
        if (place := path.as_posix()) not in written and file_digest(path) == before.get(place, ""):
            path.unlink()
    kept = ("key", "seed", "replicates", "settings", "overrides", "text", "config", "yaml")
    record = {field: request[field] for field in kept}
    sizes = {s: {p.as_posix(): p.stat().st_size for p in paths} for s, paths in artifacts.items()}
    record |= {"fsdlib_format": FORMAT, "artifacts": sizes, "checks": checks}
    record["figures"] = written
    record["saved_settings"] = saved_settings(name)
    # Last, so that a record never vouches for a figure that was not finished.
    write_text(record_path(name), json.dumps(record, indent=1))
    unpublished_path(name).unlink(missing_ok=True)
