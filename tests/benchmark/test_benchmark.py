import csv
import io

import intdim
import numpy as np
import printed
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import MLE, TwoNN, _core, benchmark
from intdim.benchmark import Problem, Results, Row, friedman, run
from intdim.datasets import make
from scipy import stats
from sklearn.base import BaseEstimator

SMALL = benchmark.synthetic_problems(["M2", "M7"], n_samples=300, replicates=3)


class Rank(BaseEstimator):
    def fit(self, X):
        self.dimension_ = np.linalg.matrix_rank(X - X.mean(axis=0))
        X[:] = 0


@pytest.fixture
def searches(monkeypatch):
    """The k of each search that is made, but for those of the cubes that some methods simulate."""
    ks, search = [], _core.build_graph

    def counted(points, needed, wanted, *settings):
        is_cube = points.values.min() >= 0 and points.values.max() <= 1
        if wanted and not is_cube:
            ks.append(wanted)
        return search(points, needed, wanted, *settings)

    monkeypatch.setattr(_core, "build_graph", counted)
    return ks


def test_every_kind_of_estimator_and_data_set():
    X, rank = make("cube", 300, dimension=4).X, Rank()
    results = run(
        {"rank": rank, "ours": MLE, "width": lambda X: X.shape[1]},
        ["M2", make("M7", 300), Problem("mine", X, (3, 5))],
    )
    assert [results.cells[name, "rank"].mean for name in results.datasets] == [3, 3, 4]
    assert [results.cells[name, "width"].mean for name in results.datasets] == [5, 3, 4]
    assert results.cells["mine", "ours"].mean == MLE().fit(X).dimension_
    assert X.any()
    assert not hasattr(rank, "dimension_")


def test_our_estimators_share_one_search_of_each_replicate(searches):
    results = run(intdim.all_estimators(), benchmark.synthetic_problems(["M7"], replicates=2))
    widest = max(cls().required_neighbors() for cls in intdim.all_estimators().values())
    assert searches == [widest, widest]
    assert not results.failures


def test_other_search_settings_get_a_search_of_their_own(base):
    estimators = {"plain": MLE(), "cosine": MLE(metric="cosine"), "window": MLE(theiler=5)}
    estimators["sampled"] = MLE(n_queries=100)
    rows = run(estimators, [Problem("base", base, 5)]).rows
    expected = {name: estimator.fit(base).dimension_ for name, estimator in estimators.items()}
    assert {row.estimator: row.estimate for row in rows} == expected


def test_failures_are_recorded_and_scored():
    def on_flat_data_only(X):
        return 3 if X.shape[1] == 5 else 1 / 0

    estimators = {"some": on_flat_data_only, "nan": lambda X: np.nan, "wide": MLE(400), "ok": MLE()}
    results = run(estimators, SMALL)
    messages = {row.estimator: row.failure for row in results.failures}
    assert messages.keys() == {"some", "nan", "wide"}
    assert messages["some"].startswith("ZeroDivisionError")
    assert "300 distinct rows" in messages["wide"]
    score = results.score("some")
    assert (score.mpe, score.share_correct, score.n_failed) == (50, 0.5, 3)
    assert results.friedman().mean_ranks == {"ok": 1.5, "some": 2, "nan": 3.25, "wide": 3.25}
    assert "| M7 | 2 | failed | failed | failed |" in results.to_markdown()


def test_scores_by_hand():
    rows = [Row("a", "e", i, 10, 10, estimate) for i, estimate in enumerate([8, 12, 10, None])]
    results = Results([*rows, Row("b", "e", 0, 16, 22, 3)])
    score = results.score("e")
    assert score.mpe == pytest.approx((25 + 100 * 13 / 19) / 2)
    assert score.error_per_replicate == pytest.approx((35 + 100 * 13 / 19) / 2)
    assert score.share_correct == 1 / 8
    assert str(results.cells["a", "e"]) == "10.00 (1 failed)"


def test_results_that_cannot_be_compared():
    one = Results([Row("a", "e", 0, 2, 2, 2)])
    with pytest.raises(ValueError, match="scored twice"):
        one + one
    with pytest.raises(ValueError, match="'e' was not run on 'b'"):
        (one + Results([Row("b", "f", 0, 2, 2, 2)])).scores()


def test_the_printed_estimates_give_the_known_scores():
    synthetic, real = map(printed.as_results, (printed.TABLE_3_4, printed.TABLE_3_5))
    assert synthetic.score("MLE").mpe == pytest.approx(17.29, abs=0.02)
    assert real.score("DANCo").mpe == pytest.approx(7.92, abs=0.005)
    ranks = (synthetic + real).friedman().mean_ranks
    expected = {"DANCo": 2.30, "MiND_KL": 3.37, "CD": 6.85}
    assert {name: ranks[name] for name in expected} == pytest.approx(expected, abs=0.005)


@given(n=st.integers(4, 30), k=st.integers(3, 9), seed=st.integers(0, 99))
def test_friedman_agrees_with_scipy(n, k, seed):
    errors = np.random.default_rng(seed).integers(5, size=(k, n))
    ranking = friedman({str(i): list(column) for i, column in enumerate(errors)})
    assert (ranking.statistic, ranking.p_value) == pytest.approx(stats.friedmanchisquare(*errors))


