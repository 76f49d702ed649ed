"""TwoNN, against its formula."""

import numpy as np
import pytest
from intdim import TwoNN

from tests.helpers import (
    nearest_distances,
)


def test_twonn_follows_its_formula(base):
    r = nearest_distances(base)
    x = np.sort(np.log(r[:, 1] / r[:, 0]))[:360, None]
    slope = np.linalg.lstsq(x, -np.log(1 - np.arange(1, 361) / 400), rcond=None)[0].item()
    assert TwoNN().fit(base).dimension_ == pytest.approx(slope)
