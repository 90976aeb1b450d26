"""The job that every contender runs. It does nothing, or shows when it started and then stays."""

import time
from pathlib import Path


def note_start(marker: str) -> None:
    Path(marker).write_text(repr(time.time()), encoding="ascii")
