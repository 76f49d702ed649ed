"""MLSVD, on sets of known dimension."""

import numpy as np
from intdim import MLSVD
from intdim.datasets import make


def test_mlsvd_sees_past_curvature_and_ties():
    assert MLSVD().fit(make("sphere", dimension=6, n_features=20).X).dimension_ == 6
    assert MLSVD().fit(np.indices((8, 8, 8)).reshape(3, -1).T).dimension_ == 3
    assert MLSVD().fit(np.indices((100, 10)).reshape(2, -1).T).dimension_ == 2
