"""TensorVoting, against whole tensors."""

import intdim
import numpy as np
import pytest
from intdim import TensorVoting
from intdim.datasets import make

from tests.helpers import (
    vectors,
)


def test_votes_against_whole_tensors():
    X = make("M3", 300).X
    expected = []
    for around in vectors(X, 40):
        radii = np.linalg.norm(around, axis=1)
        votes = (
            np.exp(-((r / radii[-1]) ** 2)) * (np.eye(8) - np.outer(v, v) / r**2)
            for v, r in zip(np.pad(around, [(0, 0), (0, 2)]), radii, strict=True)
        )
        expected.append(1 + np.diff(np.linalg.eigvalsh(sum(votes))).argmax())
    assert len(set(expected)) > 1
    np.testing.assert_array_equal(TensorVoting().fit(X).dimension_pw_, expected)


def test_votes_tell_a_line_from_a_plane():
    plane = np.pad(make("cube", 500, dimension=2).X, [(0, 0), (0, 1)])
    line = np.pad(1 + make("cube", 500, dimension=1).X, [(0, 0), (2, 0)])
    dimensions = TensorVoting().fit(np.vstack([plane, line])).dimension_pw_
    assert np.mean(dimensions == np.repeat([2, 1], 500)) > 0.9


def test_unclear_votes_are_left_out_and_get_a_warning(base):
    assert TensorVoting(tangent_share=0).fit(base).dimension_ == 1
    assert TensorVoting().fit(base).dimension_ == 5
    with pytest.warns(intdim.DataWarning, match="too high for it"):
        TensorVoting().fit(make("gaussian", 1000, dimension=12).X)
