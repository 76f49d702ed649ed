"""Every way to save a table gives the same numbers, or an error that names the cause."""

import gzip
import io
import re
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st
from intdim.cli import files
from intdim.cli.arguments import make_parser
from scipy import sparse
from scipy.io import mmwrite, savemat

VALUES = np.round(np.random.default_rng(0).normal(size=(12, 3)) * [1, 30, 4000], 2)
FRAME = pd.DataFrame(VALUES, columns=["x", "größe", "z"])
LABELLED = FRAME.assign(name=[f"sample {i}, 2nd" for i in range(12)])
CSV = FRAME.to_csv(index=False)
BARE = FRAME.to_csv(index=False, header=False)


def read(path, *flags):
    return files.read(make_parser().parse_args(["estimate", str(path), *flags]))


@pytest.fixture(scope="module")
def read_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read_text(content, *flags):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, *flags)

    return read_text


def savetxt(**settings):
    np.savetxt(stream := io.StringIO(), VALUES, **settings)
    return stream.getvalue()


SAVED = {
    "plain": CSV,
    "no header": BARE,
    "BOM": BARE.encode("utf-8-sig"),
    "UTF-16": CSV.encode("utf-16"),
    "Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CSV.replace("\n", "\r"),
    "gzip": gzip.compress(CSV.encode()),
    "empty rows": "\n,,\n" + CSV.replace("\n", "\n\n,,\n"),
    "title": "Run 7 of 2024\n\n" + CSV,
    "padded title": "Results,,\nYear,2024,\n,,\n" + CSV,
    "title without header": "Results\n" + BARE,
    "units": "x,y,z\nm,m,s\n" + BARE,
    "spaces after commas": CSV.replace(",", ", "),
    "trailing commas": CSV.replace("\n", ",\n"),
    "trailing commas below the header": "x,y,z\n" + BARE.replace("\n", ",\n"),
    "pandas' defaults": pd.DataFrame(VALUES).to_csv(),
    "numbered header": pd.DataFrame(VALUES).to_csv(index=False),
    "shuffled index": FRAME.set_axis(np.arange(12) * 5 % 12).to_csv(),
    "R": FRAME.rename(index="r{}".format).to_csv(sep=" ", index_label=False, quoting=2),
    "NumPy": savetxt(header="made in 2024\n1 2 3"),
    "aligned": savetxt(fmt="%12.2f"),
    "thousands": FRAME.to_csv(index=False, float_format="{:,.2f}".format),
    "minus signs": CSV.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved(read_text, name):
    np.testing.assert_array_equal(read_text(SAVED[name]).X, VALUES)


@given(
    sep=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    header=st.booleans(),
    index=st.booleans(),
    quoting=st.sampled_from([0, 1]),
    is_labelled=st.booleans(),
)
def test_any_dialect_that_pandas_writes(read_text, is_labelled, **dialect):
    content = (LABELLED if is_labelled else FRAME).to_csv(**dialect)
    np.testing.assert_array_equal(read_text(content).X, VALUES)


def test_what_was_used_and_left_out_is_told(read_text):
    data = read_text(LABELLED.to_csv())
    assert data.columns == ["x", "größe", "z"]
    assert data.left_out == {"1": "row numbers", "name": "text"}


@pytest.mark.parametrize(
    ("flags", "indices"),
    [(["--columns", "z,x"], [2, 0]), (["--columns", "2-3"], [1, 2]), (["--exclude", "x,3"], [1])],
)
def test_flags_choose_columns(read_text, flags, indices):
    np.testing.assert_array_equal(read_text(CSV, *flags).X, VALUES[:, indices])


@pytest.mark.parametrize("cell", ["abc", "", "NA", "inf", "1_000", "1.2.3", "1e999", "#N/A"])
@pytest.mark.parametrize("row", [0, 5, 11])
@pytest.mark.parametrize("header", [True, False])
def test_one_bad_cell_is_named(read_text, cell, row, header):
    damaged = FRAME.astype(object)
    damaged.iloc[row, 0] = cell
    where = rf"row {row + 1} \(line {row + 1 + header}\), column {repr('x') if header else 1}"
    with pytest.raises(ValueError, match=where):
        read_text(damaged.to_csv(index=False, header=header))


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("1,5\n2,25\n7,5\n", ["--decimal", ","], [[1.5], [2.25], [7.5]]),
        ("1,5\n2,25\n7,5\n", ["--delimiter", ","], [[1, 5], [2, 25], [7, 5]]),
        ("a;b\n1,234;5\n2,345;9\n", ["--decimal", ","], [[1.234, 5], [2.345, 9]]),
        ("a;b\n1.234;5\n2.345;9\n", ["--decimal", ","], [[1234, 5], [2345, 9]]),
        ("400,410,420\n" + BARE, ["--header"], VALUES),
        ("0,1,2\n5,3,9\n8,1,1\n", ["--header"], [[5, 3, 9], [8, 1, 1]]),
        ("id,2019,2020\n" + BARE, ["--header"], VALUES),
    ],
)
def test_doubt_is_an_error_that_names_the_flag_that_settles_it(read_text, content, flags, expected):
    with pytest.raises(ValueError, match=flags[0]):
        read_text(content)
    np.testing.assert_array_equal(read_text(content, *flags).X, expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\nc,d\n", "no column holds numbers"),
        (CSV + "1,2\n", "line 14 has 2 cells"),
        (LABELLED.to_csv(index=False) + "1,2,3,Total\n", "line 14 is a summary"),
        (np.random.default_rng(0).bytes(999), "not text"),
        (gzip.compress(CSV.encode())[:-20], "table.csv: Compressed file ended"),
    ],
    ids=range(6),
)
def test_what_is_no_table(read_text, content, message):
    with pytest.raises(ValueError, match=message):
        read_text(content)


