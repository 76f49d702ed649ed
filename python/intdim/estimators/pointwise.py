"""The base of estimators that give each point a dimension of its own."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np

from intdim._context import Context
from intdim._parameters import integer, one_of
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import LEAST_GROWTH, TIE
from intdim._types import Floats
from intdim.estimators.base import Estimator

#: A larger local value comes from neighbours that are all equally far, up to rounding.
LARGEST_LOCAL_DIMENSION = 1 / TIE
_TOLERATED_FRACTION_OF_TIES = 0.1
_AVERAGES: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "harmonic": lambda values: 1 / np.mean(1 / values),
}


@dataclass(repr=False, eq=False)
class PointwiseEstimator(Estimator):
    """The base of estimators that average a value for each neighbourhood.

    Parameters
    ----------
    n_neighbors : int, default=20
        The size of a neighbourhood, without the point itself.
    average : {"mean", "median", "harmonic"}, default="mean"
        How the points' values are combined into the estimate.

    Attributes
    ----------
    dimension_pw_ : ndarray of shape (n_rows,)
        The value of each row. An outlier keeps its own value, which the average leaves out. A point
        whose ties leave it undefined gets the median, and is left out too. It is an error if over
        a tenth of the points are undefined.
    """

    n_neighbors: Annotated[int, integer(2)] = 20
    _: KW_ONLY
    average: Annotated[str, one_of(*_AVERAGES)] = "mean"

    @abstractmethod
    def _local_dimensions(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        """The value of each neighbourhood: infinite or NaN where it is undefined."""

    def _score(self, queries: Neighborhoods, context: Context) -> Floats:
        with np.errstate(divide="ignore"):
            values = self._local_dimensions(queries, context)
        if n_undefined := np.count_nonzero(is_undefined := ~(values > 0)):
            context.warn(
                f"{type(self).__name__} is undefined at {n_undefined} of the new rows, as it is "
                "where distances are tied. They were given the dimension of the fitted data."
            )
        return np.where(is_undefined, self.dimension_, np.minimum(values, 1 / LEAST_GROWTH))

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        with np.errstate(divide="ignore"):
            values = neighborhoods.for_each_list(
                lambda lists: self._local_dimensions(lists, context), context
            )
        is_defined = (values > 0) & (values < LARGEST_LOCAL_DIMENSION)
        counted = values[is_defined & neighborhoods.is_used]
        if (undefined := 1 - len(counted) / len(neighborhoods.used)) > _TOLERATED_FRACTION_OF_TIES:
            raise ValueError(
                f"{type(self).__name__} is undefined at {undefined:.0%} of the points, as it is "
                "where distances are tied. Try a larger n_neighbors, or MLSVD, which does not mind "
                "ties"
            )
        # All neighbours of an outlier are about equally far, so its huge value marks it as one.
        stays = is_defined | (neighborhoods.is_outlier & (values > 0))
        values = np.where(stays, np.minimum(values, 1 / LEAST_GROWTH), np.median(counted))
        self.dimension_pw_ = neighborhoods.for_each_row(values)
        return float(_AVERAGES[self.average](counted))
