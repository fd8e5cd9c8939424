"""Kills, damaged files, full disks and rival runs lose nothing and are never read as data."""

import contextlib
import os
import resource
import signal
import sys
import time

import pytest
from studies import BRIEF, SMALL, Study

import fsdlib as fsd
from fsdlib.errors import ArtifactError

RUN = (sys.executable, "-P", "-m", "fsdlib.cli", "run", "--cores", "2")
WAITS = """
import pathlib, time

def waits(X):
    pathlib.Path("started").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.02)
    return {"total": X.sum()}
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("finished"), small=SMALL)
    study.run()
    return study


def wait_for(process, folder, pattern):
    deadline = time.monotonic() + 600
    while not any(folder.glob(pattern)):
        assert process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_run_killed_at_any_moment_finishes_with_the_same_bytes(finished, tmp_path):
    study = Study(tmp_path, small=SMALL)
    for moment in (
        ".snakemake/fsdlib/requests/*",
        "logs/small/problem-*",
        "data/small/fit/*/*",
        "logs/small/bounds-*",
        "figures/*small.png*",
    ):
        process = study.start(*RUN, start_new_session=True)
        wait_for(process, study.folder, moment)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    study.write("data/small/.0-1.nc.00000000.partial", "half")
    study.run()
    assert study.contents() == finished.contents()


def test_a_truncated_or_deleted_artifact_is_named_and_made_again(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    fit, bounds = (next(study.folder.glob(f"data/small/{s}/*/*.nc")) for s in ("fit", "bounds"))
    os.truncate(fit, 3000)
    bounds.unlink()
    (study.folder / "figures/small.pdf").unlink()
    with pytest.raises(ArtifactError, match=r"fit/.*0-1\.nc is damaged"):
        fsd.open_results("small", "fit", folder=study.folder)
    with pytest.raises(ArtifactError, match=r"bounds/.*0-1\.nc is missing"):
        fsd.open_results("small", "bounds", folder=study.folder)
    assert "0-1.nc is truncated" in study.run()
    assert study.contents() == finished.contents()


def test_a_write_that_fails_is_named_and_damages_nothing(finished, tmp_path):
    # A limit on file size fails a write half-way, as a full disk does, and needs no mount.
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    study = finished.copy(tmp_path / "copy")
    wide = "overrides={small: {problem.spectrum.p: 6000}}"
    output = study.run("--config", wide, fails=True, preexec_fn=limit)
    assert "error: cannot write data/small/" in output
    assert "File too large" in output
    changed = {name for name, _ in finished.contents().items() - study.contents().items()}
    assert changed == {"figures/index.html", "figures/checks.csv", "data/gallery.json"}
    assert not list(study.folder.glob("data/**/*.partial"))
    study.run("--config", wide)


def test_a_second_run_is_refused_and_so_is_an_edit_in_mid_run(tmp_path):
    study = Study(tmp_path, brief=BRIEF | {"decomposition": "mine:waits"})
    study.write("mine.py", WAITS)
    first = study.start(*RUN)
    try:
        wait_for(first, study.folder, "started")
        for command in (("run", "--cores", "1"), ("prune", "--yes")):
            assert "another run is working in this folder" in study.fsd(*command, fails=True)
        study.edit("mine.py", "X.sum()", "2 * X.sum()")
    finally:
        study.write("go", "")
        output = first.communicate()[0]
    assert first.returncode != 0
    assert "mine.py changed during the run" in output
    assert not list(study.folder.glob("data/brief/decomposition/*/*"))
    study.run()


def test_a_job_that_cannot_fit_in_memory_is_refused_before_any_starts(tmp_path):
    problem = BRIEF["problem"] | {"n": 5000, "spectrum": {"use": "isotropic", "p": 50_000}}
    study = Study(tmp_path, brief=BRIEF, huge=BRIEF | {"problem": problem})
    output = study.run("--config", "max_memory_mb=2000", fails=True)
    assert "huge: a problem job needs about" in output
    assert "the limit is 2,000 MB" in output
    assert study.files() == {}
