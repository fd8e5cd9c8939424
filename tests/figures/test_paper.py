"""A figure goes into a paper as it is, and its numbers say what it says."""

import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from pictures import collisions, crowded_ticks, shown_ticks
from studies import SMALL

import fsdlib as fsd
from fsdlib.errors import FsdError
from fsdlib.pipeline.store.digests import file_digest
from fsdlib.pipeline.store.records import is_published

LONG = r"A title that runs on and on, with $\|\Sigma^{1/2}(\hat\beta - \beta^*)\|_2^2$ in it"
PANEL = SMALL["figure"]["panels"][0] | {
    "title": LONG,
    "y_label": LONG,
    "x_label": LONG,
    "log": "xy",
}


@pytest.fixture(scope="module")
def four():
    figure = {"panels": [PANEL | {"facet": "n"}] * 2}
    return fsd.run_experiment(SMALL | {"figure": figure}, progress=False)


@pytest.fixture(scope="module")
def lone():
    return fsd.run_experiment(SMALL, progress=False)


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=figure.dpi)
    return figure


def colours(figure):
    return {to_hex(line.get_color()) for line in figure.axes[0].lines}


@pytest.mark.parametrize("width", [2, 3.25, 5.5, 7, 12])
def test_at_any_width_the_type_is_legible_and_nothing_collides(four, width):
    figure = drawn(four.plot(width=width))
    assert figure.get_figwidth() == pytest.approx(width)
    assert collisions(figure) + crowded_ticks(figure) == []
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    assert 6.5 <= min(text.get_fontsize() for text in texts) < 11


def test_a_tall_formula_stays_on_the_page():
    tall = r"$\sqrt{\sum_j \frac{\sigma_j^2}{n^2}}$"
    panel = PANEL | dict.fromkeys(["title", "x_label", "y_label"], tall)
    result = fsd.run_experiment(SMALL | {"figure": {"panels": [panel] * 4}}, progress=False)
    assert collisions(drawn(result.plot(width=5))) == []


def test_the_files_have_that_width_whatever_the_style_says(lab):
    lab.write("matplotlibrc", "savefig.bbox: tight\nfigure.autolayout: True\n")
    lab.compute("figure.width: 3.25")
    box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (lab.folder / "figures/e.pdf").read_bytes())
    assert float(box[1]) == 3.25 * 72
    assert ElementTree.parse("figures/e.svg").getroot().get("width") == "234pt"


@pytest.mark.parametrize(("key", "notices"), [("figure.width", 0), ("problem.noise_std", 1)])
def test_an_override_of_the_looks_alone_leaves_no_notice(key, notices):
    assert len(fsd.run_experiment(SMALL, overrides={key: 3}).plot().texts) == notices


def test_a_setting_that_follows_x_leaves_one_curve():
    figure = {"panels": [{"layers": [{"use": "line", "x": "n", "y": "risk", "by": "fit"}]}]}
    fits = [{"use": "lasso", "lam": "1 / n"}, {"use": "min_norm", "q": 2}]
    config = {"problem": SMALL["problem"], "sweep": {"problem.n": [10, 20]}}
    config |= {"fit": fits, "figure": figure}
    result = fsd.run_experiment(config | {"decomposition": {"use": "dimension", "k": 2}})
    lasso, interpolant = (line.get_ydata() for line in result.plot().axes[0].lines)
    np.testing.assert_allclose(lasso, result["decomposition"].lasso_risk.sum("lam").values.ravel())
    np.testing.assert_allclose(interpolant, result["decomposition"].min_norm_risk.values.ravel())


def test_only_several_panels_are_lettered(four, lone):
    def title(figure):
        return figure.axes[0].get_title("left")

    assert title(four.plot()).startswith("(a) A title")
    assert title(four.plot(letters=False)).startswith("A title")
    assert title(lone.plot()) == ""


