"""From each data set to the members of a profile, and the fits that each of those takes."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from intdim._context import Context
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


@dataclass
class Plan:
    """The parameters of `profile` that choose rows. It notes in `context` what it did."""

    mask: Mask | None
    pool: str
    groups: Groups | str | None
    window: int | None
    step: int | None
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

    def parts(self, data: Any) -> tuple[int, Iterator[Part]]:
        """Their number, and each of them. A data set that cannot be split raises at once."""
        if isinstance(data, Exception):
            raise data
        groups = self.groups
        if isinstance(groups, str):
            data, column = split_off_column(data, groups)
            groups = Groups.of(column)
        data = as_array(data)
        X, texts = self._pooled(data) if count_axes(data) > 2 else Pooled(data)
        X = open_input(X, self.key)
        if self.level is None and self.n_rows is None:
            n_rows = X.shape[0] if count_axes(X) == 2 else None
            return 1, iter([Part(None, [partial(nullcontext, X)], n_rows)])

        rows, size = Rows(X, self.metric, self.context), self.n_rows
        labels: Any
        members: Any
        if groups is not None:
            n_labelled = len(rows) if texts is None else len(data)
            labels, members = groups.labels, self._grouped(groups, n_labelled, texts)
            size = size or common_size(np.array([len(each) for each in members]))
        elif self.window is not None:
            labels = self._window_starts(len(rows))
            members = (np.arange(start, start + self.window) for start in labels)
        elif self.pool == "text":
            if texts is None:
                raise ValueError(f'pool="text" needs texts x tokens x features, not {X.shape}')
            labels = range(len(data))
            members = np.split(np.arange(len(rows)), np.searchsorted(texts, labels[1:]))
        else:
            labels, members = [None], [np.arange(len(rows))]
        if size is not None:
            self.context.warn(
                f"Bias depends on the number of rows, so all are compared at equal size: {size} "
                f"rows. A larger one gives the median of {self.n_subsamples} subsamples, and an "
                "interval that holds them all."
            )
        both = enumerate(zip(labels, members, strict=True))
        return len(labels), (self._part(rows, *each, size, index) for index, each in both)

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

    def _grouped(self, groups: Groups, n_labelled: int, texts: Indices | None) -> list[Indices]:
        if len(groups.codes) != n_labelled:
            raise ValueError(
                f"groups has {len(groups.codes)} labels, but the data has {n_labelled} "
                f"{'rows' if texts is None else 'texts'}"
            )
        codes = groups.codes if texts is None else groups.codes[texts]
        order = np.argsort(codes, kind="stable")
        unlabelled, *members = np.split(
            order, np.searchsorted(codes[order], range(len(groups.labels)))
        )
        if len(unlabelled):
            self.context.warn(f"{len(unlabelled)} rows have no label, and were left out.")
        return members

    def _window_starts(self, n_rows: int) -> range:
        assert self.window is not None
        if self.window > n_rows:
            raise ValueError(f"window={self.window} is longer than the data's {n_rows} rows")
        starts = range(0, n_rows - self.window + 1, self.step or self.window)
        n_left = n_rows - starts[-1] - self.window
        self.context.warn(
            f"Each window has {self.window} rows, and is named after its first."
            + f" The last {n_left} rows fill none." * (n_left > 0)
        )
        return starts

    def _part(
        self, rows: Rows, label: Hashable, members: Indices, size: int | None, index: int
    ) -> Part:
        if size is None or len(members) == size:
            return Part(label, [partial(rows.taking, members)], len(members))
        if len(members) < size:
            reason = f"it has {len(members)} rows, and all are compared at {size}: lower n_rows"
            return Part(label, [], len(members), reason)
        # Each data set gets the same draws, so layers differ by more than their luck.
        rng = np.random.default_rng([self.seed, index])
        draws = (
            np.sort(rng.choice(members, size, replace=False)) for _ in range(self.n_subsamples)
        )
        return Part(label, [partial(rows.taking, draw) for draw in draws], size)
