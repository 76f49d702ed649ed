"""ESS, against its definition in coordinates."""

from itertools import combinations

import intdim
import numpy as np
import pytest
from scipy.special import gamma

from tests.helpers import check_local_value, small_sets


def ess(vectors, variant):
    pairs = [np.array(pair) for pair in combinations(vectors - vectors.mean(axis=0), 2)]
    weights = sum(np.linalg.norm(pair, axis=1).prod() for pair in pairs)
    d = np.arange(1.0, 200)
    if variant == "a":
        areas = sum(np.linalg.svd(pair, compute_uv=False).prod() for pair in pairs)
        expected = gamma(d / 2) / gamma((d + 1) / 2) * gamma(d / 2) / gamma((d - 1) / 2)
        return np.interp(areas / weights, expected, d)
    expected = gamma(d / 2) / gamma((d + 1) / 2) / np.sqrt(np.pi)
    return np.interp(sum(abs(a @ b) for a, b in pairs) / weights, expected[::-1], d[::-1])


@pytest.mark.parametrize(
    ("name", "settings", "definition"),
    [
        ("ESS", {}, lambda vectors: ess(vectors, "a")),
        ("ESS", {"variant": "b"}, lambda vectors: ess(vectors, "b")),
    ],
)
@small_sets
def test_a_row_s_value_is_the_definition_s(name, settings, definition, seed, n_features, half):
    check_local_value(getattr(intdim, name)(2 * half, **settings), definition, seed, n_features)


def test_ess_reads_a_dimension_above_its_neighbour_count():
    X = intdim.datasets.make("ball", 600, dimension=60, n_features=80).X
    assert intdim.ESS(50).fit(X).dimension_ == pytest.approx(60, 0.1)
