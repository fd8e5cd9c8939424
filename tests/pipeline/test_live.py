"""`run_experiment` gives the workflow's numbers in this process, and writes nothing."""

import io
import sys
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from studies import SMALL

import fsdlib as fsd
from fsdlib.core import progress
from fsdlib.errors import ConfigError, FsdError, InputError
from fsdlib.problems.spectra import power_law

BARE = {"replicates": 3, "problem": SMALL["problem"] | {"n": 40}}


@pytest.mark.slow
def test_it_matches_the_workflow_to_the_last_bit_and_the_last_pixel(lab):
    lab.set_experiment(
        "e",
        SMALL
        | {
            "problem": SMALL["problem"] | {"spectrum": {"use": "power_law", "p": 700, "alpha": 1}},
            "sweep": {"problem.n": [300]},
        },
    )
    lab.write("config/config.yaml", "{seed: 4, overrides: {e: {replicates: 3}}}")
    before = set(lab.folder.rglob("*"))
    result = fsd.run_experiment("e")
    result.plot().savefig(picture := io.BytesIO())
    assert set(lab.folder.rglob("*")) == before

    lab.run()
    assert list(result) == ["problem", "fit", "decomposition", "bounds"]
    for stage, dataset in result.items():
        xr.testing.assert_identical(dataset, lab.open(stage))
    pd.testing.assert_frame_equal(
        result.checks, pd.read_csv("figures/checks.csv"), check_dtype=False
    )
    assert picture.getvalue() == (lab.folder / "figures/e.png").read_bytes()


def test_a_name_a_path_and_a_dict_are_one_experiment(lab):
    lab.set_experiment("e", SMALL)
    first, *others = (
        fsd.run_experiment(one, seed=2)["fit"]
        for one in (
            "e",
            "config/experiments/e.yaml",
            lab.folder / "config/experiments/e.yaml",
            SMALL,
        )
    )
    assert all(other.identical(first) for other in others)
    assert not first.coef.equals(fsd.run_experiment("e")["fit"].coef)


def test_a_file_elsewhere_does_not_take_the_overrides_of_its_namesake(lab):
    lab.set_experiment("e", SMALL)
    lab.write("other/e.yaml", (lab.folder / "config/experiments/e.yaml").read_text())
    lab.write("config/config.yaml", "overrides: {e: {replicates: 3}}")
    paths = ("config/experiments/e.yaml", "other/e.yaml")
    assert [fsd.run_experiment(path)["fit"].sizes["replicate"] for path in paths] == [3, 2]


def test_functions_and_arrays_stand_where_names_and_lists_do(lab):
    def shrunk(factor):
        return lambda X, y: factor * np.linalg.lstsq(X, y)[0]

    def least_squares(X, y):
        return np.linalg.lstsq(X, y)[0]

    spectrum = {"use": power_law, "p": np.int64(25), "alpha": 2}
    config = BARE | {
        "fit": [
            least_squares,
            {"use": shrunk(0), "prefix": "none"},
            {"use": shrunk(0.5), "prefix": "half"},
        ],
        "decomposition": {"use": "dimension", "k": 2},
        "sweep": {"problem.n": np.arange(40, 60, 10)},
    }
    result = fsd.run_experiment(config, overrides={"problem.spectrum": spectrum})
    fit = result["fit"]
    np.testing.assert_allclose(fit.half_coef, fit.coef / 2)
    assert (fit.none_coef == 0).all() and fit.n.values.tolist() == [40, 50]
    assert result["problem"].seed.equals(fsd.run_experiment(config)["problem"].seed)
    np.testing.assert_allclose(
        result.quantity("half_risk"), result["decomposition"].half_risk.mean("replicate")
    )


def test_a_function_that_is_defined_anew_is_the_one_that_runs(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
    namespace = vars(notebook)
    for value in (1, 2):
        exec(f"def bound(n):\n    return {{'x': {value}}}", namespace)
        assert fsd.run_experiment(BARE | {"bounds": namespace["bound"]})["bounds"].x == value


def test_it_displays_as_text_and_as_a_page_and_text_stays_text(lab):
    result = fsd.run_experiment(SMALL | {"title": "<script>"}, overrides={"checks.0.high": 0})
    page = result._repr_html_()
    assert "&lt;script&gt;" in page and "data:image/png" in page and "failed" in page
    assert "FAILED" in repr(result) and "checks.0.high = 0" in repr(result)
    assert result.plot()._repr_png_()[0].startswith(b"\x89PNG")
    assert "fit" in result and "fits" not in result


def test_only_long_work_shows_progress(lab, monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    fsd.run_experiment(BARE, progress=False)  # so that no import counts as work
    fsd.run_experiment(BARE)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    fsd.run_experiment(BARE)
    assert "0/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        ("spectral_rat", {}, "did you mean 'spectral_rate'"),
        ("nowhere.yaml", {}, "nowhere.yaml: it cannot be read"),
        (3, {}, "a name, a path or a dict"),
        (BARE, {"overrides": {"problem.nois_std": 1}}, "did you mean 'noise_std'"),
        (BARE, {"overrides": ["problem.n"]}, "overrides must be a dict"),
        (BARE, {"size": "small"}, "size"),
        (BARE, {"replicates": 0}, "replicates"),
        (BARE | {"fit": object()}, {}, "fit: .* not a object"),
        (
            BARE | {"fit": "min_norm"},
            {"overrides": {"problem.n": 10**5, "problem.spectrum.p": 10**6}},
            "MB of memory|limit",
        ),
    ],
)
def test_a_mistake_is_named(lab, experiment, options, message):
    with pytest.raises((InputError, ConfigError), match=message):
        fsd.run_experiment(experiment, **options)


def test_an_error_in_a_function_names_its_draw_and_keeps_its_traceback(lab):
    with pytest.raises(FsdError, match="at replicate = 0: ZeroDivisionError") as caught:
        fsd.run_experiment(BARE | {"fit": lambda X: 1 / 0})
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(InputError, match="no figure"):
        fsd.run_experiment(BARE).plot()
