"""The built-in components, found by reading the source for `@component`."""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fsdlib.pipeline.store.digests import parsed
from fsdlib.pipeline.store.layout import PACKAGE

# Its kind, its name if that is given, and what it decorates. Parsing every file is slow.
_MARK = re.compile(r'^@component\(\s*"(\w+)"(?:,\s*"(\w+)")?.*?^(?:def|class) (\w+)', re.M | re.S)


@dataclass(frozen=True)
class Entry:
    target: str
    path: Path

    @property
    def summary(self) -> str:
        [node] = [
            node
            for node in parsed(self.path.read_bytes(), self.path).body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
            and node.name == self.target.partition(":")[2]
        ]
        return (ast.get_docstring(node) or "").partition("\n")[0]


@cache
def catalogue() -> dict[str, dict[str, Entry]]:
    """Components by kind, then by name. Nothing is imported to find them."""
    kinds: dict[str, dict[str, Entry]] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        source = path.read_text(encoding="utf-8")
        for start in re.finditer(r"^@component\(", source, re.M):
            if not (mark := _MARK.match(source, start.start())):
                raise RuntimeError(f"{path}: write a component's kind and name out as text")
            kind, name, defined = mark.groups()
            if (name := name or defined) in kinds.setdefault(kind, {}):
                raise RuntimeError(f"two {kind} components are named {name}")
            kinds[kind][name] = Entry(f"{module}:{defined}", path)
    return kinds
