"""The search over candidate dimensions."""

import numpy as np
import pytest
from intdim import DANCo, MiND_KL, neighbor_graph
from intdim.datasets import make


@pytest.mark.parametrize("cls", [DANCo, MiND_KL])
@pytest.mark.parametrize("name", ["M6", "MN1", "Mbeta", "MP9"])
def test_skipping_candidates_changes_no_answer(cls, name):
    graph = neighbor_graph(make(name, 1000).X, 11)
    quick, full = cls().fit(graph), cls(full_scan=True).fit(graph)
    assert quick.dimension_ == full.dimension_ == full.candidates_[full.divergences_.argmin()]
    assert full.candidates_[-1] == graph.points.shape[1]
    assert len(quick.candidates_) < len(full.candidates_)
    tried = np.isin(full.candidates_, quick.candidates_)
    np.testing.assert_array_equal(quick.divergences_, full.divergences_[tried])
