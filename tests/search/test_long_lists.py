"""Lists that are searched in batches give what lists in memory give."""

import intdim
import numpy as np
import pytest
from intdim._search import long_lists
from intdim.datasets import make

pytestmark = pytest.mark.filterwarnings("ignore::intdim.DataWarning")
BATCHED = [name for name, cls in intdim.all_estimators().items() if cls.traits.takes_batches]


def use_batches(monkeypatch):
    monkeypatch.setattr(long_lists, "_MOST_ENTRIES", 0)
    monkeypatch.setattr(long_lists, "_BATCH_ENTRIES", 0)


@pytest.fixture(scope="module")
def untidy():
    """Duplicates, near-duplicates, a pair of outliers, and a diffuse part with short lists."""
    rng = np.random.default_rng(0)
    X = make("cube", 1500, dimension=3, n_features=8).X
    diffuse = 60 * rng.normal(size=(45, 8)) * [1, 1, 0, 0, 0, 0, 0, 0]
    outliers = 1e5 + 2e4 * rng.normal(size=(2, 8))
    parts = [X, X[:30], X[100:250] + 1e-4 * rng.normal(size=(150, 8)), diffuse, outliers]
    return rng.permutation(np.vstack(parts))


def test_the_data_is_as_untidy_as_it_is_meant_to_be(untidy):
    fit = intdim.MLE().fit(untidy)
    assert min(fit.n_duplicates_, fit.n_near_duplicates_, fit.n_outliers_) > 0


@pytest.mark.parametrize("theiler", [0, 3])
@pytest.mark.parametrize("name", BATCHED)
def test_a_fit_is_the_same(name, theiler, untidy, monkeypatch):
    estimator = getattr(intdim, name)(n_neighbors=50, theiler=theiler)
    expected = dict(vars(estimator.fit(untidy)))
    use_batches(monkeypatch)
    np.testing.assert_equal(vars(estimator.fit(untidy)), expected)


def test_a_comparison_is_the_same(untidy, monkeypatch):
    names = ["TwoNN", "Pettis", "MOM", "KNNG", "Trunk", "Auto"]
    expected = [entry.dimension for entry in intdim.compare(untidy, names)]
    use_batches(monkeypatch)
    assert None not in expected
    assert [entry.dimension for entry in intdim.compare(untidy, names)] == expected


def test_a_scale_curve_is_the_same_but_for_the_noise_of_its_band(monkeypatch):
    X = make("cube", 20_000, dimension=3).X * [1, 1, 1000]
    expected = intdim.scale_curve(X, n_neighbors=64)
    use_batches(monkeypatch)
    curve = intdim.scale_curve(X, n_neighbors=64)
    assert curve.is_standardized
    np.testing.assert_array_equal(curve.dimensions, expected.dimensions)
    np.testing.assert_allclose(curve.upper - curve.lower, expected.upper - expected.lower, rtol=0.2)


def test_too_few_distinct_rows_are_still_refused(monkeypatch):
    use_batches(monkeypatch)
    with pytest.raises(ValueError, match="60 distinct rows"):
        intdim.ESS().fit(np.tile(make("cube", 60, dimension=3).X, (10, 1)))


def test_the_lists_are_never_held(monkeypatch):
    X, k = make("cube", 10_000, dimension=3).X, 400
    use_batches(monkeypatch)
    sizes = []
    nearest = intdim._core.nearest

    def record(*arguments):
        sizes.append((found := nearest(*arguments))[0].size)
        return found

    monkeypatch.setattr(intdim._core, "nearest", record)
    intdim.MOM(k).fit(X)
    assert sum(sizes) == len(X) * k
    assert max(sizes) < len(X) * k / 20
