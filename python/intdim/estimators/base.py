"""What all estimators share: their search parameters, and `fit`."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

import intdim
from intdim._context import Context
from intdim._data.metric import METRICS
from intdim._docstrings import documented, documented_class
from intdim._io.objects import key_of
from intdim._parameters import check_fields, integer, optional
from intdim._search.cleaning import check_clean, find_neighborhoods
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Input, Search, open_input
from intdim._search.ties import check_near_ties, check_ties
from intdim.estimators.traits import Needs, Sampling, Supply, Traits

_Self = TypeVar("_Self", bound="Estimator")

#: The parameter `max_dimension` of the estimators that have a cap.
MaxDimension: TypeAlias = Annotated[int | None, optional(integer(1))]

_REMARKS_ON_SAMPLING = {
    Sampling.NEVER: "This estimator needs every point, so it takes only None.",
    Sampling.ON_REQUEST: "`random_state`, if there is one, draws the points. None searches all.",
    Sampling.WHEN_LARGE: "With None, 2000 are sampled where a whole graph would be slow.",
}
_REMARKS_WITHOUT_SEARCH = {
    "method": "This estimator needs no neighbours, so the method has no effect.",
    "clean": "This estimator needs no neighbours, so it finds near-duplicates and outliers only if "
    "some row is over 8 times the median distance from the mean, or if X is a graph of 10 or more "
    "neighbours.",
}


class UnsuitedError(ValueError):
    """The input does not suit an estimator. The arguments are the reason, and those that suit."""

    def __str__(self) -> str:
        reason, others = self.args
        return f"{reason}. These work: {', '.join(others)}" if others else str(reason)


@documented_class
@dataclass(repr=False, eq=False)
class Estimator(BaseEstimator, ABC):  # type: ignore[misc]
    """The base of all estimators.

    A subclass is a dataclass whose fields are its parameters, each annotated with its check. It
    declares its `traits`, and implements `_estimate`.

    Parameters
    ----------
    {key, metric, period, theiler, method, clean, n_queries, n_jobs}

    Attributes
    ----------
    dimension_ : float
        The estimate.
    {status_, representative_, n_duplicates_, n_near_duplicates_, n_outliers_}
    query_rows_ : ndarray of int, or None
        The rows that were sampled as queries, or None if there was no sampling. `status_`,
        `representative_` and any `dimension_pw_` then cover those rows alone, and the counts of
        rows that were set aside are estimates for all of X.
    key_ : str or None
        The matrix that was read from an AnnData or a file of arrays, such as ``"obsm/X_pca"``.
    n_features_in_ : int
        The number of columns of X. It is not set for a graph without its points.
    feature_names_in_ : ndarray of str
        The names of the columns. It is set only if X names them all with strings.
    """

    traits: ClassVar[Traits]

    _: KW_ONLY
    key: str | None = None
    metric: str = "euclidean"
    period: Any = None
    theiler: int = 0
    method: str = "exact"
    clean: Annotated[str, check_clean] = "auto"
    n_queries: int | None = None
    n_jobs: int | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        """Complete the docstring, with what the traits say about the common parameters."""
        super().__init_subclass__(**options)
        if not hasattr(cls, "traits"):
            documented_class(cls)
            return
        traits, remarks = cls.traits, {"n_queries": _REMARKS_ON_SAMPLING[cls.traits.sampling]}
        if len(traits.metrics) < len(METRICS):
            taken = ", ".join(f'``"{name}"``' for name in traits.metrics)
            remarks["metric"] = f"This estimator takes only {taken}."
        if traits.needs is Needs.POINTS:
            remarks["period"] = "This estimator takes only None."
            if not hasattr(cls, "n_neighbors"):
                remarks |= _REMARKS_WITHOUT_SEARCH
        documented_class(cls, ["max_dimension", "at_bound_"] * traits.has_cap, **remarks)

    @abstractmethod
    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        """Set the evidence, and return the dimension. Lists have just the required length."""

    def required_neighbors(self) -> int:
        """How many neighbours a graph must have for this estimator."""
        return int(getattr(self, "n_neighbors", 0))

    @documented
    def fit(self: _Self, X: Any, y: Any = None) -> _Self:
        """Estimate the dimension of `X`. Suspicious data gets an answer and a `DataWarning`.

        Parameters
        ----------
        {X}
        y : any, default=None
            It is ignored.
        """
        self._forget_fit()
        X = open_input(X, self.key)
        with Context(self.n_jobs, type(self).__name__) as context:
            return self._fit(X, context)

    def _fit(self: _Self, X: Any, context: Context, cleaned: Neighborhoods | None = None) -> _Self:
        """`fit`. `compare` passes its graph as X, and the rows that it has `cleaned` for all."""
        check_fields(self)
        name, traits, search = type(self).__name__, self._current_traits(), self._search_for(X)
        data, k = self._read(X, search, context)
        self._refuse_unsuited(data, search, context)

        cleaned = cleaned or find_neighborhoods(search, data, k, k, self.clean, context)
        neighborhoods = self._prepare(cleaned, context).require(k, context)
        if traits.compares_neighbors:
            neighborhoods = neighborhoods.interleaved(context)
        if traits.minds_units:
            neighborhoods.warn_of_large_key(context)
        if traits.minds_ties:
            check_ties(neighborhoods.distances, name, context)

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
        return self

    def _current_traits(self) -> Traits:
        """`traits`, unless a parameter chooses a variant that declares others."""
        return self.traits

    def _search_for(self, X: Any) -> Search:
        seed = getattr(self, "random_state", 0)
        search = Search.of(
            self.metric, self.period, self.theiler, self.method, None, self.n_queries, seed
        )
        return search.sampled_if_large(X) if self.traits.sampling is Sampling.WHEN_LARGE else search

    def _read(self, X: Any, search: Search, context: Context) -> tuple[Input, int]:
        """The checked input, and the neighbours to take from it."""
        return search.read(X, context), self.required_neighbors()

    def _prepare(self, cleaned: Neighborhoods, context: Context) -> Neighborhoods:
        """The neighbourhoods to use, if they are not those of the data as it came."""
        return cleaned

    def _refuse_unsuited(self, data: Input, search: Search, context: Context) -> None:
        """Refuse before the search, which may take long."""
        name, traits, supply = type(self).__name__, self._current_traits(), Supply.of(data)
        if objection := traits.objection(supply):
            classes = all_estimators().items()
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
        return type(self).__name__ if is_plain else " ".join(repr(self).split())

    def _record(self, dimension: float, neighborhoods: Neighborhoods, X: Any) -> None:
        self.dimension_ = dimension
        if self.traits.has_cap:
            cap = self.max_dimension or neighborhoods.max_dimension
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._current_traits().needs is not Needs.POINTS
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags


def all_estimators() -> dict[str, type[Estimator]]:
    """Every estimator class, by name.

    Examples
    --------
    >>> all_estimators()["FastDANCo"]().required_neighbors()
    11
    """
    classes = {name: getattr(intdim, name) for name in dir(intdim) if name[0].isupper()}
    return {
        name: cls
        for name, cls in classes.items()
        if issubclass(cls, Estimator) and cls is not Estimator
    }
