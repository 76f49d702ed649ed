"""A low-rank fit to binary data or counts, from which a relevance prior removes components.

The natural parameters are ``scores @ loadings.T + offsets``. Each score has a standard normal
prior. Column j of the loadings has a normal prior whose precision is ``strength / |column|^2``.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from intdim._context import Context
from intdim._types import Floats, Mask

MOST_COMPONENTS = 128
_FIRST_COMPONENTS = 8
_WARM_UP_SWEEPS = 3
_MOST_SWEEPS = 500
_MOST_HALVINGS = 40
_SETTLED = 1e-3
# A component that has begun to vanish shrinks to about its cube in each sweep.
_VANISHED = 1e-3
_BLOCK_VALUES = 2**19


@dataclass(frozen=True)
class Family:
    """Its log density is ``x * theta - log_partition(theta)``, up to a function of x."""

    #: What its values are, and a test for them.
    support: str
    is_possible: Callable[[Floats], Mask]
    log_partition: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    variance_at_mean: Callable[[Floats], Floats]
    #: A finite theta that suits a single value.
    first_guess: Callable[[Floats], Floats]


FAMILIES = {
    "bernoulli": Family(
        "0 and 1",
        lambda x: (x == 0) | (x == 1),
        lambda theta: np.maximum(theta, 0) + np.log1p(np.exp(-np.abs(theta))),
        expit,
        lambda mean: mean * (1 - mean),
        lambda x: logit((x + 0.5) / 2),
    ),
    "poisson": Family(
        "counts",
        lambda x: (x >= 0) & (x == np.floor(x)),
        np.exp,
        np.exp,
        lambda mean: mean,
        lambda x: np.log(x + 0.5),
    ),
}


def relevant_loadings(X: Floats, family: Family, strength: float, context: Context) -> Floats:
    """The columns of loadings that remain, largest first. No column of X may be constant."""
    guess = family.first_guess(X)
    offsets = guess.mean(axis=0)
    left, sizes, right = np.linalg.svd(guess - offsets, full_matrices=False)
    # A sweep costs the square of the components, so more are offered only if all remain.
    most = min(X.shape) - 1
    n_offered = min(_FIRST_COMPONENTS, most)
    while True:
        root = np.sqrt(strength)
        start = left[:, :n_offered] * root, right[:n_offered].T * sizes[:n_offered] / root, offsets
        loadings = _fit(X, family, strength, start, context)
        if loadings.shape[1] < n_offered or n_offered == most:
            return loadings
        if n_offered == MOST_COMPONENTS:
            raise ValueError(
                f"SePCA fits fewer than {MOST_COMPONENTS} components, and this data needs more. "
                "It may be more variable than its family allows: use estimate"
            )
        n_offered = min(2 * n_offered, most)


def _fit(
    X: Floats,
    family: Family,
    strength: float,
    start: tuple[Floats, Floats, Floats],
    context: Context,
) -> Floats:
    """Improve the scores, the loadings and the precisions in turn, until the components settle."""
    scores, loadings, offsets = start
    precisions = np.ones(loadings.shape[1])
    for sweep in range(_MOST_SWEEPS):
        context.report(sweep, _MOST_SWEEPS)
        scores = _improve(X, family, scores, loadings, offsets, np.ones_like(precisions))
        design, weights = np.c_[scores, np.ones(len(X))], np.c_[loadings, offsets]
        weights = _improve(X.T, family, weights, design, np.zeros(1), np.r_[precisions, 0])
        offsets = weights[:, -1] + weights[:, :-1] @ scores.mean(axis=0)
        scores, loadings = _balance(scores - scores.mean(axis=0), weights[:, :-1], strength)

        squares = np.square(loadings).sum(axis=0)
        remains = squares > _VANISHED**2
        scores, loadings = scores[:, remains], loadings[:, remains]
        if sweep < _WARM_UP_SWEEPS:
            # The first guess is too small, and the prior would remove components for that alone.
            precisions = precisions[remains]
            continue
        previous, precisions = precisions[remains], strength / squares[remains]
        if remains.all() and np.allclose(precisions, previous, rtol=_SETTLED, atol=0):
            break
    return loadings


def _balance(scores: Floats, loadings: Floats, strength: float) -> tuple[Floats, Floats]:
    """The factors with the same product that the priors favour: both with orthogonal columns."""
    left, triangle = np.linalg.qr(scores)
    right, sizes, turn = np.linalg.svd(loadings @ triangle.T, full_matrices=False)
    return left @ turn.T * np.sqrt(strength), right * sizes / np.sqrt(strength)


def _improve(
    X: Floats, family: Family, weights: Floats, design: Floats, offsets: Floats, precisions: Floats
) -> Floats:
    """One damped Newton step for each row of X, as a ridge regression on `design`."""

    def losses(x: Floats, w: Floats) -> Floats:
        theta = w @ design.T + offsets
        with np.errstate(over="ignore"):
            residuals = (family.log_partition(theta) - x * theta).sum(axis=1)
        return np.asarray(residuals + w**2 @ precisions / 2)

    improved = weights.copy()
    n_blocks = min(len(X), 1 + len(X) * design.size // _BLOCK_VALUES)
    for x, w in zip(np.array_split(X, n_blocks), np.array_split(improved, n_blocks), strict=True):
        means = family.mean(w @ design.T + offsets)
        slopes = (means - x) @ design + precisions * w
        weighted = design.T * family.variance_at_mean(means)[:, None, :]
        steps = np.linalg.solve(weighted @ design + np.diag(precisions), slopes[..., None])[..., 0]
        before, pending = losses(x, w), np.arange(len(x))
        for _ in range(_MOST_HALVINGS):
            is_better = losses(x[pending], w[pending] - steps[pending]) <= before[pending]
            w[pending[is_better]] -= steps[pending[is_better]]
            if not len(pending := pending[~is_better]):
                break
            steps /= 2
    return improved