def test_a_wide_table(read_text):
    wide = np.random.default_rng(0).normal(size=(4, 9000))
    np.testing.assert_array_equal(read_text(pd.DataFrame(wide).to_csv()).X, wide)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAVED["gzip"])))
    np.testing.assert_array_equal(read("-").X, VALUES)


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
        read(path)


@pytest.mark.parametrize("name", ["objects.npy", "objects.npz", "frame.pkl"])
def test_nothing_is_unpickled(tmp_path, name):
    write = {".npy": np.save, ".npz": np.savez, ".pkl": lambda path, X: pd.to_pickle(X, path)}
    write[(path := tmp_path / name).suffix](path, VALUES.astype(object))
    with pytest.raises(ValueError, match=r"allow_pickle|can run code"):
        read(path)


def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match="pip install h5py"):
        read(tmp_path / "data.h5")


def test_a_column_that_is_never_filled_is_an_error_under_its_name(read_text):
    with pytest.raises(ValueError, match=r"row 1 \(line 2\), column 'z': 'NA'"):
        read_text(FRAME.assign(z="NA").to_csv(index=False))


@pytest.mark.parametrize("name", [None, "index", "sample_id", "Patient ID"])
def test_an_index_that_repeats_is_no_feature(read_text, name):
    content = FRAME.set_axis(pd.Index(np.arange(12) % 6, name=name)).to_csv()
    np.testing.assert_array_equal(read_text(content).X, VALUES)


@pytest.mark.parametrize("name", [None, "patient"])
def test_the_index_in_parquet_is_no_feature(tmp_path, name):
    frame = FRAME.set_axis(pd.Index(np.arange(12) % 6, name=name))
    frame.to_parquet(path := tmp_path / "indexed.parquet")
    np.testing.assert_array_equal(read(path).X, VALUES)


@pytest.mark.parametrize("header", ["id,x,y,z", "Run 7\nid x y z"])
@pytest.mark.parametrize("delimiter", ", \t")
@pytest.mark.parametrize("flags", [[], ["--header"]])
def test_the_header_that_numpy_writes(read_text, header, delimiter, flags):
    table = np.c_[(np.arange(12) * 5 + 7) % 12, VALUES]
    np.savetxt(stream := io.StringIO(), table, header=header, delimiter=delimiter)
    data = read_text(stream.getvalue(), *flags)
    assert data.columns == ["x", "y", "z"]
    np.testing.assert_array_equal(data.X, VALUES)


def test_a_stray_quote_is_named(read_text):
    content = FRAME.assign(size=[f"{i} inch" for i in range(12)]).to_csv(index=False)
    with pytest.raises(ValueError, match=r"begins on line 10 .*quote"):
        read_text(content.replace("8 inch", '"8 inch'))


