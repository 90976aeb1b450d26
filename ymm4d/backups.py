"""The copies that each save makes: the only backups that pile up, and so the only ones that are ever removed."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ymm4d.files import BACKUP_TIME_FORMAT
from ymm4d.home import Home

_NEWEST_KEPT = 3
_RECENT_SECONDS = 86400
_COPYING_SECONDS = 60
_DATED = re.compile(r".*-(\d{8}-\d{6})-[0-9a-f]{6}\.(?i:ymmp)")


class _Copy(NamedTuple):
    made_at: float
    size: int
    path: Path


def saves_folder(home: Home, project: Path) -> Path:
    """One per project: two of one name in different folders must not push each other's copies out."""
    place = hashlib.sha256(os.fsencode(os.path.normcase(project))).hexdigest()[:8]
    return _saves(home) / f"{project.stem[:30]}-{place}"


def thin_saves(home: Home, max_bytes: int) -> None:
    """Past the limit the oldest go, but a day's first, which shows where that day's work began, only after the rest."""
    excess, expendable = -max_bytes, []
    for folder in _saves(home).glob("*"):
        copies = sorted(_copies(folder))
        excess += sum(copy.size for copy in copies)
        for before, copy in pairwise(copies[:-_NEWEST_KEPT]):
            if copy.made_at < time.time() - _RECENT_SECONDS:
                expendable.append((date.fromtimestamp(before.made_at) != date.fromtimestamp(copy.made_at), copy))
    for _, copy in sorted(expendable):
        if excess <= 0:
            break
        with suppress(OSError):
            copy.path.unlink()
            excess -= copy.size


def _saves(home: Home) -> Path:
    return home.backups / "saves"


def _copies(folder: Path) -> Iterator[_Copy]:
    """Not one that was renamed, or opened and saved again: that is someone's work now."""
    for path in folder.glob("*"):
        with suppress(OSError, ValueError):
            if dated := _DATED.fullmatch(path.name):
                status, named_at = path.stat(), datetime.strptime(dated[1], BACKUP_TIME_FORMAT).timestamp()
                if status.st_mtime < named_at + _COPYING_SECONDS:
                    yield _Copy(status.st_mtime, status.st_size, path)
