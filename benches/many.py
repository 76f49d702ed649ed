"""Many data sets in one call, and new rows against a reference, beside the loops they replace."""

from functools import partial
from itertools import cycle

import intdim
import numpy as np
import skdim
from shapes import bent, embeddings
from timing import print_header, print_machine, print_row, race, seconds

N_NEIGHBORS = 20


def clouds(rows: np.ndarray, fewest: int, most: int, count: int) -> list[np.ndarray]:
    sizes = np.random.default_rng(0).integers(fewest, most + 1, count)
    return np.split(rows[: sizes.sum()], sizes.cumsum()[:-1])


def time_profiles(name: str, members: list[np.ndarray]) -> None:
    times = race(
        {
            "peer": lambda: [skdim.id.TwoNN().fit(X).dimension_ for X in members],
            "loop": lambda: [intdim.TwoNN().fit(X).dimension_ for X in members],
            "TwoNN": partial(intdim.profile, members, "TwoNN"),
            "duplicates": partial(intdim.profile, members, "TwoNN", clean="duplicates"),
        },
        rounds=5,
        keeps_all=True,
    )
    times |= race({"estimate": partial(intdim.profile, members)}, rounds=2)
    peer = times.pop("peer")
    cells = (f"{seconds(time)} ({peer / time:.2g})" for time in times.values())
    print_row([name, seconds(peer), *cells])


def scores_by_numpy(queries: np.ndarray, rows: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """With the rows' norms prepared, and no temporary beside the products."""
    products = queries @ rows.T
    np.subtract(halves, products, out=products)
    nearest = np.argpartition(products, N_NEIGHBORS - 1, axis=1)[:, :N_NEIGHBORS]
    squares = 2 * np.take_along_axis(products, nearest, 1) + np.sum(queries**2, 1, keepdims=True)
    return -2 / np.log(squares / squares.max(axis=1, keepdims=True)).mean(axis=1)


def time_queries(name: str, data: np.ndarray) -> None:
    rows, reference = data[2000:], intdim.Reference(data[2000:])
    halves, cells = np.sum(rows**2, axis=1) / 2, []
    for size in (1000, 32, 1):
        batches = cycle(np.split(data[: 2000 // size * size], 2000 // size))
        times = race(
            {
                "ours": lambda each=batches: intdim.local_dimension(
                    next(each), reference=reference, smoothing=0
                ),
                "NumPy": lambda each=batches: scores_by_numpy(next(each), rows, halves),
                "in parts": lambda each=batches, size=size: [
                    scores_by_numpy(part, rows, halves)
                    for part in np.array_split(next(each), 1 + size // 80)
                ],
            }
        )
        ours = times.pop("ours")
        cells.append(f"{seconds(ours)} ({min(times.values()) / ours:.2g})")
    print_row([name, *cells])


def main() -> None:
    print_machine()
    names = ["our loop", "TwoNN", 'TwoNN, `clean="duplicates"`', "`estimate`"]
    print_header("members", "scikit-dimension's TwoNN", *names)
    time_profiles("200 of 50 to 500 x 768", clouds(embeddings(100_000, 768), 50, 500, 200))
    time_profiles("200 of 100 to 300 x 20", clouds(bent(60_000, 20, 5), 100, 300, 200))
    time_profiles("12 of 5000 x 768", clouds(embeddings(60_000, 768), 5000, 5000, 12))
    print_header("reference", "1000 queries", "32", "1")
    time_queries("50,000 x 384", embeddings(52_000, 384))
    time_queries("5000 x 768", embeddings(7000, 768))
    time_queries("200,000 x 32, of 6 dimensions", bent(202_000, 32, 6))


if __name__ == "__main__":
    main()
