"""Numbers, methods and lists in words."""

import math
from collections.abc import Sequence
from typing import Any

GLOSSARY = {
    "ridge": "Ridge is least squares with a penalty on large coefficients. The penalty is 1/t on "
    "the mean squared error, so scikit-learn's alpha is the number of rows over t.",
    "pls": "PLS, partial least squares, builds a few components that follow the target.",
    "pcr": "PCR, principal components regression, keeps the directions in which the features vary "
    "most.",
    "gradient_flow": "Gradient flow is gradient descent with tiny steps, stopped early at time t.",
    "gradient_descent": "Gradient descent is stopped early, when its steps add up to t.",
    "heavy_ball": "The heavy ball is gradient descent with constant momentum, stopped early.",
    "nesterov": "Nesterov's method is gradient descent with growing momentum, stopped early.",
    "nu_method": "The nu-method is a heavy ball with growing momentum, stopped early.",
}
_METHODS = {"pcr": "PCR", "pls": "PLS", "nesterov": "Nesterov", "nu_method": "nu-method"}


def method_name(filter: Any) -> str:
    return _METHODS.get(str(filter)) or str(filter).replace("_", " ")


def rounded(value: Any, digits: int = 3) -> str:
    """A number to a few significant digits."""
    number = float(f"{float(value):.{digits}g}")
    return f"{number:,.0f}" if 100 <= abs(number) < 1e7 else f"{number:.{digits}g}"


def with_error(value: float, error: float) -> str:
    """A value and its standard error, both rounded to the error's second digit."""
    if not 1e-5 < error < 1e7:
        return f"{rounded(value)} ± {rounded(error, 2)}"
    places = 1 - math.floor(math.log10(error))
    return " ± ".join(f"{round(x, places):,.{max(places, 0)}f}" for x in (value, error))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
