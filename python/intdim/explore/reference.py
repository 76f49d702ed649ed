"""Rows that new rows are scored against."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from intdim._auto.radii import count_before_gap
from intdim._auto.units import Standardize, check_standardize, in_even_units, needs_even_units
from intdim._context import Context
from intdim._docstrings import documented
from intdim._io.objects import column_names, key_of
from intdim._parameters import changed_settings
from intdim._search.cleaning import check_clean, find_neighborhoods
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.outliers import SWAMPED
from intdim._search.prepared import PreparedRows
from intdim._search.search import Search, open_input
from intdim._types import Floats
from intdim.explore.pointwise import LocalSettings, raw_scores


class _Field(NamedTuple):
    """The smoothed values of the reference, from which the queries take theirs."""

    rows: PreparedRows
    #: The length of the lists, and for each row its radius and its value.
    length: int
    radii: Floats
    values: Floats

    def at(self, queries: Neighborhoods) -> Floats:
        rows, distances = queries.indices, queries.distances
        is_link = distances[:, -1:] <= SWAMPED * self.radii[rows]
        is_link &= np.arange(self.length) < count_before_gap(distances)[:, None]
        n_links, inverses = is_link.sum(axis=1), (is_link / self.values[rows]).sum(axis=1)
        values = raw_scores(distances[:, :-1])
        np.divide(n_links, inverses, out=values, where=n_links > 0)
        return values


@documented
class Reference:
    """Rows that are prepared once, for many calls of ``local_dimension(queries, reference=...)``.

    It is checked at once. Its index is built by the first queries, and its own smoothed values by
    the first that need them. Raw scores need no search within the reference, so for them only its
    duplicates are set aside. It refers to X without copying it, so do not change X meanwhile.

    Parameters
    ----------
    X : array, list, data frame, tensor, sparse matrix, AnnData, `open_rows` result or NeighborGraph
        The rows. A graph must have its points, and spares smoothed values their search.
    {key, metric, period, theiler}
        It applies within the reference, and not to the queries.
    {clean, standardize, device, n_jobs}

    Examples
    --------
    >>> from intdim import datasets, local_dimension
    >>> X = datasets.make("sphere", dimension=4, n_features=20).X
    >>> reference = Reference(X[:2000])
    >>> round(local_dimension(X[2000:], reference=reference).mean())
    4
    """

    def __init__(
        self,
        X: Any,
        *,
        key: str | None = None,
        metric: str = "euclidean",
        period: Any = None,
        theiler: int = 0,
        clean: str = "auto",
        standardize: Standardize = "auto",
        device: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        check_clean("clean", clean)
        check_standardize("standardize", standardize)
        X = open_input(X, key)
        self.key = key_of(X)
        self._settings = {
            "metric": metric,
            "period": period,
            "theiler": theiler,
            "clean": clean,
            "standardize": standardize,
            "device": device,
        }
        self._clean, self._standardize = clean, standardize
        self._search = search = Search.of(metric, period, theiler).near(X, device)
        self._fields: dict[LocalSettings, _Field] = {}
        with Context(n_jobs, "Reference") as context:
            try:
                self._data = search.read(X, context)
                distinct = find_neighborhoods(search, self._data, 0, 0, "duplicates", context)
                if objection := PreparedRows.objection(distinct):
                    raise ValueError(objection)
            except ValueError as error:
                raise ValueError(f"the reference cannot be used: {error}") from error
            if needs_even_units(distinct, standardize):
                # An outlier must not set a column's unit, and only a search finds those.
                cleaned = find_neighborhoods(search, self._data, 1, 1, clean, context)
                distinct = in_even_units(cleaned, standardize, clean, context)
            self._rows = PreparedRows.of(distinct, column_names(X), search, clean)

    def __repr__(self) -> str:
        points = self._rows.points
        return (
            f"Reference(n_points={len(self._rows.rows)}, n_features={points.n_features}, "
            f"metric={points.metric.name!r})"
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy searches in the core, since its machine may lack the device."""
        return vars(self) | {"_search": replace(self._search, device=None)}

    def _refuse_conflicts(self, settings: dict[str, Any]) -> None:
        """It is already prepared, so a setting that it lacks would be silently ignored."""
        for name, value in changed_settings(Reference, settings).items():
            if not np.array_equal(value, self._settings[name]):
                raise ValueError(f"{name} cannot change a Reference: pass it when you make that")

    def _score(
        self, X: Any, n_neighbors: int | None, smoothing: int, denoise: bool, context: Context
    ) -> Floats:
        settings = LocalSettings(n_neighbors, smoothing, self._clean, self._standardize, denoise)
        if not smoothing:
            return raw_scores(self._rows.neighborhoods(X, settings.length, context).distances)
        if settings not in self._fields:
            self._fields[settings] = self._measure(settings, context)
        field = self._fields[settings]
        return field.at(field.rows.neighborhoods(X, field.length, context))

    def _measure(self, settings: LocalSettings, context: Context) -> _Field:
        neighborhoods, values = settings.measure(self._search, self._data, context)
        radii, of_row = (
            neighborhoods.unfiltered().distances[:, -1],
            neighborhoods.graph.point_of_row,
        )
        rows = PreparedRows.of(neighborhoods, self._rows.names, self._search, self._clean)
        return _Field(rows, neighborhoods.n_neighbors, radii[of_row], values[of_row])
