"""Dimension against scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtri

from intdim._auto.analysis import Analysis, analyze_for_noise
from intdim._auto.radii import AGREEMENT
from intdim._auto.units import Standardize, check_standardize, in_even_units
from intdim._context import Context
from intdim._docstrings import documented
from intdim._io.objects import key_of
from intdim._parameters import as_seed, integer, one_of
from intdim._search.cleaning import find_in_batches
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Search, open_input
from intdim._search.ties import check_ties
from intdim._text import matrix_line
from intdim._types import Floats, Indices, Mask, Seed
from intdim.estimators.distances.ratio_likelihood import fit_log_ratios
from intdim.estimators.traits import Needs, Sampling, Supply, Traits

#: A rank or a subsample's size, its scale, its dimension, and the standard error.
_Step: TypeAlias = tuple[int, float, float, float]

_BAND = float(ndtri(0.95))
_NEIGHBORS_TO_JUDGE = 10
_SMALLEST_PART = 16
_MOST_PARTS = 32


@dataclass(frozen=True, repr=False)
class ScaleCurve:
    """What `scale_curve` returns. It prints as a table.

    Attributes
    ----------
    by : str
        ``"rank"`` or ``"subsampling"``.
    steps : ndarray
        The outer neighbour's rank, or the size of the subsamples.
    scales : ndarray
        The mean distance to the two neighbours, in the units of X.
    dimensions : ndarray
        The estimate at each scale.
    lower, upper : ndarray
        A 90% band for the error of sampling. It does not cover bias.
    is_denoised : ndarray of bool
        Which steps were measured along the signal, because noise hides it from plain distances.
    is_standardized : bool
        Whether each column was divided by its standard deviation, which is then the scales' unit.
    key : str or None
        The matrix that was read from an AnnData or a file of arrays, such as ``"obsm/X_pca"``.
    """

    by: str
    steps: Indices
    scales: Floats
    dimensions: Floats
    lower: Floats
    upper: Floats
    is_denoised: Mask
    is_standardized: bool
    key: str | None = None

    def __repr__(self) -> str:
        header = f"{'rank' if self.by == 'rank' else 'rows':>8}{'scale':>11}  dimension  90% band"
        remarks = np.where(self.is_denoised, "  (along the signal)", "")
        columns = self.steps, self.scales, self.dimensions, self.lower, self.upper, remarks
        line = "{:>8}{:>11.3g}{:>11.2f}  {:.2f} to {:.2f}{}"
        lines = [header, *(line.format(*row) for row in zip(*columns, strict=True))]
        lines += ["The columns were standardised."] * self.is_standardized
        return "\n".join(lines + matrix_line(self.key))


@documented
def scale_curve(
    X: Any,
    by: str = "rank",
    *,
    n_neighbors: int = 256,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    clean: str = "auto",
    standardize: Standardize = "auto",
    denoise: bool = True,
    random_state: Seed = 0,
    device: Any = None,
    n_jobs: int | None = None,
) -> ScaleCurve:
    """The dimension at each scale, from the distance between nearest neighbours upwards.

    Noise raises the curve at small scales; curvature raises it at large ones, and the data's
    boundary lowers it. A plateau between them is the dimension. From about 10 dimensions the
    boundary lowers the whole curve, so trust `estimate` for its level.

    Wide noise can keep the curve above the plateau at every scale. If `estimate` finds such noise,
    the large scales instead measure how patches spread along their leading components, which noise
    hardly affects. Those steps may go beyond `n_neighbors`.

    Parameters
    ----------
    {X}
    by : {"rank", "subsampling"}, default="rank"
        ``"rank"`` runs `GRIDE` on the neighbours k / 2 and k, for growing k. ``"subsampling"``
        runs it on the first two neighbours within random parts of the data, halved again and
        again. That reaches larger scales with less memory, and has wider bands.
    n_neighbors : int, default=256
        For ``"rank"``: the largest k, if the data has that many.
    random_state : int, Generator or None, default=0
        The seed of the parts.
    {parameters}

    Examples
    --------
    >>> from intdim import datasets
    >>> sheet = np.random.default_rng(0).uniform(size=(5000, 10)) * ([1, 1] + [0.01] * 8)
    >>> curve = scale_curve(sheet)
    >>> bool(curve.dimensions[0] > 4), round(curve.dimensions[-1])
    (True, 2)
    """
    one_of("rank", "subsampling")("by", by)
    integer(2)("n_neighbors", n_neighbors)
    check_standardize("standardize", standardize)
    seed = as_seed(random_state)
    search, is_by_rank = Search.of(metric, period, theiler), by == "rank"
    traits = (
        Traits(Needs.DISTANCES, sampling=Sampling.ON_REQUEST)
        if is_by_rank
        else Traits(Needs.ALL_PAIRS)
    )
    wanted = n_neighbors if is_by_rank else _NEIGHBORS_TO_JUDGE
    X = open_input(X, key)
    search = search.near(X, device)
    with Context(n_jobs, "Scale curve") as context:
        data = search.read(X, context)
        if objection := traits.objection(Supply.of(data)):
            raise ValueError(f"a scale curve by {by} {objection}")
        cleaned = find_in_batches(search, data, 2, wanted, clean, context)
        cleaned = in_even_units(cleaned, standardize, clean, context)
        neighborhoods = cleaned.require(max(2, min(wanted, cleaned.usual_length)), context)
        analysis = analyze_for_noise(cleaned, standardize, seed, context) if denoise else None
        if analysis is None:
            check_ties(neighborhoods.two_nearest, "The scale curve", context)
        steps = list(
            _by_rank(neighborhoods, context)
            if is_by_rank
            else _by_parts(neighborhoods, seed, context)
        )
        n_plain = len(steps)
        if analysis is not None:
            steps, n_plain = _along_signal(steps, analysis, is_by_rank)
    sizes, scales, dimensions, errors = map(np.array, zip(*steps, strict=True))
    spread = np.exp(_BAND * errors / dimensions)
    band, is_denoised = (dimensions / spread, dimensions * spread), np.arange(len(steps)) >= n_plain
    is_standardized = neighborhoods.metric.scales is not None
    return ScaleCurve(by, sizes, scales, dimensions, *band, is_denoised, is_standardized, key_of(X))


def _along_signal(
    steps: list[_Step], analysis: Analysis, is_by_rank: bool
) -> tuple[list[_Step], int]:
    """If noise keeps the steps from the plateau, the signal's take over. Also how many are kept."""
    curve, lowest = analysis.measurements.curve, min(dimension for _, _, dimension, _ in steps)
    if lowest <= AGREEMENT * analysis.belief.dimension:
        return steps, len(steps)
    assert curve is not None
    assert analysis.signal_steps is not None
    ranks, dimensions, errors = analysis.signal_steps
    # A step starts at half its rank. Second neighbours among m of N rows have the rank 2 N / m.
    scales = curve.radius_at(ranks / np.sqrt(2))
    sizes = (
        ranks if is_by_rank else np.round(2 * analysis.measurements.n_points / ranks).astype(int)
    )
    kept = [step for step in steps if step[1] < scales[0] and (step[0] < sizes[0]) == is_by_rank]
    return [*kept, *zip(sizes, scales, dimensions, errors * dimensions, strict=True)], len(kept)


