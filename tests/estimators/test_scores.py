"""`score_samples` gives a new row the value that it would have had in the fit."""

import pickle

import intdim
import numpy as np
import pytest
from intdim import KNNG, MLE, LocalPCA, all_estimators
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

X = intdim.datasets.make("sphere", 330, dimension=3, n_features=9).X
FITTED, NEW = X[:300], X[300:]
LOCAL = [cls() for cls in all_estimators().values() if hasattr(cls(), "score_samples")]
VARIANTS = [
    KNNG(variant="local", fractional=True),
    KNNG(variant="debiased", fractional=True),
    LocalPCA(variant="pooled"),
    MLE(metric="cosine"),
]


def test_just_the_estimators_with_a_value_for_each_row_have_it():
    names = {type(each).__name__ for each in LOCAL}
    assert names == {"ABID", "ESS", "LocalPCA", "MADA", "MLE", "MOM", "TensorVoting", "TLE"}


@pytest.mark.parametrize("estimator", LOCAL + VARIANTS, ids=repr)
def test_a_fitted_row_gets_its_own_value(estimator):
    rows = np.vstack([FITTED[:50], FITTED])
    fit = pickle.loads(pickle.dumps(clone(estimator).fit(rows)))
    np.testing.assert_allclose(fit.score_samples(rows), fit.dimension_pw_, rtol=1e-9)


@pytest.mark.parametrize("estimator", LOCAL, ids=repr)
def test_a_new_row_gets_the_value_of_a_fit_that_adds_it_alone(estimator):
    scores = clone(estimator).fit(FITTED).score_samples(np.vstack([NEW, NEW + 1e-4]))
    expected = [clone(estimator).fit(np.vstack([FITTED, row])).dimension_pw_[-1] for row in NEW[:3]]
    np.testing.assert_allclose(scores[:3], expected, rtol=1e-9)


def test_a_voronoi_cell_is_that_of_the_nearest_row():
    fit = LocalPCA(variant="voronoi").fit(FITTED)
    np.testing.assert_array_equal(fit.score_samples(FITTED + 1e-3), fit.dimension_pw_)


def test_an_outlier_of_the_fit_hides_no_new_one():
    far = np.full((1, 9), 100.0)
    fit = MLE().fit(np.vstack([FITTED, far]))
    assert fit.score_samples(far + 0.1)[0] > 30 * fit.score_samples(NEW).max()


def test_it_says_why_it_cannot_score():
    with pytest.raises(NotFittedError):
        MLE().score_samples(NEW)
    with pytest.raises(ValueError, match="leave out n_queries"):
        MLE(n_queries=100).fit(X).score_samples(NEW)
    with pytest.raises(ValueError, match="X has 2 features"):
        MLE().fit(X).score_samples(NEW[:, :2])
