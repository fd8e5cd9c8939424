"""What a plain function gives, as far as its source shows that beyond doubt."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from fsdlib.core.gives import Gives, Output
from fsdlib.estimators.stored import COEF


def inferred(function: Callable[..., Any], kind: str) -> Gives | None:
    """The keys of the dicts that it returns, or for a fit one vector. None if that is unclear."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function.__code__)))
    except (AttributeError, OSError, SyntaxError):
        return None
    if not isinstance(tree.body[0], ast.FunctionDef):
        return None
    nodes = list(_own_nodes(tree.body[0]))
    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    keys = list(map(_keys, returned))
    if keys and None not in keys:
        return Gives() | {name: Output(None, "") for some in keys for name in some or ()}
    annotated = (
        ast.unparse(tree.body[0].returns or ast.Constant("")).rpartition(".")[2] == "ndarray"
    )
    arrays = annotated or (returned and all(_is_array(one, nodes, set()) for one in returned))
    return COEF if kind == "fit" and arrays else None


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            yield child
            yield from _own_nodes(child)


def _keys(node: ast.expr | None) -> list[str] | None:
    if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "Dataset":
        return _keys(node.args[0]) if node.args else None
    if isinstance(node, ast.Dict):
        keys = [getattr(key, "value", None) for key in node.keys]
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "dict" and not node.args:
        keys = [keyword.arg for keyword in node.keywords]
    else:
        return None
    return keys if all(isinstance(key, str) for key in keys) else None  # type: ignore[return-value]


def _is_array(node: ast.expr | None, nodes: list[ast.AST], seen: set[str]) -> bool:
    """Whether it is made by numpy from the sample, or is the coefficients of another fit."""
    if isinstance(node, ast.BinOp):
        sides = (_is_array(side, nodes, seen) for side in (node.left, node.right))
        return isinstance(node.op, ast.MatMult) or any(sides)
    if isinstance(node, ast.Subscript):
        return _is_array(node.value, nodes, seen)
    if isinstance(node, ast.Attribute):
        return node.attr in ("coef", "coef_")
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        return name.startswith(("np.", "numpy.")) or name.endswith("spectral_path")
    if not isinstance(node, ast.Name) or node.id in seen:
        return False
    values = [
        one.value
        for one in nodes
        if isinstance(one, ast.Assign) and node.id in map(ast.unparse, one.targets)
    ]
    found = (_is_array(value, nodes, seen | {node.id}) for value in values)
    return all(found) if values else node.id in ("X", "y")
