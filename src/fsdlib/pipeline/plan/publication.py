"""An experiment's quantities, checks and figure, tried on the outline of its results."""

import re
from difflib import get_close_matches
from typing import Any

import numpy as np

from fsdlib.errors import InputError, choices
from fsdlib.pipeline.config.arguments import Resolver
from fsdlib.pipeline.config.calls import Call
from fsdlib.pipeline.config.mistakes import Mistake, Mistakes, under
from fsdlib.pipeline.config.models import Check, Figure, Panel, Table
from fsdlib.pipeline.config.validation import checked, validated
from fsdlib.pipeline.plan.outline import ANYTHING, Outline
from fsdlib.pipeline.store.variables import FIT
from fsdlib.results.quantities import Quantity, Results, listed
from fsdlib.results.values import Values

NO_COLOUR = "it is empty: put a colour such as '#1b9e77' in quotes, since # starts a comment"


def looks_of(written: Any) -> dict[str, Any]:
    """A figure's keys, once its styles and colours are known to exist."""
    from fsdlib.figures import theme

    layout = validated(Figure, written).model_dump()
    layout["style"], colours = listed(layout["style"]), layout["colours"]
    with under("style"):
        theme.rc_for(layout["style"], theme.OWN_SIZE, 1)
    if isinstance(colours, dict):
        names = [name if isinstance(name, str) else f"{name:g}" for name in colours]
        layout["colours"] = dict(zip(names, colours.values(), strict=True))
    with under("colours"):
        for colour in colours.values() if isinstance(colours, dict) else colours:
            theme.ink(colour)
    return layout


def table_keys(table: Table) -> dict[str, Any]:
    """A table's keys, once its values are known to be quantities."""
    values = table.values
    for key, quantity in values.items() if isinstance(values, dict) else enumerate(values):
        with under("values", key):
            checked(Quantity, quantity)
    return table.model_dump()


