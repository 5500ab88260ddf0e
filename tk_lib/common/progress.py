"""One progress bar for a whole call, however many steps it has inside."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import get_ident
from typing import Any

QUIET_SECONDS = 3.0  # work that takes longer gets a bar
_innermost: ContextVar[Progress | None] = ContextVar("progress", default=None)


class Progress:
    """A piece of work with `total` steps, used in a `with` block.

    Only the outermost piece draws a bar. A piece that starts inside another one fills the `stride` steps
    which that one is taking, so the bar also moves during a long step. `total` may be changed on the way.

    Examples
    --------
    >>> with Progress("Counting", total=2) as progress:
    ...     for step in range(2):
    ...         progress.advance()
    """

    def __init__(self, name: str, total: float) -> None:
        self.name, self.total, self.done, self.stride = name, total, 0.0, 1.0
        self._inner: list[Progress] = []
        self._bar: Any = None

    def __enter__(self) -> Progress:
        self._outer, self._token = _innermost.get(), _innermost.set(self)
        self._began, self._thread = time.monotonic(), get_ident()
        if self._outer:
            self._outer._inner.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _innermost.reset(self._token)
        if self._outer:
            self._outer._inner.remove(self)
        if self._bar is not None:
            self._bar.close()

    def advance(self, steps: float = 1) -> None:
        """Count finished steps. With 0, only bring the bar up to date."""
        self.done += steps
        if self._outer:
            self._outer.advance(0)
        elif (seconds := time.monotonic() - self._began) > QUIET_SECONDS and get_ident() == self._thread:
            self._draw(seconds)

    @contextmanager
    def step(self, size: float = 1) -> Iterator[None]:
        """A `with` block for the next `size` steps. Work inside it moves the bar across them."""
        self.stride = size
        yield
        self.advance(size)

    def _share(self) -> float:
        under_way = sum(inner._share() for inner in self._inner[:])
        return min((self.done + self.stride * under_way) / (self.total or 1), 1.0)

    def _draw(self, seconds: float) -> None:
        from tqdm import tqdm  # short calls need not pay for this import

        if self._bar is None:
            # JupyterLab shows stderr on red, as if something had gone wrong.
            stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
            form = "{desc}: {percentage:3.0f}%|{bar:30}|{unit}"
            self._bar = tqdm(
                desc=self.name, total=1, file=stream, leave=False, bar_format=form, unit="", miniters=0
            )
        share = max(self._share(), self._bar.n)  # the bar never moves back
        self._bar.unit = f" {tqdm.format_interval(seconds * (1 / share - 1))} left" if share else ""
        self._bar.update(share - self._bar.n)
