"""DANCo and FastDANCo, against high-precision arithmetic, plain NumPy and known dimensions."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import DANCo, FastDANCo, _core
from intdim.datasets import make

from tests.helpers import naive_neighbors


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((10, 11, 10), 0.0267593683427),
        ((10, 11, 100), 0.0843285255436),
        ((3, 40, 10), 32.6336811993),
        ((40, 3, 10), 14.3516903601),
    ],
)
def test_distance_divergence_reference_values(arguments, expected):
    assert _core.distance_divergence(*arguments) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [((1.4, 12, 1.35, 30), 0.338227960738), ((1.2, 900, 1.19, 1100), 0.0657503617277)],
)
def test_angle_divergence_reference_values(arguments, expected):
    assert _core.angle_divergence(*arguments) == pytest.approx(expected, abs=1e-9)


@given(st.floats(1, 2000), st.floats(1, 2000), st.integers(1, 150))
def test_distance_divergence_is_the_closed_form(d1, d2, k):
    with mpmath.workdps(120):
        q = mpmath.mpf(d2) / d1
        terms = (
            (-1) ** i * mpmath.binomial(k, i) * mpmath.digamma(1 + i / q) for i in range(k + 1)
        )
        harmonics = mpmath.harmonic(k) * q - 1 - mpmath.harmonic(k - 1)
        expected = float(harmonics - mpmath.log(q) - (k - 1) * mpmath.fsum(terms))
    assert _core.distance_divergence(d1, d2, k) == pytest.approx(expected, rel=1e-10, abs=1e-10)


@given(st.floats(0, 3), st.floats(0.1, 1e5), st.floats(0, 3), st.floats(0.1, 1e5))
def test_angle_divergence_is_the_closed_form(nu1, tau1, nu2, tau2):
    with mpmath.workdps(50):
        first, second = mpmath.besseli(0, tau1), mpmath.besseli(0, tau2)
        pull = tau1 - tau2 * mpmath.cos(mpmath.mpf(nu2) - nu1)
        expected = float(mpmath.log(second / first) + mpmath.besseli(1, tau1) / first * pull)
    assert _core.angle_divergence(nu1, tau1, nu2, tau2) == pytest.approx(expected, 1e-9, 1e-9)


def test_angle_statistics_match_direct_vectors(base):
    neighbors, _ = naive_neighbors(base, 6)
    arms = base[neighbors] - base[:, None]
    arms /= np.linalg.norm(arms, axis=2, keepdims=True)
    angles = np.arccos((arms @ arms.transpose(0, 2, 1))[:, np.tri(6, k=-1, dtype=bool)])
    mean = np.exp(1j * angles).mean(axis=1)
    eta = np.abs(mean)
    tau = np.select(
        [eta < 0.53, eta < 0.85],
        [2 * eta + eta**3 + 5 * eta**5 / 6, -0.4 + 1.39 * eta + 0.43 / (1 - eta)],
        1 / (eta**3 - 4 * eta**2 + 3 * eta),
    )
    statistics = FastDANCo(6).fit(base).statistics_
    assert statistics[1:] == pytest.approx((np.angle((mean / eta).sum()), tau.mean()), 1e-9)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("isolet", (14.511323, 1.1239303, 63.219343)),
        ("isomap_faces_32x32", (3.7014253, 1.2706147, 7.4311772)),
    ],
)
def test_statistics_of_real_data(real_data, name, expected):
    assert FastDANCo().fit(real_data(name)).statistics_ == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("cls", [DANCo, FastDANCo])
@pytest.mark.parametrize("dimension", [10, 70, 300])
def test_balls_in_many_features(cls, dimension):
    X = make("ball", dimension=dimension, n_features=1000).X
    assert cls().fit(X).dimension_ == pytest.approx(dimension, rel=0.1)


@pytest.mark.parametrize("cls", [DANCo, FastDANCo])
def test_a_fractional_answer_refines_the_integer(cls):
    X = make("M6").X
    whole, fractional = (cls(fractional=option).fit(X).dimension_ for option in (False, True))
    assert 0 < abs(fractional - whole) < 0.6


@pytest.mark.parametrize("cls", [DANCo, FastDANCo])
def test_a_curve_is_read_from_distances_alone(cls):
    X = make("M13").X
    assert cls().fit(X).dimension_ == 1
    result = cls(fractional=True).fit(X)
    assert result.dimension_ == result.statistics_.d_ml


def test_the_end_of_a_filament_does_not_swamp_the_angles(base):
    filament = base[0] + np.linspace(3, 6, 15)[:, None] ** 1.1 * np.eye(30)[0]
    assert FastDANCo().fit(np.vstack([base, filament])).dimension_ == 5


def test_the_profiled_divergence_withstands_unequal_amplitudes():
    X = make("gaussian", dimension=70, n_features=100).X
    X *= np.exp(0.25 * np.random.default_rng(1).normal(size=(len(X), 1)))
    assert FastDANCo().fit(X).dimension_ < 30
    assert FastDANCo(profiled=True).fit(X).dimension_ == pytest.approx(70, rel=0.1)


@pytest.mark.parametrize(("n_rows", "k"), [(20, 10), (400, 101)])
def test_fast_danco_simulates_outside_its_table(base, n_rows, k):
    fast, plain = (cls(k).fit(base[:n_rows]) for cls in (FastDANCo, DANCo))
    np.testing.assert_array_equal(fast.divergences_, plain.divergences_)


def test_danco_refuses_three_neighbours(base):
    with pytest.raises(ValueError, match="n_neighbors must be at least 4"):
        DANCo(3).fit(base)
