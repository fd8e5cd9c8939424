import pytest

from fsdlib.figures.reports.page import Picture


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of the time of a small report."""
    monkeypatch.setattr(Picture, "address", lambda self: "")
