"""`compare`."""

import intdim
import pytest
from intdim import (
    NeighborGraph,
    _core,
    compare,
    neighbor_graph,
)
from intdim.estimators.traits import Cost
from scipy.spatial.distance import pdist


def test_compare_searches_once_and_gives_each_estimator_s_own_answer(base, monkeypatch):
    names = ["MLE", "MOM", "FastDANCo", "PCA", "PH"]
    expected = [intdim.all_estimators()[name]().fit(base).dimension_ for name in names]
    searches, search = [], _core.build_graph
    monkeypatch.setattr(_core, "build_graph", lambda *a: searches.append(a[2]) or search(*a))
    table = compare(base, names)
    assert searches == [100]
    assert [entry.dimension for entry in table] == expected
    assert all(entry.seconds > 0 for entry in table)


def test_compare_lists_every_estimator_and_the_reason_of_each_that_cannot_run(base):
    distances = pdist(base[:40])
    table = compare(distances, metric="precomputed")
    assert [entry.estimator for entry in table] == list(intdim.all_estimators())
    for name, cls in intdim.all_estimators().items():
        entry, needed = table[name], cls().required_neighbors()
        if "precomputed" not in cls.traits.metrics:
            reason = "wrong for the metric 'precomputed'"
        elif cls.traits.cost is Cost.MANY_SEARCHES:
            reason = "it is slow"
        elif needed >= 40:
            reason = f"{needed} neighbours are needed"
        else:
            alone = cls(metric="precomputed").fit(distances)
            assert entry.dimension == pytest.approx(alone.dimension_), name
            continue
        assert entry.dimension is None, name
        assert reason in entry.note, name
    assert 3 < table["MLE"].dimension < 6
    assert "100 neighbours are needed" in table["MOM"].note
    assert table["PCA"].note in str(table)
    assert "metric &#x27;precomputed&#x27;" in table._repr_html_()


def test_compare_on_ranks_alone(base):
    table = compare(NeighborGraph.from_arrays(neighbor_graph(base, 30).indices), ["ECap", "MLE"])
    assert table["ECap"].dimension == intdim.ECap().fit(base).dimension_
    assert "needs the distances" in table["MLE"].note


def test_compare_reports_a_cap_and_leaves_the_objects_unfitted(base):
    estimator = intdim.MiND_ML(max_dimension=2)
    assert "largest candidate" in compare(base, [estimator]).entries[0].note
    assert not hasattr(estimator, "dimension_")


def test_compare_says_when_neighbourhoods_are_not_local(base):
    table = compare(base[:200], ["MOM", "MLE"])
    assert [entry.note for entry in table] == [
        "not local: each neighbourhood holds 50% of the data",
        "",
    ]


def test_compare_runs_all_pairs_on_large_data_only_when_asked(base, monkeypatch):
    monkeypatch.setattr("intdim.explore.compare._MOST_POINTS_FOR_ALL_PAIRS", 100)
    assert "name it" in compare(base)["FisherS"].note
    assert compare(base, "FisherS")["FisherS"].dimension > 0


def test_compare_refuses_an_unknown_name(base):
    with pytest.raises(ValueError, match=r"'MLE'.*not 'mle'"):
        compare(base, ["mle"])


def test_compare_runs_a_slow_method_only_when_it_is_named(base):
    entry = compare(base[:150])["Quantization"]
    assert (entry.dimension, entry.note) == (None, "it is slow: name it to run it")
    assert compare(base, "Quantization")["Quantization"].dimension > 3


def test_an_estimator_cannot_ask_for_other_rows(base):
    with pytest.raises(ValueError, match="pass clean to compare"):
        compare(base, [intdim.TwoNN(clean="duplicates")])
