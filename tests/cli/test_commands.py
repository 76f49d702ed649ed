"""The commands, as a user runs them."""

import json
import os
import subprocess
import sys

import intdim
import numpy as np
import pandas as pd
import pytest
from intdim.cli import main, saving
from scipy.spatial.distance import cdist


def test_estimate(run, base):
    expected, result = intdim.estimate(base), run("estimate base.csv --json")
    assert result["dimension"] == expected.dimension
    assert result["interval"] == list(expected.interval)
    assert result["notes"] == list(expected.notes)
    report = run("estimate base.csv")
    assert "Columns: x0, x1," in report
    assert "label (text)" in report
    assert str(expected) in report


def test_compare_with_a_metric(run, base):
    (entry,) = run("compare base.csv --estimators MLE --metric cosine --json")["estimators"]
    assert entry["dimension"] == intdim.MLE(metric="cosine").fit(base).dimension_


def test_scale_of_a_distance_matrix(run, base):
    np.save("distances.npy", cdist(base, base))
    result = run("scale distances.npy --metric precomputed --by subsampling --json")
    np.testing.assert_allclose(
        result["dimensions"], intdim.scale_curve(base, "subsampling").dimensions
    )


def test_local_saves_each_row(run, base):
    run("local base.csv --neighbors 10 --output local.csv")
    saved = pd.read_csv("local.csv")
    assert saved.row.tolist() == list(range(1, 401))
    np.testing.assert_allclose(saved.dimension, intdim.local_dimension(base, 10), atol=1e-4)


def test_a_delay_embedding_keeps_overlapping_rows_apart(run, base):
    np.savetxt("series.txt", base[:, 0])
    result = run("compare series.txt --embed 4 --delay 3 --estimators MLE --json")
    X = intdim.datasets.delay_embed(base[:, 0], 4, 3)
    assert result["input"]["theiler"] == 9
    assert result["estimators"][0]["dimension"] == intdim.MLE(theiler=9).fit(X).dimension_


def test_transpose(run, base):
    np.save("wide.npy", base.T)
    assert run("scale wide.npy --transpose --json")["input"]["shape"] == [400, 30]


@pytest.mark.parametrize("command", ["estimate", "compare --estimators MLE,PCA", "local", "scale"])
def test_plot(run, command, tmp_path):
    run(f"{command} base.csv --plot picture.svg")
    assert "dimension" in (tmp_path / "picture.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("estimate missing.csv", "missing.csv: No such file"),
        ("estimate base.csv --columns y", "no column 'y'"),
        ("estimate base.csv --metric cosin", "'cosine'"),
        ("estimate base.csv --delay 2", "--delay needs --embed"),
        ("scale base.csv --plot picture.doc", "picture's format"),
        ("scale base.csv --plot nowhere/picture.png", "folder that exists"),
        ("local base.csv --output base.csv", "it is the input"),
        ("compare base.csv --estimators PCA --metric manhattan", "no estimator can run"),
    ],
)
def test_an_error_is_one_line(run, line, message):
    (error,) = run(line, fails=True).splitlines()
    assert error.startswith("intdim: error: ")
    assert message in error


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "result.csv").write_text("old")

    def write(draft):
        draft.write_text("half")
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        saving.save(path, write)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "intdim", "estimate", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--columns" in result.stdout
    assert "argparse" in result.stderr
    assert "numpy" not in result.stderr


def test_benchmark(run):
    line = "benchmark --estimators MiND_ML,MOM --sets M2,M7 --rows 80 --replicates 2"
    result = run(f"{line} --json --output fits.csv --plot errors.png")
    assert [score["n_failed"] for score in result["scores"]] == [0, 4]
    assert pd.read_csv("fits.csv").error.tolist() == [row["error"] for row in result["rows"]]
    assert "MOM on M7: " in run(line)


def test_the_report_tells_of_empty_rows_and_a_dominant_column(run, base):
    assert "Warning" not in run("scale base.csv")
    frame = pd.DataFrame(base).add_prefix("x").assign(mass=1e4 * base[:, 0])
    frame.iloc[7] = np.nan
    frame.to_csv("gap.csv", index=False)
    report = run("scale gap.csv")
    assert "Empty rows skipped: 1" in report
    assert "column mass holds over 99% of the variance" in report


