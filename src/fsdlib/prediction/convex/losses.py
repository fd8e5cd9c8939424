"""What a loss does to one margin h: it pushes it by H, the proximal step of V times the loss."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fsdlib.core.arrays import Array
from fsdlib.core.quadrature import gauss_panels

ORDER = 8


class Pushes(NamedTuple):
    """Nodes h and their weights, wherever H is not 0, with H and -dH/dh there."""

    margin: Array
    weight: Array
    push: Array
    stiffness: Array


class Loss(ABC):
    @abstractmethod
    def pushes(self, edges: Array, strength: float) -> Pushes:
        """A quadrature over h that keeps these panel edges, for V = `strength`."""


class SquaredHingeLoss(Loss):
    """(1 - h)_+^2."""

    def pushes(self, edges: Array, strength: float) -> Pushes:
        margin, weight = gauss_panels(np.minimum(edges, 1), ORDER)
        share = 1 / (1 + 0.5 / strength)
        return Pushes(margin, weight, share * (1 - margin), np.full_like(margin, share))


class LogisticLoss(Loss):
    """log(1 + exp(-h))."""

    def pushes(self, edges: Array, strength: float) -> Pushes:
        # H bends wherever the pushed margin P moves by 1, and h is explicit in P.
        reach = np.ceil(min(max(np.log(strength), 0), 700)) + 5
        tail = reach + np.array([2, 5, 9, 15, 24])
        marks = np.concatenate([np.arange(-reach, reach + 1), tail, -tail])
        bends = marks - strength * expit(-marks)
        bends = bends[(edges[0] < bends) & (bends < edges[-1])]
        margin, weight = gauss_panels(np.sort(np.append(edges, bends)), ORDER)
        pushed = _pushed(margin, strength)
        push = strength * expit(-pushed)
        bend = push * expit(pushed)
        return Pushes(margin, weight, push, bend / (1 + bend))


def _pushed(margin: Array, strength: float) -> Array:
    """The P with P - V sigmoid(-P) = h, by Newton's method from below, where it is monotone."""
    # The equation is symmetric about P = 0, so the negative roots mirror positive ones.
    mirrored = margin < -strength / 2
    target = np.where(mirrored, -margin - strength, margin)
    most_push = np.log1p(strength) + np.maximum(-target, 0)
    pushed = np.maximum(np.maximum(target, 0), np.log(strength / 2 / most_push))
    for _ in range(100):
        push = strength * expit(-pushed)
        step = (target + push - pushed) / (1 + push * expit(pushed))
        pushed += step
        if not np.abs(step).max() > 1e-7:
            break
    return np.where(mirrored, -pushed, pushed)
