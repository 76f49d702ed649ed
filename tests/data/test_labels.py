"""Columns of numbers that measure nothing."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from intdim import MLE, DataWarning, estimate, neighbor_graph

from tests.io.reading import run_json

RNG = np.random.default_rng(0)
CLASSES, SHUFFLED = RNG.integers(10, size=400), RNG.permutation(5000)[:400]
NO_FEATURES = {
    "label": (CLASSES, "labels"),
    "Target": (RNG.random(400), "labels"),
    "class": (CLASSES, "labels"),
    "true_label": (CLASSES, "labels"),
    "PassengerId": (SHUFFLED, "identifiers"),
    "user_id": (SHUFFLED % 50, "identifiers"),
    "sampleID": (SHUFFLED, "identifiers"),
    "index": (SHUFFLED, "row numbers"),
    "level_0": (SHUFFLED, "row numbers"),
    "n": (np.arange(400) + 1.0, "row numbers"),
}
FEATURES = ["acid", "grid", "LIPID", "Pclass", "y", "ID2", "width"]


@pytest.fixture
def frame(base):
    return pd.DataFrame(base).add_prefix("x")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_command_line_leaves_them_out(frame, tmp_path, capsys, suffix):
    labelled = frame.assign(**{name: values for name, (values, _) in NO_FEATURES.items()})
    path = tmp_path / f"table{suffix}"
    (labelled.to_csv if suffix == ".csv" else labelled.to_parquet)(path, index=False)
    result = run_json(capsys, "estimate", path)
    assert result["dimension"] == 5
    assert result["input"]["left_out"] == {name: role for name, (_, role) in NO_FEATURES.items()}
    assert run_json(capsys, "estimate", path, "--columns", "x0,x1,label")["input"]["shape"][1] == 3


def test_a_category_in_parquet(frame, tmp_path, capsys):
    frame.assign(site=pd.Categorical(CLASSES)).to_parquet(path := tmp_path / "table.parquet")
    assert run_json(capsys, "estimate", path)["input"]["left_out"] == {"site": "categories"}


@pytest.mark.parametrize("name", NO_FEATURES)
@pytest.mark.parametrize(
    "convert", [pd.DataFrame, lambda frame: pl.DataFrame(frame.to_dict("list"))]
)
def test_python_names_them(frame, name, convert):
    values, role = NO_FEATURES[name]
    with pytest.warns(DataWarning, match=rf"'{name}' \({role}\)"):
        neighbor_graph(convert(frame.assign(**{name: values})), n_queries=50)


def test_the_note_outlasts_a_change_of_units(frame):
    notes = estimate(frame.iloc[:, :6].assign(user_id=1000 * SHUFFLED)).notes
    assert "'user_id' (identifiers)" in notes[0]
    assert any("different units" in note for note in notes)


def test_a_category_and_a_reset_index(frame):
    labelled = frame.assign(site=pd.Categorical(CLASSES)).sample(frac=1, random_state=0)
    with pytest.warns(DataWarning, match=r"'index' \(row numbers\), 'site' \(categories\)"):
        neighbor_graph(labelled.reset_index())


def test_features_with_similar_names_pass(frame):
    counts = {name: RNG.poisson(3, 400) for name in FEATURES}
    fit = MLE().fit(frame.assign(**counts, group=RNG.random(400), heat_id=RNG.random(400)))
    assert fit.n_features_in_ == 30 + len(FEATURES) + 2