def _by_rank(neighborhoods: Neighborhoods, context: Context) -> Iterator[_Step]:
    width = neighborhoods.n_neighbors
    inners = np.unique(np.round(2 ** np.arange(0, np.log2(width), 0.5)).astype(int))
    inners = inners[2 * inners <= width]
    ranks, sample = np.union1d(inners, 2 * inners), None
    radii = np.empty((len(neighborhoods.is_used), len(ranks)))
    for points, lists in neighborhoods.batches(context):
        radii[points] = lists.distances[:, ranks - 1]
        if sample is None:
            is_used = neighborhoods.is_used[points]
            sample = points[is_used], lists.indices if is_used.all() else lists.indices[is_used]
    assert sample is not None
    for inner in inners:
        pairs = neighborhoods.of_used(radii[:, np.searchsorted(ranks, [inner, 2 * inner])])
        yield 2 * inner, *_measure(neighborhoods.used, pairs, 2 * inner, sample)


def _by_parts(neighborhoods: Neighborhoods, seed: int, context: Context) -> Iterator[_Step]:
    points, rng = neighborhoods.used, np.random.default_rng(seed)
    size = len(points)
    yield size, *_measure(points, neighborhoods.two_nearest, 2, (points, neighborhoods.indices))
    while (size := size // 2) >= _SMALLEST_PART:
        shape = (min(len(points) // size, _MOST_PARTS), size)
        parts = np.sort(rng.choice(points, shape, replace=False))
        lists = (neighborhoods.search(part, part, 2, context) for part in parts)
        neighbors, distances = map(np.concatenate, zip(*lists, strict=True))
        if not np.isfinite(distances).all():  # The Theiler window leaves too few neighbours.
            return
        yield size, *_measure(parts.ravel(), distances, 2, (parts.ravel(), neighbors))


def _measure(
    points: Indices, radii: Floats, rank: int, sample: tuple[Indices, Indices]
) -> tuple[float, float, float]:
    """The scale, the dimension and its standard error.

    Each point has the `radii` of half the rank and of the rank. A `sample` of them has its lists.
    """
    fit = fit_log_ratios(np.log(radii[:, 1] / radii[:, 0]), rank // 2, rank)
    # Near points share neighbours, so their scores are correlated, which the Fisher information
    # leaves out. The variance of the scores' sum adds each point's products with its neighbours'.
    owners, columns = sample[0], sample[1].T[:rank]
    scores = np.zeros(max(points.max(), columns.max()) + 1)
    scores[points] = fit.scores
    products = scores[owners] * (scores[owners] + sum(scores[column] for column in columns))
    variance = max(fit.information, len(points) * float(products.mean()))
    return radii.mean(), fit.dimension, variance**0.5 / fit.information
