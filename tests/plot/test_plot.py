"""Each picture shows the numbers of its result."""

import intdim
import numpy as np
import pytest
from intdim import plot
from scipy import sparse
from sklearn.exceptions import NotFittedError


def test_the_scale_curve_and_its_band(ax, base):
    curve = intdim.scale_curve(base)
    assert plot.scale_curve(curve, ax=ax) is ax
    np.testing.assert_array_equal(ax.lines[0].get_data(), [curve.scales, curve.dimensions])
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {*curve.lower, *curve.upper}


@pytest.mark.parametrize("cls", [intdim.DANCo, intdim.FastDANCo, intdim.MiND_KL])
def test_the_divergence_is_lowest_at_the_marked_dimension(ax, base, cls):
    fit = cls().fit(base)
    curve, mark = plot.divergence(fit, ax=ax).lines
    assert curve.get_xdata()[curve.get_ydata().argmin()] == mark.get_xdata()[0] == fit.dimension_


@pytest.mark.parametrize("cls", [intdim.TwoNN, intdim.CorrInt])
def test_the_line_has_the_estimate_s_slope_and_meets_the_points(ax, base, cls):
    fit = cls().fit(base)
    points, line = plot.slope(fit, ax=ax).lines
    coefficients = np.polyfit(*line.get_data(), 1)
    assert coefficients[0] == pytest.approx(fit.dimension_)
    assert np.abs(np.polyval(coefficients, points.get_xdata()) - points.get_ydata()).mean() < 0.1


@pytest.mark.parametrize("draw", [plot.slope, plot.divergence])
def test_an_unfitted_or_other_estimator_is_refused(draw, base):
    with pytest.raises(NotFittedError):
        draw(intdim.TwoNN())
    with pytest.raises(TypeError, match="MLE has no"):
        draw(intdim.MLE().fit(base))


@pytest.mark.parametrize("n_columns", [1, 2, 30])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_each_row_is_a_dot_of_its_colour(ax, base, n_columns, convert):
    values = np.linspace(1, 5, 400)
    (dots,) = plot.local_dimension(convert(base[:, :n_columns]), values, ax=ax).collections
    assert dots.get_offsets().shape == (400, 2)
    np.testing.assert_array_equal(dots.get_array(), values)


def test_the_comparison_keeps_those_that_could_not_run(ax, base):
    table = intdim.compare(base[:50], ["MOM", "PCA", "MLE"])
    plot.comparison(table, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["MLE", "PCA", "MOM"]
    assert [line.get_xdata()[0] for line in ax.lines] == [table["MLE"].dimension, 5]
    assert ax.texts[-1].get_text() == "no answer"


def test_the_estimate_and_its_curve(ax, base):
    result = intdim.estimate(base)
    curve, mark = plot.estimate(result, ax=ax).lines
    np.testing.assert_array_equal(curve.get_ydata(), result.curve.dimension)
    assert mark.get_ydata()[0] == result.dimension


@pytest.fixture(scope="module")
def results():
    estimators = {"$^$ four": lambda X: 4, "two": lambda X: 2, "broken": lambda X: 1 / 0}
    return intdim.benchmark.run(estimators, ["M2", "M5", "M7"])


def test_the_errors_are_signed_and_failures_marked(ax, results):
    (image,) = plot.benchmark_errors(results, ax=ax).images
    expected = [[-100 / 3, 100 / 3, np.nan], [0, 100, np.nan], [0, 100, np.nan]]
    np.testing.assert_allclose(image.get_array().filled(np.nan), expected)
    assert [text.get_text() for text in ax.texts[:3]] == ["2.0", "4.0", "\N{MULTIPLICATION SIGN}"]


def test_the_critical_difference_surrounds_the_control(ax, results):
    ranking = results.friedman()
    (band,) = plot.critical_difference(ranking, "broken", ax=ax).patches
    difference = ranking.critical_difference()
    ends = band.get_extents().transformed(ax.transData.inverted()).intervalx
    assert ends == pytest.approx((3 - difference, 3 + difference))


def test_a_sweep_has_a_line_for_each_other_setting(ax):
    estimators = {"k + N": lambda k: lambda X: k + len(X)}
    swept = intdim.benchmark.sweep_neighbors(estimators, n_neighbors=[5, 2], n_samples=[10, 20])
    lines = plot.sweep(swept, "n_neighbors", ax=ax).lines[:3]
    assert [list(line.get_ydata()) for line in lines] == [[12, 15], [22, 25], [5, 5]]
    with pytest.raises(ValueError, match="do not vary in noise"):
        plot.sweep(swept, "noise")
