"""New rows against a reference, beside a naive search."""

import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
from intdim import Reference, local_dimension, neighbor_graph
from intdim.datasets import make
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

DATA = make("gaussian", 900, dimension=6, n_features=20).X
X, QUERIES = DATA[:800], DATA[800:]


def naive(queries, rows, k=20, metric="euclidean"):
    radii = np.array([np.sort(each[each > 0])[:k] for each in cdist(queries, rows, metric)])
    return -1 / np.log(radii / radii[:, -1:]).mean(axis=1)


def raw(queries, reference=X, **settings):
    return local_dimension(queries, reference=reference, smoothing=0, **settings)


def test_the_raw_score_is_that_of_ma_and_others():
    np.testing.assert_allclose(raw(QUERIES), naive(QUERIES, X))
    np.testing.assert_allclose(raw(QUERIES, n_neighbors=7), naive(QUERIES, X, 7))
    np.testing.assert_allclose(local_dimension(X, smoothing=0), naive(X, X))
    np.testing.assert_allclose(raw(QUERIES, metric="manhattan"), naive(QUERIES, X, 20, "cityblock"))
    units = [each / np.linalg.norm(each, axis=1, keepdims=True) for each in (QUERIES, X)]
    np.testing.assert_allclose(raw(QUERIES, metric="cosine"), naive(*units))


def test_repeats_are_no_neighbours():
    np.testing.assert_allclose(raw(X), naive(X, X))
    np.testing.assert_allclose(raw(X.astype(np.float32)), naive(X, X), rtol=1e-4)
    np.testing.assert_array_equal(raw(QUERIES, np.vstack([X, X])), raw(QUERIES))


@pytest.mark.parametrize("n_copies", [0, 3])
def test_nor_are_rounded_copies(n_copies):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(800, 40))
    reference = np.vstack([rows, *(rows[0] + rng.normal(0, 1e-3, (n_copies, 40)))])
    query = rows[:1].astype(np.float16)
    np.testing.assert_allclose(raw(query, reference), naive(rows[:1], rows), rtol=0.01)
    np.testing.assert_allclose(raw(query, reference, clean="duplicates"), naive(query, reference))


@pytest.mark.parametrize("dimension", [1, 2, 30])
def test_close_rows_by_chance_are_neighbours(dimension):
    rows, queries = np.split(np.random.default_rng(0).random((4000, dimension)), [1000])
    np.testing.assert_allclose(raw(queries, rows), naive(queries, rows))


def test_an_array_that_is_filled_again_is_noticed():
    buffer = X.copy()
    reference = Reference(buffer)
    buffer[:] = X[::-1]
    with pytest.raises(ValueError, match="was changed"):
        raw(QUERIES, reference)
    with pytest.raises(ValueError, match=r"pass X\[None\]"):
        raw(QUERIES[0])


@pytest.mark.parametrize("smoothing", [0, 6])
def test_no_query_affects_another(smoothing):
    reference = Reference(X)

    def score(queries):
        return local_dimension(queries, reference=reference, smoothing=smoothing)

    crowd = np.vstack([QUERIES, QUERIES + 1e-3, 50 + QUERIES])
    np.testing.assert_array_equal(score(crowd)[::10], [score(q[None])[0] for q in crowd[::10]])
    assert score(crowd)[200:].min() > 10 * score(QUERIES).max()
    assert score(QUERIES[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("n_rows", "dimension", "width", "metric"),
    [
        (6000, 3, 3, "euclidean"),
        (6000, 5, 40, "euclidean"),
        (2500, 300, 300, "euclidean"),
        (2500, 30, 30, "manhattan"),
        (2500, 99, 99, "hamming"),
    ],
)
def test_the_index_that_is_kept_serves_later_batches_exactly(n_rows, dimension, width, metric):
    rows = make("gaussian", n_rows + 700, dimension=dimension, n_features=width).X
    rows = rows > 0 if metric == "hamming" else rows.astype(np.float32)
    reference, start = Reference(rows[700:], metric=metric), 0
    for size, k, scale in ((1, 5, 1), (30, 20, 1), (600, 3, 1), (2, 40, 1), (67, 20, 30)):
        queries, start = (
            rows[start : start + size] * (scale if metric != "hamming" else 1),
            start + size,
        )
        with np.errstate(divide="ignore"):
            expected = naive(queries, rows[700:], k, metric.replace("manhattan", "cityblock"))
        is_finite = np.isfinite(expected)
        found = raw(queries, reference, n_neighbors=k)
        np.testing.assert_allclose(found[is_finite], expected[is_finite], rtol=1e-9)


def test_smoothed_values_follow_the_parts_of_the_reference():
    rng = np.random.default_rng(0)
    parts = [rng.normal(size=(1100, 12)) * (np.arange(12) < d) + 30 * d for d in (2, 7)]
    values = local_dimension(
        np.vstack([part[:100] for part in parts]), reference=np.vstack([p[100:] for p in parts])
    )
    np.testing.assert_allclose(values, np.repeat([2, 7], 100), rtol=0.2)


def test_columns_in_other_units_are_scaled_as_the_reference_s_are():
    rows = np.random.default_rng(0).random((900, 6)) * np.logspace(0, 10, 6)
    scaled = rows / rows[:800].std(axis=0)
    np.testing.assert_allclose(raw(rows[800:], rows[:800]), naive(scaled[800:], scaled[:800]))
    as_given = raw(rows[800:], rows[:800], standardize=False)
    np.testing.assert_allclose(as_given, naive(rows[800:], rows[:800]))


def test_any_form_of_the_reference_and_of_the_queries():
    cells, new = (
        anndata.AnnData(obsm={"X_pca": each}, shape=(len(each), 1)) for each in (X, QUERIES)
    )
    used = Reference(cells, key="X_pca")
    raw(QUERIES, used)
    for queries, reference, settings in [
        (QUERIES.tolist(), neighbor_graph(X), {}),
        (csr_array(QUERIES), X, {}),
        (pd.DataFrame(QUERIES), csr_array(X), {}),
        (new, cells, {"key": "X_pca"}),
        (new, X, {"key": "X_pca"}),
        (new, pickle.loads(pickle.dumps(used)), {}),
    ]:
        np.testing.assert_allclose(raw(queries, reference, **settings), naive(QUERIES, X))


def named(rows, step=1):
    return pd.DataFrame(rows, columns=[f"x{i}" for i in range(20)][::step])


@pytest.mark.parametrize(
    ("queries", "reference", "settings", "message"),
    [
        (QUERIES[:, :5], X, {}, "X has 5 features"),
        (named(QUERIES, -1), named(X), {}, "another order"),
        (QUERIES, X[:20], {}, "at least 21 distinct rows"),
        (QUERIES, X * np.nan, {}, "reference cannot be used.*NaN"),
        (QUERIES * np.nan, X, {}, "NaN"),
        (QUERIES, cdist(X, X), {"metric": "precomputed"}, "no coordinates"),
        (QUERIES, neighbor_graph(X, n_queries=100), {}, "only a sample"),
        (QUERIES, Reference(X), {"metric": "cosine"}, "cannot change a Reference"),
    ],
)
def test_bad_input(queries, reference, settings, message):
    with pytest.raises(ValueError, match=message):
        raw(queries, reference, **settings)
