"""The thesis's baselines, against naive formulas and its tables."""

import intdim
import numpy as np
import printed
import pytest
from intdim import BPCA, KNNG, MLE, MLSVD, CorrInt, Hein, Pettis, TwoNN, benchmark
from intdim._context import Context
from intdim._search.cleaning import clean
from intdim.datasets import delay_embed, make
from scipy.spatial.distance import cdist, pdist
from scipy.stats import linregress


def nearest_distances(X):
    return np.sort(cdist(X, X), axis=1)[:, 1:]


def test_mle_follows_its_formula(base):
    r = nearest_distances(base)
    ks = np.arange(10, 21)
    sums = np.array([np.log(r[:, [k - 1]] / r[:, : k - 1]).sum(axis=1) for k in ks]).T
    fit = MLE().fit(base)
    np.testing.assert_allclose(fit.dimension_pw_, ((ks - 2) / sums).mean(axis=1))
    assert fit.dimension_ == pytest.approx(((ks - 2) / sums).mean())
    harmonic = np.mean(1 / (sums / (ks - 1)).mean(axis=0))
    assert MLE(average="harmonic").fit(base).dimension_ == pytest.approx(harmonic)


def test_one_point_with_tied_neighbours_does_not_swamp_mle():
    X = make("cube", 500, dimension=3).X
    star = 0.5 + 0.01 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    assert MLE(6).fit(np.vstack([X, star])).dimension_ == pytest.approx(3, abs=0.3)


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


def test_pettis_follows_its_formula(base):
    radii = nearest_distances(base)[:, 9:30].mean(axis=0)
    slope = linregress(np.log(np.arange(10, 31)), np.log(radii)).slope
    assert Pettis().fit(base).dimension_ == pytest.approx(1 / slope)


def test_twonn_follows_its_formula(base):
    r = nearest_distances(base)
    x = np.sort(np.log(r[:, 1] / r[:, 0]))[:360, None]
    slope = np.linalg.lstsq(x, -np.log(1 - np.arange(1, 361) / 400), rcond=None)[0].item()
    assert TwoNN().fit(base).dimension_ == pytest.approx(slope)


@pytest.mark.filterwarnings("ignore")
def test_twonn_agrees_with_scikit_dimension():
    skdim = pytest.importorskip("skdim")
    results = benchmark.run(
        {"ours": TwoNN(), "theirs": skdim.id.TwoNN()},
        benchmark.synthetic_problems(n_samples=1000, replicates=1),
    )
    for name in results.datasets:
        theirs = results.cells[name, "theirs"].mean
        assert results.cells[name, "ours"].mean == pytest.approx(theirs, rel=0.01), name


@pytest.mark.parametrize("theiler", [0, 9])
def test_corrint_fits_the_share_of_close_pairs(base, theiler):
    fit = CorrInt(theiler=theiler).fit(base)
    pairs = cdist(base, base)[np.triu_indices(len(base), theiler + 1)]
    integrals = [np.mean(pairs <= radius) for radius in fit.radii_]
    np.testing.assert_allclose(fit.integrals_, integrals)
    assert fit.dimension_ == pytest.approx(linregress(np.log(fit.radii_), np.log(integrals)).slope)


@pytest.mark.parametrize("name", ["lorenz", "sierpinski", "henon"])
def test_corrint_on_fractals(name):
    data = make(name, 20_000)
    assert CorrInt().fit(data.X).dimension_ == pytest.approx(data.dimension, abs=0.1)


def test_corrint_finds_no_attractor_in_white_noise():
    X = delay_embed(np.random.default_rng(0).normal(size=20_000), 4)
    assert CorrInt().fit(X).dimension_ == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize("name", ["M13", "M4", "M10c", "MP9"])
def test_hein_picks_the_flattest_of_all_candidates(name):
    X = make(name, 600).X
    fit = Hein().fit(X)
    X = X[clean(intdim.neighbor_graph(X, 5), Context()).used]
    pairs, sizes = pdist(X), len(X) / np.arange(1, 6)
    bandwidth = nearest_distances(X)[:, 0].mean()
    slopes = []
    for d in range(1, np.count_nonzero(np.ptp(X, axis=0)) + 1):
        h = bandwidth * (len(X) * np.log(sizes) / sizes / np.log(len(X))) ** (1 / d)
        u = np.maximum(1 - (pairs[:, None] / h) ** 2, 0).mean(axis=0) / h**d
        covariance = np.cov(np.log(h), np.log(u), aweights=sizes)
        slopes.append(covariance[0, 1] / covariance[0, 0])
    assert fit.dimension_ == 1 + np.argmin(np.abs(slopes))
    np.testing.assert_allclose(fit.slopes_, np.array(slopes)[fit.candidates_ - 1], atol=0.01)


