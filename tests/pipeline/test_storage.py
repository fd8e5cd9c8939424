import json

import numpy as np
import pytest
import xarray as xr
from fsdlib.pipeline.execute.stacking import stack, unstack
from studies import SMALL, Study

import fsdlib as fsd
from fsdlib.errors import ArtifactError, FsdError
from fsdlib.pipeline.job import run_job
from fsdlib.pipeline.plan.cache import load_plan
from fsdlib.pipeline.store.artifacts import load_artifact, write_artifact


def test_the_config_comes_back_equal(tmp_path):
    config = {"a": ["ridge"], "b": [], "c": None, "d": True, "e": {"f": 1}, "seed": 2**100}
    write_artifact(xr.Dataset(), tmp_path / "a.nc", config)
    assert json.loads(load_artifact(tmp_path / "a.nc").attrs["config"]) == config


def test_a_newer_format_is_refused_by_name(tmp_path):
    xr.Dataset(attrs={"fsdlib_format": 99}).to_netcdf(tmp_path / "new.nc")
    with pytest.raises(ArtifactError, match=r"new\.nc has format 99"):
        load_artifact(tmp_path / "new.nc")


def test_cells_of_different_shapes_survive_storage(tmp_path):
    def part(t, p):
        values = np.random.default_rng(p).standard_normal((len(t), p))
        return xr.Dataset({"coef": (("t", "j"), values)}, {"t": t, "j": np.arange(p)})

    cells = [
        ({"replicate": 0, "shape": "narrow"}, part([1.0, np.inf], 2)),
        ({"replicate": 0, "shape": "wide"}, part([0.5], 9000)),
    ]
    write_artifact(stack(cells, range(1)), tmp_path / "a.nc", {})
    for labels, original in cells:
        cell = unstack(load_artifact(tmp_path / "a.nc"), labels)
        xr.testing.assert_equal(cell.reset_coords(drop=True), original)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run every job of one experiment in this process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(config):
        Study(tmp_path, small=config)
        for stage, planned in load_plan({})["experiments"]["small"].items():
            run_job("small", planned["key"], "" if stage == "figure" else "0-1")

    return run


def test_artifacts_describe_themselves_and_the_library_reproduces_them(run):
    run(SMALL)
    stages = {
        s: fsd.open_results("small", s) for s in ("problem", "fit", "decomposition", "bounds")
    }
    for stored in stages.values():
        assert set(stored.dims) <= set(stored.coords)
        assert all(variable.attrs["long_name"] for variable in stored.variables.values())
        assert stored.attrs.keys() == {"fsdlib_format", "config", "versions"}
    j = np.arange(1.0, 26)
    problem = fsd.LinearProblem(j**-2, j**-0.5, 0.5)
    X, y = problem.sample(30, int(stages["problem"].seed.sel(n=30, replicate=1)))
    coef = fsd.spectral_path(X, y, "gradient_flow", t=[2, 10])
    cell = {"n": 30, "replicate": 1, "filter": "gradient_flow"}
    np.testing.assert_allclose(stages["fit"].coef.sel(cell), coef)
    parts = fsd.decompose(problem, coef, k=[0, 4])
    np.testing.assert_allclose(stages["decomposition"].risk.sel(cell), parts.risk)


def test_a_component_that_reseeds_numpy_changes_no_data(run, tmp_path):
    run(SMALL)
    before = fsd.open_results("small", "decomposition").risk
    (tmp_path / "reseeding.py").write_text(
        "import numpy\ndef fit(X):\n    numpy.random.seed(1)\n    return {'total': X.sum()}\n"
    )
    run(SMALL | {"fit": ["reseeding:fit", SMALL["fit"]]})
    xr.testing.assert_equal(fsd.open_results("small", "decomposition").risk, before)


def test_a_draw_that_differs_from_the_recorded_one_is_refused(run, monkeypatch):
    run(SMALL)
    monkeypatch.setattr(np.random, "default_rng", lambda s: np.random.Generator(np.random.SFC64(s)))
    with pytest.raises(FsdError, match="this draw differs from the one recorded"):
        run_job("small", load_plan({})["experiments"]["small"]["fit"]["key"], "0-1")


def test_config_text_stays_text_in_the_gallery_and_the_tables(run, tmp_path):
    attack = "=1+1 <script>alert(1)</script> `touch x`"
    run(
        SMALL
        | {"title": attack, "claim": attack, "checks": [SMALL["checks"][0] | {"name": attack}]}
    )
    run_job("gallery", load_plan({})["gallery"])
    page = (tmp_path / "figures/index.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert f"small,'{attack}," in (tmp_path / "figures/checks.csv").read_text()
