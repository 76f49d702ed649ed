"""What holds for every estimator: awkward inputs, and scikit-learn's conventions."""

import pickle

import intdim
import numpy as np
import pandas as pd
import polars as pl
import pytest
from intdim import NeighborGraph, neighbor_graph
from intdim.estimators.traits import Needs
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_iris
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.helpers import documented_parameters

ESTIMATORS = intdim.all_estimators()
#: scikit-learn's checks fit as few as 10 rows, which default neighbourhoods exceed.
FOR_TEN_ROWS = {
    "CorrInt": {"n_neighbors": 8},
    "MADA": {"n_neighbors": 9},
    "TensorVoting": {"n_neighbors": 4, "tangent_share": 0},
}
EXACT, ROUNDED = 1e-6, 0.01
#: These have `dimension_pw_` at their default settings.
PER_ROW = ("ABID", "ESS", "LocalPCA", "MADA", "MLE", "MOM", "TensorVoting", "TLE")
#: These have `at_bound_` without a cap: the number of neighbours bounds them.
BOUND_BY_NEIGHBORS = ("ECap", "Trunk")


def only(applies):
    """Run a test on just those estimators to which it applies by their declaration."""
    chosen = [pytest.param(cls, id=name) for name, cls in ESTIMATORS.items() if applies(cls)]
    assert chosen
    return pytest.mark.parametrize("cls", chosen)


@pytest.fixture(params=ESTIMATORS)
def cls(request):
    return ESTIMATORS[request.param]


@pytest.fixture
def fit(cls):
    """Fit with `fractional=True` where there is such an option, since rounding hides errors."""
    fine = {"fractional": True} if "fractional" in cls().get_params() else {}
    return lambda X, **parameters: cls(**fine, **parameters).fit(X)


@pytest.fixture
def like_base(fit, base):
    expected = fit(base).dimension_
    return lambda tolerance: pytest.approx(expected, rel=tolerance)


def test_a_repeated_row_is_set_aside(fit):
    iris = load_iris().data
    result = fit(iris)
    assert result.n_duplicates_ == 1
    assert result.dimension_ == pytest.approx(fit(np.delete(iris, 142, axis=0)).dimension_, EXACT)


def test_every_row_twice(cls, fit, base, like_base):
    result = fit(np.repeat(base, 2, axis=0))
    assert (result.dimension_, result.n_duplicates_) == (like_base(EXACT), 400)
    assert hasattr(result, "dimension_pw_") == (cls.__name__ in PER_ROW)
    if cls.__name__ in PER_ROW:
        np.testing.assert_allclose(result.dimension_pw_, np.repeat(fit(base).dimension_pw_, 2))


def test_duplicates_rounded_to_float32(fit, base, like_base):
    result = fit(np.vstack([base, base.astype(np.float32)]))
    assert (result.dimension_, result.n_duplicates_) == (like_base(EXACT), 400)


@only(lambda cls: cls().required_neighbors() > 0)
def test_rows_that_were_computed_twice(fit, base, like_base):
    """Only a search finds such duplicates, and they hardly move a covariance."""
    result = fit(np.vstack([base, base[:100].round(6)]))
    assert (result.dimension_, result.n_duplicates_) == (like_base(EXACT), 100)


def test_a_large_offset(fit, base, like_base):
    result = fit(base + 1e8)
    assert (result.dimension_, result.n_duplicates_) == (like_base(EXACT), 0)


def test_a_row_of_missing_value_codes(fit, base, like_base):
    result = fit(np.vstack([base, np.full(30, 1e6)]))
    assert result.dimension_ == like_base(0.03)
    assert result.n_outliers_ == 1


def test_a_missing_value_code_in_a_few_cells(fit, base, like_base):
    damaged = base[:3].copy()
    damaged[:, 0] = -9999
    assert fit(np.vstack([base, damaged])).dimension_ == like_base(0.03)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_extreme_scales(fit, base, like_base, scale):
    assert fit(base * scale).dimension_ == like_base(EXACT)
    assert fit(base * scale**7).dimension_ == like_base(EXACT)
    assert fit((base * scale).astype(np.float32)).dimension_ == like_base(ROUNDED)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "bool", "float16", ">f8", "longdouble"])
