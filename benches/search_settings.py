"""What float64, k = 100 and a single thread cost, and the peak memory of a search."""

import multiprocessing
from functools import partial
from pathlib import Path

import intdim
import numpy as np
from shapes import SETS
from timing import print_header, print_row, race, seconds


def resident_megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1000


def peak_megabytes(X: np.ndarray) -> float:
    """What a search adds to a fresh process that holds X. Linux only."""
    intdim.neighbor_graph(X[:100])
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = resident_megabytes("VmRSS")
    intdim.neighbor_graph(X, 11)
    return resident_megabytes("VmHWM") - before


def main() -> None:
    print_header("data", "float32, k = 11", "float64", "k = 100", "one thread", "X", "added memory")
    for name, load in SETS.items():
        if (X := load()) is None:
            continue
        single, double = X.astype(np.float32), X.astype(np.float64)
        searches = {
            "plain": partial(intdim.neighbor_graph, single, 11),
            "float64": partial(intdim.neighbor_graph, double, 11),
            "k = 100": partial(intdim.neighbor_graph, single, 100),
            "one thread": partial(intdim.neighbor_graph, single, 11, n_jobs=1),
        }
        times = map(seconds, race(searches, rounds=2).values())
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            peak = pool.apply(peak_megabytes, (single,))
        print_row([name, *times, f"{single.nbytes / 1e6:.0f} MB", f"{peak:.0f} MB"])


if __name__ == "__main__":
    main()
