"""`local_dimension`."""

import numpy as np
import pytest
from intdim import DataWarning, local_dimension
from intdim.datasets import make


@pytest.mark.parametrize("size", [500, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_separate_balls_get_their_own_dimensions(size, seed):
    truth = np.array([1, 3, 6])
    balls = [make("ball", size, dimension=d, n_features=12, random_state=seed).X for d in truth]
    values = local_dimension(np.vstack([ball + 5 * index for index, ball in enumerate(balls)]))
    is_right = np.round(values).reshape(3, size) == truth[:, None]
    assert is_right.mean(axis=1).min() >= 0.9


def test_the_bias_of_many_dimensions_is_corrected():
    values = local_dimension(make("ball", 2000, dimension=30, n_features=60).X)
    assert np.median(values) == pytest.approx(30, 0.07)


def test_duplicates_get_their_original_s_value_and_an_outlier_changes_nothing(base):
    values = local_dimension(np.vstack([base, base[5:8], np.full(30, 1e6)]))
    np.testing.assert_allclose(values[:400], local_dimension(base))
    np.testing.assert_array_equal(values[400:403], values[5:8])


def test_a_curve_beside_a_cube_keeps_its_own_dimension():
    rng = np.random.default_rng(0)
    X = np.vstack([np.pad(rng.random((1000, 1)), [(0, 0), (0, 5)]), rng.random((2000, 6)) + 5])
    with pytest.warns(DataWarning, match="at its bound.* 6, the number of columns"):
        on_curve = local_dimension(X)[:1000]
    assert on_curve.max() < 1.5
    assert on_curve.mean() == pytest.approx(1, abs=0.05)
