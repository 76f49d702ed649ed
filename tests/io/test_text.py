"""Every way to save a table gives the same numbers, or an error that names the cause."""

import csv
import gzip
import io
import os
import re
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import DataWarning, open_rows
from intdim._io.text import table

from tests.io.reading import FRAME, LABELLED, VALUES, read

CSV = FRAME.to_csv(index=False)
BARE = FRAME.to_csv(index=False, header=False)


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


def test_a_column_that_is_never_filled_is_an_error_under_its_name(read_text):
    with pytest.raises(ValueError, match=r"row 1 \(line 2\), column 'z': 'NA'"):
        read_text(FRAME.assign(z="NA").to_csv(index=False))


@pytest.mark.parametrize("name", [None, "index", "sample_id", "Patient ID"])
def test_an_index_that_repeats_is_no_feature(read_text, name):
    content = FRAME.set_axis(pd.Index(np.arange(12) % 6, name=name)).to_csv()
    np.testing.assert_array_equal(read_text(content).X, VALUES)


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


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-le", "gb18030"])
def test_the_encoding_can_be_given(read_text, encoding):
    data = read_text(f"x,длина,z\n{BARE}".encode(encoding), "--encoding", encoding)
    assert data.columns == ["x", "длина", "z"]
    np.testing.assert_array_equal(data.X, VALUES)
    with pytest.raises(ValueError, match="unknown encoding"):
        read_text(CSV, "--encoding", "utf-9")


@pytest.mark.parametrize("shift", range(3))
def test_a_character_may_straddle_the_part_that_shows_the_encoding(read_text, shift):
    content = "x" * (1 + shift) + ",y\n" + f"\N{MINUS SIGN}1.5,{'長' * 200}\n" * 300
    np.testing.assert_array_equal(read_text(content).X, np.full((300, 1), -1.5))


@pytest.mark.parametrize("units", ["-,-,-", "m,-,s", "[-],[kg],[-]", "-,,\N{EN DASH}"])
def test_units_that_are_dashes(read_text, units):
    data = read_text(f"x,y,z\n{units}\n{BARE}")
    assert data.columns == ["x", "y", "z"]
    np.testing.assert_array_equal(data.X, VALUES)


@given(
    values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=8, max_size=8),
    form=st.sampled_from(["{!r}", "{:.25f}", "{:.17E}", "{:+.3g}"]),
)
def test_numbers_are_read_to_the_last_bit(read_text, values, form):
    cells = [form.format(value / 2) for value in values]
    content = "a,b\n" + "".join(f"{cell},0.5\n" for cell in cells)
    read_back = read_text(content, "--columns", "a").X[:, 0]
    np.testing.assert_array_equal(read_back, list(map(float, cells)))


@given(
    names=st.lists(st.text('ab,;"\n é', min_size=1).map("n{}x".format), min_size=12, max_size=12),
    delimiter=st.sampled_from(",;\t§"),
    size=st.integers(1, 60),
)
def test_cells_are_split_as_python_splits_them_however_blocks_fall(
    read_text, names, delimiter, size
):
    writer = csv.writer(stream := io.StringIO(), delimiter=delimiter)
    writer.writerows([["id", "x", "y", "z"], *zip(names, *VALUES.T.tolist(), strict=True)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "_BLOCK", (size, 1))
        data = read_text(stream.getvalue(), "--delimiter", delimiter)
        assert data.stored.row_names() == names
    np.testing.assert_array_equal(data.X, VALUES)
    assert data.empty_rows == []


def test_quoted_decimal_commas_beside_whole_numbers(read_text):
    content = 'a,b,c\n1,5,"2,5"\n3,7,"0,25"\n9,2,4\n'
    np.testing.assert_array_equal(read_text(content).X, [[1, 5, 2.5], [3, 7, 0.25], [9, 2, 4]])


@pytest.mark.parametrize(("early", "value"), [("0;0", 0), ("12,345;12,345", 12.345)])
def test_the_decimal_mark_may_show_late(read_text, early, value):
    X = read_text("a;b\n" + f"{early}\n" * 30_000 + "0,5;1,25\n").X
    np.testing.assert_array_equal(X[-2:], [[value, value], [0.5, 1.25]])


def test_a_column_that_is_filled_late_is_not_left_out_as_empty(read_text):
    with pytest.raises(ValueError, match=r"column 'b': the cell is empty\. In all, 30000 cells"):
        read_text("a,b\n" + "0.5,\n" * 30_000 + "0.5,1.5\n")
    assert read_text("a,b\n" + "0.5,\n" * 30_000 + "0.5,note\n").left_out == {"b": "text"}


def test_errors_name_lines_far_down(read_text):
    content = 'x,note\n0.5,"two\nlines"\n\n' + "1.5,a\n" * 100_000 + "oops,b\n2.5,c\n"
    with pytest.raises(ValueError, match=r"row 100003 \(line 100005\), column 'x': 'oops'"):
        read_text(content)


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "?", "#N/A", "null"])
def test_missing_cells_are_counted_or_dropped(read_text, mark):
    holes = FRAME.copy()
    holes.iloc[[2, 7], 0] = holes.iloc[7, 2] = np.nan
    content = holes.assign(note=np.nan).to_csv(index=False, na_rep=mark)
    flags = ["--exclude", "note"]
    with pytest.raises(ValueError, match=r"row 3 .*3 cells in 2 rows are missing: --drop-missing"):
        read_text(content, *flags)
    data = read_text(content, *flags, "--drop-missing")
    np.testing.assert_array_equal(data.X, np.delete(VALUES, [2, 7], axis=0))
    assert data.empty_rows == [2, 7]
    with pytest.raises(ValueError, match=r"line 4 .* splice"):
        read_text(content, *flags, "--drop-missing", "--theiler", "2")


