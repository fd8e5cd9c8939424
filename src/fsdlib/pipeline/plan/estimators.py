"""Estimators side by side: which a later component runs for, and whose arguments it gets."""

from dataclasses import dataclass
from typing import Any

from fsdlib.errors import InputError
from fsdlib.pipeline.config.arguments import Earlier
from fsdlib.pipeline.store.columns import Columns
from fsdlib.pipeline.store.layout import STAGES
from fsdlib.results.quantities import listed


@dataclass(frozen=True)
class Estimator:
    """A component of the fit stage. `columns` is None if what it gives is not known."""

    prefix: str
    arguments: dict[str, Any]
    columns: Columns | None = None
    vague: bool = True
    named_for_it: bool = False

    def may_give(self, name: str) -> bool:
        return self.columns is None or name in self.columns


def names_in(fit: Estimator) -> set[str]:
    return {name for key, column in (fit.columns or {}).items() for name in (key, *column.labels)}


def whole_fit(estimators: list[Estimator]) -> Estimator:
    """What a component that takes the whole `fit` sees under plain names."""
    plain = [one for one in estimators if not one.prefix]
    columns = {name: column for one in plain for name, column in (one.columns or {}).items()}
    return Estimator("", {}, columns, vague=any(one.vague for one in plain))


def served(
    component: Any, use: str, estimators: list[Estimator], config: dict[str, Any]
) -> list[Estimator | None]:
    """The estimators for each of which a component runs; None stands for one run in all."""
    for stage in component.supplied & {"fit", "decomposition"} | (
        {"fit"} if component.estimate else set()
    ):
        if not config[stage]:
            raise InputError(f"{use} needs a {stage} stage, and there is none")
    needs = [*filter(None, [component.estimate]), *component.declared.reads]
    apart = any(one.named_for_it for one in estimators) and not component.supplied.isdisjoint(
        STAGES[1:]
    )
    if not component.estimate and not apart:
        whole = whole_fit(estimators)
        if not whole.vague and (missing := [name for name in needs if name not in names_in(whole)]):
            raise InputError(f"{use} needs a fit that gives {missing[0]}")
        return [None]
    candidates = [
        one
        for one in estimators
        if one.may_give(component.estimate or "coef")
        or (not component.estimate and one.may_give("dual"))
    ]
    able = [one for one in candidates if one.vague or names_in(one) >= set(needs)]
    # The author of a prefix may want the split of only some. Nothing else is left out unsaid.
    unable = [one for one in candidates if one not in able and (one.named_for_it or not one.prefix)]
    if unable or not able:
        first = (unable or candidates or estimators)[0]
        missing = [name for name in needs if name not in names_in(first)]
        lacking = first.arguments.get("use")
        raise InputError(f"{use} needs a fit that has {' and '.join(missing)}; {lacking} does not")
    unprefixed = [one for one in able if not one.prefix]
    return [
        one
        for one in able
        if one.prefix or one is min(unprefixed, key=lambda one: one.columns is None)
    ]


def earlier_stages(
    stage: str, config: dict[str, Any], estimators: list[Estimator], own: Estimator | None
) -> Earlier:
    fits = [
        one.arguments | (given if isinstance(given, dict) else {})
        for one, given in zip(estimators, listed(config["fit"]), strict=True)
        if own is None or one is own
    ]
    between = [one for one in listed(config["decomposition"]) if isinstance(one, dict)]
    return [
        *([("decomposition", between)] * (stage == "bounds")),
        ("fit", fits),
        ("problem", [config["problem"]]),
    ]
