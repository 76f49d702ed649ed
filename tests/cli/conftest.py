import json

import pandas as pd
import pytest
from intdim.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, base):
    """Run a command line in a folder that holds base.csv, and return what it prints."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(base).add_prefix("x").assign(label="a").to_csv("base.csv")

    def run(line, fails=False):
        assert main(line.split()) == fails
        output, errors = capsys.readouterr()
        assert not (output if fails else errors)
        return errors if fails else json.loads(output) if "--json" in line else output

    return run
