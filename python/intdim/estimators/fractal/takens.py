"""Takens."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import integer, number, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import TIE
from intdim.estimators.base import Estimator
from intdim.estimators.pairs import count_all_pairs
from intdim.estimators.traits import Cost, Needs, Traits


@dataclass(repr=False, eq=False)
class Takens(Estimator):
    """Takens's maximum likelihood estimate of the correlation dimension.

    Over all pairs whose distance r is at most a cut-off, it is ``1 / mean(log(cutoff / r))``.

    Parameters
    ----------
    n_neighbors : int, default=20
        The default cut-off is the median distance to this neighbour.
    cutoff : float or None, default=None
        The cut-off, in the data's units.
    {parameters}
    {theiler}
        Pairs within the window do not count.

    Attributes
    ----------
    cutoff_, n_pairs_ : float, int
        The cut-off, and the number of pairs within it.
    {attributes}

    Notes
    -----
    It assumes that the correlation integral is a power law all the way below the cut-off, so noise
    raises it. Like `CorrInt`, it suits fractals, and reads too low on uneven data and from about 8
    dimensions. At the default cut-off the pairs cost about one more search. At worst they cost
    O(N^2 D), so it takes up to a million points.

    References
    ----------
    F. Takens's method, as section 1.2.2 of C. Ceruti's thesis (Milan, 2014) gives it, with the
    logarithm that it omits.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(Takens().fit(datasets.make("sierpinski", 20_000).X).dimension_, 1)
    1.6
    """

    traits = Traits(Needs.ALL_PAIRS, cost=Cost.ALL_PAIRS, most_points=1_000_000)

    n_neighbors: Annotated[int, integer(2)] = 20
    _: KW_ONLY
    cutoff: Annotated[float | None, optional(number(0, exclusive=True))] = None

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        # A median is the distance of some pair, which rounding must not push out of the count.
        self.cutoff_ = float(self.cutoff or np.median(neighborhoods.distances[:, -1]) * (1 + TIE))
        kept = neighborhoods.rows
        self.n_pairs_, total = _core.sum_log_ratios(
            neighborhoods.points, kept, self.cutoff_, neighborhoods.theiler, context
        )
        if total <= 2 * TIE * self.n_pairs_:
            raise ValueError(
                f"Takens finds no pair clearly closer than {self.cutoff_:g}: raise cutoff or "
                "n_neighbors. If the distances are tied, use MLSVD"
            )
        if self.cutoff and self.n_pairs_ == count_all_pairs(kept, neighborhoods.theiler):
            context.warn(f"cutoff={self.cutoff:g} exceeds every distance, so it sets the answer.")
        return self.n_pairs_ / total
