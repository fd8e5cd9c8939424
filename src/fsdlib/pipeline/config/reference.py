"""A component's contract in words, for the command line and the config reference."""

from fsdlib.core.gives import OF_FIT
from fsdlib.pipeline.config.contracts import REQUIRED, component_at
from fsdlib.problems.base import Problem, description


def keys_text(kind: str, target: str) -> str:
    """Its keys with their defaults, as in "p, alpha, scale=1.0"."""
    component = component_at(kind, target)
    keys = [
        name if key.default is None or key.default is REQUIRED else f"{name}={key.default}"
        for name, key in component.keys.items()
        if name not in component.subspace_keys
    ]
    return ", ".join(filter(None, [" or ".join(component.subspace_keys), *keys]))


def needs_text(kind: str, target: str) -> str:
    component = component_at(kind, target)
    contract, needs = component.declared, []
    if component.needs_modes:
        needs.append("a problem with a known spectrum")
    elif component.serves and Problem not in component.serves:
        needs.append(
            description(component.serves[0])
            .partition(" (")[0]
            .replace("one with", "a problem with")
        )
    if reads := [*filter(None, [component.estimate]), *contract.reads]:
        needs.append(f"a fit that has {' and '.join(reads)}")
    if contract.rotation_invariant not in (None, True):
        needs.append(
            "no Bartlett design" + ", unless q = 2" * callable(contract.rotation_invariant)
        )
    if contract.gives_with:
        needs.append("a problem that its method covers, whose own variables and axes it gives")
    if contract.follows:
        needs.append(
            f"takes {' and '.join(contract.follows)} from an earlier stage, if that has it"
        )
    return "; ".join(needs)


def gives_rows(kind: str, target: str) -> list[tuple[str, str, str]]:
    """Each variable's name, dimensions and meaning."""
    component = component_at(kind, target)
    if kind not in ("fit", "decomposition", "bounds"):
        return []
    rows = []
    for name, output in (component.gives or {}).items():
        dims = [OF_FIT] * bool(component.estimate and not component.takes_paths)
        dims += [*(output.dims or ())]
        words = ["the fit's" if dim == OF_FIT else dim.replace("?", " (if a list)") for dim in dims]
        remarks = [f"only with {output.only_with}"] * bool(output.only_with)
        remarks += [f"where {output.where}"] * bool(output.where)
        rows.append((name, ", ".join(words), "; ".join(filter(None, [output.meaning, *remarks]))))
    return rows
