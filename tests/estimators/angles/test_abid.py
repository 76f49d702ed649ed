"""ABID, against its definition in coordinates."""

from itertools import combinations

import intdim
import numpy as np
import pytest

from tests.helpers import check_local_value, small_sets


def abid(vectors):
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return 1 / np.mean((directions @ directions.T) ** 2)


def rabid(vectors):
    pairs = combinations(vectors, 2)
    return 1 / np.mean([(a @ b) ** 2 / (a @ a) / (b @ b) for a, b in pairs])


@pytest.mark.parametrize(
    ("name", "settings", "definition"),
    [
        ("ABID", {}, abid),
        ("ABID", {"raw": True}, rabid),
    ],
)
@small_sets
def test_a_row_s_value_is_the_definition_s(name, settings, definition, seed, n_features, half):
    check_local_value(getattr(intdim, name)(2 * half, **settings), definition, seed, n_features)
