"""InformationDimension, on distributions of known dimension."""

import numpy as np
import pytest
from intdim import (
    InformationDimension,
)
from intdim.datasets import make


def test_the_information_dimension_of_many_points_in_four_dimensions():
    X = make("cube", 100_000, dimension=4).X
    assert InformationDimension().fit(X).dimension_ == pytest.approx(4, rel=0.1)


def test_the_information_dimension_weighs_boxes_by_their_mass():
    """Biased binary digits fill the interval, but their dimension is a digit's entropy."""
    digits = np.random.default_rng(0).random((20_000, 20)) < 0.2
    X = digits @ 0.5 ** np.arange(20) + 1e-6 * np.random.default_rng(1).random(20_000)
    bits = -(0.2 * np.log2(0.2) + 0.8 * np.log2(0.8))
    assert InformationDimension().fit(X[:, None]).dimension_ == pytest.approx(bits, rel=0.1)


@pytest.mark.parametrize("base", [3, 10])
def test_the_gaps_of_a_cantor_set_are_no_plateau(base):
    digits = np.random.default_rng(0).random((2500, 14)) < 0.5
    X = digits @ float(base) ** -np.arange(14)[:, None]
    expected = np.log(2) / np.log(base)
    assert InformationDimension().fit(X).dimension_ == pytest.approx(expected, rel=0.1)
