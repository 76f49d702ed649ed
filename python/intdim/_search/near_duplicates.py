"""Rows that are closer than chance allows, at the dimension that their surroundings have.

1. Take the groups that are far more frequent than by chance as *sure*. Clean data has none.
2. Sort the sure groups into *populations* of about one width, which is that of their jitter.
3. Where a population lies, rows within its jitter need less evidence of their own.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, gammainc

from intdim._context import Context
from intdim._search.groups import (
    THIN,
    THIN_IN_ONE_LIST,
    Groups,
    find_groups,
    may_have_groups,
    outer_step,
)
from intdim._search.keys import GROUPED_FRACTION, share_only_a_key
from intdim._search.lists import merged, outer_radii
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats

#: Groups are sure while they are this many times as frequent as by chance.
_EXCESS = 10
#: The probability that a clean data set loses any row.
_FALSE_ALARM = 1e-3
#: A population's widths lie between these multiples of its jitter, their 90th percentile.
_NARROWEST, _WIDEST = 0.1, 1.5
#: The largest probability that a list has an unrelated row within its radius.
_MOST_STRAYS = 0.05
#: Even in many dimensions, a near-duplicate is at most this fraction as far as the last neighbour.
_WIDEST_RADIUS = 0.5
#: A population says nothing of a part whose radii are this many times smaller than its own.
_DENSER = 2
#: More rows than this within the jitter, for each sure one, are no separate population.
_MOST_CLOSE_PER_SURE = 3
#: Where near-duplicates do not stand apart from other close rows, only so many rows are merged.
_DOUBTFUL_FRACTION = 0.01


class _Surroundings(NamedTuple):
    """What the data is like around each list."""

    nearest: Floats
    #: The list's radius, or that of its neighbours if they lie in a denser place.
    radii: Floats
    #: The list's mean step, and that of the lists around it.
    own_step: Floats
    nearby_step: Floats
    rank: int

    @classmethod
    def of(cls, neighborhoods: Neighborhoods, context: Context) -> "_Surroundings":
        distances, own = neighborhoods.distances, outer_step(neighborhoods.distances)
        radii = np.minimum(distances[:, -1], outer_radii(neighborhoods, context))
        nearby = own[neighborhoods.nearby_lists(context)].mean(axis=1)
        return cls(distances[:, 0], radii, own, nearby, neighborhoods.n_neighbors)


def merge_near_duplicates(
    neighborhoods: Neighborhoods, rank: int, context: Context
) -> Neighborhoods:
    """With one point for each group. Rows are judged by their first `rank` neighbours."""
    judged, n_lists = neighborhoods.nearest(rank), len(neighborhoods.used)
    if not may_have_groups(judged.distances):
        return neighborhoods
    sure = _in_excess(find_groups(judged, context), n_lists)
    if not len(sure.points):
        return neighborhoods
    if share_only_a_key(sure, judged, context):
        return replace(neighborhoods, has_large_key=len(sure.points) > GROUPED_FRACTION * n_lists)

    surroundings = _Surroundings.of(judged, context)
    # A row beside a group makes a larger group by chance, so certainty takes more than size.
    is_certain = n_lists * sure.as_pair < _FALSE_ALARM
    anywhere, widths = np.zeros(n_lists), np.zeros(n_lists)
    for population in _populations(sure, n_lists):
        if (radii := _radii(population, sure, surroundings)) is None:
            is_certain[: int(_DOUBTFUL_FRACTION * n_lists / 2)] = True
            break
        anywhere = np.maximum(anywhere, radii)
        np.maximum.at(widths, population.points, population.widths)
    np.maximum.at(widths, sure.points[is_certain], sure.widths[is_certain])
    return merged(neighborhoods, np.c_[np.maximum(anywhere, widths), anywhere], context)


def _in_excess(groups: Groups, n_lists: int) -> Groups:
    """The groups up to the probability at which their excess ends, if that excess is no chance."""
    if not len(groups.points):
        return groups
    # Each row stands for its part of a group.
    found, expected = np.cumsum(1 / groups.sizes), n_lists * groups.probabilities / 2
    last = int(np.argmax(found - _EXCESS * expected))
    is_real = gammainc(max(found[last], 1), expected[last]) < _FALSE_ALARM
    return groups.select(slice(last + 1 if is_real else 0))


def _populations(groups: Groups, n_lists: int) -> Iterator[Groups]:
    """A row beside a group makes a wider one, so later ones need whole groups in excess."""
    is_first = True
    while len(groups.points):
        widths = groups.widths / _jitter(groups)
        is_alike = (widths >= _NARROWEST) & (widths <= _WIDEST)
        alike, groups = groups.select(is_alike), groups.select(~is_alike)
        if not is_first:
            as_pairs = alike._replace(probabilities=alike.as_pair)
            alike = _in_excess(as_pairs.select(np.argsort(alike.as_pair, kind="stable")), n_lists)
        if is_first or np.sum(1 / alike.sizes) >= 1:
            yield alike
        is_first = False


def _jitter(groups: Groups) -> float:
    return float(np.quantile(groups.widths, 0.9, method="higher"))


def _vary_widely(population: Groups, step: float) -> bool:
    """Whether its widths vary far more than those of Gaussian jitter in the data's dimension."""
    dimension = 1 / np.clip(step, 1e-3, 1)
    of_jitter = np.sqrt(chdtri(dimension, 0.1) / chdtri(dimension, 0.9))
    return bool(_jitter(population) > _WIDEST * of_jitter * np.quantile(population.widths, 0.1))


def _radii(population: Groups, sure: Groups, surroundings: _Surroundings) -> Floats | None:
    """For each list, the distance within which rows belong to a population of near-duplicates.

    It is None if close rows come at every distance, as on a fractal or between small clusters.
    """
    nearest, outer, own, nearby, rank = surroundings
    n_lists, jitter = len(nearest), _jitter(population)
    usual = min(population.steps.mean(), nearby[population.points].mean())
    is_thin = (own > THIN_IN_ONE_LIST * usual) | (nearby > THIN * usual)
    is_open = outer > np.quantile(population.radii, 0.1) / _DENSER

    n_close, n_near = (np.sum(is_open & ~is_thin & (nearest <= r * jitter)) for r in (1, _WIDEST))
    is_set_apart = n_lists * population.as_pair.min() < _FALSE_ALARM or n_near <= _WIDEST * n_close
    if (n_within := np.sum(nearest <= jitter)) > n_lists / 2 and _vary_widely(population, usual):
        # Clusters of every size, as the tokens of a text form, have no dense part to excuse.
        n_close = n_within
    if n_close > _MOST_CLOSE_PER_SURE * np.sum(sure.widths <= _WIDEST * jitter) or not is_set_apart:
        return None

    strays = min(_MOST_STRAYS, len(population.points) / n_lists) / rank
    # Groups nearby distort a list's steps, so the usual step serves unless they are far longer.
    steps = np.where(is_thin, np.maximum(own, nearby), usual)
    limits = outer * np.minimum(strays**steps, _WIDEST_RADIUS)
    # A thin part has many close rows of its own, unless the jitter is far smaller still.
    radii = np.where(is_open & (~is_thin | (limits > _WIDEST * jitter)), limits, 0)
    return np.asarray(np.minimum(radii, _WIDEST * jitter))
