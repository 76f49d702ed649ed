"""Lists that would take far more memory than the data, and are searched a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import values_per_row
from intdim._data.points import Points
from intdim._search.graph import padded
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices

_T = TypeVar("_T", bound=np.generic)

#: Up to so many entries in all are held, at 16 bytes each, or up to the size of the data.
_MOST_ENTRIES = 13_000_000
#: A batch has so many entries, or so many for each point, since each builds an index of all points.
_BATCH_ENTRIES, _BATCH_ENTRIES_PER_POINT = 1_500_000, 6


def are_long(points: Points, width: int) -> bool:
    n_values = points.n_rows * values_per_row(points.values) if points.values.ndim == 2 else np.inf
    return points.n_rows * width > max(_MOST_ENTRIES, n_values)


@dataclass(frozen=True, eq=False)
class LongLists(Neighborhoods):
    """`graph` has only the first neighbours, by which the rows were cleaned."""

    _: KW_ONLY
    width: int

    @classmethod
    def extending(cls, cleaned: Neighborhoods, width: int) -> "LongLists":
        lengths, rows = np.full(len(cleaned.lengths), width), cleaned.graph.rows
        for points, among in cleaned.parts:
            first, last = (rows[points] + step for step in (-cleaned.theiler, cleaned.theiler + 1))
            n_excluded = np.searchsorted(rows[among], last) - np.searchsorted(rows[among], first)
            lengths[points] = np.minimum(len(among) - n_excluded, width)
        return cls(**{**_fields_of(cleaned), "lengths": lengths}, width=width)

    @property
    def n_neighbors(self) -> int:
        return self.width

    @property
    def indices(self) -> NoReturn:
        raise AssertionError("long lists are read by batches, or whole")

    distances = indices

    def nearest(self, k: int) -> Neighborhoods:
        if k <= self.graph.n_neighbors:
            return Neighborhoods(**_fields_of(self)).nearest(k)
        assert k <= self.width
        return replace(self, width=k)

    def batches(self, context: Context) -> Iterator[tuple[Indices, Neighborhoods]]:
        _core.release_memory()
        n_points = self.graph.n_points
        size = max(_BATCH_ENTRIES, _BATCH_ENTRIES_PER_POINT * n_points)
        n_batches = -(-self.width * n_points // size)
        order = np.random.default_rng(0).permutation(n_points)
        for number, points in enumerate(map(np.sort, np.array_split(order, n_batches))):
            indices, distances = self._lists(points, context.unreported())
            yield (
                points,
                Neighborhoods.of(replace(self.graph, indices=indices, distances=distances)),
            )
            context.report(number + 1, n_batches)

    def for_each_list(
        self, measure: Callable[[Neighborhoods], NDArray[_T]], context: Context
    ) -> NDArray[_T]:
        values = None
        for points, batch in self.batches(context):
            measured = measure(batch)
            if values is None:
                values = np.empty((self.graph.n_points, *measured.shape[1:]), measured.dtype)
            values[points] = measured
        assert values is not None
        return values

    def whole(self, context: Context) -> Neighborhoods:
        indices, distances = self._lists(np.arange(self.graph.n_points), context)
        graph = replace(self.graph, indices=indices, distances=distances)
        return Neighborhoods(**{**_fields_of(self), "graph": graph})

    def _lists(self, points: Indices, context: Context) -> tuple[Indices, Floats]:
        everyone = np.arange(self.graph.n_points)
        indices, distances = self.search(points, everyone, self.width, context)
        for members, among in self.parts:
            at = np.flatnonzero(np.isin(points, members) & (self.lengths[points] > 0))
            indices[at], distances[at] = padded(
                *self.search(points[at], among, self.width, context)
            )
        return indices, distances


def _fields_of(neighborhoods: Neighborhoods) -> dict[str, Any]:
    return {field.name: getattr(neighborhoods, field.name) for field in fields(Neighborhoods)}
