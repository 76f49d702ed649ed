"""Which rows count: near-duplicates, outliers and diffuse parts."""

import pickle

import intdim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import MLE, DataWarning, FastDANCo, NeighborGraph, TwoNN, estimate, neighbor_graph
from intdim.datasets import delay_embed, make
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.spatial.distance import pdist

N = 1500


def planted(dimension, fraction, factor, seed=0, n_rows=N):
    """Clean rows, then so many more that lie `factor` times nearer to one than is usual."""
    rng = np.random.default_rng(seed)
    X = make("gaussian", n_rows, dimension=dimension, n_features=2 * dimension, random_state=seed).X
    width = np.median(neighbor_graph(X, 1).distances) / factor / np.sqrt(X.shape[1])
    originals = rng.integers(n_rows, size=round(n_rows * fraction / (1 - fraction)))
    jitter = rng.normal(0, width, (len(originals), X.shape[1]))
    return np.vstack([X, X[originals] + jitter]), originals


def answers(X, **settings):
    estimators = TwoNN(**settings), MLE(**settings), FastDANCo(fractional=True, **settings)
    return [*(each.fit(X).dimension_ for each in estimators), estimate(X, **settings).dimension]


def lost(X, **settings):
    return np.mean(
        np.isin(intdim.ABID(5, **settings).fit(X).status_, ["near_duplicate", "outlier"])
    )


@pytest.mark.parametrize("fraction", [0.002, 0.05, 0.6])
@pytest.mark.parametrize(
    ("dimension", "factor"), [(5, 100), (5, 1000), (10, 10), (20, 3), (50, 3), (50, 1000)]
)
def test_near_duplicates_move_no_answer(dimension, factor, fraction):
    X, _ = planted(dimension, fraction, factor)
    assert answers(X) == pytest.approx(answers(X[:N]), rel=0.05)
    local, expected = intdim.local_dimension(X), intdim.local_dimension(X[:N])
    assert np.median(local[:N] / expected) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("fraction", [0.01, 0.3, 0.6])
@pytest.mark.parametrize(("dimension", "factor"), [(5, 1000), (10, 10), (20, 3)])
def test_nor_that_of_a_sample(dimension, factor, fraction):
    X, originals = planted(dimension, fraction, factor, n_rows=8000)
    n_queries = round(3000 / (1 - fraction))
    # TwoNN scatters by 2% on 3000 queries.
    assert answers(X, n_queries=n_queries) == pytest.approx(answers(X[:8000]), rel=0.05)
    fit = MLE(n_queries=n_queries).fit(X)
    assert np.mean((fit.status_ == "near_duplicate") == (fit.query_rows_ >= 8000)) > 0.99
    assert np.mean(fit.representative_ == np.r_[:8000, originals][fit.query_rows_]) > 0.99
    assert fit.n_near_duplicates_ == pytest.approx(len(originals), rel=0.05, abs=0.005 * len(X))


@given(seed=st.integers(0, 10**6), fraction=st.floats(0.003, 0.6), dimension=st.integers(8, 30))
def test_far_beyond_chance_exactly_the_originals_stay(seed, fraction, dimension):
    X, originals = planted(dimension, fraction, 300, seed, n_rows=400)
    fit, clean = MLE().fit(X), MLE().fit(X[:400])
    np.testing.assert_array_equal(fit.representative_, np.r_[:400, originals])
    np.testing.assert_array_equal(fit.status_[400:], "near_duplicate")
    np.testing.assert_array_equal(fit.dimension_pw_, clean.dimension_pw_[fit.representative_])
    assert (fit.n_near_duplicates_, fit.n_duplicates_) == (len(originals), 0)


@pytest.mark.parametrize("size", [2, 5, 12, 18, 20, 21, 45, 100])
def test_a_single_group(size):
    X = make("gaussian", 1000, dimension=15, n_features=30).X
    group = X[7] + np.random.default_rng(0).normal(0, 0.01, (size - 1, 30))
    assert MLE().fit(np.vstack([X, group])).dimension_ == MLE().fit(X).dimension_


