"""What the pictures share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from intdim._extras import import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The style of a line that marks an answer or the truth.
GUIDE: dict[str, Any] = {"color": "0.35", "linestyle": "--", "linewidth": 1}


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    new: Axes = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    return new


def plain(text: str) -> str:
    """A user's text, which matplotlib must not read as a formula."""
    return text.replace("$", r"\$")


def draw_dots(ax: Axes, values: dict[str, float | None]) -> None:
    """A row for each name, with a labelled dot at its value."""
    for index, value in enumerate(values.values()):
        if value is not None:
            ax.plot(value, index, "o", color="C0", markersize=5)
        text = "no answer" if value is None else f"{value:.3g}"
        ax.annotate(
            text, (value or 0, index), (6, 0), textcoords="offset points", va="center", size="small"
        )
    ax.set_yticks(range(len(values)), map(plain, values), size="small")
    largest = max(value or 1 for value in values.values())
    ax.set(xlim=(0, 1.12 * largest), ylim=(len(values) - 0.4, -0.6))
    ax.grid(axis="x", alpha=0.3)
