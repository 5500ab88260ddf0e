"""Run tasks on all cores, within memory, with progress, and stop them on Ctrl-C.

Plain threads call compiled code that has released the GIL. numba's own `prange` is not safe to call
from two threads or after a fork.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
import psutil

from .arrays import Floats
from .progress import Progress

Task = TypeVar("Task")
Result = TypeVar("Result")
CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
_current: ContextVar["Job | None"] = ContextVar("job", default=None)


class TooLargeError(MemoryError, ValueError):
    """A job that would not fit in memory."""


class Job:
    """What the tasks of one call share. A task finds it with `current_job()`."""

    def __init__(self, memos: dict[int, Any] | None = None) -> None:
        self.stop = np.zeros(1, np.bool_)  # an array, so that compiled code can watch it
        self.memos = {} if memos is None else memos  # for what the tasks should work out only once
        self.scratch: dict[int, Any] = {}  # the same, but it ends with this job
        self.outer = _current.get()

    def check(self) -> None:
        """Give up if this job, or the one that started it, was stopped."""
        if self.stop[0]:
            raise CancelledError
        if self.outer:
            self.outer.check()

    def call(self, work: Callable[[], Result], is_long: bool, name: str = "Computing") -> Result:
        """Do one piece of work. If it is long it goes to a thread, and leaves this one free for Ctrl-C."""
        if is_long:
            return self.run(lambda _: work(), [None], 1, name)[0]
        token = _current.set(self)
        try:
            return work()
        finally:
            _current.reset(token)

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], threads: int, name: str = "Computing"
    ) -> list[Result]:
        """Call `work` on each task, with a progress bar of this `name`, and give the results in order.

        With no threads the tasks run here, which only suits short ones.
        """
        waiting, results = enumerate(tasks), {}

        def keep_working() -> None:
            _current.set(self)
            for place, task in waiting:
                self.check()
                results[place] = work(task)
                progress.advance()

        with Progress(name, len(tasks)) as progress:
            if threads:
                self._on_threads(keep_working, min(threads, len(tasks)), progress)
            else:
                copy_context().run(keep_working)
        return [results[place] for place in range(len(tasks))]

    def _on_threads(self, work: Callable[[], None], threads: int, progress: Progress) -> None:
        pool = ThreadPoolExecutor(max(threads, 1))
        try:
            running = {pool.submit(copy_context().run, work) for _ in range(threads)}
            while running:
                finished, running = wait(running, timeout=0.2, return_when=FIRST_EXCEPTION)
                for worker in finished:
                    worker.result()
                self.check()
                progress.advance(0)
        except BaseException:
            self.stop[0] = True
            raise
        finally:
            pool.shutdown(wait=False)


def current_job() -> Job:
    """The job whose task is running here; outside of any, a new one."""
    return _current.get() or Job()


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