def test_local_values_line_up_with_a_table_that_has_empty_rows(run, base):
    table = pd.DataFrame(np.insert(base, [0, 7], np.nan, axis=0)).add_prefix("x")
    table.to_csv("gaps.csv", index=False)
    printed = run("local gaps.csv --output local.csv --json")["dimensions"]
    expected = np.insert(intdim.local_dimension(base), [0, 7], np.nan)
    np.testing.assert_allclose(pd.read_csv("local.csv").dimension, expected, atol=1e-4)
    np.testing.assert_allclose(np.array(printed, dtype=float), expected)


def test_a_column_of_times_is_not_embedded(run):
    times = np.arange(2000) / 10
    pd.DataFrame({"time": times, "v": np.sin(times)}).to_csv("series.csv", index=False)
    assert "'time' only ever rises" in run("estimate series.csv --embed 4", fails=True)


def test_a_dominant_column_is_named_in_a_file_that_is_read_in_blocks(run, base):
    np.save("wide.npy", base * np.r_[1, 1e4, np.ones(28)])
    assert run("estimate wide.npy --queries 100 --json")["input"]["dominant_column"] == "2"


def test_the_table_and_the_picture_cannot_share_a_file(run):
    assert "both name" in run("local base.csv --output a.png --plot a.png", fails=True)


def test_rows_that_were_set_aside_are_counted_and_can_be_kept(run, base):
    np.save("near.npy", np.vstack([base, base[:50] + 1e-3]))
    assert run("estimate near.npy --json")["n_near_duplicates"] == 50
    assert run("estimate near.npy --json --clean duplicates")["n_near_duplicates"] == 0


def test_a_warning_is_one_line_beside_the_answer(tmp_path, capsys):
    np.save(tmp_path / "full.npy", np.random.default_rng(0).normal(size=(400, 3)))
    assert main(["local", str(tmp_path / "full.npy"), "--json"]) == 0
    output, errors = capsys.readouterr()
    assert len(json.loads(output)["dimensions"]) == 400
    assert errors.startswith("intdim: warning: local_dimension is at its bound")
    assert errors.count("\n") == 1


def test_a_period_for_each_column(run):
    X = np.random.default_rng(0).uniform(0, 360, (400, 3))
    np.save("angles.npy", X)
    (entry,) = run("compare angles.npy --estimators MLE --period 360,none,360 --json")["estimators"]
    assert entry["dimension"] == intdim.MLE(period=[360, None, 360]).fit(X).dimension_
    assert "each of the 3 columns" in run("estimate angles.npy --period 360,360", fails=True)


@pytest.mark.parametrize(
    ("flag", "value"),
    [("", True), ("True", True), ("yes", True), ("false", False), ("no", False), ("auto", "auto")],
)
def test_standardize_matches_the_parameter(run, base, flag, value):
    np.save("units.npy", X := base * np.r_[2, np.ones(29)])
    result = run(f"scale units.npy --json --standardize {flag}")
    assert result["is_standardized"] == (value is True)
    assert result["dimensions"] == intdim.scale_curve(X, standardize=value).dimensions.tolist()


@pytest.mark.parametrize("name", ["named.csv", "named.parquet"])
def test_local_keeps_the_names_of_the_rows(run, base, name):
    names = ["=1+1", "NA", "007", *(f"проба {i}" for i in range(397))]
    frame = pd.DataFrame(base, pd.Index(names, name="probe")).add_prefix("x").assign(kind="a")
    frame.iloc[5, 3] = np.nan
    (frame.to_csv if name.endswith("csv") else frame.to_parquet)(name)
    run(f"local {name} --drop-missing --output local.csv")
    saved = pd.read_csv("local.csv", dtype={"name": str}, keep_default_na=False, na_values=[""])
    assert saved.name.tolist() == ["'=1+1", *names[1:]]
    expected = np.insert(intdim.local_dimension(np.delete(base, 5, axis=0)), 5, np.nan)
    np.testing.assert_allclose(saved.dimension, expected, atol=1e-4)


def test_the_columns_name_the_rows_of_a_transposed_table(run, base):
    pd.DataFrame(base.T).add_prefix("cell").rename(index="gene{}".format).to_csv("genes.csv")
    assert run("local genes.csv --transpose --json")["names"] == [f"cell{i}" for i in range(400)]


def test_several_files_are_joined(run, base):
    np.save("a.npy", base[:150])
    np.save("b.npy", base[150:])
    assert run("estimate a.npy b.npy --json")["input"]["shape"] == [400, 30]


def test_a_name_that_the_output_cannot_encode_costs_no_report(tmp_path, base):
    pd.DataFrame(base).add_prefix("длина").to_csv(path := tmp_path / "a.csv", index=False)
    command = [sys.executable, "-m", "intdim", "estimate", path]
    output = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert b"dimension 5 " in output
