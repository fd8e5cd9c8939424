"""Planning finds what can be known before a job runs: all of it, and at once."""

import re

import pytest
import yaml
from studies import SMALL, Study

from fsdlib.pipeline.config.changes import changed
from fsdlib.pipeline.plan.cache import load_plan

LAYER = "figure.panels.0.layers.0"
KERNEL = "{use: sobolev, target: {use: by_degree, values: [0, 1]}}"
BARTLETT = (
    "problem.spectrum: {use: plateau, p: 99, k: 2, tail: 0.1}, problem.bartlett: true, "
    "problem.signal.k: 2"
)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (f"{LAYER}.y: rsik", f"{LAYER}: no stage gives the variable 'rsik': did you mean 'risk'"),
        (f"{LAYER}.by: filtr", f"{LAYER}: there is no dimension 'filtr' here: did you mean"),
        (f"{LAYER}.y: bias", "no stage gives the variable 'bias'"),
        (f"{LAYER}.y: bouds.k", "no stage gives the variable 'bouds.k'"),
        ("figure.panels.0.at: {N: 20}", "figure.panels.0: at: there is no dimension 'N'"),
        ("figure.panels.0.at: {n: 25}", "n has no value 25"),
        ("figure.panels.0.facet: risk", "facet must be a dimension"),
        ("figure.panels.0.facet: coordinate", "no layer varies along coordinate"),
        ("figure.panels.0.log: y, figure.panels.0.y_limits: [0, 1]", "needs positive limits"),
        ("figure.labels: {gradient_flwo: flow}", "figure.labels.gradient_flwo: .*'gradient_flow'"),
        ("checks.0.value.where: admisible", "checks.0: .* did you mean 'admissible'"),
        ("checks.0.hihg: 1", "checks.0.hihg: unknown key; did you mean 'high'"),
        ("checks.0.value.mean_over: m", "there is no dimension 'm' to reduce"),
        ("quantities: {a: {of: b}, b: 2 * a}", "quantities.a: .* by itself: a -> b -> a"),
        ("quantities: {unused: rsik}", "quantities.unused: no stage gives"),
        ("fit: min_norm", "decomposition: estimation_dimension needs a fit that has t"),
        ("bounds: [spectral_rate, predict_risk]", "'risk' is ambiguous: write decomposition.risk"),
        ("bounds: [spectral_rate, pcr_rate]", "bounds.1: an earlier component also gives"),
        ("bounds: lasso_support", "lasso_support needs a fit that has lam"),
        ("decomposition: {use: learnt_features, t: 1}", "needs a fit that gives inner"),
        ("decomposition: classifier_split", "must be a Gaussian mixture or logistic"),
        ("fit: max_margin", "fit: y must hold only -1 and \\+1"),
        (f"problem: {KERNEL}", "decomposition: problem must be a linear model"),
        (f"problem: {KERNEL}, fit.use: kernel_spectral", "needs a fit that has coef"),
        ("problem: {use: dataset, bundled: diabetes}, fit.use: spectral_moments", "noise is known"),
        ("problem: {use: latent_factor, p: 9, k: 2}, fit.use: spectral_moments", "uncorrelated"),
        (f"{BARTLETT}, fit: {{use: lasso, lam: 1}}", "fit: a Bartlett design serves only"),
        (f"{BARTLETT}, fit: {{use: min_norm, q: 3}}", "fit: a Bartlett design serves only"),
        (f"{BARTLETT}, decomposition: {{use: dimension, k: 5}}", "reaches into the Bartlett tail"),
        ("decomposition: {use: coordinates, at: [26]}", "at reaches coordinate 26, but p = 25"),
        ("fit.filter: [{use: gradient_descent, step: 9}]", "bounds: step = 9 makes .* diverge"),
        (r"figure.panels.0.title: '$\lVert x$'", r"title: .* cannot typeset .*\\lVert"),
        (f"{LAYER}.label: '$x^$'", f"{LAYER}.label: .* cannot typeset"),
        (r'figure.panels.0.y_label: "$\beta$"', "y_label: .* single quotes"),
        (r'figure.panels.0.y_label: "$\theta$"', "y_label: .* single quotes"),
        (
            "decomposition: {use: ridge_surrogate, k: 0, t: 5}",
            "decomposition: V_J is empty, .* give k >= 1",
        ),
        ("title: 2024-01-02", "title: YAML reads 2024-01-02 as a date"),
        ("replicates: 1.0e+9, block: 1", "replicates: must be less than or equal to 1000000"),
        ("replicates: 1.0e+5, block: 1", "replicates: 100,000 in blocks of 1 pass the limit"),
        (
            "sweep: {problem.n: {from: 1, to: 5000, points: 5000, spacing: linear},"
            " problem.noise_std: {from: 1, to: 2, points: 5000}}",
            "sweep: it has 25,000,000 cells",
        ),
        (
            "sweep.problem.n: {from: 1, to: 900, points: 900, spacing: linear}, "
            "fit: [], bounds: [],"
            " decomposition: {use: spectral_risk, filter: ridge, t: {from: 1, to: 9, "
            "points: 1.0e+5}}",
            "it would give over 20,000,000 values",
        ),
    ],
)
def test_a_mistake_is_found_before_any_job(lab, changes, message):
    assert re.search(message, lab.mistakes(f"{{{changes}}}"))