@pytest.mark.parametrize("gamma", [1.0, 2.0])
def test_knng_agrees_with_new_searches_of_real_subsamples(gamma):
    X, rng = make("sphere", 1000, dimension=4).X, np.random.default_rng(0)
    sizes = np.repeat([700, 800, 900, 1000], 20)
    graphs = [intdim.neighbor_graph(rng.permutation(X)[:size], 8) for size in sizes]
    lengths = [np.sum(graph.distances**gamma) for graph in graphs]
    expected = gamma / (1 - linregress(np.log(sizes), np.log(lengths)).slope)
    fit = KNNG(8, min_neighbors=8, gamma=gamma, n_resamples=50, fractional=True).fit(X)
    assert fit.dimension_ == pytest.approx(expected, rel=0.04)


@pytest.fixture(scope="module")
def table_3_4():
    estimators = benchmark.thesis_estimators()
    chosen = {name: estimators[name] for name in ("MLE", "kNNG1", "kNNG2", "Hein", "CD")}
    return benchmark.run(chosen, benchmark.synthetic_problems(replicates=3))


def test_mle_matches_table_3_4(table_3_4):
    # The printed figures of these three do not follow from their printed definitions.
    for name in set(printed.TABLE_3_4) - {"M11", "MN1", "MN2"}:
        figure = printed.TABLE_3_4[name][1][0]
        assert table_3_4.cells[name, "MLE"].mean == pytest.approx(figure, rel=0.03), name


@pytest.mark.parametrize("name", ["kNNG1", "kNNG2", "Hein", "CD"])
def test_the_mpe_is_near_that_of_table_3_4(table_3_4, name):
    score = table_3_4.score(name)
    assert score.n_failed == 0
    assert score.mpe <= printed.TABLE_3_4_MPE[printed.THESIS_ESTIMATORS.index(name)] + 3


@pytest.mark.parametrize("cls", [MLSVD, BPCA])
@pytest.mark.parametrize("sigma", [0.001, 0.05, 0.2])
@pytest.mark.parametrize(
    ("n_samples", "d", "n_features"),
    [(2000, 1, 10), (2000, 2, 3), (1000, 5, 100), (2500, 20, 40), (2500, 50, 60), (150, 3, 200)],
)
def test_noisy_linear_subspaces_are_exact(cls, n_samples, d, n_features, sigma):
    for seed in range(3):
        X = make("gaussian", n_samples, dimension=d, n_features=n_features, random_state=seed).X
        X += np.random.default_rng([seed, 1]).normal(0, sigma, X.shape)
        assert cls().fit(X).dimension_ == d


def test_mlsvd_sees_past_curvature_and_ties():
    assert MLSVD().fit(make("sphere", dimension=6, n_features=20).X).dimension_ == 6
    assert MLSVD().fit(np.indices((8, 8, 8)).reshape(3, -1).T).dimension_ == 3
    assert MLSVD().fit(np.indices((100, 10)).reshape(2, -1).T).dimension_ == 2


@pytest.mark.parametrize("cls", [MLSVD, BPCA])
def test_a_spectrum_without_a_gap_is_an_error(cls):
    with pytest.raises(ValueError, match="finds no structure"):
        cls().fit(make("gaussian", 100, dimension=400).X)


def test_bpca_is_where_the_variational_iteration_ends():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(201, 12)) * np.r_[4, 3, 2, np.ones(9)]
    # Centring leaves 200 degrees of freedom.
    left, values, _ = np.linalg.svd((X - X.mean(axis=0)).T, full_matrices=False)
    V = left * values @ np.linalg.qr(rng.normal(size=(200, 12)))[0].T
    (D, N), H = V.shape, 8
    W, W_covariance, priors, noise = left[:, :H].copy(), np.zeros((H, H)), np.ones(H), 1.0
    for _ in range(3000):
        WW = W.T @ W + D * W_covariance
        Z_covariance = np.linalg.inv(WW / noise + np.eye(H))
        Z = V.T @ W @ Z_covariance / noise
        ZZ = Z.T @ Z + N * Z_covariance
        W_covariance = np.linalg.inv(ZZ / noise + np.diag(1 / priors))
        W = V @ Z @ W_covariance / noise
        WW = W.T @ W + D * W_covariance
        priors = WW.diagonal() / D
        noise = (np.sum(V**2) - 2 * np.sum(V * (W @ Z.T)) + np.trace(WW @ ZZ)) / (D * N)
    fit = BPCA().fit(X)
    assert fit.dimension_ == np.count_nonzero(np.linalg.norm(W, axis=0) > 1e-3) == 3
    assert fit.noise_variance_ * values[0] ** 2 / N == pytest.approx(noise, rel=2e-3)
