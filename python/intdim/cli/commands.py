"""What each command computes and prints."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import intdim
from intdim._io.stored import describe_left_out
from intdim._parameters import one_of
from intdim._text import csv_text
from intdim.cli import saving
from intdim.cli.data_sets import DataSetFiles
from intdim.cli.inputs import Input, describe, theiler_of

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
        saving.check_target(target, getattr(options, "files", ()))
    if output and options.plot and output.resolve() == options.plot.resolve():
        raise ValueError(f"--output and --plot both name {output}")
    figure = options.plot and saving.new_figure(options.plot)
    outcome = {"benchmark": _benchmark, "profile": _profile}.get(options.command, _on_file)(options)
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
    data = Input.of(options)
    outcome = _COMMANDS[options.command](data, _search(options), options)
    are_features = not options.transpose and options.metric not in ("precomputed", "hamming")
    account = data.account(are_features=are_features)
    report = f"{describe(account)}\n\n{outcome.report}"
    return replace(outcome, report=report, fields=outcome.fields | {"input": account})


def _search(options: Namespace) -> dict[str, Any]:
    search = {
        "metric": options.metric,
        "period": options.period,
        "theiler": theiler_of(options),
        "clean": options.clean,
        "n_jobs": options.jobs,
    }
    return search if options.command == "compare" else search | {"standardize": options.standardize}


def _given(**settings: Any) -> dict[str, Any]:
    """Only the flags that were passed, so that each default stands once, in the library."""
    return {name: value for name, value in settings.items() if value is not None}


def _estimate(data: Input, search: dict[str, Any], options: Namespace) -> Outcome:
    result = intdim.estimate(data.X, n_queries=options.queries, **search)
    fields = {name: value for name, value in result.to_dict().items() if name not in _FOR_EACH_ROW}
    return Outcome(str(result), fields, lambda ax: intdim.plot.estimate(result, ax=ax))


def _compare(data: Input, search: dict[str, Any], options: Namespace) -> Outcome:
    table = intdim.compare(data.X, options.estimators, **search)
    if all(entry.dimension is None for entry in table):
        raise ValueError(
            f"no estimator can run. {table.entries[0].estimator}: {table.entries[0].note}"
        )
    entries = [entry._asdict() for entry in table]
    fields = {"estimators": entries, "search_seconds": table.search_seconds}
    return Outcome(str(table), fields, lambda ax: intdim.plot.comparison(table, ax=ax))


def _scale(data: Input, search: dict[str, Any], options: Namespace) -> Outcome:
    curve = intdim.scale_curve(
        data.X, **_given(by=options.by, n_neighbors=options.neighbors), **search
    )
    return Outcome(str(curve), asdict(curve), lambda ax: intdim.plot.scale_curve(curve, ax=ax))


def _local(data: Input, search: dict[str, Any], options: Namespace) -> Outcome:
    if options.plot and options.metric == "precomputed":
        raise ValueError("--plot needs coordinates to draw, which a distance matrix lacks")
    settings = _given(n_neighbors=options.neighbors, smoothing=options.smoothing)
    values = intdim.local_dimension(data.X, **settings, **search)
    fractions = (0.05, 0.25, 0.5, 0.75, 0.95)
    lines = ["Fraction of rows  Local dimension at most"] + [
        f"{fraction:>16.0%}  {value:.2f}"
        for fraction, value in zip(fractions, np.quantile(values, fractions), strict=True)
    ]
    columns: dict[str, Any] = {"dimension": values.tolist()}
    if options.embed is None:
        # A row that was skipped keeps its position, so that the values line up with the file.
        skipped = data.stored.skipped_rows
        lined_up = np.full(len(values) + len(skipped), None)
        lined_up[np.delete(np.arange(len(lined_up)), skipped)] = values
        columns["dimension"] = lined_up.tolist()
        if (options.output or options.json) and (names := data.stored.row_names()):
            columns["name"] = names
    rows = (
        (row, value and round(value, 4), *name)
        for row, (value, *name) in enumerate(zip(*columns.values(), strict=True), 1)
    )
    return Outcome(
        "\n".join(lines),
        {"dimensions": columns["dimension"], "names": columns.get("name")},
        lambda ax: intdim.plot.local_dimension(data.X, values, ax=ax),
        lambda path: path.write_text(csv_text(["row", *columns], rows), "utf-8", newline=""),
    )


def _profile(options: Namespace) -> Outcome:
    files = DataSetFiles(options)
    X, groups = files.read()
    if len(getattr(X, "shape", ())) == 2 and groups is None and options.window is None:
        raise ValueError("this is one data set: name several, or pass --groups or --window")
    settings = _given(
        window=options.window,
        step=options.step,
        n_rows=options.rows,
        n_subsamples=options.subsamples,
    )
    result = intdim.profile(
        X,
        options.estimator,
        files.mask,
        options.pool,
        groups=groups,
        **settings,
        **_search(options),
    )
    if all(member.reason for member in result):
        raise ValueError(f"no member has an answer. {result.labels[0]}: {result.members[0].reason}")
    # JSON has no NaN.
    records = [
        {name: value if value == value else None for name, value in record.items()}
        for record in result.to_records()
    ]
    account = {"left_out": files.left_out, "n_skipped_rows": files.n_skipped_rows}
    lines = {
        "Left out": describe_left_out(files.left_out),
        "Rows skipped, as empty or incomplete": files.n_skipped_rows,
    }
    table = csv_text(records[0], (record.values() for record in records))
    return Outcome(
        "".join(f"{label}: {value}\n" for label, value in lines.items() if value) + str(result),
        {
            "members": records,
            "estimator": result.estimator,
            "notes": result.notes,
            "input": account,
        },
        lambda ax: intdim.plot.profile(result, ax=ax),
        lambda path: path.write_text(table, "utf-8", newline=""),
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
