"""The data that the speed benchmarks share."""

from collections.abc import Callable

import numpy as np
from intdim.datasets import make
from timing import load_mnist


def gaussian(n_rows: int, n_features: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((n_rows, n_features), np.float32)


def embeddings(n_rows: int, n_features: int) -> np.ndarray:
    """Unit vectors whose j-th principal deviation is (j + 8)^-0.5, along random axes."""
    rng = np.random.default_rng(1)
    axes = np.linalg.qr(rng.standard_normal((n_features, n_features), np.float32))[0]
    deviations = (np.arange(n_features, dtype=np.float32) + 8) ** -0.5
    X = gaussian(n_rows, n_features) @ (deviations[:, None] * axes)
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def bent(n_rows: int, n_features: int, dimension: int) -> np.ndarray:
    """A Gaussian, bent by a random layer."""
    weights = np.random.default_rng(1).standard_normal((dimension, n_features), np.float32)
    return np.tanh(gaussian(n_rows, dimension) @ weights / dimension**0.5)


def in_clusters(X: np.ndarray, n_clusters: int, offset: float) -> np.ndarray:
    """The rows, each moved to one of some random centres."""
    rng = np.random.default_rng(2)
    centers = offset * rng.standard_normal((n_clusters, X.shape[1]), np.float32)
    return X + centers[rng.integers(n_clusters, size=len(X))]


#: The sets of the tables of the exact search.
SETS: dict[str, Callable[[], np.ndarray | None]] = {
    "M7": lambda: make("M7", 10**6).X,
    "cube": lambda: make("cube", 10**5, dimension=8).X,
    "M6": lambda: make("M6", 10**5).X,
    "MN2": lambda: make("MN2").X,
    "Gaussian": lambda: make("gaussian", 50_000, dimension=64).X,
    "MNIST": load_mnist,
    "embeddings": lambda: embeddings(20_000, 768),
    "wide embeddings": lambda: embeddings(5000, 4096),
    "few embeddings": lambda: embeddings(512, 768),
    "wide Gaussian": lambda: gaussian(1000, 50_176),
}
