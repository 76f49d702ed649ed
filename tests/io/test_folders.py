"""A folder stands for all the rows in it, or gets an error."""

import subprocess
import sys

import anndata
import h5py
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from intdim import DataWarning, estimate, open_rows

from tests.io.reading import FRAME, VALUES, read, run_json


@pytest.mark.parametrize("shape", [(3,), (1, 3), (3, 1), (1, 1, 3)])
def test_a_vector_in_each_file_is_a_row(tmp_path, shape):
    for number, row in enumerate(VALUES):
        np.save(tmp_path / f"{number}.npy", row.reshape(shape))
    np.testing.assert_array_equal(open_rows(tmp_path), VALUES)
    np.save(tmp_path / "12.npy", np.ones(4))
    with pytest.raises(ValueError, match=r"12\.npy"):
        open_rows(tmp_path)


def test_batches_of_one_that_differ_in_length_are_joined(tmp_path):
    for number, part in enumerate(np.split(VALUES, [3, 8])):
        np.save(tmp_path / f"{number}.npy", part[None])
    np.testing.assert_array_equal(open_rows(tmp_path), VALUES)


def test_every_format_in_a_folder_is_read(tmp_path):
    first, second, third, fourth = np.split(VALUES, 4)
    np.save(tmp_path / "a.npy", first)
    pd.DataFrame(second, columns=list("xyz")).to_parquet(tmp_path / "b.parquet")
    anndata.AnnData(third).write_h5ad(tmp_path / "c.h5ad")
    with h5py.File(tmp_path / "d.hdf", "w") as file:
        file["rows"] = fourth
    for name in ("README.md", "_SUCCESS", ".a.npy.crc", "meta.json"):
        (tmp_path / name).write_text("nothing")
    np.testing.assert_array_equal(open_rows(tmp_path), VALUES)
    np.savetxt(tmp_path / "e.txt", VALUES)
    with pytest.warns(DataWarning, match=r"e\.txt \(another kind of file\)"):
        open_rows(tmp_path)
    FRAME.to_csv(tmp_path / "f.csv")
    with pytest.raises(ValueError, match=r"several formats .*\.csv"):
        open_rows(tmp_path)


def test_tables_are_joined_by_the_names_of_their_columns(tmp_path):
    FRAME[:5].to_csv(tmp_path / "a.txt", index=False)
    FRAME[5:].iloc[:, ::-1].to_csv(tmp_path / "b.txt", index=False)
    np.testing.assert_array_equal(open_rows(tmp_path, columns=list(FRAME)), VALUES)
    FRAME[:2].rename(columns={"x": "w"}).to_csv(tmp_path / "c.txt", index=False)
    with pytest.raises(ValueError, match=r"c\.txt: its columns differ .* only one has x"):
        open_rows(tmp_path)


@pytest.mark.parametrize("writer", ["pyarrow", "polars"])
@pytest.mark.parametrize("has_vectors", [False, True])
def test_a_partition_key_is_no_feature(tmp_path, writer, has_vectors):
    """polars also writes the key into each file."""
    columns = {"v": VALUES.tolist()} if has_vectors else FRAME.to_dict("list")
    table = pa.table({"year": np.repeat([9, 10], 6), "site": [3, 3, 3, 7, 7, 7] * 2, **columns})
    if writer == "polars":
        pl.from_arrow(table).write_parquet(tmp_path / "data", partition_by=["year", "site"])
    else:
        settings = {"partitioning": ["year", "site"], "partitioning_flavor": "hive"}
        ds.write_dataset(table, tmp_path / "data", format="parquet", **settings)
    np.testing.assert_array_equal(open_rows(tmp_path / "data"), VALUES)


def test_parts_as_spark_writes_them(tmp_path, base, capsys):
    frame = pd.DataFrame(base).add_prefix("x").assign(label=np.arange(400) % 3, user_id=range(400))
    for number, part in enumerate([frame[:0], frame[:1], frame[1:]]):
        part.to_parquet(tmp_path / f"part-{number:05}-c000.snappy.parquet", index=False)
    (tmp_path / "_SUCCESS").touch()
    for flags in ([], ["--queries", 100]):
        result = run_json(capsys, "estimate", tmp_path, *flags)
        assert result["dimension"] == 5
        assert result["input"]["left_out"] == {"label": "labels", "user_id": "identifiers"}


def test_splits_are_joined_with_a_word(tmp_path, capsys, base):
    (folder := tmp_path / "data").mkdir()
    (tmp_path / "README.md").touch()
    for split, rows in {"test": base[:100], "train": base[100:]}.items():
        table = pa.table({"tags": [["a"]] * len(rows), "embedding": list(rows)})
        pq.write_table(table, folder / f"{split}-00000-of-00001.parquet")
    with pytest.warns(DataWarning, match="splits test, train"):
        np.testing.assert_array_equal(open_rows(tmp_path), base)
    assert run_json(capsys, "estimate", folder)["input"]["splits"] == ["test", "train"]
    assert estimate(open_rows(folder.glob("train*"))).n_points == 300


