"""Hashes of what a result depends on, blind to comments, docstrings and formatting."""

import ast
import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def digest(content: Any) -> str:
    return bytes_digest(json.dumps(content, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def file_digest(path: Path | str) -> str | None:
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


@lru_cache(maxsize=1000)
def parsed(source: bytes, path: Path) -> ast.Module:
    return ast.parse(source, path)


def code_digest(source: bytes, path: Path) -> str:
    return digest(_outline(parsed(source, path)))


def fingerprint(path: Path) -> str | None:
    """What counts of a file: the meaning of Python code, and the bytes of anything else."""
    try:
        return code_digest(path.read_bytes(), path) if path.suffix == ".py" else file_digest(path)
    except (FileNotFoundError, SyntaxError):
        return file_digest(path)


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
