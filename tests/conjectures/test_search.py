import pickle

import numpy as np
import pytest
import xarray as xr
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import fsdlib as fsd
from fsdlib.core import progress
from fsdlib.errors import ConvergenceError, InputError


def search(ratio, n=(100, 400, 1600), budget=300, **options):
    return fsd.worst_case(ratio, n, budget=budget, progress=False, **options)


def ridge_over(rate, t=50, validated=False):
    def ratio(problem, n):
        terms = {
            name: one.values for name, one in fsd.spectral_rate(problem, n, "ridge", t).items()
        }
        if not (holds := terms["admissible"] & (terms["k"] >= 1)).any():
            return np.nan
        predicted = fsd.predict_risk(problem, n, "ridge", t)
        holds = holds & predicted["validated"].values if validated else holds
        return np.where(holds, np.sqrt(predicted["risk"].values) / rate(terms), np.nan)

    return ratio


WITHOUT_TAIL_VARIANCE = ridge_over(lambda terms: terms["rate"] - terms["variance_Jc"])


@pytest.fixture(scope="module")
def exposed():
    return search(WITHOUT_TAIL_VARIANCE, [100, 400], budget=1500)


def test_a_false_rate_grows_and_the_witness_built_by_hand_is_reached(exposed):
    by_hand = [
        WITHOUT_TAIL_VARIANCE(fsd.Levels([1, 0.00999], [1, 3 * n // 4 - 4], [0, 0], 1), n).item()
        for n in (100, 400)
    ]
    assert exposed.verdict == "grows"
    assert exposed.slope == pytest.approx(0.5, abs=0.1)
    assert (exposed.ratio >= 0.9 * np.array(by_hand)).all()
    assert "at least" in exposed.summary and "no proof" in exposed.summary


def test_the_witness_is_simple_and_has_the_ratio_that_is_reported(exposed):
    for n in (100, 400):
        found = exposed.sel(n=n)
        problem = found.problem.item()
        assert WITHOUT_TAIL_VARIANCE(problem, n).item() == found.ratio
        assert (len(problem.variance), problem.energy.sum(), problem.noise_std) == (2, 0, 1)
        assert all(float(f"{v:.3g}") == v for v in [*problem.variance, *problem.multiplicity])
        assert eval(repr(problem), {"Levels": fsd.Levels}).p == problem.p
    assert pickle.loads(pickle.dumps(exposed)).ratio.equals(exposed.ratio)


def test_the_witness_as_yaml_gives_the_simulated_ratio_in_an_experiment(exposed):
    found = exposed.sel(n=100)
    stages = {"fit": {"use": "spectral", "t": 50}, "decomposition": "estimation_dimension"}
    config = yaml.safe_load(found.yaml.item()) | stages | {"bounds": "spectral_rate"}
    result = fsd.run_experiment(config, replicates=60, progress=False)
    rate = result["bounds"].rate - result["bounds"].variance_Jc
    measured = (np.sqrt(result["decomposition"].risk.mean()) / rate).item()
    assert found.confirmed and found.validated and found.simulated != found.ratio
    assert measured == pytest.approx(found.simulated.item(), rel=0.06)


def test_the_true_rate_settles_although_more_is_validated_as_n_grows():
    ratio = ridge_over(lambda terms: terms["rate"], t=100, validated=True)
    found = search(ratio, [50, 400], budget=1200, family={"levels": 1}, replicates=0)
    assert found.ratio[1] > 1.25 * found.ratio[0]
    assert found.verdict == "settles" and "not validated" in found.summary


def test_least_squares_is_worst_where_the_inverse_wishart_mean_says():
    def ratio(problem, n):
        return fsd.predict_risk(problem, n, method=fsd.MinNorm(2)).risk

    narrow = fsd.Family(levels=1, noise_std=1, p=(1, "0.75 * n"))
    found = search(ratio, 40, budget=120, family=narrow, replicates=200)
    assert found.problem.item().p == 30
    assert found.ratio.item() == pytest.approx(30 / 10)
    assert found.simulated.item() == pytest.approx(30 / 9, abs=3 * found.simulated_se.item())
    assert 0.02 < found.simulated_se < 0.3


def test_a_prediction_that_simulation_contradicts_decides_nothing():
    def ratio(problem, n):
        return fsd.predict_risk(problem, n, "ridge", np.inf).risk * n

    # The prediction is symmetric about its peak, and far above any mean of a few draws.
    peak = [{"variance": 1, "multiplicity": "n"}, {"variance": 1e-14, "multiplicity": 1}]
    found = search(ratio, [20, 80], family=fsd.Family(peak, energy=0, noise_std=1))
    assert found.verdict == "unclear" and "DISAGREES" in found.summary
    assert not (found.confirmed | found.validated).any()


def test_the_lasso_is_worst_with_the_largest_support_and_strong_signals():
    def ratio(problem, n):
        return fsd.predict_risk(problem, n, method=fsd.Lasso(0.3)).risk

    sparse = [{"multiplicity": (1, "n / 20"), "energy": (0, 100)}, {"energy": 0}]
    found = search(ratio, 100, 200, family=fsd.Family(sparse, 1, noise_std=1, p="n"))
    assert found.problem.item().multiplicity.tolist() == [5, 95]
    assert found.ratio > 5 * 0.3**2  # each coefficient is shrunk by lam
    assert found.confirmed


def test_classes_are_searched_once_the_family_names_their_model():
    def ratio(problem, n):
        return fsd.predict_risk(problem, n, method=fsd.Logistic(1.0)).risk

    with pytest.raises(InputError, match="give the family a model"):
        search(ratio, 60)
    narrow = fsd.Family(1, variance=1, energy=(1, 4), p=(2, 30), model="gaussian_mixture")
    found = search(ratio, 60, 100, family=narrow)
    problem = found.problem.item()
    assert (problem.p, problem.separation) == (30, 1) and found.confirmed
    config = yaml.safe_load(found.yaml.item())
    described = fsd.run_experiment(config, progress=False)["problem"]
    assert described.bayes_risk == problem.bayes_risk < found.ratio


@pytest.mark.parametrize(
    ("size", "n", "word"),
    [
        (lambda n: n**0.1, [100, 400, 1600], "grows"),
        (np.log, [100, 400, 1600], "grows"),
        (lambda n: max(2, n**0.5 / 12), [100, 400, 1600], "grows"),
        (lambda n: n**0.5, [10**12, 10**15], "grows"),
        (lambda n: 2 - 8 / n**0.5, [100, 400, 1600], "unclear"),
        (lambda n: 2 - 50 / n, [100, 400, 1600], "settles"),
        (lambda n: 1 / n, [1, 2, 3], "settles"),
        (lambda n: n, [100, 105], "unclear"),
        (lambda n: n, 100, "unclear"),
        (lambda n: -n, [100, 400], "unclear"),
        (lambda n: np.inf, 100, "grows"),
    ],
)
def test_the_verdict_follows_the_trend(size, n, word):
    assert search(lambda _, n: size(n), n, 40).verdict == word
    least = search(lambda _, n: 1 / size(n), n, 40, least=True)
    assert least.verdict == word.replace("grows", "falls")


def test_a_ratio_without_bound_at_one_n_grows_unless_the_family_bounds_it():
    def ratio(problem, n):
        return problem.energy.max()

    assert search(ratio, [10, 100]).verdict == "grows"
    bounded = search(ratio, [10, 100], family={"energy": (0, 7)})
    assert bounded.verdict == "settles" and (bounded.ratio == 7).all()


def test_a_ratio_that_only_its_grid_holds_back_grows():
    t = xr.DataArray(grid := [1000, 1, 10, 100], {"t": grid}, "t")
    found = search(lambda *_: t, [10, 100], 40)
    assert found.verdict == "grows" and "along t" in found.summary and (found.t == 1000).all()
    assert search(lambda *_: np.minimum(t, 100), [10, 100], 40).verdict == "settles"


@pytest.mark.parametrize(
    "returned",
    [2, [1, np.nan, 2], np.ma.array([2, 9], mask=[0, 1]), xr.DataArray([[2.0, -np.inf]])],
)
def test_numbers_may_come_in_any_form(returned):
    assert search(lambda *_: returned, 10, 20).ratio == 2


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(30, 300), st.booleans())
def test_every_problem_is_in_the_family_and_the_budget_holds(seed, budget, least):
    seen = []

    def ratio(problem, n):
        seen.append((problem, n))
        return 2 + np.sin(np.log(problem.variance @ problem.multiplicity))

    narrow = fsd.Family(variance=(1e-3, 2), energy=(0, "1 / n"), noise_std=0.5, p=("n", "3 * n"))
    options = {"seed": seed, "least": least, "family": narrow}
    found = search(ratio, [7, 300], budget, **options)
    assert found.tried.sum() <= len(seen) <= budget
    for problem, n in seen:
        assert n <= problem.p <= 3 * n and problem.noise_std == 0.5 and len(problem.energy) <= 3
        assert problem.energy.max() <= 1 / n and 1e-3 <= problem.variance.min() <= 2
    assert search(ratio, [300, 7], budget, **options).summary == found.summary


def test_a_narrow_peak_is_found_among_nan():
    def ratio(problem, n):
        distance = np.log10([problem.variance[0] / 0.02, problem.p / n**1.5])
        return 1 / (1 + distance @ distance) if problem.noise_std == 0 else np.nan

    assert (search(ratio, [100, 10_000], 1000).ratio > 0.98).all()


def test_an_error_of_the_ratio_names_the_problem_that_caused_it():
    with pytest.raises(InputError, match=r"raised ZeroDivisionError.*\non problem:") as caught:
        search(lambda problem, n: 1 / problem.noise_std)
    assert caught.value.problem.noise_std == 0 and "noise_std: 0" in str(caught.value)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("ratio", "message"),
    [
        (lambda *_: np.nan, "is NaN on all"),
        (lambda *_: [], "is NaN on all"),
        (lambda *_: None, "must return real numbers.*None"),
        (lambda p, n: p.p > n, "must return real numbers"),
        (lambda p, n: fsd.spectral_rate(p, n, "ridge", 1), "returned <xarray.Dataset"),
        (lambda p, n: fsd.predict_risk(p, n, "rigde", 1), "raised on all.*did you mean 'ridge'"),
        (lambda problem: 1, "raised TypeError"),
    ],
)
def test_a_ratio_without_a_value_is_explained(ratio, message):
    with pytest.raises(InputError, match=message + r".*\non problem: \{use: levels, n: "):
        search(ratio)


def test_refusals_and_a_size_without_value_are_reported():
    def ratio(problem, n):
        if problem.p > n:
            raise ConvergenceError("too wide")
        return problem.p / n if n > 10 else np.nan

    found = search(ratio, [10, 100, 400], 600)
    assert_allclose(found.ratio, [np.nan, 1, 1], rtol=0.02)
    assert found.problem[0].item() is None and (found.refused > 0).all()
    assert f"ConvergenceError left out {found.refused.sum().item()} of" in found.summary
    assert "n = 10: the ratio had no value" in found.summary


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratio": 2}, "ratio must be a function"),
        ({"n": [10, 10]}, "each sample size once"),
        ({"n": [0.5]}, "n must be a whole number"),
        ({"n": []}, "n is empty"),
        ({"budget": 5}, "budget must be"),
        ({"seed": -1}, "seed cannot be"),
        ({"replicates": 1}, "replicates must be"),
        ({"family": {"noise": 1}}, "did you mean 'noise_std'"),
        ({"family": {"levels": [{"p": 1}]}}, "a level has no key 'p'"),
        ({"family": {"p": ("n", 5)}}, "leaves no value"),
        ({"family": {"variance": (0, 1, 2)}}, "one value or a pair"),
        ({"family": {"energy": "1 / p"}}, "may depend on n alone"),
        ({"family": {"energy": 0, "noise_std": 0}}, "holds no problem"),
        ({"family": {"model": "logistic", "noise_std": 1}}, "has no noise_std"),
    ],
)
def test_bad_input_names_the_argument(options, message):
    with pytest.raises(InputError, match=message):
        search(**{"ratio": lambda *_: 1} | options)


def test_a_long_search_shows_its_progress_on_a_terminal_and_not_in_a_log(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    fsd.worst_case(lambda *_: 1, 10, budget=20)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    fsd.worst_case(lambda *_: 1, 10, budget=20)
    assert "worst case" in capsys.readouterr().err
    search(lambda *_: 1, 10, 20)
    assert capsys.readouterr().err == ""


@given(st.lists(st.tuples(st.floats(1e-3, 1), st.integers(1, 9), st.floats(0, 2)), min_size=1))
def test_levels_is_the_problem_with_its_coordinates_listed(rows):
    problem = fsd.Levels(*zip(*rows, strict=True), noise_std=0.3)
    listed = fsd.LinearProblem(problem.spectrum.expanded(), problem.coef, 0.3)
    assert np.sum(problem.root(problem.coef) ** 2) == pytest.approx(sum(row[2] for row in rows))
    for same in (listed, problem.compressed()):
        risks = (fsd.predict_risk(one, 5, "ridge", 7).risk for one in (problem, same))
        assert_allclose(*risks, rtol=1e-8)
    assert_allclose(problem.sample(3, 0)[1], listed.sample(3, 0)[1])
