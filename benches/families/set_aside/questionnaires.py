"""Tests, checklists and surveys."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit, softmax

from families.measured.simulation import simulated


def exam_marks(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The chances of a mark on 60 exam tasks that need both skills: reading and reasoning."""
    slopes, difficulty = rng.uniform(1, 2.5, (60, 2)), rng.normal(-1, 1.1, (60, 2))
    return 0.1 + 0.9 * expit(slopes * (z[:, None] - difficulty)).prod(axis=-1)


def _out_of_ten(rng: Generator, chances: np.ndarray) -> np.ndarray:
    return rng.binomial(10, chances).astype(float)


def symptom_checklist(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The severity of 120 symptoms: general distress and six syndromes, in a bifactor model."""
    specific = z[:, 1:].repeat(20, axis=1) * rng.uniform(1, 2, 120)
    return z[:, :1] * rng.uniform(0.6, 1.8, 120) + specific + rng.normal(0, 0.7, 120)


def _never_to_always(rng: Generator, severity: np.ndarray) -> np.ndarray:
    """Graded responses from 0 to 3."""
    return np.digitize(rng.logistic(severity), [-0.5, 1.2, 2.8]).astype(float)


def conjoint_choices(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The chances of four offers in 25 choice tasks: a respondent's six part-worths."""
    offers = rng.choice([-0.5, 0, 0.5], (6, 100))
    return softmax(((z + rng.normal(0, 0.7, 6)) @ offers).reshape(-1, 25, 4), axis=-1)


FAMILIES = {
    "exam_marks": simulated(exam_marks, 2, 2000, _out_of_ten),
    "symptom_checklist": simulated(symptom_checklist, 7, 2500, _never_to_always),
    "conjoint_choices": simulated(conjoint_choices, 6, 1200),
}
