"""The cases in which one number misleads. Each note names a cause, and what to do about it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from intdim._auto.analysis import Analysis
from intdim._auto.parts import parts_of_neighborhoods, parts_of_signal
from intdim._auto.radii import AGREEMENT
from intdim._auto.units import Standardize, count_loose_columns, count_small_columns
from intdim._search.ties import describe_ties, has_many_ties
from intdim._text import rounded

#: With a doubt, the interval reaches at least this factor from the answer, on both sides.
_DOUBT = 1.25
#: Data unlike the training gets this factor, raised to the power of its novelty, up to a limit.
_NOVEL_DOUBT, _MOST_NOVELTY = 1.5, 3.0
_ROWS_PER_DIMENSION = 15
#: So many small columns of one size may be noise, even if the networks count them.
_FEWEST_LEVEL_COLUMNS = 3
#: Data all but fills its columns if its dimension is over this fraction of their number.
_FILLING = 0.8
#: Directions are of unequal size if their variances are this factor apart.
_UNEQUAL_VARIANCES = 4.0
#: Under so many dimensions, steps of the curve within this factor can show a slight excess.
_MOST_LAYERED, _LEVEL_FACTOR = 4, 1.12
#: In a time series, this fraction of the rows has the row before or after it as a close neighbour.
_SUCCESSIVE_FRACTION = 0.5


class Note(NamedTuple):
    text: str
    #: Dimensions that the interval must also hold.
    also: tuple[float, ...] = ()


def annotated(
    analysis: Analysis, standardize: Standardize
) -> tuple[tuple[str, ...], tuple[float, float]]:
    """The notes, and the interval once they have widened it."""
    checks: list[Callable[[Analysis], Note | None]] = [_lists_alone, _ties, _time_series]
    if standardize == "auto":
        checks += [_scaled_columns, _noise_or_units]
    checks += [_evened_directions, _noise, _thin_layers, _crumpled, _parts, _few_rows, _novelty]
    doubts = analysis.neighborhoods.graph._doubts
    factors = {doubt.text: doubt.factor for doubt in doubts}
    notes = [
        Note(text, tuple(end * factors.get(text, 1) for end in _around(analysis)))
        for text in analysis.context.take_warnings()
    ]
    notes += [Note(doubt.text) for doubt in doubts if doubt.is_remote]
    notes += [note for check in checks if (note := check(analysis))]
    low, high = analysis.belief.interval
    held = [low, high, *(dimension for note in notes for dimension in note.also)]
    # Only a dust has a dimension under 1, and doubt alone does not make one.
    return tuple(note.text for note in notes), (max(min(held), min(low, 1)), max(held))


def _around(analysis: Analysis, factor: float = _DOUBT) -> tuple[float, float]:
    return analysis.belief.dimension / factor, analysis.belief.dimension * factor


def _are_directions_unequal(analysis: Analysis) -> bool:
    """Whether the principal components that were counted differ in size."""
    assert analysis.measurements.shapes is not None
    logs = analysis.measurements.shapes.patches.spectra[-1].log_fractions
    counted = logs[: max(1, round(analysis.belief.dimension))]
    # By Marchenko and Pastur's law, sampling alone spreads equal variances so far.
    by_chance = 4 * np.arctanh(np.sqrt(len(counted) / (len(logs) + 1)))
    return bool(np.ptp(counted) > np.log(_UNEQUAL_VARIANCES) + by_chance)


def _lists_alone(analysis: Analysis) -> Note | None:
    if analysis.measurements.shapes is not None:
        return None
    known = "ranks" if analysis.measurements.radii is None else "distances"
    return Note(
        f"Only the neighbours' {known} are known, so noise would count as dimensions. "
        "Coordinates or a full distance matrix give a sharper answer.",
        _around(analysis),
    )


def _ties(analysis: Analysis) -> Note | None:
    neighborhoods, (low, high) = analysis.neighborhoods, analysis.belief.interval
    is_settled = high < max(1.5 * low, low + 2)
    if is_settled or not neighborhoods.has_distances or neighborhoods.metric.is_discrete:
        return None
    if not has_many_ties(neighborhoods.distances):
        return None
    return Note(
        f"The values are coarse: {describe_ties(neighborhoods.distances)}. "
        "More columns, or finer values, would give a sharper answer.",
        _around(analysis),
    )


def _time_series(analysis: Analysis) -> Note | None:
    graph, measurements = analysis.neighborhoods.graph, analysis.measurements
    if measurements.is_evenly_spaced:
        return None
    closest = graph.indices[:, :2] if graph.is_ranked else graph.indices
    steps = np.abs(graph.rows[closest] - graph.rows[: graph.n_queries, None])
    by_chance = 2 * closest.shape[1] / graph.n_points
    if np.mean(steps.min(axis=1) == graph.theiler + 1) < _SUCCESSIVE_FRACTION + by_chance:
        return None
    # Beyond the path's own next steps, the curve shows the set that the path fills.
    shapes = measurements.shapes
    filled = () if shapes is None or analysis.signal else (shapes.patches.curve.dimension.max(),)
    return Note(
        "The rows look like a time series: successive rows are neighbours. If so, set theiler "
        "to the number of steps over which they stay alike.",
        (*filled, *_around(analysis)),
    )


def _scaled_columns(analysis: Analysis) -> Note | None:
    if (scales := analysis.neighborhoods.metric.scales) is None:
        return None
    text = (
        f"The columns seem to be in different units: one of large values (column "
        f"{scales.argmax()}, counting from 0) hid others. So each was divided by its standard "
        "deviation, which is the unit of the scale and the curve. standardize=False keeps the "
        "units."
    )
    dimension = analysis.belief.dimension
    # Noise would fill its columns, and leave them uncorrelated.
    is_filled = dimension >= _FILLING * analysis.measurements.max_dimension
    if not is_filled or _are_directions_unequal(analysis):
        return Note(text)
    n_small = count_small_columns(np.log(scales))
    as_noise = max(1, dimension - n_small)
    subject = f"{n_small} smallest are" if n_small > 1 else "smallest is"
    doubt = f"If the {subject} only noise, the dimension is {rounded(as_noise)}."
    return Note(f"{text} {doubt}", (as_noise,))


def _noise_or_units(analysis: Analysis) -> Note | None:
    shapes, belief = analysis.measurements.shapes, analysis.belief
    if shapes is None or shapes.evened is None or belief.kind == "effective":
        return None
    n_small = count_loose_columns(analysis.neighborhoods, shapes.components.columns)
    n_large, split = analysis.measurements.max_dimension - n_small, shapes.evened[1]
    are_counted = belief.dimension > n_large
    if n_small and not are_counted:
        as_noise, as_units = belief.dimension, belief.dimension + n_small
    elif n_small >= _FEWEST_LEVEL_COLUMNS and are_counted and not belief.has_noise:
        as_noise, as_units = max(1, belief.dimension - n_small), belief.dimension
        if split.n_strong == n_large:
            as_noise = min(round(split.strong.corrected), n_large)
    else:
        return None
    subject = f"{n_small} small columns vary" if n_small > 1 else "One small column varies"
    return Note(
        f"{subject} independently of the rest. As noise, that leaves {rounded(as_noise)}; as "
        f"measurements in other units, the dimension is {rounded(as_units)}. Leave them out for "
        "the former, or pass standardize=True for the latter.",
        (as_noise, as_units),
    )


def _evened_directions(analysis: Analysis) -> Note | None:
    measurements, belief = analysis.measurements, analysis.belief
    shapes, radii = measurements.shapes, measurements.radii
    if shapes is None or radii is None or shapes.evened is None or belief.kind == "effective":
        return None
    view, split = shapes.evened
    if not _are_directions_unequal(analysis):
        return None
    # Evening mattered if it raises the reading, or else if the networks answer less without it.
    if min(view.radii.corrected, belief.dimension) <= AGREEMENT * radii.corrected:
        if belief.dimension < AGREEMENT * split.strong.corrected:
            return None
        if belief.dimension < AGREEMENT * analysis.unevened_dimension:
            return None
    return Note(
        "Some directions are far smaller than others but are not noise, so they were evened out "
        "and counted. standardize=False leaves them as they are."
    )


def _noise(analysis: Analysis) -> Note | None:
    signal, reading = analysis.signal, analysis.small_scale_dimension
    if signal is None or reading is None:
        return None
    size = f"the rows lie about {signal.noise:.2g} from the signal"
    n_columns = analysis.neighborhoods.n_varying_columns
    if n_columns is not None and analysis.neighborhoods.metric.is_round:
        size += f", or {signal.noise / np.sqrt(n_columns):.2g} in each column"
    if reading < analysis.belief.dimension * (AGREEMENT + 1) / 2:
        return Note(f"Noise was not counted: {size}. Weaker signals than that cannot be seen.")
    return Note(
        f"Noise hides the small scales, where the data reads as {rounded(reading)} dimensions: "
        f"{size}. Denoise it before any method that relies on nearest neighbours."
    )


def _thin_layers(analysis: Analysis) -> Note | None:
    """The thinnest layers leave each patch flat, so the networks take them for a manifold."""
    measurements, belief = analysis.measurements, analysis.belief
    radii = measurements.radii
    is_low_manifold = belief.kind == "manifold" and belief.interval[1] < _MOST_LAYERED
    if radii is None or measurements.is_evenly_spaced or not is_low_manifold:
        return None
    slopes, high = radii.curve.dimension, belief.interval[1]
    by_chance = len(analysis.neighborhoods.used) ** -0.5
    is_level = slopes.max() < (_LEVEL_FACTOR + by_chance) * slopes.min()
    if not is_level or slopes.min() < high or radii.pooled < (1 + by_chance) * high:
        return None
    return Note(
        f"The small scales all read a little higher, about {radii.pooled:.2f}: the data may be "
        "thinly layered, as strange attractors are. If so, take that fraction.",
        (slopes.max(),),
    )


def _crumpled(analysis: Analysis) -> Note | None:
    if (reading := analysis.belief.unresolved) is None:
        return None
    return Note(
        "The data curves too hard for so few rows: the answer is that of the closest pairs, and "
        f"whole neighbourhoods read {rounded(reading)}. Use more rows. If the close pairs are "
        "variants of one sample, keep one of each."
    )


def _parts(analysis: Analysis) -> Note | None:
    if analysis.measurements.radii is None or analysis.measurements.is_evenly_spaced:
        return None
    # Under noise, the neighbourhoods differ as the noise does.
    signal = analysis.hidden_signal
    parts = parts_of_signal(signal) if signal else parts_of_neighborhoods(analysis)
    if parts is None:
        return None
    return Note(
        f"Parts of the data differ in dimension, from about {parts.low:.0f} to {parts.high:.0f}. "
        "local_dimension shows where.",
        () if parts.is_one_small else (0.9 * parts.low, _DOUBT * parts.high),
    )


def _few_rows(analysis: Analysis) -> Note | None:
    n_points, dimension = analysis.measurements.n_points, analysis.belief.dimension
    if n_points >= _ROWS_PER_DIMENSION * dimension:
        return None
    return Note(
        f"{n_points} rows are too few to be sure of so high a dimension. Use more if you can, and "
        "compare data sets only at equal size.",
        # The fewer the rows, the more dimensions can hide.
        (*_around(analysis), dimension * (1 + 2 * dimension / n_points)),
    )


def _novelty(analysis: Analysis) -> Note | None:
    # Grids are far from all prototypes, but only because they are rare in the training.
    if (novelty := analysis.belief.novelty) <= 1 or analysis.measurements.is_evenly_spaced:
        return None
    return Note(
        "The data is unlike any that this method was trained on, so the interval was widened. "
        "Check the answer with scale_curve and compare.",
        _around(analysis, _NOVEL_DOUBT ** min(novelty, _MOST_NOVELTY)),
    )