def test_a_bad_cell_is_not_dropped_as_missing(read_text):
    with pytest.raises(ValueError, match="'12 kg' is not a number"):
        read_text(CSV + "12 kg,1,2\n", "--drop-missing")


def test_two_stray_quotes_swallow_no_rows(read_text):
    content = FRAME.assign(size=[f"{i} inch" for i in range(12)]).to_csv(index=False)
    with pytest.raises(ValueError, match=r"begins on line 5 .*quote"):
        read_text(content.replace("3 inch", '"3 inch').replace("8 inch", '"8 inch'))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_text, args=(CSV, "utf-8"), daemon=True).start()
    np.testing.assert_array_equal(read(path).X, VALUES)


def test_python_reads_the_same_and_warns_of_what_it_leaves_out(tmp_path):
    LABELLED.assign(label=np.arange(12) % 3).to_csv(path := tmp_path / "data.csv", sep=";")
    with pytest.warns(DataWarning, match=r"name \(text\), label \(labels\)") as caught:
        np.testing.assert_array_equal(open_rows(path), VALUES)
    assert [warning.filename for warning in caught] == [__file__]
    rows = open_rows(path, columns=["z", 1], delimiter=";")
    np.testing.assert_array_equal(rows, VALUES[:, [2, 0]])
    assert (rows.feature_names, rows.row_names()) == (["z", "x"], LABELLED.name.tolist())


@pytest.mark.parametrize("mark", ["# ", "% ", "// "])
@pytest.mark.parametrize("n_marked", [3, 12])
@pytest.mark.parametrize("header", [True, False])
def test_rows_whose_text_starts_like_a_comment_are_data(read_text, mark, n_marked, header):
    texts = [f"{mark * (row < n_marked)}part {row}" for row in range(12)]
    content = FRAME.set_axis(pd.Index(texts, name="text")).to_csv(header=header)
    np.testing.assert_array_equal(read_text(content).X, VALUES)


def test_the_words_of_a_comment_cost_no_feature(read_text):
    np.testing.assert_array_equal(read_text(savetxt(header="of class A", footer="done")).X, VALUES)
    content = '@ title "RMSD"\n@ xaxis label "Time"\n' + savetxt()
    np.testing.assert_array_equal(read_text(content).X, VALUES)


def test_a_first_row_of_dashes_is_missing_and_units_are_reported(read_text):
    rows = FRAME.set_axis(list("abcdefghijkl")).to_csv(header=False)
    with pytest.raises(ValueError, match="3 cells in 1 row"):
        read_text(f"id,x,y,z\nfirst,-,-,-\n{rows}")
    assert read_text(f"x,y,z\nm,m,s\n{BARE}").left_out == {"line 2": "units"}


@pytest.mark.parametrize("form", ["({}, {}, {})", "{} {} {};"])
def test_numbers_with_punctuation_are_not_dropped_as_text(read_text, form):
    with pytest.raises(ValueError, match="is not a number"):
        read_text("\n".join(form.format(*row) for row in VALUES))


def test_wavenumbers_that_name_the_columns(read_text):
    spectra = np.random.default_rng(0).random((9, 20))
    frame = pd.DataFrame(spectra, columns=np.linspace(4000, 400, 20))
    np.testing.assert_array_equal(read_text(frame.to_csv()).X, spectra)
    with pytest.raises(ValueError, match="--header"):
        read_text(frame.to_csv(index=False))


def test_the_names_are_the_column_that_tells_the_rows_apart(read_text):
    content = LABELLED.assign(batch_id=np.arange(12) % 3).to_csv()
    assert read_text(content).stored.row_names() == LABELLED.name.tolist()
