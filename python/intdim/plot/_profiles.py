"""Pictures of many data sets."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from intdim._docstrings import documented
from intdim._types import Floats
from intdim.explore.profiles.result import Profile
from intdim.plot._canvas import axes, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: For each place on the horizontal axis: the dimension, and the ends of its band.
_Series: TypeAlias = dict[Hashable, Floats]

_MOST_NAMED_TICKS, _MOST_MARKERS = 40, 60
#: The width of the dots of one group, side by side.
_DODGE = 0.5


@documented
def profile(
    result: Profile | Iterable[Profile] | Mapping[Any, Profile],
    *,
    ax: Axes | None = None,
    label: str | None = None,
) -> Axes:
    """The result of `intdim.profile` with its band, or several side by side.

    Groups are drawn as dots with bars, and all else as a line. A member that failed leaves a gap.
    Several data sets in groups get a line for each group, and in windows a line for each data set.
    Their texts get a line through the medians, with a band that holds 90% of the texts.

    Parameters
    ----------
    result : Profile, or a list or dict of them
        A dict's keys go in the legend.
    label : str or None, default=None
        The name of a single profile in the legend.
    {ax}
    """
    named = _named(result, label)
    series = [each for name, one in named for each in _series_of(one, name)]
    levels = named[0][1].levels
    level = "window" if "window" in levels else levels[0]
    places = list(dict.fromkeys(place for _, values in series for place in values))
    is_numbered = level != "group" and all(
        isinstance(each, int | float | np.number) for each in places
    )
    position = {place: place if is_numbered else at for at, place in enumerate(places)}

    ax = axes(ax)
    for index, (name, values) in enumerate(series):
        x = np.array([position[place] for place in values], dtype=float)
        middle, lower, upper = np.array(list(values.values()))[np.argsort(x)].T
        x, text = np.sort(x), name and plain(name)
        if level in ("group", "text"):
            x += _DODGE * ((index + 0.5) / len(series) - 0.5)
            ax.errorbar(x, middle, [middle - lower, upper - middle], fmt="o", ms=5, label=text)
        else:
            style = "o-" if len(x) <= _MOST_MARKERS else "-"
            (line,) = ax.plot(x, middle, style, markersize=4, label=text)
            ax.fill_between(x, lower, upper, color=line.get_color(), alpha=0.2, lw=0)
    if is_numbered:
        ax.locator_params("x", integer=all(float(each).is_integer() for each in position.values()))  # type: ignore[arg-type]
    else:
        _name_ticks(ax, places)
    ax.set(xlabel="first row of the window" if level == "window" else level, ylabel="dimension")
    ax.update_datalim([(0, 0)], updatex=False)
    ax.autoscale(axis="y")
    ax.grid(alpha=0.3)
    if any(name for name, _ in series):
        ax.legend()
    return ax


def _named(result: Any, label: str | None) -> list[tuple[str | None, Profile]]:
    if isinstance(result, Profile):
        return [(label, result)]
    pairs = list(result.items() if isinstance(result, Mapping) else enumerate(result, 1))
    if not pairs or not all(isinstance(one, Profile) for _, one in pairs):
        raise TypeError("result must be a Profile, or a list or dict of them")
    if isinstance(result, Mapping):
        return [(str(name), one) for name, one in pairs]
    return [(f"{number}: {one.estimator}", one) for number, one in pairs]


def _series_of(result: Profile, name: str | None) -> list[tuple[str | None, _Series]]:
    table = np.c_[result.dimensions, result.lower, result.upper]
    if len(set(result.labels)) < len(result):
        raise ValueError("members that share a label have no place of their own: name them apart")
    if len(result.levels) == 1:
        return [(name, dict(zip(result.labels, table, strict=True)))]
    lines: dict[Hashable, _Series] = {}
    for (data_set, part), row in zip(result.labels, table, strict=True):
        line, place = (part, data_set) if result.levels[1] == "group" else (data_set, part)
        if part is not None:
            lines.setdefault(line, {})[place] = row
    if result.levels[1] == "text":
        return [(name, {data_set: _over_texts(texts) for data_set, texts in lines.items()})]
    return [(f"{name}, {line}" if name else str(line), values) for line, values in lines.items()]


def _over_texts(texts: _Series) -> Floats:
    dimensions = [row[0] for row in texts.values() if not np.isnan(row[0])]
    return np.quantile(dimensions or [np.nan], [0.5, 0.05, 0.95])


def _name_ticks(ax: Axes, places: list[Hashable]) -> None:
    step = 1 + (len(places) - 1) // _MOST_NAMED_TICKS
    names = [plain(str(place)) for place in places[::step]]
    is_crowded = len(names) * max(map(len, names)) > 60
    slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if is_crowded else {}
    ax.set_xticks(range(0, len(places), step), names, **slant)
    ax.set_xlim(-0.5, len(places) - 0.5)
