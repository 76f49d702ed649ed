"""SPPCA."""

from dataclasses import dataclass, replace

import numpy as np

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Floats
from intdim.estimators.spectral.evidence import check_missed_gap, minka_evidences
from intdim.estimators.spectral.subspace import (
    SubspaceEstimator,
    count_observations,
    noise_variances,
)
from intdim.estimators.traits import Cost

_MOST_COMPONENTS = 128
_MOST_SWEEPS = 200
_MOST_TURNS = 100
# In nats. A component costs several for each feature.
_SETTLED = 0.01


@dataclass(repr=False, eq=False)
class SPPCA(SubspaceEstimator):
    """Guan and Dy's sparse probabilistic PCA.

    The model is ``x = W z + mean + noise``, with a Laplace prior on each entry of W, written as a
    normal distribution whose variance is exponential. Variational inference fits it, and the
    prior's scale maximises the evidence. The estimate is the number of columns with the best
    evidence.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    loadings_ : ndarray of shape (n_varying_features, n_components)
        The posterior mean of W, in the unit of the first principal axis's standard deviation. It
        has no columns if there is no noise, or if no direction stands out.
    evidence_ : float
        The variational lower bound on the log evidence, in the same unit. It is infinite if there
        is no noise.
    {noise_variance_}
        It comes out high by a fraction of about d D / (N (D - d)).
    {attributes}

    Notes
    -----
    {Notes}

    It depends on the axes, as sparsity does. One scale serves all of W, so beside strong components
    it misses weak ones that `BPCA` finds. After the principal axes, each of some hundred sweeps
    costs O(D d min(N, D)). It refuses data in which `PPCA` finds over 128 components. It needs
    about four rows for each component, and warns of a tenfold gap that it misses for lack of rows.

    A Laplace prior makes needless columns small, but not zero. A threshold on their size would
    depend on the units, so this compares the bounds of models with more and fewer columns.
    The paper's two other priors are left out.

    References
    ----------
    Y. Guan and J. Dy, *Sparse probabilistic principal component analysis*, AISTATS 2009. Only its
    abstract and section 1.2.1 of C. Ceruti's thesis (Milan, 2014) were at hand. The updates are
    derived from the model that they describe.

    Examples
    --------
    >>> from intdim import datasets
    >>> SPPCA().fit(datasets.make("cube", dimension=9, n_features=50, noise=0.5).X).dimension_
    9.0
    """

    traits = replace(SubspaceEstimator.traits, cost=Cost.MANY_SEARCHES)

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        if rank := self._rank_without_noise(centered):
            self.loadings_, self.evidence_ = np.empty((centered.offsets.shape[1], 0)), np.inf
            return rank
        n_observations = count_observations(neighborhoods)
        n_features = centered.offsets.shape[1]
        # The bound may dip before it peaks, so quicker scores of plain PCA say where to begin.
        most = int(minka_evidences(self.variances_, n_features, n_observations).argmax())
        if most > _MOST_COMPONENTS:
            raise ValueError(
                f"SPPCA fits at most {_MOST_COMPONENTS} components, and this data may need {most}: "
                "use PPCA"
            )
        model = _Model(
            linear_algebra(centered.axes, work=centered.work), self.variances_, n_observations
        )
        best, self.evidence_ = linear_algebra(model.fit_best_order, most, context)
        self.loadings_, self.noise_variance_, order = best.means, best.noise, best.means.shape[1]
        check_missed_gap("SPPCA", order, most, self.variances_, context)
        return self._dimension_of(order, centered)


@dataclass(frozen=True)
class _Posterior:
    """An independent normal distribution for each entry of W, and the noise's variance."""

    means: Floats
    variances: Floats
    noise: float

    @property
    def sizes(self) -> Floats:
        """The root mean square of each entry. Their mean is the best scale of the prior."""
        return np.asarray(np.sqrt(self.means**2 + self.variances))

    @property
    def products(self) -> Floats:
        """The expectation of ``W.T @ W``."""
        return np.asarray(self.means.T @ self.means + np.diag(self.variances.sum(axis=0)))


