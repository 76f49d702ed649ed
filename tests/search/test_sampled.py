"""Sampled queries: in memory, from disk and on a cluster."""

import json
import os
import pickle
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
from intdim import MLE, FastDANCo, estimate, neighbor_graph, open_rows
from intdim._io import source
from intdim.cli import main
from intdim.datasets import make
from scipy import sparse
from scipy.spatial.distance import cdist


@pytest.fixture(scope="module")
def X():
    """Tied distances, and copies that lie far apart in the file."""
    rows = np.round(3 * make("gaussian", 3000, dimension=4, n_features=6).X).astype(np.float32)
    return np.vstack([rows, rows[:500]])


def sample(X, **settings):
    return neighbor_graph(X, 11, n_queries=200, **settings)


def assert_same(graph, expected):
    for name in ("rows", "indices", "distances", "n_points", "n_duplicates"):
        np.testing.assert_array_equal(getattr(graph, name), getattr(expected, name))


def assert_part_of(graph, whole):
    points = np.searchsorted(whole.rows, graph.rows[: graph.n_queries])
    np.testing.assert_array_equal(whole.rows[points], graph.rows[: graph.n_queries])
    np.testing.assert_array_equal(graph.rows[graph.indices], whole.rows[whole.indices[points]])
    np.testing.assert_array_equal(graph.distances, whole.distances[points])


