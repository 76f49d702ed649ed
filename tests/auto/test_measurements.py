"""The measurements behind `estimate`, against naive computations."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import _core, neighbor_graph
from intdim._auto.components import Components
from intdim._auto.measurements import overlaps
from intdim._context import Context
from scipy.spatial.distance import cdist


@given(st.integers(0, 10**6), st.integers(0, 5), st.sets(st.integers(0, 250), min_size=1))
def test_neighbours_at_ranks_are_those_of_a_sort(seed, window, ranks):
    X = np.random.default_rng(seed).integers(9, size=(400, 3)).astype(float)
    rows, ranks = np.arange(100, 400, dtype=np.intp), np.array(sorted(ranks))
    with Context(1) as context:
        points = neighbor_graph(X, 1)._points
        [found], [distances] = _core.neighbors_at_ranks(
            points, np.array([200]), rows, ranks, window, context
        )
    others = rows[np.abs(rows.astype(int) - 200) > window]
    gaps = cdist(X[[200]], X[others])[0]
    order = np.argsort(gaps, kind="stable")[ranks]
    np.testing.assert_array_equal(found, others[order])
    np.testing.assert_allclose(distances, gaps[order])


def test_a_patch_has_the_shape_that_an_svd_finds(base):
    with Context(1) as context:
        [([spread], [fractions])] = _core.patch_shapes(
            neighbor_graph(base, 1)._points, [np.arange(40)[None]], context
        )
    squares = np.linalg.svd(base[:40] - base[:40].mean(axis=0), compute_uv=False) ** 2
    np.testing.assert_allclose(fractions, np.pad(squares / squares.sum(), (0, 10)), atol=1e-12)
    assert spread == pytest.approx(np.sqrt(squares.sum() / 40))


def test_overlaps_are_those_of_sets(base):
    indices = neighbor_graph(base, 6).indices
    balls = [{point, *neighbors} for point, neighbors in enumerate(indices)]
    shared = [len(balls[i] & balls[j]) / 7 for i, row in enumerate(indices) for j in row]
    assert overlaps(indices, np.random.default_rng(0))[0] == pytest.approx(np.log(np.mean(shared)))


def unbent(X):
    with Context(1) as context:
        points = neighbor_graph(X, 1)._points
        return _core.unbent_components(points, [np.arange(len(X))[None]], context)[0][0]


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_unbent_components_are_those_of_least_squares(seed, width):
    # The power method needs variances that are far apart.
    X = np.random.default_rng(seed).normal(size=(200, width)) * 0.3 ** np.arange(width)
    scores, expected = [], []
    for _ in range(width):
        monomials = [
            np.prod(factors, axis=0) * np.ones(200)
            for pool, degrees in ((scores, (0, 1, 2)), (scores[:2], (3,)))
            for degree in degrees
            for factors in combinations_with_replacement(pool, degree)
        ]
        terms = np.transpose(monomials)
        left, sizes, _ = np.linalg.svd(X - terms @ np.linalg.lstsq(terms, X)[0], False)
        expected.append(np.array([sizes[0] ** 2, np.sum(sizes**2)]) / (200 - len(monomials)))
        scores.append(left[:, 0])
    np.testing.assert_allclose(unbent(X), expected, rtol=1e-6)


def test_curvature_is_no_unbent_component():
    u, v = np.indices((21, 15)).reshape(2, -1) - [[10], [7]]
    variances = unbent(np.c_[u, v, 0.03 * u * v, 0.02 * u**2, 0.002 * v**3])[:, 0]
    assert variances[2] < 1e-4 * variances[1]


@pytest.mark.parametrize("width", [30, 400])
def test_components_are_those_of_an_svd_in_units_of_the_steps(width):
    rng = np.random.default_rng(0)
    units = rng.lognormal(size=width)
    X = (
        rng.normal(size=(900, 4)) @ rng.normal(size=(4, width)) + rng.normal(size=(900, width))
    ) * units
    steps = rng.normal(0, np.sqrt(2), (600, width)) * units
    components, scores = Components.of(X.astype(np.float32), steps.astype(np.float32))
    level = (X - X.mean(axis=0)) / np.sqrt(np.mean(steps**2, axis=0) / 2)
    expected = np.linalg.svd(level, compute_uv=False) ** 2 / 900
    np.testing.assert_allclose(components.variances[:4], expected[:4], rtol=1e-3)
    np.testing.assert_allclose(scores.T @ scores / 900, np.eye(scores.shape[1]), atol=1e-6)
    assert np.count_nonzero(components.variances > components.floor) == 4
