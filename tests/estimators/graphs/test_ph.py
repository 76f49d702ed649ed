"""PH, whose trees must be those that SciPy finds among all pairs."""

import intdim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import _core
from intdim._context import Context
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform


@given(
    seed=st.integers(0, 1000),
    n_clusters=st.integers(1, 12),
    n_features=st.integers(1, 6),
    k=st.integers(1, 8),
    theiler=st.sampled_from([0, 3]),
    fraction=st.sampled_from([0.2, 0.6, 1.0]),
    decimals=st.sampled_from([1, 9]),
)
def test_the_tree_of_a_subset_is_exact(
    seed, n_clusters, n_features, k, theiler, fraction, decimals
):
    rng = np.random.default_rng(seed)
    centers = 20 * rng.normal(size=(n_clusters, n_features))
    # Rounding makes ties and duplicates.
    X = np.round(rng.choice(centers, 300) + 3 * rng.normal(size=(300, n_features)), decimals)
    graph = intdim.neighbor_graph(X, k, theiler=theiler)
    members = np.sort(rng.permutation(graph.n_points)[: int(fraction * graph.n_points)])
    rows = graph.rows[members]
    lengths = squareform(pdist(X[rows])) * (np.abs(rows - rows[:, None]) > theiler)
    expected = np.log(np.sum(minimum_spanning_tree(lengths).data ** 1.5))

    found = _core.log_tree_lengths(
        graph._points, graph, members, np.array([len(members)]), 1.5, 0, Context(1)
    )
    assert found == pytest.approx([expected], abs=1e-9)


@pytest.mark.parametrize("alpha", [0.5, 1.0])
def test_the_sierpinski_triangle(alpha):
    X = intdim.datasets.make("sierpinski", 10_000).X
    fit = intdim.PH(alpha=alpha, smallest_share=0.1, n_repeats=2).fit(X)
    assert fit.dimension_ == pytest.approx(np.log2(3), abs=0.06)


def test_the_neighbour_count_changes_no_tree(base):
    few, many = (intdim.PH(k).fit(base) for k in (5, 50))
    np.testing.assert_allclose(few.log_lengths_, many.log_lengths_)


def test_subsamples_of_one_point_are_refused(base):
    with pytest.raises(ValueError, match="smallest_share"):
        intdim.PH(smallest_share=1e-3).fit(base)
