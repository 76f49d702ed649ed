"""PackingNumbers, against a plain loop."""

import numpy as np
from intdim import (
    PackingNumbers,
)
from scipy.spatial.distance import cdist


def test_packings_against_a_plain_loop(base):
    fit = PackingNumbers(n_repeats=1, random_state=3).fit(base)
    distances = cdist(base, base)
    for radius, size in zip(fit.radii_, fit.sizes_[0], strict=True):
        taken = []
        for row in np.random.default_rng(3).permutation(len(base)):
            if (distances[row, taken] > radius).all():
                taken.append(row)
        assert size == len(taken)
