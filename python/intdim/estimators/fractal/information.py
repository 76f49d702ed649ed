"""InformationDimension."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from scipy.special import digamma

from intdim._context import Context
from intdim._parameters import as_seed, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Floats, Indices, Seed
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Traits

_STEP = 2 ** (-1 / 4)
_FEWEST_POINTS_PER_BOX = 3
#: The finest covering of the fit has about this many times the boxes of the coarsest.
_SPAN = 10
#: Between clusters, a third of the fit has less than this fraction of the steepest third's slope.
_PLATEAU = 0.4
# With fewer of either, the grid's own jumps would look like a plateau.
_FEWEST_STEPS_IN_A_THIRD, _FEWEST_POINTS_TO_JUDGE = 3, 200
# Cell numbers stay exact in float64 up to here.
_MOST_STEPS = 200


@dataclass(repr=False, eq=False)
class InformationDimension(Estimator):
    """The information dimension: how the entropy of a grid of boxes grows as they shrink.

    With p the fraction of the points in each box of side delta, the estimate is the least-squares
    slope of ``sum(p log p)`` against ``log(delta)``. Of several shifts of each grid, the one with
    the fewest occupied boxes counts.

    Parameters
    ----------
    n_neighbors : int, default=10
        The size of the neighbourhoods that are checked for tied distances. The boxes use none.
    n_shifts : int, default=5
        The shifts of each grid.
    random_state : int, Generator or None, default=0
        The seed of the shifts.
    {parameters}
    {theiler}
        Rows within the window do not count towards each other's p.

    Attributes
    ----------
    sides_, entropies_ : ndarray
        Each delta of the fit, as a fraction of the data's extent, and ``-sum(p log p)`` there.
    {attributes}

    Notes
    -----
    Every axis must be cut several times, so it needs well over 10^d points: with exactly 10^d, a
    cube reads half a dimension low. With fewer it is unreliable in either direction: on 2500
    points, from about 5 dimensions. Clusters of under a few hundred points each read too low,
    because single boxes hold them whole. From 200 points, it warns of clusters that are far enough
    apart to leave a plateau in the entropy. After the search it costs O(N D min(N, D)), and a sort
    for each grid.

    References
    ----------
    Section 1.2.2 of C. Ceruti's thesis (Milan, 2014), with its sign put right. Chosen here: grids
    follow the principal axes; the fit ends at 3 points for each box, and spans a factor of ten in
    the boxes; and ``log p`` has Grassberger's correction for small counts.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(InformationDimension().fit(datasets.make("sierpinski", 20_000).X).dimension_, 1)
    1.6
    """

    traits = Traits(Needs.POINTS, assumes_round=True)

    n_neighbors: Annotated[int, integer(2)] = 10
    _: KW_ONLY
    n_shifts: Annotated[int, integer(1, 1000)] = 5
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        points = linear_algebra(_in_unit_box, centered.offsets, work=centered.work)
        rows = neighborhoods.rows
        seed = as_seed(self.random_state)

        n_boxes, entropies = [1], [_entropy(np.zeros_like(rows), rows, neighborhoods.theiler)]
        for step in range(1, _MOST_STEPS):
            context.report(n_boxes[-1] * _FEWEST_POINTS_PER_BOX, len(points))
            boxes = self._cover(points, _STEP**step, np.random.default_rng([seed, step]))
            n_boxes.append(boxes.max() + 1)
            entropies.append(_entropy(boxes, rows, neighborhoods.theiler))
            if n_boxes[-1] * _FEWEST_POINTS_PER_BOX >= len(points):
                break
        coarse = np.flatnonzero(np.array(n_boxes) * _SPAN <= n_boxes[-1])
        first = coarse.max(initial=0)
        self.sides_ = _STEP ** np.arange(first, len(n_boxes))
        self.entropies_ = np.array(entropies[first:])
        if len(points) >= _FEWEST_POINTS_TO_JUDGE and _has_plateau(self.entropies_):
            context.warn(
                "InformationDimension has no one slope to fit: the entropy stalls over some sizes "
                "of box, as it does between clusters. Use MLE or scale_curve."
            )
        return float(-np.polyfit(np.log(self.sides_), self.entropies_, 1)[0])

    def _cover(self, points: Floats, side: float, rng: np.random.Generator) -> Indices:
        """The number of each point's box, in the shifted grid that needs the fewest."""
        extents = points.max(axis=0) / side
        cut = points[:, extents > 1] / side
        # A shift within this slack adds no layer of boxes.
        slack = -extents[extents > 1] % 1
        # A random linear hash tells cells apart, however many axes there are.
        weights = rng.integers(2**63, size=len(slack), dtype=np.uint64) * 2 + 1
        hashes = (
            (cut + slack * rng.uniform(0.01, 0.99, len(slack))).astype(np.uint64) @ weights
            for _ in range(self.n_shifts)
        )
        return min((np.unique(cells, return_inverse=True)[1] for cells in hashes), key=np.max)


def _has_plateau(entropies: Floats) -> bool:
    ends = np.linspace(0, len(entropies) - 1, 4).round().astype(int)
    if np.diff(ends).min() < _FEWEST_STEPS_IN_A_THIRD:
        return False
    slopes = np.diff(entropies[ends]) / np.diff(ends)
    return bool(slopes.min() < _PLATEAU * slopes.max())


def _in_unit_box(offsets: Floats) -> Floats:
    """Coordinates on the principal axes, from 0 to at most 1."""
    if offsets.shape[1] > 2 * len(offsets):
        variances, directions = np.linalg.eigh(offsets @ offsets.T)
        directions, deviations = directions[:, ::-1], np.sqrt(np.maximum(variances[::-1], 0))
    else:
        directions, deviations, _ = np.linalg.svd(offsets, full_matrices=False)
    # An axis has no sign of its own, and the grid must not depend on the one that it got.
    scores = directions * np.copysign(deviations, directions[0])
    scores -= scores.min(axis=0)
    return np.asarray(scores / scores.max())


def _entropy(boxes: Indices, rows: Indices, theiler: int) -> float:
    """``-mean(log p)`` over the points."""
    keys = np.sort(boxes * (rows[-1] + theiler + 1) + rows)
    in_window = np.searchsorted(keys, keys + theiler, "right") - np.searchsorted(
        keys, keys - theiler
    )
    counts = np.bincount(boxes)[np.sort(boxes)] - in_window + 1
    # Grassberger's estimate of the logarithm of a Poisson mean.
    logs = np.log(2) + digamma(counts // 2 + 0.5)
    return float(np.log(len(rows)) - logs.mean())
