"""GMST, Brito, geodesic MLE and local KNNG."""

import itertools

import numpy as np
import pytest
from intdim import GMST, KNNG, MLE, Brito, _core, neighbor_graph
from intdim._context import Context
from intdim.datasets import make
from intdim.estimators.graphs.depth import spatial_depths
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph


def paths(X, k, **options):
    return shortest_path(kneighbors_graph(X, k, mode="distance"), directed=False, **options)


@pytest.mark.parametrize("seed", range(5))
def test_geodesic_forests_against_all_paths(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((150, 2)) + 5 * rng.integers(2, size=(150, 1))
    graph = neighbor_graph(X, 4)
    order, sizes = rng.permutation(150), [10, 70, 150]
    forests = _core.geodesic_forests(graph, order, np.array(sizes), Context(2))
    table = np.nan_to_num(paths(X, 4), posinf=0)
    for size, lengths in zip(sizes, forests, strict=True):
        expected = minimum_spanning_tree(table[np.ix_(order[:size], order[:size])]).data
        np.testing.assert_allclose(np.sort(lengths), np.sort(expected))


@pytest.mark.parametrize(
    ("name", "dimension", "entropy"),
    [
        ("sphere", 2, np.log(4 * np.pi)),
        ("ball", 3, np.log(4 * np.pi / 3)),
        # A standard normal's entropy of order a is log(2 pi a^(1 / (a - 1))) for each two axes.
        ("gaussian", 2, np.log(2 * np.pi * 4)),
    ],
)
def test_the_renyi_entropy(name, dimension, entropy):
    fit = GMST().fit(make(name, 5000, dimension=dimension, n_features=5).X)
    assert (fit.dimension_, fit.entropy_) == (dimension, pytest.approx(entropy, abs=0.15))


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


def test_geodesic_mle_is_mle_on_all_paths(base):
    table = paths(base, 5)
    expected = MLE(metric="precomputed").fit((table + table.T) / 2).dimension_
    assert MLE(geodesic_neighbors=5).fit(base).dimension_ == pytest.approx(expected)


def test_geodesic_mle_follows_a_tightly_rolled_sheet():
    turns, heights = 4 * np.random.default_rng(0).random((2, 15_000))
    radii, angles = 1 + 0.3 * turns, 2 * np.pi * turns
    X = np.c_[radii * np.cos(angles), radii * np.sin(angles), heights]
    assert MLE(100).fit(X).dimension_ > 2.5
    assert MLE(100, geodesic_neighbors=8).fit(X).dimension_ == pytest.approx(2, rel=0.1)


def test_geodesic_mle_refuses_stranded_points_and_sampled_queries(base):
    islands = np.repeat(base[:40], 5, axis=0) + 0.05 * base[:200]
    with pytest.raises(ValueError, match="paths from 200 points"):
        MLE(geodesic_neighbors=3).fit(islands)
    with pytest.raises(ValueError, match="cannot use n_queries"):
        MLE(geodesic_neighbors=5, n_queries=100).fit(base)


def test_local_knng_agrees_with_subsampling_and_tells_two_manifolds_apart():
    parts = [make("sphere", 1500, dimension=d, n_features=6).X + 5 * d for d in (2, 4)]
    local = KNNG(variant="local", fractional=True).fit(np.vstack(parts)).dimension_pw_
    expected = [KNNG(fractional=True).fit(part).dimension_ for part in parts]
    np.testing.assert_allclose(local.reshape(2, -1).mean(axis=1), expected, rtol=0.05)


def test_debiasing_halves_the_error_on_a_cube():
    X = make("cube", dimension=4).X
    plain, debiased = (
        KNNG(variant=variant, fractional=True).fit(X).dimension_
        for variant in ("local", "debiased")
    )
    assert abs(debiased - 4) < abs(plain - 4) / 2


def test_depth_on_a_line_counts_the_points_on_the_thinner_side():
    depths = spatial_depths(np.arange(5.0)[:, None], np.random.default_rng(0), Context(1))
    np.testing.assert_allclose(depths, [0.4, 0.8, 1, 0.8, 0.4])
