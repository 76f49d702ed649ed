"""What faiss, pynndescent, Scanpy and PyTorch really return. `.ci/versions` installs them."""

import warnings

import intdim
import numpy as np
import pytest
from intdim import DataWarning, NeighborGraph, estimate, neighbor_graph
from intdim.datasets import make

from tests.io.test_anndata import write_10x

X = make("gaussian", 1500, dimension=8, n_features=30).X.astype(np.float32)
TWONN = intdim.TwoNN().fit(X).dimension_


@pytest.fixture(autouse=True)
def only_our_warnings_are_errors():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", DataWarning)
        yield


def twonn(graph):
    return intdim.TwoNN().fit(graph).dimension_


def test_faiss():
    faiss = pytest.importorskip("faiss")
    squared, indices = faiss.knn(X, X, 21)
    for points in (None, X):
        graph = NeighborGraph.from_arrays(indices, squared, points, kind="squared")
        assert twonn(graph) == pytest.approx(TWONN, rel=1e-3)
    with pytest.warns(DataWarning, match="half the dimension"):
        NeighborGraph.from_arrays(indices, squared)


def test_an_inverted_file_of_faiss_at_its_default():
    faiss = pytest.importorskip("faiss")
    index = faiss.index_factory(30, "IVF60,Flat")
    index.train(X)
    index.add(X)
    squared, indices = index.search(X, 21)
    assert (indices == -1).any()
    with pytest.warns(DataWarning, match="recall"):
        graph = NeighborGraph.from_arrays(indices, squared, X, kind="squared")
    np.testing.assert_array_equal(graph.indices, neighbor_graph(X, 20).indices)


def test_pynndescent():
    library = pytest.importorskip("pynndescent")
    arrays = library.NNDescent(X, "cosine", n_neighbors=21, random_state=0).neighbor_graph
    expected = intdim.TwoNN(metric="cosine").fit(X).dimension_
    for settings in ({"metric": "cosine"}, {"kind": "1-cos"}, {"X": X, "metric": "cosine"}):
        graph = NeighborGraph.from_arrays(*arrays, **settings)
        assert twonn(graph) == pytest.approx(expected, rel=0.01)


def neighbors(rows, **settings):
    scanpy = pytest.importorskip("scanpy")
    cells = scanpy.AnnData(rows.copy())
    scanpy.pp.neighbors(cells, use_rep="X", **settings)
    return cells


@pytest.mark.parametrize("repeats", [[], range(300), [3] * 19], ids=["none", "many", "one often"])
@pytest.mark.parametrize("n_neighbors", [10, 15, 50])
def test_scanpy(repeats, n_neighbors):
    cells = neighbors(np.r_[X, X[list(repeats)]], n_neighbors=n_neighbors)
    graph = NeighborGraph.from_sparse(cells.obsp["distances"])
    assert twonn(graph) == pytest.approx(TWONN, rel=0.02)
    assert estimate(cells, key="distances").dimension == pytest.approx(8, abs=1)
    assert np.median(intdim.local_dimension(graph)) == pytest.approx(8, rel=0.1)
    assert intdim.scale_curve(graph).dimensions[0] == pytest.approx(8, rel=0.1)
    alone = intdim.MOM(graph.n_neighbors).fit(X).dimension_
    assert intdim.compare(graph)["MOM"].dimension == pytest.approx(alone, rel=0.02)
    assert twonn(NeighborGraph.from_sparse(cells.obsp["distances"], cells)) == pytest.approx(TWONN)


def test_scanpy_under_the_cosine_metric(tmp_path):
    cells = neighbors(X, metric="cosine")
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    matrix = cells.obsp["distances"]
    expected = pytest.approx(intdim.TwoNN(metric="cosine").fit(X).dimension_, rel=0.01)
    assert twonn(NeighborGraph.from_sparse(matrix, kind="1-cos")) == expected
    assert intdim.TwoNN(key="distances").fit(cells).dimension_ == expected
    assert twonn(intdim.open_rows(path, "distances")) == expected
    assert "half the dimension" in estimate(matrix, metric="precomputed").notes[0]


@pytest.mark.parametrize("method", ["umap", "gauss"])
def test_scanpy_s_connectivities_are_refused(method):
    with pytest.raises(ValueError, match="similarity"):
        estimate(neighbors(X, method=method).obsp["connectivities"], metric="precomputed")


@pytest.mark.parametrize("version", [2, 3])
def test_10x_is_read_as_scanpy_reads_it(tmp_path, version):
    scanpy = pytest.importorskip("scanpy")
    write_10x(path := tmp_path / "a.h5", np.random.default_rng(0).poisson(1, (400, 9)), version)
    np.testing.assert_array_equal(intdim.open_rows(path), scanpy.read_10x_h5(path).X.toarray())
