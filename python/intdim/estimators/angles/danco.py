"""DANCo and FastDANCo."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, NamedTuple

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import as_seed, boolean, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._tables import balls
from intdim._types import Seed
from intdim.estimators.base import Estimator
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.ratios import Outcome, distance_ratios
from intdim.estimators.traits import Needs, Sampling, Traits


class Statistics(NamedTuple):
    """The three numbers that DANCo compares between the data and a ball."""

    #: The maximum likelihood dimension of the distances, as `MiND_ML` finds it with no cap.
    d_ml: float
    #: The mean angle between two neighbours, in radians.
    nu: float
    #: The mean concentration of those angles.
    tau: float


@dataclass(repr=False, eq=False)
class _AngleAndNormEstimator(Estimator):
    """The base of both forms of DANCo, which differ in where the balls' statistics come from.

    Parameters
    ----------
    n_neighbors : int, default=10
        k, the neighbours of each point whose angles are measured: at least 4.
    fractional : bool, default=False
        Whether to interpolate the balls' statistics between integers.
    profiled : bool, default=False
        Whether to ignore the mean angle, and compare concentrations alone. Use it when rows differ
        in amplitude, as images and activations do: that moves the mean angle, and drags the
        plain estimate down.

    Attributes
    ----------
    statistics_ : named tuple (d_ml, nu, tau)
        The data's statistics.
    candidates_, divergences_ : ndarray
        The dimensions that were tried, and the divergence of each. A line has no angles, so they
        start at 2. If d_ml is below 2, it is the answer, and they compare distances alone.

    Notes
    -----
    It assumes data that is locally like a uniform ball. Noise and strong curvature make it read
    too high, and very uneven density too low.
    """

    traits = Traits(Needs.ALL_PAIRS, assumes_round=True, has_cap=True, sampling=Sampling.ON_REQUEST)

    # Three neighbours make three angles, too few for a steady concentration.
    n_neighbors: Annotated[int, integer(4)] = 10
    _: KW_ONLY
    max_dimension: MaxDimension = None
    fractional: Annotated[bool, boolean] = False
    profiled: Annotated[bool, boolean] = False
    random_state: Seed = 0

    def required_neighbors(self) -> int:
        """k + 1."""
        return self.n_neighbors + 1

    @abstractmethod
    def _compare(self, n_points: int, cap: int, seed: int, context: Context) -> Outcome:
        """Compare `statistics_` with those of balls."""

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        points, neighbors, radii = neighborhoods.sides(context)
        inner = np.ascontiguousarray(neighbors[:, :-1]), np.ascontiguousarray(radii[:, :-1])
        ratios = distance_ratios(neighborhoods)
        self.statistics_ = Statistics(*_core.danco_statistics(points, *inner, ratios, context))
        cap, seed = self.max_dimension or neighborhoods.max_dimension, as_seed(self.random_state)
        dimension, candidates, divergences = self._compare(
            neighborhoods.n_points, cap, seed, context
        )
        self.candidates_, self.divergences_ = np.array(candidates), np.array(divergences)
        return dimension

    @property
    def _comparison(self) -> tuple[Statistics, int, bool, bool]:
        return self.statistics_, self.n_neighbors, self.fractional, self.profiled


@dataclass(repr=False, eq=False)
class DANCo(_AngleAndNormEstimator):
    """Dimensionality from angle and norm concentration.

    The data is summed up by `MiND_ML`'s estimate, and by the mean von Mises distribution of the
    angles that each point's k neighbours make at it. For each candidate d, the same is measured on
    a simulated uniform d-ball with as many points. The estimate minimises
    ``KL(distances of the data, of the ball) + KL(angles of the data, of the ball)``.

    Parameters
    ----------
    {n_neighbors, fractional, profiled}
    full_scan : bool, default=False
        Whether to simulate every candidate, even those that cannot win.
    random_state : int, Generator or None, default=0
        The seed of the balls.
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    {Notes}
    The angles cost O(N k^2 D); each candidate costs at most O(N k^2), and no more beyond 10,000
    rows.

    Unlike in the thesis, d_ml has no cap, each candidate gets between 2000 and about 10,000
    neighbourhoods, and a neighbourhood whose concentration is over 50 times the median is left out
    of the mean.

    References
    ----------
    C. Ceruti, *Novel Techniques for Intrinsic Dimension Estimation*, PhD thesis, Milan, 2014,
    section 2.4. The profiled divergence is from Huang, Chen and Chung, arXiv:2609.37114.

    Examples
    --------
    >>> from intdim import datasets
    >>> DANCo().fit(datasets.make("ball", dimension=12, n_features=40).X).dimension_
    12.0
    """

    _: KW_ONLY
    full_scan: Annotated[bool, boolean] = False

    def _compare(self, n_points: int, cap: int, seed: int, context: Context) -> Outcome:
        return _core.danco_simulate(
            self._comparison, (n_points, cap, self.full_scan, seed), context
        )


@dataclass(repr=False, eq=False)
class FastDANCo(_AngleAndNormEstimator):
    """`DANCo`, with the balls' statistics read from cubic smoothing splines.

    The splines cover k from 4 to 100, d up to 2000, and N from about 3 k to 10^8 k. Outside that
    range the balls are simulated, as `DANCo` does it. Within it, every dimension from 2 to
    `max_dimension` is a candidate.

    Parameters
    ----------
    {n_neighbors, fractional, profiled}
    random_state : int, Generator or None, default=0
        The seed of the balls, used only outside the splines' range.
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    {Notes}
    The splines spare it the scatter of simulated balls. After the search it costs O(N k^2 D). The
    thesis fits splines in d and N for one k; here k is a third axis.

    References
    ----------
    C. Ceruti, *Novel Techniques for Intrinsic Dimension Estimation*, PhD thesis, Milan, 2014,
    section 2.4.6.

    Examples
    --------
    >>> from intdim import datasets
    >>> fit = FastDANCo().fit(datasets.make("ball", dimension=12, n_features=40).X)
    >>> fit.dimension_, round(fit.statistics_.d_ml)
    (12.0, 10)
    """

    def _compare(self, n_points: int, cap: int, seed: int, context: Context) -> Outcome:
        references = balls.look_up(n_points, self.n_neighbors, cap)
        if references is not None:
            outcome = _core.danco_look_up(self._comparison, references, context)
            if outcome[0] < balls.MAX_DIMENSION or cap == balls.MAX_DIMENSION:
                return outcome
        return _core.danco_simulate(self._comparison, (n_points, cap, False, seed), context)
