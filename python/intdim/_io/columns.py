"""Which columns of a table to use."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from intdim._data.labels import IDENTIFIER, LABEL, ROW_NUMBERS, role_by_name
from intdim._io.options import Options, spelled
from intdim._io.stored import Shard
from intdim._io.tables import INDEX, TEXT, Column, Table
from intdim._text import abridge

#: The reason for a column that is left out because the folders are named after it.
PARTITION_KEY = "partition key"


@dataclass(frozen=True)
class Choice:
    """The columns to read. It is made from one table, and holds for all files of a data set."""

    table: Table
    used: list[int]
    left_out: dict[int, str]
    #: The column that names the rows.
    naming: int | None

    @classmethod
    def of(cls, table: Table, options: Options, partition_keys: Sequence[str]) -> "Choice":
        """The columns that were asked for, or else all that are features."""
        columns = [
            Column(PARTITION_KEY) if name in partition_keys else column
            for name, column in zip(table.names, table.columns(), strict=True)
        ]
        used, naming = locate(table.names, options), _find_names(table.names, columns)
        if options.columns is not None:
            return cls(table, used, {}, naming)
        left_out = {index: role for index in used if (role := columns[index].role)}
        if not (used := [index for index in used if index not in left_out]):
            # Whatever a lone column of numbers is called, it is what the user came for.
            named = (LABEL, IDENTIFIER, ROW_NUMBERS)
            if not (used := [index for index, role in left_out.items() if role in named][-1:]):
                raise ValueError(
                    "no column holds numbers. If the cells are not split right, pass "
                    + spelled("delimiter")
                )
            del left_out[used[0]]
        vectors = [table.names[index] for index in used if columns[index].is_vector]
        if vectors and len(used) > 1:
            raise ValueError(
                f"column {vectors[0]!r} holds vectors, and other columns hold numbers too: choose "
                f"with {spelled('columns')}"
            )
        return cls(table, used, left_out, naming)

    def apply(self, table: Table) -> Shard:
        labels, index_in = _labels(self.table.names), self._match(table)
        shard = table.select([index_in[index] for index in self.used])
        if shard.read_names is None and self.naming in index_in:
            shard = replace(shard, read_names=partial(table.cells, index_in[self.naming]))
        left_out = {labels[index]: role for index, role in self.left_out.items()}
        return replace(shard, features=[labels[index] for index in self.used], left_out=left_out)

    def _match(self, table: Table) -> dict[int, int]:
        """Where another file has each of the columns. They may come in another order."""
        ours, theirs = _labels(self.table.names), _labels(table.names)
        position = {label: index for index, label in enumerate(theirs)}
        lacking = [ours[index] for index in self.used if ours[index] not in position]
        if odd := lacking or sorted(set(theirs) - set(ours)):
            raise ValueError(
                f"its columns differ from those of {self.table.name}: only one has {abridge(odd)}"
            )
        return {index: position[label] for index, label in enumerate(ours) if label in position}


def _labels(names: Sequence[str | None]) -> list[str]:
    """Each column's name, or its number from 1 if that does not tell it from the others."""
    counts = Counter(names)
    return [name if name and counts[name] == 1 else str(at + 1) for at, name in enumerate(names)]


def _find_names(names: Sequence[str | None], columns: Sequence[Column]) -> int | None:
    """The column that best names the rows."""

    def rank(index: int) -> int:
        name, (role, _, is_unique_text) = names[index], columns[index]
        is_called_so = name is not None and role_by_name(name) in (IDENTIFIER, ROW_NUMBERS)
        kinds = [
            role == INDEX or (is_called_so and is_unique_text),
            role == IDENTIFIER,
            is_unique_text,
            role == ROW_NUMBERS or (is_called_so and role == TEXT),
            True,
        ]
        return kinds.index(True)

    best = min((at for at, column in enumerate(columns) if column.role), key=rank, default=None)
    return None if best is None or rank(best) == 4 else best


def locate(names: Sequence[str | None], options: Options) -> list[int]:
    """The indices of the columns that the options ask for."""
    wanted = range(len(names)) if options.columns is None else _indices(names, options.columns)
    unwanted = set(_indices(names, options.exclude))
    if indices := [index for index in dict.fromkeys(wanted) if index not in unwanted]:
        return indices
    raise ValueError("no column is left to read")


def _indices(names: Sequence[str | None], keys: Sequence[str | int]) -> list[int]:
    texts = (key if isinstance(key, str) else f"position:{key + 1}" for key in keys)
    return [index for text in texts for index in _indices_of(names, text)]


def _indices_of(names: Sequence[str | None], key: str) -> list[int]:
    """A key is a name, a number or a range. "name:" or "position:" before it says which."""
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
    raise ValueError(f"there is no column {key!r}. The file has {len(names)}{known}")
