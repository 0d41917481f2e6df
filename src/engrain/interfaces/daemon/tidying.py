"""Giving back the memory of graphs that have been replaced."""

from __future__ import annotations

import ctypes
import gc


def give_back_memory() -> None:
    """A graph is a few large objects in cycles, and the collector goes by the count of objects."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc keeps freed pages otherwise
        trim(0)
