"""Every estimator on every replicate of every data set."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from os import PathLike
from typing import Any

import joblib
import numpy as np

from intdim._context import Context
from intdim._docstrings import documented
from intdim._search.cleaning import width_to_search
from intdim._search.graph import NeighborGraph
from intdim._search.search import Search, open_input
from intdim._version import __version__
from intdim.benchmark._checkpoint import Checkpoint, Outcome
from intdim.benchmark._methods import Estimators, Method, by_name, refuse_repeated_names
from intdim.benchmark._problems import Problem, synthetic_problems
from intdim.benchmark._results import Results, Row
from intdim.datasets import Dataset


@documented
def run(
    estimators: Estimators,
    datasets: Iterable[Problem | Dataset | str],
    *,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
) -> Results:
    """Score estimators on data sets.

    Our estimators share one search of each replicate if their search settings agree, and add the
    replicate's number to their seed. A fit that raises, or gives NaN or infinity, counts as failed.

    Parameters
    ----------
    {estimators}
    datasets : list
        `Problem`s, `Dataset`s, or names that `datasets.make` knows. The last two get one replicate.
    {parameters}
    """
    methods = [Method(name, each) for name, each in by_name(estimators).items()]
    return run_methods(methods, datasets, checkpoint=checkpoint, n_jobs=n_jobs)


def run_methods(
    methods: list[Method],
    datasets: Iterable[Problem | Dataset | str],
    *,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
) -> Results:
    is_single = isinstance(datasets, Problem | Dataset | str)
    problems = list(map(_as_problem, [datasets] if is_single else datasets))
    refuse_repeated_names([problem.name for problem in problems], "data sets")
    if not methods or not problems:
        raise ValueError("a benchmark needs at least one estimator and one data set")
    # A function's closure can change while it runs.
    descriptions = {method: method.describe() for method in methods}
    n_fits = len(methods) * sum(problem.replicates for problem in problems)
    rows: list[Row] = []
    with Context(n_jobs, "Benchmark") as context, closing(Checkpoint(checkpoint)) as finished:
        for problem in problems:
            for replicate in range(problem.replicates):
                for row in _score(descriptions, problem, replicate, finished, context.n_threads):
                    rows.append(row)
                    context.report(len(rows), n_fits)
    return Results(rows)


def _as_problem(dataset: Any) -> Problem:
    if isinstance(dataset, str):
        return synthetic_problems([dataset], replicates=1)[0]
    if isinstance(dataset, Dataset):
        return Problem(dataset.name, dataset.X, dataset.dimension)
    if not isinstance(dataset, Problem):
        raise TypeError(
            f"a data set must be a Problem(name, X, dimension), not a {type(dataset).__name__}"
        )
    return dataset


def _score(
    descriptions: dict[Method, str],
    problem: Problem,
    replicate: int,
    finished: Checkpoint,
    n_jobs: int,
) -> Iterator[Row]:
    X = problem.draw(replicate)
    n_samples = X.n_points if isinstance(X, NeighborGraph) else np.shape(X)[0]
    fingerprint = joblib.hash((__version__, X, replicate))
    keys = {method: f"{fingerprint} {joblib.hash(text)}" for method, text in descriptions.items()}
    outcomes = {method: finished.get(key) for method, key in keys.items()}
    graphs = _share_searches(
        [method for method, outcome in outcomes.items() if method.is_ours and not outcome],
        X,
        n_jobs,
    )
    for method, outcome in outcomes.items():
        if outcome is None:
            graph, search_seconds = graphs.get(method, (None, 0.0))
            started = time.perf_counter()
            try:
                estimate, failure = method.estimate(X, graph, replicate, n_jobs), ""
            except Exception as error:
                estimate, failure = None, f"{type(error).__name__}: {error}"
            outcome = Outcome(estimate, failure, time.perf_counter() - started, search_seconds)
            finished.put(keys[method], outcome)
        yield Row(
            problem.name,
            method.name,
            replicate,
            *problem.bounds,
            **outcome._asdict(),
            n_samples=n_samples,
            noise=problem.noise,
            n_neighbors=method.n_neighbors,
        )


def _share_searches(
    methods: list[Method], X: Any, n_jobs: int
) -> dict[Method, tuple[NeighborGraph, float]]:
    """Each method's graph and its time. One whose search fails is left to report that itself."""
    searches: dict[str, tuple[NeighborGraph, float]] = {}
    graphs = {}
    for method in sorted(methods, key=lambda method: -method.estimator.required_neighbors()):
        estimator = method.estimator
        if estimator.n_queries is not None or estimator.key is not None:
            continue  # It asks for a sample or a matrix of its own.
        settings = {
            name: getattr(estimator, name) for name in ("metric", "period", "theiler", "method")
        }
        key = joblib.hash(settings)
        with suppress(ValueError, TypeError, MemoryError), Context(n_jobs, "Neighbours") as context:
            if key not in searches:
                started = time.perf_counter()
                search, k = Search.of(**settings), estimator.required_neighbors()
                data = search.read(open_input(X, None), context)
                graph = search.graph(data, k, width_to_search(k, "auto"), context)
                searches[key] = graph, time.perf_counter() - started
            graphs[method] = searches[key]
    return graphs
