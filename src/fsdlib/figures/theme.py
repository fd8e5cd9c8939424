"""Our style at the size of a page, under the user's own matplotlib settings."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.colors import is_color_like, to_rgb, to_rgba

from fsdlib.errors import InputError, choices
from fsdlib.figures import style

Rc = dict[Any, Any]
# The name of one of matplotlib's styles, the path of a style file, or settings.
Style = str | Mapping[str, Any]
OWN_SIZE = style.RC["font.size"]
SIZES = [
    *("axes.titlesize", "xtick.labelsize", "ytick.labelsize", "legend.fontsize"),
    *("lines.linewidth", "lines.markersize", "axes.titlepad"),
    *("xtick.major.size", "xtick.major.pad", "ytick.major.size", "ytick.major.pad"),
]
# These would start a window, or move what has been laid out.
NOT_OF_STYLE = ("backend", "interactive", "figure.autolayout", "figure.constrained", "savefig.bbox")
# The default style is a look. It leaves the files sharp, editable and the same on every run.
OF_FILES = ("savefig.dpi", "pdf.fonttype", "svg.hashsalt")
DEFAULT = {key: value for key, value in mpl.rcParamsDefault.items() if key not in OF_FILES}
NAMED: Mapping[str, Any] = ChainMap({"default": DEFAULT}, mpl.style.library)


def files_of(styles: Sequence[Style]) -> list[str]:
    """The files that shape a figure if they exist."""
    named = [one for one in styles if isinstance(one, str) and one not in NAMED]
    shared = {str(Path(mpl.get_configdir(), "matplotlibrc")), *_own_matplotlibrc()}
    return list(dict.fromkeys(["matplotlibrc", *sorted(shared), *named]))


def _own_matplotlibrc() -> list[str]:
    path = mpl.matplotlib_fname()
    return [] if Path(path).is_relative_to(mpl.get_data_path()) else [str(path)]


def settings_of(one: Style) -> Rc:
    if isinstance(one, Mapping):
        for key in one:
            if key not in mpl.rcParams:
                raise InputError(f"matplotlib has no setting '{key}': {choices(key, mpl.rcParams)}")
        try:
            return dict(mpl.RcParams(one))
        except ValueError as error:
            raise InputError(str(error)) from None
    if one in NAMED:
        return dict(NAMED[one])
    if not Path(one).is_file():
        names = [name for name in NAMED if not name.startswith("_")]
        raise InputError(f"'{one}' is no file, nor a style of matplotlib's: {choices(one, names)}")
    try:
        return dict(mpl.rc_params_from_file(Path(one), True, use_default_template=False))
    except ValueError as error:
        raise InputError(f"{one}: {error}") from None


def rc_for(styles: Sequence[Style], type_size: float, dpi: float) -> Rc:
    """A matplotlibrc wins over ours, then what this process has changed, then each of `styles`."""
    layers = [*map(settings_of, _own_matplotlibrc()), _changed(), *map(settings_of, styles)]
    theirs = {k: v for one in layers for k, v in one.items() if not k.startswith(NOT_OF_STYLE)}
    size = theirs.get("font.size", type_size)
    ours = style.RC | {key: style.RC[key] * size / OWN_SIZE for key in SIZES}
    if family := theirs.get("font.family"):
        ours["mathtext.fontset"] = "stixsans" if "sans" in family[0].lower() else "stix"
    # A dark style merely turns the grid white, with the text.
    if "grid.color" in theirs and theirs["grid.color"] != theirs.get("text.color"):
        ours["grid.alpha"] = 1
    return ours | {"font.size": size, "savefig.dpi": dpi, "savefig.bbox": None} | theirs


def setting(key: Any) -> Any:
    return mpl.rcParams[key]


def scaled(key: str, size: float) -> float:
    """A size that goes with our own value of this setting, under the present one."""
    return size * setting(key) / style.RC[key]


def _changed() -> Rc:
    # Reading the backend would choose one.
    keys = (key for key in mpl.rcParams if not key.startswith(NOT_OF_STYLE))
    return {key: now for key in keys if (now := mpl.rcParams[key]) != mpl.rcParamsOrig[key]}


def ink(colour: Any) -> Any:
    """One of our names, or any colour of matplotlib's. "black" follows the colour of text."""
    if colour == "black" and any(to_rgb(mpl.rcParams["text.color"])):
        colour = mpl.rcParams["text.color"]
    colour = style.COLOURS.get(colour, colour)
    if not is_color_like(colour):
        raise InputError(
            f"'{colour}' is no colour: give one of {', '.join(style.COLOURS)}, or of matplotlib's, "
            "such as '#1b9e77'"
        )
    return to_rgba(colour)


def faint() -> Any:
    """A shade just off the background."""
    paper, text = (to_rgb(mpl.rcParams[key]) for key in ("axes.facecolor", "text.color"))
    return tuple(own + 22 / 255 * (other - own) for own, other in zip(paper, text, strict=True))