@pytest.mark.parametrize(
    "settings", [{}, {"theiler": 40}, {"metric": "manhattan"}, {"period": 7.0}], ids=str
)
def test_each_list_is_that_of_the_whole_graph(X, settings, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK_ROWS", 333)
    assert_part_of(sample(X, **settings), neighbor_graph(X, 11, **settings))


def test_lists_match_a_naive_search(base):
    graph = sample(sparse.coo_array(base), metric="cosine")
    unit = base / np.linalg.norm(base, axis=1, keepdims=True)
    nearest = np.argsort(cdist(unit[graph.rows[: graph.n_queries]], unit))[:, 1:12]
    np.testing.assert_array_equal(graph.rows[graph.indices], nearest)
    np.testing.assert_allclose(graph.points.toarray(), unit[graph.rows])


def test_a_million_copies_crowd_out_nothing():
    rows = make("M7", 20_000).X
    graph = neighbor_graph(np.vstack([np.tile(rows[0], (10**6, 1)), rows]), 11, n_queries=300)
    expected = neighbor_graph(rows, 11).distances[
        np.maximum(graph.rows[: graph.n_queries] - 10**6, 0)
    ]
    np.testing.assert_array_equal(graph.distances, expected)
    assert graph.n_queries > 100
    assert graph.n_points == pytest.approx(20_000, rel=0.2)


def test_rounded_copies_collapse_in_each_list(base):
    jitter = 1 + 5e-8 * np.random.default_rng(0).uniform(-1, 1, (5, *base.shape))
    graph = neighbor_graph((base * jitter).reshape(-1, 30), 11, n_queries=2000)
    assert graph.n_duplicates == 1600
    expected = neighbor_graph(base, 11).distances[graph.rows[:400]]
    np.testing.assert_allclose(graph.distances, expected, rtol=1e-5)


def test_rows_with_many_copies_weigh_no_more():
    flat = make("ball", 20_000, dimension=2, n_features=8).X + 5
    deep = make("ball", 20_000, dimension=8).X
    X = np.vstack([np.repeat(flat, 9, axis=0), deep])
    result = MLE(n_queries=2000).fit(X)
    assert result.dimension_ == pytest.approx(MLE().fit(X).dimension_, rel=0.05)
    assert result.n_duplicates_ == pytest.approx(160_000, rel=0.03)


def test_calibration_uses_all_rows():
    X = make("ball", 30_000, dimension=20).X
    assert FastDANCo(n_queries=500, max_dimension=50).fit(X).dimension_ == pytest.approx(20, abs=1)


def test_a_pickled_graph_leaves_the_data_behind():
    X = make("M6", 50_000).X
    graph = sample(X)
    stored = pickle.dumps(graph)
    assert len(stored) < X.nbytes / 10
    assert FastDANCo().fit(pickle.loads(stored)).statistics_ == FastDANCo().fit(graph).statistics_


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
def test_shards_on_disk_give_the_graph_in_memory(X, tmp_path, suffix, monkeypatch):
    expected = sample(X)
    monkeypatch.setattr(source, "_BLOCK_ROWS", 512)
    for i, part in enumerate(np.split(X, [1200, 1201])):
        write(tmp_path / f"part{i}{suffix}", part)
    assert_same(sample(open_rows(tmp_path)), expected)
    assert_same(neighbor_graph(open_rows(tmp_path)), neighbor_graph(X))


def test_open_arrays_go_in_as_they_are(X, tmp_path):
    with h5py.File(write(tmp_path / "x.h5", X)) as file:
        assert_same(sample(file["group/vectors"]), sample(X))
    assert_same(sample(zarr.open(write(tmp_path / "x.zarr", X), mode="r")), sample(X))
    assert_same(sample(np.load(write(tmp_path / "x.npy", X), mmap_mode="r")), sample(X))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("n_queries", [10, 3500])
def test_a_nan_names_its_file_and_row(X, tmp_path, suffix, n_queries, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK_ROWS", 512)
    damaged = X.copy()
    damaged[2777, 3] = np.nan
    paths = [write(tmp_path / f"a{suffix}", X), write(tmp_path / f"b{suffix}", damaged)]
    with pytest.raises(ValueError, match=rf"b\{suffix}: .*NaN at row 2777, column 3"):
        neighbor_graph(open_rows(paths), n_queries=n_queries)


@pytest.mark.parametrize(
    ("suffix", "message"), [(".npy", "after 1747 of 3500 rows"), (".h5", ""), (".parquet", "")]
)
def test_a_truncated_file_is_named(X, tmp_path, suffix, message):
    path = write(tmp_path / f"cut{suffix}", X)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(ValueError, match=rf"cut\{suffix}: .*{message}"):
        sample(open_rows(path))


def test_rows_of_another_width_are_named(X, tmp_path):
    paths = [write(tmp_path / "a.npy", X), write(tmp_path / "b.npy", X[:, :5])]
    with pytest.raises(ValueError, match=r"b\.npy: row 0 has 5 features.* 6 of .*a\.npy"):
        open_rows(paths)
    ragged = [*X[:900], X[900, :2], *X[901:]]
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
def test_any_chunking_gives_the_graph_in_memory(X, cluster, chunks):
    assert_same(sample(da.from_array(X, chunks)), sample(X))


def test_a_nan_on_the_cluster_names_its_row(X, cluster):
    damaged = X.copy()
    damaged[2777, 3] = np.nan
    with pytest.raises(ValueError, match="NaN at row 2777, column 3"):
        neighbor_graph(da.from_array(damaged, (500, 6)), n_queries=10)


def test_a_worker_may_die_during_the_search(X, cluster, tmp_path):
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
    array = da.from_array(X, (250, 6)).map_blocks(die_at_the_second_reading, meta=X[:0])
    assert_same(sample(array), sample(X))
    assert before - set(cluster.run(os.getpid).values())


def test_estimate_is_the_same_wherever_the_rows_lie(cluster, tmp_path):
    X = make("M6", 20_000).X
    places = [X, open_rows(write(tmp_path / "x.parquet", X)), da.from_array(X, (3333, 36))]
    first, *others = (estimate(rows, n_queries=500) for rows in places)
    assert (first.dimension, first.n_queries) == (6, 500)
    assert first.interval[0] < 6 < first.interval[1]
    for other in others:
        np.testing.assert_equal(vars(other), vars(first))


def test_thinned_ranks_give_the_curve_of_all_rows():
    X = make("gaussian", 40_000, dimension=4).X
    whole, sampled = estimate(X).curve, estimate(X, n_queries=2000).curve
    expected = np.interp(
        np.log(sampled.n_neighbors), np.log(whole.n_neighbors), np.log(whole.radius)
    )
    np.testing.assert_allclose(sampled.radius, np.exp(expected), rtol=0.08)


def test_estimate_samples_by_itself_and_says_so():
    result = estimate(make("M7", 600_000).X)
    assert (result.dimension, result.n_points + result.n_outliers, result.notes) == (2, 600_000, ())
    assert f"sampled: {result.n_queries} queries" in repr(result)
    assert result.n_queries == 2000


def test_a_sample_shows_parts_of_different_dimension():
    parts = [make("ball", 20_000, dimension=d, n_features=9).X + d for d in (2, 8)]
    assert "Parts of the data differ" in estimate(np.vstack(parts), n_queries=1000).notes[0]


def test_the_command_line_reads_a_folder_in_blocks(X, tmp_path, capsys):
    for i, part in enumerate(np.split(X, 2)):
        write(tmp_path / f"part{i}.parquet", part)
    assert main(["estimate", str(tmp_path), "--queries", "300", "--json"]) == 0
    expected = estimate(X, n_queries=300)
    assert json.loads(capsys.readouterr().out)["interval"] == list(expected.interval)


def test_queries_are_drawn_again_when_copies_take_them_all(base):
    graph = neighbor_graph(np.vstack([base, np.zeros((200_000, 30))]), 11, n_queries=20)
    assert graph.n_queries >= 10
    assert 200 < graph.n_points < 800
