"""The likelihood of the ratio of two neighbours' distances, which GRIDE maximises."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, exprel

from intdim._types import Floats


class RatioFit(NamedTuple):
    """The maximum of GRIDE's likelihood."""

    dimension: float
    #: Each point's term of the likelihood's slope. They sum to 0.
    scores: Floats
    #: The observed Fisher information.
    information: float


def fit_ratios(distances: Floats, inner: int, outer: int) -> RatioFit:
    """Fit the distribution of r(outer) / r(inner)."""
    return fit_log_ratios(np.log(distances[:, outer - 1] / distances[:, inner - 1]), inner, outer)


def fit_log_ratios(logs: Floats, inner: int, outer: int) -> RatioFit:
    """The same, from the logarithm of that ratio at each point."""
    if not logs.any():
        raise ValueError(f"neighbours {inner} and {outer} are tied at every point")
    between = outer - inner - 1

    def scores(d: float) -> Floats:
        # exprel keeps a tie finite: x / (1 - exp(-d x)) tends to 1 / d.
        return np.asarray((1 + between / exprel(-d * logs)) / d - (outer - 1) * logs)

    dimension = (digamma(outer) - digamma(inner)) / logs.mean()
    if between:
        # 1 / exprel(-y) lies between 1 and 1 + y, which brackets the root.
        low, high = (outer - inner) / logs.mean() / np.array([outer, inner / 2])
        # Times d, the slope is nearly a straight line, whose root takes half as many steps.
        dimension = brentq(lambda d: d * float(scores(d).sum()), low, high, rtol=1e-12)
    curvatures = 1 + between * np.exp(-dimension * logs) / exprel(-dimension * logs) ** 2
    return RatioFit(float(dimension), scores(dimension), float(curvatures.sum() / dimension**2))
