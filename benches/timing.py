"""What the comparisons with peers share: fair timing on a noisy machine, and tables."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

# A peer's idle threads spin for a while after it returns, and would slow the next contestant.
_SECONDS_TO_SETTLE = 0.2
_SECONDS_PER_TURN = 0.2


def race(
    contestants: Mapping[str, Callable[[], object]],
    rounds: int = 3,
    pause: float = _SECONDS_TO_SETTLE,
    keeps_all: bool = False,
) -> dict[str, float]:
    """The best time of each contestant. They take turns, so that all meet the same noise.

    Unless it `keeps_all`, one that is over three times as slow as the second fastest sits out the
    later rounds.
    """
    best = dict.fromkeys(contestants, np.inf)
    for round_number in range(rounds):
        cutoff = 3 * sorted(best.values())[:2][-1]
        for name, run in contestants.items():
            if round_number == 0 or keeps_all or best[name] <= cutoff:
                time.sleep(pause)
                best[name] = min(best[name], _take_turn(run))
    return best


def _take_turn(run: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < _SECONDS_PER_TURN:
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return min(times)


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def print_machine() -> None:
    """The cores, and the kernel of each BLAS that is loaded."""
    print(f"{os.cpu_count()} cores")
    for blas in ThreadpoolController().select(user_api="blas").info():
        owner, kernel = Path(blas["filepath"]).parent.name, blas.get("architecture", "")
        print(f"{owner}: {blas['internal_api']} {blas['version']} {kernel}")


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def load_mnist() -> np.ndarray | None:
    """The digits 1, 3, 4 and 5 from the folder that INTDIM_DATA names, if it is set."""
    if "INTDIM_DATA" not in os.environ:
        return None
    folder = Path(os.environ["INTDIM_DATA"])
    return np.vstack([np.load(folder / f"mnist_{digit}.npz")["X"] for digit in (1, 3, 4, 5)])
