"""From measured examples to the cases that each network learns from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from intdim._auto.features import Features
from intdim._auto.measurements import Measurements
from simulation.examples import Example

MANIFOLD, NOISY, FRACTAL, EFFECTIVE, EFFECTIVE_ABOVE_NOISE = np.eye(5, dtype=np.float32)
#: Between these levels of noise, a manifold turns noisy, and ever weaker directions get a floor.
NOISY_LEVELS, DROWNED_LEVELS = (0.12, 0.24), (0.5, 0.9)
#: Under the first level, faint causes count as signal. Over the second, clusters are covered.
QUIET_LEVEL, LOUD_LEVEL = 1.2, 4.0
#: Lists of neighbours cannot see through more noise than this.
LOUDEST_FOR_LISTS = 0.5
#: Ranks learn only from sets whose neighbourhoods read within this factor of the truth.
MISREAD_FOR_RANKS = 1.15
#: A fractal that is closer than this to a whole number has that dimension.
LEAST_FRACTION = 0.03
#: No patch can show more dimensions than this, in bent data and in flat data.
MOST_BENT, MOST_FLAT = 30, 200
#: Nor can any measurement find an end that lies this factor beyond what neighbourhoods read.
FARTHEST_END = 3
#: The logarithm of the ratio of two variances that stands out in the whole data's spectrum.
VISIBLE_GAP = 0.15
#: These steps leave columns of nothing but noise.
NOISE_APART = {"beside noise", "slight", "rounded", "reduced"}


class Case(NamedTuple):
    summary: np.ndarray
    table: np.ndarray
    candidates: np.ndarray
    #: The true dimension, and the probabilities of the kinds: manifold, noisy, fractal, effective
    #: without noise and above it.
    dimension: float
    kinds: np.ndarray
    #: A fractal's log dimension, less that of the pooled reading.
    shift: float


class Names(NamedTuple):
    summary: list[str]
    table: list[str]


def cases_of(examples: list[Example]) -> dict[str, tuple[Names, list[Case]]]:
    """For each kind of input: the names of the features, and the cases."""
    found: dict[str, tuple[Names, list[Case]]] = {}
    for example in examples:
        for measurements in _inputs(example):
            features = Features.of(measurements)
            summary = np.array(list(features.summary.values()), np.float32)
            table = np.array(list(features.per_candidate.values()), np.float16).T.copy()
            names = Names(list(features.summary), list(features.per_candidate))
            case = Case(summary, table, features.candidates, *_truth(example, measurements))
            found.setdefault(features.network, (names, []))[1].append(case)
    return found


def _inputs(example: Example) -> list[Measurements]:
    """Those from which the right answer could be known."""
    recipe = set(example.recipe)
    # Columns that share a few factors, and do nothing else, are those factors above noise.
    if recipe >= {"flat", "dependent"} and not recipe & {"embedded", "beside noise"}:
        return []
    # Once columns of nothing but noise are as large as the others, they are dimensions.
    is_scaled = recipe & {"units", "z-scored"} or example.full.shapes.metric.scales is not None
    if is_scaled and recipe & NOISE_APART:
        return []
    # Further causes are signal unless noise covers them. Clusters that it covers show no dimension.
    level = example.noise_level
    if ("nuisance" in recipe and level < QUIET_LEVEL) or (
        "clusters" in recipe and level > LOUD_LEVEL
    ):
        return []
    if level > LOUDEST_FOR_LISTS or "units" in recipe:
        return [example.full]
    # Ranks cannot show why neighbourhoods misread, so such sets would only bias all answers.
    reading = example.full.radii.corrected
    if abs(np.log(reading / (example.dimension or reading))) > np.log(MISREAD_FOR_RANKS):
        return [example.full, example.lists]
    return [example.full, example.lists, replace(example.lists, radii=None)]


def _is_endless(example: Example) -> bool:
    """Whether its directions are too many and too unequal for any measurement to find their end."""
    dimension, kind = example.dimension, example.recipe[0]
    if kind in ("flat", "unrelated", "discrete"):
        return dimension > MOST_FLAT and "stretched" in example.recipe
    radii, shapes = example.full.radii, example.full.shapes
    reading = max(radii.corrected, shapes.evened[0].radii.corrected)
    if dimension <= max(MOST_BENT, FARTHEST_END * reading):
        return False
    logs = shapes.patches.spectra[-1].log_fractions
    return -np.diff(logs.take([dimension - 1, dimension], mode="clip"))[0] < VISIBLE_GAP


def _truth(example: Example, measurements: Measurements) -> tuple[float, np.ndarray, float]:
    dimension, radii = example.dimension, measurements.radii
    if radii is None:
        return dimension or example.full.radii.corrected, MANIFOLD, 0.0
    if dimension is None or _is_endless(example):
        drowned = float(np.interp(example.noise_level, DROWNED_LEVELS, [0, 1]))
        kinds = (1 - drowned) * EFFECTIVE + drowned * EFFECTIVE_ABOVE_NOISE
        return radii.corrected, kinds, 0.0
    if abs(dimension - round(dimension)) > LEAST_FRACTION:
        return dimension, FRACTAL, np.log(dimension / radii.pooled)
    noisy = float(np.interp(example.noise_level, NOISY_LEVELS, [0, 1]))
    return dimension, (1 - noisy) * MANIFOLD + noisy * NOISY, 0.0
