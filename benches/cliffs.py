"""Inputs that can take a slow path, each beside a plain case or a peer."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import faiss
import intdim
import numpy as np
from scipy import sparse
from shapes import bent, gaussian, in_clusters
from sklearn.neighbors import NearestNeighbors
from timing import print_header, print_machine, print_row, race, seconds

K = 11
graph = partial(intdim.neighbor_graph, n_neighbors=K)
#: Prints the peak of the whole process, and how much of that the call added, in MB. Linux only.
PEAK = """
import re, warnings, numpy as np, intdim
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1000
warnings.simplefilter("ignore")
X = np.random.default_rng(0).standard_normal((250_000, 6), np.float32)
call = {}
call(X[:2000])
before = peak()
call(X)
print(peak(), peak() - before)
"""


def python(program: str) -> str:
    return subprocess.check_output([sys.executable, "-c", program], text=True)


def faiss_bits(bits: np.ndarray) -> None:
    index = faiss.IndexBinaryFlat(8 * bits.shape[1])
    index.add(bits)
    index.search(bits, K + 1)


def sklearn_search(X: sparse.csr_array, metric: str) -> None:
    NearestNeighbors(n_neighbors=K + 1, metric=metric, n_jobs=-1).fit(X).kneighbors(X)


def cases() -> Iterator[tuple[str, Callable[[], object], str, Callable[[], object]]]:
    """Each case and its call, then what it is compared with and that call."""
    rng, X = np.random.default_rng(0), gaussian(30_000, 48)
    for count in (2, 10, 300):
        name, moved = (
            f"{count} clusters with offsets of 3000, 30,000 x 48",
            in_clusters(X, count, 3000),
        )
        yield name, partial(graph, moved), "no offsets", partial(graph, X)

    bits = rng.integers(2, size=(12_000, 512), dtype=np.uint8)
    peer = partial(faiss_bits, np.packbits(bits, axis=1))
    yield (
        "Hamming, 12,000 x 512 bits",
        partial(graph, bits, metric="hamming"),
        "faiss's binary index",
        peer,
    )

    counts = rng.poisson(0.4 * np.exp(bent(8000, 1500, 8))).astype(np.float32)
    name = f"CSR counts, 8000 x 1500, {np.mean(counts > 0):.0%} full"
    yield name, partial(graph, sparse.csr_array(counts)), "the dense array", partial(graph, counts)

    entries = np.ones(100_000), rng.integers(100_000, size=100_000), np.arange(0, 100_001, 10)
    tags = sparse.csr_array(entries, shape=(10_000, 100_000))
    name, peer = (
        "cosine, 10,000 rows of 10 tags in 100,000",
        partial(sklearn_search, tags, "cosine"),
    )
    yield name, partial(graph, tags, metric="cosine"), "scikit-learn", peer

    X = sparse.random_array((10_000, 30_000), density=0.02, format="csr", rng=0)
    yield (
        "CSR, 10,000 x 30,000, 2% full",
        partial(graph, X),
        "scikit-learn",
        partial(sklearn_search, X, "euclidean"),
    )

    for shape, X in {
        "a cube": rng.random((20_000, 32)),
        "6 dimensions": bent(20_000, 32, 6) / 2 + 0.5,
    }.items():
        for setting in ({"metric": "manhattan"}, {"period": 1}):
            [(key, value)] = setting.items()
            name = f"`estimate` on {shape} in 20,000 x 32, `{key}={value!r}`"
            yield (
                name,
                partial(intdim.estimate, X, **setting),
                "Euclidean",
                partial(intdim.estimate, X),
            )

    X = bent(1000, 50_000, 10)
    for name, call in {
        "estimate": intdim.estimate,
        "ESS": intdim.ESS().fit,
        "LocalPCA": intdim.LocalPCA().fit,
    }.items():
        yield (
            f"`{name}` on 1000 x 50,000",
            partial(call, X),
            "NumPy's float64 Gram matrix",
            lambda: (Y := X.astype(float)) @ Y.T,
        )

    first = "import numpy as np, intdim; intdim.estimate(np.random.rand(1000, 10))"
    imports = partial(python, "import numpy, scipy.special")
    yield (
        "a new process's first `estimate`",
        partial(python, first),
        "importing NumPy and `scipy.special`",
        imports,
    )


def times() -> None:
    print_machine()
    print_header("case", "time", "compared with", "its time", "ratio")
    for name, call, other, compared in cases():
        ours, theirs = race({"ours": call, "theirs": compared}).values()
        print_row([name, seconds(ours), other, seconds(theirs), f"{ours / theirs:.2f}"])


def memory() -> None:
    print_header("on 250,000 x 6", "peak of the process", "added by the call")
    for name in ("scale_curve", "ESS().fit", "ABID().fit", "LocalPCA().fit", "compare"):
        sizes = python(PEAK.format(f"intdim.{name}")).split()
        print_row([f"`{name}`", *(f"{size} MB" for size in sizes)])


if __name__ == "__main__":
    for part in sys.argv[1:] or ("times", "memory"):
        {"times": times, "memory": memory}[part]()
