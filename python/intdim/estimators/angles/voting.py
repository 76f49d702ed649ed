"""TensorVoting."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import integer, number
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Sampling, Traits

_LEAST_FRACTION_OF_CLEAR_POINTS = 0.2


@dataclass(repr=False, eq=False)
class TensorVoting(Estimator):
    """Tensor voting: the largest gap among the eigenvalues of the votes that a point receives.

    Each point starts as a ball tensor. A neighbour at the distance r in the direction u then votes
    ``exp(-r^2 / sigma^2) (I - u u')``, for all normals that the two could share. In the sum, the
    eigenvalues above the largest gap belong to normals, and the others count the dimension. The
    estimate is the commonest count among the points whose votes are clear.

    Parameters
    ----------
    n_neighbors : int, default=40
        The number of voters. sigma is the distance to the last.
    tangent_share : float, default=0.8
        Votes are clear if this fraction of their weight comes from within the tangent space that
        they elect. With 0, all points count.
    {parameters}

    Attributes
    ----------
    dimension_pw_ : ndarray of shape (n_rows,)
        The count of each row, whether or not its votes are clear.
    clear_share_ : float
        The fraction of the points whose votes are clear. Under a fifth gets a warning, and
        none an error.
    {attributes}

    Notes
    -----
    It is for up to about 6 dimensions. In more, most voters lie to one side, and the largest gap is
    the first. Such votes are not clear, so it does not silently read 1. After the search it
    costs O(N k^2 (D + k)); no D x D tensor is made.

    References
    ----------
    Section 1.2.3 of C. Ceruti's thesis (Milan, 2014), which gives no formula for a vote. The ball
    vote is P. Mordohai and G. Medioni's, whose paper was not at hand. Only that first pass is made,
    and no later ones with oriented tensors. Chosen here: a sigma for each point, and the rule for
    clear votes.

    Examples
    --------
    >>> from intdim import datasets
    >>> TensorVoting().fit(datasets.make("M7").X).dimension_
    2.0
    """

    traits = Traits(
        Needs.ALL_PAIRS,
        assumes_round=True,
        minds_ties=False,
        sampling=Sampling.ON_REQUEST,
        takes_batches=True,
    )

    n_neighbors: Annotated[int, integer(2)] = 40
    _: KW_ONLY
    tangent_share: Annotated[float, number(0, 1)] = 0.8

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        votes = neighborhoods.for_each_list(lambda lists: self._vote(lists, context), context)
        self.dimension_pw_ = neighborhoods.for_each_row(votes[:, 0])
        counts, is_clear = neighborhoods.of_used(votes).astype(np.intp).T
        self.clear_share_ = float(is_clear.mean())
        if self.clear_share_ < _LEAST_FRACTION_OF_CLEAR_POINTS:
            message = (
                f"TensorVoting finds a clear tangent space at only {self.clear_share_:.0%} of the "
                "points: the dimension or the noise is too high for it. Try FastDANCo or MLSVD."
            )
            if not is_clear.any():
                raise ValueError(message)
            context.warn(message)
        return float(np.bincount(counts[is_clear > 0]).argmax())

    def _score(self, queries: Neighborhoods, context: Context) -> Floats:
        return self._vote(queries, context)[:, 0]

    def _vote(self, lists: Neighborhoods, context: Context) -> Floats:
        """For each list: its dimension, and whether that is clear."""
        spectra = _core.shape_profiles(*lists.sides(context), "voting", context)
        counts, sums = 1 + np.diff(spectra).argmin(axis=1), spectra.cumsum(axis=1)
        tangent = sums[np.arange(len(sums)), counts - 1]
        return np.column_stack([counts, tangent >= self.tangent_share * sums[:, -1]]).astype(float)
