"""Takens, against all pairs."""

import intdim
import numpy as np
import pytest
from intdim import (
    Takens,
)
from scipy.spatial.distance import cdist


@pytest.mark.parametrize("theiler", [0, 20])
def test_takens_against_all_pairs(base, theiler):
    distances = cdist(base, base)[np.triu_indices(len(base), theiler + 1)]
    close = distances[distances <= 1.5]
    fit = Takens(cutoff=1.5, theiler=theiler).fit(base)
    assert fit.n_pairs_ == len(close)
    assert fit.dimension_ == pytest.approx(1 / np.log(1.5 / close).mean(), rel=1e-10)


def test_takens_with_a_cutoff_beyond_all_pairs(base):
    with pytest.raises(ValueError, match="raise cutoff"):
        Takens(cutoff=1e-6).fit(base)
    with pytest.warns(intdim.DataWarning, match="exceeds every distance"):
        Takens(cutoff=1e6).fit(base)
