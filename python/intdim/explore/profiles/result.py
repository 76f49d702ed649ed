"""What `profile` returns."""

import html
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from intdim._extras import import_extra
from intdim._text import abridge, rounded
from intdim._types import Floats
from intdim.explore.profiles.measure import Reading

#: A longer table is printed without its middle.
_MOST_LINES = 60


class Member(NamedTuple):
    """One data set, or one of its groups, windows or texts."""

    #: A pair, such as (layer, group), if several data sets were each split.
    label: Hashable
    #: NaN if it failed, as are the ends of its interval.
    dimension: float
    lower: float
    upper: float
    #: The rows of each of its fits, before any were set aside.
    n_rows: int | None
    #: What `estimate` takes it for. None under other methods.
    kind: str | None
    #: Reasons to doubt the answer.
    notes: tuple[str, ...]
    #: Why it failed, or None.
    reason: str | None

    @classmethod
    def of(cls, label: Hashable, n_rows: int | None, outcomes: Sequence[Reading | str]) -> "Member":
        """From the reading of each subsample, or the reason why it has none."""
        readings = sorted(each for each in outcomes if not isinstance(each, str))
        for reason in (each for each in outcomes if isinstance(each, str)):
            return cls(label, np.nan, np.nan, np.nan, n_rows, None, (), reason)
        if len(readings) == 1:
            dimension, (low, high), kind, notes = readings[0]
            return cls(label, dimension, low, high, n_rows, kind, notes, None)
        table = np.array([(each.dimension, *each.interval) for each in readings])
        dimension, low, high = np.median(table, axis=0).tolist()
        low, high = min(low, readings[0].dimension), max(high, readings[-1].dimension)
        middle = readings[len(readings) // 2]
        return cls(label, dimension, low, high, n_rows, middle.kind, middle.notes, None)


@dataclass(frozen=True, repr=False, eq=False)
class Profile:
    """What `profile` returns. It prints as a table, and iterates over its members.

    ``result[label]`` gives one member, and `intdim.plot.profile` draws them all.

    Attributes
    ----------
    members : tuple of (label, dimension, lower, upper, n_rows, kind, notes, reason)
        In the order of the data sets. One that failed has NaN and its `reason`.
    labels : list
        The members' labels: pairs, such as (layer, group), if several data sets were each split.
    dimensions, lower, upper : ndarray
        Their dimensions, and the ends of `estimate`'s 90% intervals. Other methods have no
        interval, so their ends are the range over the subsamples, or the dimension itself.
    estimator : str
        The name of the method.
    levels : tuple of str
        What the labels stand for: ``"data set"``, or ``"group"``, ``"window"`` or ``"text"``, or
        the first and one of the others.
    notes : tuple of str
        How the rows were chosen, and what limits a comparison of the members.
    """

    members: tuple[Member, ...]
    estimator: str
    levels: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def labels(self) -> list[Any]:
        return [member.label for member in self]

    @property
    def dimensions(self) -> Floats:
        return np.array([member.dimension for member in self])

    @property
    def lower(self) -> Floats:
        return np.array([member.lower for member in self])

    @property
    def upper(self) -> Floats:
        return np.array([member.upper for member in self])

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Member]:
        return iter(self.members)

    def __getitem__(self, label: Hashable) -> Member:
        found = [member for member in self if member.label == label]
        if len(found) != 1:
            raise KeyError(f"{len(found)} members have the label {label!r}")
        return found[0]

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each member. A pair of labels becomes `label` and, say, `group`."""
        return [
            dict(zip(("label", *self.levels[1:]), self._labels_of(member), strict=True))
            | dict(zip(Member._fields[1:], member[1:], strict=True))
            | {"notes": " ".join(member.notes)}
            for member in self
        ]

    def to_frame(self) -> Any:
        """The same as a pandas data frame."""
        return import_extra("pandas", "files").DataFrame(self.to_records())

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([*lines, *self._footer()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for index, row in enumerate(self._cells())
            for tag in ["td" if index else "th"]
        )
        footer = "<br>".join(map(html.escape, self._footer()))
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table><p>{footer}</p>"

    def _labels_of(self, member: Member) -> tuple[Any, ...]:
        label: Any = member.label
        return tuple(label) if len(self.levels) > 1 else (label,)

    def _cells(self) -> list[tuple[str, ...]]:
        """The header and the rows, without the columns that no member fills."""

        def cells(member: Member) -> tuple[str, ...]:
            labels = [abridge([str(each)]) for each in self._labels_of(member)]
            n_rows = "" if member.n_rows is None else str(member.n_rows)
            if member.reason is not None:
                return *labels, n_rows, "-", "", "", f"failed: {abridge([member.reason])}"
            has_interval = bool(member.kind) or member.lower < member.upper
            interval = f"{rounded(member.lower)} to {rounded(member.upper)}" * has_interval
            note = " ".join(map(_gist, member.notes))
            return *labels, n_rows, rounded(member.dimension), interval, member.kind or "", note

        header, half = (
            (*self.levels, "rows", "dimension", "interval", "kind", "note"),
            _MOST_LINES // 2,
        )
        is_long = len(self) > _MOST_LINES
        rows = list(map(cells, self.members[:half] + self.members[-half:] if is_long else self))
        if is_long:
            rows.insert(half, ("...", *[""] * (len(header) - 1)))
        columns = (column for column in zip(header, *rows, strict=True) if any(column[1:]))
        return list(zip(*columns, strict=True))

    def _footer(self) -> list[str]:
        n_failed = sum(member.reason is not None for member in self)
        count = f"{len(self)} member{'s' * (len(self) > 1)}, by {self.estimator}."
        return [
            count + f" {n_failed} failed." * (n_failed > 0),
            *(f"note: {n}" for n in self.notes),
        ]


def _gist(note: str) -> str:
    """Its first clause. The member has all of it."""
    return abridge([note.partition(". ")[0].partition(": ")[0].rstrip(".")]) + "."
