"""Time and recall of the approximate searches as N grows, beside the exact one and pynndescent.

pynndescent gets the smallest graph, of those tried, that finds as many true neighbours as glue.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import intdim
import numpy as np
from pynndescent import NNDescent
from shapes import bent
from timing import load_mnist, print_header, print_row, seconds

K = 11


def timed(search: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    started = time.perf_counter()
    indices = search()
    return time.perf_counter() - started, indices


def recall(found: np.ndarray, true: np.ndarray) -> float:
    return float((found[:, :, None] == true[:, None]).any(axis=1).mean())


def ours(X: np.ndarray, method: str) -> np.ndarray:
    return intdim.neighbor_graph(X, K, method=method).indices


def descent(X: np.ndarray, size: int) -> np.ndarray:
    return NNDescent(X, n_neighbors=size, random_state=0, n_jobs=-1).neighbor_graph[0][:, 1 : K + 1]


def compare(name: str, X: np.ndarray) -> None:
    exact_time, true = timed(partial(ours, X, "exact"))
    results = [timed(partial(ours, X, method)) for method in ("glue", "overlap")]
    for size in (K + 1, 16, 22, 30, 45):
        peer = timed(partial(descent, X, size))
        if recall(peer[1], true) >= recall(results[0][1], true):
            break
    cells = [f"{seconds(taken)}, {recall(found, true):.3f}" for taken, found in [*results, peer]]
    print_row([f"{name}, {len(X):,} x {X.shape[1]}", seconds(exact_time), *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[12_500, 50_000, 200_000])
    sizes = parser.parse_args().sizes

    descent(bent(5000, 128, 16), K + 1)  # compiles pynndescent
    print_header("data", "exact", "glue", "overlap", "pynndescent")
    if (mnist := load_mnist()) is not None:
        compare("MNIST", mnist.astype(np.float32))
    for n_rows in sizes:
        compare("bent Gaussian", bent(n_rows, 128, 16))


if __name__ == "__main__":
    main()
