"""The methods that are compared. Each is a path of weights on one factorisation's directions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsdlib.core.arrays import Array
from fsdlib.errors import one_of
from fsdlib.filters import FILTERS, PCR, Filter, GrowingMomentum
from fsdlib.learners.selection import MOMENTUM_DECADES, POINTS_PER_DECADE, spectrum_span
from fsdlib.learners.training import Training

DEFAULT_METHODS = ("ridge", "pls", "pcr", "gradient_flow")
MOST_SETTINGS, MOST_PLS_COMPONENTS = 100, 40


class Method(ABC):
    @abstractmethod
    def settings(self, whole: Training) -> Array:
        """The values worth trying on this table, the most regularised first."""

    @abstractmethod
    def weights(self, training: Training, settings: Array, share: float = 1.0) -> Array:
        """Shape (settings, targets, rank), for a training set that is a `share` of the table."""

    def t(self, whole: Training, setting: float) -> float:
        """The thesis's tuning parameter, if the method has one."""
        return np.nan


@dataclass(frozen=True)
class Filtered(Method):
    """A spectral method, set by t. The penalty n/t on the summed loss is alike in every fold."""

    filter: Filter

    def settings(self, whole: Training) -> Array:
        top, decades = spectrum_span(whole)
        if isinstance(self.filter, GrowingMomentum):
            decades = min(decades, MOMENTUM_DECADES)
        count = min(round((decades + 2) * POINTS_PER_DECADE) + 1, MOST_SETTINGS)
        return np.append(np.logspace(-2, decades, count) / top, np.inf)

    def weights(self, training: Training, settings: Array, share: float = 1.0) -> Array:
        return training.gains(self.filter, settings * share)[:, None] * training.weights

    def t(self, whole: Training, setting: float) -> float:
        return setting


class PrincipalComponents(Method):
    """Set by their number. A threshold would keep other components in each fold."""

    def settings(self, whole: Training) -> Array:
        rank = max(len(whole.factors.eigenvalues), 1)
        return np.unique(np.geomspace(1, rank, MOST_SETTINGS).round())

    def weights(self, training: Training, settings: Array, share: float = 1.0) -> Array:
        x = training.factors.eigenvalues
        kept = np.argsort(np.argsort(-x)) < settings[:, None]
        return (kept / x)[:, None] * training.weights

    def t(self, whole: Training, setting: float) -> float:
        around = np.sort(whole.factors.eigenvalues)[::-1][int(setting) - 1 :][:2]
        return PCR().b / float(np.sqrt(around).prod()) if len(around) == 2 else np.inf


class PartialLeastSquares(Method):
    """One target at a time. With k components, its fitted values are the projection of y on the
    span of Gy, ..., G^k y, and the Gram matrix G is diagonal along the eigendirections.
    """

    def settings(self, whole: Training) -> Array:
        return np.arange(1.0, np.clip(len(whole.factors.eigenvalues), 1, MOST_PLS_COMPONENTS) + 1)

    def weights(self, training: Training, settings: Array, share: float = 1.0) -> Array:
        x, labels = training.factors.eigenvalues / (training.factors.top or 1), training.components
        basis, last = np.zeros((len(labels), int(settings.max()), len(x))), labels
        for k in range(min(basis.shape[1], len(x))):
            step = x * last
            for _ in range(2):  # the second pass removes what rounding left
                before = np.linalg.norm(step, axis=1, keepdims=True)
                step = step - ((basis[:, :k] @ step[..., None]).mT @ basis[:, :k])[:, 0]
            length = np.linalg.norm(step, axis=1, keepdims=True)
            last = basis[:, k] = step / np.where(length > before / 2, length, np.inf)
        fitted = np.cumsum(basis * (basis @ labels[..., None]), axis=1)[:, settings.astype(int) - 1]
        return fitted.swapaxes(0, 1) / training.reach


def methods_named(names: Sequence[str]) -> dict[str, Method]:
    """Ridge is put first, since the first is kept unless another is clearly better."""
    known: dict[str, Method] = {name: Filtered(kind()) for name, kind in FILTERS.items()}
    known |= {"pcr": PrincipalComponents(), "pls": PartialLeastSquares()}
    for name in names:
        one_of("filter", name, known)
    return {name: known[name] for name in sorted(names or DEFAULT_METHODS, key="ridge".__ne__)}
