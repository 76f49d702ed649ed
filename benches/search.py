"""The exact neighbour graph beside trees and matrix products from other packages.

Each time covers the whole call, with checks and index building. Peers search for one more
neighbour, since they find each point itself. Their float32 products are not exact.
"""

import argparse
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import faiss
import intdim
import numpy as np
import sklearn.neighbors
import sklearnex.neighbors
import torch
from pykdtree.kdtree import KDTree as PyKDTree
from scipy.spatial import KDTree
from shapes import SETS, embeddings
from timing import print_header, print_machine, print_row, race, seconds

BATCH = 512
SAMPLED, N_QUERIES = "queries", 2000


def numpy_search(X: np.ndarray, queries: np.ndarray, k: int) -> list[np.ndarray]:
    """Large arrays are reused. Fresh ones, as in the usual three lines, can double the time."""
    halves = np.einsum("ij,ij->i", X, X) / 2
    buffer, found = np.empty((min(BATCH, len(queries)), len(X)), X.dtype), []
    for batch in np.split(queries, range(BATCH, len(queries), BATCH)):
        scores = np.matmul(batch, X.T, out=buffer[: len(batch)])
        step = max(1, 2**17 // len(X))
        for part in np.split(scores, range(step, len(batch), step)):
            found.append(np.argpartition(np.subtract(halves, part, out=part), k)[:, :k].copy())
    return found


def torch_search(X: np.ndarray, queries: np.ndarray, k: int) -> list[torch.Tensor]:
    rows = torch.from_numpy(X)
    halves = torch.einsum("ij,ij->i", rows, rows) / 2
    buffer = torch.empty(min(BATCH, len(queries)), len(X))
    scores = (
        torch.addmm(halves, batch, rows.T, alpha=-1, out=buffer[: len(batch)])
        for batch in torch.from_numpy(queries).split(BATCH)
    )
    return [each.topk(k, largest=False).indices for each in scores]


def through(library: object) -> Callable[[np.ndarray, np.ndarray, int], object]:
    return lambda X, Q, k: library.NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(X).kneighbors(Q)


PEERS: dict[str, Callable[[np.ndarray, np.ndarray, int], object]] = {
    "NumPy": numpy_search,
    "PyTorch": torch_search,
    "intelex": through(sklearnex.neighbors),
    "faiss": lambda X, Q, k: faiss.knn(Q, X, k),
    "scikit-learn": through(sklearn.neighbors),
    "SciPy": lambda X, Q, k: KDTree(X).query(Q, k, workers=-1),
    "pykdtree": lambda X, Q, k: PyKDTree(X).query(Q, k),
}


def can_finish(peer: str, X: np.ndarray) -> bool:
    """Leave out what would take minutes: trees in many features, products of many rows in few."""
    if peer in ("SciPy", "pykdtree"):
        return X.shape[1] <= 8 or (X.shape[1] <= 100 and len(X) <= 10**4)
    return peer in ("scikit-learn", "intelex") or X.shape[1] > 8


def compare(
    name: str,
    ours: Mapping[str, Callable[[], object]],
    X: np.ndarray,
    queries: np.ndarray,
    options: argparse.Namespace,
) -> None:
    """A row for each of our calls, under a label that follows the data's name."""
    peers = [peer for peer in options.peers if can_finish(peer, X)]
    theirs = {peer: partial(PEERS[peer], X, queries, options.neighbors + 1) for peer in peers}
    times = race({**ours, **theirs}, options.rounds)
    for label in ours:
        cells = [seconds(times[who]) if who in times else "" for who in [label, *options.peers]]
        ratio = min((times[peer] for peer in peers), default=np.nan) / times[label]
        print_row([f"{name}, {len(X):,} x {X.shape[1]:,}{label}", *cells, f"{ratio:.1f}"])


def compare_sampled(options: argparse.Namespace) -> None:
    X = embeddings(300_000, 768)
    search = partial(intdim.neighbor_graph, n_neighbors=options.neighbors, n_queries=N_QUERIES)
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "rows.npy", X)
        ours = {"": partial(search, X), ", from a file": lambda: search(intdim.open_rows(path))}
        compare(f"{N_QUERIES} queries in embeddings", ours, X, X[:N_QUERIES], options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*SETS, SAMPLED]
    parser.add_argument("sets", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--peers", nargs="+", default=list(PEERS), choices=PEERS)
    parser.add_argument("--neighbors", type=int, default=11)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print_machine()
    backends = torch.backends
    print(f"PyTorch: MKL {backends.mkl.is_available()}, {backends.cpu.get_cpu_capability()}")
    print_header("data", "intdim", *options.peers, "fastest peer / intdim")
    for name in options.sets:
        if name == SAMPLED:
            compare_sampled(options)
        elif (X := SETS[name]()) is None:
            print_row([name, "skipped: set INTDIM_DATA"])
        else:
            X = X.astype(np.float32)
            compare(name, {"": partial(intdim.neighbor_graph, X, options.neighbors)}, X, X, options)


if __name__ == "__main__":
    main()
