"""The picture of a profile shows its numbers."""

import intdim
import numpy as np
import pytest
from intdim import plot, profile

X = np.arange(600.0).reshape(300, 2)
GROUPS = np.repeat(["$b$", "a"], [200, 100])


def test_profiles_side_by_side_with_a_gap_for_a_failure(ax, base):
    whole = profile({"first": base[:60], "second": base[:2], "third": base})
    plot.profile({"estimate": whole, "rows": profile({"third": X}, len)}, ax=ax)
    np.testing.assert_array_equal(ax.lines[0].get_data(), [[0, 1, 2], whole.dimensions])
    np.testing.assert_array_equal(ax.lines[1].get_data(), [[2], [300]])
    band = {y for path in ax.collections[0].get_paths() for y in path.vertices[:, 1]}
    assert band == {*whole.lower[::2], *whole.upper[::2]}
    assert [text.get_text() for text in ax.get_xticklabels()] == whole.labels
    assert [text.get_text() for text in ax.get_legend().texts] == ["estimate", "rows"]


def test_windows_lie_at_their_first_rows(ax):
    plot.profile(profile([X, 2 * X], np.max, window=100), ax=ax)
    np.testing.assert_array_equal(ax.lines[1].get_data(), [[0, 100, 200], [398, 798, 1198]])


def test_groups_are_dots_with_bars(ax):
    result = profile(X, np.mean, groups=GROUPS)
    dots, _, (bars,) = plot.profile(result, ax=ax).containers[0]
    np.testing.assert_array_equal(dots.get_ydata(), result.dimensions)
    np.testing.assert_allclose(bars.get_segments()[0][:, 1], [result.lower[0], result.upper[0]])


def test_layers_get_a_line_for_each_group_or_one_for_all_texts(ax):
    plot.profile(profile([X, -X], np.ptp, groups=GROUPS), ax=ax)
    assert [line.get_label() for line in ax.lines] == [r"\$b\$", "a"]
    texts = X.reshape(3, 100, 2)
    plot.profile(profile([texts, 2 * texts], np.max, pool="text"), ax=ax)
    np.testing.assert_array_equal(ax.lines[2].get_ydata(), [399, 798])


def test_it_takes_only_profiles(ax, base):
    with pytest.raises(TypeError, match="must be a Profile"):
        plot.profile([intdim.estimate(base)], ax=ax)


def test_members_that_share_a_label_are_not_dropped(ax):
    with pytest.raises(ValueError, match="share a label"):
        plot.profile(profile([("a", X), ("a", X)], len), ax=ax)
