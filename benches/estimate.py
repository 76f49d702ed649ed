"""The accuracy, the intervals and the speed of `estimate`. Name the parts to run, or run all.

The parts `real`, `networks` and `steadiness` read the folder that INTDIM_DATA names.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import intdim
import numpy as np
from families import layered, measured, published, smooth
from families.family import Family
from families.set_aside import FAMILIES as SET_ASIDE
from intdim.datasets import THESIS_SETS, delay_embed, make
from timing import print_header, print_row, race, seconds

N = 2500


class Case(NamedTuple):
    name: str
    X: Any
    dimension: float
    options: Mapping[str, Any] = {}


class Answer(NamedTuple):
    name: str
    truth: float
    result: intdim.Estimate


def thesis_sets(replicates: int, n: int = N, noise: float = 0.0) -> Iterator[Case]:
    for name in THESIS_SETS:
        for seed in range(replicates):
            data = make(name, n, noise=noise, random_state=100 + seed)
            yield Case(name, data.X, data.dimension)


def drawn(families: Mapping[str, Family], replicates: int) -> Iterator[Case]:
    for name, family in families.items():
        for seed in range(replicates):
            X = family.draw(np.random.default_rng(seed))
            yield Case(name, X, family.dimension, family.options)


def bent(cases: Iterable[Case], strength: float) -> Iterator[Case]:
    """Sines of random projections, whose phases have the standard deviation `strength`."""
    rng = np.random.default_rng(0)
    for case in cases:
        X = (case.X - case.X.mean(axis=0)) / np.sqrt(case.X.var(axis=0).sum())
        weights = rng.normal(0, strength, (X.shape[1], 2 * X.shape[1] + 10))
        yield case._replace(X=np.sin(X @ weights + rng.uniform(0, 2 * np.pi, weights.shape[1])))


def as_lists(cases: Iterable[Case], distances: bool) -> Iterator[Case]:
    for case in cases:
        graph = intdim.neighbor_graph(case.X, 20)
        known = graph.distances if distances else None
        yield case._replace(X=intdim.NeighborGraph.from_arrays(graph.indices, known))


def errors(estimates: Any, truths: Any) -> list[str]:
    """The mean error in percent, with each capped at 100; and the answers off by a factor of 2.

    An estimate of a whole dimension is rounded first. A failure is NaN, and counts as wrong.
    """
    estimates, truths = np.array(estimates, dtype=float), np.array(truths)
    ratios = np.nan_to_num(np.where(truths % 1 == 0, np.round(estimates), estimates) / truths)
    is_far = (ratios >= 2) | (ratios <= 0.5)
    return [f"{100 * np.minimum(np.abs(ratios - 1), 1).mean():.1f}", f"{is_far.mean():.0%}"]


def answers_to(cases: Iterable[Case]) -> list[Answer]:
    return [Answer(name, d, intdim.estimate(X, **options)) for name, X, d, options in cases]


def print_score(label: str, answers: list[Answer]) -> None:
    rows, misses = [], defaultdict(list)
    for name, truth, result in answers:
        rows.append((truth, result.dimension, *result.interval, bool(result.notes)))
        if abs(result.dimension / truth - 1) > 0.02:
            misses[f"{name} ({truth:.3g})"].append(f"{result.dimension:.3g}")
    truths, estimates, lows, highs, noted = np.array(rows).T
    print_row(
        [
            label,
            *errors(estimates, truths),
            f"{np.mean((lows <= truths) & (truths <= highs)):.0%}",
            f"{np.median((highs - lows) / truths):.0%}",
            f"{noted.mean():.0%}",
            "; ".join(f"{name}: {' '.join(values)}" for name, values in misses.items()),
        ]
    )


def score(label: str, cases: Iterable[Case]) -> None:
    print_score(label, answers_to(cases))


def print_score_header() -> None:
    print_header("data", "error", "off by 2", "coverage", "median width", "with notes", "misses")


def print_each(answers: list[Answer]) -> None:
    results = defaultdict(list)
    for name, _, result in answers:
        results[name].append(result)
    print_header("data", "estimates", "kinds", "median interval")
    for name, each in results.items():
        low, high = np.median([result.interval for result in each], axis=0)
        estimates = " ".join(f"{one.dimension:.3g}" for one in each)
        kinds = " ".join(sorted({one.kind for one in each}))
        print_row([name, estimates, kinds, f"{low:.3g} to {high:.3g}"])


def set_aside(replicates: int) -> None:
    """The families that played no part in the design."""
    print_score_header()
    answers = answers_to(drawn(SET_ASIDE, replicates))
    print_score("set aside", answers)
    for label, is_noisy in {"its clean half": False, "its noisy half": True}.items():
        print_score(label, [each for each in answers if SET_ASIDE[each.name].is_noisy == is_noisy])
    print_each(answers)


def rivals(replicates: int) -> None:
    """The published methods that `compare` runs, on the same draws of those families."""
    estimates, truths = defaultdict(list), []
    for _, X, truth, options in drawn(SET_ASIDE, replicates):
        truths.append(truth)
        for entry in intdim.compare(X, **options):
            estimates[entry.estimator].append(entry.dimension or np.nan)
    scores = {name: errors(values, truths) for name, values in estimates.items()}
    print_header("method", "error", "off by 2")
    for name in sorted(scores, key=lambda name: float(scores[name][0])):
        print_row([name, *scores[name]])


def thesis(replicates: int) -> None:
    print_score_header()
    score("the 21 sets", thesis_sets(replicates))
    score("noise 0.4", thesis_sets(replicates, noise=0.4))
    for strength in (1, 1.5):
        score(f"bent by {strength}", bent(thesis_sets(replicates), strength))


def families(replicates: int) -> None:
    print_score_header()
    for label, module in {"smooth": smooth, "layered": layered}.items():
        sized = {name: Family(d, partial(draw, n=N)) for name, (d, draw) in module.FAMILIES.items()}
        score(label, drawn(sized, replicates))
    score("measured", drawn(measured.FAMILIES, replicates))
    score("HomID", drawn(published.HOMID, replicates))
    score("images", drawn(published.IMAGES, replicates))


def less(replicates: int) -> None:
    print_score_header()
    for n in (200, 1000):
        score(f"N = {n}", thesis_sets(replicates, n))
    score("neighbours' distances", as_lists(thesis_sets(replicates), distances=True))
    score("ranks", as_lists(thesis_sets(replicates), distances=False))


def large(replicates: int) -> None:
    print_score_header()
    score("N = 50,000", thesis_sets(1, 50_000))


def fractals(replicates: int) -> None:
    names, seeds = ("sierpinski", "henon", "lorenz"), range(100, 100 + replicates)
    sets = ((name, make(name, random_state=seed)) for name in names for seed in seeds)
    print_each(answers_to(Case(name, data.X, data.dimension) for name, data in sets))


def real_sets() -> Iterator[Case]:
    """The dimension is NaN where the file does not give it."""
    for path in sorted(Path(os.environ["INTDIM_DATA"]).rglob("*.npz")):
        with np.load(path) as file:
            if path.stem == "dsvc1":
                X = delay_embed(file["series"], 20, step=20)
            elif path.stem == "santafe_d":
                X = delay_embed(file["series"][50_000:], 50, step=50)
            else:
                X = file["X"]
            options = {"metric": "cosine"} if path.stem == "minilm" else {}
            yield Case(path.stem, X, float(file.get("dimension", np.nan)), options)


def real(replicates: int) -> None:
    print_each(answers_to(real_sets()))


def networks(replicates: int) -> None:
    print_score_header()
    score("activations", (case for case in real_sets() if np.isfinite(case.dimension)))


def steadiness(replicates: int) -> None:
    """The range of eight answers, over their median."""
    print_header("data", "other seeds and row orders", "random 90% of the rows")
    for name, X, _, options in real_sets():
        cells = []
        for size in (len(X), len(X) * 9 // 10):
            samples = (np.random.default_rng(seed).permutation(X)[:size] for seed in range(8))
            answers = [
                float(intdim.estimate(rows, random_state=seed, **options))
                for seed, rows in enumerate(samples)
            ]
            spread = np.ptp(answers) / np.median(answers)
            cells.append(f"{min(answers):.3g} to {max(answers):.3g} ({spread:.0%})")
        print_row([name, *cells])


def peer(replicates: int) -> None:
    """scikit-dimension's own manifolds, beside those of its estimators that take under a minute."""
    import skdim

    benchmark = skdim.datasets.BenchmarkManifolds(random_state=0)
    sets, truths = benchmark.generate(n=N), benchmark.truth["Intrinsic Dimension"]
    print_score_header()
    score("scikit-dimension's", (Case(name, X, truths[name]) for name, X in sets.items()))
    peers = {name: getattr(skdim.id, name)() for name in ("MLE", "TwoNN", "MiND_ML", "TLE", "lPCA")}
    peers["DANCoFit"] = skdim.id.DANCo(ver="DANCoFit")
    print_header("scikit-dimension's estimator", "error")
    for name, estimator in peers.items():
        estimates = [estimator.fit(X).dimension_ for X in sets.values()]
        print_row([name, errors(estimates, truths[list(sets)])[0]])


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
    part.__name__: part
    for part in (
        set_aside,
        rivals,
        thesis,
        families,
        less,
        large,
        fractals,
        real,
        networks,
        steadiness,
        peer,
        speed,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--replicates", type=int, default=3)
    options = parser.parse_args()
    for name in options.parts:
        PARTS[name](options.replicates)


if __name__ == "__main__":
    main()
