"""When the built-in renderer last went without a file, so that what it drew meanwhile is not kept."""

import itertools
import os
from pathlib import Path

from ymm4d.errors import Ymm4dError

_moments = itertools.count(1)
_last_missed: dict[Path, int] = {}
_last_unreadable: dict[Path, int] = {}


def moment() -> int:
    """A number that is greater each time."""
    return next(_moments)


def note_failure(path: str | Path, error: Ymm4dError) -> None:
    """Remembers that a file was not there, or was there and could not be read. Blocks."""
    if error.code == "FILE_NOT_FOUND" or not os.path.exists(path):  # noqa: PTH110 - `Path.exists` can raise.
        _last_missed[Path(path)] = moment()
    else:
        _last_unreadable[Path(path)] = moment()


def any_unreadable(since: int) -> bool:
    """Whether a file that is there could not be read, as when another program holds it."""
    return any(when > since for when in _last_unreadable.copy().values())


def was_missed(path: str, since: int) -> bool:
    """Whether it was not there, as on a drive that left and came back."""
    return bool(_last_missed) and _last_missed.get(Path(path), 0) > since
