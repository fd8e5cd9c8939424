"""A message advises only options that exist where it is shown."""

import inspect
import re

import pytest
from commands import fsd_command
from typer.main import get_command

import fsdlib as fsd
from fsdlib.cli import app
from fsdlib.problems.table import table_problem

ROWS = "".join(f"{i},{i * i}\n" for i in range(1, 9))
BROKEN = {
    "a word in the first column": f"eigenvalue,signal\n{ROWS}oops,3\n",
    "a word in the second": f"eigenvalue,signal\n{ROWS}3,oops\n",
    "a gap": f"eigenvalue,signal\n{ROWS}3,\n4,5\n",
    "a ragged row": f"eigenvalue,signal\n{ROWS}3,4,5\n",
    "two decimal marks": "eigenvalue;signal\n1,5;2.5\n3,5;4.5\n5,5;1.5\n2,5;3.5\n",
    "no such header": "a,b,c\n1,2,3\n4,5,6\n",
}


@pytest.fixture(params=BROKEN)
def path(request, tmp_path):
    (path := tmp_path / "table.csv").write_text(BROKEN[request.param])
    return path


@pytest.mark.parametrize("memory", [[], ["--max-memory", "1e-9"]])
@pytest.mark.parametrize("words", ["analyze --target signal", "predict --n 9 --noise 1"])
def test_on_the_command_line(path, words, memory):
    command, *options = words.split()
    code, output = fsd_command(command, path, *options, *memory)
    known = {name for one in get_command(app).commands[command].params for name in one.opts}
    assert code == 1 and set(re.findall(r"--[a-z-]+", output)) <= known


@pytest.mark.parametrize("memory", [None, 1e-9])
@pytest.mark.parametrize(
    ("read", "keys"), [(table_problem, {"target": "signal"}), (fsd.read_covariance, {})]
)
def test_in_a_component(path, read, keys, memory):
    with pytest.raises(fsd.InputError) as refusal:
        read(str(path), max_memory=memory, **keys)
    advised = re.findall(r"(?:give|or|raise|with) \(?(\w+):", str(refusal.value))
    assert set(advised) <= inspect.signature(read).parameters.keys()


def test_dropping_every_column_is_not_blamed_on_the_header(tmp_path):
    (path := tmp_path / "one.csv").write_text("eigenvalue\n1\n2\n")
    output = fsd_command("predict", path, "--n", 9, "--noise", 1, "--drop", "eigenvalue")[1]
    assert "--drop leaves none" in output


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "sigma.csv").write_text("2,1\n1,2\n")
    assert fsd.read_covariance("~/sigma.csv").p == 2
