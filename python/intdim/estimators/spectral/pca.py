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
    rule : str
        What is counted:

        - ``"threshold"``: variances over `threshold` times the largest (Fukunaga and Olsen's).
        - ``"variance"``: the fewest components that hold `variance_share` of the total.
        - ``"gap"``: those before the largest ratio of one variance to the next.
        - ``"participation"``: the squared sum of the variances, over the sum of their squares.
        - ``"broken_stick"``: the leading ones that exceed the pieces of a randomly broken stick.
        - ``"kaiser"``: variances over their mean.
    threshold, variance_share : float
        The settings of the first two rules.
    metric, period, theiler, method, n_queries, n_jobs
        See `Estimator`. It searches no neighbours, so `theiler` and `method` change nothing.

    Attributes
    ----------
    dimension_, n_duplicates_
        See `Estimator`.
    variances_ : ndarray
        The variance along each principal axis, as a share of the largest.
    n_outliers_ : int
        The number of far points that were left out, if any is 8 times the median from the mean.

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
