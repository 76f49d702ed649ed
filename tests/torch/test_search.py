"""The back end in PyTorch gives the graph of a plain scan, bit for bit."""

import intdim
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from intdim import neighbor_graph
from intdim._search import device as back_end
from scipy.sparse import csr_array
from shapes import embeddings, in_clusters
from torch.utils._python_dispatch import TorchDispatchMode

from tests.helpers import assert_same_sample

ROWS = embeddings(700, 96)
GAUSSIAN = np.random.default_rng(0).normal(size=(600, 5))
HARD = {
    "offset": GAUSSIAN + 1e8,
    "huge": GAUSSIAN * 1e280,
    "tiny": GAUSSIAN * 1e-300,
    "largest float32": (GAUSSIAN * 6e37).astype(np.float32),
    "one far row": np.vstack([GAUSSIAN, np.full(5, 1e25)]),
    "sizes over decades": GAUSSIAN * np.logspace(-9, 9, 600)[:, None],
    "tight clusters": in_clusters(ROWS, 5, 1e3),
    "ties and repeats": np.round(1.5 * GAUSSIAN),
    "curve": GAUSSIAN[:, :1],
    "few": GAUSSIAN[:12],
    "sparse": csr_array(ROWS * (ROWS > 0.1)),
}


@pytest.fixture
def answered(monkeypatch):
    """For each query, whether PyTorch answered it. Small blocks make the rows span several."""
    flags, query = [], back_end._Index.query

    def spy(*arguments):
        found = query(*arguments)
        flags.extend((found >= 0).any(axis=1))
        return found

    monkeypatch.setattr(back_end._Index, "query", spy)
    monkeypatch.setattr(back_end, "_BLOCK_ROWS", 230)
    monkeypatch.setattr(back_end, "_UPLOADED_VALUES", 9000)
    return flags


def assert_exact(X, device, k=10, **settings):
    found = neighbor_graph(X, k, device=device, **settings)
    assert_same_sample(found, neighbor_graph(X, k, method="scan", **settings))


@pytest.mark.parametrize(
    "settings", [{}, {"metric": "cosine"}, {"theiler": 9}, {"n_queries": 99}], ids=str
)
def test_it_answers_every_query_of_embeddings(settings, device, answered):
    assert_exact(ROWS, device, **settings)
    assert len(answered) >= 90
    assert all(answered)


@pytest.mark.parametrize("X", HARD.values(), ids=HARD)
def test_hard_data(X, device, answered):
    assert_exact(X, device)


@given(
    seed=st.integers(0, 999),
    width=st.integers(1, 40),
    decades=st.integers(0, 5),
    k=st.integers(1, 30),
)
def test_random_clusters_about_as_tight_as_the_rounding(seed, width, decades, k):
    X = np.random.default_rng(seed).normal(size=(250, width))
    assert_exact(in_clusters(X, 2, 4.0**decades), "cpu", k)


@pytest.mark.parametrize("settings", [{"metric": "manhattan"}, {"period": 3}], ids=str)
def test_other_metrics_are_left_to_the_core(settings, device, answered):
    assert_exact(GAUSSIAN, device, **settings)
    assert not answered


def test_the_precision_of_a_training_loop_changes_nothing(device, answered):
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast(device), torch.inference_mode():
            assert_exact(ROWS, device)
    finally:
        torch.set_float32_matmul_precision("highest")
    assert all(answered)


def test_no_tensor_has_a_value_for_each_pair(monkeypatch, answered):
    sizes, query = [], back_end._Index.query

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            sizes.append(result.numel() if torch.is_tensor(result) else 0)
            return result

    def watched(*arguments):
        with Watch():
            return query(*arguments)

    monkeypatch.setattr(back_end._Index, "query", watched)
    neighbor_graph(embeddings(1500, 32), device="cpu")
    assert max(sizes) == 512 * 230


def test_every_function_takes_a_device(device, answered):
    calls = [
        lambda **where: intdim.estimate(ROWS, **where).dimension,
        lambda **where: intdim.FastDANCo(**where).fit(ROWS).dimension_,
        lambda **where: intdim.compare(ROWS, ["MLE"], **where)["MLE"].dimension,
        lambda **where: intdim.scale_curve(ROWS, denoise=False, **where).dimensions,
        lambda **where: intdim.local_dimension(ROWS, denoise=False, **where),
        lambda **where: intdim.local_dimension(
            ROWS[:99], reference=ROWS[99:], smoothing=0, **where
        ),
        lambda **where: intdim.profile([ROWS, ROWS[:99]], "TwoNN", **where).dimensions,
        lambda **where: intdim.difference(ROWS[:99], ROWS[99:], **where).interval,
    ]
    for call in calls:
        answered.clear()
        np.testing.assert_array_equal(call(device=device), call())
        assert any(answered)


def test_a_query_that_overflows_is_left_to_the_core(device):
    queries = np.vstack([GAUSSIAN[:9] + 0.1, GAUSSIAN[:9] * 1e18, GAUSSIAN[:9] * 1e60])
    found, expected = (
        intdim.local_dimension(queries, reference=GAUSSIAN, smoothing=0, device=each)
        for each in (device, None)
    )
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("name", ["gpu", "cuda:99", "meta"])
def test_a_device_that_is_not_there(name):
    with pytest.raises(ValueError, match=f"cannot use device='{name}'"):
        neighbor_graph(ROWS, device=name)


def test_device_and_method_exclude_each_other():
    with pytest.raises(ValueError, match="only one"):
        neighbor_graph(ROWS, device="cpu", method="scan")
