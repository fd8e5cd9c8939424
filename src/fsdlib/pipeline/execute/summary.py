"""What a run publishes about all its experiments: the gallery and the table of checks."""

import json
from collections.abc import Collection, Iterable, Mapping

from fsdlib.core.files import write_csv, write_text
from fsdlib.figures.gallery import gallery_page
from fsdlib.pipeline.store.layout import CHECKS, GALLERY, GALLERY_RECORD, Request, own_experiments
from fsdlib.pipeline.store.records import peek, published, read_record
from fsdlib.results.wording import CHECK_COLUMNS, check_rows


def summarise(request: Request) -> None:
    broken = request["broken"]
    _write([*request["figures"], *broken], broken, broken, request["key"])


def amend_gallery(current: Mapping[str, bool], broken: Mapping[str, str]) -> None:
    """After a run that left the gallery out: show its figures, and mark those that it failed."""
    if GALLERY.exists():
        then = peek(GALLERY_RECORD)
        behind = {*then.get("behind", ()), *current, *broken} - {*filter(current.get, current)}
        mistakes = {n: text for n, text in then.get("broken", {}).items() if n not in current}
        _write([*then.get("experiments", published()), *current], behind, mistakes | {**broken}, "")


def _write(names: Iterable[str], behind: Collection[str], broken: dict[str, str], key: str) -> None:
    stored = published()
    records = {name: read_record(name) for name in dict.fromkeys(names) if name in stored}
    rows = (check_rows(name, one["checks"]) for name, one in records.items() if name not in behind)
    write_csv(CHECKS, CHECK_COLUMNS, [row for some in rows for row in some])
    files = {name: path.as_posix() for name, path in own_experiments().items()}
    write_text(GALLERY, gallery_page(records, files, behind, broken))
    shown = {"key": key, "experiments": list(records), "behind": sorted(behind), "broken": broken}
    write_text(GALLERY_RECORD, json.dumps(shown))
