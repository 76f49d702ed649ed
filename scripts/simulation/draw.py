"""The mixture that the networks learn from. A data set follows from its kind and its number."""

from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.random import Generator

from simulation import kinds
from simulation.basics import log_uniform, pick
from simulation.draft import Draft, disturb

SEED = 1905
_SIZES = {(21, 120): 4, (120, 700): 22, (700, 4200): 72, (4200, 12000): 1.6, (12000, 40000): 0.4}


class Share(NamedTuple):
    """How many data sets of one kind there are, and how many rows they may have."""

    count: int
    fewest_rows: int = 0
    most_rows: int = 40000


MIXTURE = {
    "geometric": Share(12000),
    "spanned": Share(3500, 100, 5000),
    "coiled": Share(3000, 700, 5000),
    "homogeneous": Share(2500, 300, 5000),
    "flat": Share(5000),
    "product": Share(3000, 0, 8000),
    "factors": Share(1500, 700, 5000),
    "wound": Share(1200, 150, 5000),
    "wells": Share(700, 150, 8000),
    "deep": Share(3400, 300, 5000),
    "generated": Share(2500, 300, 5000),
    "crumpled": Share(1200, 500, 5000),
    "measured": Share(14000, 0, 8000),
    "moving": Share(8000, 300, 5000),
    "composition": Share(1500, 300, 5000),
    "rated": Share(800, 150, 5000),
    "regimes": Share(700, 300, 8000),
    "table": Share(3000, 0, 2500),
    "effective": Share(4500, 0, 8000),
    "items": Share(4700, 60, 8000),
    "drowned": Share(1600, 300, 5000),
    "types": Share(3000, 300, 5000),
    "fractal": Share(2800, 150),
    "two_parts": Share(400, 100),
    "unrelated": Share(3000, 100, 5000),
    "discrete": Share(500, 0, 5000),
}


def generator_of(kind: str, index: int) -> Generator:
    return np.random.default_rng([SEED, crc32(kind.encode()), index])


def draw(kind: str, rng: Generator) -> Draft:
    share, n = MIXTURE[kind], -1
    while not share.fewest_rows <= n <= share.most_rows:
        n = int(log_uniform(rng, *pick(rng, _SIZES)))
    draft = getattr(kinds, kind)(rng, n)
    draft.recipe.insert(0, kind)
    if "trajectory" in draft.recipe and rng.random() < 0.6:
        draft.search["theiler"] = n // 70
    if draft.search.keys() <= {"theiler"}:
        disturb(rng, draft)
    return draft
