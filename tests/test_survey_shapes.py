"""Trunk, TensorVoting and Simplicial, against plain work on each neighbourhood's vectors."""

import intdim
import numpy as np
import pytest
from intdim import Simplicial, TensorVoting, Trunk, neighbor_graph
from intdim.datasets import make
from scipy.linalg import subspace_angles
from scipy.optimize import nnls


def vectors(X, k):
    return X[neighbor_graph(X, k).indices] - X[:, None]


def test_trunks_angles():
    X = make("gaussian", 100, dimension=5, n_features=8).X
    angles = [
        [subspace_angles(around[:k].T, around[[k]].T)[0] for k in range(1, 8)]
        for around in vectors(X, 8)
    ]
    fit = Trunk(8).fit(X)
    np.testing.assert_allclose(fit.angles_, np.degrees(np.mean(angles, axis=0)), atol=0.01)
    assert (fit.dimension_, fit.at_bound_) == (5, False)


def test_trunk_reports_that_its_neighbours_ran_out(base):
    fit = Trunk(4).fit(base)
    assert (fit.dimension_, fit.at_bound_) == (4, True)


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


def test_simplicial_weights_against_scipys_solver():
    """With fewer neighbours than dimensions, the best weights are unique."""
    X = make("gaussian", 200, dimension=12).X
    target = np.r_[np.zeros(12), 1]
    weights = np.array([nnls(np.vstack([v.T, np.ones(8)]), target)[0] for v in vectors(X, 8)])
    expected = np.sort(weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)[::-1]
    np.testing.assert_allclose(Simplicial(8).fit(X).weights_, expected, atol=1e-4)


@pytest.mark.parametrize("dimension", [1, 4])
def test_simplicial_on_flat_data(dimension):
    X = make("cube", dimension=dimension, n_features=10).X
    assert Simplicial().fit(X).dimension_ == dimension
