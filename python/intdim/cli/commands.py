"""What each command computes and prints."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import intdim
from intdim._data.arrays import is_sparse
from intdim._io.stored import StoredRows, numbered_blocks
from intdim._parameters import one_of
from intdim._text import abridge, csv_text
from intdim.cli import files, saving
from intdim.cli.arguments import STANDARDIZE
from intdim.cli.columns import Data

_DOMINANT_FRACTION = 0.99
_ROWS_FOR_VARIANCE = 2000
_FOR_EACH_ROW = ("status", "representative", "query_rows")


@dataclass(frozen=True)
class Outcome:
    """A command's result in each of its forms."""

    report: str
    fields: dict[str, Any]
    draw: Callable[[Any], object]
    write_csv: Callable[[Path], object] | None = None


def run(options: Namespace) -> None:
    output = getattr(options, "output", None)
    for target in filter(None, [options.plot, output]):
        saving.check_target(target, getattr(options, "file", None))
    if output and options.plot and output.resolve() == options.plot.resolve():
        raise ValueError(f"--output and --plot both name {output}")
    figure = options.plot and saving.new_figure(options.plot)
    outcome = _benchmark(options) if options.command == "benchmark" else _on_file(options)
    if output and outcome.write_csv:
        saving.save(output, outcome.write_csv)
    if figure:
        outcome.draw(figure.add_subplot())
        saving.save(options.plot, figure.savefig)
    if options.json:
        print(json.dumps(outcome.fields, default=lambda value: value.tolist(), allow_nan=False))
    else:
        print(outcome.report)


def _on_file(options: Namespace) -> Outcome:
    """Run a command on the file's data, and add what was read to its result."""
    if options.delay is not None and options.embed is None:
        raise ValueError("--delay needs --embed")
    data = files.read(options)
    X, theiler = data.X.T if options.transpose else data.X, options.theiler
    if options.embed is not None:
        delay = 1 if options.delay is None else options.delay
        X = X.toarray() if is_sparse(X) else X
        if options.columns is None and not options.transpose:
            _refuse_times(X, data)
        X = intdim.datasets.delay_embed(X, options.embed, delay)
        # Rows that overlap in time are near whatever the dynamics.
        theiler = (options.embed - 1) * delay if theiler is None else theiler
    search = {
        "metric": options.metric,
        "period": options.period,
        "theiler": theiler or 0,
        "clean": options.clean,
        "n_jobs": options.jobs,
    }
    if options.command != "compare":
        search["standardize"] = STANDARDIZE[options.standardize]
    outcome = _COMMANDS[options.command](replace(data, X=X), search, options)
    are_features = not options.transpose and options.metric not in ("precomputed", "hamming")
    dominant = _dominant_column(data) if are_features else None
    read = {
        "shape": X.shape,
        "n_files": _count_files(data),
        "array": data.array,
        "columns": data.columns,
        "left_out": data.left_out,
        "n_empty_rows": len(data.empty_rows),
        "dominant_column": dominant,
        "theiler": search["theiler"],
    }
    report = f"{_describe(data, X.shape, search['theiler'], dominant)}\n\n{outcome.report}"
    return replace(outcome, report=report, fields=outcome.fields | {"input": read})


