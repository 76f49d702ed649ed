"""Pictures of results. They need matplotlib: the ``[plot]`` extra.

Each function draws on the axes `ax`, or on those of a new figure, and returns them.
"""

from intdim.plot._benchmark import benchmark_errors, critical_difference, sweep
from intdim.plot._profiles import profile
from intdim.plot._results import (
    comparison,
    divergence,
    estimate,
    local_dimension,
    scale_curve,
    slope,
)

__all__ = [
    "benchmark_errors",
    "comparison",
    "critical_difference",
    "divergence",
    "estimate",
    "local_dimension",
    "profile",
    "scale_curve",
    "slope",
    "sweep",
]
