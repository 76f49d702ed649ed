"""Finding groups: rows that list each other first, and then all see an improbable gap.

Among randomly placed points the *steps* ``j log(r(j + 1) / r(j))`` of a list are independent and
exponential, with the mean 1 / d. So a row with j near-duplicates shows a long step j, which the
later steps of the same list can judge without knowing d.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from intdim._context import Context
from intdim._search.lists import lists_of, longer_lists
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.outliers import few_far_rows
from intdim._search.ties import TIE, has_many_ties
from intdim._types import Floats, Indices, Mask

#: The next row is at least this many times as far as the last of a group. Coarse values need more,
#: since their smallest distances are 1, 2 and 3 units.
_ISOLATION, _ISOLATION_AMONG_TIES = 1.5, 4.0
#: A gap must be this improbable even for a pair. On a curve that takes a factor of over 100.
_GAP_PROBABILITY = 0.01
#: A query has no other lists to support it, so its copies need a wider and less probable gap.
_ISOLATION_OF_COPIES, _CHANCE_OF_COPIES = 20.0, 1e-6
#: The other lists count for at most so many steps beside a list's own.
_MOST_POOLED_STEPS = 50
_MOST_POOLED_LISTS = 4000
#: The mean step of a set of dimension 0.5, which bounds that of any data.
_LONGEST_STEP = 2.0
#: Where the mean step is this many times the usual, the data has a lower dimension. One list's
#: mean scatters more than that of many steps, so it needs the larger factor.
THIN, THIN_IN_ONE_LIST = 2.0, 3.0
#: More rows than this in one place are a part of the data.
_LARGEST_GROUP = 100
#: A mean step that always passes for jitter, since many groups make the usual step read too short.
_STEP_OF_JITTER = 0.25
#: Lists within such groups are apart from the others in radius, by at least this factor.
_JUMP = 1.2
#: The quantile of the lists that shows the usual spacing, even if most rows are in large groups.
_USUAL_QUANTILE = 0.75


class Groups(NamedTuple):
    """An entry for each list that starts with a group, the least probable first."""

    points: Indices
    sizes: Indices
    #: The rows of X, and the distances, of the group's last member and of the next row.
    rows: Indices
    distances: Floats
    #: The radius and the mean step of the neighbourhoods around the group.
    radii: Floats
    steps: Floats
    #: The probability of the gap around the group, and that of such a gap around a pair.
    probabilities: Floats
    as_pair: Floats

    @property
    def widths(self) -> Floats:
        return self.distances[:, 0]

    def select(self, which: Any) -> "Groups":
        return Groups(*(np.asarray(column[which]) for column in self))


def find_groups(neighborhoods: Neighborhoods, context: Context) -> Groups:
    """Both the small and the large ones."""
    sample = neighborhoods.distances[:: 1 + len(neighborhoods.used) // _MOST_POOLED_LISTS]
    isolation = _ISOLATION_AMONG_TIES if has_many_ties(sample[:, -2:]) else _ISOLATION
    small = _small_groups(neighborhoods, sample, isolation, context)
    large = _large_groups(neighborhoods, isolation, context)
    if large is None:
        return small
    return Groups._make(np.r_[first, second] for first, second in zip(large, small, strict=True))


def may_have_groups(distances: Floats) -> bool:
    """A quick test. In many dimensions, nearly all clean data has no gap that is wide enough."""
    has_gap = (distances[:, 1:] >= _ISOLATION * distances[:, :-1]).any()
    return bool(has_gap or distances[:, 0].max() >= _ISOLATION * distances[:, 0].min())


def has_unexplained_gaps(distances: Floats) -> bool:
    """Whether some first steps are far longer than the short ones allow. It takes no later step."""
    steps = _steps(distances[:, :2])
    # Of exponential steps, 1 in 70,000 is over 50 times their quantile 0.2.
    limit = max(50 * np.quantile(steps, 0.2), math.log(_ISOLATION))
    return bool(np.sum(steps > limit) > 2 + len(steps) / 1000) and not has_many_ties(distances)


def count_copies(distances: Floats) -> Indices:
    """For each query: how many of its first neighbours are the same row, rounded or jittered."""
    counts = np.zeros(len(distances), dtype=np.intp)
    half = distances.shape[1] // 2
    has_gap = distances[:, 1 : half + 1] >= _ISOLATION_OF_COPIES * distances[:, :half]
    if len(queries := np.flatnonzero(has_gap.any(axis=1))):
        lists = np.maximum(distances[queries], TIE * distances[queries, -1:])
        steps, ranks = _steps(lists), np.arange(1, distances.shape[1])
        later = np.maximum(_sum_of_later(steps), TIE)
        as_pair = (1 + steps / ranks / later) ** (ranks - ranks[-1])
        is_gap = has_gap[queries] & (as_pair[:, :half] < _CHANCE_OF_COPIES)
        counts[queries] = (is_gap * ranks[:half]).max(axis=1)
    return counts


def outer_step(distances: Floats) -> Floats:
    """Each list's estimate of 1 / d, from the half that its own near-duplicates rarely reach."""
    return np.asarray(_steps(distances)[:, distances.shape[1] // 2 - 1 :].mean(axis=1))


def _steps(distances: Floats) -> Floats:
    return np.asarray(
        np.log(distances[:, 1:] / distances[:, :-1]) * np.arange(1.0, distances.shape[1])
    )


def _sum_of_later(steps: Floats) -> Floats:
    return np.asarray(steps[:, ::-1].cumsum(axis=1)[:, ::-1] - steps)


def _small_groups(
    neighborhoods: Neighborhoods, sample: Floats, isolation: float, context: Context
) -> Groups:
    distances, k = neighborhoods.distances, neighborhoods.n_neighbors
    own = outer_step(sample)
    # The lists within large groups hold a gap there, which must not outweigh all other steps.
    bulk = np.sort(own)[: math.ceil(0.9 * len(own))].mean()
    own = np.minimum(own, min(THIN_IN_ONE_LIST * bulk, _LONGEST_STEP))
    usual = max(float(own.mean()), TIE)
    # Lists that differ by more than their own noise lie in parts of different dimension. The other
    # lists then count for fewer steps: the shape of a gamma prior on d, by its moments.
    spread = float(own.var()) / usual**2 - 1 / (k - k // 2)
    n_pooled = min(1 / max(spread, 1 / _MOST_POOLED_STEPS), len(distances) / 4)

    # Later steps count as at least half the usual, since ties can make them 0. That bounds the gap.
    least_gap = max(isolation, _GAP_PROBABILITY ** (-usual / 2))
    has_gap = distances[:, 1:] >= least_gap * distances[:, :-1]
    # A few far rows lie nearer to each other than to the data, but they are outliers.
    points = np.flatnonzero(has_gap.any(axis=1) & ~few_far_rows(distances[:, -1], k))
    steps, ranks = _steps(distances[points]), np.arange(1, k)
    total = np.maximum(_sum_of_later(steps), usual / 2 * (k - 1 - ranks)) + n_pooled * usual
    count = k - 1 - ranks + n_pooled
    as_group, as_pair = (1 + steps / total) ** -count, (1 + steps / ranks / total) ** -count
    as_group[~has_gap[points] | (as_pair > _GAP_PROBABILITY)] = np.inf

    last = as_group.argmin(axis=1)
    best, ends = (np.arange(len(points)), last), (points[:, None], last[:, None] + [0, 1])
    groups = Groups(
        points,
        sizes=last + 2,
        rows=neighborhoods.graph.rows[neighborhoods.indices[ends]],
        distances=distances[ends],
        radii=distances[points, -1],
        steps=(total / count)[best],
        probabilities=as_group[best],
        as_pair=as_pair[best],
    )
    order = np.argsort(groups.probabilities, kind="stable")
    groups = groups.select(order[: np.isfinite(groups.probabilities).sum()])
    return groups.select(_are_closed(groups, isolation, neighborhoods, context))


def _are_closed(
    groups: Groups, isolation: float, neighborhoods: Neighborhoods, context: Context
) -> Mask:
    """Whether the other members see the same group, as the successive rows of a path do not."""
    if not len(groups.points):
        return np.zeros(0, dtype=bool)
    owners = np.repeat(np.arange(len(groups.points)), groups.sizes - 1)
    is_member = np.arange(neighborhoods.n_neighbors) < groups.sizes[:, None] - 1
    members, n_others = neighborhoods.indices[groups.points][is_member], groups.sizes[owners] - 1
    indices, distances = lists_of(neighborhoods, members, context)
    each = np.arange(len(members))
    # The sum of the members' numbers serves as a hash of the group.
    sums = groups.points + (neighborhoods.indices[groups.points] * is_member).sum(axis=1)
    agrees = members + indices.cumsum(axis=1)[each, n_others - 1] == sums[owners]
    agrees &= distances[each, n_others] >= isolation * distances[each, n_others - 1]
    return np.asarray(np.bincount(owners, ~agrees, minlength=len(groups.points)) == 0)


def _large_groups(
    neighborhoods: Neighborhoods, isolation: float, context: Context
) -> Groups | None:
    """Groups that fill over half of their lists, and leave too few steps to judge them by.

    Their lists stand out by their small radii, and are searched again.
    """
    distances, k = neighborhoods.distances, (neighborhoods.n_neighbors + 1) // 2
    radii = distances[:, k - 1]
    # Unlike a small cluster, a group takes the place of one row. So it is narrower than the usual
    # spacing, lies among the other rows, and has no structure of lower dimension.
    at, ordered = int(_USUAL_QUANTILE * len(radii)), np.sort(radii)
    widest = np.partition(distances[:, 0], at)[at] / isolation
    jumps = np.flatnonzero((ordered[1:] >= _JUMP * ordered[:-1]) & (ordered[:-1] <= widest))
    length = min(_LARGEST_GROUP, neighborhoods.graph.n_points // 2 - neighborhoods.theiler)
    if not len(jumps) or length <= k or not neighborhoods.can_search:
        return None
    is_tight = radii <= ordered[jumps[-1]]
    # One list is enough for each group, and its first member is the first in its own list too.
    tight = np.flatnonzero(is_tight)
    centers = tight[tight < neighborhoods.indices[tight, :k].min(axis=1)]
    if not len(centers):
        return None
    rows, longer = longer_lists(neighborhoods, centers, length, context)
    gaps = longer[:, 1:] / longer[:, :-1]
    last, each = k - 1 + gaps[:, k - 1 :].argmax(axis=1), np.arange(len(centers))

    steps = np.maximum(outer_step(distances[~is_tight]), TIE)
    is_group = gaps[each, last] >= max(isolation, _GAP_PROBABILITY ** -steps.mean())
    is_group &= longer[each, last + 1] <= 2 * ordered[at]
    owners, columns = np.nonzero(is_group[:, None] & (np.arange(-1, length) <= last[:, None]))
    # A row beside a group makes a wider one around it. Members belong to the narrowest.
    order = np.argsort(longer[each, last][owners], kind="stable")
    owners, columns = owners[order], columns[order]
    members = np.c_[neighborhoods.rows[centers], rows][owners, columns]
    _, points, found = np.intersect1d(neighborhoods.rows, members, return_indices=True)
    thin = max(THIN_IN_ONE_LIST * np.quantile(steps, _USUAL_QUANTILE), _STEP_OF_JITTER)
    if not len(points) or _steps(distances[points, : k // 2 + 2]).mean() > thin:
        return None
    owners, zeros = owners[found], np.zeros(len(points))
    ends = owners[:, None], last[owners, None] + [0, 1]
    return Groups(
        points,
        sizes=last[owners] + 2,
        rows=rows[ends],
        distances=longer[ends],
        radii=zeros + ordered[at],
        steps=zeros + steps.mean(),
        probabilities=zeros,
        as_pair=zeros,
    )
