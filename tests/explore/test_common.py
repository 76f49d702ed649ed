"""Input that neither `scale_curve` nor `local_dimension` can use."""

import numpy as np
import pytest
from intdim import NeighborGraph, local_dimension, neighbor_graph, scale_curve

GRID = np.indices((8, 8, 8)).reshape(3, -1).T


@pytest.mark.parametrize("function", [scale_curve, local_dimension])
def test_ties_and_bare_ranks_are_refused(function, base):
    with pytest.raises(ValueError, match="tied"):
        function(GRID)
    with pytest.raises(ValueError, match="needs the distances"):
        function(NeighborGraph.from_arrays(neighbor_graph(base, 30).indices))
