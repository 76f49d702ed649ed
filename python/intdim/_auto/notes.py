"""The cases in which one number misleads. Each gives a note, and widens the interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from intdim._auto.features import LARGEST_FRACTAL
from intdim._auto.measurements import Measurements, inverse_dimensions
from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import describe_ties, has_many_ties

#: With any note, the interval reaches at least this factor from the answer, on both sides.
_DOUBT = 1.25
_ROWS_PER_DIMENSION = 15
#: A plateau is this many steps of the curve, which differ by no more than this factor.
_PLATEAU_STEPS, _PLATEAU_FACTOR = 4, 1.12
#: Parts differ when their dimensions are this factor apart, and by more than sampling explains.
_PARTS_FACTOR = 1.6
#: In a time series, this fraction of the rows has the row before or after it as a close neighbour.
_SUCCESSIVE_FRACTION = 0.5


class Note(NamedTuple):
    text: str
    #: Dimensions that the interval must also hold.
    also: tuple[float, ...] = ()


@dataclass(frozen=True)
class Reading:
    """The network's answer, and what it came from."""

    neighborhoods: Neighborhoods
    measurements: Measurements
    dimension: float
    interval: tuple[float, float]
    context: Context

    @property
    def is_settled(self) -> bool:
        """Whether the interval is narrow, as a clear gap in the spectra makes it."""
        low, high = self.interval
        return high < max(1.5 * low, low + 2)

    def annotated(self) -> tuple[tuple[str, ...], tuple[float, float]]:
        """The notes, and the interval once they have widened it."""
        checks = (
            _lists_alone,
            _ties,
            _time_series,
            _parts,
            _noise,
            _fraction,
            _few_rows,
            _no_plateau,
        )
        notes = [Note(text) for text in self.context.take_warnings()]
        notes += [note for check in checks if (note := check(self))]
        held = [*self.interval, *(dimension for note in notes for dimension in note.also)]
        if notes:
            held += [self.dimension / _DOUBT, self.dimension * _DOUBT]
        return tuple(note.text for note in notes), (min(held), max(held))


def _lists_alone(reading: Reading) -> Note | None:
    if reading.measurements.patches is not None:
        return None
    known = "ranks" if reading.measurements.radii is None else "distances"
    return Note(
        f"Only the neighbours' {known} are known. "
        "Coordinates or a full distance matrix give a sharper answer."
    )


def _ties(reading: Reading) -> Note | None:
    neighborhoods = reading.neighborhoods
    if reading.is_settled or not neighborhoods.has_distances:
        return None
    if not has_many_ties(neighborhoods.distances):
        return None
    return Note(f"The values are coarse: {describe_ties(neighborhoods.distances)}.")


def _time_series(reading: Reading) -> Note | None:
    graph, measurements = reading.neighborhoods.graph, reading.measurements
    if measurements.is_evenly_spaced:
        return None
    closest = graph.indices[:, :2] if graph.is_ranked else graph.indices
    steps = np.abs(graph.rows[closest] - graph.rows[: graph.n_queries, None])
    by_chance = 2 * closest.shape[1] / graph.n_points
    if np.mean(steps.min(axis=1) == graph.theiler + 1) < _SUCCESSIVE_FRACTION + by_chance:
        return None
    # Beyond the path's own next steps, the curve shows the set that the path fills.
    filled = () if measurements.patches is None else (measurements.patches.curve.dimension.max(),)
    return Note(
        "The rows look like a time series: successive rows are neighbours. If so, set theiler "
        "to the number of steps over which they stay alike.",
        filled,
    )


def _parts(reading: Reading) -> Note | None:
    neighborhoods = reading.neighborhoods
    if not neighborhoods.has_distances or reading.measurements.is_evenly_spaced:
        return None
    inverses = inverse_dimensions(neighborhoods.unfiltered().distances)
    inverses[~neighborhoods.is_used] = np.median(inverses)
    surroundings = neighborhoods.nearby_lists(reading.context)
    # One neighbourhood is too noisy, so each takes the mean of its surroundings.
    for _ in range(3):
        inverses = inverses[surroundings].mean(axis=1)
    low, high = 1 / np.quantile(inverses, [0.9, 0.1])
    if high < low * _PARTS_FACTOR * (1 + 2 / neighborhoods.n_neighbors):
        return None
    return Note(
        f"Parts of the data differ in dimension, from about {low:.0f} to {high:.0f}. "
        "local_dimension shows where.",
        (0.9 * low, _DOUBT * high),
    )


def _noise(reading: Reading) -> Note | None:
    measurements = reading.measurements
    if measurements.radii is None or measurements.is_evenly_spaced:
        return None
    finest, _, coarser = measurements.radii.curve.dimension
    by_chance = 2 / np.sqrt(min(measurements.n_points, reading.neighborhoods.graph.n_queries))
    if finest < (1.2 + by_chance) * reading.dimension or finest < coarser:
        return None
    if measurements.patches is not None:
        # A shaken grid is as steep at first, but has no variance off its own dimensions.
        fractions = np.exp(measurements.patches.spectra[0].log_fractions)
        if fractions[round(reading.dimension) :].sum() < 0.005:
            return None
    return Note(f"Noise hides the small scales, where the data reads as {finest:.1f} dimensions.")


def _fraction(reading: Reading) -> Note | None:
    """Thin layers leave each patch flat, so the network takes them for a manifold."""
    radii = reading.measurements.radii
    if (
        radii is None
        or reading.measurements.is_evenly_spaced
        or reading.dimension >= LARGEST_FRACTAL
    ):
        return None
    slopes, high = radii.curve.dimension, reading.interval[1]
    by_chance = 1 / np.sqrt(
        min(reading.measurements.n_points, reading.neighborhoods.graph.n_queries)
    )
    is_plateau = slopes.max() < (_PLATEAU_FACTOR + by_chance) * slopes.min()
    if not is_plateau or slopes.min() < high or radii.pooled < (1 + by_chance) * high:
        return None
    return Note(
        f"The small scales all read a little higher, about {radii.pooled:.2f}: the data may be "
        "thinly layered, as strange attractors are, or slightly noisy.",
        (slopes.max(),),
    )


def _few_rows(reading: Reading) -> Note | None:
    n_points = reading.measurements.n_points
    if n_points >= _ROWS_PER_DIMENSION * reading.dimension:
        return None
    return Note(f"{n_points} rows are too few to be sure of so high a dimension.")


def _no_plateau(reading: Reading) -> Note | None:
    curve = reading.measurements.curve
    if curve is None or len(curve.dimension) < _PLATEAU_STEPS or reading.is_settled:
        return None
    stretches = sliding_window_view(curve.dimension, _PLATEAU_STEPS)
    if np.any(stretches.max(axis=1) < _PLATEAU_FACTOR * stretches.min(axis=1)):
        return None
    return Note("No scale has a plateau: the dimension depends on how closely you look.")
