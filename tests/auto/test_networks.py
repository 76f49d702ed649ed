"""The stored networks, and the simulation that they learn from."""

import importlib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from intdim._auto.features import Features
from intdim._tables import networks


@pytest.fixture(scope="module")
def script():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "scripts")
        yield importlib.import_module


@pytest.fixture(scope="module")
def features(script):
    [example] = script("simulation.examples").examples_of_batch("spanned", 0, 1)
    return Features.of(example.full)


def test_the_table_is_small():
    assert len(files("intdim._tables").joinpath("networks.npz").read_bytes()) < 2 * 10**6


def test_features_are_matched_by_name(features):
    inputs = features.summary, features.per_candidate
    reordered = (dict(reversed(part.items())) for part in inputs)
    np.testing.assert_array_equal(
        networks.scores("shapes", *reordered).candidates,
        networks.scores("shapes", *inputs).candidates,
    )


def test_other_features_than_the_training_s_are_refused(features):
    renamed = {name.replace("ties", "draws"): each for name, each in features.summary.items()}
    with pytest.raises(RuntimeError, match=r"trained on other features: .*draws"):
        networks.scores("shapes", renamed, features.per_candidate)


def test_every_kind_of_simulation_gives_cases_with_the_stored_features(script):
    kinds, examples = script("simulation.draw").MIXTURE, script("simulation.examples")
    drawn = [each for kind in kinds for each in examples.examples_of_batch(kind, 0, 1)]
    assert len(drawn) == len(kinds)
    for network, (names, cases) in script("labels").cases_of(drawn).items():
        assert names.summary == networks._load(network)["summary.names"]
        assert names.table == networks._load(network)["table.names"]
        for case in cases:
            assert np.isfinite(case.table).all()
            assert case.kinds.sum() == pytest.approx(1)
