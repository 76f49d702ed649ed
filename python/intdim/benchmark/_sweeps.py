"""Estimates against k, N, the true dimension and noise. Further options go to `run`."""

import copy
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

import intdim
from intdim._docstrings import documented
from intdim._parameters import integer, number
from intdim._types import Floats
from intdim.benchmark._methods import Estimators, Method, by_name
from intdim.benchmark._problems import Problem, made_problem
from intdim.benchmark._results import Results
from intdim.benchmark._run import run, run_methods


@documented
def sweep_neighbors(
    estimators: Estimators | None = None,
    *,
    n_neighbors: Iterable[int] = range(5, 101, 5),
    n_samples: Iterable[int] = (200, 500, 1000, 2000),
    shape: str = "gaussian",
    dimension: int = 5,
    replicates: int = 1,
    **options: Any,
) -> Results:
    """Vary k and N. The defaults are those of the thesis's figure 3.2.

    The rows' `n_neighbors` and `n_samples` tell the settings apart.

    Parameters
    ----------
    estimators : dict, list or None, default=None
        Estimators with the parameter `n_neighbors`, or functions that take k and return an
        estimator or a function of X. None means the thesis's MLE, DANCo, kNNG1, kNNG2 and MiND_KL.
    n_neighbors : iterable of int, default=range(5, 101, 5)
        Each k.
    n_samples : iterable of int, default=(200, 500, 1000, 2000)
        Each N, the number of rows.
    dimension : int, default=5
        The true dimension.
    {parameters}

    Examples
    --------
    >>> results = sweep_neighbors([intdim.MLE], n_neighbors=[10, 20], n_samples=[500])
    >>> [(row.n_neighbors, round(row.estimate)) for row in results.rows]
    [(10, 5), (20, 5)]
    """
    ks = list(n_neighbors)
    for k in ks:
        integer(1)("n_neighbors", k)
    methods = [
        Method(name, _at(method, int(k), name), int(k))
        for name, method in by_name(_at_single_k() if estimators is None else estimators).items()
        for k in dict.fromkeys(ks)
    ]
    problems = [made_problem(shape, n, replicates, dimension, f"{shape} N={n}") for n in n_samples]
    return run_methods(methods, problems, **options)


def _at_single_k() -> dict[str, Any]:
    return {
        "MLE": lambda k: intdim.MLE(k, min_neighbors=k),
        "DANCo": intdim.DANCo,
        "kNNG1": lambda k: intdim.KNNG(k, min_neighbors=k),
        "kNNG2": lambda k: intdim.KNNG(k, min_neighbors=k, n_runs=10, n_resamples=1),
        "MiND_KL": intdim.MiND_KL,
    }


def _at(method: Any, k: int, name: str) -> Any:
    if not hasattr(method, "fit"):
        return method(k)
    if not hasattr(method, "n_neighbors"):
        raise ValueError(f"{name} has no n_neighbors: pass a function that makes it for a given k")
    estimator = copy.deepcopy(method)
    estimator.n_neighbors = k
    return estimator


@documented
def sweep_dimension(
    estimators: Estimators | None = None,
    *,
    dimensions: Iterable[int] = range(1, 21),
    shape: str = "gaussian",
    n_samples: int = 5000,
    replicates: int = 1,
    **options: Any,
) -> Results:
    """Vary the true dimension, as the poster does.

    Parameters
    ----------
    {estimators}
        None means `ECap`, `EDP` and `MLE` at k = 20.
    dimensions : iterable of int, default=range(1, 21)
        Each true dimension.
    {parameters}
    """
    problems = [made_problem(shape, n_samples, replicates, d, f"{shape} d={d}") for d in dimensions]
    return run(_or_poster(estimators), problems, **options)


@documented
def sweep_noise(
    estimators: Estimators | None = None,
    *,
    sigmas: Iterable[float] = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3),
    dimension: int = 4,
    n_noisy_features: int = 6,
    n_samples: int = 5000,
    replicates: int = 1,
    **options: Any,
) -> Results:
    """Vary the standard deviation of Gaussian features beside a unit cube, as the poster does.

    Parameters
    ----------
    {estimators}
        None means `ECap`, `EDP` and `MLE` at k = 20.
    sigmas : iterable of float, default=(0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
        Each standard deviation. The rows of the results have it as their `noise`.
    dimension : int, default=4
        The dimension of the cube.
    n_noisy_features : int, default=6
        The number of Gaussian features.
    {parameters}
    """
    integer(1)("dimension", dimension)
    integer(1)("n_noisy_features", n_noisy_features)
    integer(1)("n_samples", n_samples)

    def draw(sigma: float, seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        cube = rng.random((n_samples, dimension))
        return np.hstack([cube, sigma * rng.standard_normal((n_samples, n_noisy_features))])

    problems = []
    for sigma in sigmas:
        number(0)("sigmas", sigma)
        name, data = f"cube sigma={sigma:g}", partial(draw, sigma)
        problems.append(Problem(name, data, dimension, replicates=replicates, noise=sigma))
    return run(_or_poster(estimators), problems, **options)


def _or_poster(estimators: Estimators | None) -> Estimators:
    if estimators is not None:
        return estimators
    return [intdim.ECap(20), intdim.EDP(20), intdim.MLE(20, min_neighbors=20)]
