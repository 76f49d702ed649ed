"""The estimators of the thesis and the poster at their printed settings, and the two protocols."""

from os import PathLike
from typing import Any

import intdim
from intdim._docstrings import documented
from intdim.benchmark._methods import Estimators, by_name, refuse_repeated_names
from intdim.benchmark._problems import real_problems, synthetic_problems
from intdim.benchmark._results import Results
from intdim.benchmark._run import run


def thesis_estimators(*, real: bool = False) -> dict[str, Any]:
    """The nine estimators of the thesis's table 3.3, as set for synthetic data by default.

    With ``real=True`` they have its settings for real data.
    """
    k, first, last = (5, 3, 8) if real else (10, 6, 20)
    return {
        "MLE": intdim.MLE(last, min_neighbors=first),
        "kNNG1": intdim.KNNG(last, min_neighbors=first, n_runs=1, n_resamples=10),
        "kNNG2": intdim.KNNG(last, min_neighbors=first, n_runs=10, n_resamples=1),
        "BPCA": intdim.BPCA(),
        "Hein": intdim.Hein(),
        "CD": intdim.CorrInt(),
        "MiND_KL": intdim.MiND_KL(k),
        "DANCo": intdim.DANCo(k),
        "MLSVD": intdim.MLSVD(),
    }


def poster_estimators(n_samples: int) -> dict[str, Any]:
    """The five estimators of the poster's table, as set for data of this size."""
    k = 15 if n_samples <= 1000 else 20
    return {
        "ECap": intdim.ECap(k),
        "EDP": intdim.EDP(k),
        "MLE": intdim.MLE(),
        "CorrDim": intdim.CorrInt(),
        "RegDim": intdim.Pettis(),
    }


@documented
def synthetic(
    estimators: Estimators = (),
    *,
    noise: float = 0.0,
    replicates: int = 20,
    n_samples: int = 2500,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
) -> Results:
    """Score the thesis's nine estimators, and any further `estimators`, on its 21 synthetic sets.

    `datasets.THESIS_SETS` names the sets.
    """
    problems = synthetic_problems(n_samples=n_samples, replicates=replicates, noise=noise)
    methods = _join(thesis_estimators(), estimators)
    return run(methods, problems, checkpoint=checkpoint, n_jobs=n_jobs)


@documented
def real(
    folder: str | PathLike[str],
    estimators: Estimators = (),
    *,
    noise: float = 0.0,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
) -> Results:
    """Score the thesis's nine estimators, and any further `estimators`, on five of its real sets.

    Parameters
    ----------
    folder : path
        The folder of the sets' files, which the manual describes.
    {parameters}
    """
    methods = _join(thesis_estimators(real=True), estimators)
    return run(methods, real_problems(folder, noise=noise), checkpoint=checkpoint, n_jobs=n_jobs)


def _join(own: dict[str, Any], further: Estimators) -> dict[str, Any]:
    named = by_name(further)
    refuse_repeated_names([*own, *named], "estimators")
    return own | named
