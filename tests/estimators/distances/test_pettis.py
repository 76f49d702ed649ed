"""Pettis, against its formula."""

import numpy as np
import pytest
from intdim import Pettis
from scipy.stats import linregress

from tests.helpers import nearest_distances


def test_pettis_follows_its_formula(base):
    radii = nearest_distances(base)[:, 9:30].mean(axis=0)
    slope = linregress(np.log(np.arange(10, 31)), np.log(radii)).slope
    assert Pettis().fit(base).dimension_ == pytest.approx(1 / slope)
