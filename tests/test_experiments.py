"""Every built-in experiment runs at the quick size, plans at the others, and draws cleanly."""

from itertools import combinations

import pytest
from studies import ROOT

from fsdlib.figures.page import Page
from fsdlib.pipeline.config.loading import read_yaml
from fsdlib.pipeline.job import run_job
from fsdlib.pipeline.plan.cache import load_plan
from fsdlib.pipeline.store.records import read_record

NAMES = sorted(path.stem for path in ROOT.glob("config/experiments/*.yaml"))


def collisions(figure):
    """Titles, axis labels and legends that leave the page or touch each other or another panel."""
    pieces = [*figure.legends]
    pieces += [t for a in figure.axes for t in (a._left_title, a.xaxis.label, a.yaxis.label)]
    boxes = [(piece, piece.get_window_extent()) for piece in [*pieces, *figure.axes]]
    boxes = [(piece, box) for piece, box in boxes if box.width and box.height]
    page = figure.bbox.padded(1)
    outside = [p for p, box in boxes if not all(page.contains(*c) for c in box.corners())]
    return outside + [(p, q) for (p, a), (q, b) in combinations(boxes, 2) if a.overlaps(b)]


@pytest.mark.parametrize("name", NAMES)
def test_an_experiment_runs_and_draws_cleanly(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, picture = [], Page.picture

    def inspected(page, suffix):
        content = picture(page, suffix)
        found.extend(collisions(page.figure) if suffix == "png" else [])
        return content

    monkeypatch.setattr(Page, "picture", inspected)
    settings = read_yaml(ROOT / "config/quick.yaml") | {"experiments": [name]}
    for stage, planned in load_plan(settings)["experiments"][name].items():
        run_job(name, planned["key"], "" if stage == "figure" else "0-1")
    assert found == []
    record = read_record(name)
    assert all(record["text"].values())
    assert record["checks"]
    assert all(check["why"] for check in record["checks"])
    assert len((tmp_path / f"figures/{name}.csv").read_text().splitlines()) > 2


def test_the_full_size_is_valid_and_has_ten_times_the_replicates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    default, full = (
        load_plan(s)["experiments"] for s in ({}, read_yaml(ROOT / "config/full.yaml"))
    )
    assert list(full) == NAMES
    for name in NAMES:
        assert full[name]["figure"]["replicates"] >= 10 * default[name]["figure"]["replicates"]
