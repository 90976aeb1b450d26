"""Keeps glibc from holding on to the memory that rendering frees."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Else each worker thread gets its own, and each keeps what it has freed."""
    if _has_glibc():
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def return_free_pages() -> None:
    """Blocks."""
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
