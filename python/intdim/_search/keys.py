"""A *key* is a column of large values, such as a date, that puts distinct rows into groups."""

import numpy as np

from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._search.groups import Groups, outer_step
from intdim._search.neighborhoods import Neighborhoods

#: A key that puts fewer rows than this into groups hardly moves an estimate.
GROUPED_FRACTION = 0.05
#: Such as a date and an identifier, or the two coordinates of a place.
_KEY_COLUMNS = 2
_MOST_COMPARED_GROUPS = 200
#: Keys aside, most unrelated rows are over this fraction as far apart as they are from the next
#: row, and hardly any near-duplicates. So many such groups show that all are unrelated.
_UNRELATED, _UNRELATED_FRACTION = 0.8, 0.25
#: On a lattice with jitter the next row differs in one column too, but not always in the same.
#: That shows if other columns than the keys make most of its distance for so many groups.
_LATTICE_FRACTION = 0.2
#: The mean step of a set of dimension 1.5.
_STEP_OF_A_LINE = 2 / 3


def share_only_a_key(groups: Groups, neighborhoods: Neighborhoods, context: Context) -> bool:
    """Whether the members of the groups differ in the other columns as any neighbours do."""
    if not _has_columns(neighborhoods) or neighborhoods.metric.is_discrete:
        return False
    groups = groups.select(np.s_[:: 1 + len(groups.points) // _MOST_COMPARED_GROUPS])
    triples = np.r_[neighborhoods.rows[groups.points], groups.rows.T.ravel()]
    points, [positions] = neighborhoods.fetch([triples], context)
    values = points.values[positions]
    if is_sparse(values):
        values = values[:, np.unique(values.indices)].toarray()
    own, member, stranger = np.split(values.astype(float), 3)
    unit = groups.distances[:, 1:]
    near, far = ((member - own) / unit) ** 2, ((stranger - own) / unit) ** 2

    near_equal, far_equal = (near == 0).mean(axis=0), (far == 0).mean(axis=0)
    is_key = near_equal > 0.9
    is_key[np.argsort(-far.mean(axis=0))[: min(_KEY_COLUMNS, len(is_key) - 1)]] = True
    # A column is constant but for jitter if strangers, more than members, share one value in it.
    has_one_value = (np.ma.array(own, mask=far > 0).ptp(axis=0) == 0).filled(False)
    is_compared = ~is_key & ~(has_one_value & (near_equal < far_equal))
    near, far = near[:, is_compared].sum(axis=1), far[:, is_compared].sum(axis=1)
    is_unrelated = np.mean(near > _UNRELATED**2 * far) > _UNRELATED_FRACTION
    return bool(is_unrelated and np.mean(far > 0.5) < _LATTICE_FRACTION)


def may_have_merged_by_key(neighborhoods: Neighborhoods) -> bool:
    """Distances alone cannot show a key. Its sign is that many rows were merged, leaving a line."""
    graph = neighborhoods.graph
    if _has_columns(neighborhoods) or graph.n_duplicates <= GROUPED_FRACTION * graph.n_points:
        return False
    return bool(np.median(outer_step(neighborhoods.unfiltered().distances)) > _STEP_OF_A_LINE)


def _has_columns(neighborhoods: Neighborhoods) -> bool:
    return neighborhoods.has_points and not neighborhoods.metric.is_precomputed
