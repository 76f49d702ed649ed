"""Columns in different units, of which the largest would hide the others."""

from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np

from intdim._auto.components import Columns
from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._search.cleaning import find_in_batches, find_neighborhoods
from intdim._search.long_lists import LongLists
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats

Standardize: TypeAlias = bool | Literal["auto"]

#: About so many values tell how the columns spread, but never fewer than so many rows.
_PROBED_VALUES, _FEWEST_PROBES = 60_000, 100
#: Up to so many columns are a table, in which each may have a unit of its own.
_TABLE_WIDTH = 64
#: Of more columns, only so many can hide the rest. More make neighbourhoods rich enough.
_MOST_DOMINANT = 8
#: The standard deviation of the logarithms of the spreads, from which on they look like units:
#: of all columns, and within the large and the small ones, where noise would be level.
_SCATTER, _SCATTER_WITHIN_LEVELS = 1.1, 0.7
#: One column that is this many times the next is no signal above noise, but a date or the like.
_LONE_RATIO = 300
#: So many columns in descending order are principal components, which have one unit.
_FEWEST_COMPONENTS = 20
#: In an active column, the middle 80% of the values span over this fraction of the range.
_ACTIVE_RANGE = 0.02
#: Outliers that raise a column's standard deviation by this factor do not count towards it.
_INFLATED = 3.0
#: Small columns lie this factor under the rest, and neighbours share hardly any of their variance.
_SMALL_RATIO, _INDEPENDENT_CONTRAST = 2.5, 2.0


def check_standardize(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_) and not (isinstance(value, str) and value == "auto"):
        raise ValueError(f"{name} must be 'auto', True or False, but it is {value!r}")


def needs_even_units(neighborhoods: Neighborhoods, standardize: Standardize) -> bool:
    """Whether each column should be divided by its standard deviation."""
    can_scale = _can_scale(neighborhoods)
    if standardize != "auto" and standardize and not can_scale:
        raise ValueError(
            "standardize=True needs coordinates with no period, under the metric euclidean, "
            "manhattan or chebyshev"
        )
    if not (standardize and can_scale):
        return False
    is_needless = standardize == "auto" and not neighborhoods.has_large_key
    return not is_needless or _look_like_units(_log_spreads(_inliers(neighborhoods)))


def in_even_units(
    neighborhoods: Neighborhoods, standardize: Standardize, clean: str, context: Context
) -> Neighborhoods:
    """The neighbourhoods after each column is divided by its standard deviation, if it should be.

    Their metric then has `scales`.
    """
    if not needs_even_units(neighborhoods, standardize):
        neighborhoods.warn_of_large_key(context)
        return neighborhoods

    inliers = _inliers(neighborhoods)
    context.forget_warnings()
    scales, bulk = _deviations(inliers.unfiltered()), _deviations(inliers)
    metric = replace(neighborhoods.metric, scales=np.where(scales < _INFLATED * bulk, scales, bulk))
    search, data = neighborhoods.reread(metric, context)
    k = neighborhoods.n_neighbors
    find = find_in_batches if isinstance(neighborhoods, LongLists) else find_neighborhoods
    return find(search, data, k, k, clean, context)


def _inliers(neighborhoods: Neighborhoods) -> Neighborhoods:
    """However short their lists are, all but the outliers tell how the columns spread."""
    return neighborhoods.nearest(min(1, neighborhoods.n_neighbors))


def _deviations(neighborhoods: Neighborhoods) -> Floats:
    values = neighborhoods.coordinates
    if is_sparse(values):
        from sklearn.utils.sparsefuncs import mean_variance_axis

        deviations = np.sqrt(mean_variance_axis(values.astype(float), axis=0)[1])
    else:
        offsets = np.subtract(values, values[0], dtype=float)
        sizes = np.maximum(np.abs(offsets).max(axis=0), np.finfo(float).tiny)
        deviations = sizes * (offsets / sizes).std(axis=0)
    return np.where(deviations > 0, deviations, 1)


def count_small_columns(log_sizes: Floats) -> int:
    """How many columns lie under the widest gap between their sizes."""
    return 1 + int(np.diff(np.sort(log_sizes)).argmax())


def count_loose_columns(neighborhoods: Neighborhoods, columns: Columns) -> int:
    """How many small columns could be noise as well as measurements in another unit."""
    logs = columns.log_variances / 2
    if not _can_scale(neighborhoods) or not 1 < len(logs) <= _TABLE_WIDTH:
        return 0
    n_large = len(logs) - count_small_columns(logs)
    is_apart = logs[n_large - 1] - logs[n_large] > np.log(_SMALL_RATIO)
    is_independent = columns.log_contrasts[n_large:].max() < np.log(_INDEPENDENT_CONTRAST)
    if not (is_apart and is_independent) or _are_components(_log_spreads(neighborhoods)):
        return 0
    return len(logs) - n_large


def _can_scale(neighborhoods: Neighborhoods) -> bool:
    metric = neighborhoods.metric
    has_columns = neighborhoods.can_search and not (metric.is_precomputed or metric.is_discrete)
    return has_columns and not metric.transforms


def _log_spreads(neighborhoods: Neighborhoods) -> Floats:
    """Of the bulk of each active column, against the widest. Wide, idle data has none."""
    points, rows = neighborhoods.points, neighborhoods.locate(neighborhoods.used)
    n_probes = max(_PROBED_VALUES // points.n_features, _FEWEST_PROBES)
    probes = points.values[rows[:: 1 + len(rows) // n_probes]]
    is_wide = points.n_features > _TABLE_WIDTH
    if is_sparse(probes):
        columns = np.unique(probes.indices)
        if is_wide and probes.nnz < 0.05 * probes.shape[0] * len(columns):
            return np.empty(0)
        probes = probes[:, columns].toarray()
    tenth = len(probes) // 10
    lowest, low, high, highest = np.sort(probes, axis=0)[[0, tenth, -1 - tenth, -1]].astype(float)
    # The margins of images and rare counts are small because they are mostly idle.
    is_active = high - low > _ACTIVE_RANGE * (highest - lowest)
    if is_active.sum() < max(2, is_wide * np.count_nonzero(highest > lowest) / 2):
        return np.empty(0)
    logs = np.log((high - low)[is_active])
    return np.asarray(logs - logs.max())


def _are_components(log_spreads: Floats) -> bool:
    ranks = np.argsort(-log_spreads).argsort()
    return len(ranks) >= _FEWEST_COMPONENTS and np.corrcoef(ranks, np.sort(ranks))[0, 1] > 0.9


def _look_like_units(log_spreads: Floats) -> bool:
    """Whether some columns dominate, and the sizes of the rest are unlike those of noise."""
    variances, descending = np.exp(2 * log_spreads), np.sort(log_spreads)[::-1]
    if not len(variances):
        return False
    n_dominant = variances.sum() ** 2 / np.sum(variances**2)
    if len(variances) > _TABLE_WIDTH and n_dominant > _MOST_DOMINANT:
        return False
    if descending[0] - descending[1] > np.log(_LONE_RATIO):
        return True
    if _are_components(log_spreads):
        return False
    # The variance that the best split into large and small columns explains, as in Otsu's method.
    counts = np.arange(1, len(descending))
    sums = np.cumsum(descending - descending.mean())[:-1]
    within = descending.var() - np.max(sums**2 / (counts * counts[::-1]))
    return bool(descending.std() > _SCATTER and within > _SCATTER_WITHIN_LEVELS**2)
