"""Filling the HTML templates of this package. What is put in stays text."""

from pathlib import Path
from typing import Any

import jinja2

from fsdlib.figures.prose import prose
from fsdlib.results import wording


def filled(template: str, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"worst": wording.worst_text, "skipped": wording.skipped_text}
    pages.filters |= {"band": wording.band_text, "measured": wording.measured_text}
    pages.filters |= {"prose": prose, "departure": wording.departure_text}
    return pages.get_template(template).render(**values)
