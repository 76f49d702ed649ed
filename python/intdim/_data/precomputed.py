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
#: The same error grows with the data's offset. A similarity's diagonal is larger still.
_LARGEST_DIAGONAL = 0.5
#: Errors in the squares of the nearest distances bias an estimate from this fraction on.
_HARMLESS_ERROR = 0.01
_TILE = 512
_TRIANGLES, _FEWEST_TRIANGLES = 2000, 100
# Some dissimilarities in common use break a rare triangle, and still scale like a distance.
_TOLERATED_FRACTION_OF_TRIANGLES = 0.02


def check_distance_matrix(points: Points, context: Context) -> None:
    """Check what every square or condensed distance matrix satisfies."""
    values = points.values
    if points.n_rows < 3:
        return
    typical = _typical_size(values)
    error = _check_diagonal(values, typical, context) if values.ndim == 2 else 0.0
    if values.min() < -_ROUNDING * typical:
        index = tuple(map(int, np.unravel_index(values.argmin(), values.shape)))
        raise ValueError(
            f"Negative values in data: X{list(index)} is {values.min():g}, "
            "but a precomputed distance cannot be negative"
        )
    if values.ndim == 2 and (pair := _find_asymmetry(values, typical, error)):
        i, j = pair
        raise ValueError(
            f"X is asymmetric, so it is no distance matrix: X[{i}, {j}] is {values[i, j]:g}, "
            f"but X[{j}, {i}] is {values[j, i]:g}"
        )
    corners = np.random.default_rng(0).integers(points.n_rows, size=(3, _TRIANGLES), dtype=np.intp)
    sides = points.distances(corners, np.roll(corners, 1, axis=0), context)
    if message := breaks_triangles(sides, "X"):
        context.warn(message)


def looks_like_distances(rows: Any) -> bool:
    """Whether dense or sparse coordinates look like a distance matrix or a neighbour graph."""
    n_rows, n_features = rows.shape
    if n_rows != n_features or n_rows < 3:
        return False
    if isinstance(rows, np.ndarray):
        typical = _typical_size(rows)
        error = float(np.abs(rows.diagonal()).max())
        return bool(
            error < _LARGEST_DIAGONAL * typical
            and rows.min() >= -_ROUNDING * typical
            and _find_asymmetry(rows, typical, error) is None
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


def _check_diagonal(matrix: AnyFloats, typical: float, context: Context) -> float:
    """Its largest entry, which shows how far rounding has moved the others."""
    errors = np.abs(matrix.diagonal(), dtype=float)
    row = int(errors.argmax())
    if errors[row] > _LARGEST_DIAGONAL * typical:
        raise ValueError(
            f"X looks like a similarity, not a distance matrix: its diagonal should be 0, but "
            f"X[{row}, {row}] is {matrix[row, row]:g}. A similarity S with a diagonal of 1 gives "
            "the distances sqrt(2 - 2 * S). If that is rounding, centre the data first"
        )
    if errors[row] > _DIAGONAL_ROUNDING * typical:
        nearest = np.sort(matrix[:: 1 + len(matrix) // _TILE].astype(float))[:, 1]
        if np.mean((errors / typical) ** 2) > _HARMLESS_ERROR * np.median(nearest / typical) ** 2:
            context.warn(
                f"The diagonal of X reaches {errors[row]:.2g}, so rounding has also moved the "
                "nearest distances, which can bias the dimension. Centre the data before you "
                "compute them, or use float64."
            )
    return float(errors[row])


def _find_asymmetry(matrix: AnyFloats, typical: float, error: float) -> tuple[int, int] | None:
    """Compare tile by tile, to make no second matrix. `error` is the largest on the diagonal."""
    for top in range(0, len(matrix), _TILE):
        for left in range(top, len(matrix), _TILE):
            upper = matrix[top : top + _TILE, left : left + _TILE]
            lower = matrix[left : left + _TILE, top : top + _TILE].T
            differs = ~np.isclose(upper, lower, rtol=_ROUNDING, atol=_ROUNDING * typical)
            if differs.any():
                differs &= np.abs(upper - lower) > np.hypot(upper, 2 * error) - upper
            if differs.any():
                i, j = np.argwhere(differs)[0]
                return top + int(i), left + int(j)
    return None


def breaks_triangles(sides: Floats, source: str) -> str | None:
    """A warning, since squared distances would halve the dimension. `sides` has three rows."""
    short, middle, long = np.sort(sides, axis=0)
    broken = np.sum(long > 1.01 * (short + middle)) / max(len(long), _FEWEST_TRIANGLES)
    if broken <= _TOLERATED_FRACTION_OF_TRIANGLES:
        return None
    return (
        f"{source} may hold no true distances: {broken:.0%} of its triples break the triangle "
        "inequality. Squared distances, 1 - cosine and 1 - correlation do that, and read as half "
        "the dimension: for those, pass the square root."
    )
