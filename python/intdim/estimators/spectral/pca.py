"""PCA."""

from dataclasses import dataclass

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim.estimators.spectral.rules import RuleEstimator
from intdim.estimators.traits import Needs, Traits


@dataclass(repr=False, eq=False)
class PCA(RuleEstimator):
    """The number of principal components that matter, by one of the usual rules.

    Parameters
    ----------
    {parameters}
    {theiler}
        Here it affects only the search for outliers, if there is one.

    Attributes
    ----------
    variances_ : ndarray
        The variance along each principal axis, as a fraction of the largest.
    {attributes}

    Notes
    -----
    It finds the linear subspace that holds the data, so it reads too high on a curved manifold,
    and depends on the columns' units. The gap, the broken stick and Kaiser's rule need some
    directions with next to no variance: they cannot say that data fills its space. Constant
    columns are ignored. It costs O(N D min(N, D)).

    References
    ----------
    The rules are those of scikit-dimension 0.5.0's ``lPCA``.

    Examples
    --------
    >>> from intdim import datasets
    >>> PCA(rule="gap").fit(datasets.make("cube", dimension=9, n_features=50).X).dimension_
    9.0
    """

    traits = Traits(Needs.POINTS, assumes_round=True, minds_ties=False)

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        self.variances_ = linear_algebra(centered.variances, work=centered.work)
        return float(self._apply_rule(self.variances_[None])[0])
