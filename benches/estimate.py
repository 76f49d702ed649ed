"""The accuracy, the intervals and the speed of `estimate`. Name the parts to run, or run all."""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import intdim
import numpy as np
from intdim.datasets import THESIS_SETS, delay_embed, make
from set_aside import FAMILIES
from set_aside_thin import FAMILIES as THIN_FAMILIES
from timing import print_header, print_row, race, seconds

N = 2500
#: A name, the data, and its dimension.
Case = tuple[str, np.ndarray, float]


def thesis_sets(replicates: int, n: int = N, noise: float = 0.0) -> Iterator[Case]:
    for name in THESIS_SETS:
        for seed in range(replicates):
            data = make(name, n, noise=noise, random_state=100 + seed)
            yield name, data.X, data.dimension


def bent(cases: Iterable[Case], strength: float) -> Iterator[Case]:
    """Sines of random projections, whose phases have the standard deviation `strength`."""
    rng = np.random.default_rng(0)
    for name, X, dimension in cases:
        X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
        weights = rng.normal(0, strength, (X.shape[1], 2 * X.shape[1] + 10))
        yield name, np.sin(X @ weights + rng.uniform(0, 2 * np.pi, weights.shape[1])), dimension


def as_lists(cases: Iterable[Case], distances: bool) -> Iterator[tuple]:
    for name, X, dimension in cases:
        graph = intdim.neighbor_graph(X, 20)
        known = graph.distances if distances else None
        yield name, intdim.NeighborGraph.from_arrays(graph.indices, known), dimension


def error(estimates: Iterable[float], truths: Iterable[float]) -> str:
    """The mean percentage error of the rounded estimates."""
    return f"{100 * np.mean(np.abs(np.round(list(estimates)) / list(truths) - 1)):.1f}"


def score(label: str, cases: Iterable[Case]) -> dict[str, list[intdim.Estimate]]:
    """Print a row of scores, and return each set's results."""
    results, rows, danco, misses = defaultdict(list), [], [], defaultdict(list)
    for name, X, truth in cases:
        graph = X if isinstance(X, intdim.NeighborGraph) else intdim.neighbor_graph(X, 20)
        result = intdim.estimate(graph)
        results[name].append(result)
        rows.append((truth, result.dimension, *result.interval, bool(result.notes)))
        if graph.points is not None:
            danco.append(intdim.FastDANCo().fit(graph).dimension_)
        if round(result.dimension) != truth:
            misses[f"{name} ({truth})"].append(f"{result.dimension:g}")
    truths, estimates, lows, highs, noted = np.array(rows).T
    print_row(
        [
            label,
            error(estimates, truths),
            error(danco, truths) if danco else "",
            f"{np.mean((lows <= truths) & (truths <= highs)):.0%}",
            f"{np.median((highs - lows) / truths):.0%}",
            f"{noted.mean():.0%}",
            "; ".join(f"{name}: {' '.join(values)}" for name, values in misses.items()),
        ]
    )
    return results


def print_score_header() -> None:
    print_header("data", "error", "FastDANCo", "coverage", "median width", "with notes", "misses")


def development(replicates: int) -> None:
    print_score_header()
    score("the 21 sets", thesis_sets(replicates))
    score("noise 0.4", thesis_sets(replicates, noise=0.4))
    for strength in (0.5, 1, 1.5):
        score(f"bent by {strength}", bent(thesis_sets(replicates), strength))


def less(replicates: int) -> None:
    print_score_header()
    for n in (200, 1000):
        score(f"N = {n}", thesis_sets(replicates, n))
    score("neighbours' distances", as_lists(thesis_sets(replicates), distances=True))
    score("ranks", as_lists(thesis_sets(replicates), distances=False))


def large(replicates: int) -> None:
    print_score_header()
    score("N = 50,000", thesis_sets(1, 50_000))


def drawn(families: dict, replicates: int) -> Iterator[Case]:
    for name, (dimension, draw) in families.items():
        for seed in range(replicates):
            yield name, draw(np.random.default_rng(seed), N), dimension


def set_aside(replicates: int) -> None:
    print_score_header()
    print_each(score("set aside", drawn(FAMILIES, replicates)))


def thin(replicates: int) -> None:
    """Fractional dimensions have no error once they are rounded, so only the intervals count."""
    print_header("family", "dimension", "estimate", "interval", "covers", "notes")
    for name, X, truth in drawn(THIN_FAMILIES, replicates):
        result = intdim.estimate(X)
        low, high = result.interval
        cells = [f"{truth:.3g}", f"{result.dimension:g}", f"{low:.3g} to {high:.3g}"]
        print_row([name, *cells, low <= truth <= high, len(result.notes)])


def print_each(results: dict[str, list[intdim.Estimate]]) -> None:
    print_header("data", "estimates", "median interval")
    for name, each in results.items():
        low, high = np.median([result.interval for result in each], axis=0)
        print_row(
            [name, " ".join(f"{one.dimension:g}" for one in each), f"{low:.3g} to {high:.3g}"]
        )


def real(replicates: int) -> None:
    """Fractals, M8, and the real sets in the folder that INTDIM_DATA names."""
    seeds = range(replicates)
    sets = {
        name: [make(name, random_state=100 + seed).X for seed in seeds]
        for name in ("sierpinski", "henon", "lorenz", "M8")
    }
    if "INTDIM_DATA" in os.environ:
        files = {path.stem: np.load(path) for path in Path(os.environ["INTDIM_DATA"]).glob("*.npz")}
        sets["faces"] = [files["isomap_faces_32x32"]["X"]]
        sets["DSVC1"] = [delay_embed(files["dsvc1"]["series"], 20, step=20)]
        sets["Santa Fe"] = [delay_embed(files["santafe_d"]["series"][50_000:], 50, step=50)]
        for name in ("mnist_1", "isolet"):
            X = files[name]["X"]
            sets[name] = [np.random.default_rng(100 + seed).permutation(X)[:N] for seed in seeds]
    print_each({name: [intdim.estimate(X) for X in each] for name, each in sets.items()})


def peer(replicates: int) -> None:
    """scikit-dimension's own manifolds, beside those of its estimators that take under a minute."""
    import skdim

    benchmark = skdim.datasets.BenchmarkManifolds(random_state=0)
    sets, truths = benchmark.generate(n=N), benchmark.truth["Intrinsic Dimension"]
    print_score_header()
    score("scikit-dimension's", ((name, X, truths[name]) for name, X in sets.items()))
    peers = {name: getattr(skdim.id, name)() for name in ("MLE", "TwoNN", "MiND_ML", "TLE", "lPCA")}
    peers["DANCoFit"] = skdim.id.DANCo(ver="DANCoFit")
    print_header("scikit-dimension's estimator", "error")
    for name, estimator in peers.items():
        estimates = (estimator.fit(X).dimension_ for X in sets.values())
        print_row([name, error(estimates, truths[list(sets)])])


def speed(replicates: int) -> None:
    import skdim

    X = make("MN2").X
    fits = {
        "ours": partial(intdim.estimate, X),
        "theirs": partial(skdim.id.DANCo(ver="DANCoFit").fit, X),
    }
    times = race(fits, replicates)
    print_header("estimate on MN2", "scikit-dimension's DANCoFit", "ratio")
    print_row([*map(seconds, times.values()), f"{times['theirs'] / times['ours']:.1f}"])


PARTS = {
    part.__name__: part for part in (development, less, large, real, set_aside, thin, peer, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--replicates", type=int, default=5)
    options = parser.parse_args()
    for name in options.parts:
        PARTS[name](options.replicates)


if __name__ == "__main__":
    main()
