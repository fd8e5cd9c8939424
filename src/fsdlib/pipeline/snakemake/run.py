"""What the Snakefile asks of the plan: each rule's inputs and resources."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from fsdlib.core.files import write_text
from fsdlib.errors import ConfigError, choices, error_text
from fsdlib.pipeline.plan import resources
from fsdlib.pipeline.plan.cache import Plan
from fsdlib.pipeline.snakemake.dates import hand_out, stamp
from fsdlib.pipeline.store import layout
from fsdlib.pipeline.store.layout import known_experiments
from fsdlib.pipeline.store.records import discard_truncated, is_published, peek
from fsdlib.results.wording import departure_text

Flag = Callable[[str], str]


def leave(message: str) -> NoReturn:
    """End the run with this message, and no traceback."""
    sys.exit(error_text(message))


class Run:
    """One invocation of Snakemake. `planned` gives the plan, under changes to its settings.

    Keys decide what is current, so a current job's inputs pass through `ancient`, the flag that
    makes Snakemake ignore their dates. No other job's may: Snakemake would skip it.
    """

    def __init__(self, planned: Callable[..., Plan], ancient: Flag, is_main: bool) -> None:
        plan = planned()
        self._planned, self._ancient = planned, ancient
        self.forced: list[str] = []
        self.experiments: dict[str, Any] = plan["experiments"]
        self.broken: dict[str, str] = plan["broken"]
        self.mistakes = str(layout.MISTAKES)
        self.gallery_key: str = plan["gallery"]
        self.memory_limit_mb: float | None = plan["max_memory_mb"]
        # These also have the experiments that only a user's rule asks for.
        self._stages, self._blocks = dict(self.experiments), dict[str, list[str]]()
        self._is_writer = False
        self._handed_out: dict[tuple[str, str], list[str]] = {}
        self._wanted: set[str] = set()
        self._current = {name: self._is_current(name) for name in [*self.experiments, ""]}
        for name, is_current in self._current.items() if is_main else ():
            stamp(name, self._outputs(name), is_current)

    def begin(self, machine_mb: float | None) -> None:
        """Called under the folder's lock, before Snakemake looks at any file."""
        self._is_writer = True
        self.memory_limit_mb = self.memory_limit_mb or machine_mb
        for name in self.experiments:
            for path in discard_truncated(name):
                print(f"{path} is truncated, and will be made again", file=sys.stderr)
        for (name, stage), paths in self._handed_out.items():
            hand_out(name, stage, paths)

    def announce(self) -> None:
        """Say where the results of the jobs to come will be, for `open_results`."""
        for name in self._wanted:
            if not self._current[name]:
                write_text(layout.unpublished_path(name), json.dumps(self._stored(name)))

    def end(self, has_worked: bool) -> dict[str, bool]:
        """Whether each figure that the run was to publish is current. The gallery says so too."""
        wanted = [name for name in self.experiments if name in self._wanted]
        current = {name: self._is_current(name) for name in wanted}
        for name in filter(current.get, current):
            layout.unpublished_path(name).unlink(missing_ok=True)
        is_marked = not current.keys().isdisjoint(peek(layout.GALLERY_RECORD).get("behind", ()))
        if (has_worked or self.broken or is_marked) and not (
            self._is_current("") and all(current.values())
        ):
            from fsdlib.pipeline.execute.summary import amend_gallery

            amend_gallery(current, self.broken)
        return current

    def artifacts(self, experiment: str, stage: str) -> list[str]:
        """The current files of a stage, one for each block of replicates."""
        if not (stages := self._keys(experiment)):
            return [self.mistakes]
        if stage not in stages:
            raise ConfigError(f"{experiment} has no stage '{stage}': {choices(stage, stages)}")
        self._handed_out[experiment, stage] = paths = self._stored(experiment)[stage]
        if self._is_writer:
            hand_out(experiment, stage, paths)
        return paths

    def targets(self) -> list[str]:
        """All that a run is to make. Mistakes come last, so that they block nothing else."""
        return self.results() + [self.mistakes] * bool(self.broken)

    def results(self) -> list[str]:
        """Everything a full run leaves, so that any file that was deleted is made again."""
        paths: list[Any] = [layout.GALLERY, layout.CHECKS]
        for name in self.experiments:
            paths += self._outputs(name)
            paths += [path for some in self._stored(name).values() for path in some]
        return list(map(str, paths))

    def pattern(self, drawn: bool | None = None) -> str:
        """A regular expression for all experiments, or for the chosen with a figure or none."""
        if drawn is None:
            names = list(known_experiments())
        else:
            names = [n for n, at in self.experiments.items() if at["figure"]["drawn"] == drawn]
        return "|".join(map(re.escape, [*names, *self.broken] if drawn else names)) or "(?!)"

    def refuse(self, *names: str) -> NoReturn:
        leave("\n".join(self.broken[name] for name in names))

    def key(self, stage: str) -> Callable[[Any], str]:
        return lambda wildcards: self.experiments[wildcards.experiment][stage]["key"]

    def upstream(self, stage: str) -> Callable[[Any], list[str]]:
        def inputs(wildcards: Any) -> list[str]:
            name = wildcards.experiment
            block = wildcards.block
            keys = self._keys(wildcards.experiment)
            if wildcards.key != keys.get(stage):
                leave(f"{wildcards.key} is not the current key of {name}'s {stage}")
            paths = [str(layout.artifact_path(name, s, key, block)) for s, key in keys.items()]
            *earlier, own = paths[: list(keys).index(stage) + 1]
            if Path(own).exists() and stage not in self.forced:
                return list(map(self._ancient, earlier))
            self._refuse_too_large(stage, wildcards)
            return earlier

        return inputs

    def figure_inputs(self, wildcards: Any) -> list[str]:
        if (name := wildcards.experiment) in self.broken:
            self.refuse(name)
        stored = self._stored(name)
        self._wanted.add(name)
        return self._publishing("figure", name, [path for some in stored.values() for path in some])

    def gallery_inputs(self, wildcards: Any) -> list[str]:
        return self._publishing(
            "gallery", "", [str(layout.record_path(n)) for n in self.experiments]
        )

    def _publishing(self, rule: str, name: str, inputs: list[str]) -> list[str]:
        inputs = [*inputs, str(layout.stamp_path(name))]
        is_current = self._current[name] and rule not in self.forced
        return list(map(self._ancient, inputs)) if is_current else inputs

    def _outputs(self, name: str) -> list[Path]:
        """What a job writes under fixed names. Without a name, it is the gallery's."""
        if not name:
            return [layout.GALLERY_RECORD, layout.GALLERY, layout.CHECKS]
        drawn = self.experiments[name]["figure"]["drawn"]
        return [layout.record_path(name), *(layout.figure_paths(name) if drawn else ())]

    def _is_current(self, name: str) -> bool:
        if name:
            return is_published(name, self.experiments[name]["figure"]["key"])
        is_there = all(path.exists() for path in self._outputs(name))
        return is_there and peek(layout.GALLERY_RECORD).get("key") == self.gallery_key

    def memory(self, stage: str) -> Callable[..., int]:
        def mem_mb(wildcards: Any, attempt: int) -> int:
            wanted = resources.memory_mb(*self._cost(stage, wildcards)) * 2 ** (attempt - 1)
            return int(min(wanted, self.memory_limit_mb or wanted))

        return mem_mb

    def minutes(self, stage: str) -> Callable[..., int]:
        def runtime(wildcards: Any, attempt: int) -> int:
            return resources.minutes(*self._cost(stage, wildcards)) * 3 ** (attempt - 1)

        return runtime

    def _cost(self, stage: str, wildcards: Any) -> tuple[dict[str, float], int]:
        planned = self._stages[wildcards.experiment][stage]
        count = planned.get("replicates") or len(layout.block_range(wildcards.block))
        return planned["cost"], count

    def _refuse_too_large(self, stage: str, wildcards: Any) -> None:
        """Before anything starts."""
        needed, limit = resources.memory_mb(*self._cost(stage, wildcards)), self.memory_limit_mb
        if self._is_writer and limit and needed > limit:
            leave(
                f"{wildcards.experiment}: a {stage} job needs about {needed:,} MB of memory, and "
                f"the limit is {limit:,.0f} MB: lower its block, problem.n or the dimension, or "
                "set max_memory_mb"
            )

    def caption(self, wildcards: Any) -> str:
        """The figure's text for Snakemake's report, escaped so that it stays text in RST."""
        figure = self.experiments[wildcards.experiment]["figure"]
        text, made = figure["text"], departure_text(figure)
        last = f"Made with {made}." if made else text["seen"]
        words = " ".join(f"{text['claim']} ({text['source']}) {last}".split())
        return re.sub(r"([^\w ])", r"\\\1", words)

    def _keys(self, experiment: str) -> dict[str, str]:
        """Each stage's key, or none if it has mistakes. One not chosen is planned on demand."""
        if experiment not in self._stages | self.broken:
            plan = self._planned(experiments=[experiment])
            self._stages |= plan["experiments"]
            self.broken |= plan["broken"]
        planned = self._stages.get(experiment, {})
        return {stage: one["key"] for stage, one in planned.items() if stage != "figure"}

    def _stored(self, name: str) -> dict[str, list[str]]:
        keys = self._keys(name)
        if name not in self._blocks:
            figure = self._stages[name]["figure"]
            self._blocks[name] = layout.blocks(name, keys, figure["replicates"], figure["block"])
        return {
            stage: [str(layout.artifact_path(name, stage, key, one)) for one in self._blocks[name]]
            for stage, key in keys.items()
        }
