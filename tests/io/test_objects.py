"""Containers from other libraries are read right, or refused at once with what to pass."""

import collections
import pathlib

import anndata
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from intdim import MLE, NeighborGraph, compare, estimate, local_dimension, neighbor_graph
from intdim._search import backends
from scipy import sparse

from tests.helpers import assert_same_sample

ROWS = np.random.default_rng(0).random((40, 3))


class Loader:
    """Like a DataLoader or a data set, it would take long to walk through."""

    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        raise AssertionError("it was read")

    def __iter__(self):
        raise AssertionError("it was read")


@pytest.mark.parametrize(
    "function", [estimate, compare, local_dimension, neighbor_graph, MLE().fit]
)
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: {"a": ROWS}, "a dict, .*one of its values"),
        (lambda: (row for row in ROWS), r"a generator, .*np\.vstack"),
        (Loader, r"a Loader, .*np\.vstack"),
        (lambda: None, "a NoneType, .*an array"),
        (lambda: [{"a": 1.0}] * 30, "a list of dict, "),
        (lambda: [pathlib.Path("a.npy")], r"a list of \w*Path, .*open_rows"),
        (lambda: [anndata.AnnData(ROWS)], "a list of AnnData, .*concat"),
        (lambda: list(sparse.csr_matrix(ROWS)), "a list of csr_matrix, .*vstack"),
        (lambda: dd.from_pandas(pd.DataFrame(ROWS), 2), "a DataFrame, .*to_dask_array"),
        (lambda: pl.DataFrame(ROWS).lazy(), "a LazyFrame, .*collect"),
        (lambda: xr.Dataset({"a": (("i", "j"), ROWS)}), "a Dataset, .*one of its values"),
    ],
)
def test_what_cannot_be_read_is_named_in_one_line(function, make, message):
    with pytest.raises(TypeError, match=f"^X is {message}") as caught:
        function(make())
    assert "\n" not in str(caught.value)


def test_a_graph_is_no_x_for_another_graph(base):
    graph = neighbor_graph(base)
    with pytest.raises(TypeError, match="X is a NeighborGraph"):
        NeighborGraph.from_arrays(graph.indices, X=graph)


CONTAINERS = {
    "xarray": xr.DataArray,
    "xarray on Dask": lambda X: xr.DataArray(X).chunk(150),
    "images in xarray": lambda X: xr.DataArray(X.reshape(-1, 5, 6)),
    "Dask tiled in three axes": lambda X: da.from_array(X.reshape(-1, 5, 6), (70, 2, 4)),
    "sparse chunks": lambda X: da.from_array(X, (70, 30)).map_blocks(sparse.csr_matrix),
    "unknown chunks": lambda X: (lazy := da.from_array(X, (70, 7)))[lazy[:, 0] < np.inf],
    "a Dask frame's array": lambda X: dd.from_pandas(pd.DataFrame(X), 3).to_dask_array(),
    "nothing masked": lambda X: da.ma.masked_greater(da.from_array(X, 70), np.inf),
    "deque": collections.deque,
    "memoryview": memoryview,
}


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("settings", [{}, {"n_queries": 50}])
def test_containers_give_the_graph_of_their_rows(base, name, settings):
    plain = sparse.csr_array(base) if name == "sparse chunks" else base
    found, expected = (neighbor_graph(X, **settings) for X in (CONTAINERS[name](base), plain))
    assert_same_sample(found, expected)


@pytest.mark.parametrize("name", list(CONTAINERS)[:8])
def test_large_containers_are_sampled(name, monkeypatch):
    monkeypatch.setattr(backends, "_MOST_ROWS", 2500)
    rng = np.random.default_rng(0)
    result = estimate(CONTAINERS[name](rng.random((2600, 3)) @ rng.normal(size=(3, 30))))
    assert (result.dimension, result.n_queries) == (3, 2000)


def test_unknown_chunks_stay_unknown(base):
    neighbor_graph(lazy := CONTAINERS["unknown chunks"](base))
    assert np.isnan(lazy.shape[0])


@pytest.mark.parametrize("settings", [{}, {"n_queries": 50}])
@pytest.mark.parametrize("wrap", [lambda X: X, list, lambda X: da.from_array(X, 70, asarray=False)])
def test_masked_cells_are_missing_in_any_container(base, wrap, settings):
    masked = np.ma.array(base, mask=False)
    masked[123, 4] = masked[123, 9] = masked[300, 0] = np.ma.masked
    with pytest.raises(ValueError, match=r"NaN at row (123|300), .*3 cells in 2 rows are missing$"):
        neighbor_graph(wrap(masked), **settings)


def test_a_batch_of_one_is_named(base):
    with pytest.raises(ValueError, match=r"batch of one: pass X\[0\]"):
        estimate(base[None])
