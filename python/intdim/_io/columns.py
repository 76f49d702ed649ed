"""Which columns of a table to use."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from intdim._data.labels import IDENTIFIER, LABEL, ROW_NUMBERS, role_by_name
from intdim._io.options import Options, spelled
from intdim._io.stored import Shard, blaming
from intdim._io.tables import EMPTY, INDEX, STRUCT, TEXT, Column, Table
from intdim._parameters import integer
from intdim._text import abridge

#: The reason for a column that is left out because the folders are named after it.
PARTITION_KEY = "partition key"


@dataclass(frozen=True)
class Choice:
    """The columns to read. It is made from the longest table, and holds for all the others."""

    table: Table
    options: Options
    used: list[int]
    left_out: dict[int, str]
    #: The column that names the rows.
    naming: int | None

    @classmethod
    def of(
        cls, tables: Sequence[Table], options: Options, partition_keys: Collection[str]
    ) -> "Choice":
        """The columns that were asked for, or else all that are features."""
        table = max(tables, key=lambda table: table.n_rows)
        with blaming(table.name):
            columns = _judge(table, tables, partition_keys)
            used, naming = locate(table.names, options), _find_names(table.names, columns)
            if options.columns is not None:
                return cls(table, options, used, {}, naming)
            left_out = {index: role for index in used if (role := columns[index].role)}
            used = [index for index in used if index not in left_out] or [_last_resort(left_out)]
            left_out.pop(used[0], None)
            vectors = [table.names[index] for index in used if columns[index].is_vector]
            if vectors and len(used) > 1:
                raise ValueError(
                    f"column {vectors[0]!r} holds vectors, and other columns hold numbers too: "
                    f"choose with {spelled('columns')}"
                )
        return cls(table, options, used, left_out, naming)

    def apply(self, table: Table) -> Shard:
        labels, theirs = _labels(self.table.names), _labels(table.names)
        shard = table.select(self._used_in(table))
        if shard.read_names is None and self.naming is not None and labels[self.naming] in theirs:
            naming = theirs.index(labels[self.naming])
            shard = replace(shard, read_names=partial(table.cells, naming))
        left_out = {labels[index]: role for index, role in self.left_out.items()} | shard.left_out
        return replace(shard, features=[labels[index] for index in self.used], left_out=left_out)

    def _used_in(self, table: Table) -> list[int]:
        """Where a file has the columns. They may come in another order, and beside other labels."""
        if table is self.table:
            return self.used
        ours = _labels(self.table.names)
        position = {label: index for index, label in enumerate(_labels(table.names))}
        odd = [ours[index] for index in self.used if ours[index] not in position]
        if (extra := position.keys() - {*ours, *self.options.exclude}) and not self.options.columns:
            columns = table.columns()
            odd += sorted(label for label in extra if columns[position[label]].role is None)
        if odd:
            raise ValueError(
                f"its columns differ from those of {self.table.name}: only one has {abridge(odd)}"
            )
        return [position[ours[index]] for index in self.used]


def _judge(table: Table, tables: Sequence[Table], partition_keys: Collection[str]) -> list[Column]:
    labels = _labels(table.names)
    columns = [
        Column(PARTITION_KEY) if name in partition_keys else column
        for name, column in zip(table.names, table.columns(), strict=True)
    ]
    for other in tables:
        # A column is empty only if it is so in every file.
        if other is not table and Column(EMPTY) in columns:
            theirs = dict(zip(_labels(other.names), other.columns(), strict=True))
            columns = [
                theirs.get(label, column) if column.role == EMPTY else column
                for label, column in zip(labels, columns, strict=True)
            ]
    return columns


def _last_resort(left_out: dict[int, str]) -> int:
    """Whatever a lone column of numbers is called, it is what the user came for."""
    if STRUCT in left_out.values():
        raise ValueError("no column holds numbers but labels: save the features as lists or floats")
    for role in (LABEL, IDENTIFIER, ROW_NUMBERS):
        if indices := [index for index, each in left_out.items() if each == role]:
            return indices[-1]
    raise ValueError(
        f"no column holds numbers. If the cells are not split right, pass {spelled('delimiter')}"
    )


def _labels(names: Sequence[str | None]) -> list[str]:
    """Each column's name, or its number from 1 if that does not tell it from the others."""
    counts = Counter(names)
    return [name if name and counts[name] == 1 else str(at + 1) for at, name in enumerate(names)]


def _find_names(names: Sequence[str | None], columns: Sequence[Column]) -> int | None:
    """The column that best names the rows."""
    preferences = {}
    for index, (name, (role, _, can_name)) in enumerate(zip(names, columns, strict=True)):
        is_called_so = name is not None and role_by_name(name) in (IDENTIFIER, ROW_NUMBERS)
        if role == INDEX or (role == TEXT and is_called_so) or (can_name and role != LABEL):
            preferences[index] = role == INDEX, can_name, role != ROW_NUMBERS, is_called_so
    return max(preferences, key=preferences.__getitem__, default=None)


def locate(names: Sequence[str | None], options: Options) -> list[int]:
    """The indices of the columns that the options ask for."""
    wanted = range(len(names)) if options.columns is None else _indices(names, options.columns)
    unwanted = set(_indices(names, options.exclude))
    if indices := [index for index in dict.fromkeys(wanted) if index not in unwanted]:
        return indices
    raise ValueError("no column is left to read")


def _indices(names: Sequence[str | None], keys: Sequence[str | int]) -> list[int]:
    return [index for key in keys for index in _indices_of(names, key)]


def _indices_of(names: Sequence[str | None], key: str | int) -> list[int]:
    """Text is a name, a number or a range. "name:" or "position:" before it says which."""
    if not isinstance(key, str):
        integer(0, len(names) - 1)("a column's position", key)
        return [key]
    kind, _, text = key.partition(":")
    if kind not in ("name", "position") or key in names:
        kind, text = "", key
    numbers = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    first, last = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, -1)
    by_position = list(range(first - 1, last)) if 1 <= first <= last <= len(names) else []
    by_name = [index for index, name in enumerate(names) if name == text]
    in_range = [
        index
        for index, name in enumerate(names)
        if name and name.isdecimal() and first <= int(name) <= last
    ]
    is_misplaced = any(names[index] != str(index + 1) for index in in_range)
    if not kind and by_position and (by_name != by_position if by_name else is_misplaced):
        raise ValueError(
            f"{key!r} gives other columns by name than by position: write name:{key} or "
            f"position:{key}"
        )
    by_name = by_name or (in_range if len(in_range) == last - first + 1 else [])
    if indices := {"name": by_name, "position": by_position}.get(kind, by_name or by_position):
        return indices
    known = f": {abridge([name for name in names if name])}" if any(names) else ""
    raise ValueError(f"there is no column {text!r}. The file has {len(names)}{known}")
