"""The max-margin classifier, on the same folds as the other methods."""

from contextlib import suppress

import numpy as np
import xarray as xr

from fsdlib.core.arrays import Array
from fsdlib.core.labelled import variable
from fsdlib.core.progress import track
from fsdlib.errors import InfeasibleError
from fsdlib.learners.intercept import hard_margin, soft_margin
from fsdlib.learners.nested.comparison import Comparison
from fsdlib.learners.training import Embedding, Preprocessing, Training


def margin_classifier(comparison: Comparison) -> tuple[xr.Dataset, Array]:
    """The margin on all rows, and the class that it gives each row tested."""
    sample, whole = comparison.sample, comparison.whole[comparison.choice.scale]
    signs = 2 * sample.y[:, 1] - 1
    try:
        rows = whole.directions * np.sqrt(whole.n * whole.factors.eigenvalues)
        fit = hard_margin(rows, signs, True)[0]
        margin, support = 1 / np.linalg.norm(fit.coef), int(np.count_nonzero(fit.dual))
    except InfeasibleError:
        margin, support = np.nan, 0
    scores = []
    for train, test in track(comparison.plan.scored, "Max margin"):
        X = sample.filled(train)
        scores.append(_scores(X[train], signs[train], X[test], whole.model, bool(support)))
    facts = {
        "separable": variable(bool(support), "whether a hyperplane separates the classes"),
        "margin": variable(margin, "distance from the max-margin hyperplane to the rows"),
        "support_vectors": variable(support, "rows at that distance that hold it in place"),
    }
    return xr.Dataset(facts), (np.concatenate(scores) > 0).astype(float)


def _scores(X: Array, signs: Array, new: Array, model: Preprocessing, separable: bool) -> Array:
    if np.ptp(signs) == 0:
        return np.full(len(new), signs[0])
    if rotated := bool(model.kernel) or X.shape[1] > len(X):
        training = Training(X, signs[:, None], model)
        lengths = np.sqrt(training.n * training.factors.eigenvalues)
        X, new = training.directions * lengths, training.coordinates(new) * lengths / training.reach
    else:
        embed = Embedding(X, model)
        X, new = embed(X), embed(new)
    if separable:
        with suppress(InfeasibleError):  # a fold fills the gaps with other means than the table
            fit, intercept = hard_margin(X, signs, True)
            return new @ fit.coef + intercept
    coef, intercept = soft_margin(X, signs, True, scale=not rotated)
    return new @ coef + intercept
