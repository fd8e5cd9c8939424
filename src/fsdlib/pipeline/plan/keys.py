"""Keys: hashes of what a result depends on, blind to comments, docstrings and formatting."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from fsdlib.pipeline.store.layout import PACKAGE

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path | str) -> str | None:
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except FileNotFoundError:
        return None


@cache
def parsed(path: Path) -> tuple[ast.Module, str]:
    """A module's syntax tree, and the digest of the very bytes it was read from."""
    source = path.read_bytes()
    return ast.parse(source, path), hashlib.sha256(source).hexdigest()[:16]


@cache
def code_digest(path: Path) -> str:
    return digest(_outline(parsed(path)[0]))


def _outline(node: Any) -> Any:
    """The tree as lists. Unlike `ast.dump` it skips empty fields, which differ between Pythons."""
    if isinstance(node, list):
        return [_outline(item) for item in node]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if not isinstance(node, ast.AST):
        return node
    fields = dict(ast.iter_fields(node))
    if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        fields["body"] = node.body[1:]
    kept = {name: _outline(value) for name, value in fields.items() if value not in (None, [])}
    return [type(node).__name__, kept]


@cache
def locate(module: str, root: Path) -> Path | None:
    stem = root.joinpath(*module.split("."))
    options = (stem / "__init__.py", stem.with_name(stem.name + ".py"))
    return next((path for path in options if path.is_file()), None)


def imported_sources(modules: dict[str, Path]) -> dict[str, Path]:
    """These modules and all that they import from fsdlib, their own packages or this folder."""
    roots = {"fsdlib": PACKAGE.parent}
    for name, path in modules.items():
        roots[name.partition(".")[0]] = path.parents[name.count(".") + (path.stem == "__init__")]
    found: dict[str, Path] = {}
    waiting, here = list(modules), Path.cwd()
    while waiting:
        name = waiting.pop()
        # The top-level package holds only the version, which is no part of a result.
        if name in found or name == "fsdlib":
            continue
        if source := locate(name, roots.get(name.partition(".")[0], here)):
            found[name] = source
            waiting += _imports(name, source)
    return dict(sorted(found.items()))


@cache
def _imports(module: str, path: Path) -> list[str]:
    nodes = list(ast.walk(parsed(path)[0]))
    names = [name for node in nodes for name in _imported(node, module, path)]
    if not module.startswith("fsdlib") and "fsdlib" in names:
        # A user's `fsd.spectral_path` depends on the module behind that lazy name.
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        used |= {node.name for node in nodes if isinstance(node, ast.alias)}
        names += [home for name, home in _public_names().items() if name in used]
    return [*names, module.rpartition(".")[0] or module]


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
    return {
        alias.name: f"fsdlib.{node.module}"
        for node in parsed(PACKAGE / "__init__.pyi")[0].body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