@pytest.mark.parametrize("flag", ["--embed", "--theiler"])
def test_a_gap_is_counted_and_never_splices_a_series(read_text, flag):
    content = FRAME.x.mask(FRAME.index.isin([4, 5, 9])).to_csv(index=False)
    assert read_text(content + "\n").empty_rows == [4, 5, 9]
    with pytest.raises(ValueError, match="line 6 is empty"):
        read_text(content, flag, "3")
    assert read_text(f"\n{CSV}\n\n", flag, "3").empty_rows == []


@pytest.mark.parametrize(
    "cell", ["12.3%", "12 kg", "1.5kg", "3 m/s", "<0.01", "[0.1, 2]", "[ 1. 2.]"]
)
def test_amounts_and_vectors_are_not_dropped_as_text(read_text, cell):
    with pytest.raises(ValueError, match=rf"row 1 \(line 2\), column 'w': '{re.escape(cell)}'"):
        read_text(FRAME.assign(w=cell).to_csv(index=False))


@pytest.mark.parametrize("cell", ["3b", "10X", "day 3", "2024-01-31", "[unknown]", "1-3"])
def test_labels_with_digits_are_text(read_text, cell):
    assert read_text(FRAME.assign(w=cell).to_csv(index=False)).left_out == {"w": "text"}


def test_a_column_is_judged_over_its_whole_length(read_text):
    frame = pd.DataFrame({"x": np.sin(range(1200)), "w": ["low"] * 250 + ["0.5"] * 950})
    with pytest.raises(ValueError, match="column 'w': 'low'"):
        read_text(frame.to_csv(index=False))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("seed", range(10))
def test_a_few_special_characters_among_many_digits(read_text, encoding, seed):
    values = np.random.default_rng(seed).random((300, 3)).round(4) - [0, 0, 2]
    content = pd.DataFrame(values, columns=["a", "température", "d"]).to_csv(index=False)
    content = content if encoding == "cp1252" else content.replace("-", "\N{MINUS SIGN}")
    data = read_text(content.encode(encoding))
    assert data.columns == ["a", "température", "d"]
    np.testing.assert_array_equal(data.X, values)


def test_true_and_false_are_numbers(read_text, tmp_path):
    (FRAME > 0).to_parquet(path := tmp_path / "bits.parquet")
    for data in (read_text((FRAME > 0).to_csv()), read(path)):
        np.testing.assert_array_equal(data.X, VALUES > 0)


def test_a_stack_of_images_with_the_samples_last(tmp_path):
    savemat(path := tmp_path / "stack.mat", {"images": np.dstack([VALUES, 2 * VALUES])})
    np.testing.assert_array_equal(read(path, "--transpose").X.T[1], 2 * VALUES.ravel())


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith("npz")])
def test_sampling_reads_the_same_numbers(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    X = read(path, "--queries", "10").X
    np.testing.assert_array_equal(X.toarray() if sparse.issparse(X) else np.asarray(X), VALUES)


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


@pytest.mark.parametrize(("key", "indices"), [("1", [1]), ("1-2", [1, 2])])
def test_a_name_that_is_another_position(read_text, key, indices):
    content = SAVED["numbered header"]
    with pytest.raises(ValueError, match=f"name:{key} or position:{key}"):
        read_text(content, "--columns", key)
    for kind, shift in [("name", 0), ("position", 1)]:
        chosen = read_text(content, "--columns", f"{kind}:{key}").X
        np.testing.assert_array_equal(chosen, VALUES[:, np.subtract(indices, shift)])
    assert read_text("1,2,3\n" + BARE, "--columns", key).X.shape[1] == len(indices)


def test_damaged_first_rows_are_not_taken_for_part_of_the_header(read_text):
    with pytest.raises(ValueError, match=r"row 1 \(line 2\), column 'x'"):
        read_text("x,y,z\nlow,2,3\nlow,low,low\n" + BARE)


def test_another_encoding_leaves_the_numbers_whole_or_is_refused(read_text):
    np.testing.assert_array_equal(read_text(f"x,длина,z\n{BARE}".encode("cp1251")).X, VALUES)
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read_text(f"x,長さ、幅,z\n{BARE}".encode("shift_jis"))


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
        np.testing.assert_array_equal(read(path).X.toarray(), VALUES)
    chosen = read(store, "--array", "obsm/X_pca", "--columns", "2").X
    np.testing.assert_array_equal(chosen, VALUES[:, [1]])
