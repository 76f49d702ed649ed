"""What one call of the package carries along: its threads, its progress and its warnings."""

import copy
import math
import sys
import threading
import time
import warnings
from types import TracebackType
from typing import Any

from intdim import _core
from intdim._errors import DataWarning
from intdim._threads import count_threads

_SECONDS_BEFORE_BAR = 2.0


class Context:
    """The state of one computation. Open it in a ``with`` block, in the function that users call.

    The core runs in `pool`, and calls `report` while it works.
    """

    def __init__(self, n_jobs: int | None = None, label: str = "") -> None:
        self.n_threads = count_threads(n_jobs)
        self.pool = _core.ThreadPool(self.n_threads)
        self._label = label
        self._started = time.monotonic()
        self._bar: Any = None
        self._warnings: list[str] = []
        self._n_lasting = 0
        self._ended = threading.Event()

    def __enter__(self) -> "Context":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._ended.set()
        if self._bar is not None:
            self._bar.close()
        if error is None:
            for message in self.take_warnings():
                warnings.warn(message, DataWarning, stacklevel=3)

    def unreported(self) -> "Context":
        """The same context, for inner work whose progress the caller reports itself."""
        inner = copy.copy(self)
        inner._started = math.inf
        return inner

    def for_worker(self) -> "Context":
        """The same threads, for one of many computations. It has warnings of its own."""
        inner = self.unreported()
        inner._warnings, inner._n_lasting = [], 0
        return inner

    def report(self, done: float, total: int | None) -> None:
        """Show progress once the work has taken a while, on a terminal or in a notebook."""
        if self._ended.is_set():
            # Only a thread that Ctrl-C left behind gets here, and this ends it.
            raise KeyboardInterrupt
        if time.monotonic() - self._started < _SECONDS_BEFORE_BAR:
            return
        if self._bar is None:
            self._bar = _open_bar(self._label, has_end=total is not None)
        self._bar.total = None if total is None else max(total, 1)
        self._bar.update(done - self._bar.n)

    def warn(self, message: str) -> None:
        """Record a doubt about the data. It becomes a `DataWarning`, unless a result takes it."""
        if message not in self._warnings:
            self._warnings.append(message)

    def take_warnings(self) -> list[str]:
        """The doubts so far, for a result that shows them itself."""
        taken, self._warnings[:], self._n_lasting = self._warnings.copy(), [], 0
        return taken

    def keep_warnings(self) -> None:
        """The doubts so far are about the input, and outlast `forget_warnings`."""
        self._n_lasting = len(self._warnings)

    def forget_warnings(self) -> None:
        """Drop the doubts about a search whose result is not used."""
        del self._warnings[self._n_lasting :]


def _open_bar(label: str, *, has_end: bool) -> Any:
    from tqdm import tqdm

    # A notebook's stream is no terminal, but it redraws a line as one does.
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return tqdm(
        desc=label,
        disable=False if in_notebook else None,
        leave=False,
        miniters=0,
        bar_format="{l_bar}{bar}| {remaining} left" if has_end else "{desc}: {n:.0f} done",
    )
