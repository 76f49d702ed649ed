"""Rows that are closer than chance allows, at the dimension that their surroundings have.

Among randomly placed points the *steps* ``j log(r(j + 1) / r(j))`` of a list are independent and
exponential, with the mean 1 / d. So a row with j near-duplicates shows a long step j, which the
later steps of the same list can judge without knowing d.

1. Find *groups*: rows that list each other first, and then all see such a gap.
2. Take the groups that are far more frequent than by chance as *sure*. Clean data has none.
3. The sure groups show how wide the jitter is. Rows that close need less evidence of their own.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammainc

from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._search.lists import lists_of, merged
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.outliers import SWAMPED, few_far_rows
from intdim._search.ties import TIE, has_many_ties
from intdim._types import Floats, Indices, Mask

#: The next row is at least this many times as far as the last of a group. Coarse values need more,
#: since their smallest distances are 1, 2 and 3 units.
_ISOLATION, _ISOLATION_AMONG_TIES = 1.5, 4.0
#: A gap must be this improbable even for a pair. On a curve that takes a factor of over 100.
_GAP_PROBABILITY = 0.01
#: Groups are sure while they are this many times as frequent as by chance.
_EXCESS = 10
#: The probability that a clean data set loses any row.
_FALSE_ALARM = 1e-3
#: The other lists count for at most so many steps beside a list's own.
_MOST_POOLED_STEPS = 50
_MOST_POOLED_LISTS = 4000
#: Jitter is rarely wider than this many times its 90th percentile.
_REACH = 1.5
#: The most that chance may put within a list's radius.
_MOST_STRAYS = 0.05
#: Even in many dimensions, a near-duplicate is at most this fraction as far as the last neighbour.
_WIDEST_RADIUS = 0.5
#: A list whose steps are this many times the usual lies in a part of lower dimension.
_THIN = 3.0
#: More rows than this within the jitter, for each sure one, are no separate population.
_MOST_CLOSE_PER_SURE = 3
#: That of half a dimension.
_LONGEST_STEP = 2.0
#: Where near-duplicates do not stand apart from other close rows, only so many rows are merged.
_DOUBTFUL_FRACTION = 0.01
#: Such as a date and an identifier, or the two coordinates of a place.
_KEY_COLUMNS = 2
#: A key that puts fewer rows than this into groups hardly moves an estimate.
_GROUPED_FRACTION = 0.05
_MOST_COMPARED_GROUPS = 200
#: Keys aside, most unrelated rows are over this fraction as far apart as they are from the next
#: row, and hardly any near-duplicates. So many such groups show that all are unrelated.
_UNRELATED, _UNRELATED_FRACTION = 0.8, 0.25


class _Groups(NamedTuple):
    """Rows whose first `n_others` neighbours are a group with them, the least probable first."""

    points: Indices
    n_others: Indices
    #: The probability of the gap around the group, and that of such a gap around a pair.
    probabilities: Floats
    as_pair: Floats
    #: The mean step beyond the group.
    steps: Floats

    def select(self, which: Any) -> "_Groups":
        return _Groups(*(np.asarray(column[which]) for column in self))


def merge_near_duplicates(
    neighborhoods: Neighborhoods, rank: int, context: Context
) -> Neighborhoods:
    """With one point for each group. Rows are judged by their first `rank` neighbours."""
    judged = neighborhoods.nearest(rank)
    sure = _in_excess(_find_groups(judged, context), len(judged.distances))
    if not len(sure.points):
        return neighborhoods
    if _differ_in_small_columns(sure, judged):
        return replace(
            neighborhoods,
            has_large_key=len(sure.points) > _GROUPED_FRACTION * len(judged.distances),
        )
    return merged(neighborhoods, _radii(sure, judged.distances), context)


def _radii(sure: _Groups, distances: Floats) -> Floats:
    """For each list, the distance within which rows are near-duplicates."""
    n_lists, radii = len(distances), np.zeros(len(distances))
    widths = distances[sure.points, sure.n_others - 1]
    jitter = np.quantile(widths, 0.9)
    # A row beside a group makes a larger group by chance, so certainty takes more than size.
    is_certain = n_lists * sure.as_pair < _FALSE_ALARM
    # Groups nearby distort a list's own steps, so the usual step serves unless they are far longer.
    own, usual = _outer_step(distances), sure.steps.mean()
    is_thin = own > _THIN * usual
    # The sure groups say nothing of a part that is far denser than where they lie.
    is_open = distances[:, -1] > np.quantile(distances[sure.points, -1], 0.1) / SWAMPED

    nearest = distances[is_open & ~is_thin, 0]
    n_close, n_near = np.sum(nearest <= jitter), np.sum(nearest <= _REACH * jitter)
    # On a fractal, or between small clusters, close rows come at every distance.
    is_set_apart = is_certain.any() or n_near <= _REACH * n_close
    if n_close > _MOST_CLOSE_PER_SURE * len(widths) or not is_set_apart:
        is_certain[: int(_DOUBTFUL_FRACTION * n_lists / 2)] = True
    else:
        strays = min(_MOST_STRAYS, len(widths) / n_lists) / distances.shape[1]
        fractions = np.minimum(strays ** np.where(is_thin, own, usual), _WIDEST_RADIUS)
        limits = distances[:, -1] * fractions
        # A thin part has many close rows of its own, unless the jitter is far smaller still.
        radii = np.where(is_open & (~is_thin | (limits > _REACH * jitter)), limits, 0)
        radii[sure.points] = np.maximum(radii[sure.points], widths)
        radii = np.minimum(radii, _REACH * jitter)
    np.maximum.at(radii, sure.points[is_certain], widths[is_certain])
    return radii


def _steps(distances: Floats) -> Floats:
    return np.asarray(
        np.log(distances[:, 1:] / distances[:, :-1]) * np.arange(1.0, distances.shape[1])
    )


def _outer_step(distances: Floats) -> Floats:
    """Each list's estimate of 1 / d, from the half that its own near-duplicates rarely reach."""
    return np.asarray(_steps(distances)[:, distances.shape[1] // 2 - 1 :].mean(axis=1))


def _find_groups(neighborhoods: Neighborhoods, context: Context) -> _Groups:
    distances, k = neighborhoods.distances, neighborhoods.n_neighbors
    sample = distances[:: 1 + len(distances) // _MOST_POOLED_LISTS]
    own = _outer_step(sample)
    # The lists within large groups hold a gap there, which must not outweigh all other steps.
    own = np.minimum(
        own, min(_THIN * np.sort(own)[: math.ceil(0.9 * len(own))].mean(), _LONGEST_STEP)
    )
    usual = max(float(own.mean()), TIE)
    # Lists that differ by more than their own noise lie in parts of different dimension. The other
    # lists then count for fewer steps: the shape of a gamma prior on d, by its moments.
    spread = float(own.var()) / usual**2 - 1 / (k - k // 2)
    n_pooled = min(1 / max(spread, 1 / _MOST_POOLED_STEPS), len(distances) / 4)
    isolation = _ISOLATION_AMONG_TIES if has_many_ties(sample[:, -2:]) else _ISOLATION

    # Later steps count as at least half the usual, since ties can make them 0. That bounds the gap.
    least_gap = max(isolation, _GAP_PROBABILITY ** (-usual / 2))
    has_gap = distances[:, 1:] >= least_gap * distances[:, :-1]
    # A few far rows lie nearer to each other than to the data, but they are outliers.
    points = np.flatnonzero(has_gap.any(axis=1) & ~few_far_rows(distances[:, -1], k))
    steps, ranks = _steps(distances[points]), np.arange(1, k)
    later = steps[:, ::-1].cumsum(axis=1)[:, ::-1] - steps
    total = np.maximum(later, usual / 2 * (k - 1 - ranks)) + n_pooled * usual
    count = k - 1 - ranks + n_pooled
    as_group, as_pair = (1 + steps / total) ** -count, (1 + steps / ranks / total) ** -count
    as_group[~has_gap[points] | (as_pair > _GAP_PROBABILITY)] = np.inf

    best = np.arange(len(points)), as_group.argmin(axis=1)
    groups = _Groups(points, 1 + best[1], as_group[best], as_pair[best], (total / count)[best])
    order = np.argsort(groups.probabilities, kind="stable")
    groups = groups.select(order[: np.isfinite(groups.probabilities).sum()])
    return groups.select(_are_closed(groups, isolation, neighborhoods, context))


def _are_closed(
    groups: _Groups, isolation: float, neighborhoods: Neighborhoods, context: Context
) -> Mask:
    """Whether the other members see the same group, as the successive rows of a path do not."""
    if not len(groups.points):
        return np.zeros(0, dtype=bool)
    owners = np.repeat(np.arange(len(groups.points)), groups.n_others)
    is_member = np.arange(neighborhoods.n_neighbors) < groups.n_others[:, None]
    members, n_others = neighborhoods.indices[groups.points][is_member], groups.n_others[owners]
    indices, distances = lists_of(neighborhoods, members, context)
    each = np.arange(len(members))
    # Equal sums stand for equal sets.
    sums = groups.points + (neighborhoods.indices[groups.points] * is_member).sum(axis=1)
    agrees = members + indices.cumsum(axis=1)[each, n_others - 1] == sums[owners]
    agrees &= distances[each, n_others] >= isolation * distances[each, n_others - 1]
    return np.asarray(np.bincount(owners, ~agrees, minlength=len(groups.points)) == 0)


def _in_excess(groups: _Groups, n_lists: int) -> _Groups:
    """The groups up to the probability at which their excess ends, if that excess is no chance."""
    if not len(groups.points):
        return groups
    # Each row stands for its part of a group.
    found, expected = np.cumsum(1 / (groups.n_others + 1)), n_lists * groups.probabilities / 2
    last = int(np.argmax(found - _EXCESS * expected))
    is_real = gammainc(max(found[last], 1), expected[last]) < _FALSE_ALARM
    return groups.select(slice(last + 1 if is_real else 0))


def _differ_in_small_columns(groups: _Groups, neighborhoods: Neighborhoods) -> bool:
    """Whether the groups only share a large key, and otherwise differ as their neighbours do."""
    metric = neighborhoods.metric
    if not neighborhoods.has_points or metric.is_precomputed or metric.is_discrete:
        return False
    points, n_others, *_ = groups.select(np.s_[:: 1 + len(groups.points) // _MOST_COMPARED_GROUPS])
    triples = np.r_[
        points, neighborhoods.indices[points, n_others - 1], neighborhoods.indices[points, n_others]
    ]
    values = neighborhoods.points.values[neighborhoods.locate(triples)]
    if is_sparse(values):
        values = values[:, np.unique(values.indices)].toarray()
    own, member, stranger = np.split(values.astype(float), 3)
    unit = neighborhoods.distances[points, n_others][:, None]
    near, far = ((member - own) / unit) ** 2, ((stranger - own) / unit) ** 2

    near_equal, far_equal = (near == 0).mean(axis=0), (far == 0).mean(axis=0)
    is_key = near_equal > 0.9
    is_key[np.argsort(-far.mean(axis=0))[: min(_KEY_COLUMNS, len(is_key) - 1)]] = True
    # A column is constant but for jitter if strangers, more than members, share one value in it.
    has_one_value = (np.ma.array(own, mask=far > 0).ptp(axis=0) == 0).filled(False)
    is_compared = ~is_key & ~(has_one_value & (near_equal < far_equal))
    near, far = near[:, is_compared].sum(axis=1), far[:, is_compared].sum(axis=1)
    return bool(np.mean(near > _UNRELATED**2 * far) > _UNRELATED_FRACTION)
