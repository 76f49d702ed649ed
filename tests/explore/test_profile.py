"""`profile` gives what a loop over the members would."""

import threading
import time
import weakref
from datetime import datetime
from pathlib import Path

import anndata
import intdim
import numpy as np
import pandas as pd
import polars as pl
import pytest
from intdim import MLE, TwoNN, estimate, neighbor_graph, profile
from intdim.datasets import make
from intdim.explore.profiles.measure import Measure
from scipy.sparse import coo_array, csr_array
from scipy.spatial.distance import cdist
from tqdm import tqdm


def cloud(dimension, n_rows=200, seed=0):
    return make("gaussian", n_rows, dimension=dimension, n_features=12, random_state=seed).X


def with_bar(sets):
    return tqdm(iter(sets), disable=True)


def twonn(X, **settings):
    return TwoNN(**settings).fit(X).dimension_


def rows_seen(X, **settings):
    """The array of each fit, in order."""
    seen = []
    result = profile(X, lambda rows: seen.append(np.asarray(rows)) or 1, n_jobs=1, **settings)
    return seen, result


CLOUDS = [cloud(2), cloud(5, 150), cloud(3, 400)]
EQUAL = [cloud(2), cloud(5), cloud(3)]
STATES = np.random.default_rng(0).normal(size=(6, 5, 4))
#: Padded on the right, on the left, not at all, with a hole, and with no token.
MASK = np.array(
    [[1, 1, 1, 0, 0], [0, 0, 0, 1, 1], [1] * 5, [1, 0, 1, 1, 0], [0] * 5, [0, 1, 0, 0, 0]]
)
TEXTS = [STATES[i][MASK[i] == 1] for i in (0, 1, 2, 3, 5)]


@pytest.mark.parametrize(
    "holder", [list, tuple, iter, lambda sets: np.array(sets, dtype=object), enumerate, with_bar]
)
def test_ragged_data_sets_get_the_answers_of_a_loop(holder):
    result, expected = profile(holder(CLOUDS)), [estimate(X) for X in CLOUDS]
    assert result.labels == [0, 1, 2]
    assert result.dimensions.tolist() == [each.dimension for each in expected] == [2, 5, 3]
    assert list(zip(result.lower, result.upper, strict=True)) == [e.interval for e in expected]
    assert [member.n_rows for member in result] == [200, 150, 400]
    assert "150 to 400 rows" in result.notes[0]


def test_labels_come_from_keys_and_pairs_and_a_stack_has_members():
    named = dict(zip("abc", EQUAL, strict=True))
    for X in (named, named.items(), list(named.items())):
        assert profile(X, TwoNN).labels == ["a", "b", "c"]
    assert profile(named, TwoNN)["b"].dimension == twonn(EQUAL[1])
    assert profile(np.stack(EQUAL), TwoNN).dimensions.tolist() == list(map(twonn, EQUAL))


def test_a_member_is_anything_that_estimate_takes(tmp_path):
    X = EQUAL[1]
    np.save(tmp_path / "a.npy", X)
    members = [X.tolist(), pd.DataFrame(X), csr_array(X), anndata.AnnData(X)]
    members += [intdim.open_rows(tmp_path / "a.npy"), neighbor_graph(X, 12)]
    assert profile(members, TwoNN).dimensions == pytest.approx(twonn(X))
    assert profile(members).dimensions.tolist() == [5] * 6


class Foreign:
    def fit(self, X):
        self.dimension_ = len(X)
        X[:] = 0


@pytest.mark.parametrize(
    ("estimator", "alone"),
    [
        ("TwoNN", twonn),
        (MLE(10), lambda X: MLE(10).fit(X).dimension_),
        (intdim.PCA, np.linalg.matrix_rank),
        (estimate, lambda X: estimate(X).dimension),
        (intdim.Auto(), lambda X: estimate(X).dimension),
        (lambda X: estimate(X, n_jobs=2), lambda X: estimate(X).dimension),
        (Foreign(), len),
        (len, len),
    ],
)
def test_any_estimator_runs_and_nothing_is_changed(estimator, alone):
    copies = [X.copy() for X in CLOUDS]
    assert profile(copies, estimator).dimensions.tolist() == list(map(alone, CLOUDS))
    assert not hasattr(estimator, "dimension_")
    assert all(map(np.array_equal, copies, CLOUDS))


def test_settings_reach_the_estimator():
    expected = [twonn(X, metric="manhattan", theiler=1) for X in CLOUDS]
    assert profile(CLOUDS, TwoNN(theiler=1), metric="manhattan").dimensions.tolist() == expected


