"""Spreading a long run over the cores, with its results in order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_WORKERS = 4


def spread(function: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """Like `map`. The function, the items and the outcomes must be picklable."""
    workers = min(len(items), _cores(), MAX_WORKERS)
    if workers < 2:
        yield from map(function, items)
        return
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context, _leave_interrupts_to_parent) as pool:
        try:
            yield from pool.map(function, items)
        except BaseException:
            # Leaving the pool would otherwise wait for the work under way.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _cores() -> int:
    # Forking beside other threads can deadlock, and a pool's worker may have no children.
    if threading.active_count() > 1 or multiprocessing.parent_process():
        return 1
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
