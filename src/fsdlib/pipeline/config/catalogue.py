"""The built-in components, found by reading the source for `@component`."""

import ast
from dataclasses import dataclass
from functools import cache

from fsdlib.pipeline.plan.keys import parsed
from fsdlib.pipeline.store.layout import PACKAGE


@dataclass(frozen=True)
class Entry:
    target: str
    summary: str


@cache
def catalogue() -> dict[str, dict[str, Entry]]:
    """Components by kind, then by name. Nothing is imported to find them."""
    kinds: dict[str, dict[str, Entry]] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        if b"@component(" not in (source := path.read_bytes()):
            continue
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for node in parsed(source, path).body:
            if not isinstance(node, ast.FunctionDef | ast.ClassDef):
                continue
            for mark in node.decorator_list:
                if isinstance(mark, ast.Call) and ast.unparse(mark.func) == "component":
                    kind, name, *_ = *map(ast.literal_eval, mark.args), node.name
                    if name in kinds.setdefault(kind, {}):
                        raise RuntimeError(f"two {kind} components are named {name}")
                    summary = (ast.get_docstring(node) or "").partition("\n")[0]
                    kinds[kind][name] = Entry(f"{module}:{node.name}", summary)
    return kinds
