"""Run tasks on all cores, within memory, with progress, and stop them on Ctrl-C.

Plain threads call compiled code that has released the GIL. numba's own `prange` is not safe to call
from two threads or after a fork.
"""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
import psutil

from .jit import Floats

Task = TypeVar("Task")
Result = TypeVar("Result")
QUIET_SECONDS = 3.0  # work that takes longer gets a progress bar
CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")


class TooLargeError(MemoryError, ValueError):
    """A job that would not fit in memory."""


class Job:
    """What the tasks of one call share."""

    def __init__(self) -> None:
        self.stop = np.zeros(1, np.bool_)  # an array, so that compiled code can watch it
        self.memos: dict[int, Any] = {}

    def check(self) -> None:
        if self.stop[0]:
            raise CancelledError

    def call(self, work: Callable[[], Result], is_long: bool) -> Result:
        """Long work goes to a thread, and leaves this one free for Ctrl-C."""
        results: list[Result] = []
        self.run(lambda _: results.append(work()), [None], threads=int(is_long))
        return results[0]

    def run(self, work: Callable[[Task], object], tasks: Sequence[Task], threads: int) -> None:
        """Call `work` on each task. With no threads it runs here, which only suits short tasks."""
        if not threads:
            for task in tasks:
                work(task)
            return
        waiting, done, began, bar = iter(tasks), [], time.monotonic(), None

        def keep_working() -> None:
            for task in waiting:
                self.check()
                work(task)
                done.append(task)

        pool = ThreadPoolExecutor(threads)
        with ExitStack() as cleanup:
            cleanup.callback(pool.shutdown, wait=False)
            try:
                running = {pool.submit(keep_working) for _ in range(min(threads, len(tasks)))}
                while running:
                    finished, running = wait(running, timeout=0.2, return_when=FIRST_EXCEPTION)
                    for worker in finished:
                        worker.result()
                    if bar is not None or done and running and time.monotonic() - began > QUIET_SECONDS:
                        from tqdm import tqdm  # short calls need not pay for this import

                        if bar is None:
                            bar = tqdm(desc="kernel", total=len(tasks), initial=len(done))
                            cleanup.enter_context(bar)
                        bar.update(len(done) - bar.n)
            except BaseException:
                self.stop[0] = True
                raise


def interruptibly(solve: Callable[[Floats], Result], matrix: Floats) -> Result:
    """For NumPy's work on a matrix, which can't be stopped."""
    return Job().call(lambda: solve(matrix), is_long=matrix.size > 1e6)


def thread_count(n_jobs: int | None) -> int:
    """None is every core that the process may use, up to a cap in the environment; -2 is all but one."""
    if n_jobs is None:
        caps = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")]
        return int(min([joblib.cpu_count(), *(max(int(cap), 1) for cap in caps if cap.isdigit())]))
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    return int(n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1))


def require_memory(size: int, what: str, way_out: str) -> None:
    if size < 100e6:
        return
    available = psutil.virtual_memory().available
    if CONTAINER_MEMORY.exists() and (cap := CONTAINER_MEMORY.read_text().strip()).isdigit():
        available = min(available, int(cap) - psutil.Process().memory_info().rss)
    if size > available:
        raise TooLargeError(
            f"{what} needs {size / 1e9:.1f} GB, and {available / 1e9:.1f} GB are free; {way_out}"
        )
