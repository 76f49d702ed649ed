"""TwoNN, against its formula."""

import numpy as np
import pytest
from intdim import TwoNN, benchmark

from tests.helpers import (
    nearest_distances,
)


def test_twonn_follows_its_formula(base):
    r = nearest_distances(base)
    x = np.sort(np.log(r[:, 1] / r[:, 0]))[:360, None]
    slope = np.linalg.lstsq(x, -np.log(1 - np.arange(1, 361) / 400), rcond=None)[0].item()
    assert TwoNN().fit(base).dimension_ == pytest.approx(slope)


@pytest.mark.filterwarnings("ignore")
def test_twonn_agrees_with_scikit_dimension():
    skdim = pytest.importorskip("skdim")
    results = benchmark.run(
        {"ours": TwoNN(), "theirs": skdim.id.TwoNN()},
        benchmark.synthetic_problems(n_samples=1000, replicates=1),
    )
    for name in results.datasets:
        theirs = results.cells[name, "theirs"].mean
        assert results.cells[name, "ours"].mean == pytest.approx(theirs, rel=0.01), name