def test_colours_by_label_in_order_and_from_a_style(lone):
    assert {"#1b9e77", "#d55e00"} == colours(lone.plot(colours={"ridge": "#1b9e77"}))
    assert {"#000080", "#ffd700"} == colours(lone.plot(colours=["navy", "gold"]))
    assert {"#e24a33", "#348abd"} == colours(lone.plot(style="ggplot"))
    with mpl.style.context("ggplot"):
        assert {"#e24a33", "#348abd"} == colours(lone.plot())


def test_a_layer_is_coloured_by_its_label():
    at = {"filter": "ridge", "n": SMALL["sweep"]["problem.n"][0]}
    layers = [
        {"use": "points", "x": "t", "y": "risk", "label": "simulation", "colour": "blue"},
        {"use": "guide", "y": 1, "label": "one"},
    ]
    figure = {"panels": [{"layers": layers, "at": at}], "colours": {"simulation": "navy"}}
    result = fsd.run_experiment(SMALL | {"figure": figure}, progress=False)
    assert colours(result.plot()) == {"#000080", "#8a8a8a"}
    assert colours(result.plot(colours={"one": "gold"})) == {"#0072b2", "#ffd700"}


@pytest.mark.parametrize(("key", "value"), [("colours", "navy"), ("labels", "Tikhonov")])
def test_a_name_that_the_figure_lacks_is_refused(lone, key, value):
    with pytest.raises(FsdError, match=f"plot: {key}: .*'rigde'.*'ridge'"):
        lone.plot(**{key: {"rigde": value}})
    with pytest.raises(FsdError, match="nothing in the figure is called 'noise_std'"):
        lone.plot(**{key: {"noise_std": value}})


def test_the_default_style_is_matplotlibs_and_a_dark_one_has_a_faint_grid(lone):
    assert colours(lone.plot(style="default")) == {"#1f77b4", "#ff7f0e"}
    assert lone.plot(style="dark_background").axes[0].get_xgridlines()[0].get_alpha() < 0.2
    assert lone.plot(style="ggplot").axes[0].get_xgridlines()[0].get_alpha() == 1


def test_a_table_takes_its_quantities_as_a_list_too(lone):
    assert lone.table(["risk", "2 * risk"]).equals(lone.table("risk", "2 * risk"))


def test_a_record_cannot_have_a_file_outside_the_figures_deleted(lab):
    lab.compute("figure.width: 3")
    lab.write("thesis.tex", "years of work")
    record = json.loads((path := lab.folder / "data/e/published.json").read_text())
    record["figures"]["thesis.tex"] = file_digest("thesis.tex")
    path.write_text(json.dumps(record))
    lab.compute("figure: null")
    assert (lab.folder / "thesis.tex").exists() and not (lab.folder / "figures/e.png").exists()


def test_the_legend_goes_where_it_is_told(lone):
    inside, without = drawn(lone.plot(legend="upper right")), lone.plot(legend="none")
    box, axes = inside.axes[0].get_legend().get_window_extent(), inside.axes[0].bbox
    assert axes.x0 < box.x0 < box.x1 < axes.x1 and axes.y1 > box.y1 > (axes.y0 + axes.y1) / 2
    assert not inside.legends and not without.legends and not without.axes[0].get_legend()
    assert without.get_figheight() < lone.plot().get_figheight()


@pytest.mark.parametrize("file", ["matplotlibrc", "paper.mplstyle"])
def test_a_style_file_is_obeyed_and_an_edit_to_it_redraws(lab, file):
    config = "figure.style: [{svg.fonttype: none}%s]" % (", paper.mplstyle" * ("." in file))
    for size in (7, 9):
        lab.write(file, f"font.family: sans-serif\nfont.size: {size}\n")
        assert not is_published("e", lab.plan(config)["figure"]["key"])
        lab.compute(config)
        svg = (lab.folder / "figures/e.svg").read_text()
        assert re.search(rf"font(-size)?: {size}px", svg) and "sans-serif" in svg


