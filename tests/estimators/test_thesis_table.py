"""The thesis's baselines, against its table 3.4."""

import printed
import pytest
from intdim import benchmark


@pytest.fixture(scope="module")
def table_3_4():
    estimators = benchmark.thesis_estimators()
    chosen = {name: estimators[name] for name in ("MLE", "kNNG1", "kNNG2", "Hein", "CD")}
    return benchmark.run(chosen, benchmark.synthetic_problems(replicates=3))


def test_mle_matches_table_3_4(table_3_4):
    # The printed figures of these three do not follow from their printed definitions.
    for name in set(printed.TABLE_3_4) - {"M11", "MN1", "MN2"}:
        figure = printed.TABLE_3_4[name][1][0]
        assert table_3_4.cells[name, "MLE"].mean == pytest.approx(figure, rel=0.03), name


@pytest.mark.parametrize("name", ["kNNG1", "kNNG2", "Hein", "CD"])
def test_the_mpe_is_near_that_of_table_3_4(table_3_4, name):
    score = table_3_4.score(name)
    assert score.n_failed == 0
    assert score.mpe <= printed.TABLE_3_4_MPE[printed.THESIS_ESTIMATORS.index(name)] + 3
