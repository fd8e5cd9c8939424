"""What a run publishes about all its experiments: the gallery and the table of checks."""

import json
from typing import Any

from fsdlib.core.files import write_csv, write_text
from fsdlib.figures.gallery import gallery_page
from fsdlib.pipeline.store.layout import CHECKS, GALLERY, GALLERY_RECORD
from fsdlib.pipeline.store.records import read_record


def summarise(request: dict[str, Any]) -> None:
    records = {name: read_record(name) for name in request["figures"]}
    write_csv(
        CHECKS,
        ["experiment", "check", "value", "low", "high", "passed"],
        [
            [name, *(check[field] for field in ("name", "value", "low", "high", "passed"))]
            for name, record in records.items()
            for check in record["checks"]
        ],
    )
    write_text(GALLERY, gallery_page(records, request["broken"]))
    write_text(GALLERY_RECORD, json.dumps({"key": request["key"]}))
