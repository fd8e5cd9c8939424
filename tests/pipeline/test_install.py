"""Installed in a new environment, fsdlib does the main job in any folder."""

import os
import shutil
import subprocess
import sys

import pytest
from studies import BRIEF, ROOT, Study

pytestmark = pytest.mark.install


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("src", "workflow", "config"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--message=Test"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return folder


def installed(tmp_path, requirement):
    home = tmp_path / "new environment"
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    pip = [home / "bin/python", "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", requirement], check=True)
    study = Study(tmp_path / "empty folder")
    study.env = os.environ | {"PATH": f"{home / 'bin'}{os.pathsep}{os.defpath}", "PYTHONPATH": ""}
    return study


def test_from_a_wheel(repository, tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path]
    subprocess.run([*build, repository], check=True)
    study = installed(tmp_path, f"{next(tmp_path.glob('fsdlib-*.whl'))}[reports]")
    study.call("fsd", "run", "--cores", "8", "figures/gram_plateau.png")
    assert (study.folder / "figures/gram_plateau.png").read_bytes().startswith(b"\x89PNG")
    study.call("fsd", "check")

    # The same keys as in a checkout: where the code lies is no part of them.
    checkout = Study(tmp_path / "checkout")
    checkout.run("figures/gram_plateau.png")
    assert study.files().keys() == checkout.files().keys()

    study.set_experiment("brief", BRIEF | {"claim": "Plain words\n\n.. raw:: html\n\n  <blink>"})
    study.call("fsd", "run", "--cores", "2")
    study.call("fsd", "run", "--report", "report.html")
    report = (study.folder / "report.html").read_text(encoding="utf-8")
    assert "Plain words" in report
    assert "<blink>" not in report


def test_from_a_git_url(repository, tmp_path):
    study = installed(tmp_path, f"git+{repository.as_uri()}")
    study.call("fsd", "init", ".")
    study.call("snakemake", "--cores", "8")
    assert (study.folder / "figures/example.png").read_bytes().startswith(b"\x89PNG")
    study.call("fsd", "check")