def test_threads_change_no_bit():
    def run(n_jobs):
        estimator = intdim.MiND_KL(random_state=np.random.default_rng(0))
        return profile(CLOUDS * 3, estimator, n_rows=100, n_subsamples=2, n_jobs=n_jobs).members

    assert run(1) == run(2) == run(11)


def test_a_member_that_fails_has_its_reason_and_the_rest_go_on():
    holed = EQUAL[0].copy()
    holed[7, 1] = np.nan
    grid = np.indices((6, 6, 6)).reshape(3, -1).T
    result = profile([holed, EQUAL[1], np.ones((50, 3)), "a.npy", grid, None, EQUAL], TwoNN)
    assert result.dimensions[1] == twonn(EQUAL[1])
    assert np.isnan(np.delete([result.dimensions, result.lower, result.upper], 1, axis=1)).all()
    causes = ["row 7", None, "1 distinct rows", "open_rows", "tied", "NoneType", "join batches"]
    for member, cause in zip(result, causes, strict=True):
        assert member.reason is None if cause is None else cause in member.reason
    assert "6 failed" in str(result)
    assert profile(EQUAL, lambda X: 1 / 0)[0].reason.startswith("ZeroDivisionError")


def test_a_change_of_kind_is_no_trend():
    decaying = np.random.default_rng(0).normal(size=(200, 60)) / np.arange(1, 61) ** 0.6
    assert "1 of 4 members have an effective dimension" in profile([*EQUAL, decaying]).notes[0]
    assert profile(EQUAL).notes == profile([decaying] * 2).notes == ()


def test_a_doubt_is_a_note_of_its_own_member():
    result = profile([EQUAL[1], np.round(4 * cloud(3, 600))] * 4, TwoNN)
    assert [bool(member.notes) for member in result] == [False, True] * 4


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        (None, [np.vstack(TEXTS)]),
        ("tokens", [np.vstack(TEXTS)]),
        ("first", [[text[0] for text in TEXTS]]),
        ("last", [[text[-1] for text in TEXTS]]),
        ("mean", [[text.mean(axis=0) for text in TEXTS]]),
        ("text", [*TEXTS[:4], np.empty((0, 4)), TEXTS[4]]),
    ],
)
def test_pooling_never_sees_the_padding(pool, expected):
    states = np.where(MASK[..., None], STATES, np.nan)
    for X, n_layers in ((states, 1), ((states, states), 2), (np.stack([states] * 3), 3)):
        seen, result = rows_seen(X, mask=MASK, pool=pool)
        for rows, wanted in zip(seen, expected * n_layers, strict=True):
            np.testing.assert_allclose(rows, wanted, rtol=1e-14)
        assert "1 texts have no token" in result.notes[0]
    assert result.labels[-1] == ((2, 5) if pool == "text" else 2)


def test_maps_are_flattened_and_the_result_says_how_it_read_them():
    maps = np.random.default_rng(0).normal(size=(9, 2, 3, 3))
    seen, result = rows_seen({"conv": maps, "head": maps[:, 0, 0], "tokens": STATES})
    assert [rows.shape for rows in seen] == [(9, 18), (9, 3), (30, 4)]
    np.testing.assert_array_equal(seen[0], maps.reshape(9, -1))
    assert "flattened" in result.notes[0]
    assert "no mask" in result.notes[1]
    assert rows_seen([STATES], pool="flatten")[0][0].shape == (6, 20)


NUMBERED = np.arange(400.0)[:, None] * [1, 1]
LABELS = np.random.default_rng(0).permutation(["b"] * 300 + ["a"] * 90 + ["tiny"] * 10)


def test_groups_are_subsampled_to_one_size():
    seen, result = rows_seen(NUMBERED, groups=LABELS)
    assert result.labels == ["a", "b", "tiny"]
    assert [set(LABELS[rows[:, 0].astype(int)]) for rows in seen] == [{"a"}] + [{"b"}] * 5
    assert {len(np.unique(rows[:, 0])) for rows in seen} == {90}
    assert len({rows.tobytes() for rows in seen}) == 6
    assert "10 distinct rows" in result["tiny"].reason
    assert "equal size: 90 rows" in str(result)


