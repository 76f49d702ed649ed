"""MiND_ML and MiND_KL, against the likelihood and known dimensions."""

import numpy as np
import pytest
from intdim import MiND_KL, MiND_ML, neighbor_graph
from intdim.datasets import make
from scipy.optimize import minimize_scalar

from tests.helpers import naive_neighbors


def log_likelihood(d, ratios, k):
    return np.sum(np.log(d) + (d - 1) * np.log(ratios) + (k - 1) * np.log1p(-(ratios**d)))


@pytest.mark.parametrize("k", [1, 4, 30])
def test_mind_ml_maximises_the_likelihood(base, k):
    _, ratios = naive_neighbors(base, k)
    best = minimize_scalar(lambda d: -log_likelihood(d, ratios, k), bounds=(1, 30))
    assert MiND_ML(k, fractional=True).fit(base).dimension_ == pytest.approx(best.x, 1e-5)
    best_integer = max(range(1, 31), key=lambda d: log_likelihood(d, ratios, k))
    assert MiND_ML(k).fit(base).dimension_ == best_integer


def test_mind_kl_removes_the_boundary_bias():
    graph = neighbor_graph(make("ball", dimension=30, n_features=60).X, 11)
    estimates = [MiND_KL(random_state=seed).fit(graph).dimension_ for seed in range(5)]
    assert MiND_ML().fit(graph).dimension_ < 23
    assert np.mean(estimates) == pytest.approx(30, rel=0.1)
