"""What the Snakefile asks of the plan: each rule's inputs and resources."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from fsdlib.errors import ArtifactError, ConfigError, choices
from fsdlib.pipeline.plan import resources
from fsdlib.pipeline.plan.cache import load_plan
from fsdlib.pipeline.store import layout
from fsdlib.pipeline.store.records import check_format, peek

Flag = Callable[[str], str]


class Run:
    """One invocation of Snakemake.

    Keys decide what is current, so a current job's inputs pass through `ancient`, the flag that
    makes Snakemake ignore their dates. No other job's may: Snakemake would skip it.
    """

    def __init__(
        self, settings: dict[str, Any], origin: str, ancient: Flag, is_main: bool = True
    ) -> None:
        plan, self.ancient, self.is_main = load_plan(settings, origin), ancient, is_main
        self.experiments: dict[str, Any] = plan["experiments"]
        self.broken: dict[str, str] = plan["broken"]
        self.mistakes = str(layout.MISTAKES)
        self.gallery_key: str = plan["gallery"]
        self.memory_limit_mb: float | None = plan["max_memory_mb"]
        self._blocks = {
            name: layout.blocks(
                name, at["problem"]["key"], at["figure"]["replicates"], at["figure"]["block"]
            )
            for name, at in self.experiments.items()
        }
        if is_main:
            self._discard_truncated()

    def artifacts(self, experiment: str, stage: str) -> list[str]:
        """The current files of a stage, one for each block of replicates."""
        if experiment in self.broken:
            return [self.mistakes]
        if experiment not in self.experiments:
            raise ConfigError(
                f"no experiment '{experiment}': {choices(experiment, self.experiments)}"
            )
        if stage not in self._stages(experiment):
            raise ConfigError(f"{experiment} has no stage '{stage}'")
        return [self._artifact(experiment, stage, block) for block in self._blocks[experiment]]

    def targets(self) -> list[str]:
        """All that a run is to make. Mistakes come last, so that they block nothing else."""
        return self.results() + [self.mistakes] * bool(self.broken)

    def results(self) -> list[str]:
        """Everything a full run leaves, so that any file that was deleted is made again."""
        paths: list[Any] = [layout.GALLERY, layout.CHECKS]
        for name in self.experiments:
            paths += self._published(name)
            paths += [path for stage in self._stages(name) for path in self.artifacts(name, stage)]
        return list(map(str, paths))

    def pattern(self, drawn: bool | None = None) -> str:
        """A regular expression for the experiments' names: all, or those with a figure or none."""
        names = [
            name for name, at in self.experiments.items() if drawn in (None, at["figure"]["drawn"])
        ]
        return "|".join(map(re.escape, [*names, *self.broken] if drawn else names)) or "(?!)"

    def refuse(self, *names: str) -> NoReturn:
        """End the run with these experiments' mistakes, and no traceback."""
        lines = [line for name in names for line in self.broken[name].splitlines()]
        sys.exit("\n".join(f"error: {line}" for line in lines))

    def _published(self, name: str) -> list[Path]:
        drawn = self.experiments[name]["figure"]["drawn"]
        return [layout.record_path(name), *(layout.figure_paths(name) if drawn else ())]

    def key(self, stage: str) -> Callable[[Any], str]:
        return lambda wildcards: self.experiments[wildcards.experiment][stage]["key"]

    def upstream(self, stage: str) -> Callable[[Any], list[str]]:
        def inputs(wildcards: Any) -> list[str]:
            name, earlier = wildcards.experiment, layout.STAGES[: layout.STAGES.index(stage)]
            if wildcards.key != self.experiments[name].get(stage, {}).get("key"):
                raise ConfigError(f"{wildcards.key} is not the current key of {name}'s {stage}")
            stages = [before for before in earlier if before in self.experiments[name]]
            paths = [self._artifact(name, before, wildcards.block) for before in stages]
            stored = Path(self._artifact(name, stage, wildcards.block)).exists()
            return list(map(self.ancient, paths)) if stored else paths

        return inputs

    def figure_inputs(self, wildcards: Any) -> list[str]:
        if (name := wildcards.experiment) in self.broken:
            self.refuse(name)
        stored = [path for stage in self._stages(name) for path in self.artifacts(name, stage)]
        outputs = self._published(name)
        return self._publishing(stored, name, self.experiments[name]["figure"]["key"], outputs)

    def gallery_inputs(self, wildcards: Any) -> list[str]:
        records = [str(layout.record_path(name)) for name in self.experiments]
        outputs = [layout.GALLERY_RECORD, layout.GALLERY, layout.CHECKS]
        return self._publishing(records, "gallery", self.gallery_key, outputs)

    def _publishing(self, inputs: list[str], name: str, key: str, outputs: list[Path]) -> list[str]:
        """The inputs of a job whose outputs have fixed names; the first output records its key.

        If that key is not the current one, the job's request is made newer than its outputs.
        """
        request = layout.request_path(name, key)
        inputs, present = [*inputs, str(request)], [path for path in outputs if path.exists()]
        if present == outputs and peek(outputs[0]).get("key") == key:
            return list(map(self.ancient, inputs))
        if self.is_main and present:
            request.touch()
            now = request.stat().st_mtime
            for path in present:
                if path.stat().st_mtime >= now:  # written by a machine whose clock is ahead
                    os.utime(path, (now - 1, now - 1))
        return inputs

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
        planned = self.experiments[wildcards.experiment][stage]
        count = planned.get("replicates") or len(layout.block_range(wildcards.block))
        return planned["cost"], count

    def limit_memory(self, machine_mb: float | None) -> None:
        """Refuse, before anything starts, a job that cannot fit."""
        limit = self.memory_limit_mb = self.memory_limit_mb or machine_mb
        for name, planned in self.experiments.items():
            for stage in self._stages(name):
                waiting = [
                    len(layout.block_range(block))
                    for block in self._blocks[name]
                    if not Path(self._artifact(name, stage, block)).exists()
                ]
                needed = resources.memory_mb(planned[stage]["cost"], max(waiting)) if waiting else 0
                if limit and needed > limit:
                    raise ConfigError(
                        f"{name}: a {stage} job needs about {needed:,} MB of memory, and the limit "
                        f"is {limit:,.0f} MB: lower its block, problem.n or the dimension, or set "
                        "max_memory_mb"
                    )

    def caption(self, wildcards: Any) -> str:
        """The figure's text for Snakemake's report, escaped so that it stays text in RST."""
        text = self.experiments[wildcards.experiment]["figure"]["text"]
        words = " ".join(f"{text['claim']} ({text['source']}) {text['seen']}".split())
        return re.sub(r"([^\w ])", r"\\\1", words)

    def _stages(self, experiment: str) -> list[str]:
        return [stage for stage in layout.STAGES if stage in self.experiments[experiment]]

    def _artifact(self, experiment: str, stage: str, block: str) -> str:
        key = self.experiments[experiment][stage]["key"]
        return str(layout.artifact_path(experiment, stage, key, block))

    def _discard_truncated(self) -> None:
        for name in self.experiments:
            if record := peek(layout.record_path(name)):
                check_format(layout.record_path(name), record.get("fsdlib_format"))
            for sizes in record.get("artifacts", {}).values():
                for path, size in ((Path(path), size) for path, size in sizes.items()):
                    if path.is_file() and path.stat().st_size < size and _is_damaged(path):
                        print(f"{path} is truncated, and will be made again", file=sys.stderr)
                        path.unlink()


def _is_damaged(path: Path) -> bool:
    from fsdlib.pipeline.store.artifacts import load_artifact

    try:
        load_artifact(path)
    except ArtifactError:
        return True
    return False
