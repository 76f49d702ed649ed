"""Fractions, effective dimensions, and rows or columns that must not decide the answer."""

from types import SimpleNamespace

import numpy as np
import pytest
from intdim import estimate, local_dimension
from intdim._auto.belief import _fractal
from intdim.datasets import make
from scipy.stats import ortho_group

from tests.auto import samples
from tests.auto.samples import assert_right, covers, note_with


@pytest.mark.parametrize("n_rows", [2500, 10_000])
@pytest.mark.parametrize(("name", "dimension"), [("henon", 1.22), ("sierpinski", 1.585)])
def test_a_fractal_reads_as_its_fraction(name, dimension, n_rows):
    result = estimate(make(name, n_rows).X)
    assert result.kind == "fractal"
    assert result.dimension == pytest.approx(dimension, abs=0.1)
    assert covers(result, dimension)


@pytest.mark.parametrize(
    ("error", "kind", "dimension"), [(0.05, "manifold", 2), (0.01, "fractal", 2.06)]
)
def test_a_fraction_within_its_error_of_a_whole_number_is_that_number(error, kind, dimension):
    answer = _fractal(SimpleNamespace(pooled=2.06), 0, error, 1)
    assert (answer.kind, answer.dimension) == (kind, dimension)


@pytest.mark.parametrize("n_rows", [2500, 10_000])
def test_thin_layers_are_in_the_interval(n_rows):
    result = estimate(make("lorenz", n_rows).X)
    assert result.dimension == pytest.approx(2.05, abs=0.1)
    assert covers(result, 2.05)


@pytest.mark.parametrize(("n_columns", "power"), [(100, 1), (300, 0.7), (768, 0.5)])
def test_ever_weaker_directions_have_an_effective_dimension(n_columns, power):
    draws = (samples.embedding(np.random.default_rng(s), 2000, n_columns, power) for s in range(3))
    results = [estimate(X) for X in draws]
    assert {result.kind for result in results} == {"effective"}
    assert all("too few" in note for result in results for note in result.notes)
    dimensions = [result.dimension for result in results]
    assert np.ptp(dimensions) <= 0.06 * np.median(dimensions)


def test_an_effective_dimension_orders_models_by_their_decay():
    draws = (samples.embedding(np.random.default_rng(0), power=p) for p in np.arange(0.6, 1.6, 0.1))
    assert (np.diff([float(estimate(X)) for X in draws]) < 0).all()


@pytest.mark.parametrize("fraction", [0.02, 0.08])
def test_a_far_cluster_does_not_decide(fraction):
    rng = np.random.default_rng(0)
    X = samples.embedding(rng)
    far = 50 + rng.normal(size=(round(fraction * len(X)), 2)) @ rng.normal(0, 0.1, (2, X.shape[1]))
    assert float(estimate(np.r_[X, far])) == pytest.approx(float(estimate(X)), rel=0.06)


@pytest.mark.parametrize(("dimension", "thin"), [(12, 1), (25, 2)])
def test_a_small_thin_part_does_not_decide(dimension, thin):
    rng = np.random.default_rng(0)
    part = np.pad(rng.random((150, thin)), [(0, 0), (0, dimension - thin)])
    result = estimate(np.r_[rng.normal(size=(2200, dimension)), 4 + part])
    assert_right(result, dimension)
    note_with(result, "Parts of the data differ")


@pytest.mark.parametrize("size", [21, 25, 40])
def test_small_tight_clusters_do_not_decide(size):
    rng = np.random.default_rng(0)
    centers = np.repeat(rng.normal(size=(2400 // size, 8)), size, axis=0)
    result = estimate(centers + 0.02 * rng.normal(size=centers.shape))
    assert_right(result, 8)
    assert result.kind == "manifold"


def test_local_values_do_not_count_the_jump_out_of_a_tight_cluster():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(120, 8)), 21, axis=0) + rng.normal(0, 0.01, (2520, 8))
    values = local_dimension(X @ ortho_group.rvs(20, random_state=rng)[:8])
    assert np.median(values) == pytest.approx(8, rel=0.2)


def test_tight_clusters_that_are_not_all_merged_are_no_parts():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(200, 10)), 10, axis=0) + rng.normal(0, 0.01, (2000, 10))
    assert not any("Parts" in note for note in estimate(X).notes)


@pytest.mark.parametrize("period", [None, 3])
def test_columns_with_several_modes(period):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(3000, 9)) + rng.normal(0, 0.12, (3000, 9))
    assert_right(estimate(X, period=period), 9)


@pytest.mark.parametrize("rate", [0.5, 0.15])
@pytest.mark.parametrize("n_bits", [32, 64, 100, 128])
def test_bits_under_hamming(n_bits, rate):
    result = estimate(np.random.default_rng(0).random((2000, n_bits)) < rate, metric="hamming")
    assert_right(result, n_bits)
    assert result.notes == ()


@pytest.mark.parametrize("dimension", [2, 3])
def test_a_crumpled_manifold_is_not_taken_for_an_effective_dimension(dimension):
    rng = np.random.default_rng(0)
    rates = np.geomspace(1, 150 if dimension == 2 else 40, 600)
    phases = rng.random((3000, dimension)) @ rng.normal(size=(dimension, 600)) * rates
    result = estimate(np.cos(phases + rng.uniform(0, 2 * np.pi, 600)) * rates**-0.25)
    assert result.small_scale_dimension > 1.5 * dimension
    assert_right(result, dimension)


@pytest.mark.parametrize("n_variants", [1, 4])
def test_variants_of_rows_are_not_taken_for_a_crumpled_manifold(n_variants):
    rng = np.random.default_rng(0)
    X = samples.embedding(rng)
    changes = rng.random((400, 1)) ** (1 / 3) * samples.embedding(rng, 400)
    result = estimate(np.r_[X, np.repeat(X[: 400 // n_variants], n_variants, axis=0) + changes])
    assert result.kind == "effective"
    assert result.dimension > 10
