"""What all estimators share: their documentation, `fit`, and scikit-learn's conventions."""

from dataclasses import dataclass
from typing import Any, TypeVar

from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

import intdim
from intdim._context import Context
from intdim._data.metric import METRICS
from intdim._docstrings import documented, documented_class
from intdim._io.objects import key_for
from intdim._search.prepared import PreparedRows
from intdim._search.search import open_input
from intdim._types import Floats
from intdim.estimators.fitting import Fitting
from intdim.estimators.traits import Needs, Sampling

_Self = TypeVar("_Self", bound="Estimator")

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


@documented_class
@dataclass(repr=False, eq=False)
class Estimator(Fitting, BaseEstimator):  # type: ignore[misc]
    """The base of all estimators.

    A subclass is a dataclass whose fields are its parameters, each annotated with its check. It
    declares its `traits`, and implements `_estimate`.

    Parameters
    ----------
    {key, metric, period, theiler, method, clean, n_queries, device, n_jobs}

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
            self._fit(X, context)
        if isinstance(reference := getattr(self, "_reference_", None), PreparedRows):
            reference.points.forget_table()
        return self

    @available_if(lambda self: self._scores_rows())  # type: ignore[untyped-decorator]
    def score_samples(self, X: Any) -> Floats:
        """The dimension around each new row, from its neighbours among the fitted rows.

        Only estimators with a value for each row have it. Rows of `X` are never each other's
        neighbours, and one that was fitted gets its own `dimension_pw_`. A row far from the data
        reads high under the methods that use distances alone, so unlike in scikit-learn's outlier
        detectors, a higher score is the more unusual.

        The estimator refers to the fitted rows without copying them, so do not change those.

        Parameters
        ----------
        X : array, list, data frame, tensor, sparse matrix, AnnData or `open_rows` result
            The new rows, with the columns of the fitted ones.
        """
        check_is_fitted(self, "dimension_")
        if isinstance(reference := self._reference_, str):
            raise ValueError(
                f"new rows cannot be scored against the fitted data, since {reference}"
            )
        X = open_input(X, key_for(X, self.key))
        with Context(self.n_jobs, type(self).__name__) as context:
            return self._score(
                reference.neighborhoods(X, self.required_neighbors(), context), context
            )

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
