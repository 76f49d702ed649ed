"""Many data sets in one call."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from intdim._auto.units import Standardize
from intdim._context import Context
from intdim._data.tokens import POOLS, as_mask
from intdim._docstrings import documented
from intdim._parameters import as_seed, changed_settings, integer, one_of, optional
from intdim._types import Seed
from intdim._workers import map_in_pool
from intdim.explore.profiles.data_sets import DataSets, count_axes, most_axes_of_one
from intdim.explore.profiles.groups import Groups
from intdim.explore.profiles.measure import Measure, Reading
from intdim.explore.profiles.plan import Plan
from intdim.explore.profiles.result import Member, Profile

#: Sizes that are this factor apart bias a comparison.
_UNEQUAL_SIZES = 1.5


@documented
def profile(
    X: Any,
    estimator: Any = None,
    mask: Any = None,
    pool: str | None = None,
    *,
    groups: Any = None,
    window: int | None = None,
    step: int | None = None,
    n_rows: int | None = None,
    n_subsamples: int = 5,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    clean: str = "auto",
    standardize: Standardize = "auto",
    device: Any = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Profile:
    """The dimension of each of many data sets: layers, checkpoints, groups, windows or texts.

    The members run in parallel. One that fails has its reason, and the rest go on. Suspicious data
    gets a note, not a warning. Each gets the answer that it would get alone, except that `estimate`
    samples only from 80,000 rows, and then 16,000 queries, so that chance moves no member much.

    Parameters
    ----------
    X : list, tuple, dict, generator or array of data sets; or one data set
        Each data set is anything that `estimate` takes, or an array of more axes: see `pool`. A
        dict's keys are the labels, and so are the first halves of pairs (label, data). An array
        counts the data sets along its first axis. It is one data set if it has two axes, or three
        and a `mask` or `pool`, or if ``pool="flatten"``, or if `groups` fits its first axis alone.
        One data set needs `groups`, `window`, `mask` or `pool`. A generator is read only a few
        items ahead.
    estimator : str, class, object, callable or None, default=None
        None means `estimate`. It may be one of ours, another with `fit` and `dimension_`, or a
        function that takes the rows and returns a number. Those from elsewhere get arrays in the
        place of tensors, and run on several threads too, unless ``n_jobs=1``.
    mask : array of shape (n_texts, n_tokens) or None, default=None
        1 for each token that counts and 0 for padding, as a tokenizer's ``attention_mask`` is.
    pool : {"tokens", "first", "last", "mean", "text", "flatten"} or None, default=None
        How a data set of three axes, texts x tokens x features, becomes rows. ``"tokens"`` and None
        take all tokens. ``"first"``, ``"last"`` and ``"mean"`` give a row for each text. ``"text"``
        makes each text's tokens a member. ``"flatten"`` gives a row for each sample, as suits grey
        images and maps of one axis. Data sets of four or more axes are always flattened.
    groups : array, str or None, default=None
        A label for each row, or for each text; or the name of a column of a data frame, or of an
        AnnData's `obs`. Each group is a member. Rows with no label are left out.
    window : int or None, default=None
        Each run of this many rows is a member.
    step : int or None, default=None
        The rows from one window to the next. None means `window`.
    n_rows : int or None, default=None
        Compare all members at this many distinct rows, since bias depends on that. Smaller ones
        fail. None takes them whole, except groups: they get the size of the smallest that has 50
        rows or more, in any data set, or in a generator's first.
    n_subsamples : int, default=5
        The subsamples of a member that is larger. It gets their median.
    random_state : int, Generator or None, default=0
        The seed of the subsamples, and of `estimate`.
    {parameters}

    Examples
    --------
    >>> from intdim import datasets
    >>> layers = [datasets.make("sphere", dimension=d, n_features=30).X for d in (7, 4)]
    >>> profile({"first": layers[0], "last": layers[1]})
    data set  rows  dimension  interval  kind
    first     2500  7          7 to 7    manifold
    last      2500  4          4 to 4    manifold
    2 members, by estimate.
    """
    optional(one_of(*POOLS, "text"))("pool", pool)
    for name, value in {"window": window, "step": step, "n_rows": n_rows}.items():
        optional(integer(1))(name, value)
    integer(1, 10_000)("n_subsamples", n_subsamples)
    n_splits = (groups is not None) + (window is not None) + (pool == "text")
    if n_splits > 1:
        raise ValueError('groups, window and pool="text" each split the rows: pass only one')
    if step is not None and window is None:
        raise ValueError("step needs window")
    settings = {
        "key": key,
        "metric": metric,
        "period": period,
        "theiler": theiler,
        "clean": clean,
        "standardize": standardize,
        "device": device,
    }
    # Methods from elsewhere get the rows that the key chooses.
    passed_on = changed_settings(profile, settings | {"key": None})
    seed = as_seed(random_state)
    measure = Measure.of(estimator, passed_on, seed)
    has_tokens = mask is not None or pool is not None
    groups = groups if groups is None or isinstance(groups, str) else Groups.of(groups)
    n_labels = len(groups.codes) if isinstance(groups, Groups) else None
    most_axes = most_axes_of_one(X, pool, mask is not None, n_labels)
    data_sets = DataSets.of(X, most_axes=most_axes, is_divided=n_splits > 0 or has_tokens)

    with Context(n_jobs or measure.setting("n_jobs", None), "Profile") as context:
        if count_axes(X) > max(most_axes, 3) and mask is None:
            context.warn(f"X is read as a stack of {len(X)} data sets. If it is one, pass [X].")
        plan = Plan(
            mask=None if mask is None else as_mask(mask),
            pool=pool or "tokens",
            groups=groups,
            window=window,
            step=step,
            n_rows=n_rows,
            n_subsamples=n_subsamples,
            key=key or measure.setting("key", None),
            metric=measure.setting("metric", metric),
            seed=seed,
            context=context,
        )
        if groups is not None and n_rows is None and data_sets.is_held and data_sets.count != 1:
            plan.fit_size_to(data for _, data in data_sets.items())
        members = _Run(data_sets, plan, measure, context).members()
        if has_tokens and not plan.has_pooled:
            raise ValueError(
                "mask and pool need a data set of texts x tokens x features. Pad texts of unequal "
                "length to one array, and pass its mask"
            )
        notes = (*context.take_warnings(), *_note_on_sizes(members), *_note_on_kinds(members))
    levels = ("data set",) * (not data_sets.is_single or plan.level is None)
    return Profile(members, measure.name, levels + tuple(filter(None, [plan.level])), notes)


class _Fit(NamedTuple):
    open: Callable[[], AbstractContextManager[Any]]
    #: The fraction of its data set's work that it is.
    weight: float


class _Entry(NamedTuple):
    """A member whose fits are under way."""

    label: Hashable
    n_rows: int | None
    n_fits: int
    reason: str | None


@dataclass
class _Run:
    data_sets: DataSets
    plan: Plan
    measure: Measure
    context: Context
    entries: list[_Entry] = field(default_factory=list)
    #: For each data set that could not be made into rows.
    errors: list[Exception] = field(default_factory=list)
    done: float = 0.0

    def members(self) -> tuple[Member, ...]:
        outcomes = map_in_pool(self._attempt, self._fits(), self.context, self._advance)
        if not self.entries:
            raise ValueError("X holds no data set")
        if len(self.errors) == len(self.entries):
            # Such as a mask that fits none. That is a fault of the call, not of its members.
            raise self.errors[0]
        readings = (reading for reading, _ in outcomes)
        return tuple(
            Member.of(label, n_rows, [reason] if reason else list(islice(readings, n_fits)))
            for label, n_rows, n_fits, reason in self.entries
        )

    def _fits(self) -> Iterator[_Fit]:
        for name, data in self.data_sets.items():
            try:
                n_parts, parts = self.plan.parts(data)
            except Exception as error:
                self.entries.append(_Entry(self._label(name, None), None, 0, _reason(error)))
                # Only the first is ever raised, and a traceback holds on to the data.
                self.errors.append(self.errors[0] if self.errors else error)
                continue
            for label, fits, n_rows, reason in parts:
                self.entries.append(_Entry(self._label(name, label), n_rows, len(fits), reason))
                yield from (_Fit(each, 1 / n_parts / len(fits)) for each in fits)

    def _label(self, name: Hashable, part: Hashable) -> Hashable:
        if self.plan.level is None:
            return name
        return part if self.data_sets.is_single else (name, part)

    def _attempt(self, fit: _Fit, context: Context) -> tuple[Reading | str, float]:
        try:
            with fit.open() as X:
                return self.measure.read(X, context), fit.weight
        except Exception as error:
            return _reason(error), fit.weight

    def _advance(self, outcome: tuple[Reading | str, float]) -> None:
        self.done += outcome[1]
        self.context.report(self.done, self.data_sets.count)


def _reason(error: Exception) -> str:
    text = " ".join(str(error).split())
    is_ours = isinstance(error, ValueError | TypeError | MemoryError | OSError)
    return text if text and is_ours else f"{type(error).__name__}: {text}"


def _note_on_sizes(members: tuple[Member, ...]) -> Iterator[str]:
    sizes = [member.n_rows for member in members if member.n_rows and member.reason is None]
    if sizes and max(sizes) > _UNEQUAL_SIZES * min(sizes):
        yield (
            f"The members have {min(sizes)} to {max(sizes)} rows, and bias depends on that. "
            "n_rows compares them at equal size."
        )


def _note_on_kinds(members: tuple[Member, ...]) -> Iterator[str]:
    kinds = [member.kind for member in members if member.kind]
    if 0 < (count := kinds.count("effective")) < len(kinds):
        yield (
            f"{count} of {len(kinds)} members have an effective dimension, which is read at the "
            'smallest scale. A step to another kind may be no change in the data: "MLE" reads all '
            "at that scale."
        )
