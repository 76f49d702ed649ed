"""All that `Auto` measures on one data set."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from intdim._auto.components import Components
from intdim._auto.patches import Patches
from intdim._auto.radii import Curve, Radii
from intdim._auto.typical import typical_points
from intdim._auto.views import Sample, Split, View
from intdim._context import Context
from intdim._data.metric import Metric
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices

#: The lists that the overlaps are averaged over.
_N_LISTS, _LIST_LENGTH = 400, 12
#: About so many distances go into the patches and those lists.
_N_PAIRS = 400_000


@dataclass(frozen=True)
class Shapes:
    """The measurements that need coordinates, or the distances between any rows."""

    metric: Metric
    patches: Patches
    components: Components
    denoised: View
    #: None if the user wants no direction evened out.
    evened: tuple[View, Split] | None


@dataclass(frozen=True)
class Measurements:
    """What the input cannot give is None."""

    #: The size of the whole data, however few neighbourhoods were measured.
    n_points: int
    n_neighbors: int
    max_dimension: int
    overlaps: Floats
    radii: Radii | None = None
    shapes: Shapes | None = None

    @property
    def basis(self) -> str:
        """The best that the input gives. Each has networks of its own."""
        return "shapes" if self.shapes else "radii" if self.radii else "ranks"

    @property
    def is_evenly_spaced(self) -> bool:
        """Whether so many distances tie that their ratios mislead."""
        return self.radii is not None and self.radii.tied_fraction > 0.3

    @property
    def curve(self) -> Curve | None:
        """The curve over all scales that are known."""
        if self.radii is None:
            return None
        if self.shapes is None:
            return self.radii.curve
        halves = zip(self.radii.curve, self.shapes.patches.curve, strict=True)
        return Curve._make(map(np.concatenate, halves))


def measure(
    neighborhoods: Neighborhoods, may_even: bool, rng: Generator, context: Context
) -> tuple[Measurements, Sample | None]:
    """The measurements, and the sample behind their views."""
    n, graph = neighborhoods.n_points, neighborhoods.graph
    sizes = n, neighborhoods.n_neighbors, neighborhoods.max_dimension
    if not neighborhoods.has_distances:
        return Measurements(*sizes, overlaps(graph.indices, rng)), None
    typical = typical_points(neighborhoods, rng, context)
    radii = Radii.of(neighborhoods.unfiltered().distances[np.sort(typical)], n)
    if not neighborhoods.has_points:
        return Measurements(*sizes, overlaps(graph.indices, rng), radii), None

    measured = neighborhoods.for_pairs(_N_PAIRS, context)
    patches = Patches.of(measured, typical, context)
    sample = Sample.of(neighborhoods, typical, context)
    evened = (View.evened(sample, context), Split.of(sample, context)) if may_even else None
    denoised = View.denoised(sample, context)
    shapes = Shapes(neighborhoods.metric, patches, sample.components, denoised, evened)
    lists = _lists_within(measured, typical[:_N_LISTS], context)
    return Measurements(*sizes, overlaps(lists, rng), radii, shapes), sample


def _lists_within(neighborhoods: Neighborhoods, points: Indices, context: Context) -> Indices:
    """The graph of a small sample. Its lists reach so far that noise hardly alters them."""
    points = np.sort(points)
    k = min(_LIST_LENGTH, len(points) // 2)
    found, _ = neighborhoods.search(points, points, k, context)
    return np.searchsorted(points, np.where(found < 0, points[:, None], found))


def overlaps(indices: Indices, rng: Generator) -> Floats:
    """From lists without their order: how they overlap, and how many of them hold each point."""
    n, k = indices.shape
    sample = rng.choice(n, min(n, _N_LISTS), replace=False)
    own, second = indices[sample], indices[indices[sample]]
    is_shared = np.zeros(second.shape, dtype=bool)
    for neighbors in own.T:
        is_shared |= second == neighbors[:, None, None]
    is_mutual = (second == sample[:, None, None]).any(axis=2)
    shared = (is_shared.sum(axis=2) + is_mutual + 1) / (k + 1)
    n_reached = 1 + np.count_nonzero(np.diff(np.sort(second.reshape(len(own), -1))), axis=1)
    popularity = np.bincount(indices.ravel(), minlength=n) / k
    return np.array(
        [
            *(np.log(part.mean()) for part in (shared, shared.min(axis=1), shared.max(axis=1))),
            shared.mean(axis=1).std() / shared.mean(),
            shared.std(axis=1).mean(),
            is_mutual.mean(),
            np.log(n_reached / k).mean(),
            np.log(n_reached).std(),
            np.log(popularity.std() + 0.05),
            np.log(popularity + 0.1).mean(),
            np.log(popularity[own]).std(axis=1).mean(),
        ]
    )
