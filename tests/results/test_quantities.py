import numpy as np
import pytest
import xarray as xr

from fsdlib.errors import InputError
from fsdlib.results.checks import agreement, band, judge
from fsdlib.results.quantities import Results

N = np.array([10, 100, 1000])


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
    return table, Results(table.__getitem__, named)


def test_the_standard_error_is_over_replicates_and_undefined_for_one():
    table, five = results()
    mean, error = five.estimate("risk")
    np.testing.assert_allclose(mean, table.risk.mean("replicate"))
    np.testing.assert_allclose(error, table.risk.std("replicate", ddof=1) / np.sqrt(5))
    assert results(1)[1].estimate("risk")[1].isnull().all()


def test_the_median_has_its_textbook_standard_error():
    table, many = results(4001)
    median, error = many.estimate({"of": "risk", "average": "median"})
    np.testing.assert_allclose(median, table.risk.median("replicate"))
    np.testing.assert_allclose(error, 1.2533 * 0.05 / N / np.sqrt(4001), rtol=0.08)


def test_a_ratio_of_paired_draws_has_no_error():
    value, error = results()[1].estimate({"of": {"of": "risk", "times": 2}, "over": "risk"})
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
    ):  # fmt: skip
        np.testing.assert_allclose(some.value(quantity), expected)


def test_missing_draws_are_skipped():
    table, some = results()
    table.risk[0, 0] = np.nan
    mean, error = some.estimate({"of": "risk", "at": {"n": 10}})
    rest = table.risk.values[1:, 0]
    np.testing.assert_allclose([mean, error], [rest.mean(), rest.std(ddof=1) / 2])


def test_a_wrong_formula_fails_each_kind_of_check():
    some = results(50)[1]
    for power, passes in ((2, True), (2.1, False)):
        formula = {"of": "rate", "power": power}
        assert judge(band(some, {"of": "risk", "over": formula}), 0.9, 1.1).passed is passes
        assert judge(agreement(some, "risk", formula), 0, 0.02).passed is passes


def test_a_verdict_reports_the_worst_value_and_needs_one():
    assert judge(xr.DataArray([1, 5, np.nan]), 0, 5.5).value == 5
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
