"""ECap and EDP, against their definitions and the poster's table."""

import numpy as np
import printed
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import EDP, MLE, ECap, NeighborGraph, benchmark, neighbor_graph
from intdim.datasets import make
from scipy import sparse
from scipy.special import betainc
from sklearn.neighbors import kneighbors_graph

both = pytest.mark.parametrize("cls", [ECap, EDP])


@given(n=st.integers(60, 200), k=st.integers(3, 12), step=st.integers(1, 4))
def test_both_follow_their_definitions(n, k, step):
    indices = neighbor_graph(make("cube", n, dimension=4, random_state=k).X, k).indices
    balls = [{i, *neighbors} for i, neighbors in enumerate(indices.tolist())]
    vertices = range(0, n, step)
    fractions = [(k + 1) / len(set().union(*(balls[j] for j in balls[i]))) for i in vertices]
    overlaps = [min(len(balls[i] & balls[j]) for j in indices[i]) / (k + 1) for i in vertices]
    graph = NeighborGraph.from_arrays(indices)
    edp, ecap = (cls(k, vertices=vertices).fit(graph).dimension_ for cls in (EDP, ECap))
    assert edp == pytest.approx(-np.log2(np.mean(fractions)))
    assert betainc((ecap + 1) / 2, 0.5, 0.75) == pytest.approx(np.mean(overlaps))


@both
@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.coo_array, lambda A: A.astype(bool)])
def test_an_adjacency_matrix_goes_straight_in(cls, base, convert):
    adjacency = convert(kneighbors_graph(base, 12))
    assert cls().fit(adjacency).dimension_ == cls(12).fit(base).dimension_
    with pytest.raises(ValueError, match="does not tell which 10"):
        cls(10).fit(adjacency)


@both
def test_a_malformed_graph_names_its_row(cls, base):
    adjacency = kneighbors_graph(base, 12).tolil()
    adjacency[7, adjacency.rows[7][0]] = 0
    with pytest.raises(ValueError, match="row 7 of the adjacency matrix has 11 neighbours"):
        cls().fit(adjacency)


@pytest.mark.parametrize(
    ("row", "message"), [([0, 9], "has the neighbour 9"), ([0, 0], "repeats"), ([0], "has 1")]
)
def test_malformed_lists_name_their_row(row, message):
    with pytest.raises(ValueError, match=f"row 2 of the graph {message}"):
        NeighborGraph.from_arrays([[1, 2], [0, 2], row, [0, 1]])


@both
def test_vertices_are_rows_of_x(cls, base):
    twice = cls(vertices=[20, 61, 398]).fit(np.repeat(base, 2, axis=0))
    assert twice.dimension_ == cls(vertices=[10, 30, 199]).fit(base).dimension_
    with pytest.raises(ValueError, match="vertices has 400, but there are 400 rows"):
        cls(vertices=[3, 400]).fit(base)


@both
def test_closed_groups_are_an_error(cls, base):
    with pytest.raises(ValueError, match="closed groups of 21"):
        cls().fit(base[:21])


def test_ecap_says_when_k_is_too_small():
    assert not ECap().fit(make("ball", dimension=5).X).at_bound_
    assert ECap().fit(make("ball", dimension=50).X).at_bound_


@pytest.mark.parametrize("problem", benchmark.poster_problems(replicates=5), ids=lambda p: p.name)
def test_the_posters_synthetic_rows(problem):
    estimators = benchmark.poster_estimators(len(problem.draw(0)))
    results = benchmark.run({name: estimators[name] for name in ("ECap", "EDP")}, [problem])
    figures = printed.POSTER_SYNTHETIC[problem.name][:2]
    for cell, (mean, deviation) in zip(results.cells.values(), figures, strict=True):
        assert cell.mean == pytest.approx(mean, abs=max(3 * deviation, 0.03))


@pytest.mark.parametrize(("name", "n_checked"), [("mnist_3", 3), ("mnist_4", 3), ("mnist_5", 2)])
def test_the_posters_digits(real_data, name, n_checked):
    graph = neighbor_graph(real_data(name), 20)
    ours = [cls().fit(graph).dimension_ for cls in (ECap, EDP, MLE)[:n_checked]]
    assert ours == pytest.approx(printed.POSTER_REAL[name][:n_checked], abs=0.02)
