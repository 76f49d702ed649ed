"""Each format gives the numbers that its own library wrote, in Python and on the command line."""

import gzip
import pickle
import struct
import sys

import h5py
import hdf5storage
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import zarr
from intdim import estimate, neighbor_graph, open_rows
from intdim._io.formats import FORMATS
from scipy import sparse
from scipy.io import mmwrite, savemat
from scipy.spatial.distance import pdist

from tests.helpers import assert_same_sample
from tests.io.reading import FRAME, LABELLED, VALUES, read, run_json


def write_hdf5(path, **settings):
    with h5py.File(path, "w", **settings) as file:
        file["run/data"], file["labels"] = VALUES.T if settings else VALUES, np.arange(12)


def write_mat_7_3(path):
    write_hdf5(path, userblock_size=512)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def write_h5ad(path):
    matrix = sparse.csc_array(VALUES)
    with h5py.File(path, "w") as file:
        for part in ("data", "indices", "indptr"):
            file[f"X/{part}"] = getattr(matrix, part)
        file["X"].attrs.update({"encoding-type": "csc_matrix", "shape": matrix.shape})
        file["obsm/X_pca"] = VALUES[:, :2]


WRITERS = {
    "plain.npy": lambda path: np.save(path, VALUES),
    "images.npy": lambda path: np.save(path, VALUES.reshape(12, 1, 3)),
    "records.npy": lambda path: np.save(path, np.rec.fromarrays(VALUES.T)),
    "labelled.npz": lambda path: np.savez(path, X=VALUES, y=np.array(["a", None] * 6)),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.coo_array(VALUES)),
    "frame.parquet": lambda path: LABELLED.set_axis(np.arange(12) ** 2).to_parquet(path),
    "vectors.parquet": lambda path: pd.DataFrame({"embedding": list(VALUES)}).to_parquet(path),
    "nested.h5": write_hdf5,
    "cells.h5ad": write_h5ad,
    "old.mat": lambda path: savemat(path, {"A": VALUES, "n": 12, "note": "text"}),
    "struct.mat": lambda path: savemat(path, {"run": {"A": VALUES, "note": "text"}}),
    "new.mat": write_mat_7_3,
    "real.mat": lambda path: hdf5storage.savemat(
        str(path), {"A": VALUES, "note": "text", "cell": [np.eye(3)]}, format="7.3"
    ),
    "tensors.safetensors": lambda path: safetensors.numpy.save_file(
        {"labels": np.arange(12), "hidden": VALUES}, path, {"model": "none"}
    ),
    "counts.mtx": lambda path: mmwrite(path, sparse.coo_array(VALUES)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_binary_formats(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    np.testing.assert_array_equal(sparse.csr_array(read(path).X).toarray(), VALUES)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(ValueError, match=name):
        read(path)


def test_an_array_is_chosen_by_name(tmp_path):
    np.savez(path := tmp_path / "two.npz", a=VALUES, b=2 * VALUES)
    with pytest.raises(ValueError, match=r"--array: a \(12, 3\), b \(12, 3\)"):
        read(path)
    np.testing.assert_array_equal(read(path, "--array", "b").X, 2 * VALUES)
    write_h5ad(path := tmp_path / "cells.h5ad")
    np.testing.assert_array_equal(read(path, "--array", "obsm/X_pca").X, VALUES[:, :2])


def test_embeddings_are_not_mixed_with_other_numbers(tmp_path):
    FRAME.assign(embedding=list(2 * VALUES)).to_parquet(path := tmp_path / "mixed.parquet")
    with pytest.raises(ValueError, match="--columns"):
        read(path)
    np.testing.assert_array_equal(read(path, "--columns", "embedding").X, 2 * VALUES)


def test_a_missing_value_in_parquet_is_named(tmp_path):
    FRAME.assign(x=FRAME.x.mask(FRAME.index == 4)).to_parquet(path := tmp_path / "gap.parquet")
    with pytest.raises(ValueError, match="row 5, column 'x'"):
        neighbor_graph(open_rows(path), 2)


@pytest.mark.parametrize("name", ["objects.npy", "objects.npz", "frame.pkl"])
def test_nothing_is_unpickled(tmp_path, name):
    write = {".npy": np.save, ".npz": np.savez, ".pkl": lambda path, X: pd.to_pickle(X, path)}
    write[(path := tmp_path / name).suffix](path, VALUES.astype(object))
    with pytest.raises(ValueError, match=r"allow_pickle|can run code"):
        read(path)


def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch):
    write_hdf5(tmp_path / "data.h5")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match="pip install h5py"):
        read(tmp_path / "data.h5")


