"""`estimate` as an estimator class."""

from dataclasses import dataclass

from intdim._auto.fit import AutoFit
from intdim.estimators.base import Estimator


@dataclass(repr=False, eq=False)
class Auto(AutoFit, Estimator):
    """The recommended estimator: `estimate`, in the style of scikit-learn.

    It measures how the number of neighbours grows with the radius, and the principal components
    of patches at many scales: in the data as it is, with its noise muted, and with its directions
    evened out. Small networks, trained on random data sets, weigh each candidate dimension and
    each kind of data by all that.

    Parameters
    ----------
    n_neighbors : int, default=20
        The neighbours of each point, from 4 to 50. The default is best.
    {standardize}
    random_state : int, Generator or None, default=0
        The seed that breaks ties between rows, and picks any sampled queries.
    {parameters}

    Attributes
    ----------
    {kind_, interval_, notes_, noise_size_, small_scale_dimension_, scale_, curve_, is_denoised_}
    {plateau_, basis_, n_points_}
    n_queries_ : int or None
        The number of rows that were sampled as queries, if any were. `n_points_` is then an
        estimate.
    {attributes}

    Notes
    -----
    It assumes that the signal is smooth or self-similar, and that each of its degrees of freedom
    moves the data by more than the noise does. Sets that are rough at every scale read high. After
    the search it makes 128 passes over the rows, and all else looks at 3000 rows at most.

    References
    ----------
    The method is this package's own: docs/estimate.md describes it, and where it fails. Learning
    from simulated data extends FastDANCo (C. Ceruti, PhD thesis, Milan, 2014, section 2.4.6).

    Examples
    --------
    >>> from intdim import datasets
    >>> Auto().fit(datasets.make("sphere", dimension=12, n_features=40).X).dimension_
    12.0
    """
