"""Whatever is scored, behind one interface."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

from intdim._parameters import check_fields
from intdim._search.graph import NeighborGraph
from intdim.benchmark._checkpoint import hash_state
from intdim.estimators.base import Estimator
from intdim.explore.foreign import answer_of, as_dimension

#: Estimators, their classes, or functions of X: by name, or named after themselves.
Estimators: TypeAlias = Mapping[str, Any] | Iterable[Any]


@dataclass(frozen=True, eq=False)
class Method:
    """One of our estimators, another with `fit` and `dimension_`, or a function of X."""

    name: str
    estimator: Any
    #: The k of a sweep.
    n_neighbors: int | None = None

    def __post_init__(self) -> None:
        if not (hasattr(self.estimator, "fit") or callable(self.estimator)):
            raise TypeError(
                f"{self.name!r} must be an estimator or a function, not {self.estimator!r}"
            )
        if self.is_ours:
            check_fields(self.estimator)

    @property
    def is_ours(self) -> bool:
        return isinstance(self.estimator, Estimator)

    def describe(self) -> str:
        """Text that changes with the method's type, its state, or the user's code in it."""
        return hash_state((self.name, self.n_neighbors, self.estimator))

    def estimate(self, X: Any, graph: NeighborGraph | None, replicate: int, n_jobs: int) -> float:
        """The dimension of X. Neither X nor the user's estimator is changed."""
        if self.is_ours:
            estimator = copy.deepcopy(self.estimator)
            estimator.n_jobs = estimator.n_jobs or n_jobs
            if isinstance(getattr(estimator, "random_state", None), Integral):
                estimator.random_state += replicate
            return float(estimator.fit(X if graph is None else graph).dimension_)
        return as_dimension(answer_of(self.estimator, X))


def by_name(estimators: Estimators) -> dict[str, Any]:
    """Instances and functions, each under a name of its own."""
    if isinstance(estimators, Mapping):
        pairs = [(str(name), method) for name, method in estimators.items()]
    else:
        is_single = hasattr(estimators, "fit") or callable(estimators)
        methods = [estimators] if is_single else estimators
        pairs = [(getattr(each, "__name__", type(each).__name__), each) for each in methods]
    refuse_repeated_names([name for name, _ in pairs], "estimators")
    return {name: method() if isinstance(method, type) else method for name, method in pairs}


def refuse_repeated_names(names: list[str], what: str) -> None:
    """Two things of one name would be averaged as replicates of each other."""
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two {what} are named {name!r}: give each a name of its own")
