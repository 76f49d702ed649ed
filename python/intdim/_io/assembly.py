"""From what the formats gave to the rows and columns that count."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from intdim._io.columns import Choice, locate
from intdim._io.matrices import ArrayMatrix, Selection, join
from intdim._io.missing import without_missing
from intdim._io.options import Options
from intdim._io.stored import Shard, blaming
from intdim._io.tables import Table


def assemble(
    opened: Sequence[Shard | Table], options: Options, partition_keys: Collection[str] = ()
) -> list[Shard]:
    if tables := [each for each in opened if isinstance(each, Table)]:
        choice = Choice.of(tables, options, partition_keys)
    are_wrapped = not options.transpose and _are_batches_of_one(opened)
    shards = []
    for each in opened:
        with blaming(each.name):
            if isinstance(each, Table):
                shard = choice.apply(each)
                names = [choice.table.names[index] or "" for index in choice.used]
            else:
                shard = _select(_unwrapped(each) if are_wrapped else each, options)
                names = []
            shards.append(_transposed(shard, names) if options.transpose else shard)
    if len(shards) > 1 and all(shard.shape[1] == 1 for shard in shards):
        shards = [_a_row_for_each(shards)]
    return [without_missing(shard) for shard in shards] if options.drop_missing else shards


def _are_batches_of_one(opened: Sequence[Shard | Table]) -> bool:
    """A lone row is no data set. Among files, such rows must differ in length to show that."""
    shapes = [each.shape if isinstance(each, Shard) else (0, 0) for each in opened]
    if any(n_rows != 1 for n_rows, _ in shapes):
        return False
    return len(shapes) == 1 or len(set(shapes)) > 1


def _unwrapped(shard: Shard) -> Shard:
    matrix = shard.matrix
    return replace(shard, matrix=matrix.unwrapped()) if isinstance(matrix, ArrayMatrix) else shard


def _select(shard: Shard, options: Options) -> Shard:
    if options.columns is None and not options.exclude:
        return shard
    indices = locate([None] * shard.shape[1], options)
    matrix = Selection(shard.matrix, columns=np.array(indices))
    return replace(shard, matrix=matrix, features=[str(index + 1) for index in indices])


def _transposed(shard: Shard, names: list[str]) -> Shard:
    """The columns become the rows, and give them their names."""
    read_names = names.copy if any(names) else None
    return Shard(
        shard.name,
        shard.matrix.transposed(),
        shard.key,
        read_names,
        n_empty_rows=shard.n_empty_rows,
        left_out=shard.left_out,
        first_missing=shard.first_missing,
    )


def _a_row_for_each(vectors: Sequence[Shard]) -> Shard:
    """Files that each hold one vector. As one column, they could only read as one dimension."""
    first = vectors[0]
    for shard in vectors:
        if shard.shape != first.shape:
            raise ValueError(
                f"each file holds one vector, but {shard.name} has {shard.shape[0]} values and "
                f"{first.name} has {first.shape[0]}"
            )
    rows = ArrayMatrix.of(join(vectors).reshape(len(vectors), -1))
    names = [Path(shard.name).name for shard in vectors]
    name = f"{first.name} and the files after it"
    return Shard(name, rows, first.key, names.copy, is_of_vectors=True)
