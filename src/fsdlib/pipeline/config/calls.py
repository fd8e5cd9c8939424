"""Calling components from their validated config."""

from collections.abc import Callable, Iterator, Mapping
from os import PathLike, fspath
from typing import Any, get_args

import numpy as np

from fsdlib.components import Written
from fsdlib.errors import InputError
from fsdlib.pipeline.config.contracts import component_at, parameters
from fsdlib.problems.base import Problem
from fsdlib.problems.subspace import Subspace, from_zero

# A validated component: {"kind": ..., "use": ..., "with": {argument: value}}. In a stage it may
# also have a "prefix", a "subspace", and the prefix of the estimator that it is "of".
Spec = dict[str, Any]
# JSON would turn a mapping's keys into text, so such a mapping is kept as a list under this key.
PAIRS = "key and value"


def target_name(spec: Spec) -> str:
    return f"{spec['kind']}/{spec['use']}"


def specs_in(config: Any) -> Iterator[Spec]:
    """Every component that a config names, at any depth."""
    if isinstance(config, dict):
        if {"kind", "use", "with"} <= config.keys():
            yield config
        config = list(config.values())
    for item in config if isinstance(config, list) else ():
        if isinstance(item, dict | list):
            yield from specs_in(item)


def portable(value: Any) -> Any:
    """The value in a form that JSON gives back unchanged."""
    if isinstance(value, list):
        return list(map(portable, value))
    if not isinstance(value, dict):
        return value
    if all(isinstance(key, str) for key in value):
        return {key: portable(item) for key, item in value.items()}
    return {PAIRS: [[key, portable(item)] for key, item in value.items()]}


def input_files(annotation: Any, value: Any) -> list[str]:
    """The paths in a value, if its annotation has `InputFile` at any depth."""
    if not _names_files(annotation):
        return []
    if isinstance(value, dict):
        value = [item for _, item in value.get(PAIRS) or value.items()]
    if isinstance(value, list | tuple):
        return [path for item in value for path in input_files(annotation, item)]
    return [fspath(value)] if isinstance(value, str | PathLike) else []


def _names_files(annotation: Any) -> bool:
    is_mark = isinstance(annotation, Written) and annotation.form == "file"
    return is_mark or any(map(_names_files, get_args(annotation)))


def _built(value: Any, targets: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_built(item, targets) for item in value]
    if not isinstance(value, dict):
        return value
    if {"kind", "use", "with"} <= value.keys():
        return Call(value, targets)()
    return {key: _built(item, targets) for key, item in value.get(PAIRS) or value.items()}


class Call:
    """A component with its YAML arguments bound. `targets` says where each component lives."""

    def __init__(self, spec: Spec, targets: Mapping[str, str]) -> None:
        self.spec, self.component = spec, component_at(spec["kind"], targets[target_name(spec)])
        self.arguments = {name: _built(value, targets) for name, value in spec["with"].items()}

    def __call__(self, supply: Callable[[str], Any] = lambda _: None) -> Any:
        supplied = {name: supply(name) for name in self.component.supplied}
        return self.component.function(**self.arguments, **supplied)

    def on(self, supplied: Any) -> Any:
        """Call a check or a layer, which is supplied with one thing."""
        return self(lambda _: supplied)

    @property
    def every_argument(self) -> dict[str, Any]:
        return {name: key.default for name, key in self.component.keys.items()} | self.arguments

    def ask(self, question: Callable[..., Any], **known: Any) -> Any:
        """Call a function of its contract, which takes what it needs by name."""
        known = self.every_argument | known
        if unknown := parameters(question).keys() - known.keys():
            raise InputError(
                f"its contract asks for '{unknown.pop()}', which is not known before a job"
            )
        return question(**{name: known[name] for name in parameters(question)})

    def subspace(self, problem: Problem, n: int) -> Subspace | None:
        [(way, given)] = self.spec.get("subspace", {}).items() or [("", [])]
        if way == "at":
            coordinates = from_zero(given, getattr(problem.linear_model, "p", np.inf))
            return Subspace(problem, coordinates=coordinates, width=problem.width(n))
        if way == "vectors":
            columns = [np.pad(one, (0, max(map(len, given)) - len(one))) for one in given]
            return Subspace(problem, basis=np.transpose(columns), width=problem.width(n))
        return Subspace(problem, given, width=problem.width(n)) if way else None

    def precheck(self, problem: Problem, n: int, fit: set[str]) -> None:
        """Refuse a problem that it cannot serve. `fit` names what its estimator gives."""
        contract = self.component.declared
        self.component.check_problem(problem)
        invariant = contract.rotation_invariant
        invariant = self.ask(invariant) if callable(invariant) else invariant
        if problem.is_compressed(n) and invariant is not None and not invariant:
            raise InputError(
                "a Bartlett design serves only what is blind to rotations, such as spectral "
                "methods, max margin and q = 2: set problem.bartlett to false"
            )
        subspace = self.subspace(problem, n)
        if contract.precheck:
            self.ask(contract.precheck, problem=problem, n=n, subspace=subspace, fit=fit)

    def renamed(self, name: str) -> str:
        """A variable that it gives, as it is stored."""
        return "_".join(filter(None, [self.spec.get("of"), self.spec.get("prefix"), name]))
