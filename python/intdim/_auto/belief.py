"""From the networks' scores to a kind, a dimension and an interval."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import ndtri, softmax

from intdim._auto.features import Features
from intdim._auto.measurements import Measurements
from intdim._tables import networks
from intdim._threads import linear_algebra
from intdim._types import Floats

Kind: TypeAlias = Literal["manifold", "noisy", "fractal", "effective"]

#: The interval holds 94% of the probability, since real data is less like the training than that.
_TAIL = 0.03
#: The logarithms of the ratios within which candidates agree, and beyond which misses are alike.
_NEAR, _FAR = 0.2, 1.1
#: An effective dimension depends on the scale and the reference by about this fraction.
_EFFECTIVE_SPREAD = 0.12
#: Between these probabilities of a noise floor, an effective dimension passes from the data's own
#: reading to that without the floor. A sudden switch would make similar layers read unlike.
_FLOOR_PROBABILITIES = (0.3, 0.7)
#: Likewise between these ratios of the two readings. Muting weak directions alone gives less.
_FLOOR_RATIOS = (4.0, 8.0)
#: Measured data has ever weaker directions so many times as often as the simulated data.
_EFFECTIVE_ODDS = 3.0
#: The closest pairs of a crumpled manifold read up to this factor too high.
_PAIRS_BIAS = 2.0
#: Equally likely values of a standard normal variable.
_NORMAL = ndtri((np.arange(33) + 0.5) / 33)


@dataclass(frozen=True)
class Belief:
    kind: Kind
    dimension: float
    interval: tuple[float, float]
    #: Whether noise sets the distances between neighbours.
    has_noise: bool
    #: How unlike the training the data is. Hardly any of the training is over 1.
    novelty: float
    #: If the answer is that of the closest pairs: what the neighbourhoods read.
    unresolved: float | None = None

    @classmethod
    def of(cls, measurements: Measurements, features: Features) -> "Belief":
        candidates = features.candidates.astype(float)
        inputs = features.network, features.summary, features.per_candidate
        scores = linear_algebra(networks.scores, *inputs, work=0)
        odds = np.hstack([scores.candidates.reshape(len(scores.kinds), -1), scores.kinds])
        odds[:, -2:] += np.log(_EFFECTIVE_ODDS)
        # The networks disagree on data unlike their training, and their mean is then wide.
        probabilities = softmax(odds.astype(float), axis=1).mean(axis=0)
        if not np.isfinite(probabilities).all():
            raise ValueError("Auto cannot measure this data: some of its distances are degenerate")
        wholes = probabilities[:-3].reshape(-1, 2)
        fractal, clear, drowned = probabilities[-3:]
        floor = _weight_of_floor(measurements, drowned / (clear + drowned + 1e-300))

        outcomes: dict[Kind, tuple[Floats, Floats]] = {"manifold": (candidates, wholes.sum(axis=1))}
        if measurements.radii is not None:
            shift, error = networks.fraction(scores)
            outcomes["fractal"] = _lognormal(
                measurements.radii.pooled * np.exp(shift), error, fractal
            )
            effective = _effective(measurements, floor)
            outcomes["effective"] = _lognormal(effective, _EFFECTIVE_SPREAD, clear + drowned)
        values, weights = map(np.concatenate, zip(*outcomes.values(), strict=True))

        # A whole number competes with the probability near it. Spread wide, it is no clear answer.
        misses = np.abs(np.log(candidates[:, None] / candidates))
        best = (np.minimum(misses, _FAR) * wholes.sum(axis=1)).sum(axis=1).argmin()
        support = {kind: each.sum() for kind, (_, each) in outcomes.items()}
        support["manifold"] = wholes[misses[best] < _NEAR].sum()
        if measurements.radii is not None and not wholes[best].argmax():
            # Without noise, only extreme curvature explains an answer far under the reading.
            support["manifold"] *= min(1, candidates[best] / measurements.radii.corrected)
        kind = max(support, key=support.__getitem__)
        if kind == "manifold":
            dimension, has_noise = float(candidates[best]), bool(wholes[best].argmax())
            kind = "noisy" if has_noise else kind
        else:
            dimension, has_noise = (
                float(np.median(outcomes[kind][0])),
                kind == "effective" and floor > 0.5,
            )
        order = np.argsort(values)
        ends = np.searchsorted(np.cumsum(weights[order]) / weights.sum(), [_TAIL, 1 - _TAIL])
        low, high = values[order][ends].tolist()
        novelty = networks.novelty(features.network, features.summary)
        return cls(kind, dimension, (min(low, dimension), max(high, dimension)), has_noise, novelty)

    def resolved_by_pairs(self, reading: float) -> "Belief":
        """An effective dimension gives way to what chance pairs read, and stays in the interval."""
        dimension = max(1.0, round(reading, 0))
        interval = max(1.0, reading / _PAIRS_BIAS), self.interval[1]
        return replace(
            self, kind="manifold", dimension=dimension, interval=interval, unresolved=self.dimension
        )


def _lognormal(median: float, spread: float, probability: float) -> tuple[Floats, Floats]:
    return median * np.exp(spread * _NORMAL), np.full(len(_NORMAL), probability / len(_NORMAL))


def _weight_of_floor(measurements: Measurements, probability: float) -> float:
    radii, shapes = measurements.radii, measurements.shapes
    if radii is None or shapes is None:
        return 0.0
    ratio = radii.corrected / shapes.denoised.radii.corrected
    by_ratio = np.interp(ratio, _FLOOR_RATIOS, [0, 1])
    return float(by_ratio * np.interp(probability, _FLOOR_PROBABILITIES, [0, 1]))


def _effective(measurements: Measurements, floor: float) -> float:
    """The dimension of the ball that has the same ratios of distances."""
    assert measurements.radii is not None
    reading, shapes = measurements.radii.corrected, measurements.shapes
    if shapes is None:
        return reading
    return float(reading * (min(shapes.denoised.radii.corrected / reading, 1)) ** floor)
