"""`difference` keeps its level where nothing differs, and finds what does."""

import numpy as np
import pytest
from intdim import difference, estimate
from intdim.datasets import add_noise, make
from scipy.signal import lfilter
from scipy.stats import binomtest


def decaying(seed, n_rows=300, power=0.6):
    return np.random.default_rng(seed).normal(size=(n_rows, 60)) / np.arange(1, 61) ** power


def is_consistent(result):
    low, high = result.interval
    return low <= result.difference <= high and (result.p_value < 0.05) == (not low <= 0 <= high)


@pytest.mark.parametrize("shape", ["ball", "cube", "gaussian", "sphere"])
@pytest.mark.parametrize("n_features", [None, 40])
def test_it_tells_10_from_11_on_2000_rows(shape, n_features):
    A, B = (
        make(shape, 2000, dimension=d, n_features=n_features, random_state=d).X for d in (10, 11)
    )
    result = difference(A, B)
    assert (result.difference, result.p_value < 0.05) == (-1, True)
    assert is_consistent(result)


def test_shape_noise_and_size_are_no_dimension():
    cube = make("cube", 1500, dimension=6, n_features=30).X
    sphere = make("sphere", 9000, dimension=6, n_features=50).X
    for other in (sphere, add_noise(cube[::-1], 0.7)):
        result = difference(cube, other)
        assert (result.difference, result.n_rows) == (0, 1500)
        assert result.p_value > 0.05


@pytest.mark.parametrize("paired", [False, True])
def test_the_sampling_error_is_that_of_fresh_samples(paired):
    def pair(seed):
        A, B = decaying([seed, 0]), decaying([seed, 1])
        return (A + 0.2 * B, A + 0.2 * decaying([seed, 2])) if paired else (A, B)

    results = [difference(*pair(seed), paired=paired) for seed in range(40)]
    assert all(map(is_consistent, results))
    n_rejected = sum(result.p_value < 0.05 for result in results)
    assert binomtest(n_rejected, 40, 0.05, "greater").pvalue > 0.01
    tested = [result for result in results if "of the rows" in result.basis]
    assert len(tested) > 30
    # Student's quantile with 10.6 degrees is 2.21. Forty values give a deviation to about 11%.
    errors = [np.ptp(result.interval) / 2 / 2.21 for result in tested]
    assert np.std([result.difference for result in tested]) == pytest.approx(np.mean(errors), 0.35)


def in_time(seed):
    return lfilter([1], [1, -0.7], decaying(seed, 700), axis=0)[100:]


def by_donor(seed):
    return np.repeat(decaying([*seed, 0], 40), 15, axis=0) + decaying([*seed, 1], 600)


@pytest.mark.parametrize(("draw", "theiler"), [(in_time, 20), (by_donor, 0)])
def test_rows_that_depend_on_each_other_keep_the_level(draw, theiler):
    pairs = ((draw([seed, 0]), draw([seed, 1])) for seed in range(30))
    n_rejected = sum(difference(*pair, theiler=theiler).p_value < 0.05 for pair in pairs)
    assert binomtest(n_rejected, 30, 0.05, "greater").pvalue > 0.01


@pytest.mark.parametrize("jitter", [0, 1e-3])
@pytest.mark.parametrize("paired", [False, True])
def test_repeated_rows_do_not_count_towards_the_size(paired, jitter):
    B = decaying(0, 900)
    result = difference(np.repeat(B[::3], 3, axis=0) + jitter * decaying(1, 900), B, paired)
    assert [each.n_points for each in result.estimates] == [result.n_rows] * 2 == [300] * 2
    assert result.p_value > 0.05


def test_pairing_finds_a_change_that_sampling_would_hide():
    A, B = decaying(0, 500), decaying(0, 500, power=0.607)
    assert difference(A, B, paired=True).p_value < 0.05 < difference(A, B).p_value


def test_a_data_set_does_not_differ_from_its_rotation():
    A = decaying(0)
    B = A @ np.linalg.qr(np.random.default_rng(1).normal(size=(60, 60)))[0]
    assert difference(A, A, paired=True).p_value == 1
    assert difference(A, B, paired=True).p_value > 0.05


def test_the_result_shows_both_estimates():
    A, B = decaying(0), decaying(1, power=1)
    result = difference(A, B)
    assert float(result) == estimate(A).dimension - estimate(B).dimension
    assert f"p = {result.p_value:.2g}" in str(result)
    assert difference(B, A).difference == -result.difference


def test_bad_input(base):
    with pytest.raises(ValueError, match="A has 400 and B 399"):
        difference(base, base[1:], paired=True)
    with pytest.raises(ValueError, match="n_rows is 401"):
        difference(base, base, n_rows=401)
    with pytest.raises(ValueError, match=r"^B: .*NaN"):
        difference(base, base * np.nan)
