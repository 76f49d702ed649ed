"""Many small computations side by side, on the threads of one context."""

from collections.abc import Callable, Iterable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from intdim._context import Context

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

#: More would only wait for the interpreter's lock. Further threads help them within the core.
_MOST_WORKERS = 8
_SECONDS_BETWEEN_REPORTS = 0.1


def map_in_pool(
    function: Callable[[_Item, Context], _Result],
    items: Iterable[_Item],
    context: Context,
    progress: Callable[[_Result], None] = lambda _: None,
) -> list[_Result]:
    """``function(item, context)`` for each item, with a context that has warnings of its own.

    `items` is read on the calling thread, at most one item ahead of the workers. They occupy the
    pool, so it must not call the core with `context`. `progress` gets each result as it comes.
    """
    n_workers = min(context.n_threads, _MOST_WORKERS)
    tasks: SimpleQueue[tuple[int, _Item] | None] = SimpleQueue()
    outcomes: SimpleQueue[tuple[int, _Result] | BaseException] = SimpleQueue()
    results: dict[int, _Result] = {}

    def attempt(task: tuple[int, _Item] | None) -> bool:
        if task is not None:
            try:
                outcomes.put((task[0], function(task[1], context.for_worker())))
            except BaseException as error:
                outcomes.put(error)
        return task is not None

    def work() -> None:
        while attempt(tasks.get()):
            pass

    def wait_for(count: int) -> None:
        while len(results) < count:
            try:
                # On Windows, a wait without a timeout ignores Ctrl-C.
                outcome = outcomes.get(timeout=_SECONDS_BETWEEN_REPORTS)
            except Empty:
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            results[outcome[0]] = outcome[1]
            progress(outcome[1])

    def dismiss_workers() -> None:
        for _ in range(n_workers):
            tasks.put(None)

    def lead() -> Any:
        count = 0
        try:
            for count, item in enumerate(items, 1):
                tasks.put((count - 1, item))
                wait_for(count - n_workers)
            # A worker that is dismissed helps the others with the last items.
            dismiss_workers()
            wait_for(count)
        except BaseException:
            context.pool.cancel_workers()
            dismiss_workers()
            raise

    context.pool.with_workers(n_workers, work, lead)
    return [results[index] for index in range(len(results))]