@dataclass(frozen=True)
class _Model:
    """The data's covariance, ``axes @ diag(variances) @ axes.T``, and its number of rows."""

    axes: Floats
    variances: Floats
    n: float

    def fit_best_order(self, most: int, context: Context) -> tuple[_Posterior, float]:
        """Climb from the best order of plain PCA, up to `most`, to the best bound."""
        orders = range(len(self.variances))
        order = max(range(most + 1), key=self.bound_of_principal_axes)
        fits: dict[int, _Posterior] = {}
        while untried := [k for k in orders[max(order - 1, 0) : order + 2] if k not in fits]:
            context.report(len(fits), len(fits) + len(untried))
            fits |= {k: self.fit(k) for k in untried}
            order = max(fits, key=lambda k: self.bound(fits[k]))
        return fits[order], self.bound(fits[order])

    def fit(self, order: int) -> _Posterior:
        posterior = self._principal_axes(order)
        if order == 0:
            return posterior
        # The sweeps turn W only slowly where noise is low, so they start from a sparse rotation.
        posterior = replace(posterior, means=_quartimax(posterior.means))
        bound = self.bound(posterior)
        for _ in range(_MOST_SWEEPS):
            posterior = self._sweep(posterior)
            previous, bound = bound, self.bound(posterior)
            if bound - previous < _SETTLED:
                break
        return posterior

    def bound(self, posterior: _Posterior) -> float:
        """The bound on the log evidence, at the best posteriors of z and the prior's variances."""
        (n_features, order), noise = posterior.means.shape, posterior.noise
        spread = posterior.products + noise * np.eye(order)
        overlaps = posterior.means.T @ self.axes * np.sqrt(self.variances)
        explained = np.sum(overlaps * np.linalg.solve(spread, overlaps))
        residual = (self.variances.sum() - explained) / noise + np.linalg.slogdet(spread / noise)[1]
        of_data = -self.n / 2 * (n_features * np.log(2 * np.pi * noise) + residual)
        if order == 0:
            return float(of_data)
        of_prior = -posterior.means.size * (np.log(2 * posterior.sizes.mean()) + 1)
        entropy = (np.log(2 * np.pi * posterior.variances) + 1).sum() / 2
        return float(of_data + of_prior + entropy)

    def bound_of_principal_axes(self, order: int) -> float:
        return self.bound(self._principal_axes(order))

    def _principal_axes(self, order: int) -> _Posterior:
        """The W of plain probabilistic PCA, with the uncertainty that n rows leave."""
        noise = noise_variances(self.variances, len(self.axes))[order]
        means = self.axes[:, :order] * np.sqrt(np.maximum(self.variances[:order] - noise, 0))
        return _Posterior(means, np.full_like(means, noise / self.n), float(noise))

    def _sweep(self, old: _Posterior) -> _Posterior:
        """Update z, the prior, each column of W, and the noise."""
        n_features, order = old.means.shape
        inverse = np.linalg.inv(old.products + old.noise * np.eye(order))
        to_scores = self.axes.T @ old.means @ inverse
        # The means over the rows of x z' and z z'.
        cross = self.axes @ (self.variances[:, None] * to_scores)
        moments = old.noise * inverse + to_scores.T @ (self.variances[:, None] * to_scores)

        sizes, weight = old.sizes, self.n / old.noise
        variances = 1 / (weight * moments.diagonal() + 1 / (sizes.mean() * sizes))
        means = old.means.copy(order="F")
        for j in range(order):
            means[:, j] = 0
            means[:, j] = weight * variances[:, j] * (cross[:, j] - means @ moments[j])
        new = replace(old, means=means, variances=variances)
        residual = self.variances.sum() - 2 * np.sum(means * cross) + np.sum(new.products * moments)
        return replace(new, noise=float(residual / n_features))


def _quartimax(loadings: Floats) -> Floats:
    """A rotation with a large sum of fourth powers, which gathers each row in few columns."""
    turned = loadings
    for _ in range(_MOST_TURNS):
        left, _, right = np.linalg.svd(loadings.T @ turned**3)
        previous, turned = turned, loadings @ left @ right
        if np.allclose(turned, previous, atol=1e-6):
            break
    return turned
