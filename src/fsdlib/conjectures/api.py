"""The search for the worst case of a claimed rate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.random import Generator

from fsdlib.conjectures import confirm
from fsdlib.conjectures.box import Box
from fsdlib.conjectures.climb import Climb
from fsdlib.conjectures.family import Family, as_family
from fsdlib.conjectures.report import AT_EACH_N, Finding, columns, summary
from fsdlib.conjectures.schedule import beyond_the_ends, past_validation, search
from fsdlib.conjectures.simplify import simplified
from fsdlib.conjectures.trials import Ratio, Trials
from fsdlib.conjectures.verdict import Verdict, verdict
from fsdlib.core.arrays import finite_array, whole
from fsdlib.core.labelled import variable
from fsdlib.core.progress import progress_bar
from fsdlib.errors import InputError
from fsdlib.prediction.risk import sample_size

BUDGET, BUDGET_PER_N, LEAST_PER_N = 1800, 600, 10
# The calls that are kept back for each witness, and for each of two tests of the trend.
FINISHING, MOST_KEPT_BACK = 60, 0.25


def worst_case(
    ratio: Ratio,
    n: int | Sequence[int] = (100, 400, 1600),
    seed: Any = 0,
    *,
    least: bool = False,
    family: Family | Mapping[str, Any] | None = None,
    budget: int | None = None,
    replicates: int | None = None,
    progress: bool = True,
) -> xr.Dataset:
    """Search for the problem on which a ratio, such as error over rate, is largest at each n.

    If the worst ratio settles as n grows, it estimates the constant of the rate. If it grows, the
    problems found are a counterexample. Either way it is a lower bound on the worst case, and
    never a proof.

    Parameters
    ----------
    ratio : callable
        `ratio(problem, n)` gives a number or an array, such as one along t, with NaN where the
        hypotheses fail. The worst entry counts. A problem on which fsdlib raises an error of its
        own, such as `InfeasibleError`, is left out and reported. Any other error ends the search.
    n : int or list of int
        The sample sizes. A trend needs two or more, and is clearest with three, far apart.
    seed : int
        Anything that `numpy.random.default_rng` takes.
    least : bool
        Search for the least ratio, as for a lower bound on the error.
    family : Family or dict, optional
        The problems to try. By default they are `Levels`, with up to three levels of variance at
        most 1, and any multiplicities, signal and noise.
    budget : int, optional
        The most calls of `ratio` in all. The default is 1800, and 600 more for each n.
    replicates : int, optional
        The draws that confirm each witness: the ratio is called again, while `predict_risk` gives
        simulated risks. By default, up to 32 where that takes about a second. 0 skips it.
    progress : bool
        Show a bar in a terminal or a notebook, if the search takes over a second.

    Returns
    -------
    Dataset
        Along increasing `n`: the worst `ratio` found; its witness, simplified at a cost of at most
        1%, as a `problem` and as `yaml`; the `place` of the worst entry, and each of its labels
        as a variable such as `t`; `simulated`, `simulated_se`, `is_simulated`, `confirmed` and
        `validated`; and the numbers of problems `tried` and `refused`. The attribute `verdict` is
        "settles", "grows" ("falls" with `least`) or "unclear", `slope` is the latest exponent of n,
        and `summary` says it all in words.

    Raises
    ------
    InputError
        If the ratio raises, or is NaN everywhere. The message and the attribute `problem` give a
        problem on which it did.

    Examples
    --------
    Is the risk of ridge at most the signal's energy plus the noise's variance, up to a constant?

    >>> def ratio(problem, n):
    ...     risk = fsd.predict_risk(problem, n, "ridge", t=n).risk
    ...     return risk / (problem.energy.sum() + problem.noise_std**2)
    >>> found = fsd.worst_case(ratio, n=[50, 200], budget=600)
    >>> found.verdict, round(found.problem.sel(n=200).item().p, -1)  # the interpolation peak
    ('grows', 200)
    """
    if not callable(ratio):
        raise InputError(f"ratio must be a function ratio(problem, n), got {ratio!r:.60}")
    sizes, family, rng = sample_sizes(n), as_family(family), _generator(seed)
    budget, replicates = checked_budget(budget, len(sizes)), checked_replicates(replicates)
    boxes = [Box(family, size) for size in sizes]
    finishing = min(FINISHING, int(MOST_KEPT_BACK * budget / (len(sizes) + 2)))

    with progress_bar("worst case", budget, "calls", progress) as bar, np.errstate(all="ignore"):
        trials = Trials(ratio, least, bar.update)
        climbs = [Climb(trials, box, rng) for box in boxes]
        with trials.watching_t():
            search(climbs, budget - finishing * (len(sizes) + 2))
        if not (reached := [climb for climb in climbs if climb.best]):
            raise trials.without_value()
        judged = _judged(reached, finishing)
        findings = [_finding(climb, replicates, finishing) for climb in climbs]

    if refuted := [one.n for one in findings if one.check.is_refuted]:
        judged = Verdict("unclear", f"simulation is far from the prediction at n = {refuted[0]:,}")
    result = AT_EACH_N.dataset({"n": sizes}, **columns(findings, trials))
    problems = np.array([one.witness and one.witness.problem() for one in findings], object)
    result["problem"] = variable(problems, "the witness", "n")
    labels = [one.trial.labels for one in findings]
    for dim in {dim: None for some in labels for dim in some if dim not in result.variables}:
        worst = np.array([some.get(dim, np.nan) for some in labels])
        result[dim] = variable(worst, f"{dim} of the witness's worst entry", "n")
    words = summary(findings, trials, judged)
    return result.assign_attrs(verdict=judged.word, slope=judged.slope, summary=words)


def sample_sizes(n: Any) -> list[int]:
    sizes = sorted(map(sample_size, np.atleast_1d(finite_array("n", n, ndim=(0, 1))).tolist()))
    if len(set(sizes)) < len(sizes):
        raise InputError(f"n must list each sample size once, got {sizes}")
    return sizes


def checked_budget(budget: int | None, sizes: int) -> int:
    if budget is None:
        return BUDGET + BUDGET_PER_N * sizes
    return whole("budget", budget, least=LEAST_PER_N * sizes)


def checked_replicates(replicates: int | None) -> int | None:
    """A standard error takes two batches of two draws."""
    return replicates and whole("replicates", replicates, least=4)


def _generator(seed: Any) -> Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise InputError(f"seed cannot be {seed!r:.60}: {error}") from None


def _judged(climbs: list[Climb], calls: int) -> Verdict:
    trials, n = climbs[-1].trials, [climb.box.n for climb in climbs]
    last = [one for one in trials.at(n[-1]).values() if one.returned is not None]
    judge = partial(verdict, n, beyond_the_ends(climbs[-1], calls), last, trials.sign < 0)
    found = judge([climb.score for climb in climbs])
    if not found.is_worse or (trusted := judge(past_validation(climbs, calls))).is_worse:
        return found
    return trusted._replace(reason=f"{trusted.reason}, if predictions that are not validated count")


def _finding(climb: Climb, replicates: int | None, calls: int) -> Finding:
    trials, n = climb.trials, climb.box.n
    if not climb.best:
        return Finding(n)
    confirming = min(confirm.MOST_CALLS, calls)
    witness = simplified(climb, calls - confirming)
    check = confirm.confirmation(trials, witness, n, replicates, confirming, climb.rng)
    return Finding(n, witness, trials(witness, n), check)
