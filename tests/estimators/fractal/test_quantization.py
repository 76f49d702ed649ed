"""Quantization, against the exact error on an interval."""

import numpy as np
from intdim import (
    Quantization,
)


def test_the_quantization_error_of_an_interval_falls_as_one_over_k():
    fit = Quantization(n_centers=16).fit(np.linspace(0, 1, 2000)[:, None])
    np.testing.assert_allclose(fit.errors_, 1 / fit.sizes_, rtol=0.05)
