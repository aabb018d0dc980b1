"""Progress of long calls."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Callback = Callable[[str, float], object]

_callback: ContextVar[Callback | None] = ContextVar("trilume_progress", default=None)


class _Bar:
    """Draws one line on standard error for each stage that lasts long enough to be seen."""

    _WIDTH = 30
    _DELAY = 0.2

    def __init__(self) -> None:
        self._stage = ""
        self._start = 0.0
        self._line = ""

    def __call__(self, stage: str, fraction: float) -> None:
        if stage != self._stage:
            self.end()
            self._stage, self._start = stage, time.monotonic()
        line = f"\r{stage} [{'#' * int(fraction * self._WIDTH):<{self._WIDTH}}] {fraction:4.0%}"
        if line != self._line and time.monotonic() - self._start >= self._DELAY:
            print(line, end="", file=sys.stderr, flush=True)
            self._line = line
        if fraction >= 1:
            self.end()

    def end(self) -> None:
        if self._line:
            print(file=sys.stderr)
        self._stage = self._line = ""


@contextmanager
def progress(callback: Callback | None = None) -> Iterator[None]:
    """Shows the progress of this thread's long calls, as a bar on standard error.

    A `callback` takes the bar's place. It gets the stage, such as "reading" or "rendering", and a
    fraction from 0 to 1. An exception from it stops the call, and passes on to the caller.

    >>> with tl.progress():
    ...     field = scene.distance_grid(32, signed=True)
    """
    bar = _Bar()
    token = _callback.set(bar if callback is None else callback)
    try:
        yield
    finally:
        _callback.reset(token)
        bar.end()


def report_progress(stage: str, fraction: float) -> None:
    callback = _callback.get()
    if callback is not None:
        callback(stage, fraction)
