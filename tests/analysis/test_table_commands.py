"""`fsd analyze` and `fsd apply`, from files to files."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from commands import EXAMPLES, fsd_command, summary_in
from numpy.testing import assert_allclose

import fsdlib as fsd
from fsdlib.figures.reports.table import tuning

QUICK = ["--filter", "ridge", "--folds", 3]


def plots(n=45):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"plot_id": np.arange(n) + 100, "soil": np.resize(["clay", "sand"], n)})
    frame[["rain", "sun"]] = rng.normal(size=(n, 2)) * [100, 1]
    return frame.assign(y=frame["rain"] / 100 + (frame["soil"] == "clay") + rng.normal(size=n) / 4)


def analysed(folder, frame, *options):
    frame.to_csv(folder / "in.csv", index=False)
    code, text = fsd_command(
        "analyze", folder / "in.csv", "--target", "y", "--out", folder, *options
    )
    assert code == 0, text
    return text


def applied(folder, frame, *options):
    frame.to_csv(folder / "new.csv", index=False)
    return fsd_command("apply", folder, folder / "new.csv", "--out", folder / "p.csv", *options)


def test_the_example(tmp_path):
    options = ["--target", "Protein", "--out", tmp_path, "--target-rmse", 0.66]
    code, text = fsd_command("analyze", EXAMPLES / "spectra.csv", *options)
    summary, frame = summary_in(tmp_path), pd.read_csv(EXAMPLES / "spectra.csv")
    assert (code, summary["n_rows"], summary["n_features"]) == (0, 120, 200)
    assert summary == fsd.analyze(frame, target="protein", target_rmse=0.66).summary
    result = xr.load_dataset(tmp_path / "result.nc")
    losses = ((result["predicted"] - frame["protein"].to_numpy()) ** 2).to_pandas()
    assert_allclose(
        [summary["best"]["cv_risk"], summary["best"]["cv_risk_se"]], [losses.mean(), losses.sem()]
    )
    assert f"{losses.mean() ** 0.5:.3f}" in text
    assert_allclose(
        summary["forecast"]["error"], losses.mean() * np.array(summary["forecast"]["ratio"])
    )
    assert f"needs about {summary['forecast']['rows_needed']:.0f} rows" in text
    assert all("long_name" in one.attrs for one in result.variables.values())
    assert set(result.dims) <= set(result.coords)
    page = (tmp_path / "report.html").read_text()
    assert (
        page.count('src="data:image/png') == page.count("<figcaption>") == page.count("src=") == 6
    )
    for picture in tuning(result):
        assert np.isfinite(picture.data["setting"] + picture.data["error"]).any("step").all()

    new = EXAMPLES / "new_spectra.csv"
    assert fsd_command("apply", tmp_path, new, "--out", tmp_path / "p.csv")[0] == 0
    intercept, *coef = pd.read_csv(tmp_path / "coefficients.csv")["coefficient"]
    expected = pd.read_csv(new) @ coef + intercept
    assert_allclose(pd.read_csv(tmp_path / "p.csv")["prediction"], expected)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "laplacian", "polynomial"])
@pytest.mark.parametrize("classes", [False, True])
def test_a_stored_model_predicts_by_name(tmp_path, undrawn, kernel, classes):
    frame = plots(90).assign(constant=1)
    if classes:
        frame["y"] = pd.qcut(frame["y"], 3, ["low", "fair", "high"]).astype(str)
    train, new = frame[:60], frame[60:]
    analysed(tmp_path, train, "--kernel", kernel, *QUICK)
    shuffled = (
        new.drop(columns="y").iloc[:, ::-1].rename(columns={"rain": " Rain"}).assign(extra="a")
    )
    assert applied(tmp_path, shuffled)[0] == 0
    written = pd.read_csv(tmp_path / "p.csv")
    assert written["row"].tolist() == list(range(2, 32))
    guess, truth = written["prediction"].to_numpy(), new["y"].to_numpy()
    assert np.mean(guess != truth) < 0.35 if classes else np.var(guess - truth) < truth.var() / 4


@pytest.mark.parametrize(
    ("change", "message", "remedy"),
    [
        (lambda new: new.drop(columns="sun"), "missing here: sun", None),
        (lambda new: pd.concat([new, new["sun"]], axis=1), "several columns are named sun", None),
        (lambda new: new.assign(sun="lots"), "row 2, column 'sun' holds the text 'lots'", None),
        (
            lambda new: new.assign(soil="peat"),
            "'peat', a category that the model never saw",
            "--unseen=average",
        ),
        (
            lambda new: new.assign(rain=np.nan),
            "row 2, column 'rain' is missing",
            "--missing=impute",
        ),
    ],
)
def test_new_rows_that_do_not_fit(tmp_path, undrawn, change, message, remedy):
    analysed(tmp_path, plots(), *QUICK)
    code, text = applied(tmp_path, change(plots()[:4]))
    assert code == 1 and message in text and not (tmp_path / "p.csv").exists()
    if remedy:
        assert applied(tmp_path, change(plots()[:4]), remedy)[0] == 0
        assert pd.read_csv(tmp_path / "p.csv")["prediction"].between(-2, 3).tolist() == [True] * 4


def test_new_rows_inherit_what_missing_means(tmp_path, undrawn):
    frame = plots()
    frame.loc[::5, "rain"] = -999
    analysed(tmp_path, frame, "--na", "-999", "--missing", "impute", *QUICK)
    mean = frame["rain"][frame["rain"] != -999].mean()
    assert applied(tmp_path, frame.iloc[[0, 0]].assign(rain=[-999, mean]))[0] == 0
    assert_allclose(*pd.read_csv(tmp_path / "p.csv")["prediction"])


def test_apply_replaces_nothing_unasked(tmp_path, undrawn):
    assert "there is no" in applied(tmp_path, plots())[1]
    analysed(tmp_path, plots(), *QUICK)
    (tmp_path / "p.csv").write_text("mine")
    assert "--overwrite" in applied(tmp_path, plots())[1]
    assert (tmp_path / "p.csv").read_text() == "mine"
    onto_input = ["apply", tmp_path, tmp_path / "new.csv", "--out", tmp_path / "new.csv"]
    assert "would replace the input" in fsd_command(*onto_input, "--overwrite")[1]
    (tmp_path / "result.nc").replace(tmp_path / "model.nc")
    assert "is not a model" in applied(tmp_path, plots(), "--overwrite")[1]


def test_names_stay_text_and_nothing_is_overwritten_unasked(tmp_path, undrawn):
    frame = plots().rename(columns={"rain": "=1+1", "sun": "<img src=x>"})
    frame["y"] = np.where(frame["y"] > 0.5, "=A1", "<script>")
    analysed(tmp_path, frame.assign(leak=frame["y"]), *QUICK)
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and "<img src=x" not in page and "&lt;script&gt;" in page
    assert page.index("may have leaked") < page.index("Expect the wrong")
    written = pd.read_csv(tmp_path / "coefficients.csv")
    assert (written["feature"][1], written.columns[2]) == ("'=1+1", "'=A1")

    (tmp_path / "report.html").write_text("mine")
    command = ["analyze", tmp_path / "in.csv", "--target", "y", "--out", tmp_path, *QUICK]
    code, text = fsd_command(*command)
    assert (code, (tmp_path / "report.html").read_text()) == (1, "mine") and "--overwrite" in text
    assert fsd_command(*command, "--overwrite")[0] == 0
    assert (tmp_path / "report.html").read_text() == page


@pytest.mark.parametrize(
    "kind", ["four rows", "exact", "pure noise", "one rare label", "only words"]
)
def test_awkward_tables_still_get_a_report(tmp_path, kind):
    frame = plots()
    frame = {
        "four rows": frame[:4],
        "exact": frame.assign(y=frame["rain"] * 1e-9 + frame["sun"] * 1e-7),
        "pure noise": frame[["sun", "y"]],
        "one rare label": frame.assign(y=frame["y"] == frame["y"].max()),
        "only words": frame[["soil"]].assign(y=np.resize(["a", "b", "c"], 45)),
    }[kind]
    text = analysed(tmp_path, frame, "--folds", 3)
    assert "nan" not in text and summary_in(tmp_path)["n_rows"] == len(frame)
    assert ("No method clearly learns" in text) == (kind != "exact") or kind == "four rows"