@pytest.mark.filterwarnings("ignore:.*tied distances:intdim.DataWarning")
def test_any_numeric_type(fit, base, dtype):
    pixels = np.clip(np.round(128 + 80 * base), 0, 255)
    X = base > 0 if dtype == "bool" else pixels.astype(dtype)
    assert fit(X).dimension_ == pytest.approx(fit(X.astype(float)).dimension_, EXACT)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: X[::-1].copy()[::-1],
        lambda X: X.astype(object),
        np.ndarray.tolist,
        pd.DataFrame,
        pl.DataFrame,
    ],
    ids=["fortran", "strided", "reversed", "object", "list", "pandas", "polars"],
)
def test_any_container(fit, base, like_base, convert):
    assert fit(convert(base)).dimension_ == like_base(EXACT)


@pytest.mark.parametrize("n_columns", [2, 2970])
def test_constant_columns(fit, base, like_base, n_columns):
    padded = np.hstack([np.full((400, n_columns), 7.0), base])
    assert fit(padded).dimension_ == like_base(EXACT)


def test_no_silent_cap(cls, fit):
    result = fit(intdim.datasets.make("gaussian", 2500, dimension=20, n_features=40).X)
    assert result.dimension_ > 12
    if cls.traits.has_cap or cls.__name__ in BOUND_BY_NEIGHBORS:
        assert not result.at_bound_
    else:
        assert not hasattr(result, "at_bound_")


@only(lambda cls: cls.traits.has_cap)
def test_a_cap_is_reported(cls, base):
    result = cls(max_dimension=3).fit(base)
    assert (result.dimension_, result.at_bound_) == (3, True)


def test_a_grid_is_read_right_or_refused(cls, fit):
    grid = np.indices((8, 8, 8)).reshape(3, -1).T
    if cls.traits.minds_ties:
        with pytest.raises(ValueError, match=r"tied.*MLSVD"):
            fit(grid)
    else:
        assert round(fit(grid).dimension_) == 3


def test_one_column(fit, base):
    assert round(fit(base[:, :1]).dimension_) == 1


@pytest.mark.parametrize(("X", "n_distinct"), [(np.empty((0, 3)), 0), (np.ones((50, 3)), 1)])
def test_no_two_distinct_rows(fit, X, n_distinct):
    with pytest.raises(ValueError, match=rf"\b{n_distinct} distinct rows.* at least \d+"):
        fit(X)


@only(lambda cls: cls().required_neighbors() > 0)
def test_too_few_rows(cls, base):
    needed = cls().required_neighbors()
    with pytest.raises(ValueError, match=rf"{needed} distinct rows.* at least {needed + 1}"):
        cls().fit(base[:needed])


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_the_first_non_finite_value_is_named(fit, base, value, word):
    X = base.copy()
    X[[17, 300], [4, 1]] = value
    with pytest.raises(ValueError, match=f"{word} at row 17, column 4"):
        fit(X)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_text_column_is_named(fit, base, frame):
    with pytest.raises(ValueError, match="'sample' holds text"):
        fit(frame({"x": base[:, 0], "sample": [f"{i:03}" for i in range(400)]}))


def test_cosine_is_euclidean_on_normalised_rows(fit, base):
    normalised = base / np.linalg.norm(base, axis=1, keepdims=True)
    result = fit(np.vstack([base, 2 * base, 0.3 * base]), metric="cosine")
    assert result.n_duplicates_ == 800
    assert result.dimension_ == pytest.approx(fit(normalised).dimension_, EXACT)


@pytest.mark.parametrize("distances", [pdist, lambda X: cdist(X, X)], ids=["condensed", "square"])
def test_a_distance_matrix(cls, fit, base, like_base, distances):
    matrix = distances(np.vstack([base, base[:5]]))
    matrix.flags.writeable = False
    if "precomputed" not in cls.traits.metrics:
        with pytest.raises(ValueError, match="These work"):
            fit(matrix, metric="precomputed")
        return
    result = fit(matrix, metric="precomputed")
    assert (result.dimension_, result.n_duplicates_) == (like_base(EXACT), 5)


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
def test_other_norms_are_taken_or_refused(cls, fit, base, metric):
    if metric in cls.traits.metrics:
        assert fit(base, metric=metric).dimension_ == pytest.approx(fit(base).dimension_, 0.2)
    else:
        with pytest.raises(ValueError, match=f"wrong for the metric '{metric}'.*These work"):
            fit(base, metric=metric)


