"""Installed in a new environment, fsdlib does the main job in any folder."""

import os
import shutil
import subprocess
import sys

import pytest
from studies import BRIEF, ROOT, SMALL, Study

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


def test_at_the_lowest_versions_that_it_declares(repository, tmp_path):
    home = tmp_path / "lowest"
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run([home / "bin/pip", "install", "--quiet", "uv"], check=True)
    lowest = ["pip", "install", "--quiet", "--resolution=lowest-direct", f"--python={home}"]
    # The project's own requirements are direct only where its file is read.
    subprocess.run(
        [home / "bin/uv", *lowest, "-r", "pyproject.toml", "."], cwd=repository, check=True
    )
    study = Study(tmp_path / "study")
    study.env = os.environ | {"PATH": f"{home / 'bin'}{os.pathsep}{os.defpath}", "PYTHONPATH": ""}
    assert study.call("snakemake", "--version").strip() == "9.14.0"
    study.call("fsd", "run", "--cores", "2", "--configfile", "config/quick.yaml")
    study.call("fsd", "init", ".")
    assert len(study.call("fsd", "run").splitlines()) < 10
    study.call("fsd", "check", "example")
    script = "import fsdlib; assert fsdlib.run_experiment('example').checks.passed.all()"
    study.call("python", "-c", script)

    before = study.contents()["figures/example.png"]
    study.write("mine.py", "def layer(canvas):\n    1 / 0")
    broken = "overrides={example: {figure.panels.0.layers.0: {use: 'mine:layer'}}}"
    assert len(study.call("fsd", "run", "--config", broken, fails=True).splitlines()) < 10
    assert study.contents()["figures/example.png"] == before


@pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not installed")
def test_jobs_in_a_conda_environment(tmp_path):
    conda = tmp_path / "conda"
    create = ["micromamba", "create", "--yes", "--quiet", "--channel=conda-forge"]
    subprocess.run([*create, f"--prefix={conda}", "conda"], check=True)
    study = Study(tmp_path / "study", e=SMALL | {"bounds": [SMALL["bounds"], "mine:where"]})
    study.write("mine.py", "import sys\ndef where(n):\n    return {'home': sys.prefix}")
    study.env["PATH"] += f"{os.pathsep}{conda / 'bin'}"
    study.env["CONDA_CHANNELS"] = "conda-forge"
    study.run("--sdm", "conda", "--config", "experiments=e,real_data", "size=quick")
    assert all(".snakemake/conda" in home for home in study.values("home"))
    assert (study.folder / "figures/real_data.png").read_bytes().startswith(b"\x89PNG")
