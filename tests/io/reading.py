"""A small table, and files read as the command line reads them."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
from intdim.cli import main
from intdim.cli.arguments import make_parser
from intdim.cli.inputs import Input

VALUES = np.round(np.random.default_rng(0).normal(size=(12, 3)) * [1, 30, 4000], 2)
FRAME = pd.DataFrame(VALUES, columns=["x", "größe", "z"])
LABELLED = FRAME.assign(name=[f"sample {i}, 2nd" for i in range(12)])


def read(path, *flags):
    stored = Input.of(make_parser().parse_args(["estimate", str(path), *flags])).stored
    return SimpleNamespace(
        X=np.asarray(stored),
        columns=stored.feature_names,
        left_out=stored.left_out,
        empty_rows=stored.skipped_rows.tolist(),
        stored=stored,
    )


def run_json(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)
