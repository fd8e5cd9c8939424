"""The code that a component imports, as far as reading it can tell. Jobs record the rest."""

import ast
import importlib
import inspect
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from fsdlib.core.files import write_text
from fsdlib.pipeline.store import digests
from fsdlib.pipeline.store.digests import bytes_digest, code_digest, digest, file_digest, parsed
from fsdlib.pipeline.store.layout import PACKAGE, SCRATCH, is_built_in
from fsdlib.pipeline.store.records import peek

# One module: its "path", the digests of its "bytes" and of its "code".
Source = dict[str, str]


@contextmanager
def importable(*folders: Path | str) -> Iterator[None]:
    """Let components be found in these folders, without hiding a library of the same name."""
    added = [path for path in dict.fromkeys(map(str, folders)) if path not in sys.path]
    sys.path += added
    try:
        yield
    finally:
        sys.path[:] = [path for path in sys.path if path not in added]


class Sources:
    """The source files at one moment. Each is read once, and parsed only if it is new."""

    def __init__(self) -> None:
        reader = digest([file_digest(path) for path in (__file__, digests.__file__)])
        self._store = SCRATCH / f"sources-{reader}.json"
        self._outlines: dict[str, Any] = peek(self._store)
        self._stored = dict(self._outlines)
        self._modules: dict[tuple[str, Path], tuple[Source, list[str]] | None] = {}
        self._closures: dict[str, dict[str, Source]] = {}
        # Where the user's modules lie, and the files that would be imported if they existed.
        self.roots: dict[str, Path] = {}
        self.absent: set[str] = set()

    def of(self, targets: Iterable[str]) -> dict[str, Source]:
        """These components' modules, and all they import from fsdlib, their packages or here."""
        found: dict[str, Source] = {}
        for module in sorted({target.partition(":")[0] for target in targets}):
            if module not in self._closures:
                self._closures[module] = self._closure(module)
            found |= self._closures[module]
        return found

    def save(self) -> None:
        if self._outlines != self._stored:
            write_text(self._store, json.dumps(self._outlines))

    def _closure(self, module: str) -> dict[str, Source]:
        roots = {"fsdlib": PACKAGE.parent}
        if (top := module.partition(".")[0]) != "fsdlib":
            path = Path(inspect.getfile(importlib.import_module(module)))
            roots[top] = path.parents[module.count(".") + (path.stem == "__init__")]
            self.roots[module] = roots[top]
        found: dict[str, Source] = {}
        # The top-level package holds only the version, which is no part of a result.
        waiting, seen, here = [module], {"fsdlib"}, Path.cwd()
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                place = name, roots.get(name.partition(".")[0], here)
                if place not in self._modules:
                    self._modules[place] = self._read(*place)
                if known := self._modules[place]:
                    found[name] = known[0]
                    waiting += known[1]
        return found

    def _read(self, name: str, root: Path) -> tuple[Source, list[str]] | None:
        stem = root.joinpath(*name.split("."))
        options = (stem / "__init__.py", stem.with_name(stem.name + ".py"))
        if not (path := next(filter(Path.is_file, options), None)):
            if not is_built_in(name) and stem.parent.is_dir():
                self.absent |= set(map(str, options))
            return None
        content = path.read_bytes()
        outline = self._outlines.get(name, {})
        if outline.get("bytes") != (known := bytes_digest(content)):
            outline = {"bytes": known, **_meaning(name, path, content)}
            if is_built_in(name):
                self._outlines[name] = outline
        return {"path": str(path), "bytes": known, "code": outline["code"]}, outline["imports"]


@lru_cache(maxsize=1000)
def _meaning(module: str, path: Path, content: bytes) -> dict[str, Any]:
    tree = parsed(content, path)
    return {"code": code_digest(content, path), "imports": _imports(module, path, tree)}


def _imports(module: str, path: Path, tree: ast.Module) -> list[str]:
    nodes = list(ast.walk(tree))
    names = [name for node in nodes for name in _imported(node, module, path)]
    if not is_built_in(module) and any(name.partition(".")[0] == "fsdlib" for name in names):
        # A user's `fsd.spectral_path` depends on the module behind that lazy name.
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        used |= {node.name for node in nodes if isinstance(node, ast.alias)}
        names += [home for name, home in _public_names().items() if name in used]
    return list(dict.fromkeys([*names, module.rpartition(".")[0] or module]))


def _imported(node: ast.AST, module: str, path: Path) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = module.split(".")[: None if path.stem == "__init__" else -1]
        above = package[: len(package) - node.level + 1] if node.level else []
        base = ".".join([*above, *filter(None, [node.module])])
        yield base
        yield from (f"{base}.{alias.name}" for alias in node.names)


def _public_names() -> dict[str, str]:
    stub = PACKAGE / "__init__.pyi"
    return {
        alias.name: f"fsdlib.{node.module}"
        for node in parsed(stub.read_bytes(), stub).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
