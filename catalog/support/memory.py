"""Gives freed memory back to the system, so that the peaks of a large build do not add up."""

import gc
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_SECONDS_OF_A_LARGE_STEP = 1


def shrink() -> None:
    """glibc keeps what is freed for its own later use, and Python's small objects cannot use that."""
    import ctypes

    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def shrinking(items: Iterable[T]) -> Iterator[T]:
    """Passes items on, and shrinks after each that took long to make."""
    started = time.process_time()
    for item in items:
        if time.process_time() - started > _SECONDS_OF_A_LARGE_STEP:
            shrink()
        yield item
        started = time.process_time()
