"""Reference values, each computed by two routes that share no code with fsdlib."""

import json
from pathlib import Path

import numpy as np

import fsdlib as fsd

FOLDER = Path(__file__).parent / "reference"
SPECTRAL = json.loads((FOLDER / "spectral.json").read_text())
CONVEX = json.loads((FOLDER / "convex.json").read_text())["cases"]
INTERPOLANTS = {
    case["name"]: case for case in json.loads((FOLDER / "interpolants.json").read_text())["cases"]
}


def reference_problem(case):
    """The problem that a case of SPECTRAL names."""
    if case["problem"] == "plateau":
        head = np.arange(500) < 5
        return fsd.LinearProblem(np.where(head, 1, 0.01), head * 1.0, case["sigma_xi"])
    j = np.arange(1.0, 201)
    scale = 0.1 if "divided by 10" in case["problem"] else 1
    return fsd.LinearProblem(scale * j**-2, 1 / j, case["sigma_xi"])
