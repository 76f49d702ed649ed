"""Rows on disk and on a cluster give the graph of the same rows in memory."""

import json
import os
import subprocess
import sys

import dask.array as da
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr
from distributed import Client, LocalCluster
from intdim import estimate, neighbor_graph, open_rows
from intdim._io import matrices
from intdim.cli import main
from intdim.datasets import make

from tests.helpers import (
    assert_same_sample,
    sample,
)


def write(path, X):
    if path.suffix == ".npy":
        np.save(path, X)
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["labels"] = np.arange(len(X))
            file.create_dataset("group/vectors", data=X, chunks=(min(100, len(X)), X.shape[1]))
    elif path.suffix == ".zarr":
        zarr.open_array(path, mode="w", shape=X.shape, dtype=X.dtype, chunks=(300, 4))[:] = X
    else:
        pq.write_table(pa.table({"id": np.arange(len(X)), "v": list(X)}), path, row_group_size=450)
    return path


SUFFIXES = [".npy", ".h5", ".zarr", ".parquet"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_shards_on_disk_give_the_graph_in_memory(tied_rows, tmp_path, suffix, monkeypatch):
    expected = sample(tied_rows)
    monkeypatch.setattr(matrices, "_BLOCK_ROWS", 512)
    for i, part in enumerate(np.split(tied_rows, [1200, 1201])):
        write(tmp_path / f"part{i}{suffix}", part)
    assert_same_sample(sample(open_rows(tmp_path)), expected)
    assert_same_sample(neighbor_graph(open_rows(tmp_path)), neighbor_graph(tied_rows))


def test_open_arrays_go_in_as_they_are(tied_rows, tmp_path):
    with h5py.File(write(tmp_path / "x.h5", tied_rows)) as file:
        assert_same_sample(sample(file["group/vectors"]), sample(tied_rows))
    assert_same_sample(
        sample(zarr.open(write(tmp_path / "x.zarr", tied_rows), mode="r")), sample(tied_rows)
    )
    assert_same_sample(
        sample(np.load(write(tmp_path / "x.npy", tied_rows), mmap_mode="r")), sample(tied_rows)
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("n_queries", [10, 3500])
def test_a_nan_names_its_file_and_row(tied_rows, tmp_path, suffix, n_queries, monkeypatch):
    monkeypatch.setattr(matrices, "_BLOCK_ROWS", 512)
    damaged = tied_rows.copy()
    damaged[2777, 3] = np.nan
    paths = [write(tmp_path / f"a{suffix}", tied_rows), write(tmp_path / f"b{suffix}", damaged)]
    with pytest.raises(ValueError, match=rf"b\{suffix}: .*NaN at row 2777, column 3"):
        neighbor_graph(open_rows(paths), n_queries=n_queries)


@pytest.mark.parametrize(
    ("suffix", "message"), [(".npy", "after 1747 of 3500 rows"), (".h5", ""), (".parquet", "")]
)
def test_a_truncated_file_is_named(tied_rows, tmp_path, suffix, message):
    path = write(tmp_path / f"cut{suffix}", tied_rows)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(ValueError, match=rf"cut\{suffix}: .*{message}"):
        sample(open_rows(path))


def test_rows_of_another_width_are_named(tied_rows, tmp_path):
    paths = [write(tmp_path / "a.npy", tied_rows), write(tmp_path / "b.npy", tied_rows[:, :5])]
    with pytest.raises(ValueError, match=r"b\.npy: row 0 has 5 features.* 6 of .*a\.npy"):
        open_rows(paths)
    ragged = [*tied_rows[:900], tied_rows[900, :2], *tied_rows[901:]]
    pq.write_table(pa.table({"v": ragged}), tmp_path / "ragged.parquet")
    with pytest.raises(ValueError, match=r"ragged\.parquet: row 900 has 2 values"):
        sample(open_rows(tmp_path / "ragged.parquet"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on allocated memory")
def test_a_file_three_times_the_allowed_memory(tmp_path):
    cap, width = 400 * 2**20, 256
    path = tmp_path / "large.npy"
    rows = np.lib.format.open_memmap(path, "w+", np.float32, (3 * cap // (4 * width), width))
    rng = np.random.default_rng(0)
    axes = rng.normal(size=(5, width)).astype(np.float32)
    for start in range(0, len(rows), 10**5):
        block = rows[start : start + 10**5]
        block[:] = rng.random((len(block), 5), dtype=np.float32) @ axes
    code = f"""if True:
        import resource
        resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap}))
        import intdim
        rows = intdim.open_rows({str(path)!r})
        print(intdim.FastDANCo(n_queries=300, n_jobs=2).fit(rows).dimension_)
    """
    # OpenBLAS reserves buffers for each core when it loads.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    try:
        assert float(subprocess.check_output([sys.executable, "-c", code], env=environment)) == 5
    finally:
        path.unlink()


@pytest.fixture(scope="module")
def cluster():
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, processes=True, **settings) as local, Client(local) as client:
        yield client


@pytest.mark.parametrize("chunks", [(3500, 6), (170, 2), ((1, 0, 2999, 500), 6)], ids=str)
def test_any_chunking_gives_the_graph_in_memory(tied_rows, cluster, chunks):
    assert_same_sample(sample(da.from_array(tied_rows, chunks)), sample(tied_rows))


def test_a_nan_on_the_cluster_names_its_row(tied_rows, cluster):
    damaged = tied_rows.copy()
    damaged[2777, 3] = np.nan
    with pytest.raises(ValueError, match="NaN at row 2777, column 3"):
        neighbor_graph(da.from_array(damaged, (500, 6)), n_queries=10)


def test_a_worker_may_die_during_the_search(tied_rows, cluster, tmp_path):
    def die_at_the_second_reading(block, block_id):
        # The first reading fetches the queries, and the second is the search.
        if block_id[0] == 5:
            with (tmp_path / "readings").open("a") as readings:
                readings.write("x")
                is_second = readings.tell() == 2
            if is_second:
                os._exit(1)
        return block

    before = set(cluster.run(os.getpid).values())
    array = da.from_array(tied_rows, (250, 6)).map_blocks(
        die_at_the_second_reading, meta=tied_rows[:0]
    )
    assert_same_sample(sample(array), sample(tied_rows))
    assert before - set(cluster.run(os.getpid).values())


def test_estimate_is_the_same_wherever_the_rows_lie(cluster, tmp_path):
    X = make("M6", 20_000).X
    sources = [X, open_rows(write(tmp_path / "x.parquet", X)), da.from_array(X, (3333, 36))]
    first, *others = (estimate(rows, n_queries=500) for rows in sources)
    assert (first.dimension, first.n_queries) == (6, 500)
    assert first.interval[0] < 6 < first.interval[1]
    for other in others:
        np.testing.assert_equal(vars(other), vars(first))


def test_the_command_line_reads_a_folder_in_blocks(tied_rows, tmp_path, capsys):
    for i, part in enumerate(np.split(tied_rows, 2)):
        write(tmp_path / f"part{i}.parquet", part)
    assert main(["estimate", str(tmp_path), "--queries", "300", "--json"]) == 0
    expected = estimate(tied_rows, n_queries=300)
    assert json.loads(capsys.readouterr().out)["interval"] == list(expected.interval)
