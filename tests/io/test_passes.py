"""A sampled estimate reads a file at most three times, and decodes it once."""

import shutil
import threading

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from intdim import estimate, neighbor_graph, open_rows
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN
from intdim._io import matrices
from intdim._io.matrices import ArrayMatrix
from intdim._io.source import Source
from intdim._io.stored import Shard, StoredRows
from intdim.datasets import make
from scipy import sparse

from tests.helpers import assert_same_sample
from tests.io.reading import run_json

N = 6000


class Counted:
    """An array on disk that counts the rows that are read in runs, and the longest list of rows."""

    def __init__(self, values, chunks=None):
        self.values, self.chunks, self.n_in_runs, self.longest_list = values, chunks, 0, 0
        self.shape, self.dtype = values.shape, values.dtype

    def __getitem__(self, index):
        rows = self.values[index]
        if isinstance(index[0], slice):
            self.n_in_runs += len(rows)
        else:
            self.longest_list = max(self.longest_list, len(rows))
        return rows


def awkward(has_near_duplicates, has_units):
    X = make("gaussian", N, dimension=5, n_features=12).X.copy()
    if has_near_duplicates:
        X[:900] = X[-900:] + np.random.default_rng(0).normal(0, 1e-3, (900, 12))
    return X * np.logspace(0, 6 * has_units, 12)


@pytest.mark.parametrize("has_units", [False, True])
@pytest.mark.parametrize("has_near_duplicates", [False, True])
def test_passes_over_an_array(has_near_duplicates, has_units):
    X = awkward(has_near_duplicates, has_units)
    expected = estimate(X, n_queries=500)
    assert bool(expected.n_near_duplicates) == has_near_duplicates
    assert any("different units" in note for note in expected.notes) == has_units
    plain, chunked = Counted(X), Counted(X, chunks=(100, 12))
    for stored in (plain, chunked):
        assert estimate(stored, n_queries=500).to_dict() == expected.to_dict()
    assert plain.n_in_runs <= 3 * N
    assert 0 < plain.longest_list <= 500
    assert (chunked.n_in_runs, chunked.longest_list) == (N, 0)


@pytest.mark.parametrize("flags", [[], ["--drop-missing"]])
def test_passes_over_parquet(tmp_path, monkeypatch, capsys, flags):
    pq.write_table(pa.table({"v": list(awkward(True, True))}), path := tmp_path / "a.parquet")
    decoded, iter_batches = [], pq.ParquetFile.iter_batches

    def counting(*arguments, **settings):
        for batch in iter_batches(*arguments, **settings):
            decoded.append(len(batch))
            yield batch

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", counting)
    assert run_json(capsys, "estimate", path, "--queries", 500, *flags)["dimension"] == 5
    assert N <= sum(decoded) < (2 + len(flags)) * N


@pytest.mark.parametrize("has_room", [True, False])
def test_sparse_and_dense_shards_with_and_without_room_for_a_copy(
    tmp_path, tied_rows, monkeypatch, has_room
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    if not has_room:
        usage = shutil.disk_usage(tmp_path)._replace(free=20_000)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    for number, part in enumerate(np.split(tied_rows, [1000, 1001])):
        with h5py.File(tmp_path / f"{number}.h5", "w") as file:
            file.create_dataset("dense", data=part, compression="gzip")
            matrix = sparse.csr_array(part)
            for name in ("data", "indices", "indptr"):
                file[f"sparse/{name}"] = getattr(matrix, name)
            file["sparse"].attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
    expected = neighbor_graph(tied_rows, n_queries=200)
    for key in ("dense", "sparse"):
        assert_same_sample(neighbor_graph(open_rows(tmp_path, key), n_queries=200), expected)
    assert len(list(tmp_path.iterdir())) == 3


def test_the_next_block_is_read_while_one_is_searched(monkeypatch):
    monkeypatch.setattr(matrices, "_BLOCK_ROWS", N // 2)
    is_read = threading.Event()

    class Watched(Counted):
        def __getitem__(self, index):
            if isinstance(index[0], slice) and index[0].start:
                is_read.set()
            return super().__getitem__(index)

    source = Source.of(
        StoredRows([Shard("rows", ArrayMatrix.of(Watched(make("M7", N).X)))]), EUCLIDEAN
    )
    blocks = source.blocks(Context(2), is_last=True)
    assert next(blocks)[0] == 0
    assert is_read.wait(timeout=30)
    assert [first for first, _ in blocks] == [N // 2]
