"""Columns of numbers that measure nothing: labels, identifiers and row numbers."""

import re
from typing import Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import frame_columns
from intdim._text import abridge
from intdim._types import Floats

LABEL, CATEGORY, IDENTIFIER, ROW_NUMBERS = "labels", "categories", "identifiers", "row numbers"

_MOST_JUDGED_ROWS, _FEWEST_JUDGED_ROWS, _JUDGED_VALUES = 10_000, 100, 1 << 22
_LABELS = re.compile(r"labels?|targets?|class(es)?", re.IGNORECASE)
#: Names that count only above whole numbers. An index may repeat, as it does in joined frames.
_ROLE_OF_INTEGERS = {
    ROW_NUMBERS: re.compile(
        r"|index|idx|level_\d|unnamed: 0(\.\d)?|__index_level_\d+__", re.IGNORECASE
    ),
    IDENTIFIER: re.compile(r"(?i:(.*[_ .-])?(u?u)?id|id[_ .].+)|.*[a-z]I[dD]"),
    LABEL: re.compile(
        r".*[_ .](label|target|class)|cluster|category|group|batch|fold|species|outcome|leiden"
        r"|louvain",
        re.IGNORECASE,
    ),
}
_ROWS = re.compile(r"row|#", re.IGNORECASE)


def count_judged_rows(n_columns: int) -> int:
    """So many first rows decide what a column is, however long the table is."""
    return min(_MOST_JUDGED_ROWS, _FEWEST_JUDGED_ROWS + _JUDGED_VALUES // max(n_columns, 1))


def role_of(name: str | None, values: Floats) -> str | None:
    """What a column holds, if that is no feature. `values` are those of its judged rows."""
    if name is not None and _LABELS.fullmatch(name):
        return LABEL
    if len(values) < 3:
        return None
    role = None if name is None else role_by_name(name)
    may_number_rows = values[1] == values[0] + 1 or _ROWS.fullmatch(name or "")
    if not (role or may_number_rows):
        return None
    present = values[np.isfinite(values)]
    if len(present) < 3 or (present != np.round(present)).any():
        return None
    is_named = _ROWS.fullmatch(name or "") and len(np.unique(present)) == len(present)
    return role or (ROW_NUMBERS if is_named or (np.diff(present) == 1).all() else None)


def role_by_name(name: str) -> str | None:
    """What a column of this name holds, unless it holds fractions."""
    return next((role for role, names in _ROLE_OF_INTEGERS.items() if names.fullmatch(name)), None)


def is_category(column: Any) -> bool:
    return str(getattr(column, "dtype", "")) == "category"


def warn_of_labels(frame: Any, table: Any, context: Context) -> None:
    """A frame is used as it is given, so its columns that are no features are only named."""
    head = table[: count_judged_rows(table.shape[1])]
    roles = {
        name: CATEGORY if is_category(column) else role_of(str(name), values)
        for (name, column), values in zip(frame_columns(frame), head.T, strict=True)
    }
    if len(roles) > 1 and (named := [f"{name!r} ({role})" for name, role in roles.items() if role]):
        context.warn(
            f"These columns were used as features, but seem to be none: {abridge(named)}. They "
            "can change the dimension: drop them, or pass X.to_numpy() if they are features."
        )
