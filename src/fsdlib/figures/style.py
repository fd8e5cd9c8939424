"""Our own style, and how names and numbers are printed."""

import math
import re
from collections.abc import Mapping
from typing import Any

from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = {
    "blue": "#0072B2",
    "red": "#D55E00",
    "green": "#009E73",
    "purple": "#CC79A7",
    "orange": "#E69F00",
    "sky": "#56B4E9",
    "black": "#222222",
    "grey": "#8A8A8A",
}
CYCLE = list(COLOURS.values())
FURTHER_COLOURS = [
    "#882255",
    "#999933",
    "#332288",
    "#44AA99",
    "#8C510A",
    "#EE3377",
    "#117733",
    "#AA99EE",
]
# Each takes the colour at its place. Importing the filters would put them in every figure's key.
METHODS = [
    "ridge",
    "gradient_flow",
    "gradient_descent",
    "heavy_ball",
    "nesterov",
    "nu_method",
    "pcr",
]
MARKERS = "osD^vP<X"
DASHES = {
    "solid": "-",
    "dashed": (0, (4, 2)),
    "dotted": (0, (1, 1.5)),
    "dashdot": (0, (5, 1.5, 1, 1.5)),
}
FURTHER_DASHES = [(0, (9, 2)), (0, (2, 3.5)), (0, (5, 1.5, 1, 1.5, 1, 1.5)), (0, (9, 1.5, 3, 1.5))]

# The thesis's notation, and plain words for the names that the built-ins share.
SYMBOLS = {
    "n": "$N$",
    "t": "$t$",
    "p": "$p$",
    "q": "$q$",
    "k": "$k$",
    "lam": r"$\lambda$",
    "noise_std": r"$\sigma_\xi$",
    "lasso": "LASSO",
    "pcr": "PCR",
    "nesterov": "Nesterov",
    "nu_method": r"$\nu$-method",
    "gaussian": "Gaussian",
    "rademacher": "Rademacher",
}
MEANINGS = {
    "n": "sample size",
    "t": "tuning parameter",
    "p": "dimension",
    "lam": "penalty",
    "noise_std": "noise level",
}

RC: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 10.5,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.titlepad": 6,
    "axes.prop_cycle": cycler(color=CYCLE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#8A8A8A",
    "grid.alpha": 0.14,
    "grid.linewidth": 0.6,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    **{f"{name}tick.major.{part}": 3.5 for name in "xy" for part in ("size", "pad")},
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "legend.borderpad": 0,
    "svg.hashsalt": "fsdlib",
    "pdf.fonttype": 42,
}


def printed(key: Any, names: Mapping[str, str]) -> str:
    """A dimension or a label, as `names` or else the thesis would print it."""
    return names.get(str(key)) or SYMBOLS.get(key) or str(key).replace("_", " ")


def typeset(label: str) -> str:
    """Close the gaps that mathtext leaves round a starred symbol and after a bare hat."""
    if "$" not in label:
        return label
    starred = re.sub(r"([\^_]\{?)(\*|\\ast\b)", "\\1\N{ASTERISK OPERATOR}", label)
    starred = starred.replace("\N{ASTERISK OPERATOR}*", 2 * "\N{ASTERISK OPERATOR}")
    return re.sub(r"\\hat (\w)", r"\\hat{\1}", starred)


def number(value: float) -> str:
    """A number in few characters."""
    if math.isinf(value):
        return r"$\infty$" if value > 0 else r"$-\infty$"
    if value == 0 or 1e-3 <= abs(value) < 1e4:
        return f"{value:.4g}".replace("-", "\N{MINUS SIGN}")
    mantissa, exponent = f"{value:.3e}".split("e")
    factor = "" if float(mantissa) == 1 else rf"{float(mantissa):g}{{\times}}"
    return f"${factor}10^{{{int(exponent)}}}$"