def test_comparisons_follow_from_the_ranks_of_table_3_6():
    ranking = benchmark.Ranking(printed.TABLE_3_6, statistic=0, p_value=0, n_datasets=27)
    pairs = ranking.pairwise()
    # The ranks are rounded to two decimals.
    assert pairs["DANCo", "MiND_KL"] == pairs["MiND_KL", "DANCo"] == pytest.approx(0.1567, abs=3e-3)
    assert pairs["DANCo", "Hein"] == pytest.approx(0.0024, abs=1e-4)
    comparisons = ranking.against("DANCo")
    assert {each.estimator for each in comparisons} == set(printed.TABLE_3_6) - {"DANCo"}
    for each in comparisons:
        gap = printed.TABLE_3_6[each.estimator] - printed.TABLE_3_6["DANCo"]
        assert each.adjusted_p_value == pytest.approx(min(1, 8 * pairs["DANCo", each.estimator]))
        assert each.is_significant == (gap > ranking.critical_difference())
        assert each.is_significant == (each.estimator != "MiND_KL")


def test_an_interrupted_run_resumes(tmp_path, searches):
    # A count in memory would be state that has changed since the first run.
    log = tmp_path / "log"

    class Counter(BaseEstimator):
        def fit(self, X):
            with log.open("a") as file:
                file.write(".")
            if len(log.read_text()) == 5:
                raise KeyboardInterrupt
            self.dimension_ = X.std()

    path = tmp_path / "fits"
    with pytest.raises(KeyboardInterrupt):
        run([MLE, Counter], SMALL, checkpoint=path)
    resumed = run([MLE, Counter], SMALL, checkpoint=path)
    assert (len(log.read_text()), len(searches)) == (7, 6)
    whole = run([MLE, Counter], SMALL)
    assert [row[:7] for row in resumed.rows] == [row[:7] for row in whole.rows]


def test_another_file_is_no_checkpoint(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("keep this")
    with pytest.raises(ValueError, match="cannot serve as a checkpoint"):
        run([TwoNN], SMALL, checkpoint=path)
    assert path.read_text() == "keep this"


def test_names_stay_text(tmp_path):
    results = Results([Row("a|b\n<i>", "=1+1", 0, 2, 2, -1.5)])
    results.to_csv(tmp_path / "rows.csv")
    (record,) = csv.DictReader(io.StringIO((tmp_path / "rows.csv").read_text()))
    assert (record["estimator"], record["estimate"], record["error"]) == ("'=1+1", "-1.5", "175.0")
    assert r"| a\|b \<i\> | 2 | -1.50 |" in results.to_markdown()
    assert results.to_frame().loc[0, ["estimator", "error"]].tolist() == ["=1+1", 175]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: run([MLE(), MLE(12)], SMALL), "two estimators are named 'MLE'"),
        (lambda: run([MLE], ["M2", "M2"]), "two data sets are named 'M2'"),
        (lambda: run([MLE(-1)], SMALL), "n_neighbors"),
        (lambda: run(["MLE"], SMALL), "must be an estimator or a function"),
        (lambda: run([MLE], [np.eye(3)]), "must be a Problem"),
        (lambda: run([], SMALL), "at least one"),
        (lambda: Problem("x", None, (5, 3)), "low, high"),
        (lambda: Problem("x", None, 0), "dimension must lie"),
        (lambda: benchmark.synthetic([MLE]), "two estimators are named 'MLE'"),
        (lambda: benchmark.sweep_neighbors([TwoNN]), "TwoNN has no n_neighbors"),
    ],
)
def test_wrong_requests(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_the_synthetic_protocol_with_noise():
    results = benchmark.synthetic({"mine": np.std}, noise=0.4, replicates=1, n_samples=200)
    assert results.estimators == [*printed.THESIS_ESTIMATORS, "mine"]
    assert results.datasets == list(printed.TABLE_3_4)
    noisy = intdim.datasets.add_noise(make("M7", 200).X, 0.4)
    assert results.cells["M7", "mine"].mean == noisy.std()
    assert {(row.noise, row.n_samples) for row in results.rows} == {(0.4, 200)}


def test_the_real_sets(data_folder):
    problems = benchmark.real_problems(data_folder)
    assert [(p.name, p.replicates, *p.draw(0).shape) for p in problems] == [
        ("DSVC1", 1, 250, 20),
        ("ISOMAP", 1, 698, 1024),
        ("SantaFe", 1, 1000, 50),
        ("MNIST1", 5, 2500, 784),
        ("Isolet", 5, 2500, 617),
    ]
    results = run({"MLE": benchmark.thesis_estimators(real=True)["MLE"]}, problems)
    for name in results.datasets:
        figure = printed.TABLE_3_5[name][1][0]
        assert results.cells[name, "MLE"].mean == pytest.approx(figure, rel=0.2)


def test_a_sweep_over_k_searches_once_for_each_size(searches):
    results = benchmark.sweep_neighbors(n_neighbors=[5, 20], n_samples=[200, 500])
    assert (len(searches), len(results.rows), results.failures) == (2, 20, [])
    X = make("gaussian", 500, dimension=5).X
    expected = MLE(20, min_neighbors=20).fit(X).dimension_
    assert results.cells["gaussian N=500", "MLE k=20"].mean == expected


def test_estimates_rise_with_dimension_and_noise():
    for results in (
        benchmark.sweep_dimension(dimensions=[2, 4, 8], n_samples=1000),
        benchmark.sweep_noise(sigmas=[0, 0.05, 0.3], n_samples=1000),
    ):
        for _, rows in results.to_frame().groupby("estimator"):
            assert (np.diff(rows.estimate) > 0).all()
