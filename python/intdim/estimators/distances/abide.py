"""ABIDE."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from intdim import _core
from intdim._context import Context
from intdim._parameters import integer, number
from intdim._search.long_lists import LongLists
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Indices
from intdim.estimators.base import Estimator
from intdim.estimators.distances.ratio_likelihood import fit_ratios
from intdim.estimators.traits import Needs, Traits

# The inner ball's fraction of the volume at which the estimate varies least.
_BEST_FRACTION = 0.2032
_LARGEST_RATIO = 0.975


@dataclass(repr=False, eq=False)
class ABIDE(Estimator):
    """The binomial estimator, on the largest neighbourhoods in which the density is constant.

    Given d, a likelihood-ratio test finds k* for each point: the most neighbours over which the
    density stays the same. Of the k* - 1 neighbours inside that radius, a fraction ``t^d`` should
    lie within t times the radius, which gives a new d. The two steps alternate, from the likeliest
    d of the first two neighbours.

    Parameters
    ----------
    n_neighbors : int, default=99
        The largest k*.
    significance : float, default=1e-06
        The level of the test. A larger one gives smaller neighbourhoods.
    n_iter : int, default=5
        The number of rounds.
    {parameters}

    Attributes
    ----------
    standard_error_ : float
        From the Fisher information. It takes the points as independent, so it is too small where
        neighbourhoods overlap. It does not cover bias.
    history_ : ndarray of shape (n_iter + 1,)
        The starting value, and the estimate after each round.
    neighborhood_sizes_ : ndarray
        k* for each point that was used.
    {attributes}

    Notes
    -----
    It looks past noise that is smaller than the neighbourhoods, and reads too low from about 10
    dimensions. After the search each round costs O(N k).

    References
    ----------
    A. Di Noia, I. Macocco, A. Glielmo, A. Laio and A. Mira, *Beyond the noise: intrinsic dimension
    estimation with optimal neighbourhood identification*, 2024, as DADApy 0.3.4 defines it. The
    defaults are DADApy's. DADApy starts from the slope of TwoNN's line, where this starts from the
    likeliest d.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(ABIDE().fit(datasets.add_noise(datasets.make("M7").X, 0.3)).dimension_)
    2
    """

    traits = Traits(Needs.DISTANCES, takes_batches=True)

    n_neighbors: Annotated[int, integer(4)] = 99
    _: KW_ONLY
    significance: Annotated[float, number(0, 1, exclusive=True)] = 1e-6
    n_iter: Annotated[int, integer(1, 1000)] = 5

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        count = _counter(neighborhoods, context)
        threshold = float(chdtri(1, self.significance))
        history = [fit_ratios(neighborhoods.two_nearest, 1, 2).dimension]
        for _ in range(self.n_iter):
            ratio = min(_BEST_FRACTION ** (1 / history[-1]), _LARGEST_RATIO)
            counts = count((history[-1], threshold, ratio), context)
            sizes, inner = map(neighborhoods.of_used, counts)
            trials = int((sizes - 1).sum())
            fraction = inner.sum() / trials
            if not 0 < fraction < 1:
                raise ValueError(
                    f"ABIDE finds {fraction:.0%} of the neighbours in the inner balls, so it has "
                    "no estimate: the rows are too few, or all about equally far apart"
                )
            history.append(math.log(fraction) / math.log(ratio))
        self.standard_error_ = math.sqrt((1 / fraction - 1) / trials) / -math.log(ratio)
        self.history_ = np.array(history)
        self.neighborhood_sizes_ = sizes
        return history[-1]


def _counter(
    neighborhoods: Neighborhoods, context: Context
) -> Callable[..., tuple[Indices, Indices]]:
    """The core's counts on these lists. A neighbour's own is needed, even if it is an outlier."""
    if not isinstance(neighborhoods, LongLists):
        everyone = neighborhoods.unfiltered()
        return partial(_core.abide_counts, everyone.indices, everyone.distances)
    unit = np.median(neighborhoods.two_nearest)

    def compact(lists: Neighborhoods) -> NDArray[np.uint32]:
        radii = np.clip(lists.distances / unit, 1e-30, 1e30).astype(np.float32)
        return np.stack([lists.indices.astype(np.uint32), radii.view(np.uint32)], axis=-1)

    return partial(_core.abide_counts_compact, neighborhoods.for_each_list(compact, context))
