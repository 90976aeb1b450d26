"""Runs in every Windows Python that the tests start, to make up for a fault of Wine's.

Wine 8 refuses a non-blocking send while another thread's send on that socket is unfinished. asyncio takes the refusal
to mean that its wake-up socket is already full, and the loop sleeps for ever. So threads take turns at waking a loop.
"""

import asyncio
import threading

_turn = threading.RLock()  # A signal handler may interrupt a thread that holds it.
_call_soon_threadsafe = asyncio.BaseEventLoop.call_soon_threadsafe


def _in_turn(*arguments, **options):
    with _turn:
        return _call_soon_threadsafe(*arguments, **options)


asyncio.BaseEventLoop.call_soon_threadsafe = _in_turn
