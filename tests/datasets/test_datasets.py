import numpy as np
import pytest
from intdim import datasets
from intdim.datasets import add_noise, delay_embed, make
from intdim.datasets._thesis import MANIFOLDS
from scipy import stats
from scipy.spatial.distance import cdist, pdist

# (d, D) in the thesis's table 3.2, and for M8 in its table 3.1.
TABLE = {
    **{"M1": (10, 11), "M2": (3, 5), "M3": (4, 6), "M4": (4, 8), "M5": (2, 3), "M6": (6, 36)},
    **{"M7": (2, 3), "M8": (12, 72), "M9": (20, 20), "M10a": (10, 11), "M10b": (17, 18)},
    **{"M10c": (24, 25), "M10d": (70, 71), "M11": (2, 3), "M12": (20, 20), "M13": (1, 13)},
    **{"MN1": (18, 72), "MN2": (24, 96), "Mbeta": (10, 40)},
    **{"MP3": (3, 12), "MP6": (6, 21), "MP9": (9, 30)},
}


class NearlyConstant:
    """A generator whose draws lie close around one point, so that they span a tangent space."""

    def __init__(self, n_rows):
        self.n_rows, self.rng = n_rows, np.random.default_rng(0)

    def __getattr__(self, _):
        def draw(*arguments, size=None):
            shape = np.atleast_1d(size or arguments[-1])
            center = self.rng.uniform(0.2, 0.8, np.where(shape == self.n_rows, 1, shape))
            return center + 1e-7 * self.rng.normal(size=shape)

        return draw


@pytest.mark.parametrize("name", TABLE)
def test_each_manifold_has_the_dimension_of_the_table(name):
    data = make(name, 50)
    assert (data.dimension, data.X.shape[1]) == TABLE[name]
    patch = MANIFOLDS[name][1](NearlyConstant(200), 200, data.dimension)
    assert np.linalg.matrix_rank(patch - patch.mean(axis=0), tol=1e-10) == data.dimension


def test_the_benchmark_has_21_sets():
    assert set(datasets.THESIS_SETS) == set(TABLE) - {"M8"}


def test_a_ball_is_uniform():
    radii = np.linalg.norm(make("ball", dimension=7, n_features=20).X, axis=1)
    assert stats.kstest(radii**7, "uniform").pvalue > 0.01


def test_rotation_keeps_distances_and_seeds_repeat():
    plain, rotated = make("M7", 100), make("M7", 100, n_features=9)
    np.testing.assert_allclose(pdist(rotated.X), pdist(plain.X))
    assert not np.array_equal(make("M7", 100, random_state=1).X, plain.X)


def test_noise_has_its_level_and_is_independent_of_the_data():
    clean = make("gaussian", 1000, dimension=20).X
    tenth = np.median(np.sort(cdist(clean, clean))[:, 10])
    for noisy in (add_noise(clean, 0.4), make("gaussian", 1000, dimension=20, noise=0.4).X):
        assert (noisy - clean).std() == pytest.approx(0.4 * tenth / np.sqrt(40), rel=0.02)
        assert abs(np.corrcoef((noisy - clean).ravel(), clean.ravel())[0, 1]) < 0.03


def test_delay_embedding():
    series = np.arange(100.0)
    np.testing.assert_array_equal(delay_embed(series, 20, step=20), series.reshape(5, 20))
    channels = np.column_stack([series, -series])
    assert delay_embed(channels, 2, delay=5)[3].tolist() == [3, -3, 8, -8]
    with pytest.raises(ValueError, match="100 values, but one row spans 101"):
        delay_embed(series, 11, delay=10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "M99"}, "must be one of"),
        ({"name": "ball"}, "needs a dimension"),
        ({"name": "M7", "dimension": 3}, "has the dimension 2"),
        ({"name": "M7", "n_features": 2}, "n_features must be at least 3"),
    ],
)
def test_wrong_requests(arguments, message):
    with pytest.raises(ValueError, match=message):
        make(**arguments)
