"""What several fractal methods must all do."""

import intdim
import numpy as np
import pytest
from intdim import (
    CorrInt,
    InformationDimension,
    PackingNumbers,
    Quantization,
    Takens,
)
from intdim.datasets import make


@pytest.mark.parametrize("cls", [Takens, InformationDimension, PackingNumbers, Quantization])
def test_the_sierpinski_triangle(cls):
    fit = cls().fit(make("sierpinski", 10_000).X)
    assert fit.dimension_ == pytest.approx(np.log2(3), rel=0.1)


@pytest.mark.parametrize(
    "estimator", [PackingNumbers(), Quantization(), CorrInt(100), InformationDimension()], ids=repr
)
def test_scales_that_straddle_the_gap_between_clusters_get_a_warning(estimator):
    rng = np.random.default_rng(0)
    X = rng.random((2400, 3)) + np.repeat(50 * rng.normal(size=(40, 3)), 60, axis=0)
    with pytest.warns(intdim.DataWarning, match=r"no one slope.* clusters"):
        estimator.fit(X)
