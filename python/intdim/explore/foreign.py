"""Methods from elsewhere: objects with `fit` and `dimension_`, and functions of X."""

import copy
import math
from typing import Any

import numpy as np

from intdim._data.arrays import from_sparse_tensor, on_host


def answer_of(method: Any, X: Any) -> Any:
    """Neither X nor the method is changed. A tensor goes in as an array."""
    X = on_host(from_sparse_tensor(X))
    if not hasattr(method, "fit"):
        return method(copy.deepcopy(X))
    estimator = copy.deepcopy(method)
    estimator.fit(copy.deepcopy(X))
    return estimator.dimension_


def as_dimension(answer: Any) -> float:
    """From a number, or from a result that has a `dimension`."""
    dimension = float(np.asarray(getattr(answer, "dimension", answer)).item())
    if not math.isfinite(dimension):
        raise ValueError(f"the estimate is {dimension}")
    return dimension