def test_a_sweep_too_large_in_a_late_stage_is_refused_before_a_problem_is_built(lab):
    message = lab.mistakes("""
        problem.noise_std: -1
        sweep: {problem.n: {from: 1, to: 500, points: 500, spacing: linear},
            fit.t: {from: 1, to: 2, points: 500}}
    """)
    assert "250,000 cells" in message
    assert "noise_std" not in message


def test_all_of_a_files_mistakes_come_at_once_and_each_once(lab):
    message = lab.mistakes(f"""
        replicats: 3
        problem.noise_std: -1
        problem.spectrum.alfa: 2
        fit.t: [0]
        quantities: {{error: {{of: risk, powr: 0.5}}}}
        checks: [{{name: a, value: error, high: 1}}, {{name: b, value: risk}},
            {{value: risk, low: 0}}]
        {LAYER}.color: red
        figure.panels.0.title: '$\\nope$'
    """)
    assert sorted(line.split(": ")[1] for line in message.splitlines()) == [
        "checks.1",
        "checks.2.name",
        f"{LAYER}.color",
        "figure.panels.0.title",
        "fit.t",
        "problem.noise_std",
        "problem.spectrum.alfa",
        "quantities.error.powr",
        "replicats",
    ]


def test_a_mistake_in_a_stage_hides_no_misspelt_name(lab):
    message = lab.mistakes(
        f"{{problem.noise_std: -1, fit.t: [0], {LAYER}.y: rsik, {LAYER[:-1]}1.by: filtr}}"
    )
    assert all(word in message for word in ("problem.noise_std", "fit.t", "'rsik'"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a0: &a0 [1]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(10)),
            "may have 1,000,000 entries",
        ),
        ("problem: &a {x: *a}", r"the alias \*a stands inside its own anchor"),
        ("a: " + "[" * 500 + "]" * 500, "nested 50 deep"),
        (r'title: "$\lambda$"', "not valid YAML.* single quotes"),
    ],
    ids=["aliases", "cycle", "depth", "escape"],
)
def test_yaml_that_never_ends_is_refused(lab, text, message):
    lab.write("config/experiments/e.yaml", text)
    assert re.search(message, lab.mistakes())


def test_an_experiment_cannot_be_named_after_the_table_of_checks(lab):
    lab.set_experiment("checks", SMALL)
    assert "checks.csv is the table of all checks" in load_plan({})["broken"]["checks"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def bound(n)\n    pass", "mine.py, line 4: expected ':'"),
        ("1 / 0", r"ZeroDivisionError: .*mine.py, line 4"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("def other(): pass", "has no attribute 'bound'"),
        ("def bound(n):\n    return {'rates': n}", "did you mean 'rates'"),
        ("def bound(problem: fsd.SobolevProblem): pass", "problem must be a SobolevProblem"),
        ("@fsd.component('bounds', gives=['rates'])\ndef bound(n): pass", "did you mean 'rates'"),
        ("@fsd.component('bounds', reads=['lam'])\ndef bound(fit): pass", "a fit that gives lam"),
        (
            "@fsd.component('bounds', gives=fsd.Gives('t', rate='a rate'))\ndef bound(t): pass",
            "there is no dimension 'filter' here",
        ),
    ],
)
def test_a_mistake_in_or_about_the_users_code_is_one_of_the_file(lab, source, message):
    lab.module(source)
    assert re.search(message, lab.mistakes("bounds: 'mine:bound'"))


