"""From the networks' scores to a kind, a dimension and an interval."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri, softmax

from intdim._auto.features import Features
from intdim._auto.measurements import Measurements, Shapes
from intdim._auto.radii import Radii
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
_EFFECTIVE_ODDS = 1.5
#: A direction is thin under this fraction of a neighbourhood's variance along one dimension.
_THIN = 0.01
#: The closest pairs of a crumpled manifold read up to this factor too high.
_PAIRS_BIAS = 2.0
#: Equally likely values of a standard normal variable.
_NORMAL = ndtri((np.arange(33) + 0.5) / 33)


class _Answer(NamedTuple):
    """What the data would read if it were of one kind."""

    kind: Kind
    dimension: float
    has_noise: bool
    #: The probability with which it competes with the other kinds.
    support: float
    #: The dimensions that the kind allows, and their probabilities.
    values: Floats
    probabilities: Floats


@dataclass(frozen=True)
class Belief:
    kind: Kind
    dimension: float
    interval: tuple[float, float]
    #: Whether noise sets the distances between neighbours.
    has_noise: bool
    #: How unlike the training the data is. Hardly any of the training is over 1.
    novelty: float
    #: The dimensions that the data may have, and their probabilities.
    values: Floats
    probabilities: Floats
    #: If the answer is that of the closest pairs: what the neighbourhoods read.
    unresolved: float | None = None

    @classmethod
    def of(cls, measurements: Measurements, features: Features) -> "Belief":
        inputs = features.network, features.summary, features.per_candidate
        scores = linear_algebra(networks.scores, *inputs, work=0)
        scores = scores._replace(kinds=scores.kinds + np.log([1, _EFFECTIVE_ODDS, _EFFECTIVE_ODDS]))
        # The networks disagree on data unlike their training, and their mean is then wide.
        probabilities = softmax(networks.joined(scores).astype(float), axis=1).mean(axis=0)
        if not np.isfinite(probabilities).all():
            raise ValueError("Auto cannot measure this data: some of its distances are degenerate")
        [wholes], [(fractal, clear, drowned)] = networks.parted(probabilities[None])

        radii = measurements.radii
        candidates = np.minimum(features.candidates, _most_that_count(measurements))
        answers = [_whole(candidates, wholes, radii)]
        if radii is not None:
            answers.append(_fractal(radii, *networks.fraction(scores), fractal))
            answers.append(_effective(radii, measurements.shapes, clear, drowned))
        kind, dimension, has_noise, *_ = max(answers, key=lambda answer: answer.support)
        values = np.concatenate([answer.values for answer in answers])
        weights = np.concatenate([answer.probabilities for answer in answers])
        low, high = quantiles(values, weights, [_TAIL, 1 - _TAIL])
        interval = min(low, dimension), max(high, dimension)
        novelty = networks.novelty(features.network, features.summary)
        return cls(kind, dimension, interval, has_noise, novelty, values, weights / weights.sum())

    def resolved_by_pairs(self, reading: float) -> "Belief":
        """An effective dimension gives way to what chance pairs read, and stays in the interval."""
        dimension = max(1.0, round(reading, 0))
        interval = max(1.0, reading / _PAIRS_BIAS), self.interval[1]
        return replace(
            self, kind="manifold", dimension=dimension, interval=interval, unresolved=self.dimension
        )


def _most_that_count(measurements: Measurements) -> float:
    """Unless directions may be evened out, those far thinner than a neighbourhood do not count."""
    radii, shapes = measurements.radii, measurements.shapes
    if radii is None or shapes is None or shapes.evened is not None:
        return np.inf
    local, whole = shapes.patches.spectra[1], shapes.patches.spectra[-1]
    least = local.log_total + np.log(_THIN / radii.corrected)
    count = int(np.count_nonzero(whole.log_total + whole.log_fractions > least))
    # Sampling alone makes the last components of a patch thin.
    return float(max(count, 1)) if count < len(whole.log_fractions) / 2 else np.inf


def _whole(candidates: Floats, probabilities: Floats, radii: Radii | None) -> _Answer:
    """`probabilities` has a row for each candidate: without noise, and under noise."""
    totals, misses = probabilities.sum(axis=1), np.abs(np.log(candidates[:, None] / candidates))
    best = (np.minimum(misses, _FAR) * totals).sum(axis=1).argmin()
    dimension, has_noise = float(candidates[best]), bool(probabilities[best].argmax())
    # Probability that is spread wide is no clear answer, so only that near the best counts.
    support = totals[misses[best] < _NEAR].sum()
    if radii is not None and not has_noise:
        # Without noise, only extreme curvature explains an answer far under the reading.
        support *= min(1, dimension / radii.corrected) ** 2
    kind: Kind = "noisy" if has_noise else "manifold"
    return _Answer(kind, dimension, has_noise, support, candidates, totals)


def _real(kind: Kind, dimension: float, spread: float, probability: float) -> _Answer:
    values = dimension * np.exp(spread * _NORMAL)
    shares = np.full(len(values), probability / len(values))
    return _Answer(kind, float(dimension), False, probability, values, shares)


def _fractal(radii: Radii, shift: float, error: float, probability: float) -> _Answer:
    answer = _real("fractal", radii.pooled * np.exp(shift), error, probability)
    whole = max(1.0, round(answer.dimension, 0))
    # A fraction within its error of a whole number is no evidence of layers.
    is_whole = abs(np.log(answer.dimension / whole)) < error
    return answer._replace(kind="manifold", dimension=whole) if is_whole else answer


def _effective(radii: Radii, shapes: Shapes | None, clear: float, drowned: float) -> _Answer:
    """The dimension of the ball that has the same ratios of distances, above any floor of noise.

    `clear` and `drowned` are the probabilities of ever weaker directions without and with a floor.
    """
    ratio = 1 if shapes is None else radii.corrected / shapes.denoised.radii.corrected
    floor = np.interp(drowned / (clear + drowned + 1e-300), _FLOOR_PROBABILITIES, [0, 1])
    floor *= np.interp(ratio, _FLOOR_RATIOS, [0, 1])
    answer = _real("effective", radii.corrected / ratio**floor, _EFFECTIVE_SPREAD, clear + drowned)
    return answer._replace(has_noise=bool(floor > 0.5))


def quantiles(values: Floats, probabilities: Floats, fractions: list[float]) -> list[float]:
    """Those of a discrete distribution."""
    order = np.argsort(values)
    below = probabilities[order].cumsum()
    return list(map(float, values[order][np.searchsorted(below / below[-1], fractions)]))
