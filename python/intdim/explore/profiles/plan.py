"""From each data set to the members of a profile, and the fits that each of those takes."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from intdim._context import Context
from intdim._data.arrays import wait_for_device
from intdim._data.tokens import Pooled, pooled
from intdim._search.search import open_input
from intdim._types import Indices, Mask
from intdim.explore.profiles.data_sets import as_array, count_axes
from intdim.explore.profiles.groups import Groups, common_size, split_off_column
from intdim.explore.rows import Rows

_POOLED_AS = {
    "tokens": "a row for each token",
    "text": "a row for each token",
    "first": "a row for each text's first token",
    "last": "a row for each text's last token",
    "mean": "a row for the mean of each text's tokens",
}


class Part(NamedTuple):
    """A data set, or one of its groups, windows or texts."""

    #: None for a whole data set.
    label: Hashable
    #: Each opens the data of one fit.
    fits: list[Callable[[], AbstractContextManager[Any]]]
    #: The rows of each fit, if they are known.
    n_rows: int | None
    #: Why it has no fits.
    reason: str | None = None


class _Texts(NamedTuple):
    total: int
    #: The text that each row comes from, ascending.
    of_row: Indices


class _Split(NamedTuple):
    rows: Rows
    labels: Sequence[Hashable]
    #: The rows of each part.
    members: Iterable[Indices]


@dataclass(kw_only=True)
class Plan:
    """The parameters of `profile` that choose rows. It notes in `context` what it did."""

    mask: Mask | None
    pool: str
    groups: Groups | str | None
    window: int | None
    step: int | None
    #: The size of all parts. If it is None, the first groups set it.
    n_rows: int | None
    n_subsamples: int
    key: str | None
    metric: str
    seed: int
    context: Context
    has_pooled: bool = False

    @property
    def level(self) -> str | None:
        """What the data sets are split into."""
        levels = {"group": self.groups, "window": self.window, "text": self.pool == "text" or None}
        return next((name for name, setting in levels.items() if setting is not None), None)

    def fit_size_to(self, data_sets: Iterable[Any]) -> None:
        """Choose one size for the groups of all these. Faults are left for `parts` to find."""
        sizes: list[int] = []
        for data in data_sets:
            with suppress(Exception):
                split = self._split(*self._open(data))
                sizes += [len(split.rows.distinct(each)) for each in split.members]
        self.n_rows = common_size(sizes) if sizes else None

    def parts(self, data: Any) -> tuple[int, Iterator[Part]]:
        """Their number, and each of them. A data set that cannot be split raises at once."""
        X, texts, groups = self._open(data)
        if self.level is None and self.n_rows is None:
            n_rows = X.shape[0] if count_axes(X) == 2 else None
            return 1, iter([Part(None, [partial(nullcontext, X)], n_rows)])

        rows, labels, members = self._split(X, texts, groups)
        if self.n_rows is not None or groups is not None:
            members = map(rows.distinct, members)
            if self.n_rows is None:
                members = list(members)
                self.n_rows = common_size([len(each) for each in members])
            self.context.warn(
                "Bias depends on the number of distinct rows, so all are compared at equal size: "
                f"{self.n_rows} rows. A larger one gives the median of {self.n_subsamples} "
                "subsamples, and an interval that holds them all."
            )
        both = enumerate(zip(labels, members, strict=True))
        return len(labels), (self._part(rows, *each, index) for index, each in both)

    def _open(self, data: Any) -> tuple[Any, _Texts | None, Groups | None]:
        if isinstance(data, Exception):
            raise data
        groups = self.groups
        if isinstance(groups, str):
            data, column = split_off_column(data, groups)
            groups = Groups.of(column)
        data = as_array(data)
        X, of_row = self._pooled(data) if count_axes(data) > 2 else Pooled(data)
        wait_for_device(X)
        texts = None if of_row is None else _Texts(len(data), of_row)
        return open_input(X, self.key), texts, groups

    def _split(self, X: Any, texts: _Texts | None, groups: Groups | None) -> _Split:
        rows = Rows(X, self.metric, self.context)
        everyone = np.arange(len(rows))
        if groups is not None:
            return _Split(rows, groups.labels, self._grouped(groups, len(rows), texts))
        if (window := self.window) is not None:
            starts = self._window_starts(window, len(rows))
            return _Split(rows, starts, (everyone[start : start + window] for start in starts))
        if self.pool != "text":
            return _Split(rows, [None], [everyone])
        if texts is None:
            raise ValueError(f'pool="text" needs texts x tokens x features, not {X.shape}')
        ends = np.searchsorted(texts.of_row, range(1, texts.total))
        return _Split(rows, range(texts.total), np.split(everyone, ends))

    def _pooled(self, states: Any) -> Pooled:
        result = pooled(states, self.mask, "tokens" if self.pool == "text" else self.pool)
        self.has_pooled = True
        if result.texts is None:
            self.context.warn("Arrays of more than two axes have each sample flattened to a row.")
            return result
        reading = f"Three axes are read as texts x tokens x features, with {_POOLED_AS[self.pool]}."
        if self.mask is None:
            reading += " There is no mask, so any padding counts too."
        elif n_empty := np.count_nonzero(~self.mask.any(axis=1)):
            reading += f" {n_empty} texts have no token: the mask must be 1 for those that count."
        self.context.warn(reading)
        return result

    def _grouped(self, groups: Groups, n_rows: int, texts: _Texts | None) -> list[Indices]:
        n_labelled = n_rows if texts is None else texts.total
        if len(groups.codes) != n_labelled:
            raise ValueError(
                f"groups has {len(groups.codes)} labels, but the data has {n_labelled} "
                f"{'rows' if texts is None else 'texts'}"
            )
        codes = groups.codes if texts is None else groups.codes[texts.of_row]
        order = np.argsort(codes, kind="stable")
        unlabelled, *members = np.split(
            order, np.searchsorted(codes[order], range(len(groups.labels)))
        )
        if len(unlabelled):
            self.context.warn(f"{len(unlabelled)} rows have no label, and were left out.")
        return members

    def _window_starts(self, window: int, n_rows: int) -> range:
        if window > n_rows:
            raise ValueError(f"window={window} is longer than the data's {n_rows} rows")
        starts = range(0, n_rows - window + 1, self.step or window)
        n_left = n_rows - starts[-1] - window
        self.context.warn(
            f"Each window has {window} rows, and is named after its first."
            + f" The last {n_left} rows fill none." * (n_left > 0)
        )
        return starts

    def _part(self, rows: Rows, label: Hashable, members: Indices, index: int) -> Part:
        size = self.n_rows
        if size is None or len(members) == size:
            return Part(label, [partial(rows.taking, members)], len(members))
        if len(members) < size:
            reason = f"it has {len(members)} distinct rows, but all need {size}: lower n_rows"
            return Part(label, [], len(members), reason)
        # Each data set gets the same draws, so layers differ by more than their luck.
        rng = np.random.default_rng([self.seed, index])
        draws = (
            np.sort(rng.choice(members, size, replace=False)) for _ in range(self.n_subsamples)
        )
        return Part(label, [partial(rows.taking, draw) for draw in draws], size)
