"""Many estimators on one search."""

import html
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from intdim import _core
from intdim._context import Context
from intdim._docstrings import documented, documented_class
from intdim._io.objects import key_of
from intdim._parameters import check_fields, one_of
from intdim._search.cleaning import find_in_batches
from intdim._search.graph import NeighborGraph
from intdim._search.long_lists import LongLists
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Search, open_input
from intdim._text import matrix_line
from intdim._types import Indices
from intdim.estimators.base import Estimator, all_estimators
from intdim.estimators.fitting import UnsuitedError
from intdim.estimators.traits import Cost, Supply

# Beyond this many points, a method that visits all pairs runs only if it is asked for.
_MOST_POINTS_FOR_ALL_PAIRS = 50_000


class Entry(NamedTuple):
    """One estimator's outcome."""

    #: The estimator's name, with any settings that are not the default.
    estimator: str
    #: None if it could not run.
    dimension: float | None
    #: Its time, without the shared search.
    seconds: float
    #: Why it could not run, or a reason to doubt its answer.
    note: str


@documented_class
@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns. It prints as a table, and iterates over its entries.

    ``pandas.DataFrame(comparison.entries)`` makes a data frame of it.

    Attributes
    ----------
    entries : tuple of (estimator, dimension, seconds, note)
        One for each estimator. ``comparison["MLE"]`` gives one by name.
    search_seconds : float
        The time of the shared search and cleaning.
    {status, representative}
    key : str or None
        The matrix that was read from an AnnData or a file of arrays, such as ``"obsm/X_pca"``.
    """

    entries: tuple[Entry, ...]
    search_seconds: float
    status: NDArray[np.object_] = field(compare=False)
    representative: Indices = field(compare=False)
    key: str | None = None

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __getitem__(self, estimator: str) -> Entry:
        return {entry.estimator: entry for entry in self}[estimator]

    def __repr__(self) -> str:
        rows = self._cells()
        width = max(len(row[0]) for row in rows)
        lines = [f"{a:<{width}}  {b:>9}  {c:>7}  {d}".rstrip() for a, b, c, d in rows]
        return "\n".join(lines + matrix_line(self.key))

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for index, row in enumerate(self._cells())
            for tag in ["td" if index else "th"]
        )
        caption = "".join(f"<caption>{html.escape(x)}</caption>" for x in matrix_line(self.key))
        return f"<table>{caption}{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _cells(self) -> list[tuple[str, str, str, str]]:
        search = Entry("(search)", None, self.search_seconds, "")
        return [("estimator", "dimension", "seconds", "note")] + [
            (name, "-" if dimension is None else f"{dimension:.2f}", f"{seconds:.3f}", note)
            for name, dimension, seconds, note in (*self, search)
        ]


@documented
def compare(
    X: Any,
    estimators: Iterable[str | Estimator] | None = None,
    *,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    clean: str = "auto",
    device: Any = None,
    n_jobs: int | None = None,
) -> Comparison:
    """Run many estimators on one search. One that cannot run shows its reason.

    The rows are cleaned once, so all estimators run on the same rows. Where one finds the data
    suspicious, its entry has a note in place of a warning.

    Parameters
    ----------
    {X}
    estimators : names, estimator objects or None, default=None
        None means all of them at their default settings, except the slow ones, and beyond 50,000
        points those that visit all pairs. Objects are copied, not fitted. On a graph with fewer
        neighbours than their defaults, those that are not objects use as many as it has.
    {parameters}

    Examples
    --------
    >>> from intdim import MiND_ML, datasets
    >>> table = compare(datasets.make("M7").X, ["PCA", MiND_ML(5)])
    >>> [(entry.estimator, entry.dimension) for entry in table]
    [('PCA', 3.0), ('MiND_ML(n_neighbors=5)', 2.0)]
    """
    if isinstance(estimators, str | Estimator):
        estimators = [estimators]
    items = list(all_estimators() if estimators is None else estimators)
    chosen = [_as_estimator(item) for item in items]
    if any(estimator.clean not in ("auto", clean) for estimator in chosen):
        raise ValueError("all estimators get the same rows: pass clean to compare, not to them")
    if any(estimator.key not in (None, key) for estimator in chosen):
        raise ValueError("all estimators get the same rows: pass key to compare, not to them")
    if not chosen:
        raise ValueError("estimators is empty")
    wanted = max(estimator.required_neighbors() for estimator in chosen)
    X, started = open_input(X, key), time.perf_counter()
    with Context(n_jobs, "Neighbours") as context:
        search = Search.of(metric, period, theiler).near(X, device)
        data = search.read(X, context)
        cleaned = find_in_batches(search, data, min(wanted, 1), wanted, clean, context)
    search_seconds = time.perf_counter() - started
    entries = []
    for item, estimator in zip(items, chosen, strict=True):
        name = " ".join(repr(estimator).split()).removesuffix("()")
        may_shorten = isinstance(data, NeighborGraph) and isinstance(item, str)
        remark = _shorten(estimator, cleaned.usual_length) if may_shorten else ""
        entry = _run(name, estimator, cleaned, n_jobs, is_named=estimators is not None)
        estimator._forget_fit()
        if isinstance(cleaned, LongLists):
            _core.release_memory()
        is_remarked = remark and entry.dimension is not None
        entries.append(
            entry._replace(note=f"{remark} {entry.note}".strip()) if is_remarked else entry
        )
    return Comparison(
        tuple(entries), search_seconds, cleaned.status, cleaned.representative, key_of(X)
    )


def _as_estimator(item: str | Estimator) -> Estimator:
    if not isinstance(item, Estimator):
        classes = all_estimators()
        one_of(*classes)("an estimator", item)
        return classes[item]()
    check_fields(item)
    copy: Estimator = clone(item)
    return copy


def _shorten(estimator: Estimator, n_listed: int) -> str:
    """Lower a default `n_neighbors` to what a given graph allows, and say so."""
    if estimator.required_neighbors() <= n_listed or not hasattr(estimator, "n_neighbors"):
        return ""
    for k in range(n_listed, 0, -1):
        trial = clone(estimator).set_params(n_neighbors=k)
        with suppress(ValueError):
            check_fields(trial)
            if trial.required_neighbors() <= n_listed:
                estimator.n_neighbors = k
                return f"with n_neighbors={k}, since the graph has {n_listed} neighbours."
    return ""


def _run(
    name: str, estimator: Estimator, cleaned: Neighborhoods, n_jobs: int | None, *, is_named: bool
) -> Entry:
    graph = cleaned.graph
    traits = estimator._current_traits()
    if objection := traits.objection(Supply.of(graph)):
        return Entry(name, None, 0.0, f"{name} {objection}")
    if traits.cost is Cost.MANY_SEARCHES and not is_named:
        return Entry(name, None, 0.0, "it is slow: name it to run it")
    has_many_pairs = traits.cost is Cost.ALL_PAIRS and graph.n_points > _MOST_POINTS_FOR_ALL_PAIRS
    if has_many_pairs and not is_named:
        return Entry(
            name, None, 0.0, f"it may visit all pairs of {graph.n_points} points: name it to run it"
        )
    if n_jobs is not None:
        estimator.n_jobs = n_jobs
    started = time.perf_counter()
    dimension: float | None
    try:
        with Context(estimator.n_jobs, name) as context:
            dimension = estimator._fit(graph, context, cleaned).dimension_
            note = " ".join([*context.take_warnings(), _caution(estimator, graph)]).strip()
    except UnsuitedError as error:
        # The table itself shows which others work.
        dimension, note = None, error.args[0]
    except (ValueError, MemoryError) as error:
        dimension, note = None, str(error)
    return Entry(name, dimension, time.perf_counter() - started, note)


def _caution(fit: Estimator, graph: NeighborGraph) -> str:
    if getattr(fit, "at_bound_", False):
        return "at its largest candidate"
    fraction = fit.required_neighbors() / graph.n_points
    if fraction > 1 / 3:
        return f"not local: each neighbourhood holds {fraction:.0%} of the data"
    return ""
