"""Measured data, against the dimensions that are known or accepted for it."""

import numpy as np
import pytest
from intdim import estimate
from intdim.datasets import delay_embed

from tests.auto.samples import covers


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("isomap_faces_32x32", 2.5, 3.5), ("mnist_1", 8, 13), ("isolet", 16, 24)],
)
def test_subsets(real_data, name, low, high):
    X = np.random.default_rng(0).permutation(real_data(name))[:2500]
    assert low <= estimate(X).dimension <= high


@pytest.mark.parametrize(
    ("name", "start", "window", "low", "high"),
    [("dsvc1", 0, 20, 2.06, 2.46), ("santafe_d", 50_000, 50, 7, 10)],
)
def test_series(real_data, name, start, window, low, high):
    X = delay_embed(real_data(name, "series")[start:], window, step=window)
    assert low <= estimate(X).dimension <= high


@pytest.mark.parametrize(
    ("name", "metric", "low", "high"),
    [
        ("oil_flow", "euclidean", 2, 3),
        ("pbmc68k_reduced", "euclidean", 1, 25),
        ("isolet", "euclidean", 14, 24),
        ("networks/minilm", "cosine", 17, 30),
    ],
)
def test_the_first_4000_rows(real_data, name, metric, low, high):
    assert low <= estimate(real_data(name)[:4000], metric=metric).dimension <= high


def test_head_direction_cells(real_data):
    result = estimate(real_data("head_direction_wake"))
    assert result.dimension <= 3
    assert covers(result, 1)


def test_the_first_token_does_not_decide(real_data):
    X, position = (real_data("networks/gpt2_tokens_L6", key) for key in ("X", "position"))
    assert float(estimate(X)) == pytest.approx(float(estimate(X[position > 0])), rel=0.06)


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        ("networks/gpt2_tokens_L6", "euclidean"),
        ("networks/minilm", "cosine"),
        ("frey_faces", "euclidean"),
        ("pbmc68k_reduced", "euclidean"),
    ],
)
def test_the_seed_and_the_order_of_the_rows_do_not_decide(real_data, name, metric):
    X = real_data(name)
    answers = [
        float(
            estimate(np.random.default_rng(seed).permutation(X), metric=metric, random_state=seed)
        )
        for seed in range(8)
    ]
    assert np.ptp(answers) <= 0.06 * np.median(answers)