@pytest.mark.parametrize(("n_groups", "size"), [(10, 12), (80, 16), (120, 20), (40, 31), (3, 90)])
@pytest.mark.parametrize(("dimension", "jitter"), [(5, 1e-3), (10, 0.02), (20, 0.2)])
@pytest.mark.parametrize("is_sampled", [False, True])
def test_large_groups_move_no_answer(n_groups, size, dimension, jitter, is_sampled):
    rng = np.random.default_rng(7)
    X = rng.normal(size=(N, dimension))
    extra = np.repeat(X[:n_groups], size - 1, axis=0)
    both = np.vstack([X, extra + rng.normal(0, jitter, extra.shape)])
    fit = MLE(n_queries=len(both) // 2 if is_sampled else None).fit(both)
    assert fit.dimension_ == pytest.approx(MLE().fit(X).dimension_, rel=0.05)


@pytest.mark.parametrize("size", [25, 60])
def test_small_clusters_apart_from_the_data_are_no_groups(size):
    rng = np.random.default_rng(0)
    centers = np.repeat(rng.normal(0, 5, (3, 10)), size, axis=0)
    X = np.vstack([rng.normal(size=(N, 10)), centers + rng.normal(0, 0.2, centers.shape)])
    assert MLE().fit(X).n_near_duplicates_ == 0


@pytest.mark.parametrize("seed", range(3))
def test_clusters_of_every_size_and_width_are_no_groups(seed):
    """As in the tokens of a text, where each word is a cluster."""
    rng, frequencies = np.random.default_rng(seed), 1 / np.arange(1, 3001)
    words = rng.choice(3000, 12_000, p=frequencies / frequencies.sum())
    centers, widths = rng.normal(size=(3000, 12)), rng.lognormal(-2.2, 0.6, (3000, 1))
    X = rng.normal(centers[words], widths[words])
    assert lost(X) < 0.05
    assert lost(X, n_queries=2000) < 0.05


@pytest.mark.parametrize("thin", [2, 3, 5])
@pytest.mark.parametrize("offset", [0, 20])
def test_each_part_may_have_its_own_jitter(thin, offset):
    rng = np.random.default_rng(3)
    dense, diffuse = rng.random((2000, thin)) @ np.eye(thin, 20), 2 * rng.normal(size=(600, 20))
    X = np.vstack([dense, offset + diffuse])
    jitter = np.r_[rng.normal(0, 2e-5, (300, 20)), rng.normal(0, 0.05, (200, 20))]
    both = np.vstack([X, np.r_[X[:300], X[-200:]] + jitter])
    fit = TwoNN().fit(both)
    assert fit.n_duplicates_ + fit.n_near_duplicates_ == pytest.approx(500, rel=0.01)
    assert fit.dimension_ == pytest.approx(TwoNN().fit(X).dimension_, rel=0.05)
    sample = TwoNN(n_queries=len(both)).fit(both)
    assert sample.dimension_ == pytest.approx(fit.dimension_, rel=0.05)


@pytest.mark.parametrize(
    "name", [name for name, cls in intdim.all_estimators().items() if cls().required_neighbors()]
)
def test_every_neighbour_method_merges_them(name, base):
    cls, jitter = intdim.all_estimators()[name], np.random.default_rng(0).normal(0, 1e-3, (200, 30))
    fit = cls().fit(np.vstack([base, base[:200] + jitter]))
    assert fit.n_near_duplicates_ == 200
    assert fit.dimension_ == pytest.approx(cls().fit(base).dimension_, rel=1e-6)


def without_points(graph):
    return NeighborGraph.from_arrays(graph.indices, graph.distances)


@pytest.mark.parametrize(
    "as_input",
    [
        sparse.csr_array,
        lambda X: neighbor_graph(X, 2),
        lambda X: neighbor_graph(X, 12),
        lambda X: without_points(neighbor_graph(X, 14)),
        lambda X: neighbor_graph(X, 2, n_queries=len(X)),
        lambda X: pickle.loads(pickle.dumps(neighbor_graph(X, 20, n_queries=len(X)))),
    ],
    ids=["sparse", "narrowest", "narrow", "foreign", "sampled", "unpickled"],
)
def test_every_kind_of_input_shares_the_rule(as_input):
    X, originals = planted(10, 0.3, 100)
    fit = TwoNN().fit(as_input(X))
    assert fit.n_near_duplicates_ == len(originals)
    assert fit.dimension_ == pytest.approx(TwoNN().fit(X[:N]).dimension_, rel=0.01)


def test_distances_alone_show_them():
    X, originals = planted(10, 0.3, 100)
    assert MLE(metric="precomputed").fit(pdist(X)).n_near_duplicates_ == len(originals)
    result = estimate(without_points(neighbor_graph(X, 20)))
    assert result.n_near_duplicates == len(originals)
    assert result.dimension == pytest.approx(10, abs=1)


def test_lists_that_cannot_be_refilled_are_left_out():
    X, _ = planted(10, 0.002, 100)
    expected = pytest.approx(MLE().fit(X[:N]).dimension_, rel=0.01)
    assert MLE().fit(without_points(neighbor_graph(X, 20))).dimension_ == expected
    with pytest.warns(DataWarning, match="20 neighbours are needed"):
        MLE().fit(without_points(neighbor_graph(planted(10, 0.03, 100)[0], 20)))
    with pytest.raises(ValueError, match=r"20 neighbours are needed.*near-duplicates"):
        MLE().fit(without_points(neighbor_graph(planted(10, 0.6, 100)[0], 20)))


def test_the_shortest_lists_merge_them_or_warn():
    X, _ = planted(20, 0.15, 50)
    expected = TwoNN().fit(without_points(neighbor_graph(X[:N], 2))).dimension_
    fit = TwoNN().fit(without_points(neighbor_graph(X, 4)))
    assert fit.dimension_ == pytest.approx(expected, rel=0.05)
    for k in (2, 3):
        with pytest.warns(DataWarning, match="too short to merge"):
            TwoNN().fit(without_points(neighbor_graph(X, k)))


def test_status_names_what_became_of_each_row(base):
    X = np.vstack([base, base[3], base[4] + 1e-3, base[4] + 1e-3, np.full((2, 30), 1e6)])
    expected = ["used"] * 400 + ["duplicate", "near_duplicate", "duplicate", "outlier", "duplicate"]
    fit, result, table = MLE().fit(X), estimate(X), intdim.compare(X, ["PCA", "MLE"])
    for status, representative in [
        (fit.status_, fit.representative_),
        (result.status, result.representative),
        (table.status, table.representative),
    ]:
        assert status.tolist() == expected
        assert representative.tolist() == [*range(400), 3, 4, 4, 403, 403]
    assert "3 duplicates, 1 near-duplicate, 1 outlier" in repr(result)


def test_users_can_keep_all_but_the_duplicates(base):
    X = np.vstack([base, base[3], base[:100] + 1e-3, np.full(30, 100)])
    fit = TwoNN(clean="duplicates").fit(X)
    assert np.flatnonzero(fit.status_ != "used").tolist() == [400]
    assert fit.dimension_ < 1
    assert estimate(X, clean="duplicates").n_points == 501
    assert intdim.compare(X, "TwoNN", clean="duplicates")["TwoNN"].dimension == fit.dimension_
    assert (
        intdim.scale_curve(X, clean="duplicates").dimensions[0]
        < 1
        < intdim.scale_curve(X).dimensions[0]
    )
    assert np.median(intdim.local_dimension(X[:-1], clean="duplicates")) < 4


def test_compare_runs_every_method_on_the_same_rows(base):
    X = np.vstack([base, base[:200] + np.random.default_rng(0).normal(0, 1e-3, (200, 30))])
    names = ["TwoNN", "MOM", "ECap", "FisherS", "Quantization"]
    expected = [entry.dimension for entry in intdim.compare(base, names)]
    assert [entry.dimension for entry in intdim.compare(X, names)] == expected


@given(n_rows=st.integers(30, 1000), dimension=st.integers(2, 40), seed=st.integers(0, 10**6))
def test_a_uniform_sample_loses_no_row(n_rows, dimension, seed):
    assert lost(np.random.default_rng(seed).random((n_rows, dimension))) == 0


@pytest.mark.parametrize(
    "name",
    [name for name in intdim.datasets.names() if name[0] == "M"]
    + ["henon", "lorenz", "sierpinski"],
)
@pytest.mark.parametrize("n_queries", [None, 1000])
def test_clean_sets_and_attractors_stay_whole(name, n_queries):
    assert lost(make(name, 2500).X, n_queries=n_queries) < 0.01


@pytest.mark.parametrize("n_columns", [2, 8, 30])
@pytest.mark.parametrize("memory", [1, 4, 30, 200])
@pytest.mark.parametrize("theiler", [0, 50])
def test_time_series_stay_whole(n_columns, memory, theiler):
    noise = np.random.default_rng(memory).normal(size=(3000, n_columns))
    for X in (
        lfilter([1], [1, -np.exp(-1 / memory)], noise, axis=0),
        gaussian_filter1d(noise, memory, axis=0),
    ):
        assert lost(X, theiler=theiler) < 0.01


@pytest.mark.parametrize("n_lags", [2, 6, 15])
def test_an_attractor_stays_whole_in_any_number_of_lags(n_lags):
    series = [0.1, 0.1]
    for _ in range(5000):
        series.append(1 - 1.4 * series[-1] ** 2 + 0.3 * series[-2])
    assert lost(delay_embed(series[200:], n_lags)) < 0.01


@pytest.mark.parametrize("thin", [1, 2, 5])
@pytest.mark.parametrize("n_thin", [125, 1000])
@pytest.mark.parametrize("offset", [0, 10])
@pytest.mark.parametrize("n_near_duplicates", [0, 100])
def test_a_thin_part_beside_a_thick_one_stays_whole(thin, n_thin, offset, n_near_duplicates):
    rng = np.random.default_rng(0)
    thick, part = (
        rng.normal(size=(1500, 20)),
        offset + rng.random((n_thin, thin)) @ np.eye(thin, 20),
    )
    extra = thick[:n_near_duplicates] + rng.normal(0, 0.01, (n_near_duplicates, 20))
    status = MLE().fit(np.vstack([thick, part, extra])).status_
    assert np.mean(status[: 1500 + n_thin] != "used") < 0.01
    np.testing.assert_array_equal(status[1500 + n_thin :], "near_duplicate")


@pytest.mark.parametrize("name", ["isolet", "isomap_faces_32x32", "mnist_3", "coil20"])
def test_real_sets_without_near_duplicates_lose_no_row(real_data, name):
    assert lost(real_data(name)) == 0


@pytest.mark.parametrize("per_date", [1, 2, 7, 12, 18])
@pytest.mark.parametrize("n_queries", [None, 1000])
def test_rows_that_share_a_date_are_distinct(per_date, n_queries):
    rng = np.random.default_rng(0)
    X = np.c_[1.7e9 + 86400 * rng.integers(2500 // per_date, size=2500), rng.normal(size=(2500, 4))]
    with pytest.warns(DataWarning) as caught:
        fit = MLE(n_queries=n_queries).fit(X)
    assert "column of large values" in str(caught[0].message)
    assert (fit.n_duplicates_, fit.n_near_duplicates_) == (0, 0)
    result = estimate(X, n_queries=n_queries)
    assert result.dimension == 5
    assert "divided by its standard deviation" in result.notes[0]


@pytest.mark.parametrize(("offset", "spread"), [(48, 1e-3), (1e8, 1)])
def test_nor_does_a_date_make_rounding_of_columns_with_an_offset(offset, spread):
    rng = np.random.default_rng(0)
    X = np.c_[1.7e9 + 86400 * rng.integers(900, size=2500), rng.normal(offset, spread, (2500, 3))]
    result = estimate(X)
    assert (result.n_duplicates, result.n_near_duplicates, result.dimension) == (0, 0, 4)


def test_distances_that_a_date_may_dominate_get_a_warning():
    rng = np.random.default_rng(0)
    X = np.c_[86400 * rng.integers(200, size=1000), rng.normal(size=(1000, 4))]
    assert "such as a date" in estimate(pdist(X), metric="precomputed").notes[0]


def test_a_lattice_with_jitter_has_no_key():
    rng = np.random.default_rng(0)
    result = estimate(rng.integers(10, size=(2500, 4)) + rng.normal(0, 0.01, (2500, 4)))
    assert result.dimension == 4
    assert not any("date" in note for note in result.notes)


def test_an_answer_far_above_the_columns_gets_a_warning():
    grid = np.indices((10, 10, 10)).reshape(3, -1).T
    with pytest.warns(DataWarning, match="in 3 columns"):
        TwoNN().fit(grid + np.random.default_rng(0).normal(0, 0.01, grid.shape))


@pytest.mark.parametrize("dimension", [2, 5])
def test_jitter_in_constant_columns_is_still_jitter(dimension):
    rng = np.random.default_rng(0)
    X = np.pad(rng.random((1500, dimension)), [(0, 0), (0, 20)])
    extra = X[:500] + rng.normal(0, 1e-6, X[:500].shape)
    assert MLE().fit(np.vstack([X, extra])).n_near_duplicates_ == pytest.approx(500, abs=2)


def test_a_few_flipped_bits_make_a_near_duplicate():
    rng = np.random.default_rng(0)
    bits = rng.normal(size=(1000, 12)) @ rng.normal(size=(12, 2000)) > 0
    extra = bits[:100] ^ (rng.random((100, 2000)) < 0.005)
    assert estimate(np.vstack([bits, extra]), metric="hamming").n_near_duplicates == 100


@pytest.mark.parametrize("n_diffuse", [100, 300, 2000])
@pytest.mark.parametrize("dimension", [8, 20])
def test_a_diffuse_class_is_a_part_with_its_own_dimension(n_diffuse, dimension):
    rng = np.random.default_rng(0)
    plane = rng.random((2000, 2)) @ np.eye(2, dimension)
    diffuse = 2 * rng.normal(size=(n_diffuse, dimension))
    rotation = np.linalg.qr(rng.normal(size=(100, dimension)))[0].T
    X = np.vstack([plane, diffuse, np.full(dimension, 1e6)]) @ rotation
    fit, values = MLE().fit(X), intdim.local_dimension(X)
    assert np.flatnonzero(fit.status_ != "used").tolist() == [len(X) - 1]
    assert np.median(values[:2000]) == pytest.approx(2, rel=0.05)
    assert np.median(values[2000:-1]) == pytest.approx(dimension, rel=0.2)
    expected = np.r_[MLE().fit(plane).dimension_pw_, MLE().fit(diffuse).dimension_pw_].mean()
    assert fit.dimension_ == pytest.approx(expected, rel=0.05)
    assert MLE(n_queries=1500).fit(X).dimension_ == pytest.approx(expected, rel=0.2)


def test_a_sample_merges_near_duplicates_beside_a_dense_part():
    rng = np.random.default_rng(0)
    diffuse = 2 * rng.normal(size=(1000, 20))
    extra = diffuse[:500] + rng.normal(0, 0.05, (500, 20))
    X = np.vstack([rng.random((6000, 2)) @ np.eye(2, 20), diffuse, extra])
    fit = MLE(n_queries=3000).fit(X)
    assert np.mean(fit.status_[fit.query_rows_ < 7000] != "used") < 0.01
    assert np.mean(fit.status_[fit.query_rows_ >= 7000] == "near_duplicate") > 0.95


@pytest.mark.parametrize(
    "score",
    [
        *(lambda X, cls=cls: cls().fit(X).dimension_pw_ for cls in (MLE, intdim.MOM, intdim.MADA)),
        intdim.local_dimension,
    ],
    ids=["MLE", "MOM", "MADA", "local_dimension"],
)
@pytest.mark.parametrize("n_far", [1, 2, 10])
def test_an_outlier_scores_no_lower_as_it_moves_out(score, n_far):
    rng = np.random.default_rng(0)
    X, direction = rng.normal(size=(600, 10)) @ rng.normal(size=(10, 64)), rng.normal(size=64)
    own = []
    for distance in [20, 100, 1e4, 1e8, 1e30]:
        values = score(np.vstack([X, X[:n_far] + distance * direction]))
        assert values[-1] > values[:600].max()
        own.append(values[-1])
    assert np.isfinite(own).all()
    assert (np.diff(own) > 0).all()


@pytest.mark.parametrize("distance", [100, 1e6, 1e30])
def test_an_outlier_s_patch_has_its_own_edges(distance, base):
    values = (
        intdim.KNNG(variant="local").fit(np.vstack([base, np.full(30, distance)])).dimension_pw_
    )
    assert values[:-1].max() < values[-1] < np.inf


def test_outliers_beside_near_duplicates(base):
    damaged, jitter = base[:3].copy(), np.random.default_rng(0).normal(0, 1e-3, (2, 30))
    damaged[:, 0] = -9999
    status = MLE().fit(np.vstack([base, damaged, base[:2] + jitter])).status_
    assert status[400:].tolist() == ["outlier"] * 3 + ["near_duplicate"] * 2


@pytest.mark.parametrize("n_far", [50, 100, 400])
@pytest.mark.parametrize("n_queries", [None, 2000])
def test_far_rows_that_each_have_their_own_direction_are_outliers(n_far, n_queries):
    cube = np.pad(np.random.default_rng(0).random((8000, 3)), [(0, 0), (0, n_far)])
    X = np.vstack([cube, cube[:n_far] + 20 * np.eye(n_far, 3 + n_far, 3)])
    fit = MLE(n_queries=n_queries).fit(X)
    assert fit.dimension_ == pytest.approx(MLE().fit(cube).dimension_, rel=0.03)
    assert fit.n_outliers_ == pytest.approx(n_far, abs=3 * np.sqrt(4 * n_far) if n_queries else 0)


@pytest.mark.parametrize("n_far", [10, 25, 38])
def test_scattered_rows_are_outliers_up_to_a_fiftieth_of_all(n_far):
    rng = np.random.default_rng(0)
    X = np.vstack(
        [np.pad(rng.normal(size=(2000, 5)), [(0, 0), (0, 45)]), 9 * rng.normal(size=(n_far, 50))]
    )
    assert np.flatnonzero(MLE().fit(X).status_ == "outlier").tolist() == [*range(2000, len(X))]
