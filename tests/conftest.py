import os

import pytest
from hypothesis import settings

# Test workers fill the cores already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """An empty study, whose experiments run in this process."""
    from studies import Lab

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield (lab := Lab(tmp_path))
    lab.forget_modules()
