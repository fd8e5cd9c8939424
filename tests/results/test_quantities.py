from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from fsdlib.errors import InputError, UnknownName
from fsdlib.results.checks import agreement, every_value, judge
from fsdlib.results.quantities import Results
from fsdlib.results.values import Values

N = np.array([10, 100, 1000])
MISSING = -99


def results(replicates=5, **named):
    noise = 1 + 0.05 * np.random.default_rng(0).standard_normal((replicates, 3))
    table = xr.Dataset(
        {
            "risk": (("replicate", "n"), noise / N),
            "rate": ("n", N**-0.5),
            "holds": ("n", [False, True, True]),
        },
        {"replicate": range(replicates), "n": N},
    )

    def read(name):
        if name not in table.variables:
            raise UnknownName(name, table.variables)
        values = Values.of(table[name])
        return replace(values, given=values.data[0] != MISSING)

    return table, Results(read, named)


def estimate(some, quantity):
    values = some.evaluate(quantity)
    return values.array(), values.array().copy(data=values.standard_error)


def test_the_standard_error_is_over_replicates_and_undefined_for_one():
    table, five = results()
    mean, error = estimate(five, "risk")
    np.testing.assert_allclose(mean, table.risk.mean("replicate"))
    np.testing.assert_allclose(error, table.risk.std("replicate", ddof=1) / np.sqrt(5))
    assert estimate(results(1)[1], "risk")[1].isnull().all()


def test_the_median_has_its_textbook_standard_error():
    table, many = results(4001)
    median, error = estimate(many, {"of": "risk", "average": "median"})
    np.testing.assert_allclose(median, table.risk.median("replicate"))
    np.testing.assert_allclose(error, 1.2533 * 0.05 / N / np.sqrt(4001), rtol=0.08)


def test_a_ratio_of_paired_draws_has_no_error():
    value, error = estimate(results()[1], {"of": {"of": "risk", "times": 2}, "over": "risk"})
    np.testing.assert_allclose([value, error], [[2] * 3, [0] * 3], atol=1e-14)


def test_steps():
    table, some = results(error={"of": "risk", "power": 0.5})
    mean = table.risk.mean("replicate").values
    first = {"of": "risk", "at": {"n": 10}}
    for quantity, expected in (
        ({"of": "error", "over": "rate"}, np.sqrt(mean * N)),
        ({"of": "error", "average": "none"}, np.sqrt(table.risk)),
        ({"of": "risk", "at": {"n": "last"}, "over": first}, mean[2] / mean[0]),
        ({"of": "risk", "where": "holds", "largest_over": "n"}, mean[1]),
        ({"of": "risk", "unless": "holds", "sum_over": "all"}, mean[0]),
        ({"of": "risk", "slope": "n"}, np.polyfit(np.log(N), np.log(mean), 1)[0]),
        ({"of": "rate", "where": "holds", "slope": "n"}, -0.5),
        ({"of": 1, "minus": "holds"}, [1, 0, 0]),
        ("sqrt(risk) / rate + 2 * holds", np.sqrt(mean * N) + 2 * table.holds),
        ({"of": "risk", "plus": "rate", "power": "log10(n)"}, (mean + N**-0.5) ** np.log10(N)),
        ({"of": "max(-rate, -0.2)", "where": ["n < 500", "rate > 0"], "sum_over": "n"}, -0.3),
        ({"of": "risk", "average": "none", "median_over": "all"}, np.median(table.risk)),
    ):  # fmt: skip
        np.testing.assert_allclose(some.value(quantity), expected)


def test_missing_draws_are_skipped():
    table, some = results()
    table.risk[0, 0] = MISSING
    mean, error = estimate(some, {"of": "risk", "at": {"n": 10}})
    rest = table.risk.values[1:, 0]
    np.testing.assert_allclose([mean, error], [rest.mean(), rest.std(ddof=1) / 2])


def test_a_wrong_formula_fails_each_kind_of_check():
    some = results(50)[1]
    for power, passes in ((2, True), (2.1, False)):
        formula = {"of": "rate", "power": power}
        assert judge(every_value(some, {"of": "risk", "over": formula}), 0.9, 1.1).passed is passes
        assert judge(agreement(some, "risk", formula), 0, 0.02).passed is passes


def test_a_verdict_reports_the_worst_value_and_needs_one():
    assert judge(xr.DataArray([1, 5]), 0, 5.5).value == 5
    assert not judge(xr.DataArray([1, 5, np.nan]), 0, 5.5).passed
    assert judge(xr.DataArray([1, 5]), 2, np.inf).value == 1
    assert not judge(xr.DataArray([1, np.inf]), 0, 9).passed
    assert not judge(xr.DataArray([np.nan]), -np.inf, 1).passed


def test_unknown_labels_and_dimensions_are_named():
    for steps, message in (
        ({"at": {"n": 7}}, "n has no value 7"),
        ({"slope": "t"}, "no dimension"),
    ):
        with pytest.raises(InputError, match=message):
            results()[1].value({"of": "risk", **steps})


@pytest.mark.parametrize(
    "steps",
    [
        {},
        {"average": "median"},
        {"average": "none"},
        {"slope": "n"},
        *({f"{how}_over": "n"} for how in ("mean", "sum", "median", "smallest", "largest")),
        {"of": "min(risk, 1)"},
        {"of": "risk < 1"},
        {"of": "rate", "where": "risk < 1"},
        {"of": "rate", "unless": "risk > 1"},
    ],
    ids=str,
)
def test_no_step_loses_a_nan(steps):
    table, some = results()
    assert judge(some.evaluate({"of": "risk"} | steps), -9, 9).passed
    table, some = results()
    table.risk[3, 1] = np.nan
    assert not judge(some.evaluate({"of": "risk"} | steps), -9, 9).passed


def test_an_estimator_that_diverges_agrees_with_nothing():
    table, some = results()
    table.risk[0, 1] = 1e30  # the standard error is then as large as the mean
    assert not judge(agreement(some, "risk", "1 / n"), 0, 0.1).passed
    assert not judge(agreement(some, "1 / n", "risk"), 0, 0.1).passed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("risk ^ 2", r"write \*\* for a power"),
        ("0 < risk < 1", "two things at a time"),
        ("risk and rate", "two things at a time"),
        ("sqr(risk)", "did you mean 'sqrt'"),
        ("min(risk, rate, n)", "min takes two arguments"),
        ("2 risk", "neither a name nor arithmetic"),
        ("2 * rsik", "did you mean 'risk'"),
        ("n == 'a'", "labels are selected with at"),
        ("__import__('os').getcwd()", "there is no function"),
        ("risk.__class__ + 1", "no stage gives the variable"),
        ("[n for n in risk]", "only \\+ - "),
        ("1 + " * 100 + "1", "may have 300 characters"),
    ],
)
def test_an_expression_is_arithmetic_and_nothing_else(text, message):
    with pytest.raises(InputError, match=message):
        results()[1].evaluate(text)


def test_a_huge_power_is_worked_out_at_once():
    assert results()[1].value("9 ** 9 ** 9 ** 9") == np.inf
