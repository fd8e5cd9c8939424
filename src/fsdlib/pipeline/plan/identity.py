"""The key of each cell and each stage: a hash of its config, code, files and earlier stages."""

import json
from collections.abc import Mapping
from typing import Any

from fsdlib.pipeline.config.calls import input_files, specs_in, target_name
from fsdlib.pipeline.config.contracts import component_at
from fsdlib.pipeline.config.mistakes import foreign_code
from fsdlib.pipeline.plan.sources import Sources
from fsdlib.pipeline.store import uses
from fsdlib.pipeline.store.digests import digest, file_digest
from fsdlib.pipeline.store.layout import Request, is_built_in, key_folder

# The modules that decide what a job writes, beside its components.
STAGE_RUNNER, FIGURE_RUNNER = "fsdlib.pipeline.execute.stage", "fsdlib.pipeline.execute.publish"


class Identity:
    """Gives one experiment's requests their keys. `read` has every file that these rest on."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.read: dict[str, str | None] = {}
        self._code: dict[str, str] = {}

    def add_keys(self, requests: Mapping[str, Request]) -> None:
        earlier: dict[str, Request] = {}
        for stage, request in requests.items():
            request |= {"upstream": {name: one["key"] for name, one in earlier.items()}}
            request["files"], targets = {}, request["targets"].values()
            runner = FIGURE_RUNNER if stage == "figure" else STAGE_RUNNER
            with foreign_code():  # a module that is imported inside a function may not even parse
                request["sources"] = self.sources.of([runner, *targets])
            modules = {target.partition(":")[0] for target in targets}
            request["roots"] = [str(self.sources.roots[m]) for m in modules & {*self.sources.roots}]
            request["runs_own_code"] = not all(map(is_built_in, targets)) or any(
                one["runs_own_code"] for one in earlier.values()
            )
            if stage == "figure":
                parts = self._parts(request, [request["checks"], request["figure"]])
                shown = [request["experiment"], json.dumps(request["config"]), request["overrides"]]
                styles = [self._file(request, path) for path in request["style_files"]]
                content = [shown, self._code_of(runner), parts, list(filter(None, styles))]
            else:
                content = [list(request["cells"][0]["labels"]), self._cells(request, earlier)]
            request["key"] = self._followed(request, digest([content, request["upstream"]]))
            self.read |= {one["path"]: one["bytes"] for one in request["sources"].values()}
            earlier[stage] = request
        self.read |= dict.fromkeys(self.sources.absent)

    def _cells(self, request: Request, earlier: Mapping[str, Request]) -> list[str]:
        """A cell's key is blind to the other cells, so that it outlives a change of the sweep."""
        common = [request["stage"], request["seed"], self._code_of(STAGE_RUNNER)]
        parents = [
            (
                list(one["cells"][0]["labels"]),
                dict(zip(_places(one), one["cell_keys"], strict=True)),
            )
            for one in earlier.values()
        ]
        request["cell_keys"] = []
        for cells, before in ((request["cells"], parents), (request["theory"], [])):
            for cell in cells:
                above = [
                    keys[tuple(cell["labels"][axis] for axis in axes)] for axes, keys in before
                ]
                identity = [common, cell, self._parts(request, cell), above]
                request["cell_keys"].append(digest(identity))
        return request["cell_keys"]

    def _parts(self, request: Request, config: Any) -> dict[str, str | None]:
        """The code and the input files of the components in this config."""
        parts: dict[str, str | None] = {}
        for spec in specs_in(config):
            target = request["targets"][target_name(spec)]
            parts[target] = self._code_of(target)
            for name, key in component_at(spec["kind"], target).keys.items():
                for path in input_files(key.annotation, spec["with"].get(name, key.default)):
                    parts[path] = self._file(request, path)
        return parts

    def _file(self, request: Request, path: str) -> str | None:
        if path not in self.read:
            self.read[path] = file_digest(path)
        request["files"][path] = self.read[path]
        return self.read[path]

    def _code_of(self, target: str) -> str:
        if target not in self._code:
            modules = self.sources.of([target])
            self._code[target] = digest({name: one["code"] for name, one in modules.items()})
        return self._code[target]

    def _followed(self, request: Request, key: str) -> str:
        """The key itself, unless what is stored under it used a file that has changed since."""
        folder = key_folder(request["experiment"], request["stage"], key)
        for name, _ in uses.recorded(folder):
            if (path := str(uses.path_of(name))) not in self.read:
                self.read[path] = file_digest(path)
        now = uses.changed(folder)
        return self._followed(request, digest([key, now])) if now else key


def _places(request: Request) -> list[tuple[Any, ...]]:
    return [tuple(cell["labels"].values()) for cell in request["cells"]]
