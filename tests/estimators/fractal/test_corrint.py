"""CorrInt and its corrections, against all pairs and known dimensions."""

import numpy as np
import pytest
from intdim import CorrInt
from intdim.datasets import delay_embed, make
from scipy.spatial.distance import cdist
from scipy.stats import linregress


@pytest.mark.parametrize("theiler", [0, 9])
def test_corrint_fits_the_fraction_of_close_pairs(base, theiler):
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


def test_camastras_correction_undoes_the_bias_of_a_high_dimension():
    X = make("cube", 1000, dimension=15, random_state=5).X
    assert CorrInt().fit(X).dimension_ < 12
    assert CorrInt(correction="camastra").fit(X).dimension_ == pytest.approx(15, rel=0.1)


@pytest.mark.parametrize(("fraction", "n_repeats"), [(0.5, 1), (0.1, 1), (0.01, 1), (0.3, 3)])
def test_tattis_dimension_counts_independent_columns_however_sparse(fraction, n_repeats):
    bits = np.random.default_rng(0).random((1000, 100)) < fraction
    fit = CorrInt(correction="tatti").fit(np.tile(bits, n_repeats))
    assert fit.dimension_ == pytest.approx(100, rel=0.15)


def test_tattis_dimension_takes_tied_distances():
    bits = np.random.default_rng(0).random((4000, 18)) < 0.5
    every_corner = np.indices([2] * 10).reshape(10, -1).T
    for X in (bits, every_corner):
        assert CorrInt(correction="tatti").fit(X).dimension_ == pytest.approx(X.shape[1], rel=0.05)


def test_tattis_dimension_refuses_other_data(base):
    with pytest.raises(ValueError, match="needs binary data"):
        CorrInt(correction="tatti").fit(base)
