"""GRIDE, against its likelihood and against the spread of replicates."""

import intdim
import numpy as np
import pytest
from intdim.datasets import make
from scipy import stats
from scipy.optimize import minimize_scalar


@pytest.mark.parametrize(("inner", "outer"), [(1, 2), (1, 5), (4, 5), (8, 16), (3, 60)])
def test_gride_maximises_the_likelihood(base, inner, outer):
    fit = intdim.GRIDE(outer, inner=inner).fit(base)
    assert fit.n_outliers_ == 0
    radii = intdim.neighbor_graph(base, outer).distances
    ratios = radii[:, inner - 1] / radii[:, -1]

    def cost(d):
        # The inner ball's fraction of the outer's volume is an order statistic of uniforms.
        fractions = stats.beta(inner, outer - inner).logpdf(ratios**d)
        return -np.sum(fractions + np.log(d) + d * np.log(ratios))

    best = minimize_scalar(cost, bounds=(1, 20), options={"xatol": 1e-8}).x
    curvature = (cost(best + 1e-3) - 2 * cost(best) + cost(best - 1e-3)) / 1e-6
    assert fit.dimension_ == pytest.approx(best, 1e-6)
    assert fit.standard_error_ == pytest.approx(curvature**-0.5, 1e-4)


def test_gride_s_standard_error_is_the_spread_of_replicates():
    spheres = (make("sphere", 500, dimension=3, n_features=4, random_state=s) for s in range(100))
    fits = [intdim.GRIDE(2).fit(sphere.X) for sphere in spheres]
    spread = np.std([fit.dimension_ for fit in fits])
    assert fits[0].standard_error_ == pytest.approx(spread, 0.3)


def test_gride_s_ranks_must_differ(base):
    with pytest.raises(ValueError, match="inner must be at most 3"):
        intdim.GRIDE(4, inner=4).fit(base)
