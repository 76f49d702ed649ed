"""Brito, against the definitions of its statistics."""

import itertools

import numpy as np
import pytest
from intdim import Brito, neighbor_graph
from intdim.datasets import make
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from tests.helpers import (
    paths,
)


def test_britos_statistics_against_their_definitions():
    X = make("cube", 80, dimension=3).X
    tree = minimum_spanning_tree(cdist(X, X)).toarray() > 0
    lists = neighbor_graph(X, 4).indices.tolist()
    expected = {
        "degree": np.mean((tree | tree.T).sum(axis=0) ** 2),
        "reach": (paths(X, 4, unweighted=True) <= 2).sum() / 80 - 1,
        "shared": sum(len({*a} & {*b}) for a, b in itertools.combinations(lists, 2)) / 80,
    }
    for statistic, value in expected.items():
        assert Brito(4, statistic=statistic).fit(X).statistic_ == pytest.approx(value)


@pytest.mark.parametrize("statistic", ["degree", "reach", "shared"])
def test_britos_posterior_holds_the_dimension_of_a_cube(statistic):
    X = make("cube", 1000, dimension=6, n_features=20, random_state=7).X
    fit = Brito(statistic=statistic).fit(X)
    assert fit.posterior_.sum() == pytest.approx(1)
    assert fit.posterior_[4:7].sum() > 0.8
    assert not fit.at_bound_
