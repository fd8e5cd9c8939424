"""Running `fsd` in this process."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fsdlib.cli import app

EXAMPLES = Path(__file__).parents[1] / "examples"


def fsd_command(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, result.output


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)