@pytest.mark.parametrize(
    "column",
    [
        pa.array(VALUES.tolist(), pa.large_list(pa.float64())),
        pa.FixedSizeListArray.from_arrays(VALUES.ravel(), 3),
        pa.array(VALUES.reshape(12, 3, 1).tolist()),
        pa.FixedShapeTensorArray.from_numpy_ndarray(VALUES.reshape(12, 1, 3).copy()),
    ],
    ids=["large", "fixed", "nested", "tensor"],
)
def test_any_column_of_vectors(tmp_path, column):
    others = {"tokens": [["a", "b"]] * 12, "is_clean": [True, False] * 6, "year": ["2020"] * 12}
    pq.write_table(pa.table({**others, "v": column}), path := tmp_path / "a.parquet", 5)
    np.testing.assert_array_equal(open_rows(path), VALUES)


def test_a_null_vector_is_missing(tmp_path):
    pq.write_table(pa.table({"v": [None, *VALUES.tolist()]}), path := tmp_path / "a.parquet")
    data = read(path, "--drop-missing")
    np.testing.assert_array_equal(data.X, VALUES)
    assert data.empty_rows == [0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on open files")
@pytest.mark.parametrize("suffix", [".npy", ".h5"])
def test_more_files_than_may_be_open(tmp_path, base, suffix):
    for number, part in enumerate(np.split(base, 100)):
        if suffix == ".npy":
            np.save(tmp_path / f"{number}.npy", part)
        else:
            with h5py.File(tmp_path / f"{number}.h5", "w") as file:
                file.create_dataset("rows", data=part, compression="gzip")
    code = f"""if True:
        import resource, intdim
        resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))
        rows = intdim.open_rows({str(tmp_path)!r})
        print([intdim.neighbor_graph(rows, n_queries=n).n_points for n in (None, 100)])
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[400, 400]\n"


def test_inner_folders_of_plain_text_are_not_missed(tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("a.txt", "more/b.txt"):
        np.savetxt(tmp_path / name, VALUES)
    with pytest.raises(ValueError, match="more may hold rows too"):
        open_rows(tmp_path)


def test_unfinished_and_empty_parts_hold_no_rows(tmp_path):
    FRAME.to_csv(tmp_path / "part-1.csv", index=False)
    FRAME[:0].to_csv(tmp_path / "part-2.csv", index=False)
    (tmp_path / "part-3.csv").touch()
    FRAME.to_csv(tmp_path / "_draft.csv", index=False)
    data = read(tmp_path)
    np.testing.assert_array_equal(data.X, VALUES)
    assert list(data.left_out) == ["_draft.csv"]


@pytest.mark.parametrize("cut", [5, 7])
def test_a_column_that_one_file_lacks_the_cells_of_is_missing(tmp_path, cut):
    FRAME[:cut].assign(z=np.nan).to_csv(tmp_path / "a.csv", index=False)
    FRAME[cut:].assign(x=FRAME.x.mask(FRAME.index == 9)).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(ValueError, match=rf"a\.csv: .*'z'.* {cut + 1} cells in {cut + 1} rows"):
        open_rows(tmp_path)


def test_parts_may_differ_in_columns_that_are_no_features(tmp_path):
    frame = pd.DataFrame({"v": list(VALUES)})
    frame[:8].to_parquet(tmp_path / "a.parquet")
    frame[8:].set_axis([7, 1, 5, 2]).assign(note="a").to_parquet(tmp_path / "b.parquet")
    for key in (None, "v"):
        np.testing.assert_array_equal(open_rows(tmp_path, key), VALUES)


def test_text_parts_may_differ_in_them_too(tmp_path):
    FRAME[:8].to_csv(tmp_path / "a.csv", index=False)
    FRAME[8:].assign(note="a").to_csv(tmp_path / "b.csv", index=False)
    np.testing.assert_array_equal(open_rows(tmp_path), VALUES)


def test_one_partition_has_no_key_either(tmp_path):
    (folder := tmp_path / "year=2021").mkdir()
    FRAME.assign(year=2021).to_parquet(folder / "a.parquet")
    np.testing.assert_array_equal(open_rows(folder), VALUES)


def test_cells_with_other_genes_are_not_joined(tmp_path):
    for name, genes in {"a": "xyz", "b": "xyz", "c": "zyx"}.items():
        genes = pd.DataFrame(index=pd.Index(list(genes), dtype=object))
        anndata.AnnData(VALUES, var=genes).write_h5ad(tmp_path / f"{name}.h5ad")
    assert open_rows([tmp_path / "a.h5ad", tmp_path / "b.h5ad"]).shape == (24, 3)
    with pytest.raises(ValueError, match=r"c\.h5ad has other genes"):
        open_rows(tmp_path)


def test_labels_do_not_stand_in_for_features_that_cannot_be_read(tmp_path):
    vectors = [{"type": 1, "values": row} for row in VALUES.tolist()]
    pq.write_table(pa.table({"features": vectors, "label": range(12)}), tmp_path / "a.parquet")
    with pytest.raises(ValueError, match="no column holds numbers but labels"):
        open_rows(tmp_path)
