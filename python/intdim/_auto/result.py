"""The recommended answer."""

from dataclasses import dataclass
from html import escape
from typing import Any

from intdim._auto.estimator import DEFAULT_NEIGHBORS, MAX_NEIGHBORS, MIN_NEIGHBORS, Auto
from intdim._auto.measurements import Curve
from intdim._data.arrays import is_sparse
from intdim._search.graph import NeighborGraph
from intdim._types import Seed


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """A dimension, how sure it is, and the evidence.

    Attributes
    ----------
    dimension : float
        A whole number, unless the data looks like a fractal of under 4 dimensions.
    interval : (float, float)
        A 90% interval, ends included, for the method's bias as well as for sampling.
    notes : tuple of str
        Why one number may mislead here. Most data of a clear dimension gets none.
    scale : float or None
        The radius, in the data's units, at which `curve` comes nearest to `dimension`.
    curve : named tuple (n_neighbors, radius, dimension) of arrays, or None
        The slope of log count against log radius at each scale. It is not corrected for bias, so
        it lies below a high dimension. Ranks alone give no curve and no scale.
    basis : str
        What the input told, and the answer rests on.
    n_points, n_duplicates, n_outliers : int
        The rows that were used, and those that were set aside as copies or as outliers.
    n_queries : int or None
        If only a sample of the rows was searched for, its size. The counts are then estimates.
    """

    dimension: float
    interval: tuple[float, float]
    notes: tuple[str, ...]
    scale: float | None
    curve: Curve | None
    basis: str
    n_points: int
    n_duplicates: int
    n_outliers: int
    n_queries: int | None

    def __repr__(self) -> str:
        return "\n  ".join(self._lines())

    def _repr_html_(self) -> str:
        headline, *details = map(escape, self._lines())
        return f"<p><strong>{headline}</strong><br>{'<br>'.join(details)}</p>"

    def _lines(self) -> list[str]:
        low, high = (f"{round(end, 2 if end < 4 else 1):g}" for end in self.interval)
        source = f"from {self.n_points} rows and {self.basis}"
        if self.scale is not None:
            source += f", at a scale of {self.scale:.3g}"
        lines = [f"dimension {self.dimension:g} (90% interval {low} to {high})", source]
        if self.n_queries is not None:
            lines.append(f"sampled: {self.n_queries} queries, each searched against all the rows")
        if self.n_duplicates or self.n_outliers:
            lines.append(f"rows set aside: {self.n_duplicates} copies, {self.n_outliers} outliers")
        return lines + [f"note: {note}" for note in self.notes]


def estimate(
    X: Any,
    *,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    method: str = "exact",
    n_queries: int | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Estimate:
    """The intrinsic dimension of `X`, with an interval, and notes where one number misleads.

    `Auto` is the same method as a class, and its docstring describes it.

    Parameters
    ----------
    X : array, data frame, sparse matrix or NeighborGraph
        Anything that `neighbor_graph` takes, with at least 21 distinct rows; or a graph with at
        least 4 neighbours for each point.
    metric, period, theiler, method, n_jobs
        As in `neighbor_graph`.
    n_queries : int, optional
        As in `neighbor_graph`. By default 2000 are sampled where a whole graph would be slow.
    random_state : int, Generator or None
        The seed that picks the patches.

    Examples
    --------
    >>> from intdim import datasets
    >>> result = estimate(datasets.make("sphere", dimension=7, n_features=30).X)
    >>> result.dimension, result.interval, result.notes
    (7.0, (7.0, 7.0), ())
    """
    if metric == "precomputed" and is_sparse(X):
        X = NeighborGraph.from_sparse(X)
    fit = Auto(
        _usable_neighbors(X) if isinstance(X, NeighborGraph) else DEFAULT_NEIGHBORS,
        metric=metric,
        period=period,
        theiler=theiler,
        method=method,
        n_queries=n_queries,
        n_jobs=n_jobs,
        random_state=random_state,
    ).fit(X)
    evidence = (fit.scale_, fit.curve_, fit.basis_)
    counts = (fit.n_points_, fit.n_duplicates_, fit.n_outliers_)
    return Estimate(fit.dimension_, fit.interval_, fit.notes_, *evidence, *counts, fit.n_queries_)


def _usable_neighbors(graph: NeighborGraph) -> int:
    """As near to the default as the graph allows. Lists with no order cannot be cut short."""
    if graph.is_ranked:
        return max(MIN_NEIGHBORS, min(graph.n_neighbors, DEFAULT_NEIGHBORS))
    if graph.n_neighbors > MAX_NEIGHBORS:
        raise ValueError(
            f"an adjacency matrix may have up to {MAX_NEIGHBORS} neighbours in a row, "
            f"but this one has {graph.n_neighbors}"
        )
    return max(MIN_NEIGHBORS, graph.n_neighbors)
