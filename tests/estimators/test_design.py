"""The shape of the estimator classes."""

import pytest
from intdim import Estimator, all_estimators

pytestmark = pytest.mark.parametrize("cls", all_estimators().values(), ids=all_estimators())


def test_at_most_one_base_above_estimator(cls):
    bases = [base for base in cls.__mro__[1:] if base not in Estimator.__mro__]
    assert len(bases) <= 1, bases


def test_a_cap_is_declared_where_there_is_max_dimension(cls):
    assert cls.traits.has_cap == ("max_dimension" in cls().get_params())
