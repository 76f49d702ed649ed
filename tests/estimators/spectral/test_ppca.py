"""PPCA, against scikit-learn and the likelihoods of its models."""

import numpy as np
import pytest
from intdim import PPCA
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
