"""The two kinds of config file: the workflow's settings, and an experiment."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fsdlib.components import Count, Index, Positive
from fsdlib.errors import ConfigError, InputError, choices

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
# PyYAML reads 1e-3 as text. A longer exponent, as in the name 695e0514, is no number.
NUMBER = re.compile(r"([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?|[-+]?inf|nan|NaN)\Z")
WORDS = ("true", "false", "null")

Component = dict[str, Any] | str
Changes = dict[str, Any]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Settings(Model):
    """`config/config.yaml`, `--configfile` and `--config`."""

    seed: Index = 0
    """The master seed, from which every draw follows."""
    experiments: list[str] | str | None = None
    """Names of the experiments to run. By default, all those in config/experiments."""
    size: Literal["quick", "default", "full"] = "default"
    """Which of each experiment's `sizes` applies."""
    replicates: Count | None = None
    """Replaces the number of replicates of every experiment."""
    replicate_factor: Count = 1
    """Multiplies the number of replicates of every experiment."""
    overrides: dict[str, Changes] = {}
    """For each experiment, new values by dotted path, as in `{problem.n: 50}`."""
    max_memory_mb: Positive | None = None
    """Refuse a job that would need more. For a local run it is the machine's memory by default."""


class Panel(Model):
    """One pair of axes, or one for each value of `facet`."""

    layers: Annotated[list[dict[str, Any]], Field(min_length=1)]
    """What is drawn, from back to front: components of kind layer."""
    title: str = ""
    """Text above the axes."""
    x_label: str | None = None
    """By default the name of the first layer's x."""
    y_label: str = ""
    """Text beside the y axis."""
    log: Literal["", "x", "y", "xy"] = ""
    """Which axes are logarithmic."""
    x_limits: Annotated[list[float | None], Field(min_length=2, max_length=2)] | None = None
    """The ends of the x axis; null leaves one to the data."""
    y_limits: Annotated[list[float | None], Field(min_length=2, max_length=2)] | None = None
    """The ends of the y axis; null leaves one to the data."""
    at: dict[str, Any] = {}
    """Labels to select in every layer."""
    facet: str | None = None
    """A dimension whose values get a panel each."""
    share_y: bool = True
    """Whether the panels of a facet have the same y axis."""


class Figure(Model):
    panels: Annotated[list[Panel], Field(min_length=1)]
    """The panels, which fill the rows from the left."""
    columns: Count = 3
    """The most panels in a row."""
    labels: dict[str, str] = {}
    """How to print dimensions and their values, as in `{q: $q$}`."""


class Check(Model):
    """Other keys are the arguments of the check component `use`."""

    model_config = ConfigDict(extra="allow")

    name: str
    """What is checked, in words."""
    why: str = ""
    """The reason for the band."""
    use: str = "band"
    """A component of kind check."""
    low: float = -float("inf")
    """The least value that passes."""
    high: float = float("inf")
    """The largest value that passes."""


class Experiment(Model):
    """`config/experiments/<name>.yaml`."""

    title: str = ""
    """The heading in the gallery."""
    chapter: str = "Other experiments"
    """The part of the gallery that it goes in."""
    order: int = 0
    """Its place within that part."""
    source: str = ""
    """The statement under test, by author and number."""
    claim: str
    """What the source claims."""
    seen: str = ""
    """What the figure shows at the default size."""
    replicates: Count = 1
    """Independent draws for each cell of the sweep."""
    block: Count | None = None
    """Replicates in one job. By default, as many as this file asks for."""
    sweep: dict[str, list[Any] | dict[Any, Any]] = {}
    """Axes: a dotted path with a list of values, or a name with labelled cases."""
    problem: dict[str, Any]
    """A component of kind problem, and the sample size `n`."""
    fit: Component | list[Component] = []
    """Components of kind fit."""
    decomposition: Component | list[Component] = []
    """Components of kind decomposition."""
    bounds: Component | list[Component] = []
    """Components of kind bounds."""
    quantities: dict[str, Any] = {}
    """Named statistics, for use in checks and figures."""
    checks: list[Check] = []
    """Each passes if all its values lie in its band."""
    figure: Figure
    """The figure."""
    sizes: dict[Literal["quick", "full"], Changes] = {}
    """New values by dotted path, for the `size` setting."""


class KeyProblem(InputError):
    """A mistake under a key. `under` lengthens the key on the way up."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}" if key else cause)
        self.key, self.cause = key, cause


@contextmanager
def under(*key: object) -> Iterator[None]:
    """Place any input error below this key."""
    try:
        yield
    except (InputError, ValidationError) as error:
        problem = _as_key_problem(error)
        path = ".".join(filter(None, [*map(str, key), problem.key]))
        raise KeyProblem(path, problem.cause) from None


@contextmanager
def in_file(name: object) -> Iterator[None]:
    try:
        with under():
            yield
    except KeyProblem as problem:
        raise ConfigError(f"{name}: {problem}") from None


def _as_key_problem(error: InputError | ValidationError) -> KeyProblem:
    if isinstance(error, InputError):
        return error if isinstance(error, KeyProblem) else KeyProblem("", str(error))
    # A union reports once for each member. The telling report is an unknown key, then a value of
    # the right type that is out of range, then the deepest.
    worst = max(
        error.errors(),
        key=lambda e: (
            e["type"] == "extra_forbidden",
            not e["type"].endswith("_type"),
            len(e["loc"]),
        ),
    )
    member = re.compile(r".*\[.*|constrained-.*|float|int|str|bool|Statistic")
    key = ".".join(str(part) for part in worst["loc"] if not member.fullmatch(str(part)))
    if worst["type"] == "missing":
        return KeyProblem(key, "this key is required")
    if worst["type"] == "extra_forbidden":
        return KeyProblem(key, f"unknown key; {choices(worst['loc'][-1], _keys_near(error, key))}")
    cause = worst["msg"].replace("Input should", "must")
    return KeyProblem(key, f"{cause}, got {worst['input']!r:.60}")


def _keys_near(error: ValidationError, key: str) -> list[str]:
    from fsdlib.results.quantities import Statistic

    if error.title == "Settings":
        return list(Settings.model_fields)
    if error.title == "Experiment":
        return list((Experiment, Figure, Panel)[min(key.count("."), 2)].model_fields)
    return [*Statistic.__annotations__, "from", "to", "points"]


AnyModel = TypeVar("AnyModel", bound=Model)


def validated(model: type[AnyModel], content: Any) -> AnyModel:
    # Settings come through Snakemake, which hands over nested command-line values as text.
    return model.model_validate(retyped(content, from_text=model is Settings))


def retyped(value: Any, from_text: bool = False) -> Any:
    """One spelling for each number: 3.0 is 3. With `from_text`, "50" and "false" are read too."""
    if isinstance(value, dict | list):
        done = {}
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            with under(key):
                done[key] = retyped(item, from_text)
        return done if isinstance(value, dict) else list(done.values())
    if from_text and isinstance(value, str) and (NUMBER.match(value) or value.lower() in WORDS):
        return retyped(yaml.load(value, _Loader))
    if isinstance(value, float):
        if value != value:
            raise InputError("NaN is not allowed")
        return int(value) if value.is_integer() and abs(value) <= 2**53 else value
    return value


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys and say nothing.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise KeyProblem(key.value, f"given twice (line {key.start_mark.line + 1})")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", NUMBER, list("-+.0123456789inN"))


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(f"this is not valid YAML: {cause}") from None
    if not isinstance(content, dict):
        raise InputError("the file must hold keys with values")
    return content
