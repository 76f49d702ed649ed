"""The steps of a fit. They need no scikit-learn, whose import takes longer than most fits."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar

import numpy as np

import intdim
from intdim._context import Context
from intdim._io.objects import column_names, key_of
from intdim._parameters import check_fields, integer, optional
from intdim._search.cleaning import check_clean, find_in_batches, find_neighborhoods
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.prepared import PreparedRows
from intdim._search.search import Input, Search
from intdim._search.ties import check_near_ties, check_ties
from intdim._types import Floats
from intdim.estimators.traits import Sampling, Supply, Traits

_Self = TypeVar("_Self", bound="Fitting")

#: The parameter `max_dimension` of the estimators that have a cap.
MaxDimension: TypeAlias = Annotated[int | None, optional(integer(1))]


class UnsuitedError(ValueError):
    """The input does not suit an estimator. The arguments are the reason, and those that suit."""

    def __str__(self) -> str:
        reason, others = self.args
        return f"{reason}. These work: {', '.join(others)}" if others else str(reason)


@dataclass(repr=False, eq=False)
class Fitting(ABC):
    """The parameters that `Estimator` describes, and how they lead to an answer."""

    traits: ClassVar[Traits]

    _: KW_ONLY
    key: str | None = None
    metric: str = "euclidean"
    period: Any = None
    theiler: int = 0
    method: str = "exact"
    clean: Annotated[str, check_clean] = "auto"
    n_queries: int | None = None
    device: Any = None
    n_jobs: int | None = None

    @abstractmethod
    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        """Set the evidence, and return the dimension. Lists have just the required length."""

    def required_neighbors(self) -> int:
        """How many neighbours a graph must have for this estimator."""
        return int(getattr(self, "n_neighbors", 0))

    def _fit(self: _Self, X: Any, context: Context, cleaned: Neighborhoods | None = None) -> _Self:
        """`fit`. `compare` passes its graph as X, and the rows that it has `cleaned` for all."""
        check_fields(self)
        name, traits, search = self._name, self._current_traits(), self._search_for(X)
        data, k = self._read(X, search, context)
        self._refuse_unsuited(data, search, context)

        find = find_in_batches if traits.takes_batches else find_neighborhoods
        cleaned = cleaned or find(search, data, k, k, self.clean, context)
        neighborhoods = self._prepare(cleaned, context).require(k, context)
        if not traits.takes_batches:
            neighborhoods = neighborhoods.whole(context)
        if traits.compares_neighbors:
            neighborhoods = neighborhoods.interleaved(context)
        if traits.minds_units:
            neighborhoods.warn_of_large_key(context)
        if traits.minds_ties:
            check_ties(neighborhoods.two_nearest, name, context)

        try:
            dimension = float(self._estimate(neighborhoods, context))
            if not 0 < dimension < math.inf:
                raise ValueError(
                    f"{name} finds no structure in this data: it computes {dimension:g}"
                )
        except BaseException:
            self._forget_fit()
            raise
        if traits.minds_ties and neighborhoods.has_points:
            check_near_ties(dimension, neighborhoods.points, name, context)
        self._record(dimension, neighborhoods, X)
        if self._scores_rows():
            self._reference_ = PreparedRows.objection(neighborhoods) or PreparedRows.of(
                neighborhoods, column_names(X), search, self.clean
            )
        return self

    @property
    def _name(self) -> str:
        """What messages call the method."""
        return type(self).__name__

    def _current_traits(self) -> Traits:
        """`traits`, unless a parameter chooses a variant that declares others."""
        return self.traits

    def _scores_rows(self) -> bool:
        """Whether `_score` can give new rows a value, at these settings."""
        return type(self)._score is not Fitting._score

    def _score(self, queries: Neighborhoods, context: Context) -> Floats:
        """The value of each new row. Its neighbours are numbered as the fitted rows were."""
        raise NotImplementedError

    def _search_for(self, X: Any) -> Search:
        seed = getattr(self, "random_state", 0)
        search = Search.of(
            self.metric, self.period, self.theiler, self.method, None, self.n_queries, seed
        ).near(X, self.device)
        return search.sampled_if_large(X) if self.traits.sampling is Sampling.WHEN_LARGE else search

    def _read(self, X: Any, search: Search, context: Context) -> tuple[Input, int]:
        """The checked input, and the neighbours to take from it."""
        return search.read(X, context), self.required_neighbors()

    def _prepare(self, cleaned: Neighborhoods, context: Context) -> Neighborhoods:
        """The neighbourhoods to use, if they are not those of the data as it came."""
        return cleaned

    def _refuse_unsuited(self, data: Input, search: Search, context: Context) -> None:
        """Refuse before the search, which may take long."""
        name, traits, supply = self._name, self._current_traits(), Supply.of(data)
        if objection := traits.objection(supply):
            classes = intdim.all_estimators().items()
            others = [other for other, cls in classes if not cls.traits.objection(supply)]
            raise UnsuitedError(f"{self._label()} {objection}", others)
        if traits.most_points is not None:
            n_points = search.graph(data, 0, 0, context).n_points
            if n_points > traits.most_points:
                raise ValueError(
                    f"{name} takes at most {traits.most_points} distinct rows, because its cost "
                    f"grows with their square, but X has {n_points}: fit a random sample of them"
                )

    def _label(self) -> str:
        """The class's name, with the parameters if they change its traits."""
        is_plain = self._current_traits() == self.traits
        return self._name if is_plain else " ".join(repr(self).split())

    def _record(self, dimension: float, neighborhoods: Neighborhoods, X: Any) -> None:
        self.dimension_ = dimension
        if self.traits.has_cap:
            cap = getattr(self, "max_dimension", None) or neighborhoods.max_dimension
            self.at_bound_: bool = getattr(self, "at_bound_", False) or bool(dimension >= cap)
        self.status_, self.representative_ = neighborhoods.status, neighborhoods.representative
        self.query_rows_, self.key_ = neighborhoods.query_rows, key_of(X)
        self.n_duplicates_ = neighborhoods.n_duplicates
        self.n_near_duplicates_ = neighborhoods.n_near_duplicates
        self.n_outliers_ = neighborhoods.n_outliers
        if neighborhoods.has_points:
            self.n_features_in_ = neighborhoods.points.n_features
        names = list(getattr(X, "columns", ()))
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _forget_fit(self) -> None:
        """A fit that fails must not leave an older answer, or half of a new one."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
