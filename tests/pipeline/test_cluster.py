"""Both profiles on a real Slurm. `.ci/with-slurm` starts one."""

import pytest
from studies import BRIEF, SMALL, Study

pytestmark = pytest.mark.slurm

# The test cluster has no accounting database, and nobody else to spare.
PROFILES = {
    "slurm": [
        "--slurm-status-command=squeue",
        "--slurm-no-account",
        "--slurm-init-seconds-before-status-checks=2",
        "--seconds-between-status-checks=2",
    ],
    "generic": ["--seconds-between-status-checks=2"],
}
EXPERIMENTS = {"small": SMALL | {"block": 1}}
CONFIG = ("--config", "experiments=small,gram_plateau", "size=quick", "seed=3")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("local"), **EXPERIMENTS)
    study.run(*CONFIG)
    return study


@pytest.mark.parametrize("profile", PROFILES)
def test_a_cluster_gives_the_same_bytes_as_a_local_run(profile, local, tmp_path):
    study = Study(tmp_path, **EXPERIMENTS)
    before = study.call("squeue", "--noheader", "--states=all").count("\n")
    study.fsd("run", "--profile", profile, *PROFILES[profile], *CONFIG)
    assert study.contents() == local.contents()
    submissions = study.call("squeue", "--noheader", "--states=all").count("\n") - before
    assert submissions == 5  # three blocks, each with its stages grouped, and two figures


@pytest.mark.parametrize("profile", PROFILES)
def test_a_failing_job_is_reported_with_its_log(profile, tmp_path):
    study = Study(tmp_path, brief=BRIEF | {"decomposition": "mine:fails"})
    study.write("mine.py", "def fails(X):\n    raise RuntimeError('out of ' + 'luck')\n")
    options = ("--profile", profile, "--retries=0", *PROFILES[profile])
    output = study.fsd("run", *options, fails=True)
    assert "logs/brief/decomposition-" in output
    assert "RuntimeError: out of luck" in output
