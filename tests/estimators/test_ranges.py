"""Ranges of neighbours."""

import pytest
from intdim import MLE, MLSVD, Pettis


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (MLE(2), "n_neighbors must be at least 3"),
        (MLE(8, min_neighbors=9), "min_neighbors must be at most 8"),
        (Pettis(8, min_neighbors=8), "min_neighbors must be at most 7"),
        (MLSVD(20, max_neighbors=10), "max_neighbors must be at least 20"),
    ],
)
def test_a_range_that_cannot_work(base, estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(base)
