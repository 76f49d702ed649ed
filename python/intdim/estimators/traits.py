"""An estimator's declaration, and whether an input suits it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from intdim._data.arrays import is_sparse
from intdim._data.metric import METRICS, Metric
from intdim._data.points import Points
from intdim._io.source import Source
from intdim._search.sampled import SampledGraph
from intdim._search.search import Input


class Needs(Enum):
    """What an estimator reads. Whatever gives one of these gives those before it too."""

    RANKS = "the order of the neighbours"
    DISTANCES = "the distances to the neighbours"
    ALL_PAIRS = "the distances between any rows (coordinates or a full distance matrix)"
    POINTS = "dense coordinates without a period"


class Cost(Enum):
    """The work after the search. `compare` runs the costly estimators only when they are named."""

    ONE_SEARCH = "about a search, or less"
    ALL_PAIRS = "up to all pairs"
    MANY_SEARCHES = "many searches"


class Sampling(Enum):
    """Whether sampled queries serve, as they do for an average over single neighbourhoods."""

    NEVER = auto()
    ON_REQUEST = auto()
    WHEN_LARGE = auto()


class Supply(NamedTuple):
    """What an input can give, which is known before it is searched."""

    metric: Metric
    meets: tuple[Needs, ...]
    is_sampled: bool
    is_sparse: bool = False

    @classmethod
    def of(cls, data: Input) -> "Supply":
        needs = tuple(Needs)
        if isinstance(data, Source):
            return cls(data.metric, needs[:3], is_sampled=True)
        if isinstance(data, Points):
            return cls(data.metric, needs[: 3 + data.has_axes], False, is_sparse(data.values))
        if data._points is None:
            return cls(METRICS[data.metric], needs[: 1 + (data.distances is not None)], False)
        return cls.of(data._points)._replace(is_sampled=isinstance(data, SampledGraph))


@dataclass(frozen=True)
class Traits:
    """The whole declaration of an estimator, which `fit`, `compare`, tests and docs read."""

    needs: Needs
    #: Whether it rests on angles or on reference balls, which only some metrics keep.
    assumes_round: bool = False
    #: Whether it models random distances, and so is undefined on a lattice.
    minds_ties: bool = True
    #: Whether it reads the columns in their own units, even where a large one hides the rest.
    minds_units: bool = True
    #: Whether it compares a point's neighbours, which must then be apart in time from each other.
    compares_neighbors: bool = False
    #: Whether it can read long lists a batch at a time, through `Neighborhoods.for_each_list`.
    takes_batches: bool = False
    #: Whether it searches candidates up to `max_dimension`.
    has_cap: bool = False
    cost: Cost = Cost.ONE_SEARCH
    #: The most distinct rows that it takes, if its cost calls for a limit.
    most_points: int | None = None
    sampling: Sampling = Sampling.NEVER

    @property
    def takes_sampled_queries(self) -> bool:
        return self.sampling is not Sampling.NEVER

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics that it takes."""
        return tuple(
            name
            for name, metric in METRICS.items()
            if (metric.is_round or not self.assumes_round)
            and not (metric.is_precomputed and self.needs is Needs.POINTS)
        )

    def objection(self, supply: Supply) -> str | None:
        """Why the input does not suit, as the words after the estimator's name."""
        if supply.metric.name not in self.metrics:
            taken = ", ".join(self.metrics)
            return f"is wrong for the metric {supply.metric.name!r}: it takes {taken}"
        if supply.is_sampled and not self.takes_sampled_queries:
            return "cannot use n_queries: it needs the neighbours of every point"
        if self.needs not in supply.meets:
            kind = "sparse input" if supply.is_sparse else "this input"
            return f"needs {self.needs.value}, which {kind} lacks"
        return None
