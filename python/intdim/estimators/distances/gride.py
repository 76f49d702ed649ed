"""GRIDE."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from intdim._context import Context
from intdim._parameters import Given, integer, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim.estimators.base import Estimator
from intdim.estimators.distances.ratio_likelihood import fit_ratios
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class GRIDE(Estimator):
    """Maximum likelihood on the ratio of the distances to any two neighbours.

    Where the density is constant, ``mu = r(n2) / r(n1)`` has a density proportional to
    ``d (mu^d - 1)^(n2 - n1 - 1) / mu^((n2 - 1) d + 1)``. Higher ranks look at a larger scale,
    where noise matters less. `scale_curve` runs through them.

    Parameters
    ----------
    n_neighbors : int, default=16
        n2. With 2, this is the maximum likelihood form of `TwoNN`.
    inner : int or None, default=None
        n1. By default it is half of n2.
    {parameters}

    Attributes
    ----------
    standard_error_ : float
        From the Fisher information. It takes the points as independent, so it is too small at high
        ranks, where neighbourhoods overlap. It does not cover bias.
    scale_ : float
        The mean of r(n1) and r(n2).
    {attributes}

    Notes
    -----
    It reads too low from about 10 dimensions, and more so at high ranks. After the search it costs
    O(N).

    This is the plain maximum of the likelihood. DADApy and scikit-dimension count one point fewer
    in its term ``N log d``, and drop very large ratios, which raises their answer on curves by
    about 2%.

    References
    ----------
    F. Denti, D. Doimo, A. Laio and A. Mira, *The generalized ratios intrinsic dimension
    estimator*, 2022, as scikit-dimension 0.5.0 states its likelihood.

    Examples
    --------
    >>> from intdim import datasets
    >>> fit = GRIDE().fit(datasets.make("sphere", dimension=3, n_features=10).X)
    >>> round(fit.dimension_), round(fit.standard_error_, 2)
    (3, 0.02)
    """

    traits = Traits(Needs.DISTANCES, sampling=Sampling.ON_REQUEST)

    n_neighbors: Annotated[int, integer(2)] = 16
    _: KW_ONLY
    inner: Annotated[int | None, Given(lambda self: optional(integer(1, self.n_neighbors - 1)))] = (
        None
    )

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        inner = self.inner or self.n_neighbors // 2
        fit = fit_ratios(neighborhoods.distances, inner, self.n_neighbors)
        self.standard_error_ = fit.information**-0.5
        self.scale_ = float(neighborhoods.distances[:, [inner - 1, -1]].mean())
        return fit.dimension