class PublicationPlanner:
    """Each part is validated by itself, so that one mistake does not hide the others."""

    def __init__(
        self, outline: Outline, simulated: dict[str, list[Any]], mistakes: Mistakes
    ) -> None:
        self.outline, self.simulated, self.mistakes = outline, simulated, mistakes
        self.resolver = Resolver()
        self.named: dict[str, Any] = {}
        self.style_files: list[str] = []
        self._faulty: set[str] = set()
        self._layer_labels: set[str] = set()

    def _results(self) -> Results:
        def read(name: str) -> Values:
            return ANYTHING if name in self._faulty else self.outline.read(name)

        sound = {name: one for name, one in self.named.items() if name not in self._faulty}
        return Results(read, sound, self.simulated, rehearsal=True)

    def quantities(self, written: dict[str, Any]) -> None:
        self.named = written
        for attempt in (
            lambda name: checked(Quantity, written[name]),
            lambda name: self._results().evaluate(name),
        ):
            for name in [name for name in written if name not in self._faulty]:
                before = self.mistakes.count
                with self.mistakes.under("quantities", name):
                    attempt(name)
                self._faulty |= {name} if self.mistakes.count > before else set()

    def checks(self, written: list[Any], resized: bool) -> list[dict[str, Any]]:
        """A size may leave out the cells that a check is about. It then fails, but may run."""
        checks = []
        for index, given in enumerate(written):
            with self.mistakes.under("checks", index):
                check = validated(Check, given)
                for key in check.model_extra or ():
                    if close := get_close_matches(key, Check.model_fields, n=1, cutoff=0.75):
                        raise Mistake(key, f"unknown key; did you mean '{close[0]}'?")
                spec = self.resolver.resolve(
                    "check", {"use": check.use, **(check.model_extra or {})}
                )
                self._try_check(Call(spec, self.resolver.targets), check, resized)
                checks.append(
                    check.model_dump(include={"name", "why", "low", "high"}) | {"statistic": spec}
                )
        return checks

    def _try_check(self, call: Call, check: Check, resized: bool) -> None:
        if not check.low <= check.high or (check.low, check.high) == (-np.inf, np.inf):
            raise InputError("a check needs a band: low, high, or both in that order")
        if precheck := call.component.declared.precheck:
            call.ask(precheck, low=check.low, high=check.high)
        if not call.component.built_in:
            return
        statistic = Values.of(call.on(results := self._results()))
        if not results.reads:
            raise InputError("it names no variable, so it says nothing about the results")
        if not (statistic.given.any() or statistic.vague or resized):
            raise InputError("no cell of the sweep has all the variables that it names")

    def figure(self, written: Any, elsewhere: str) -> dict[str, Any] | None:
        """`elsewhere` is the rest of the file, in which a label for another size may be named."""
        if written is None:
            return None
        from fsdlib.figures import theme
        from fsdlib.figures.rehearsal import check_text

        layout: dict[str, Any] = {"labels": {}, "colours": [], "panels": []}
        panels = written.get("panels") if isinstance(written, dict) else None
        with self.mistakes.under("figure"):
            stand_in: Any = (
                {"panels": [{"layers": [{}]}]} if isinstance(panels, list) and panels else {}
            )
            layout = looks_of(written | stand_in if stand_in else written) | {"panels": []}
            self.style_files = theme.files_of(layout["style"])
        for index, panel in enumerate(panels if isinstance(panels, list) else []):
            with self.mistakes.under("figure", "panels", index):
                layout["panels"].append(self._panel(validated(Panel, panel).model_dump(), layout))
        labels = self._labels()
        printable, colourable = {*self.outline.names, FIT, *labels}, labels | self._layer_labels
        for name, text in layout["labels"].items():
            with self.mistakes.under("figure", "labels", name):
                check_text(text)
                self._refuse_unknown(name, printable, elsewhere)
        for name in layout["colours"] if isinstance(layout["colours"], dict) else ():
            with self.mistakes.under("figure", "colours", name):
                if name in self.outline.names and name not in colourable:
                    raise InputError(
                        f"{name} is a variable or a dimension, and colours go by label: name one "
                        "of a dimension's labels, or give the layer a label"
                    )
                self._refuse_unknown(name, colourable, elsewhere)
        return layout

    def tables(self, written: dict[str, Table]) -> dict[str, Any]:
        for name, table in written.items():
            from fsdlib.figures.tables import tabulate

            with self.mistakes.under("tables", name):
                tabulate(self._results(), **table_keys(table))
        return {name: table.model_dump() for name, table in written.items()}

    def _labels(self) -> set[str]:
        every = [at for stage in self.outline.stages.values() for at in stage.labels.values()]
        return {
            *self.outline.estimators,
            *(str(one) for at in every if at.dtype.kind == "U" for one in at),
            *(f"{one:g}" for at in every if at.dtype.kind in "if" for one in at[:100]),
        }

    def _refuse_unknown(self, name: str, known: set[str], elsewhere: str) -> None:
        if (
            name not in known
            and not self.outline.is_open
            and not re.search(rf"\b{re.escape(name)}\b", elsewhere)
        ):
            raise InputError(f"nothing is called so: {choices(name, known)}")

    def _panel(self, panel: dict[str, Any], layout: dict[str, Any]) -> dict[str, Any]:
        from fsdlib.figures.page import Layout, canvases
        from fsdlib.figures.rehearsal import BlankAxes, check_text

        mistakes, layers = Mistakes(), {}
        for place, layer in enumerate(panel["layers"]):
            with mistakes.under("layers", place):
                if layer.get("colour", "") is None:
                    raise Mistake("colour", NO_COLOUR)
                layers[place] = Call(self.resolver.resolve("layer", layer), self.resolver.targets)
        texts = [(key, panel[key] or "") for key in ("title", "x_label", "y_label")]
        labels = {
            place: str(call.every_argument.get("label", "")) for place, call in layers.items()
        }
        self._layer_labels |= set(labels.values())
        texts += [(f"layers.{place}.label", label) for place, label in labels.items()]
        for key, text in texts:
            with mistakes.under(key):
                check_text(text)
        for name in panel["log"]:
            with mistakes.under(f"{name}_limits"):
                if any(end is not None and end <= 0 for end in panel[f"{name}_limits"] or ()):
                    raise InputError("a logarithmic axis needs positive limits")
        with mistakes.under():
            for canvas, _ in canvases(panel, self._results(), Layout(**layout), BlankAxes):
                before = mistakes.count
                for place, call in layers.items():
                    with mistakes.under("layers", place):
                        if call.component.built_in:
                            call.on(canvas)
                if (
                    mistakes.count > before
                    or len(layers) < len(panel["layers"])
                    or not all(call.component.built_in for call in layers.values())
                ):
                    break
        mistakes.raise_any()
        return panel | {"layers": [call.spec for call in layers.values()]}
