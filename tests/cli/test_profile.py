"""`intdim profile` gives what `profile` gives on the same arrays."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from intdim import TwoNN, profile
from intdim.datasets import delay_embed, make
from safetensors.numpy import save_file

LAYERS = {f"layer{d}": make("gaussian", 240, dimension=d, n_features=12).X for d in (2, 10, 5)}
STATES = {name: X.reshape(40, 6, 12) for name, X in LAYERS.items()}
MASK = np.tri(40, 6, 1, dtype=int)
X, TYPES = LAYERS["layer5"], np.tile([10, 2, 10], 80)
TABLE = pd.DataFrame(X).add_prefix("x").assign(kind=TYPES)


@pytest.fixture
def answers(run):
    def of(line):
        members = run(f"profile {line} --estimator TwoNN --json")["members"]
        return {member["label"]: member["dimension"] for member in members}

    return of


def expected(data, *arguments, **settings):
    result = profile(data, TwoNN, *arguments, **settings)
    return pytest.approx(dict(zip(result.labels, result.dimensions, strict=True)))


def test_each_file_or_array_is_a_member(answers):
    Path("run").mkdir()
    with h5py.File("all.h5", "w") as file:
        for name, rows in LAYERS.items():
            np.save(f"run/{name}", file.create_dataset(name, data=rows))
    np.savez("all.npz", **LAYERS, labels=TYPES)
    save_file(LAYERS, "all.safetensors")
    np.save("stack.npy", list(LAYERS.values()))
    assert list(answers("run")) == ["layer2.npy", "layer5.npy", "layer10.npy"]
    assert answers("run") == expected({f"{name}.npy": rows for name, rows in LAYERS.items()})
    assert list(answers("all.npz")) == list(LAYERS)
    for name in ("all.npz", "all.h5", "all.safetensors"):
        assert answers(name) == expected(LAYERS)
    assert answers("stack.npy") == expected(list(LAYERS.values()))


@pytest.mark.parametrize("pool", ["tokens", "mean"])
def test_a_mask_beside_the_layers(answers, pool):
    save_file(STATES | {"attention.mask": MASK}, "states.safetensors")
    np.savez("states.npz", **STATES)
    np.save("mask.npy", MASK)
    for line in ("states.safetensors --mask attention.mask", "states.npz --mask mask.npy"):
        assert answers(f"{line} --pool {pool}") == expected(STATES, MASK, pool)


def test_a_mask_in_the_file_is_never_a_data_set_and_nor_are_the_tokens(run, answers):
    stack = np.stack(list(STATES.values()))
    np.savez("states.npz", states=stack, attention_mask=MASK, input_ids=LAYERS["layer5"][:40, :6])
    assert "pass --mask attention_mask" in run("profile states.npz", fails=True)
    assert answers("states.npz --mask attention_mask") == expected(stack, MASK)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [("10.0 2 0.5", [0.5, 2, 10]), ("07 1_0 2", ["07", "1_0", "2"]), ("1.10 1.1 é", None)],
)
def test_labels_are_numbers_only_if_nothing_is_lost(answers, cells, labels):
    np.save("rows.npy", X)
    Path("labels.txt").write_text("\n".join(cells.split() * 80) + "\n", "utf-8-sig", newline="\r\n")
    assert list(answers("rows.npy --labels labels.txt")) == (labels or sorted(cells.split()))


def test_labels_as_strings_in_hdf5(answers):
    with h5py.File("cells.h5", "w") as file:
        file["X"], file["kind"] = X, TYPES.astype("S")
    assert answers("cells.h5 --groups kind") == expected(X, groups=TYPES.astype(str))


def test_groups_from_a_column_an_array_or_another_file(answers):
    TABLE.to_csv("cells.csv", index=False)
    TABLE.to_parquet("cells.parquet")
    obs = pd.DataFrame({"kind": pd.Categorical(TYPES)}, [f"c{i}" for i in range(240)])
    anndata.AnnData(obs=obs, obsm={"X_pca": X}).write_h5ad("cells.h5ad")
    np.savez("cells.npz", X=X, kind=TYPES)
    np.save("rows.npy", X)
    np.save("kinds.npy", TYPES)
    for line in (
        *(f"cells.{ending} --groups kind" for ending in ("csv", "parquet", "npz")),
        "cells.h5ad --array X_pca --groups kind",
        "rows.npy --labels cells.csv --groups kind",
        "cells.csv --labels cells.csv --groups kind",
        "rows.npy --labels kinds.npy",
    ):
        assert answers(line) == expected(X, groups=TYPES), line


def test_labels_stay_with_their_rows_when_some_are_skipped(answers):
    lines = TABLE.assign(x3=TABLE.x3.where(TABLE.index != 7)).to_csv(index=False).splitlines()
    Path("holes.csv").write_text("\n".join([*lines[:50], "", *lines[50:]]))
    wanted = expected(np.delete(X, 7, axis=0), groups=np.delete(TYPES, 7))
    assert answers("holes.csv --groups kind --drop-missing") == wanted


def test_windows_of_an_embedded_series(answers):
    np.save("series.npy", X[:, 0])
    wanted = expected(delay_embed(X[:, 0], 3), window=100, step=50, theiler=2)
    assert answers("series.npy --embed 3 --window 100 --step 50") == wanted


def test_a_file_that_fails_is_a_row_of_the_report_the_table_and_the_picture(run):
    Path("=broken.npy").write_text("nothing")
    report = run("profile base.csv =broken.npy --output out.csv --plot out.png")
    assert "label (text)" in report
    assert "1 failed" in report
    table = pd.read_csv("out.csv")
    assert table.label.tolist() == ["base.csv", "'=broken.npy"]
    assert table.dimension[0] == 5
    assert table.reason.isna().tolist() == [True, False]
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert run("profile base.csv =broken.npy --json")["members"][1]["dimension"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("base.csv", "--groups or --window"),
        ("absent.csv --window 9", "No such file"),
        ("base.csv --groups kind", "no column 'kind'"),
        ("base.csv --window 5", "no member has an answer"),
        ("base.csv base.csv.gz --groups label", "--labels"),
    ],
)
def test_errors(run, line, message):
    assert message in run(f"profile {line}", fails=True)
