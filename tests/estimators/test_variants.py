"""What the less common methods and the variants must all read, and their limits."""

import intdim
import numpy as np
import pytest
from intdim import KNNG, MLE, PPCA, Brito, CorrInt, PackingNumbers, Simplicial, _core
from intdim.datasets import make

CLASSES = ["Brito", "GMST", "InformationDimension", "KernelPCA", "PackingNumbers", "PPCA"]
CLASSES += ["IncisingBalls", "Quantization", "SePCA", "Simplicial", "SPPCA", "Takens"]
CLASSES += ["TensorVoting", "Trunk"]


VARIANTS = [
    PPCA(criterion="isotropic"),
    PPCA(criterion="rajan_rayner"),
    Brito(statistic="reach"),
    Brito(statistic="shared"),
    Simplicial(variant="mean"),
    CorrInt(correction="camastra"),
    MLE(geodesic_neighbors=12),
    KNNG(variant="local"),
    KNNG(variant="debiased"),
]


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize(
    "estimator", [*(getattr(intdim, name)() for name in CLASSES), *VARIANTS], ids=repr
)
def test_a_square_and_a_cube(estimator, dimension):
    X = make("cube", 1500, dimension=dimension, n_features=6).X
    X += np.random.default_rng(1).normal(0, 1e-4, X.shape)
    assert estimator.fit(X).dimension_ == pytest.approx(dimension, rel=0.25)


@pytest.mark.parametrize("estimator", VARIANTS, ids=repr)
def test_a_variant_ignores_duplicates_outliers_and_units(estimator, base):
    expected = estimator.fit(base).dimension_
    damaged = 1e100 * np.vstack([base, base[:50], np.full(30, 1e6)])
    assert estimator.fit(damaged).dimension_ == pytest.approx(expected)


@pytest.mark.parametrize(
    ("estimator", "limit"),
    [
        (Brito(), 10_000),
        (PackingNumbers(), 50_000),
        (CorrInt(correction="tatti"), 20_000),
        (intdim.Takens(), 1_000_000),
        (intdim.IncisingBalls(), 1_000_000),
    ],
    ids=repr,
)
def test_too_many_points_are_refused_before_any_search(estimator, limit, monkeypatch):
    searches, search = [], _core.build_graph
    monkeypatch.setattr(_core, "build_graph", lambda *a: searches.append(a[2]) or search(*a))
    with pytest.raises(ValueError, match=f"at most {limit} distinct rows.* has {limit + 1}"):
        estimator.fit(make("ball", limit + 1, dimension=3).X)
    assert searches == [0]