@pytest.mark.parametrize("count", [3, 9, 40])
def test_categories_do_not_overlap(count):
    cases = {f"a long name of case {i}": {"problem.noise_std": 1 + i} for i in range(count)}
    layer = {"use": "points", "x": "case", "y": {"of": "rate", "at": {"t": 2, "filter": "ridge"}}}
    config = {
        "sweep": {"case": cases},
        "problem": SMALL["problem"] | {"n": 20},
        "bounds": {"use": "spectral_rate", "filter": ["ridge"], "t": [2]},
        "figure": {"panels": [{"layers": [layer]}], "width": 3.25},
    }
    figure = drawn(fsd.run_experiment(config, progress=False).plot())
    assert collisions(figure) + crowded_ticks(figure) == []
    ticks = shown_ticks(figure.axes[0].xaxis)
    assert len(ticks) >= min(count, 14)
    assert all(figure.bbox.contains(*tick.get_window_extent().p0) for tick in ticks)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("figure.width: 246", "figure.width: .* 50"),
        ("figure.style: ggplt", "no file, nor a style.*'ggplot'"),
        ("figure.style: {font.sise: 9}", "no setting 'font.sise'.*'font.size'"),
        ("figure.style: {font.size: big}", "figure.style: .*font.size"),
        ("figure.colours: {rigde: red}", "figure.colours.rigde: .*'ridge'"),
        ("figure.colours: {t: red}", "figure.colours.t: .*colours go by label"),
        ("figure.colours: {free_energy: red}", "colours go by label"),
        ("figure.colours: [redd]", "'redd' is no colour"),
        ("figure.legend: top", "figure.legend: "),
        ("figure.panels.0.layers.0: {use: line, x: t, y: risk, colour: '#12'}", "is no colour"),
        ("figure.panels.0.layers.0: {use: line, x: t, y: risk, colour: }", "# starts a comment"),
        ("tables: {a: {values: [rsk]}}", "tables.a: .*'risk'"),
        ("tables: {a: {values: [risk], across: filtre}}", "'filter'"),
        ("tables: {a: {values: [risk], at: {m: 1}}}", "no dimension 'm'"),
        ("tables: {../a: {values: [risk]}}", "tables"),
    ],
)
def test_mistakes_are_found_before_any_job(lab, config, message):
    assert re.search(message, lab.mistakes(config))


def test_plot_refuses_what_a_file_would(lone):
    with pytest.raises(FsdError, match="'width'"):
        lone.plot(widht=3)
    with pytest.raises(FsdError, match="leaves no room"):
        lone.plot(width=1, style={"font.size": 20})


def test_the_plotted_numbers_name_what_they_are_and_a_shade_is_1_where_it_is_grey(lab):
    lab.compute("""
        figure.panels.0.layers:
          - {use: shade, x: t, unless: t < 5}
          - {use: points, x: t, y: {of: risk, over: rate ** 2, at: {n: 20}}}
          - {use: guide, y: 2, ratio: [3]}
    """)
    rows = pd.read_csv("figures/e.csv")
    assert rows.layer.notna().all()
    shade, points, guides = (rows[rows.kind == kind] for kind in ("shade", "points", "guide"))
    assert dict(zip(shade.x, shade.y, strict=True)) == {2: 0, 10: 1}
    assert {*shade.layer} == {"hypotheses fail"}
    assert {*points.x_name} == {"t"} and {*points.y_name} == {"risk / (rate ** 2); at = {n: 20}"}
    assert guides.y.tolist() == [2, 3]