def test_only_distinct_rows_make_a_group_s_size():
    X = np.vstack([np.repeat(NUMBERED[:60], 5, axis=0), NUMBERED[100:]])
    seen, _ = rows_seen(X, groups=np.arange(600) // 300)
    assert {(len(rows), len(np.unique(rows, axis=0))) for rows in seen} == {(60, 60)}


def test_the_groups_of_all_data_sets_have_one_size():
    table = pd.DataFrame(NUMBERED)
    frames = [table.assign(type=np.arange(400) < n_first) for n_first in (150, 60)]
    assert [member.n_rows for member in profile(frames, len, groups="type")] == [60] * 4
    later = profile(iter(frames), len, groups="type")
    np.testing.assert_array_equal(later.dimensions, [150, 150, 150, np.nan])


def test_one_batch_is_not_taken_for_a_stack():
    maps = np.random.default_rng(0).normal(size=(120, 4, 3, 3))
    assert profile(maps, np.size, pool="flatten").dimensions.tolist() == [maps.size]
    for batch in (maps, maps[..., 0]):
        assert profile(batch, np.size, groups=[0, 1] * 60).dimensions.sum() == batch.size
    assert "stack of 120" in profile(maps, len).notes[0]


def test_any_scalar_is_a_label():
    assert profile([(Path("a"), NUMBERED)], len).labels == [Path("a")]
    days = np.array(["2020-01-02", "2020-01-01"] * 200, dtype="M8[ns]")
    assert profile(NUMBERED, len, groups=days).labels == [datetime(2020, 1, n) for n in (1, 2)]


@pytest.mark.parametrize(("n_rows", "n_queries"), [(79_999, None), (80_000, 16_000)])
def test_a_member_is_sampled_later_and_more_densely_than_alone(n_rows, n_queries):
    fit = Measure.of(None, {}, 0).estimator
    assert fit._search_for(np.broadcast_to(0.0, (n_rows, 768))).n_queries == n_queries


def test_a_group_gets_the_median_and_the_range_of_its_subsamples():
    means = [rows.mean() for rows in rows_seen(NUMBERED, groups=LABELS)[0][1:]]
    member = profile(NUMBERED, np.mean, groups=LABELS)["b"]
    assert member[1:4] == (np.median(means), min(means), max(means))


def test_equal_size_removes_the_bias_that_size_makes():
    X = np.random.default_rng(0).normal(size=(8200, 30))
    groups = np.arange(8200) < 200
    assert MLE().fit(X[~groups]).dimension_ > 1.2 * MLE().fit(X[groups]).dimension_
    large, small = profile(X, MLE, groups=groups).dimensions
    assert large == pytest.approx(small, rel=0.06)


@pytest.mark.parametrize("form", ["pandas", "polars", "AnnData", "sparse", "distances"])
def test_groups_of_any_container(form):
    X, names = cloud(4, 400), [f"x{i}" for i in range(12)]
    columns = dict(zip(names, X.T, strict=True)) | {"type": LABELS}
    obs = pd.DataFrame({"type": LABELS}, map(str, range(400)))
    data, settings = {
        "pandas": (pd.DataFrame(columns), {"groups": "type"}),
        "polars": (pl.DataFrame(columns), {"groups": "type"}),
        "AnnData": (
            anndata.AnnData(obs=obs, obsm={"X_pca": X}),
            {"groups": "type", "key": "X_pca"},
        ),
        "sparse": (coo_array(X), {"groups": list(LABELS)}),
        "distances": (cdist(X, X), {"groups": LABELS, "metric": "precomputed"}),
    }[form]
    expected = profile(X, TwoNN, groups=LABELS).dimensions
    np.testing.assert_allclose(profile(data, TwoNN, **settings).dimensions, expected)


def test_categories_keep_their_order_and_rows_without_a_label_are_left_out():
    labels = pd.Categorical(["z", "a", None, "z"] * 100, ["z", "unused", "a"])
    for groups, order in ((labels, ["z", "a"]), (pd.array(labels, dtype="string"), ["a", "z"])):
        result = profile(NUMBERED, len, groups=pd.Series(groups))
        assert result.labels == order
        assert "100 rows have no label" in result.notes[0]
    assert profile(NUMBERED, len, groups=[10, 2, np.nan, 2] * 100).labels == [2, 10]


def test_layers_share_the_draws_of_their_groups_and_texts_pass_their_labels_to_tokens():
    seen, result = rows_seen([NUMBERED, NUMBERED], groups=LABELS)
    np.testing.assert_array_equal(seen[:6], seen[6:])
    assert result.to_frame().loc[4, ["label", "group"]].tolist() == [1, "b"]
    seen, _ = rows_seen(STATES, mask=MASK, groups=list("aabccc"), n_rows=5)
    np.testing.assert_array_equal(seen, [np.vstack(TEXTS[:2]), TEXTS[2]])


def test_windows_slide_along_the_rows():
    X = np.vstack([cloud(2, 300), cloud(6, 330)])
    result = profile(X, TwoNN, window=200, step=100)
    assert result.labels == [0, 100, 200, 300, 400]
    assert result.dimensions.tolist() == [twonn(X[i : i + 200]) for i in result.labels]
    assert "last 30 rows" in result.notes[0]
    assert profile(X, window=300).dimensions.tolist() == [2, 6]
    X[450, 0] = np.inf
    assert "row 450" in profile(X, TwoNN, window=300)[300].reason


def test_a_generator_is_read_on_the_calling_thread_and_few_members_are_held():
    alive, counts, threads, finished = weakref.WeakValueDictionary(), [], set(), []

    def members():
        for index in range(40):
            threads.add(threading.get_ident())
            counts.append((len(alive), index - len(finished)))
            alive[index] = member = np.zeros((3, 2))
            yield member

    profile(members(), lambda X: time.sleep(0.002) or finished.append(1) or 1, n_jobs=2)
    assert threads == {threading.get_ident()}
    assert np.max(counts) <= 3


def test_a_generator_may_fill_one_buffer_again():
    def members(buffer):
        for value in range(1, 30):
            buffer[:] = value
            yield buffer

    result = profile(members(np.empty((300, 2))), intdim.PCA(), n_jobs=2)
    assert len(result) == 29
    slow = profile(members(np.empty((300, 2))), lambda X: time.sleep(0.002) or X.mean(), n_jobs=2)
    assert slow.dimensions.tolist() == list(range(1, 30))


def test_members_run_side_by_side():
    both = threading.Barrier(2, timeout=10)
    assert profile(EQUAL[:2], lambda X: both.wait() + 1, n_jobs=2).dimensions.sum() == 3


def test_an_error_of_the_generator_loses_no_member():
    result = profile(EQUAL[0] * (1 / i) for i in (2, 1, 0, 1))
    np.testing.assert_array_equal(result.dimensions, [2, 2, np.nan])
    assert "ZeroDivisionError" in result[2].reason
    with pytest.raises(ZeroDivisionError):
        profile(EQUAL[0] * (1 / i) for i in (0, 1))


def test_the_table_the_frame_and_the_page():
    result = profile({"<b>\n": EQUAL[0], "few": EQUAL[0][:2]})
    frame = result.to_frame()
    assert list(frame) == [
        "label",
        "dimension",
        "lower",
        "upper",
        "n_rows",
        "kind",
        "notes",
        "reason",
    ]
    assert frame.loc[0, "label":"kind"].tolist() == ["<b>\n", 2, 2, 2, 200, "manifold"]
    assert len(str(result).splitlines()) == 4
    assert "<b>" not in result._repr_html_()
    assert len(str(profile([EQUAL[0]] * 500, len)).splitlines()) < 70


@pytest.mark.parametrize(
    ("X", "settings", "message"),
    [
        (EQUAL[0], {}, "one data set"),
        (EQUAL[0].tolist(), {}, "one data set"),
        ([], {}, "no data set"),
        ("a.npy", {}, "open_rows"),
        (EQUAL, {"pool": "max"}, "pool must be one of"),
        (EQUAL, {"pool": "mean"}, "texts x tokens x features"),
        ([STATES], {"mask": MASK.T}, r"mask has the shape \(5, 6\)"),
        ([STATES], {"mask": MASK - 1}, "mask must be 1"),
        ([STATES[None]], {"pool": "mean"}, "not flattened"),
        (NUMBERED, {"groups": LABELS[1:]}, "399 labels"),
        (NUMBERED, {"groups": LABELS, "window": 50}, "only one"),
        (pd.DataFrame({"a": [1]}), {"groups": "b"}, "no column 'b'"),
        (NUMBERED, {"window": 401}, "longer than"),
        (NUMBERED, {"step": 5}, "step needs window"),
        (neighbor_graph(EQUAL[0]), {"window": 50}, "graph cannot give"),
        (EQUAL, {"estimator": "TwoN"}, "must be one of"),
        (EQUAL, {"estimator": MLE(1)}, "n_neighbors must be"),
        (EQUAL, {"metric": "l7"}, "metric must be"),
        (EQUAL, {"estimator": len, "metric": "cosine"}, "cannot be passed on"),
        (EQUAL, {"estimator": MLE, "standardize": True}, "takes no standardize"),
        (EQUAL, {"estimator": MLE(metric="cosine"), "metric": "manhattan"}, "both set"),
    ],
)
def test_a_fault_of_the_call_is_an_error(X, settings, message):
    with pytest.raises(ValueError, match=message):
        profile(X, **settings)
