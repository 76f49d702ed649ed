"""BPCA."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.spectral.evidence import check_missed_gap, minka_evidences
from intdim.estimators.spectral.subspace import SubspaceEstimator, count_observations

_GRID_SIZE = 100


@dataclass(repr=False, eq=False)
class BPCA(SubspaceEstimator):
    """Variational Bayesian PCA: the number of columns that a relevance prior leaves in the model.

    The model is ``x = W z + mean + noise``, with equal noise in all D features. Each of W's
    columns has a Gaussian prior with a variance of its own. Minimising the variational free energy
    drives unneeded columns to zero. The estimate is the number that remain.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    {Notes}

    It costs O(N D min(N, D)). It cannot keep more than about N D / (N + D) columns, and warns of a
    tenfold gap beyond those that it keeps.

    The thesis iterates, with Gamma priors on the precisions, so its answer depends on the data's
    units. Here those priors are flat. The best columns then lie along the principal axes and have
    a closed form, which leaves a search over the noise alone.

    References
    ----------
    C. Bishop's model, which section 1.2.1 of C. Ceruti's thesis (Milan, 2014) only names. The
    closed form is S. Nakajima and others'. It is checked against the plain variational iteration,
    not against their papers.

    Examples
    --------
    >>> from intdim import datasets
    >>> BPCA().fit(datasets.make("cube", dimension=9, n_features=50, noise=0.5).X).dimension_
    9.0
    """

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        if rank := self._rank_without_noise(centered):
            return rank
        n_observations = count_observations(neighborhoods)
        n_rows, n_features = centered.offsets.shape
        short, long = sorted([n_rows - 1, n_features])
        order, self.noise_variance_ = _select(
            self.variances_, min(1, short / long * n_rows / n_observations)
        )
        best = int(minka_evidences(self.variances_, n_features, n_observations).argmax())
        check_missed_gap("BPCA", order, best, self.variances_, context)
        return self._dimension_of(order, centered)


def _select(variances: Floats, aspect: float) -> tuple[int, float]:
    """The number of columns and the noise's variance of least free energy. `aspect` is D / N."""

    def free_energy(log_noise: float) -> float:
        ratios = variances / np.exp(log_noise)
        return float(np.sum(ratios - np.log(ratios) - _gains(ratios, aspect)))

    # Each number of columns can have a local minimum, so a grid finds the right one first.
    grid = np.linspace(np.log(variances[-1]), np.log(variances.mean()), _GRID_SIZE)
    best = int(np.argmin([free_energy(log_noise) for log_noise in grid]))
    bounds = sorted(grid[[max(best - 1, 0), min(best + 1, _GRID_SIZE - 1)]])
    noise = float(np.exp(minimize_scalar(free_energy, bounds=tuple(bounds)).x))
    return int(np.count_nonzero(_gains(variances / noise, aspect))), noise


def _gains(ratios: Floats, aspect: float) -> Floats:
    """The free energy that a column saves on each axis, given its variance over the noise's."""
    gains = np.zeros_like(ratios)
    is_above_noise = ratios > (1 + np.sqrt(aspect)) ** 2
    excess = ratios[is_above_noise] - 1 - aspect
    signal = (excess + np.sqrt(np.maximum(excess**2 - 4 * aspect, 0))) / 2
    gains[is_above_noise] = signal - np.log1p(signal) - aspect * np.log1p(signal / aspect)
    return np.maximum(gains, 0)
