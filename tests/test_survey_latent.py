"""SePCA and SPPCA."""

import numpy as np
import pytest
from intdim import SPPCA, SePCA
from intdim._context import Context
from intdim.estimators.spectral import exponential
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

LAWS = {
    "bernoulli": lambda theta: stats.bernoulli(expit(theta)),
    "poisson": lambda theta: stats.poisson(np.exp(theta / 2)),
}


def discrete(family, n_rows, n_features, dimension, seed=0):
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=(n_rows, dimension)) @ rng.normal(size=(dimension, n_features))
    return LAWS[family](theta + rng.normal(size=n_features)).rvs(random_state=rng)


@pytest.mark.parametrize("family", LAWS)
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


@pytest.mark.parametrize("family", LAWS)
@pytest.mark.parametrize("shape", [(100, 100), (2000, 20), (30, 300)])
def test_independent_columns_are_refused(family, shape):
    with pytest.raises(ValueError, match="look independent"):
        SePCA(family=family).fit(discrete(family, *shape, 0))


@pytest.mark.parametrize("family", LAWS)
def test_sepca_ignores_copies_constant_columns_and_threads(family):
    X = discrete(family, 300, 40, 3)
    padded = np.pad(np.vstack([X, X[:50]]), [(0, 0), (2, 0)], constant_values=1)
    fits = SePCA(family=family, n_jobs=1).fit(X), SePCA(family=family, n_jobs=2).fit(padded)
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


def test_sppca_finds_sparse_loadings_that_the_principal_axes_mix():
    rng = np.random.default_rng(0)
    blocks = np.kron(np.eye(3), np.ones((4, 1)))
    X = rng.normal(size=(2000, 3)) @ blocks.T + 0.3 * rng.normal(size=(2000, 12))
    sizes = np.abs(SPPCA().fit(X).loadings_)
    sizes = sizes[:, sizes[::4].argmax(axis=1)]
    np.testing.assert_allclose(sizes / sizes.max(), blocks, atol=0.07)


def test_sppcas_bound_lies_just_under_the_evidence():
    """Two features and one component leave two loadings to integrate over."""
    X = np.random.default_rng(0).normal(size=(30, 2)) @ [[1, 0.8], [0, 0.5]]
    fit = SPPCA().fit(X)
    X = X - X.mean(axis=0)
    X /= np.sqrt(np.linalg.eigvalsh(X.T @ X / 30)[-1])
    W = np.stack(np.meshgrid(*[np.arange(-4, 4, 0.02) + 0.01] * 2), axis=-1).reshape(-1, 2)
    covariances = W[:, :, None] * W[:, None] + fit.noise_variance_ * np.eye(2)
    misfits = np.einsum("kij,ij->k", np.linalg.inv(covariances), X.T @ X)
    likelihoods = -(30 * np.linalg.slogdet(2 * np.pi * covariances)[1] + misfits) / 2
    priors = stats.laplace.logpdf(W, scale=np.abs(fit.loadings_).mean()).sum(axis=1)
    evidence = logsumexp(likelihoods + priors) + 2 * np.log(0.02)
    # The bound sees one of the two signs of W.
    assert fit.dimension_ == 1
    assert evidence - 2 < fit.evidence_ + np.log(2) < evidence


@pytest.mark.parametrize("cls", [SePCA, SPPCA])
@pytest.mark.parametrize("shape", [(2000, 1, 10), (1000, 5, 100), (2500, 20, 40), (150, 3, 200)])
def test_a_subspace_in_noise_and_the_noise(cls, shape):
    n_rows, dimension, n_features = shape
    X = np.random.default_rng(0).normal(size=(n_rows, n_features))
    X[:, :dimension] *= 8
    fit = cls().fit(X)
    assert fit.dimension_ == dimension
    unit = np.linalg.eigvalsh(np.cov(X.T))[-1]
    assert fit.noise_variance_ * unit == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("cls", [SePCA, SPPCA])
def test_a_single_axis_of_noise_is_found(cls):
    X = np.random.default_rng(0).normal(size=(2500, 21)) * np.r_[np.full(20, 8), 1]
    assert cls().fit(X).dimension_ == 20


def test_sppca_refuses_more_components_than_it_fits():
    X = np.random.default_rng(0).normal(size=(600, 160)) * np.r_[np.full(140, 1e3), np.ones(20)]
    with pytest.raises(ValueError, match="at most 128 components"):
        SPPCA().fit(X)
