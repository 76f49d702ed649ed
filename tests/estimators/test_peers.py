"""Estimators against the stored answers of scikit-dimension and DADApy, at equal settings.

`benches/agreement.py --store` writes the files in `peers`, with the versions that gave them.
"""

import json
from pathlib import Path

import intdim
import numpy as np
import pytest
from intdim.datasets import make

PEERS = {
    peer: json.loads((Path(__file__).parent / "peers" / f"{peer}.json").read_text())
    for peer in ("scikit-dimension", "DADApy")
}
#: The same formula on the same distances, up to rounding and the last step of a root finder.
EXACT = 1e-6


def tolerance(case, n_samples):
    """The relative difference that the known differences between the two programs allow."""
    if case["estimator"] == "GRIDE":
        # The peers count N - 1 points in the term N log d. That moves the likelihood's slope by
        # 1 / d, and its curvature is at least (N - 1) / d^2. They also drop very large ratios,
        # which these sets do not have.
        return 1 / (n_samples - 1) + EXACT
    if case["estimator"] == "MiND_ML" and case["parameters"].get("fractional"):
        # The peer's L-BFGS-B stops when the likelihood gains under 2.2e-9 of its size. That is
        # about N, and the curvature about N / d^2, so d is good to about sqrt(2 * 2.2e-9).
        return 1e-4
    return EXACT


def stored_answers(kind):
    """An answer is a float, or a list with one for each seed if the method is random."""
    return pytest.mark.parametrize(
        ("record", "case", "name"),
        [
            pytest.param(record, case, name, id=f"{peer}-{label}-{name}")
            for peer, record in PEERS.items()
            for label, case in record["cases"].items()
            for name, answer in case["answers"].items()
            if isinstance(answer, kind)
        ],
    )


def fit(record, case, name, **parameters):
    X = make(name, record["n_samples"]).X
    assert np.sum(X**2) == pytest.approx(record["sums_of_squares"][name]), "the set has changed"
    result = intdim.all_estimators()[case["estimator"]](**case["parameters"], **parameters).fit(X)
    assert (result.n_duplicates_, result.n_outliers_) == (0, 0), "the peers use every row"
    return result.dimension_


@stored_answers(float)
def test_the_answer_is_the_peer_s(record, case, name):
    if expected := case["answers"][name]:
        allowed = tolerance(case, record["n_samples"])
        assert fit(record, case, name) == pytest.approx(expected, rel=allowed)
    else:
        with pytest.raises(ValueError, match="finds no structure in this data: it computes 0"):
            fit(record, case, name)


@stored_answers(list)
def test_the_mean_over_seeds_is_the_peer_s(record, case, name):
    """The subsamples differ, so the two means may lie four standard errors apart."""
    theirs = case["answers"][name]
    ours = [fit(record, case, name, random_state=seed) for seed in range(len(theirs))]
    standard_error = np.std(theirs, ddof=1) * np.sqrt(2 / len(theirs))
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=4 * standard_error)


@pytest.mark.parametrize("name", intdim.datasets.THESIS_SETS)
@pytest.mark.parametrize("peer", PEERS)
def test_twonn_agrees_on_the_21_sets(peer, name):
    """Some of these sets have outliers, which only intdim sets aside."""
    X, expected = make(name, PEERS[peer]["thesis_n_samples"]).X, PEERS[peer]["thesis_twonn"][name]
    assert intdim.TwoNN().fit(X).dimension_ == pytest.approx(expected, rel=0.01)
