"""Telling a distance matrix from what only looks like one."""

from typing import Any

import numpy as np

from intdim._context import Context
from intdim._data.points import Points
from intdim._types import AnyFloats, Floats

# Errors that count as rounding, relative to a typical distance. Distances from dot products in
# float32 are that far off, and much farther on the diagonal, where a square root magnifies them.
_ROUNDING = 1e-4
_DIAGONAL_ROUNDING = 1e-2
_TILE = 512
_TRIANGLES = 2000
# Some dissimilarities in common use break a rare triangle, and still scale like a distance.
_TOLERATED_FRACTION_OF_TRIANGLES = 0.02


def check_distance_matrix(points: Points, context: Context) -> None:
    """Check what every square or condensed distance matrix satisfies."""
    values = points.values
    if points.n_rows < 3:
        return
    typical = _typical_size(values)
    if values.ndim == 2:
        _check_diagonal(values, typical)
    if values.min() < -_ROUNDING * typical:
        index = tuple(map(int, np.unravel_index(values.argmin(), values.shape)))
        raise ValueError(
            f"Negative values in data: X{list(index)} is {values.min():g}, "
            "but a precomputed distance cannot be negative"
        )
    if values.ndim == 2 and (pair := _find_asymmetry(values, typical)):
        i, j = pair
        raise ValueError(
            f"X is asymmetric, so it is no distance matrix: X[{i}, {j}] is {values[i, j]:g}, "
            f"but X[{j}, {i}] is {values[j, i]:g}"
        )
    corners = np.random.default_rng(0).integers(points.n_rows, size=(3, _TRIANGLES), dtype=np.intp)
    sides = points.distances(corners, np.roll(corners, 1, axis=0), context)
    check_triangles(sides, "X", context)


def looks_like_distances(rows: Any) -> bool:
    """Whether dense or sparse coordinates look like a distance matrix or a neighbour graph."""
    n_rows, n_features = rows.shape
    if n_rows != n_features or n_rows < 3:
        return False
    if isinstance(rows, np.ndarray):
        typical = _typical_size(rows)
        return bool(
            np.abs(rows.diagonal()).max() < _DIAGONAL_ROUNDING * typical
            and rows.min() >= -_ROUNDING * typical
            and _find_asymmetry(rows, typical) is None
        )
    diagonal, typical = rows.diagonal(), _typical_size(rows.data) if rows.nnz else 0
    is_adjacency = diagonal.all() and (rows.data == 1).all()
    return bool(
        np.diff(rows.indptr).min() >= 2
        and rows.data.min() > 0
        and (is_adjacency or diagonal.max() < _DIAGONAL_ROUNDING * typical)
    )


def _typical_size(values: AnyFloats) -> float:
    """The median size of the non-zero entries in a sample."""
    sample = values.reshape(-1)[np.random.default_rng(0).integers(values.size, size=1000)]
    return float(np.median(np.abs(sample[sample != 0]))) if sample.any() else 0.0


def _check_diagonal(matrix: AnyFloats, typical: float) -> None:
    row = int(np.abs(matrix.diagonal()).argmax())
    if abs(matrix[row, row]) > _DIAGONAL_ROUNDING * typical:
        raise ValueError(
            f"X looks like a similarity, not a distance matrix: its diagonal should be 0, but "
            f"X[{row}, {row}] is {matrix[row, row]:g}. A similarity S with a diagonal of 1 gives "
            "the distances sqrt(2 - 2 * S)"
        )


def _find_asymmetry(matrix: AnyFloats, typical: float) -> tuple[int, int] | None:
    """Compare tile by tile, to make no second matrix."""
    for top in range(0, len(matrix), _TILE):
        for left in range(top, len(matrix), _TILE):
            upper = matrix[top : top + _TILE, left : left + _TILE]
            lower = matrix[left : left + _TILE, top : top + _TILE].T
            differs = ~np.isclose(upper, lower, rtol=_ROUNDING, atol=_ROUNDING * typical)
            if differs.any():
                i, j = np.argwhere(differs)[0]
                return top + int(i), left + int(j)
    return None


def check_triangles(sides: Floats, source: str, context: Context) -> None:
    """Squared distances would silently halve the dimension. `sides` has three rows."""
    short, middle, long = np.sort(sides, axis=0)
    broken = np.mean(long > 1.01 * (short + middle))
    if broken > _TOLERATED_FRACTION_OF_TRIANGLES:
        context.warn(
            f"{source} may hold no true distances: {broken:.0%} of its triples break the triangle "
            "inequality. Squared distances, 1 - cosine and 1 - correlation do that, and read as "
            "half the dimension: for those, pass the square root."
        )
