"""PPCA, what it shares with the other subspace models, and KernelPCA."""

import intdim
import numpy as np
import pytest
from intdim import BPCA, PPCA, SPPCA, KernelPCA, SePCA
from intdim.datasets import make
from scipy import stats
from sklearn import decomposition
from sklearn.decomposition._pca import _assess_dimension


def spiked(n_rows, n_noisy, noise, seed=0):
    """The data of Minka's experiments: five components, and equal noise in the other axes."""
    variances = np.r_[10, 8, 6, 4, 2, np.full(n_noisy, noise)]
    return np.random.default_rng(seed).normal(size=(n_rows, len(variances))) * np.sqrt(variances)


def test_minkas_evidence_is_scikit_learns():
    fit = PPCA().fit(spiked(100, 5, 1))
    expected = [_assess_dimension(fit.variances_, k, 100) for k in range(1, 10)]
    np.testing.assert_allclose(fit.scores_[1:], expected, rtol=1e-10)


@pytest.mark.parametrize("setting", [(100, 5, 1), (60, 95, 0.25)], ids=["tall", "wide"])
def test_minkas_experiments_mostly_give_five(setting):
    answers = [PPCA().fit(spiked(*setting, seed)).dimension_ for seed in range(30)]
    assert stats.mode(answers).mode == 5


@pytest.mark.parametrize("criterion", ["isotropic", "rajan_rayner"])
def test_a_score_is_the_likelihood_of_its_model(criterion):
    X = spiked(200, 3, 0.3)
    scores = decomposition.PCA().fit_transform(X)
    scores /= scores[:, 0].std()
    signal, noise = scores[:, :4], scores[:, 4:]
    if criterion == "isotropic":
        densities = stats.norm.pdf(signal, scale=signal.std())
    else:
        centers = np.abs(signal).max() * (np.arange(-999, 1000, 2) / 1000)
        densities = stats.norm.pdf(signal[..., None], centers, noise.std()).mean(axis=-1)
    expected = np.log(densities).sum() + stats.norm.logpdf(noise, scale=noise.std()).sum()
    assert PPCA(criterion=criterion).fit(X).scores_[4] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"criterion": "isotropic"}, "more rows than features"), ({"theiler": 9}, "independent rows")],
)
def test_too_few_observations_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        PPCA(**settings).fit(spiked(60, 95, 0.25))


def test_wide_noise_is_refused():
    with pytest.raises(ValueError, match="no direction stands out"):
        PPCA().fit(np.random.default_rng(0).normal(size=(40, 200)))


def test_the_kernels_eigenvalues_are_scikit_learns():
    X = make("M7", 200).X
    squared_sigma = (0.5 * np.linalg.norm(X - X.mean(axis=0), axis=1).max()) ** 2
    peer = decomposition.KernelPCA(kernel="rbf", gamma=0.5 / squared_sigma).fit(X)
    fit = KernelPCA(width=0.5).fit(X)
    np.testing.assert_allclose(fit.variances_[:20], peer.eigenvalues_[:20] / peer.eigenvalues_[0])
    assert fit.dimension_ > KernelPCA().fit(X).dimension_


def test_flat_data_with_a_long_tail_reads_right():
    assert KernelPCA().fit(np.exp(np.random.default_rng(0).normal(size=(600, 3)))).dimension_ == 3


def subspace(n_rows, n_features, dimension, noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, dimension)) @ rng.normal(size=(dimension, n_features))
    return X + rng.normal(0, noise, X.shape)


@pytest.mark.parametrize("cls", [PPCA, BPCA, SePCA, SPPCA])
@pytest.mark.parametrize("shape", [(600, 50), (120, 120), (60, 200)])
def test_faint_noise_is_never_taken_for_rank(cls, shape):
    for noise in np.geomspace(1e-8, 1e-2, 19):
        assert cls().fit(subspace(*shape, 5, noise)).dimension_ == 5, noise


@pytest.mark.parametrize("cls", [BPCA, SPPCA])
def test_a_variational_fit_with_too_few_rows_gets_a_warning(cls):
    X = subspace(100, 60, 40, 0.01)
    assert PPCA().fit(X).dimension_ == 40
    with pytest.warns(intdim.DataWarning, match=r"drop sharply after 40.*Use PPCA"):
        cls().fit(X)
