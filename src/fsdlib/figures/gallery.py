"""The gallery: every figure with its claim, its checks and its config, by chapter."""

import json
import shlex
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any

from fsdlib.figures.citations import index_of
from fsdlib.figures.templates import filled


def by_chapter(records: dict[str, Any]) -> list[tuple[str, list[tuple[str, Any]]]]:
    ordered = sorted(records.items(), key=lambda item: item[1]["config"].get("order", 0))
    ordered.sort(key=lambda item: item[1]["text"]["chapter"])
    chapters = groupby(ordered, key=lambda item: item[1]["text"]["chapter"])
    return [(chapter, list(members)) for chapter, members in chapters]


def rerun_command(name: str, record: dict[str, Any]) -> str:
    """What makes this figure again with one change: twice the sample size, or the replicates."""
    n = record["config"]["problem"].get("n")
    is_plain = isinstance(n, int) and "problem.n" not in json.dumps(record["config"].get("sweep"))
    is_cited = '"n"' in json.dumps([record["config"].get(key) for key in ("checks", "figure")])
    change = {"replicates": 2 * record["replicates"]}
    change = {"problem.n": 2 * n} if is_plain and not is_cited else change
    overrides = json.dumps({name: record["overrides"] | change}).replace("Infinity", "inf")
    settings = [f"{key}={value}" for key, value in record["settings"].items()]
    return shlex.join(["fsd", "run", name, "--config", *settings, f"overrides={overrides}"])


def gallery_page(
    records: dict[str, Any],
    files: Mapping[str, str],
    behind: Collection[str],
    broken: dict[str, str],
) -> str:
    """`files` are the folder's own. Those `behind` are out of date; the `broken` have mistakes."""
    chapters = by_chapter(records)
    ordered = {name: record for _, members in chapters for name, record in members}
    return filled(
        "gallery.html",
        chapters=chapters,
        records=ordered,
        index=index_of({name: record["text"]["source"] for name, record in ordered.items()}),
        checks=[one for name in ordered if name not in behind for one in ordered[name]["checks"]],
        rerun=rerun_command,
        files=files,
        behind=behind,
        broken=broken,
    )
