"""What the command line reads, and its account of that."""

from argparse import Namespace
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from intdim._io.files import read_files
from intdim._io.matrices import Storage
from intdim._io.options import Options
from intdim._io.stored import StoredRows, describe_left_out
from intdim._text import abridge
from intdim.datasets import delay_embed

_DOMINANT_FRACTION = 0.99
_ROWS_FOR_VARIANCE = 2000


@dataclass(frozen=True)
class Input:
    stored: StoredRows
    #: The same rows, unless they were embedded.
    X: Any
    theiler: int

    @classmethod
    def of(cls, flags: Namespace, stored: StoredRows | None = None) -> "Input":
        """From the files that the flags name, unless the rows are given."""
        if flags.delay is not None and flags.embed is None:
            raise ValueError("--delay needs --embed")
        stored = read(flags) if stored is None else stored
        if flags.embed or flags.theiler:
            _refuse_gaps(stored)
        if flags.embed is None:
            return cls(stored, stored, theiler_of(flags))
        if stored.shards[0].is_of_vectors:
            raise ValueError("each file holds one series, and --embed takes one: join them first")
        series, delay = np.asarray(stored), 1 if flags.delay is None else flags.delay
        if flags.columns is None and not flags.transpose:
            _refuse_times(series, stored)
        return cls(stored, delay_embed(series, flags.embed, delay), theiler_of(flags))

    def account(self, *, are_features: bool) -> dict[str, Any]:
        """What was read, as JSON has it."""
        stored = self.stored
        return {
            "shape": self.X.shape,
            "n_files": stored.n_files,
            "splits": stored.splits,
            "array": stored.key,
            "columns": stored.feature_names,
            "left_out": stored.left_out,
            "n_empty_rows": stored.n_empty_rows,
            "n_dropped_rows": stored.n_dropped_rows,
            "dominant_column": _dominant_column(stored) if are_features else None,
            "theiler": self.theiler,
        }


def theiler_of(flags: Namespace) -> int:
    """Rows that overlap in time are near whatever the dynamics."""
    span = ((flags.embed or 1) - 1) * (flags.delay or 1)
    return int(span if flags.theiler is None else flags.theiler)


def options_of(flags: Namespace) -> Options:
    given = vars(flags) | {"n_jobs": flags.jobs}
    return Options(**{field.name: given[field.name] for field in fields(Options)})


def read(flags: Namespace) -> StoredRows:
    return read_files(flags.files, options_of(flags))


def describe(account: dict[str, Any]) -> str:
    (n_rows, width), dominant = account["shape"], account["dominant_column"]
    lines = {
        "Data": f"{n_rows} x {width} (rows x features)",
        "Files": account["n_files"] > 1 and account["n_files"],
        "Splits joined": abridge(account["splits"]),
        "Array": abridge([account["array"] or ""]),
        "Columns": abridge(account["columns"]),
        "Left out": describe_left_out(account["left_out"]),
        "Empty rows skipped": account["n_empty_rows"],
        "Rows dropped for missing cells": account["n_dropped_rows"],
        "Warning": dominant
        and f"column {abridge([dominant])} holds over {_DOMINANT_FRACTION:.0%} of the variance, "
        "and can hide the others. --exclude leaves it out",
        "Theiler window": account["theiler"],
        "Hint": "if the one column is a time series, pass --embed" * (width == 1),
    }
    return "\n".join(f"{label}: {value}" for label, value in lines.items() if value)


def _dominant_column(stored: StoredRows) -> str | None:
    """The column that holds nearly all the variance, and so makes any data look like a line."""
    shard = stored.shards[0]
    if shard.n_nonzero is not None or shard.shape[1] < 2:
        return None
    if shard.storage is Storage.ENCODED:
        sample = next(shard.blocks(_ROWS_FOR_VARIANCE)).astype(float)
    else:
        step = 1 + shard.shape[0] // _ROWS_FOR_VARIANCE
        sample = shard.take(np.arange(0, shard.shape[0], step)).astype(float)
    variances = (sample / (np.abs(sample).max() or 1)).var(axis=0)
    index = int(variances.argmax())
    return (
        _label(stored, index) if variances[index] > _DOMINANT_FRACTION * variances.sum() else None
    )


def _refuse_gaps(stored: StoredRows) -> None:
    """Rows may be lacking before a series and after it, but not within."""
    for shard in stored.shards:
        rows_above = shard.gaps - np.arange(len(shard.gaps))
        is_within = (rows_above > 0) | (shard is not stored.shards[0])
        is_within &= (rows_above < shard.shape[0]) | (shard is not stored.shards[-1])
        for row in shard.gaps[is_within][:1]:
            place = f"row {row + 1}" if shard.lines is None else f"line {shard.lines[row]}"
            raise ValueError(
                f"{shard.name}: {place} is empty or lacks a value, and skipping it would splice "
                "the series: fill the gap, or remove it"
            )


def _refuse_times(series: Any, stored: StoredRows) -> None:
    """A clock beside a series would be embedded with it, and make any series a line."""
    if series.shape[1] > 1 and (is_clock := (series[1:] > series[:-1]).all(axis=0)).any():
        raise ValueError(
            f"column {_label(stored, int(is_clock.argmax()))!r} only ever rises, as times do: "
            "leave it out with --exclude, or name the series with --columns"
        )


def _label(stored: StoredRows, index: int) -> str:
    names = stored.feature_names
    return names[index] if len(names) == stored.shape[1] else str(index + 1)
