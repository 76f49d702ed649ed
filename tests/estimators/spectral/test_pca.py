"""PCA's rules and variances."""

import intdim
import numpy as np
import pytest
from sklearn import decomposition

VARIANCES = np.array([50, 27, 14, 3, 2.4, 2, 1.5, 0.1])


def with_variances(variances, n_rows):
    sample = np.random.default_rng(0).normal(size=(n_rows, len(variances)))
    return np.linalg.qr(sample - sample.mean(axis=0))[0] * np.sqrt(variances)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 4),  # 3 is over 2.5
        ({"threshold": 0.3}, 2),
        ({"rule": "variance"}, 5),  # 94 after four, 96.4 after five
        ({"rule": "variance", "variance_share": 0.7}, 2),
        ({"rule": "gap"}, 7),
        ({"rule": "participation"}, 100**2 / np.sum(VARIANCES**2)),
        ({"rule": "broken_stick"}, 2),  # the pieces are 34.0, 21.5, 15.2, ...
        ({"rule": "kaiser"}, 3),  # the mean is 12.5
    ],
)
def test_each_rule_on_a_known_spectrum(settings, expected):
    fit = intdim.PCA(**settings).fit(with_variances(VARIANCES, 200))
    assert fit.dimension_ == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(50, 8), (8, 50)])
def test_the_variances_are_scikit_learn_s(shape):
    X = np.random.default_rng(0).normal(size=shape)
    expected = decomposition.PCA().fit(X).explained_variance_[: shape[0] - 1]
    np.testing.assert_allclose(intdim.PCA().fit(X).variances_, expected / expected[0])


def test_the_gap_ignores_rounding_error(base):
    assert intdim.PCA(rule="gap").fit(base.astype(np.float32)).dimension_ == 5


def test_a_small_far_cluster_is_no_outlier(base):
    fit = intdim.PCA().fit(np.vstack([base, base[:30] + 1000]))
    assert (fit.dimension_, fit.n_outliers_) == (1, 0)
