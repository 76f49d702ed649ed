"""`estimate` with sampled queries."""

import numpy as np
from intdim import estimate
from intdim.datasets import make


def test_thinned_ranks_give_the_curve_of_all_rows():
    X = make("gaussian", 40_000, dimension=4).X
    whole, sampled = estimate(X).curve, estimate(X, n_queries=2000).curve
    expected = np.interp(
        np.log(sampled.n_neighbors), np.log(whole.n_neighbors), np.log(whole.radius)
    )
    np.testing.assert_allclose(sampled.radius, np.exp(expected), rtol=0.08)


def test_estimate_samples_by_itself_and_says_so():
    result = estimate(make("M7", 600_000).X)
    assert (result.dimension, result.n_points + result.n_outliers, result.notes) == (2, 600_000, ())
    assert f"sampled: {result.n_queries} queries" in repr(result)
    assert result.n_queries == 2000


def test_a_sample_shows_parts_of_different_dimension():
    parts = [make("ball", 20_000, dimension=d, n_features=9).X + d for d in (2, 8)]
    assert "Parts of the data differ" in estimate(np.vstack(parts), n_queries=1000).notes[0]
