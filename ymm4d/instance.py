"""One daemon per home. The system frees the lock when its holder dies, so none is ever stale."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from ymm4d import protocol
from ymm4d.errors import Ymm4dError
from ymm4d.home import Home

STOP_SECONDS = 20  # After this, a daemon that was asked to stop ends itself as a kill would.
_PATIENCE_SECONDS = STOP_SECONDS + 10


@contextmanager
def sole_instance(home: Home, is_served: Callable[[], object]) -> Iterator[bool]:
    """Yields False if another daemon serves the home. Waits for one that is starting or stopping."""
    lock = FileLock(protocol.lock_file(home))
    for _ in _tries(home):
        if _acquire(lock):
            break
        if is_served():
            yield False
            return
    try:
        _withdraw(home)
        yield True
    finally:
        _withdraw(home)
        lock.release()


def wait_until_gone(home: Home, has_successor: Callable[[], bool]) -> None:
    lock = FileLock(protocol.lock_file(home))
    for _ in _tries(home):
        if _acquire(lock):
            lock.release()
            return
        if has_successor():
            return


def _withdraw(home: Home) -> None:
    with suppress(OSError):  # Windows refuses while a client reads it. A stale one misleads nobody.
        home.daemon_connection.unlink()


def _acquire(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def _tries(home: Home) -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.03)
    raise Ymm4dError(
        "DAEMON_UNREACHABLE",
        f"A daemon holds {home.root} but does not answer. End it (its pid is in {home.daemon_connection.name}); its "
        "jobs continue at the next start.",
    )
