"""Whatever `profile` runs, behind one interface."""

import copy
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import intdim
from intdim._auto.fit import AutoFit
from intdim._auto.result import Estimate, estimate
from intdim._context import Context
from intdim._parameters import as_seed, check_fields, one_of
from intdim._search.device import choose_device
from intdim._search.search import Search
from intdim.estimators.fitting import Fitting
from intdim.explore.foreign import answer_of, as_dimension

#: Readings of tokens scatter so widely that 2000 queries would leave an error of 3%.
_QUERIES = 16_000
#: With fewer rows for each query, a sample saves too little.
_ROWS_PER_QUERY = 5


class _SteadyFit(AutoFit):
    """`estimate` for members that are compared, where sampling error would pass for a trend."""

    def _search_for(self, X: Any) -> Search:
        search = super()._search_for(X)
        if search.n_queries is None:
            return search
        is_large = X.shape[0] >= _ROWS_PER_QUERY * _QUERIES
        return replace(search, n_queries=_QUERIES if is_large else None)


class Reading(NamedTuple):
    """The outcome of one fit."""

    dimension: float
    interval: tuple[float, float]
    kind: str | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Measure:
    name: str
    estimator: Any

    @classmethod
    def of(cls, estimator: Any, settings: dict[str, Any], seed: int) -> "Measure":
        """`settings` has the parameters of `profile` that an estimator must take over."""
        if estimator is None or estimator is estimate:
            return cls("estimate", _configured(_SteadyFit(random_state=seed), settings))
        if isinstance(estimator, str):
            classes = intdim.all_estimators()
            one_of(*classes)("estimator", estimator)
            estimator = classes[estimator]
        estimator = estimator() if isinstance(estimator, type) else estimator
        if isinstance(estimator, Fitting):
            name = " ".join(repr(estimator).split()).removesuffix("()")
            return cls(name, _configured(copy.copy(estimator), settings))
        if not (hasattr(estimator, "fit") or callable(estimator)):
            raise TypeError(f"estimator must be an estimator or a function, not {estimator!r}")
        name = getattr(estimator, "__name__", type(estimator).__name__)
        for setting in settings:
            raise ValueError(f"{setting} cannot be passed on to {name}, which is not intdim's")
        return cls(name, estimator)

    def setting(self, name: str, default: Any) -> Any:
        """One of its parameters, if it is ours."""
        return getattr(self.estimator, name) if isinstance(self.estimator, Fitting) else default

    def read(self, X: Any, context: Context) -> Reading:
        if not isinstance(self.estimator, Fitting):
            answer = answer_of(self.estimator, X)
            if isinstance(answer, Estimate):
                return Reading(answer.dimension, answer.interval, answer.kind, answer.notes)
            return _without_interval(as_dimension(answer), ())
        fit = copy.copy(self.estimator)
        if isinstance(fit, AutoFit):
            (fit._fit_flexibly if isinstance(fit, _SteadyFit) else fit._fit)(X, context)
            return Reading(fit.dimension_, fit.interval_, fit.kind_, fit.notes_)
        fit._fit(X, context)
        if getattr(fit, "at_bound_", False):
            context.warn("It is at its largest candidate.")
        return _without_interval(fit.dimension_, tuple(context.take_warnings()))


def _without_interval(dimension: float, notes: tuple[str, ...]) -> Reading:
    return Reading(dimension, (dimension, dimension), None, notes)


def _configured(fit: Fitting, settings: dict[str, Any]) -> Fitting:
    """Faults in the parameters are raised here, and not once for each member."""
    fit._forget_fit()
    defaults = {field.name: field.default for field in fields(fit)}
    for name, value in settings.items():
        if name not in defaults:
            raise ValueError(f"{fit._name} takes no {name}")
        if repr(getattr(fit, name)) not in (repr(defaults[name]), repr(value)):
            raise ValueError(f"profile and its estimator both set {name}: pass it once")
        setattr(fit, name, value)
    if hasattr(fit, "random_state"):
        # Threads would draw from a shared generator in any order.
        fit.random_state = as_seed(fit.random_state)
    fit.device = choose_device(None, fit.device)
    check_fields(fit)
    fit._search_for(None)
    return fit
