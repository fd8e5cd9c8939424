"""The two kinds of config file: the workflow's settings, and an experiment."""

from typing import Annotated, Any, Literal

from annotated_types import Ge, Le
from pydantic import BaseModel, ConfigDict, Field

from fsdlib.components import Count, Index, Positive

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"

MAX_REPLICATES, MAX_GRID_POINTS = 1_000_000, 100_000

Replicates = Annotated[Count, Le(MAX_REPLICATES)]
Component = dict[str, Any] | str
Changes = dict[str, Any]
Style = str | dict[str, Any]
Place = Literal[
    "below",
    "none",
    "best",
    "upper left",
    "upper center",
    "upper right",
    "center left",
    "center right",
    "lower left",
    "lower center",
    "lower right",
]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Range(Model):
    """Evenly spaced values, wherever a grid or a sweep takes a list."""

    start: Annotated[float, Field(alias="from", allow_inf_nan=False)]
    """The first value."""
    to: Annotated[float, Field(allow_inf_nan=False)]
    """The last value."""
    points: Annotated[Count, Le(MAX_GRID_POINTS)]
    """How many values there are."""
    spacing: Literal["log", "linear"] = "log"
    """The axis on which they are evenly spaced."""


class Settings(Model):
    """`config/config.yaml`, `--configfile` and `--config`."""

    seed: Index = 0
    """The master seed, from which every draw follows."""
    experiments: list[str] | str | None = None
    """Names of the experiments to run. By default, all those in config/experiments."""
    size: Literal["quick", "default", "full"] = "default"
    """Which of each experiment's `sizes` applies."""
    replicates: Replicates | None = None
    """Replaces the number of replicates of every experiment."""
    replicate_factor: Replicates = 1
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
    legend: Place | None = None
    """Where this panel's legend goes, if not where the figure says."""


class Figure(Model):
    panels: Annotated[list[Panel], Field(min_length=1)]
    """The panels, which fill the rows from the left."""
    columns: Count | None = None
    """The most panels in a row. By default 3, or fewer if `width` is narrow."""
    width: Annotated[float, Ge(1), Le(50)] | None = None
    """The whole figure's width in inches. Its type then has 8 to 10.5 points."""
    aspect: Annotated[float, Ge(0.2), Le(5)] | None = None
    """The axes' height over their width. By default 0.8, or 0.6 in a narrow stack."""
    style: Style | list[Style] = []
    """Styles of matplotlib's, paths of style files, or settings such as `{font.size: 9}`."""
    colours: list[str] | dict[str | float, str] = []
    """For the series in their order, or for series and layers by label: `{ridge: '#1b9e77'}`."""
    legend: Place = "below"
    """Below the panels, `none`, or inside them: `best`, `upper left` and so on."""
    letters: bool = True
    """Whether several panels are lettered (a), (b) and so on."""
    labels: dict[str, str] = {}
    """How to print dimensions and their values, as in `{q: $q$}`."""


class Table(Model):
    """Quantities side by side, with a row for each cell."""

    values: (
        Annotated[list[Any], Field(min_length=1)] | Annotated[dict[str, Any], Field(min_length=1)]
    )
    """The quantities, as a list or under their headings."""
    at: dict[str, Any] = {}
    """Labels to select."""
    across: str | None = None
    """A dimension whose values get a column each."""
    digits: Annotated[Count, Le(15)] = 3
    """Significant digits in LaTeX. The CSV has them all."""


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
    replicates: Replicates = 1
    """Independent draws for each cell of the sweep."""
    block: Count | None = None
    """Replicates in one job. By default, as many as this file asks for."""
    sweep: dict[str, list[Any] | dict[Any, Any]] = {}
    """Axes: a dotted path or a free name with its values, or a name with labelled cases."""
    theory: dict[str, list[Any] | dict[Any, Any]] = {}
    """More values along a swept axis or a grid such as t, for the bounds that need no draw."""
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
    figure: Figure | None = None
    """The figure. Without one, an experiment has only its results and its checks."""
    tables: dict[Annotated[str, Field(pattern=f"^{NAME}$")], Table] = {}
    """Each is written to `figures/<experiment>.<table>.csv` and `.tex`."""
    sizes: dict[Literal["quick", "full"], Changes] = {}
    """New values by dotted path, for the `size` setting."""
