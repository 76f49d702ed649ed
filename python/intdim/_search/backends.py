"""The ways to search: the core's own by name, or any object that proposes rows."""

from typing import Any, Protocol, TypeAlias, runtime_checkable

from intdim._data.points import Points
from intdim._parameters import number, one_of
from intdim._types import Indices

_EXACT = ("exact", "kd_tree", "blocked", "tiled", "inverted", "scan")
#: The default alpha of each. Glue searches only a strip across each cut, so it needs a wider one.
_APPROXIMATE = {"glue": 0.3, "overlap": 0.15}
#: A whole graph takes some seconds at this many rows, or this many rows squared times features.
_MOST_ROWS, _MOST_WORK = 500_000, 1e12
#: Up to so many rows, a sample saves too little.
_FEW_ROWS = 20_000


class Index(Protocol):
    """Some rows, prepared for queries."""

    def query(self, points: Points, queries: Indices, n_nearest: int) -> Indices:
        """For each of the rows `queries` of `points`, candidates in any order, padded with -1.

        Candidates count the index's own rows from 0. The search is exact if they include the
        `n_nearest` nearest, and any that tie with the last of those. A query that gets no
        candidates is searched by the core.
        """


@runtime_checkable
class Backend(Protocol):
    """It only proposes rows. The core measures them, and applies the rules for a list."""

    def build(self, points: Points, rows: Indices) -> Index:
        """An index of the rows `rows` of `points`."""


#: A back end as the core takes it.
Method: TypeAlias = tuple[str, float] | Backend
FASTEST: Method = ("exact", 0.0)


def is_slow(n_rows: int, width: float) -> bool:
    """Whether a whole graph takes long, for rows that each hold `width` values."""
    return n_rows > _MOST_ROWS or (n_rows > _FEW_ROWS and float(n_rows) ** 2 * width > _MOST_WORK)


def is_approximate(method: Method) -> bool:
    return isinstance(method, tuple) and method[0] in _APPROXIMATE


def as_method(method: Any, alpha: float | None) -> Method:
    if not isinstance(method, str) and isinstance(method, Backend):
        return method
    one_of(*_EXACT, *_APPROXIMATE)("method", method)
    alpha = _APPROXIMATE.get(method, 0.0) if alpha is None else alpha
    number(0, 0.5)("alpha", alpha)
    return method, alpha
