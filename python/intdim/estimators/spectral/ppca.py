"""PPCA."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from scipy.special import ndtr

from intdim._context import Context
from intdim._data.centered import CenteredData
from intdim._parameters import one_of
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Floats
from intdim.estimators.spectral.evidence import minka_evidences
from intdim.estimators.spectral.subspace import (
    SubspaceEstimator,
    count_observations,
    noise_variances,
)


@dataclass(repr=False, eq=False)
class PPCA(SubspaceEstimator):
    """Probabilistic PCA, with the number of components that a criterion prefers.

    The model is ``x = W z + mean + noise``, with equal noise in all D features. With k components,
    the noise's variance v is the mean of the other D - k variances.

    Parameters
    ----------
    criterion : str, default="minka"
        What k maximises:

        - ``"minka"``: Laplace's approximation of the evidence.
        - ``"isotropic"``: Bouveyron's likelihood, in which the k components share one variance a:
          ``-k log(a) - (D - k) log(v)``. It is also Rajan and Rayner's rule for Gaussian z.
        - ``"rajan_rayner"``: their likelihood for a z that is uniform in a cube.

        The last two need more rows than features.
    {parameters}

    Attributes
    ----------
    scores_ : ndarray
        The criterion for k = 0, 1, 2 and so on. It is empty for data without noise.
    {attributes}

    Notes
    -----
    {Notes}

    Only ``"minka"`` has a penalty for each component, so under the other two criteria nearly any
    data that fills its space reads too low. It costs O(N D min(N, D)), with a far larger constant
    under ``"rajan_rayner"``: seconds for 4000 x 400.

    References
    ----------
    T. Minka, *Automatic choice of dimensionality for PCA*, 2000, checked against scikit-learn's.
    Rajan and Rayner's two rules are as the code of Minka's experiments defines them. Bouveyron's
    likelihood is derived from the model that section 1.2.1 of C. Ceruti's thesis (Milan, 2014)
    names. The papers themselves were not at hand.

    Examples
    --------
    >>> from intdim import datasets
    >>> PPCA().fit(datasets.make("cube", dimension=9, n_features=50, noise=0.5).X).dimension_
    9.0
    """

    _: KW_ONLY
    criterion: Annotated[str, one_of("minka", "isotropic", "rajan_rayner")] = "minka"

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        if rank := self._rank_without_noise(centered):
            self.scores_ = np.empty(0)
            return rank
        n_observations = count_observations(neighborhoods)
        n_features = centered.offsets.shape[1]
        noises = noise_variances(self.variances_, n_features)
        if self.criterion == "minka":
            self.scores_ = minka_evidences(self.variances_, n_features, n_observations)
        else:
            self.scores_ = linear_algebra(self._likelihoods, centered, noises, context)
        order = int(self.scores_.argmax())
        self.noise_variance_ = float(noises[order])
        return self._dimension_of(order, centered)

    def _likelihoods(self, centered: CenteredData, noises: Floats, context: Context) -> Floats:
        n_rows, n_features = centered.offsets.shape
        variances, orders = self.variances_, np.arange(len(noises))
        if n_rows <= n_features:
            # The likelihood then grows without bound as the components use up the rows.
            raise ValueError(
                f'criterion="{self.criterion}" needs more rows than features: use "minka"'
            )
        of_noise = -(n_features - orders) / 2 * (np.log(2 * np.pi * noises) + 1)
        if self.criterion == "isotropic":
            signals = variances.cumsum()[:-1] / orders[1:]
            of_signal = -orders[1:] / 2 * (np.log(2 * np.pi * signals) + 1)
        else:
            scores = centered.offsets @ centered.axes()
            scores /= scores[:, 0].std()
            of_signal = np.empty(len(orders) - 1)
            for k in orders[1:]:
                context.report(int(k) ** 2, len(orders) ** 2)
                of_signal[k - 1] = _in_cube(scores[:, :k], noises[k])
        return np.asarray(n_rows * (of_noise + np.r_[0, of_signal]))


def _in_cube(scores: Floats, noise: float) -> float:
    """A row's mean log density, if it is uniform in the least cube that holds all, plus noise."""
    sizes = np.abs(scores) / np.sqrt(noise)
    edge = sizes.max()
    densities = (ndtr(edge - sizes) - ndtr(-edge - sizes)) / (2 * edge * np.sqrt(noise))
    return float(np.log(densities).sum() / len(scores))
