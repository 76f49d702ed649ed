"""Tied distances never give a wrong number silently."""

import intdim
import numpy as np
import pytest
from intdim import DataWarning

COARSE = np.random.default_rng(0).integers(0, 10, (2500, 5))
SEARCH = {"metric": "manhattan", "period": 10}


@pytest.mark.parametrize("name", ["TwoNN", "MLE", "MiND_ML", "GRIDE", "CorrInt", "Takens", "PH"])
def test_an_estimator_warns(name):
    with pytest.warns(DataWarning, match=f"{name} may be far off on tied distances"):
        intdim.all_estimators()[name](**SEARCH).fit(COARSE)


def test_the_scale_curve_warns():
    with pytest.warns(DataWarning, match="tied distances"):
        intdim.scale_curve(COARSE, **SEARCH)


def test_results_with_notes_show_the_warning_there():
    assert "tied distances" in intdim.compare(COARSE, "TwoNN", **SEARCH)["TwoNN"].note
    ratings = np.random.default_rng(0).integers(0, 3, (2500, 20))
    graph = intdim.neighbor_graph(ratings, 20, metric="manhattan")
    lists = intdim.NeighborGraph.from_arrays(graph.indices, graph.distances)
    assert any("equally far" in note for note in intdim.estimate(lists).notes)
    # With the coordinates the answer is sure, so the ties do no harm.
    assert intdim.estimate(ratings, metric="manhattan").interval == (20, 20)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("dimension", [2, 5, 12])
@pytest.mark.parametrize("n_levels", [20, 60, 200, 600, 2000])
@pytest.mark.filterwarnings("error::intdim.DataWarning")
def test_rounding_that_gets_no_warning_does_little_harm(metric, dimension, n_levels):
    X = np.random.default_rng(n_levels).uniform(0, n_levels, (2500, dimension))
    try:
        rounded = intdim.TwoNN(metric=metric).fit(np.floor(X)).dimension_
    except (DataWarning, ValueError) as error:
        objection = str(error)
    else:
        assert rounded == pytest.approx(intdim.TwoNN(metric=metric).fit(X).dimension_, rel=0.1)
        return
    assert "tied distances" in objection
    assert n_levels < 2000


def test_distances_that_concentrate_are_no_ties():
    assert intdim.TwoNN().fit(np.random.default_rng(0).normal(size=(300, 50_000))).dimension_ > 100
