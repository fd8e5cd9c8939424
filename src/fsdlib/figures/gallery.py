"""The gallery: every figure with its claim, its checks and its config, by chapter."""

import re
from collections.abc import Collection
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import yaml
from markupsafe import Markup, escape

from fsdlib.results.wording import (
    band_text,
    departure_text,
    measured_text,
    skipped_text,
    worst_text,
)


def by_chapter(records: dict[str, Any]) -> list[tuple[str, list[tuple[str, Any]]]]:
    ordered = sorted(records.items(), key=lambda item: item[1]["config"].get("order", 0))
    ordered.sort(key=lambda item: item[1]["text"]["chapter"])
    chapters = groupby(ordered, key=lambda item: item[1]["text"]["chapter"])
    return [(chapter, list(members)) for chapter, members in chapters]


def with_subscripts(text: str) -> Markup:
    """Escaped text, in which V_J, V_Jc, l_q and the like get their subscripts."""
    lowered = re.sub(r"\b([^\W_])_([^\W_]{1,2})\b", r"\1<sub>\2</sub>", str(escape(text)))
    return Markup(lowered.replace("<sub>Jc</sub>", "<sub>J<sup>c</sup></sub>"))


def _config_text(record: dict[str, Any]) -> str:
    settings = {k: v for k, v in record["config"].items() if k not in record["text"]}
    return yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True)


def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _with_wording() -> jinja2.Environment:
    pages = templates()
    pages.filters |= {"worst": worst_text, "skipped": skipped_text}
    pages.filters |= {"band": band_text, "measured": measured_text, "config": _config_text}
    pages.filters |= {"prose": with_subscripts, "departure": departure_text}
    return pages


def result_html(record: dict[str, Any], stages: dict[str, str], picture: dict[str, Any]) -> str:
    """One experiment, for a notebook."""
    template = _with_wording().get_template("result.html")
    return template.render(record=record, stages=stages, picture=picture)


def gallery_page(records: dict[str, Any], behind: Collection[str], broken: dict[str, str]) -> str:
    """Those `behind` are out of date. `broken` has the mistakes of those that could not be run."""
    checks = [check for n, one in records.items() if n not in behind for check in one["checks"]]
    return (
        _with_wording()
        .get_template("gallery.html")
        .render(chapters=by_chapter(records), checks=checks, behind=behind, broken=broken)
    )