@pytest.mark.parametrize("name", [None, "patient"])
def test_the_index_in_parquet_is_no_feature(tmp_path, name):
    frame = FRAME.set_axis(pd.Index(np.arange(12) % 6, name=name))
    frame.to_parquet(path := tmp_path / "indexed.parquet")
    np.testing.assert_array_equal(read(path).X, VALUES)


def test_a_stack_of_images_with_the_samples_last(tmp_path):
    savemat(path := tmp_path / "stack.mat", {"images": np.dstack([VALUES, 2 * VALUES])})
    np.testing.assert_array_equal(read(path, "--transpose").X[1], 2 * VALUES.ravel())


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith("npz")])
def test_sampling_reads_the_same_numbers(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    np.testing.assert_array_equal(read(path, "--queries", "10").X, VALUES)


@pytest.mark.parametrize("flags", [[], ["--queries", "10"]])
@pytest.mark.parametrize("name", ["run.h5", "run.zarr", "run.parquet"])
def test_labels_beside_the_data_are_never_taken_for_it(tmp_path, name, flags):
    path, key = tmp_path / name, "obsm/images"
    if path.suffix == ".parquet":
        FRAME.assign(**{key: list(2 * VALUES)}).to_parquet(path)
    else:
        root = h5py.File(path, "w") if path.suffix == ".h5" else zarr.open_group(path, mode="w")
        root[key], root["labels"] = 2 * VALUES.reshape(12, 3, 1), VALUES[:, :2]
        del root
    with pytest.raises(ValueError, match=f"--array.*{key}|{key}.*--columns"):
        read(path, *flags)
    np.testing.assert_array_equal(read(path, *flags, "--array", key).X, 2 * VALUES)


def test_shards_are_read_in_numeric_order_and_none_is_skipped(tmp_path):
    for number, row in enumerate(VALUES):
        np.save(tmp_path / f"part{number}.npy", row[None])
    np.testing.assert_array_equal(read(tmp_path).X, VALUES)
    (tmp_path / "more").mkdir()
    np.save(tmp_path / "more/part12.npy", VALUES)
    with pytest.raises(ValueError, match="more may hold rows too"):
        read(tmp_path)


@pytest.mark.parametrize("flags", [["--array", "x"], ["--skip-lines", "1"], ["--no-header"]])
@pytest.mark.parametrize("sampling", [[], ["--queries", "10"]])
def test_a_flag_that_cannot_apply_is_refused(tmp_path, flags, sampling):
    np.save(path := tmp_path / "plain.npy", VALUES)
    with pytest.raises(ValueError, match=flags[0].removeprefix("--no-")):
        read(path, *flags, *sampling)


def test_numbers_as_strings_in_parquet(tmp_path):
    frame = FRAME.astype({"x": str})
    frame.to_parquet(path := tmp_path / "strings.parquet")
    np.testing.assert_array_equal(read(path).X, VALUES)
    frame.loc[4, "x"] = "oops"
    frame.to_parquet(path)
    with pytest.raises(ValueError, match="row 5, column 'x': 'oops'"):
        read(path)


def test_a_series_beside_its_settings_must_be_named(tmp_path):
    savemat(path := tmp_path / "run.mat", {"voltage": VALUES[:, :1], "settings": VALUES[:1]})
    with pytest.raises(ValueError, match="several arrays"):
        read(path)


def test_sparse_counts_in_zarr_and_gzipped_matrix_market(tmp_path):
    matrix = sparse.csr_array(VALUES)
    root = zarr.open_group(store := tmp_path / "cells.zarr", mode="w")
    for part in ("data", "indices", "indptr"):
        root[f"X/{part}"] = getattr(matrix, part)
    root["obsm/X_pca"] = VALUES[:, :2]
    root["X"].attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
    root.attrs["encoding-type"] = "anndata"
    with gzip.open(zipped := tmp_path / "matrix.mtx.gz", "wb") as file:
        mmwrite(file, matrix)
    for path in (store, zipped):
        np.testing.assert_array_equal(read(path).stored.load().toarray(), VALUES)
    chosen = read(store, "--array", "obsm/X_pca", "--columns", "2").X
    np.testing.assert_array_equal(chosen, VALUES[:, [1]])


@pytest.mark.parametrize("name", WRITERS)
def test_python_reads_every_format_whole_and_in_blocks(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    rows = open_rows(path, exclude=["name"] * (name == "frame.parquet"))
    np.testing.assert_array_equal(rows, VALUES)
    for settings in ({}, {"n_queries": 10}):
        assert_same_sample(*(neighbor_graph(X, 3, **settings) for X in (rows, VALUES)))


def test_the_writers_cover_the_table_of_formats():
    covered = {FORMATS[name[name.index(".") :]] for name in WRITERS}
    assert covered | {FORMATS[".csv"], FORMATS[".zarr"]} == set(FORMATS.values())


@pytest.mark.parametrize("shape", [(1, 12, 3), (1, 1, 12, 3), (1, 12, 1, 3), (12, 1, 3)])
@pytest.mark.parametrize("name", ["a.npy", "a.h5", "a.safetensors"])
def test_a_batch_of_one_is_its_rows(tmp_path, name, shape):
    path, batch = tmp_path / name, VALUES.reshape(shape)
    if path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["a"] = batch
    elif path.suffix == ".npy":
        np.save(path, batch)
    else:
        safetensors.numpy.save_file({"a": batch}, path)
    np.testing.assert_array_equal(read(path).X, VALUES)
    np.testing.assert_array_equal(read(path, "--columns", "2-3").X, VALUES[:, 1:])


def test_bfloat16_in_safetensors(tmp_path):
    values = np.float32([[1, -2.5], [2**100, 0.15625], [0, 3]])
    header = b'{"a":{"dtype":"BF16","shape":[3,2],"data_offsets":[0,12]}}'
    halves = b"".join(struct.pack("<f", value)[2:] for value in values.flat)
    (path := tmp_path / "a.safetensors").write_bytes(
        struct.pack("<Q", len(header)) + header + halves
    )
    np.testing.assert_array_equal(open_rows(path), values)


def test_condensed_distances_in_a_file(tmp_path, base, capsys):
    np.save(path := tmp_path / "pairs.npy", pdist(base))
    assert run_json(capsys, "estimate", path, "--metric", "precomputed")["dimension"] == 5
    assert estimate(open_rows(path), metric="precomputed").dimension == 5


@pytest.mark.parametrize("kind", ["soft", "external"])
def test_data_behind_a_link_is_never_passed_over(tmp_path, kind):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["data"] = VALUES
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/")
        file["loop"] = h5py.SoftLink("/")
        soft, external = h5py.SoftLink("/elsewhere/data"), h5py.ExternalLink("other.h5", "data")
        file["X"] = soft if kind == "soft" else external
    np.testing.assert_array_equal(read(path).X, VALUES)
    with h5py.File(path, "a") as file:
        file["umap"] = VALUES[:, :2]
    with pytest.raises(ValueError, match=r"several arrays.*X \(12, 3\)"):
        read(path)
    np.testing.assert_array_equal(read(path, "--array", "X").X, VALUES)
    (tmp_path / "other.h5").unlink()
    with pytest.raises(ValueError, match="leads nowhere"):
        read(path)


def test_a_sparse_matrix_in_mat_7_3(tmp_path):
    """hdf5storage writes none, so this follows the layout of MATLAB's own files."""
    hdf5storage.savemat(str(path := tmp_path / "a.mat"), {"note": "some text"}, format="7.3")
    matrix = sparse.csc_array(VALUES * (VALUES > 0))
    with h5py.File(path, "a") as file:
        file["X/data"] = matrix.data
        file["X/ir"], file["X/jc"] = np.uint64(matrix.indices), np.uint64(matrix.indptr)
        file["X"].attrs.update({"MATLAB_class": np.bytes_("double"), "MATLAB_sparse": 12})
    np.testing.assert_array_equal(read(path).X, matrix.toarray())
    hdf5storage.savemat(str(path), {"umap": VALUES[:, :2]}, format="7.3", truncate_existing=False)
    with pytest.raises(ValueError, match=r"several arrays.*X \(12, 3\), umap \(12, 2\)"):
        read(path)


def test_strings_beside_the_data_in_mat(tmp_path):
    """SciPy writes no `string`, so this appends the opaque objects that MATLAB does."""

    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    def array(kind, *parts):
        return element(14, element(6, struct.pack("<II", kind, 0)) + b"".join(parts))

    shape, words = (
        element(5, struct.pack("<ii", 6, 1)),
        struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1),
    )
    handle = array(13, shape, element(1, b""), element(6, words))
    savemat(path := tmp_path / "a.mat", {"A": VALUES})
    with path.open("ab") as file:
        for name in (b"title", b"author"):
            file.write(
                array(17, *(element(1, text) for text in (name, b"MCOS", b"string")), handle)
            )
    np.testing.assert_array_equal(read(path).X, VALUES)


@pytest.mark.parametrize("name", ["store.zarr", "store.zr", "store"])
def test_a_zarr_store_of_any_name_and_a_path_inside_it(tmp_path, name):
    root = zarr.open_group(str(path := tmp_path / name), mode="w")
    root["run/a"], root["run/b"] = VALUES, 2 * VALUES
    np.testing.assert_array_equal(open_rows(path, "run/a"), VALUES)
    np.testing.assert_array_equal(open_rows(path / "run", "a"), VALUES)
    np.testing.assert_array_equal(open_rows(path / "run/b"), 2 * VALUES)
    root["other/c"] = 3 * VALUES
    np.testing.assert_array_equal(open_rows(path / "other"), 3 * VALUES)


@pytest.mark.parametrize("flags", [[], ["--queries", "50"]])
@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.parquet", "a.csv"])
def test_missing_cells_are_counted_or_dropped_in_any_format(tmp_path, base, capsys, name, flags):
    holes, path = base.copy(), tmp_path / name
    holes[[7, 300], 2] = holes[300, 5] = np.nan
    frame = pd.DataFrame(holes).add_prefix("x")
    {
        ".npy": lambda: np.save(path, holes),
        ".npz": lambda: sparse.save_npz(path, sparse.csr_array(holes)),
        ".parquet": lambda: frame.to_parquet(path),
        ".csv": lambda: frame.to_csv(path),
    }[path.suffix]()
    with pytest.raises(ValueError, match=r"row [78]\b.*3 cells in 2 rows are missing: --drop"):
        estimate(open_rows(path, exclude=[0] * (name == "a.csv")), n_queries=50 if flags else None)
    result = run_json(capsys, "estimate", path, "--drop-missing", *flags)
    assert (result["dimension"], result["n_points"]) == (5, 398)
    assert result["input"]["n_dropped_rows"] == 2


@pytest.mark.parametrize("dtype", [h5py.vlen_dtype(float), np.dtype((float, 3)), np.dtype(complex)])
def test_a_matrix_that_cannot_be_read_is_not_passed_over(tmp_path, dtype):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["umap"] = VALUES[:, :2]
        rows = file.create_dataset("rows", (12, 3) if dtype.kind == "c" else 12, dtype)
        for index, row in enumerate(VALUES):
            rows[index] = row.astype(complex) if dtype.kind == "c" else row
    with pytest.raises(ValueError, match=r"several arrays.*rows \(12, 3\)"):
        open_rows(path)


def test_a_column_that_is_all_missing_is_not_answered_by_dropping_rows(tmp_path):
    FRAME.assign(z=np.nan).to_parquet(path := tmp_path / "a.parquet")
    for drop_missing in (False, True):
        with pytest.raises(ValueError, match=r"every row.*--exclude"):
            neighbor_graph(open_rows(path, drop_missing=drop_missing), 2)


@pytest.mark.parametrize("name", [*WRITERS, "table.csv"])
def test_opened_rows_can_be_sent_to_a_worker(tmp_path, name):
    WRITERS.get(name, FRAME.to_csv)(path := tmp_path / name)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(read(path).stored)), VALUES)


def test_a_lone_series_is_read_whatever_its_name(tmp_path):
    days = pd.date_range("2024-01-01", periods=12)
    frame = pd.DataFrame({"day": days, "target": VALUES[:, 0], "index": range(12)})
    frame.to_parquet(path := tmp_path / "a.parquet")
    np.testing.assert_array_equal(read(path).X, VALUES[:, :1])
