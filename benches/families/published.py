"""Benchmarks of known dimension that others designed, rebuilt from their definitions.

`HOMID` holds the homogeneous spaces of Das, Iosue and Albert (arXiv:2510.01335). Each row comes
from a Haar orthogonal n x n matrix, through its first k columns Q_k or the vector P_k of their
k x k minors, the Plücker coordinates.

`IMAGES` holds the squares and Gaussian blobs of Stanczuk, Batzolis, Deveney and Schönlieb,
"Diffusion Models Encode the Intrinsic Dimension of Data Manifolds" (ICML 2024, arXiv:2212.12611).
The places of the shapes are our own, and the same in every draw.
"""

from __future__ import annotations

from functools import partial
from itertools import combinations

import numpy as np
from numpy.random import Generator

from families.family import Family

N_ROWS = 2500
IMAGE_SIDE = 32
LAYOUT_SEED = 0


def _haar(rng: Generator, n: int) -> np.ndarray:
    """One uniform orthogonal n x n matrix for each row."""
    q, r = np.linalg.qr(rng.standard_normal((N_ROWS, n, n)))
    # QR's own choice of signs is not uniform.
    return q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None, :]


def _minors(matrices: np.ndarray, k: int) -> np.ndarray:
    """The k x k minors of each matrix's first k columns."""
    subsets = np.array(list(combinations(range(matrices.shape[1]), k)))
    return np.linalg.det(matrices[:, subsets, :k])


def _flatten(matrices: np.ndarray) -> np.ndarray:
    return matrices.reshape(len(matrices), -1)


def _grassmann_projector(n: int, k: int) -> Family:
    """The k-planes in n dimensions, as Q_k Q_k^T."""

    def draw(rng: Generator) -> np.ndarray:
        frames = _haar(rng, n)[:, :, :k]
        return _flatten(frames @ frames.transpose(0, 2, 1))

    return Family(k * (n - k), draw)


def _grassmann_minors(n: int, k: int) -> Family:
    """The oriented k-planes in n dimensions, as P_k."""
    return Family(k * (n - k), lambda rng: _minors(_haar(rng, n), k))


def _stiefel_frame(n: int, k: int) -> Family:
    """The orthonormal k-frames in n dimensions, as Q_k."""
    return Family(n * k - k * (k + 1) // 2, lambda rng: _flatten(_haar(rng, n)[:, :, :k]))


def _stiefel_product(n: int, k: int) -> Family:
    """P_k beside an independent Haar k x k matrix, whose determinant splits the set in two."""

    def draw(rng: Generator) -> np.ndarray:
        return np.hstack([_minors(_haar(rng, n), k), _flatten(_haar(rng, k))])

    return Family(n * k - k * (k + 1) // 2, draw)


def _flag_outer(n: int, k: int, inner: int) -> Family:
    """A k-plane and a smaller plane within it, as the outer product of P_k and P_inner."""

    def draw(rng: Generator) -> np.ndarray:
        matrices = _haar(rng, n)
        return _flatten(_minors(matrices, k)[:, :, None] * _minors(matrices, inner)[:, None, :])

    return Family(inner * (k - inner) + k * (n - k), draw)


def _squares(count: int, rng: Generator) -> np.ndarray:
    """Fixed squares of side 3 or 5 with uniform levels, which add up where they overlap."""
    layout = np.random.default_rng(LAYOUT_SEED)
    masks = np.zeros((count, IMAGE_SIDE, IMAGE_SIDE))
    placed: set[tuple[int, int, int]] = set()
    while len(placed) < count:
        side = int(layout.choice([3, 5]))
        top, left = layout.integers(IMAGE_SIDE - side + 1, size=2).tolist()
        # A square that stood twice would cost a dimension.
        if (side, top, left) not in placed:
            masks[len(placed), top : top + side, left : left + side] = 1
            placed.add((side, top, left))
    return rng.uniform(size=(N_ROWS, count)) @ _flatten(masks)


def _blobs(count: int, rng: Generator) -> np.ndarray:
    """Sums of fixed blobs exp(-r^2 / 2s^2) / s with s on [1, 5], each image rescaled to [0, 1]."""
    pixels = np.random.default_rng(LAYOUT_SEED).choice(IMAGE_SIDE**2, count, replace=False)
    widths = rng.uniform(1, 5, (N_ROWS, count, 1))
    # A blob is the outer product of its profiles along the two axes.
    down, across = (
        np.exp(-0.5 * ((np.arange(IMAGE_SIDE) - centres[:, None]) / widths) ** 2)
        for centres in np.divmod(pixels, IMAGE_SIDE)
    )
    images = _flatten((down / widths).transpose(0, 2, 1) @ across)
    images -= images.min(axis=1, keepdims=True)
    return images / images.max(axis=1, keepdims=True)


HOMID: dict[str, Family] = {
    "grassmann_projector_3_1": _grassmann_projector(3, 1),
    "grassmann_projector_5_2": _grassmann_projector(5, 2),
    "grassmann_projector_7_3": _grassmann_projector(7, 3),
    "grassmann_minors_4_2": _grassmann_minors(4, 2),
    "grassmann_minors_6_3": _grassmann_minors(6, 3),
    "grassmann_minors_7_2": _grassmann_minors(7, 2),
    "stiefel_frame_3_2": _stiefel_frame(3, 2),
    "stiefel_frame_5_2": _stiefel_frame(5, 2),
    "stiefel_frame_7_2": _stiefel_frame(7, 2),
    "stiefel_product_4_2": _stiefel_product(4, 2),
    "stiefel_product_6_3": _stiefel_product(6, 3),
    "flag_outer_3_2_1": _flag_outer(3, 2, 1),
    "flag_outer_5_3_1": _flag_outer(5, 3, 1),
    "flag_outer_6_3_2": _flag_outer(6, 3, 2),
}

IMAGES: dict[str, Family] = {
    f"{name}_{count}": Family(count, partial(draw, count))
    for name, draw in [("squares", _squares), ("blobs", _blobs)]
    for count in (10, 20, 100)
}
