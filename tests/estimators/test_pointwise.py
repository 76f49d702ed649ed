"""What the estimators that average a value for each point have in common."""

import intdim
import numpy as np
import pytest


def test_the_averages(base):
    values = intdim.MADA().fit(base).dimension_pw_
    expected = {
        "mean": values.mean(),
        "median": np.median(values),
        "harmonic": 1 / np.mean(1 / values),
    }
    for average, value in expected.items():
        assert intdim.MADA(average=average).fit(base).dimension_ == pytest.approx(value)


def test_many_tied_neighbourhoods_are_an_error():
    # Each corner of a simplex has a close partner, and all other points equally far.
    X = np.vstack([np.hstack([np.eye(30), np.full((30, 1), side)]) for side in (0, 0.02)])
    with pytest.raises(ValueError, match="undefined at 100% of the points"):
        intdim.MADA().fit(X)
