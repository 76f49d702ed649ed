"""Random draws and measures that all steps share."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist


def log_uniform(rng: Generator, low: float, high: float, size: Any = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def pick(rng: Generator, weights: dict[Any, float]) -> Any:
    probabilities = np.array(list(weights.values()), dtype=float)
    return list(weights)[rng.choice(len(probabilities), p=probabilities / probabilities.sum())]


def spacing(X: np.ndarray) -> float:
    """About the median distance to the tenth neighbour."""
    distances = cdist(X[:: max(1, len(X) // 15)], X)
    rank = min(10, len(X) - 1)
    return float(np.median(np.partition(distances, rank)[:, rank])) + 1e-9


def standardized(X: np.ndarray) -> np.ndarray:
    """Centred, with a mean variance of 1."""
    X = X - X.mean(axis=0)
    return X / np.sqrt(np.mean(X**2))


def directions(rng: Generator, n: int, d: int) -> np.ndarray:
    X = rng.standard_normal((n, d))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def orthonormal(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return np.linalg.qr(rng.standard_normal((rows, columns)))[0]


def principal_scores(X: np.ndarray, count: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    left, sizes, _ = randomized_svd(X - X.mean(axis=0), count, n_iter=3, random_state=0)
    return left * sizes
