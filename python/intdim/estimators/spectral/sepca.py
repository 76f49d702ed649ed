"""SePCA."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import one_of
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim.estimators.spectral.exponential import FAMILIES, relevant_loadings
from intdim.estimators.spectral.subspace import (
    SubspaceEstimator,
    count_observations,
    noise_variances,
)

# How far above the largest variance of pure noise a component must stand. In simulations of
# independent bits and counts, noise passed for one at 1; weak components were lost at 2.
_MARGIN = 1.25


@dataclass(repr=False, eq=False)
class SePCA(SubspaceEstimator):
    """Li and Tao's simple exponential family PCA, for real values, binary data or counts.

    Each value follows the distribution of `family`, with the natural parameters ``W z + offset``.
    The scores z have a standard normal prior, and column j of W a normal prior of precision a(j). W
    and all z are set to their most probable values, and a(j) to ``M / |W(j)|^2``, in turn. That
    drives unneeded columns to zero. The estimate is the number that remain.

    Parameters
    ----------
    family : str, default="gaussian"
        - ``"gaussian"``: real values. The fit then has a closed form: a component remains if its
          squared singular value is at least 4 M times the noise's variance.
        - ``"bernoulli"``: 0 and 1, whose log odds are the natural parameters.
        - ``"poisson"``: raw counts, whose log means are the natural parameters. Rows with unequal
          total counts add a dimension.
    {parameters}

    Attributes
    ----------
    {variances_}
        Except in the Gaussian family, they are the variances of the natural parameters, one for
        each component.
    {noise_variance_}
        Only the Gaussian family has it.
    {attributes}

    Notes
    -----
    The next two paragraphs are about the Gaussian family.

    {Notes}

    The other two families read too high if the data varies more than their distribution allows, as
    real counts often do, and too low where columns are few: a binary component needs some 6 to 10.
    Finding no component, or 128, is an error. Duplicates count once. Each of their up to 500 sweeps
    costs O(N D d^2).

    Three things are chosen here. M is ``1.25 (sqrt(N) + sqrt(D))^2 / 4``, just enough to remove
    noise: with Bishop's M = D, noise passes for components once N exceeds D. Each feature has an
    offset, so that the mean is no component. The Gaussian noise's variance is not 1 but that of the
    residuals, so that units do not matter.

    References
    ----------
    J. Li and D. Tao, *Simple exponential family PCA*, AISTATS 2010. Only its abstract, the first
    author's summary and section 1.2.1 of C. Ceruti's thesis (Milan, 2014) were at hand. The priors
    and the update of a(j) are those of Bishop's Bayesian PCA, which it extends.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> log_odds = rng.normal(size=(500, 3)) @ rng.normal(size=(3, 60))
    >>> bits = rng.logistic(size=log_odds.shape) < log_odds
    >>> SePCA(family="bernoulli").fit(bits).dimension_
    3.0
    """

    _: KW_ONLY
    family: Annotated[str, one_of("gaussian", *FAMILIES)] = "gaussian"

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        if self.family == "gaussian":
            return self._count_gaussian(neighborhoods)
        family, theiler = FAMILIES[self.family], neighborhoods.theiler
        X = neighborhoods.coordinates
        _core.require_memory(48.0 * X.size, "SePCA's copies of X")
        if not (is_possible := family.is_possible(X)).all():
            point, column = np.argwhere(~is_possible)[0]
            raise ValueError(
                f'family="{self.family}" takes only {family.support}, under the Euclidean metric, '
                f"but row {neighborhoods.rows[point]}, column {column} is {X[point, column]:g}"
            )
        X = X[:, np.ptp(X, axis=0) > 0].astype(float)
        n_observations = count_observations(neighborhoods)
        strength = (theiler + 1) * _strength(n_observations, X.shape[1])
        squares = np.square(linear_algebra(relevant_loadings, X, family, strength, context)).sum(
            axis=0
        )
        if not len(squares):
            raise ValueError(
                f"SePCA finds no structure: the {X.shape[1]} columns that vary look independent, "
                "or are too few to show a component"
            )
        self.variances_ = squares / squares[0]
        return len(squares)

    def _count_gaussian(self, neighborhoods: Neighborhoods) -> int:
        centered = neighborhoods.centered
        if rank := self._rank_without_noise(centered):
            return rank
        n_observations = count_observations(neighborhoods)
        n_features, freedom = centered.offsets.shape[1], n_observations - 1
        orders = np.arange(min(len(self.variances_), int(freedom)))
        # Each component takes a degree of freedom from the rows too.
        noises = noise_variances(self.variances_, n_features)[orders] * freedom / (freedom - orders)
        limits = 4 * _strength(n_observations, n_features) * noises / freedom
        order = int(np.flatnonzero(np.r_[np.inf, self.variances_][orders] >= limits)[-1])
        self.noise_variance_ = float(noises[order])
        return self._dimension_of(order, centered)


def _strength(n_observations: float, n_features: int) -> float:
    """M. Noise of variance 1 has singular values up to about sqrt(N) + sqrt(D)."""
    return float(_MARGIN * (np.sqrt(n_observations) + np.sqrt(n_features)) ** 2 / 4)
