"""The commands and their flags."""

import argparse
from pathlib import Path
from typing import NoReturn

import intdim

_FILE_HELP = """the data, with a row for each sample: a text table such as CSV, which may be
gzipped; .npy, .npz, .safetensors, .parquet, .h5, .h5ad, .zarr, .mat or .mtx; or a folder of such
files. {}. - reads a table from standard input"""
_STANDARDIZE = {"auto": "auto", "yes": True, "true": True, "no": False, "false": False}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"intdim: error: {message} (see {self.prog} --help)\n")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="intdim", description="How many dimensions a data set really has.")
    parser.add_argument("--version", action="version", version=f"intdim {intdim.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("--json", action="store_true", help="print JSON, not a report")
        command.add_argument(
            "--plot", type=Path, metavar="FILE", help="save a picture: .png, .svg or .pdf"
        )
        command.add_argument(
            "--jobs", type=int, metavar="N", help="threads (default: all that the process may use)"
        )
        return command

    estimate = add("estimate", "the dimension, with a 90 percent interval")
    estimate.add_argument(
        "--queries",
        type=int,
        metavar="N",
        help="sample N rows, and read the file in blocks (default: 2000 for large data, else all)",
    )

    compare = add("compare", "many estimators on one search")
    _add_estimators(compare, "all but the slow ones")

    local = add("local", "the dimension around each row")
    local.add_argument("--output", type=Path, metavar="FILE", help="save each row's value as CSV")
    local.add_argument("--neighbors", type=int, metavar="K", help="neighbours (default: 20)")
    local.add_argument("--smoothing", type=int, metavar="N", help="averaging rounds (default: 6)")

    scale = add("scale", "dimension against scale")
    scale.add_argument(
        "--by", choices=["rank", "subsampling"], help="how the scale grows (default: rank)"
    )
    scale.add_argument("--neighbors", type=int, metavar="K", help="largest rank (default: 256)")

    profile = add("profile", "the dimension of each file, array, group or window")
    add_flag = profile.add_argument
    add_flag("--estimator", metavar="NAME", help="such as TwoNN (default: that of estimate)")
    add_flag("--output", type=Path, metavar="FILE", help="save each member's result as CSV")
    add_flag("--mask", metavar="NAME", help="the attention mask: a file, or an array in FILE")
    add_flag(
        "--pool",
        choices=["tokens", "first", "last", "mean", "text", "flatten"],
        help="how texts x tokens x features become rows (default: tokens)",
    )
    add_flag("--groups", metavar="NAME", help="split the rows by this column, or array of labels")
    add_flag("--labels", type=Path, metavar="FILE", help="the file that has those, if not FILE")
    add_flag("--window", type=int, metavar="N", help="split the rows into runs of N")
    add_flag("--step", type=int, metavar="N", help="rows between windows (default: the window)")
    add_flag("--rows", type=int, metavar="N", help="compare all members on subsamples of N rows")
    add_flag("--subsamples", type=int, metavar="N", help="how many of those (default: 5)")

    benchmark = add("benchmark", "score estimators on sets of known dimension")
    _add_estimators(benchmark, "the nine of Ceruti's thesis")
    add_flag = benchmark.add_argument
    add_flag("--sets", type=_names, metavar="A,B", help="such as M7 (default: the thesis's 21)")
    add_flag("--rows", type=int, metavar="N", help="the rows of each set (default: 2500)")
    add_flag("--replicates", type=int, metavar="N", help="the draws of each set (default: 20)")
    add_flag("--real", type=Path, metavar="FOLDER", help="score on the real sets in this folder")
    add_flag("--noise", type=float, default=0.0, metavar="ETA", help="added noise (default: 0)")
    add_flag("--checkpoint", type=Path, metavar="FILE", help="keeps finished fits, to resume from")
    add_flag("--output", type=Path, metavar="FILE", help="save each fit as CSV")

    for command in (estimate, compare, local, scale, profile):
        _add_input(command, "Each is a member" if command is profile else "Several are joined")
        _add_geometry(command)
    for command in (estimate, local, scale, profile):
        command.add_argument(
            "--standardize",
            type=_standardize,
            nargs="?",
            const=True,
            default="auto",
            metavar="auto|true|false",
            help="divide each column by its standard deviation (default: auto)",
        )
    return parser


def _add_estimators(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument(
        "--estimators", type=_names, metavar="A,B", help=f"names such as MLE (default: {default})"
    )


def _add_input(command: argparse.ArgumentParser, of_several: str) -> None:
    command.add_argument("files", nargs="+", metavar="FILE", help=_FILE_HELP.format(of_several))
    add = command.add_argument_group("reading the file").add_argument
    add(
        "--columns",
        type=_names,
        metavar="A,B",
        help="the columns to use: names, numbers from 1, or ranges such as 2-10; name:2 or "
        "position:2 says which is meant (default: all but text, labels, identifiers and row "
        "numbers)",
    )
    add("--exclude", type=_names, default=[], metavar="A,B", help="columns to leave out")
    add("--drop-missing", action="store_true", help="leave out the rows that lack a value")
    add(
        "--array",
        "--key",
        dest="key",
        metavar="NAME",
        help="the array in a container, such as obsm/X_pca",
    )
    add("--transpose", action="store_true", help="the file has a column for each sample")
    add("--encoding", metavar="NAME", help="that of a text table, such as cp1251 or shift_jis")
    add("--delimiter", metavar="C", help="what separates cells: a character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--skip-lines", type=int, metavar="N", help="lines to ignore at the top")


def _add_geometry(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("distances and time series").add_argument
    add(
        "--metric",
        default="euclidean",
        help="euclidean (default), cosine, manhattan, chebyshev, hamming, or precomputed for a "
        "distance matrix",
    )
    add(
        "--period",
        type=_period,
        metavar="L",
        help="the length after which the columns wrap around, or one for each: 360,360,none",
    )
    add("--embed", type=int, metavar="M", help="make each row of M lags of the series")
    add("--delay", type=int, metavar="T", help="the steps between lags (default: 1)")
    add(
        "--clean",
        choices=("auto", "duplicates"),
        default="auto",
        help="duplicates: keep near-duplicates and outliers (default: auto)",
    )
    add(
        "--theiler",
        type=int,
        metavar="W",
        help="rows up to W steps apart are not neighbours (default: 0, or the span of the lags)",
    )


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _period(text: str) -> float | list[float | None]:
    try:
        lengths = [None if each.lower() in ("", "none") else float(each) for each in _names(text)]
        return lengths if len(lengths) > 1 else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is no number, nor a list such as 360,360,none"
        ) from None


def _standardize(text: str) -> object:
    if text.lower() not in _STANDARDIZE:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(_STANDARDIZE)}")
    return _STANDARDIZE[text.lower()]
