"""Every function, estimator and command on four shapes, at a usual size and at ten times it.

Each is timed once. An empty cell is an input that the method refuses. It needs Unix signals.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import intdim
import numpy as np
from shapes import bent, in_clusters
from timing import print_header, print_row, seconds

#: For each shape: its usual number of rows, and data with so many.
SHAPES: dict[str, tuple[int, Callable[[int], np.ndarray]]] = {
    "small": (300, lambda n: bent(n, 20, 4)),
    "tall": (10_000, lambda n: bent(n, 7, 5)),
    "wide": (200, lambda n: bent(n, 6000, 9)),
    "clustered": (3000, lambda n: in_clusters(bent(n, 40, 12), 20, 500)),
}
FUNCTIONS = ("neighbor_graph", "estimate", "local_dimension", "scale_curve", "compare")
COMMANDS = ("estimate", "local", "scale", "compare")


def run_command(name: str, path: Path) -> None:
    subprocess.run([sys.executable, "-m", "intdim", name, path], capture_output=True, check=True)


def time_once(call: Callable[[], object], limit: int) -> str:
    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(limit)
    started = time.perf_counter()
    try:
        call()
    except TimeoutError:
        return f"over {limit} s"
    except ValueError:
        return ""
    finally:
        signal.alarm(0)
    return seconds(time.perf_counter() - started)


def main() -> None:
    calls = {name: getattr(intdim, name) for name in FUNCTIONS}
    calls |= {name: cls().fit for name, cls in intdim.all_estimators().items()}
    commands = {f"intdim {name}": partial(run_command, name) for name in COMMANDS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*calls, *commands], help="all by default")
    parser.add_argument("--limit", type=int, default=30, help="the seconds for one cell")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    sets = {shape: [draw(n), draw(10 * n)] for shape, (n, draw) in SHAPES.items()}
    inputs = [(shape, X) for shape, sizes in sets.items() for X in sizes]
    print_header("", *(f"{shape}, {len(X):,} x {X.shape[1]}" for shape, X in inputs))
    intdim.compare(inputs[0][1])  # loads the tables
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{index}.npy" for index in range(len(inputs))]
        for path, (_, X) in zip(paths, inputs, strict=True):
            np.save(path, X)
        for name in options.names:
            call, arguments = (
                (commands[name], paths)
                if name in commands
                else (calls[name], [X for _, X in inputs])
            )
            print_row(
                [
                    f"`{name}`",
                    *(time_once(partial(call, each), options.limit) for each in arguments),
                ]
            )


if __name__ == "__main__":
    main()
