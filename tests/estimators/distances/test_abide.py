"""ABIDE, against its definition."""

import intdim
import numpy as np
import pytest
from scipy import stats


@pytest.mark.parametrize("significance", [1e-6, 0.01])
def test_a_round_of_abide_follows_the_definition(base, significance):
    fit = intdim.ABIDE(60, significance=significance, n_iter=1).fit(base)
    graph, d = intdim.neighbor_graph(base, 60), fit.history_[0]
    volumes, limit = graph.distances**d, stats.chi2(1).isf(significance)

    def size(i):
        for k in range(3, 60):
            own, other = volumes[i, k - 1], volumes[graph.indices[i, k], k - 1]
            if -2 * k * np.log(4 * own * other / (own + other) ** 2) > limit:
                return k
        return 60

    sizes = np.array([size(i) for i in range(400)])
    assert len(set(sizes)) > 10
    np.testing.assert_array_equal(fit.neighborhood_sizes_, sizes)
    inner = (volumes < 0.2032 * volumes[np.arange(400), sizes - 1, None]).sum()
    trials, log_ratio = (sizes - 1).sum(), np.log(0.2032) / d
    assert fit.dimension_ == pytest.approx(np.log(inner / trials) / log_ratio)
    around = fit.dimension_ + np.array([-1e-3, 0, 1e-3])
    likelihood = stats.binom.logpmf(inner, trials, np.exp(around * log_ratio))
    assert fit.standard_error_ == pytest.approx((-np.diff(likelihood, 2)[0] / 1e-6) ** -0.5, 1e-3)


def test_abide_looks_past_noise():
    sheet = np.random.default_rng(0).uniform(size=(3000, 10)) * ([1, 1] + [0.01] * 8)
    history = intdim.ABIDE().fit(sheet).history_
    assert history[0] > 3
    assert history[-1] == pytest.approx(2, abs=0.1)
