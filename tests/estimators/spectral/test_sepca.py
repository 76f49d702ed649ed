"""SePCA, against its posterior and on data with known factors."""

import numpy as np
import pytest
from intdim import SePCA
from intdim._context import Context
from intdim.estimators.spectral import exponential
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit

DISTRIBUTIONS = {
    "bernoulli": lambda theta: stats.bernoulli(expit(theta)),
    "poisson": lambda theta: stats.poisson(np.exp(theta / 2)),
}


def discrete(family, n_rows, n_features, dimension, seed=0):
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=(n_rows, dimension)) @ rng.normal(size=(dimension, n_features))
    return DISTRIBUTIONS[family](theta + rng.normal(size=n_features)).rvs(random_state=rng)


@pytest.mark.parametrize("family", DISTRIBUTIONS)
@pytest.mark.parametrize("shape", [(600, 40, 1), (1500, 30, 3), (100, 300, 4), (400, 100, 10)])
def test_sepca_counts_the_factors_behind_bits_and_counts(family, shape):
    assert SePCA(family=family).fit(discrete(family, *shape, seed=1)).dimension_ == shape[2]


def test_the_right_family_sees_past_the_bend_of_its_link():
    counts = discrete("poisson", 1500, 100, 2)
    assert SePCA(family="poisson").fit(counts).dimension_ == 2
    assert SePCA().fit(counts).dimension_ > 10


def test_three_noisy_prototypes_span_a_plane():
    rng = np.random.default_rng(0)
    bits = np.repeat(rng.random((3, 32)) < 0.5, 100, axis=0) ^ (rng.random((300, 32)) < 0.1)
    assert SePCA(family="bernoulli").fit(bits).dimension_ == 2


@pytest.mark.parametrize("family", DISTRIBUTIONS)
@pytest.mark.parametrize("shape", [(100, 100), (2000, 20), (30, 300)])
def test_independent_columns_are_refused(family, shape):
    with pytest.raises(ValueError, match="look independent"):
        SePCA(family=family).fit(discrete(family, *shape, 0))


@pytest.mark.parametrize("family", DISTRIBUTIONS)
def test_sepca_ignores_duplicates_constant_columns_and_threads(family):
    X = discrete(family, 300, 40, 3)
    padded = np.pad(np.vstack([X, X[:50]]), [(0, 0), (2, 0)], constant_values=1)
    fits = SePCA(family=family, n_jobs=1).fit(X), SePCA(family=family, n_jobs=2).fit(padded)
    assert fits[0].dimension_ == fits[1].dimension_
    np.testing.assert_allclose(fits[0].variances_, fits[1].variances_)


@pytest.mark.parametrize(("family", "value"), [("bernoulli", 2), ("poisson", -1), ("poisson", 0.5)])
def test_an_impossible_value_is_named(family, value):
    X = discrete(family, 100, 40, 2).astype(float)
    X[1], X[17, 4] = X[0], value
    with pytest.raises(ValueError, match=f"takes only .* row 17, column 4 is {value}"):
        SePCA(family=family).fit(X)


def test_sepca_refuses_more_components_than_it_fits(monkeypatch):
    monkeypatch.setattr(exponential, "MOST_COMPONENTS", 8)
    with pytest.raises(ValueError, match="fewer than 8 components"):
        SePCA(family="poisson").fit(discrete("poisson", 400, 100, 10))


def test_the_sweeps_end_at_a_mode_of_the_posterior():
    """With its precision put in, a column's prior is (M / 2) log of its squared length."""
    X, strength = discrete("bernoulli", 120, 30, 1).astype(float), 70.0

    def loss(values):
        scores, loadings, offsets = np.split(values, [120, 150])
        means = expit(np.outer(scores, loadings) + offsets)
        size, errors = loadings @ loadings, means - X
        value = (scores @ scores + strength * np.log(size)) / 2
        slopes = errors @ loadings + scores, scores @ errors + strength * loadings / size
        value -= stats.bernoulli.logpmf(X, means).sum()
        return value, np.concatenate([*slopes, errors.sum(axis=0)])

    left, _, right = np.linalg.svd(X - X.mean(axis=0))
    mode = minimize(loss, np.r_[8 * left[:, 0], 6 * right[0], np.zeros(30)], jac=True).x[120:150]
    family = exponential.FAMILIES["bernoulli"]
    (loadings,) = exponential.relevant_loadings(X, family, strength, Context(1)).T
    np.testing.assert_allclose(loadings * np.sign(loadings @ mode), mode, atol=0.02)


def test_the_gaussian_closed_form_is_where_the_iteration_ends():
    X = np.random.default_rng(0).normal(size=(300, 20)) * np.r_[4, 2, 1.6, 1.2, np.ones(16)]
    fit = SePCA().fit(X)
    _, sizes, axes = np.linalg.svd(X := X - X.mean(axis=0))
    X /= np.sqrt(fit.noise_variance_ * sizes[0] ** 2 / 299)
    strength, W = 1.25 * (300**0.5 + 20**0.5) ** 2 / 4, 3 * axes[:8].T
    for _ in range(300):
        Z = X @ W @ np.linalg.inv(W.T @ W + np.eye(8))
        W = X.T @ Z @ np.linalg.inv(Z.T @ Z + np.diag(strength / (1e-12 + np.sum(W**2, axis=0))))
    assert fit.dimension_ == np.count_nonzero(np.linalg.norm(W, axis=0) > 1e-3) == 3