def _dominant_column(data: Data) -> str | None:
    """The column that holds nearly all the variance, and so makes any data look like a line."""
    X = data.X
    if isinstance(X, StoredRows):
        _, X = next(numbered_blocks(X.shards[0], _ROWS_FOR_VARIANCE))
    if not isinstance(X, np.ndarray) or X.ndim != 2 or X.shape[1] < 2:
        return None
    sample = X[:: len(X) // _ROWS_FOR_VARIANCE + 1].astype(float)
    variances = (sample / (np.abs(sample).max() or 1)).var(axis=0)
    index = int(variances.argmax())
    if variances[index] <= _DOMINANT_FRACTION * variances.sum():
        return None
    return _label(data, index)


def _refuse_times(X: Any, data: Data) -> None:
    """A clock beside a series would be embedded with it, and make any series a line."""
    if X.ndim == 2 and X.shape[1] > 1 and (is_clock := (X[1:] > X[:-1]).all(axis=0)).any():
        raise ValueError(
            f"column {_label(data, int(is_clock.argmax()))!r} only ever rises, as times do: leave "
            "it out with --exclude, or name the series with --columns"
        )


def _label(data: Data, index: int) -> str:
    return data.columns[index] if len(data.columns) == data.X.shape[1] else str(index + 1)


def _count_files(data: Data) -> int:
    return len(data.X.shards) if isinstance(data.X, StoredRows) else 1


def _describe(data: Data, shape: tuple[int, ...], theiler: int, dominant: str | None) -> str:
    lines = {
        "Data": " x ".join(map(str, shape)) + (" (rows x features)" if len(shape) == 2 else ""),
        "Files": _count_files(data) > 1 and _count_files(data),
        "Array": abridge([data.array or ""]),
        "Columns": abridge(data.columns),
        "Left out": abridge([f"{name} ({why})" for name, why in data.left_out.items()]),
        "Empty rows skipped": len(data.empty_rows),
        "Warning": dominant
        and f"column {abridge([dominant])} holds over {_DOMINANT_FRACTION:.0%} of the variance, "
        "and can hide the others. --exclude leaves it out",
        "Theiler window": theiler,
        "Hint": "if the one column is a time series, pass --embed" * (shape[1:] == (1,)),
    }
    return "\n".join(f"{label}: {value}" for label, value in lines.items() if value)


def _given(**settings: Any) -> dict[str, Any]:
    """Only the flags that were passed, so that each default stands once, in the library."""
    return {name: value for name, value in settings.items() if value is not None}


def _estimate(data: Data, search: dict[str, Any], options: Namespace) -> Outcome:
    result = intdim.estimate(data.X, n_queries=options.queries, **search)
    fields = {name: value for name, value in result.to_dict().items() if name not in _FOR_EACH_ROW}
    return Outcome(str(result), fields, lambda ax: intdim.plot.estimate(result, ax=ax))


def _compare(data: Data, search: dict[str, Any], options: Namespace) -> Outcome:
    table = intdim.compare(data.X, options.estimators, **search)
    if all(entry.dimension is None for entry in table):
        raise ValueError(
            f"no estimator can run. {table.entries[0].estimator}: {table.entries[0].note}"
        )
    entries = [entry._asdict() for entry in table]
    fields = {"estimators": entries, "search_seconds": table.search_seconds}
    return Outcome(str(table), fields, lambda ax: intdim.plot.comparison(table, ax=ax))


def _scale(data: Data, search: dict[str, Any], options: Namespace) -> Outcome:
    curve = intdim.scale_curve(
        data.X, **_given(by=options.by, n_neighbors=options.neighbors), **search
    )
    return Outcome(str(curve), asdict(curve), lambda ax: intdim.plot.scale_curve(curve, ax=ax))


def _local(data: Data, search: dict[str, Any], options: Namespace) -> Outcome:
    if options.plot and options.metric == "precomputed":
        raise ValueError("--plot needs coordinates to draw, which a distance matrix lacks")
    settings = _given(n_neighbors=options.neighbors, smoothing=options.smoothing)
    values = intdim.local_dimension(data.X, **settings, **search)
    fractions = (0.05, 0.25, 0.5, 0.75, 0.95)
    lines = ["Fraction of rows  Local dimension at most"] + [
        f"{fraction:>16.0%}  {value:.2f}"
        for fraction, value in zip(fractions, np.quantile(values, fractions), strict=True)
    ]
    cells: list[float | None] = values.tolist()
    if not options.transpose and options.embed is None:
        # An empty row keeps its position, so that the values line up with the table.
        for index in data.empty_rows:
            cells.insert(index, None)
    rows = ((row, cell and round(cell, 4)) for row, cell in enumerate(cells, 1))
    return Outcome(
        "\n".join(lines),
        {"dimensions": cells},
        lambda ax: intdim.plot.local_dimension(data.X, values, ax=ax),
        lambda path: path.write_text(csv_text(["row", "dimension"], rows), newline=""),
    )


def _benchmark(options: Namespace) -> Outcome:
    benchmark, classes = intdim.benchmark, intdim.all_estimators()
    sizes = _given(names=options.sets, n_samples=options.rows, replicates=options.replicates)
    if options.real and sizes:
        raise ValueError("--sets, --rows and --replicates do not apply to --real")
    for name in options.estimators or ():
        one_of(*classes)("an estimator", name)
    named = {name: classes[name] for name in options.estimators or ()}
    results = benchmark.run(
        named or benchmark.thesis_estimators(real=bool(options.real)),
        benchmark.real_problems(options.real, noise=options.noise)
        if options.real
        else benchmark.synthetic_problems(**sizes, noise=options.noise),
        checkpoint=options.checkpoint,
        n_jobs=options.jobs,
    )
    failures = {f"{row.label} on {row.dataset}: {row.failure}": None for row in results.failures}
    return Outcome(
        "\n".join([str(results), *failures]),
        {"rows": results.to_records(), "scores": [score._asdict() for score in results.scores()]},
        lambda ax: intdim.plot.benchmark_errors(results, ax=ax),
        results.to_csv,
    )


_COMMANDS = {"estimate": _estimate, "compare": _compare, "scale": _scale, "local": _local}
