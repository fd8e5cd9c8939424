import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_predict
from typer.testing import CliRunner

from fsdlib.analysis.table.compute import study_table
from fsdlib.analysis.table.learning_curves import learning_curves
from fsdlib.cli import app
from fsdlib.figures.reports.page import Picture
from fsdlib.learners.api import MaxMarginClassifier, SpectralRegressor
from fsdlib.learners.cross_validation import shuffled_splits
from fsdlib.learners.similarity import Similarity
from fsdlib.learners.training import Preprocessing, Training
from fsdlib.problems.linear import LinearProblem
from fsdlib.problems.table import Pool
from fsdlib.tables.table import Table

EXAMPLES = Path(__file__).parents[2] / "examples"


def fsd(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, result.output


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of the time of a small report."""
    monkeypatch.setattr(Picture, "address", lambda self: "")


def sample(n, p, noise=0.5):
    j = np.arange(1.0, p + 1)
    return LinearProblem(1 / j, 1.0 * (j <= 3), noise).sample(n, 0)


def study(X, y, model=None, filters=("ridge",), classes=None):
    table = Table(X, y, [f"x{j}" for j in range(X.shape[1])], "y", classes, [])
    return study_table(table, model or Preprocessing(), filters, 5, 0)


def test_the_example_table_against_refitting(tmp_path):
    code, text = fsd("analyze", EXAMPLES / "spectra.csv", "--target", "Protein", "--out", tmp_path)
    summary, frame = summary_in(tmp_path), pd.read_csv(EXAMPLES / "spectra.csv")
    assert (code, summary["n_rows"], summary["n_features"]) == (0, 120, 200)
    y, splits = frame.pop("protein"), shuffled_splits(120, 10)

    def losses(filter, t):
        return (cross_val_predict(SpectralRegressor(filter, t), frame, y, cv=splits) - y) ** 2

    best = summary["best"]
    winner = losses(best["filter"], best["t"])
    assert_allclose([best["cv_risk"], best["cv_risk_se"]], [winner.mean(), winner.sem()])
    paired, end = losses("ridge", np.inf) - winner, summary["interpolation"]
    assert_allclose([end["difference"], end["difference_se"]], [paired.mean(), paired.sem()])
    assert "Interpolating gives" in text

    written = pd.read_csv(tmp_path / "coefficients.csv")["coefficient"]
    fit = SpectralRegressor(best["filter"], best["t"]).fit(frame, y)
    assert_allclose(written, [fit.intercept_, *fit.coef_], rtol=1e-7)
    result = xr.load_dataset(tmp_path / "result.nc")
    assert float(result["cv_risk"].min()) == pytest.approx(best["cv_risk"])
    assert all("long_name" in one.attrs for one in result.variables.values())
    assert set(result.dims) <= set(result.coords)
    page = (tmp_path / "report.html").read_text()
    assert page.count("src=") == page.count('src="data:image/png') == 6
    assert "treated as the population" in page


def test_names_stay_text_and_nothing_is_overwritten_unasked(tmp_path, undrawn):
    X, y = sample(20, 2)
    tag = "<script>alert(1)</script>"
    frame = pd.DataFrame({"=1+1": X[:, 0], "x": X[:, 1], "<img src=x>": 1, tag: y})
    frame.to_csv(tmp_path / "in.csv", index=False)
    command = ["analyze", tmp_path / "in.csv", "--target", tag, "--out", out := tmp_path / "out"]
    assert fsd(*command)[0] == 0
    page = (out / "report.html").read_text()
    assert "<script" not in page and "<img src=x" not in page and "&lt;script&gt;" in page
    assert list(csv.reader((out / "coefficients.csv").read_text().splitlines()))[2][0] == "'=1+1"

    (out / "report.html").write_text("mine")
    code, text = fsd(*command)
    assert (code, (out / "report.html").read_text()) == (1, "mine")
    assert "--overwrite" in text
    assert fsd(*command, "--overwrite")[0] == 0
    assert (out / "report.html").read_text() == page


@pytest.mark.parametrize("shape", [(40, 6), (20, 50)])
def test_constant_and_repeated_columns_are_harmless(shape):
    X, y = sample(*shape)
    plain = study(X, y)
    padded = study(np.column_stack([X, X, np.full(len(X), 0.1)]), y)
    for name in ("best_cv_risk", "interpolation_cv_risk", "target_energy", "unseen_risk"):
        assert_allclose(padded[name], plain[name], rtol=1e-7)


def test_a_kernel_finds_what_no_line_can():
    X = sample(100, 2)[0]
    y = np.cos(2 * X[:, 0])
    linear, curved = study(X, y), study(X, y, Preprocessing(kernel=Similarity("rbf")))
    assert curved["best_cv_risk"] < linear["best_cv_risk"] / 10


@pytest.mark.filterwarnings("ignore:the classes cannot be separated")
@pytest.mark.parametrize(("p", "scale"), [(3, False), (90, False), (90, True)])
def test_two_classes_get_the_margin_classifier(p, scale):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = sample(60, p, noise=1)
    y = 3.0 + (y > 0.5)
    result = study(X, y, Preprocessing(scale=scale), classes=("3", "4"))
    assert result["separable"] == (p > 60)
    regression = SpectralRegressor(t=result["best_t"].item(), scale=scale)
    margin = make_pipeline(StandardScaler(with_std=scale), MaxMarginClassifier())
    for name, estimator in (("regression_error", regression), ("margin_error", margin)):
        guess = cross_val_predict(estimator, X, y, cv=shuffled_splits(60, 5))
        assert result[name] == pytest.approx(np.mean((guess > 3.5) != (y > 3.5)))


def test_learning_curves_of_a_gaussian_table_follow_the_prediction():
    X, y = sample(500, 30)
    whole = Training(X, y[:, None], Preprocessing())
    pool = Pool(whole.directions, whole.factors.eigenvalues, y)
    curves = learning_curves(pool, np.array([3, 10, 30, 100, np.inf]), 0)
    first = curves.isel(n=0, replicate=0)
    repeated = pool.sample(int(first["n"]), [0, 1])
    assert len(set(repeated[1])) < first["n"]
    fit = SpectralRegressor(t=float(first["curve_t"]), fit_intercept=False).fit(*repeated)
    excess = np.mean((fit.predict(pool.X) - pool.y) ** 2) - pool.noise_std**2
    assert first["table_risk"] == pytest.approx(excess)
    curves = curves.mean("replicate")
    assert_allclose(
        curves["table_estimation_risk"] + curves["table_free_risk"], curves["table_risk"]
    )
    assert_allclose(curves["table_risk"], curves["predicted_risk"], rtol=0.25)
    assert_allclose(curves["table_free_risk"], curves["predicted_free_risk"], rtol=0.25, atol=1e-12)
    assert_allclose(curves["unseen_risk"], curves["table_risk"] + pool.noise_std**2, rtol=0.1)


@pytest.mark.parametrize("kind", ["four rows", "exact", "pure noise", "one rare label"])
def test_awkward_tables_still_get_a_report(tmp_path, kind):
    X, y = sample(4 if kind == "four rows" else 30, 1)
    y = {"exact": 2 * X[:, 0], "pure noise": y - X[:, 0], "one rare label": y == y.max()}.get(
        kind, y
    )
    np.savez(tmp_path / "in.npz", X=X, y=y)
    code, text = fsd("analyze", tmp_path / "in.npz", "--target", "y", "--out", tmp_path)
    assert code == 0 and "nan" not in text
    assert ("no method clearly learns" in text) == (kind != "exact") or kind == "four rows"


def test_the_example_spectrum(tmp_path):
    options = ["--n", 200, "--noise", 0.5, "--target-risk", 0.002, "--out", tmp_path]
    code, text = fsd("predict", EXAMPLES / "eigenvalues.csv", *options)
    summary = summary_in(tmp_path)
    assert (code, summary["best"]["k"], summary["interpolation"]["trend"]) == (0, 5, "benign")
    # Five directions are estimated, at the price of about noise^2/n each.
    assert summary["best"]["n_for_target"] == pytest.approx(0.25 * 5 / 0.002, rel=0.1)
    assert "hypotheses hold" in text
    result = xr.load_dataset(tmp_path / "result.nc")
    assert all("long_name" in one.attrs for one in result.variables.values())
    assert (tmp_path / "report.html").read_text().count('src="data:image/png') == 6


def test_an_isotropic_spectrum_against_its_closed_forms(tmp_path, undrawn):
    (path := tmp_path / "flat.csv").write_text("eigenvalue,multiplicity\n4,300\n4,100\n")
    options = ["--n", 100, "--noise", 0.5, "--signal-energy", 2, "--out", tmp_path]
    text, summary = fsd("predict", path, *options)[1], summary_in(tmp_path)
    assert "No signal was given, so one is assumed" in text
    assert summary["interpolation"]["risk"] == pytest.approx(2 * (1 - 1 / 4) + 0.25 / 3)
    # The best penalty on the summed loss is p noise^2 / |beta|^2.
    assert summary["best"]["filter"] == "ridge"
    assert 100 / summary["best"]["t"] == pytest.approx(400 * 0.25 / (2 / 4), rel=0.02)


def test_order_does_not_matter_and_a_short_list_is_flagged(tmp_path):
    j, texts = np.arange(1.0, 201), []
    frame = pd.DataFrame({"eigenvalue": j**-2, "signal": 1 / j})
    for rows in (frame, frame.sample(frac=1, random_state=0)):
        rows.to_csv(path := tmp_path / "s.csv", index=False)
        texts.append(fsd("predict", path, "--n", 100, "--noise", 1, "--filter", "ridge")[1])
    assert texts[0] == texts[1]
    assert "It matters where the list ends" in texts[0]


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("eigenvalue,count,beta\n2,5,3\n", ["--n", 50, "--noise", 1], "with variance 90."),
        ("1\n", ["--n", 2, "--noise", 1], "too few directions"),
        ("1\n0.5\n0.1\n0\n", ["--n", 50, "--noise", 0], "excess risk of 0 "),
        ("eigenvalue,signal\n1,0\n0.5,0\n", ["--n", 50, "--noise", 1], "k* = 0"),
        ("1\n0.5\n0.2\n0.1\n", ["--n", 4, "--noise", 1], "as for a sample covariance"),
    ],
)
def test_awkward_spectra_still_get_a_report(tmp_path, text, options, said):
    (path := tmp_path / "s.txt").write_text(text)
    code, text = fsd("predict", path, *options, "--out", tmp_path, "--filter", "ridge")
    assert code == 0 and said in text and "nan" not in text
