"""The command line. It loads nothing heavy until the arguments are read."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from intdim._errors import DataWarning
from intdim.cli.arguments import make_parser

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit code."""
    options = make_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not cost the whole report.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from intdim.cli import commands

        with warnings.catch_warnings():
            warnings.simplefilter("default", DataWarning)
            warnings.showwarning = lambda message, *_: _complain("warning", message)
            commands.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
        _complain("error", error)
        return 1
    return 0


def _complain(kind: str, message: object) -> None:
    print(f"intdim: {kind}:", *str(message).split(), file=sys.stderr)
