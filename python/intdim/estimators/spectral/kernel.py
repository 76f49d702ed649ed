"""KernelPCA."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from intdim._context import Context
from intdim._parameters import as_seed, integer, number
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Floats, Indices, Seed
from intdim.estimators.spectral.rules import RuleEstimator
from intdim.estimators.traits import Needs, Traits


@dataclass(repr=False, eq=False)
class KernelPCA(RuleEstimator):
    """The number of eigenvalues that matter in the centred Gaussian kernel matrix.

    Parameters
    ----------
    width : float, default=4.0
        The sigma of ``exp(-r^2 / (2 sigma^2))``, over the largest distance from the mean.
    n_landmarks : int, default=1000
        The size of the matrix, at most 5000. With more points, this many are drawn at random.
    random_state : int, Generator or None, default=0
        The seed that draws the landmarks.
    {parameters}
    {theiler}
        Here it affects only the search for outliers, if there is one.

    Attributes
    ----------
    variances_ : ndarray
        The eigenvalues, as fractions of the largest.
    {attributes}

    Notes
    -----
    The kernel does not unroll a manifold. A narrow one adds components for products of the
    coordinates, so the count grows without limit as `width` shrinks. The default is wide enough
    that flat data reads right, and its answers are close to `PCA`'s. It costs O(N D) and the cube
    of `n_landmarks`.

    References
    ----------
    B. Schölkopf, A. Smola and K.-R. Müller's method, which section 1.2.1 of C. Ceruti's thesis
    (Milan, 2014) only names. The eigenvalues are checked against scikit-learn's. The kernel, its
    width and the rule are chosen here.

    Examples
    --------
    >>> from intdim import datasets
    >>> KernelPCA().fit(datasets.make("cube", 300, dimension=4, n_features=9).X).dimension_
    4.0
    """

    traits = Traits(Needs.POINTS, assumes_round=True, minds_ties=False)

    _: KW_ONLY
    width: Annotated[float, number(1e-3, 1e3)] = 4.0
    n_landmarks: Annotated[int, integer(3, 5000)] = 1000
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        order = np.random.default_rng(as_seed(self.random_state)).permutation(len(centered.offsets))
        rows = order[: self.n_landmarks]
        values = linear_algebra(_kernel_eigenvalues, centered.offsets, rows, self.width)
        self.variances_ = np.maximum(values / values[0], 0)
        return float(self._apply_rule(self.variances_[None])[0])


def _kernel_eigenvalues(offsets: Floats, rows: Indices, width: float) -> Floats:
    """In descending order, without the one that centring takes away."""
    landmarks = offsets[rows]
    squared_sigma = width**2 * np.einsum("ij,ij->i", landmarks, landmarks).max()
    kernel = rbf_kernel(landmarks, gamma=1 / (2 * squared_sigma))
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    return np.asarray(np.linalg.eigvalsh(kernel)[:0:-1])
