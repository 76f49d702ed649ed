"""Noise does not count, and every function tells the same story about it."""

import json
from functools import partial

import intdim
import numpy as np
import pytest
from intdim import estimate
from intdim.datasets import add_noise, make
from sklearn.decomposition import PCA

from tests.auto import samples
from tests.auto.samples import assert_right, note_with

NOISY = {
    "rod": (samples.rod, 1),
    "unequal noise": (samples.sheet_under_unequal_noise, 2),
    "ring": (samples.tuned_neurons, 1),
    "torus": (partial(samples.tuned_neurons, n_angles=2, n_neurons=150), 2),
    "sparse counts": (samples.sparse_counts, 4),
    "cells": (samples.log_normalised_cells, 2),
    "components": (
        lambda rng: PCA(40, random_state=0).fit_transform(samples.log_normalised_cells(rng, 1)),
        1,
    ),
    "ratings": (samples.ratings, 4),
    "8 bits": (samples.dim_pixels, 5),
    "bfloat16": (samples.bfloat16, 5),
}


@pytest.fixture(scope="module")
def ring():
    return samples.smoothed_spikes(np.random.default_rng(0))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NOISY)
def test_the_answer_is_that_of_the_signal(name, seed):
    draw, dimension = NOISY[name]
    result = estimate(draw(np.random.default_rng(seed)))
    assert_right(result, dimension)
    assert result.kind == "noisy"


@pytest.mark.parametrize("n_columns", [3, 12, 40])
@pytest.mark.parametrize("law", ["normal", "uniform", "poisson"])
def test_data_that_fills_its_columns_reads_as_full(law, n_columns):
    arguments = (30,) * (law == "poisson")
    result = estimate(getattr(np.random.default_rng(0), law)(*arguments, size=(2000, n_columns)))
    assert (result.dimension, result.kind, result.noise_size) == (n_columns, "manifold", None)
    assert result.interval[0] >= 0.6 * n_columns


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("rate", [0.1, 0.4, 2])
def test_unrelated_counts_have_no_signal_to_find(rate, seed):
    assert_right(estimate(np.random.default_rng(seed).poisson(rate, (2000, 50))), 50)


def test_shuffled_neurons_lose_their_ring():
    rng = np.random.default_rng(0)
    assert_right(estimate(rng.permuted(samples.tuned_neurons(rng), axis=0)), 70)


def test_parts_that_differ_under_noise():
    rng = np.random.default_rng(0)
    line, box = rng.uniform(-8, 8, (1500, 1)), rng.uniform(-3, 3, (1500, 5))
    X = np.r_[np.pad(line, [(0, 0), (0, 39)]), 2 + np.pad(box, [(0, 0), (1, 34)])]
    result = estimate(X + rng.normal(0, 0.3, X.shape))
    assert samples.covers(result, 1, 5)
    note_with(result, "Parts of the data differ in dimension, from about 1 to 5")


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_size_of_the_noise_in_extreme_units(unit):
    result = estimate(unit * samples.rod(np.random.default_rng(0)))
    assert result.noise_size / unit == pytest.approx(np.sqrt(30), rel=0.1)


@pytest.mark.parametrize(("sigma", "n_columns"), [(0.3, 10), (1, 30), (0.7, 300)])
def test_the_size_of_the_noise_and_what_the_small_scales_read(sigma, n_columns):
    result = estimate(samples.rod(np.random.default_rng(0), sigma, n_columns))
    assert result.noise_size == pytest.approx(sigma * np.sqrt(n_columns), rel=0.1)
    assert result.small_scale_dimension > n_columns / 2
    assert f"{sigma:g} in each column" in note_with(result, "Noise hides")


def test_narrow_noise_has_a_plateau_above_it():
    result = estimate(add_noise(make("sphere", dimension=2, n_features=30).X, 0.7))
    note_with(result, "Noise hides")
    assert result.dimension == 2
    assert result.curve.radius[1] < result.plateau[0] <= result.scale <= result.plateau[1]


@pytest.mark.parametrize("theiler", [0, 25])
def test_a_ring_in_time_order(ring, theiler):
    assert_right(estimate(ring, theiler=theiler), 1)


def test_local_values_are_those_of_the_signal(ring):
    values = intdim.local_dimension(ring, theiler=25)
    np.testing.assert_allclose(np.quantile(values, [0.05, 0.95]), 1, atol=0.25)
    assert np.median(intdim.local_dimension(ring, theiler=25, denoise=False)) > 10


@pytest.mark.parametrize("by", ["rank", "subsampling"])
def test_the_curve_falls_from_the_noise_to_the_signal(ring, by):
    curve = intdim.scale_curve(ring, by, theiler=25)
    assert (curve.is_denoised[0], curve.is_denoised[-1]) == (False, True)
    assert curve.dimensions[0] > 10
    assert curve.dimensions[-1] == pytest.approx(1, abs=0.25)
    assert (np.diff(curve.scales) > 0).all()
    assert not intdim.scale_curve(ring, by, theiler=25, denoise=False).is_denoised.any()


def test_the_picture_shows_the_noise_the_plateau_the_answer_and_the_notes(ring):
    from matplotlib.figure import Figure

    result = estimate(ring, theiler=25)
    ax = intdim.plot.estimate(result, ax=Figure().add_subplot())
    labels = " ".join(ax.get_legend_handles_labels()[1])
    for words in ("noise of size", "plateau", "along the signal", "estimate: 1 (noisy)"):
        assert words in labels
    assert (result.is_denoised[0], result.is_denoised[-1]) == (False, True)
    assert "Noise hides" in ax.texts[0].get_text()


def test_a_result_is_ready_for_json_and_float(ring):
    result = estimate(ring, theiler=25)
    loaded = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert loaded == result.to_dict()
    assert (loaded["dimension"], loaded["kind"]) == (float(result), "noisy")
    assert loaded["curve"]["radius"] == result.curve.radius.tolist()