def test_a_table_has_the_means_and_their_standard_errors(lab):
    lab.compute("""
        tables:
          main: {values: {Risk: risk, bound: rate ** 2}, at: {n: 30}, across: filter}
          long: {values: [risk]}
        figure: null
    """)
    risk = lab.open("decomposition").risk
    wide, long = pd.read_csv("figures/e.main.csv"), pd.read_csv("figures/e.long.csv")
    ridge = risk.sel(n=30, filter="ridge")
    np.testing.assert_allclose(wide["Risk; filter=ridge"], ridge.mean("replicate"))
    error = ridge.std("replicate", ddof=1) / 2**0.5
    np.testing.assert_allclose(wide["Risk_se; filter=ridge"], error)
    assert wide.t.tolist() == [2, 10] and "bound_se; filter=ridge" not in wide
    assert list(long) == ["n", "filter", "t", "risk", "risk_se"]
    np.testing.assert_allclose(long.risk, risk.mean("replicate").values.ravel())
    pd.testing.assert_frame_equal(
        fsd.run_experiment("e").table("risk").reset_index(), long, check_dtype=False
    )

    lines = (lab.folder / "figures/e.main.tex").read_text().splitlines()
    assert lines[0] == r"\begin{tabular}{lrrrr}"
    assert lines[3] == r"$t$ & ridge & gradient flow & ridge & gradient flow \\"
    first = re.match(r"2 & \$([\d.]+) \\pm ([\d.]+)\$", lines[5])
    np.testing.assert_allclose(float(first[1]), wide["Risk; filter=ridge"][0], rtol=5e-3)

    lab.compute("{tables: {long: {values: [risk]}}, figure: null}")
    assert sorted(path.name for path in lab.folder.glob("figures/*")) == [
        "e.long.csv",
        "e.long.tex",
    ]


def test_in_latex_text_stays_text_and_numbers_are_rounded(lone):
    values = {
        r"50% & \input{x} $\input{x}$": 123456.789,
        r"$\sigma^2$": -2.5e-7,
        "c": 0.09996,
        "d": 12,
    }
    header, _, row = lone.latex(values=values).splitlines()[2:5]
    assert header.startswith(
        r"50\% \& \textbackslash{}input\{x\} \$\textbackslash{}input\{x\}\$ & "
    )
    assert r"$\sigma^2$" in header
    assert row == r"$1.23 \times 10^{5}$ & $-2.50 \times 10^{-7}$ & $0.100$ & $12$ \\"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_sets_a_table_and_a_figure_that_fills_its_column(lone, tmp_path):
    headings = [r"50% & \input{x} #1_^~", "[x] *", "\u03c3\u00b2 \u2264 \u03bb", r"$\mathbb{E}\xi$"]
    table = lone.latex(values=dict.fromkeys(headings, "risk"), across="filter")
    lone.plot(width=3.25).savefig(tmp_path / "figure.pdf")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amssymb,booktabs,graphicx}\begin{document}"
        r"\setbox0\hbox{\includegraphics{figure}}\typeout{width=\the\wd0}\box0\par "
        + table
        + r"\end{document}"
    )
    words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert log.returncode == 0, log.stdout
    assert float(re.search(r"width=([\d.]+)pt", log.stdout)[1]) == pytest.approx(3.25 * 72.27, 1e-3)


def test_an_estimator_without_a_path_gets_one_row():
    fits = [SMALL["fit"] | {"filter": "ridge"}, {"use": "min_norm", "q": 2}]
    config = {"problem": SMALL["problem"] | {"n": 20}, "fit": fits}
    result = fsd.run_experiment(config | {"decomposition": {"use": "dimension", "k": 2}})
    assert len(result.table("risk")) == 3
    assert len(result.table("risk", across="fit")) == 3


def test_estimators_with_settings_of_their_own_share_rows():
    fits = [{"use": "spectral", "t": 2}, {"use": "lasso", "lam": "4 / n"}, {"use": "min_norm"}]
    config = {"problem": SMALL["problem"], "sweep": {"problem.n": [10, 20]}, "fit": fits}
    result = fsd.run_experiment(config | {"decomposition": {"use": "dimension", "k": 2}})
    table = result.table("risk", across="fit").reset_index()
    assert table[["n", "t", "lam"]].to_numpy().tolist() == [[10, 2, 0.4], [20, 2, 0.2]]
    for name in ("spectral", "lasso", "min_norm"):
        stored = result["decomposition"][f"{name}_risk"].to_numpy()
        assert table[f"risk; fit={name}"].tolist() == stored[~np.isnan(stored)].tolist()
