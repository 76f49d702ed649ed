"""One of two data sets, with what the tests need to know of it."""

from typing import Any

import numpy as np

from intdim._auto.analysis import Analysis
from intdim._auto.fit import AutoFit
from intdim._auto.radii import Radii
from intdim._context import Context
from intdim._types import Floats

#: Where notes widen an interval, this much of the probability is spread over all of it.
_DOUBT, _N_DOUBTED_VALUES = 0.5, 33
#: An answer is probable if it is twice as likely as all others together.
_PROBABLE = 2 / 3


class Side(AutoFit):
    def _report(self, analysis: Analysis) -> float:
        self.analysis = analysis
        return super()._report(analysis)

    @property
    def reading(self) -> float:
        """What the neighbourhoods read, which an effective dimension is. NaN for a sample."""
        radii = self.analysis.measurements.radii
        is_whole = self.analysis.neighborhoods.query_rows is None
        return radii.corrected if is_whole and radii is not None else np.nan

    @property
    def is_reading(self) -> bool:
        """Whether the answer is that reading itself, and not inferred from it."""
        return self.dimension_ == self.reading

    @property
    def is_probable(self) -> bool:
        values, probabilities = self.distribution()
        return bool(probabilities[values == self.dimension_].sum() > _PROBABLE)

    def read_half(self, is_in: Any, context: Context) -> float:
        """The logarithm of that reading, among some of the rows."""
        neighborhoods, sample = self.analysis.neighborhoods, self.analysis.sample
        assert sample is not None
        queries, among = (
            points[is_in[neighborhoods.graph.rows[points]]]
            for points in (np.sort(sample.typical), neighborhoods.used)
        )
        k = min(neighborhoods.n_neighbors, len(among) - 1 - 2 * neighborhoods.theiler)
        if k < 4 or not len(queries):
            raise ValueError("the data has too few distinct rows to measure its sampling error")
        distances = neighborhoods.search(queries, among, k, context)[1]
        return float(np.log(Radii.of(distances, len(among)).corrected))

    def distribution(self) -> tuple[Floats, Floats]:
        """The dimensions that the data may have, and their probabilities."""
        belief, cap = self.analysis.belief, self.analysis.measurements.max_dimension
        values, probabilities = np.minimum(belief.values, cap), belief.probabilities
        if self.interval_ == tuple(np.minimum(belief.interval, cap)) and belief.unresolved is None:
            return values, probabilities
        doubted = np.geomspace(*self.interval_, _N_DOUBTED_VALUES)
        spread = np.full(_N_DOUBTED_VALUES, _DOUBT / _N_DOUBTED_VALUES)
        return np.r_[values, doubted], np.r_[(1 - _DOUBT) * probabilities, spread]
