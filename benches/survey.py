"""The methods of the thesis's survey: their error on the 21 sets, and their time on MN2."""

import argparse
import time
from contextlib import suppress
from pathlib import Path

import intdim
from intdim import KNNG, MLE, PPCA, Brito, CorrInt, Simplicial, benchmark
from intdim.estimators.spectral.subspace import SubspaceEstimator
from sklearn.base import clone
from timing import print_header, print_row, seconds

ESTIMATORS = (
    intdim.KernelPCA(),
    PPCA(),
    PPCA(criterion="isotropic"),
    PPCA(criterion="rajan_rayner"),
    intdim.SePCA(),
    intdim.SPPCA(),
    intdim.Takens(),
    intdim.InformationDimension(),
    intdim.PackingNumbers(),
    intdim.Quantization(),
    CorrInt(correction="camastra"),
    intdim.TensorVoting(),
    Simplicial(),
    Simplicial(variant="mean"),
    intdim.Trunk(),
    intdim.IncisingBalls(),
    MLE(geodesic_neighbors=12),
    intdim.GMST(),
    Brito(),
    Brito(statistic="reach"),
    Brito(statistic="shared"),
    KNNG(variant="local"),
    KNNG(variant="debiased"),
)
#: Most of these methods were made for dimensions up to about this.
LOW_DIMENSION = 6


def time_on_mn2(estimator: intdim.Estimator, noise: float = 0.0) -> float:
    """One first fit, with its search: a second would find Brito's cubes in the cache."""
    X = intdim.datasets.make("MN2", noise=noise).X
    started = time.perf_counter()
    # TensorVoting refuses MN2, once it has done all its work.
    with suppress(ValueError):
        clone(estimator).fit(X)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=5)
    parser.add_argument("--checkpoint", type=Path, help="a file from which to resume the scores")
    options = parser.parse_args()

    named = {repr(estimator).removesuffix("()"): estimator for estimator in ESTIMATORS}
    times = {name: time_on_mn2(estimator) for name, estimator in named.items()}
    problems = benchmark.synthetic_problems(replicates=options.replicates)
    results = benchmark.run(named, problems, checkpoint=options.checkpoint)
    low = {problem.name for problem in problems if problem.bounds[1] <= LOW_DIMENSION}
    on_low = benchmark.Results(row for row in results.rows if row.dataset in low)

    print(results.to_markdown())
    print_header("estimator", "MPE", f"MPE, d up to {LOW_DIMENSION}", "failed fits", "time on MN2")
    for score in results.scores():
        name = score.estimator
        errors = (f"{mpe:.1f}" for mpe in (score.mpe, on_low.score(name).mpe))
        print_row([f"`{name}`", *errors, score.n_failed, seconds(times[name])])
    # Without noise, the subspace models give the rank and fit nothing.
    print_header("estimator", "time on MN2 with noise")
    for name, estimator in named.items():
        if isinstance(estimator, SubspaceEstimator):
            print_row([f"`{name}`", seconds(time_on_mn2(estimator, noise=0.1))])


if __name__ == "__main__":
    main()