def test_sparse_input(cls, fit, base, like_base):
    if cls.traits.needs is Needs.POINTS:
        with pytest.raises(ValueError, match=r"sparse input.*These work"):
            fit(sparse.csr_array(base))
    else:
        assert fit(sparse.csr_array(base)).dimension_ == like_base(EXACT)


def test_a_wider_graph_gives_the_same_answer(cls, fit, base, like_base):
    graph = neighbor_graph(base, cls().required_neighbors() + 7)
    assert fit(graph).dimension_ == like_base(EXACT)


@only(lambda cls: cls().required_neighbors() > 1)
def test_a_narrower_graph_is_an_error(cls, base):
    needed = cls().required_neighbors()
    with pytest.raises(ValueError, match=f"{needed} neighbours are needed"):
        cls().fit(neighbor_graph(base, needed - 1))


def test_neighbour_arrays_that_include_each_point(cls, fit, base, like_base):
    search = NearestNeighbors(n_neighbors=cls().required_neighbors() + 2).fit(base)
    distances, indices = search.kneighbors(base)
    given = {
        Needs.RANKS: (indices,),
        Needs.DISTANCES: (indices, distances),
    }.get(cls.traits.needs, (indices, distances, base))
    assert fit(NeighborGraph.from_arrays(*given, kind="plain")).dimension_ == like_base(EXACT)
    if len(given) > 1:
        with pytest.raises(ValueError, match=f"{cls.__name__} needs"):
            fit(NeighborGraph.from_arrays(*given[:-1]))


def test_a_smooth_time_series_with_a_theiler_window(fit):
    from scipy.ndimage import gaussian_filter1d

    noise = np.random.default_rng(0).normal(size=(6000, 5))
    series = gaussian_filter1d(noise, 4, axis=0)
    independent = fit(noise).dimension_
    assert fit(series, theiler=30).dimension_ == pytest.approx(independent, 0.2)


def test_sampled_queries_are_taken_or_refused(cls, fit, base, like_base):
    if not cls.traits.takes_sampled_queries:
        with pytest.raises(ValueError, match=r"cannot use n_queries.*These work"):
            fit(base, n_queries=100)
        return
    result = fit(np.repeat(base, 2, axis=0), n_queries=800)
    assert (result.dimension_, result.n_duplicates_) == (like_base(EXACT), 400)
    assert fit(np.vstack([base, np.full(30, 1e6)]), n_queries=401).dimension_ == like_base(0.03)
    X = intdim.datasets.make("M4", 8000).X
    assert fit(X, n_queries=2000).dimension_ == pytest.approx(fit(X).dimension_, 0.08)


def test_threads_change_no_bit(fit):
    X = intdim.datasets.make("M4", 3000).X
    one, *others = (vars(fit(X, n_jobs=n_jobs)) for n_jobs in (1, 2, 5))
    for other in others:
        np.testing.assert_equal({**other, "n_jobs": 1}, one)


def test_a_fit_survives_pickling(fit, base):
    result = fit(base)
    assert type(result.dimension_) is float
    np.testing.assert_equal(vars(pickle.loads(pickle.dumps(result))), vars(result))


def test_a_failed_fit_leaves_no_old_answer(fit, base):
    result = fit(base)
    with pytest.raises(ValueError, match="distinct rows"):
        result.fit(base[:1])
    assert not hasattr(result, "dimension_")


def test_each_parameter_is_checked_and_documented(cls, base):
    for name in cls().get_params():
        assert name in documented_parameters(cls)
        with pytest.raises((TypeError, ValueError), match=name):
            cls(**{name: "nonsense"}).fit(base)


def for_ten_rows(cls):
    default = {"n_neighbors": 4} if "n_neighbors" in cls().get_params() else {}
    return cls(**FOR_TEN_ROWS.get(cls.__name__, default))


@parametrize_with_checks([for_ten_rows(cls) for cls in ESTIMATORS.values()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
