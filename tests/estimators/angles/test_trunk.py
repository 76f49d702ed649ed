"""Trunk, against SciPy's angles between subspaces."""

import numpy as np
from intdim import Trunk
from intdim.datasets import make
from scipy.linalg import subspace_angles

from tests.helpers import (
    vectors,
)


def test_trunks_angles():
    X = make("gaussian", 100, dimension=5, n_features=8).X
    angles = [
        [subspace_angles(around[:k].T, around[[k]].T)[0] for k in range(1, 8)]
        for around in vectors(X, 8)
    ]
    fit = Trunk(8).fit(X)
    np.testing.assert_allclose(fit.angles_, np.degrees(np.mean(angles, axis=0)), atol=0.01)
    assert (fit.dimension_, fit.at_bound_) == (5, False)


def test_trunk_reports_that_its_neighbours_ran_out(base):
    fit = Trunk(4).fit(base)
    assert (fit.dimension_, fit.at_bound_) == (4, True)
