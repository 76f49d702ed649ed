"""A dimension for each row."""

from typing import Any

from intdim._auto.units import Standardize, check_standardize
from intdim._context import Context
from intdim._docstrings import documented
from intdim._io.objects import key_for
from intdim._parameters import integer, optional
from intdim._search.search import Search, open_input
from intdim._types import Floats
from intdim.estimators.traits import Needs, Supply, Traits
from intdim.explore.pointwise import FEWEST_NEIGHBORS, LocalSettings
from intdim.explore.reference import Reference


@documented
def local_dimension(
    X: Any,
    n_neighbors: int | None = None,
    *,
    smoothing: int = 6,
    reference: Any = None,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    clean: str = "auto",
    standardize: Standardize = "auto",
    denoise: bool = True,
    device: Any = None,
    n_jobs: int | None = None,
) -> Floats:
    """The dimension around each row of X.

    Each point measures ``log(r(k + 1) / r(1))``, whose mean is ``(1 + 1/2 + ... + 1/k) / d``.
    These are averaged over the neighbour graph, and turned into a dimension. In many dimensions
    that reads too low, so it is replaced by the dimension of the uniform ball that reads the same
    under the same metric, with as many points as this part of the graph has.

    A duplicate or near-duplicate gets the value of the row that stands for it. An outlier keeps its
    own value, which is neither smoothed nor capped. Other values are capped at the number of
    columns that vary (2000 without coordinates), with a `DataWarning` if any reach that bound.

    Where `estimate` finds that noise hides the signal from the neighbourhoods, a value is instead
    the number of principal components that rise above the noise, in large patches around the row.
    Far clusters and thin parts keep the values of their own neighbourhoods. A row in a tight
    cluster of under k rows is measured within that cluster.

    Where parts of different dimension touch, values pass gradually from one to the other. Shapes
    with less edge than a ball read high from about 10 dimensions: with 2500 rows, a Gaussian of 10
    reads 10.8, and a sphere of 20 reads 21.5.

    With ``smoothing=0`` nothing is averaged, corrected or capped. Each row gets Ma and others' raw
    score ``-1 / mean(log(r(j) / r(k)) for j <= k)``, which is high for anomalies, adversarial
    inputs and queries that are hard to search. `clean` and `standardize` still apply.

    With a `reference`, the rows of X are queries. They find their neighbours in the reference
    alone, so no query affects another. A row that a query repeats is not its neighbour; nor, unless
    ``clean="duplicates"``, is a rounded copy. A smoothed value is then the harmonic mean of the
    neighbours' values, unless the query is an outlier, which gets its raw score.

    Parameters
    ----------
    {X}
    n_neighbors : int or None, default=None
        k, the number of neighbours of each point: from 3 to 100. None means 20, or as many as a
        given graph allows, which needs k + 1, or k for raw scores.
    smoothing : int, default=6
        How often each point's measurement is averaged with its neighbours'. More gives steadier
        values, and less gives sharper borders. 0 gives the raw score.
    reference : data in any form that X takes, Reference or None, default=None
        The rows to score X against. To score several batches, make a `Reference` once. It brings
        its own metric and other settings.
    {parameters}

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> line, sheet = rng.random((500, 3)) * [1, 0, 0], rng.random((500, 3)) * [1, 1, 0] + 2
    >>> values = local_dimension(np.vstack([line, sheet]))
    >>> round(values[:500].mean()), round(values[500:].mean())
    (1, 2)
    >>> near, far = local_dimension([[2.5, 2.5, 2], [2.5, 2.5, 3]], reference=sheet, smoothing=0)
    >>> bool(near < 4), bool(far > 100)
    (True, True)
    """
    optional(integer(FEWEST_NEIGHBORS, 100))("n_neighbors", n_neighbors)
    integer(0, 1000)("smoothing", smoothing)
    check_standardize("standardize", standardize)
    search = Search.of(metric, period, theiler)
    if reference is not None:
        given: dict[str, Any] = {
            "metric": metric,
            "period": period,
            "theiler": theiler,
            "clean": clean,
            "standardize": standardize,
            "device": device,
        }
        if isinstance(reference, Reference):
            reference._refuse_conflicts(given)
        else:
            own_key = key_for(reference, key) if key_for(X, key) else key
            reference = Reference(reference, key=own_key, n_jobs=n_jobs, **given)
        X = open_input(X, key_for(X, key or reference.key))
        with Context(n_jobs, "Local dimension") as context:
            scores: Floats = reference._score(X, n_neighbors, smoothing, denoise, context)
            return scores

    X = open_input(X, key)
    with Context(n_jobs, "Local dimension") as context:
        data = search.read(X, context)
        if objection := Traits(Needs.DISTANCES).objection(Supply.of(data)):
            raise ValueError(f"local_dimension {objection}")
        settings = LocalSettings(n_neighbors, smoothing, clean, standardize, denoise)
        neighborhoods, values = settings.measure(search.near(X, device), data, context)
        return values[neighborhoods.graph.point_of_row]
