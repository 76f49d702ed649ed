"""The metrics, and all that the package knows about each."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from intdim._parameters import one_of
from intdim._types import Floats


@dataclass(frozen=True, eq=False)
class Metric:
    """A transform of the rows, then a norm of their differences."""

    name: str
    #: The core's name for the norm. None if the distances are given.
    norm: str | None
    #: Whether small neighbourhoods are round, as angles and reference balls assume.
    is_round: bool = False
    #: Whether distances are counts, and so tie by their nature.
    is_discrete: bool = False
    #: Whether the rows are scaled to length 1 first.
    normalizes: bool = False
    #: As the user gave it: one length, one for each column, or None.
    period: Any = None
    #: What each column is divided by, if anything.
    scales: Floats | None = None

    @classmethod
    def named(cls, name: str, period: Any = None) -> "Metric":
        one_of(*METRICS)("metric", name)
        return METRICS[name] if period is None else replace(METRICS[name], period=period)

    @property
    def is_precomputed(self) -> bool:
        return self.norm is None

    @property
    def transforms(self) -> bool:
        return self.normalizes or self.period is not None or self.scales is not None

    @property
    def can_wrap(self) -> bool:
        return not (self.is_precomputed or self.is_discrete or self.normalizes)

    def period_of_columns(self, n_features: int) -> Floats | None:
        """The length of each column: infinite where it does not wrap."""
        if self.period is None:
            return None
        entries = np.array(self.period, dtype=object)
        if entries.shape not in ((), (n_features,)):
            raise ValueError(
                f"period must be one number, or one for each of the {n_features} columns"
            )
        lengths = [
            np.inf if each is None else each for each in np.broadcast_to(entries, n_features)
        ]
        if not all(isinstance(length, Real) and float(length) > 0 for length in lengths):
            raise ValueError(
                "a period must be a positive number, or None for a column that does not wrap"
            )
        return np.array(lengths, dtype=float)


EUCLIDEAN = Metric("euclidean", "euclidean", is_round=True)
PRECOMPUTED = Metric("precomputed", None, is_round=True)
METRICS = {
    metric.name: metric
    for metric in (
        EUCLIDEAN,
        # 1 - cos is a squared distance, and would halve the dimension.
        Metric("cosine", "euclidean", is_round=True, normalizes=True),
        Metric("manhattan", "manhattan"),
        Metric("chebyshev", "chebyshev"),
        Metric("hamming", "hamming", is_discrete=True),
        PRECOMPUTED,
    )
}
