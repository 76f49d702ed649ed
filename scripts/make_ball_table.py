"""Write FastDANCo's splines, python/intdim/_tables/balls.npz. It takes about 7 minutes on 2 cores.

The direct sampler measures the statistics of uniform balls on a grid of k, N and d. Cubic smoothing
splines along each axis then remove most of the sampling noise.
"""

from itertools import product
from pathlib import Path

import numpy as np
from intdim import _core
from intdim._context import Context
from intdim._tables import balls
from scipy.interpolate import make_interp_spline, make_smoothing_spline
from tqdm import tqdm

SEED = 2014
NEIGHBORS = np.array([4, 5, 6, 7, 10, 15, 25, 50, 100])
POINTS_PER_NEIGHBORHOOD = np.array([3, 5, 10, 25, 80, 300, 1500, 10**4, 10**5, 3 * 10**6, 10**8])
DIMENSIONS = np.array(
    [2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32, 45, 65, 100, 160, 260, 420, 700, 1200, 2000]
)


def sample_size(k: int) -> int:
    """Larger neighbourhoods cost more and tell more."""
    return 200_000 // (k - 1)


def measure() -> np.ndarray:
    """The encoded statistics, with the axes k, N, d and statistic."""
    grid = list(product(NEIGHBORS.tolist(), POINTS_PER_NEIGHBORHOOD.tolist(), DIMENSIONS.tolist()))
    with Context(None, "Balls") as context:
        statistics = [
            _core.ball_statistics((ratio * (k + 1), d, k), sample_size(k), True, SEED, context)
            for k, ratio, d in tqdm(grid, disable=None)
        ]
    shape = (len(NEIGHBORS), len(POINTS_PER_NEIGHBORHOOD), len(DIMENSIONS), 3)
    return balls.encode(np.reshape(statistics, shape), DIMENSIONS)


def smooth(values: np.ndarray, positions: np.ndarray, axis: int) -> np.ndarray:
    """Smooth along one axis, as much as generalised cross-validation says."""
    return np.apply_along_axis(
        lambda line: make_smoothing_spline(positions, line)(positions), axis, values
    )


def main() -> None:
    axes = {
        "k": balls.coordinates(1, NEIGHBORS, 1)["k"],
        "n": balls.coordinates(POINTS_PER_NEIGHBORHOOD * 5, 4, 1)["n"],
        "d": balls.coordinates(1, 4, DIMENSIONS)["d"],
    }
    values = measure()
    table = {}
    for axis, positions in reversed(list(enumerate(axes.values()))):
        values = smooth(values, positions, axis)
    for axis, (name, positions) in enumerate(axes.items()):
        spline = make_interp_spline(positions, values, balls.DEGREE, axis=axis)
        table[name], values = spline.t, np.moveaxis(spline.c, 0, axis)
    path = Path(__file__).parents[1] / "python/intdim/_tables/balls.npz"
    np.savez(path, coefficients=values.astype(np.float32), **table)


if __name__ == "__main__":
    main()
