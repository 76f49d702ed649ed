"""One reading of a data set, which `estimate`, `local_dimension` and `scale_curve` share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from intdim._auto.belief import Belief
from intdim._auto.features import Features
from intdim._auto.measurements import Measurements, measure
from intdim._auto.pairs import dimension_of_chance_pairs
from intdim._auto.radii import AGREEMENT, Curve
from intdim._auto.signal import Signal, SignalSteps
from intdim._auto.units import Standardize
from intdim._auto.views import Sample
from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Mask

#: The lengths of the lists that the networks were trained on.
MIN_NEIGHBORS, DEFAULT_NEIGHBORS, MAX_NEIGHBORS = 4, 20, 50


@dataclass(frozen=True)
class Analysis:
    neighborhoods: Neighborhoods
    measurements: Measurements
    features: Features
    belief: Belief
    sample: Sample | None
    context: Context

    @classmethod
    def of(
        cls, neighborhoods: Neighborhoods, may_even: bool, seed: int, context: Context
    ) -> "Analysis":
        rng = np.random.default_rng(seed)
        measurements, sample = measure(neighborhoods, may_even, rng, context)
        features = Features.of(measurements)
        belief = Belief.of(measurements, features)
        if belief.kind == "effective" and not belief.has_noise:
            assert measurements.radii is not None
            reading = dimension_of_chance_pairs(neighborhoods, context)
            if reading is not None and AGREEMENT * reading < measurements.radii.pooled:
                belief = belief.resolved_by_pairs(reading)
        return cls(neighborhoods, measurements, features, belief, sample, context)

    @cached_property
    def signal(self) -> Signal | None:
        """None unless the data has noise, and points to measure it on."""
        shapes, belief = self.measurements.shapes, self.belief
        if shapes is None or self.sample is None or not belief.has_noise:
            return None
        dimension = max(1, round(belief.dimension))
        return Signal(self.neighborhoods, self.sample, shapes.denoised, dimension, self.context)

    @property
    def small_scale_dimension(self) -> float | None:
        """What the distances to the nearest neighbours read, corrected for their bias."""
        radii = self.measurements.radii
        if radii is None:
            return None
        reading = (
            max(radii.pooled, radii.curve.dimension[0]) if self.belief.has_noise else radii.pooled
        )
        return float(min(radii.ball_that_reads(reading), self.measurements.max_dimension))

    @property
    def unevened_dimension(self) -> float:
        """The answer if no direction were evened out."""
        shapes = self.measurements.shapes
        assert shapes is not None
        measurements = replace(self.measurements, shapes=replace(shapes, evened=None))
        return Belief.of(measurements, self.features.unevened()).dimension

    @property
    def hidden_signal(self) -> Signal | None:
        """The signal, if noise hides it from the neighbourhoods."""
        radii = self.measurements.radii
        is_hidden = radii is not None and radii.corrected > AGREEMENT * self.belief.dimension
        return self.signal if is_hidden else None

    @cached_property
    def signal_steps(self) -> SignalSteps | None:
        """How the curve goes on along the signal, if noise hides that."""
        curve, signal = self.measurements.curve, self.hidden_signal
        return None if curve is None or signal is None else signal.steps_beyond(curve)

    @property
    def is_denoised(self) -> Mask | None:
        """For each step of `curve`: whether it is one of those."""
        if (curve := self.curve) is None:
            return None
        return np.isin(curve.n_neighbors, self.signal_steps.ranks if self.signal_steps else [])

    @cached_property
    def curve(self) -> Curve | None:
        """The dimension at each scale. If noise hides the signal, it goes on along the signal."""
        curve = self.measurements.curve
        if curve is None or self.signal_steps is None:
            return curve
        ranks, dimensions, _ = self.signal_steps
        steps = Curve(ranks, curve.radius_at(ranks), dimensions)
        is_kept = curve.n_neighbors < ranks[0]
        return Curve._make(np.r_[old[is_kept], new] for old, new in zip(curve, steps, strict=True))

    @property
    def plateau(self) -> tuple[float, float] | None:
        """The radii of the longest run of steps that agree with the answer."""
        if (curve := self.curve) is None:
            return None
        agrees = np.abs(np.log(curve.dimension / self.belief.dimension)) <= np.log(AGREEMENT)
        edges = np.flatnonzero(np.diff(np.r_[False, agrees, False])).reshape(-1, 2)
        if not len(edges):
            return None
        start, stop = edges[np.ptp(edges, axis=1).argmax()]
        return float(curve.radius[max(start - 1, 0)]), float(curve.radius[stop - 1])

    @property
    def scale(self) -> float | None:
        """The radius that the answer speaks of."""
        if (curve := self.curve) is None:
            return None
        if self.belief.kind == "effective":
            return float(curve.radius_at(np.array(self.measurements.n_neighbors)))
        return float(curve.radius[np.abs(np.log(curve.dimension / self.belief.dimension)).argmin()])


def analyze_for_noise(
    cleaned: Neighborhoods, standardize: Standardize, seed: int, context: Context
) -> Analysis | None:
    """What `estimate` makes of the same lists, but only if noise hides the signal from them."""
    k = min(cleaned.usual_length, DEFAULT_NEIGHBORS)
    if not cleaned.has_points or k < MIN_NEIGHBORS or len(cleaned.used) <= DEFAULT_NEIGHBORS:
        return None
    analysis = Analysis.of(cleaned.nearest(k), bool(standardize), seed, context)
    return analysis if analysis.hidden_signal else None