def test_a_plain_estimator_is_understood_without_a_declaration(lab):
    lab.module("def fit(X, y):\n    coef = np.linalg.lstsq(X, y)[0]\n    return coef")
    config = (
        "{fit: 'mine:fit', decomposition: {use: dimension, k: 1}, bounds: [], "
        "checks: [], figure.panels.0.layers: [{use: points, x: n, y: %s}]}"
    )
    lab.plan(config % "risk")
    assert "did you mean 'risk'" in lab.mistakes(config % "rsik")


def test_what_cannot_be_foreseen_is_judged_by_the_figures_job(lab):
    lab.module("""
        def bound(n):
            return dict.fromkeys(["rate"], xr.DataArray([1.0, 2.0], {"step": [3, 4]}))
    """)
    config = (
        "{bounds: 'mine:bound', figure: null, checks: [{name: c, value: {of: rate, "
        "at: {%s: 4}}, low: 2}]}"
    )
    assert lab.compute(config % "step")[0]["passed"]
    with pytest.raises(ValueError, match="0: at: there is no dimension 'stp'"):
        lab.compute(config % "stp")


def test_a_declaration_that_is_not_true_is_refused(lab):
    lab.module("@fsd.component('bounds', gives=['rate'])\ndef bound(n):\n    return {'other': 1}")
    with pytest.raises(Exception, match="it says that it gives rate, but gave other"):
        lab.compute("bounds: 'mine:bound'")


@pytest.mark.slow
def test_a_broken_file_blocks_no_other_experiment_and_loses_nothing(tmp_path):
    study = Study(tmp_path, good=SMALL, bad=SMALL | {"claim": "another"})
    study.run("figures/bad.png")
    before = study.contents()
    study.set_experiment("bad", changed(SMALL, {"problem.noise_std": -1, f"{LAYER}.y": "rsik"}))
    errors = ["error: config/experiments/bad.yaml: problem.noise_std", "bad.yaml: figure.panels.0"]

    study.run("figures/good.png")
    for arguments in ((), (), ("--dry-run",), ("figures/bad.png",)):
        output = study.run(*arguments, fails=True)
        assert output.count(errors[0]) == 1 and errors[1] in output and "Traceback" not in output
    assert "bad was not run" in (tmp_path / "figures/index.html").read_text()
    assert "has mistakes" in study.fsd("list")
    assert "problem.noise_std" in study.fsd("check", fails=True)
    assert "1 of 1 checks" in study.fsd("check", "good")
    study.fsd("prune", "--yes")
    assert before.items() <= study.contents().items()

    study.write(
        "config/experiments/bad.yaml", yaml.safe_dump(SMALL | {"claim": "another"}, sort_keys=False)
    )
    assert study.remade() == {"gallery"}


@pytest.mark.slow
def test_a_component_says_what_it_needs_and_gives(lab):
    lines = lab.fsd("list", "--components", "estimation_dimension").splitlines()
    assert "Needs: a linear model; a fit that has coef and t" in lines
    assert any(re.match(r"free_risk +the fit's +risk on V_Jc", line) for line in lines)
    assert "did you mean 'spectral_rate'" in lab.fsd(
        "list", "--components", "spectral_rat", fails=True
    )
    lab.module("def bound(n, scale: float = 2):\n    return {'mine': n}")
    assert re.search(r"(?s)Keys: scale=2.*\nmine", lab.fsd("list", "--components", "mine:bound"))


@pytest.mark.slow
def test_an_absurd_sample_size_is_refused(lab):
    lab.write("values.txt", "1\n0.5\n0.1\n")
    assert "--n" in lab.fsd("predict", "values.txt", "--n", str(10**18), "--noise", "1", fails=True)
