"""What the home remembers of the characters that set_character made, and of faces that it named. All of it blocks."""

import logging
import shutil
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ymm4d.editors.file.moved_art import faces_for
from ymm4d.files import file_stamp, write_atomically
from ymm4d.home import Home
from ymm4d.timeline.items import Json
from ymm4d.timeline.stage import Outline, Side

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remembered:
    # Those that differ from a default character's. Empty for a character of the user's own, which has only faces here.
    fields: Json = field(default_factory=dict)
    # Each project works out the place in pixels from these, for its own screen.
    side: Side | None = None
    outline: Outline | None = None
    art: str | None = None  # The folder or PSD that `faces` were chosen from.
    faces: dict[str, Json] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()  # Names that were taken away, and that a project from another home may still bring.

    def faces_of(self, art: str | None) -> dict[str, Json]:
        return faces_for(self.faces, self.art, art)


_FILE = TypeAdapter(dict[str, Remembered])
_writing = threading.Lock()


def read_remembered(home: Home) -> Mapping[str, Remembered]:
    stamp = file_stamp(home.characters)
    return _read(home.characters, *stamp) if stamp else {}


def remember(home: Home, name: str, record: Remembered) -> None:
    with _writing:
        write_atomically(home.characters, _FILE.dump_json({**read_remembered(home), name: record}))
        _read.cache_clear()  # Two writes may fall into one tick of the file system's clock.


@lru_cache(maxsize=1)
def _read(path: Path, _modified: int, _size: int) -> Mapping[str, Remembered]:
    try:
        return _FILE.validate_json(path.read_bytes())
    except ValidationError as error:
        kept = shutil.copyfile(path, path.with_suffix(".damaged"))
        logger.warning("Ignoring %s, of which %s is a copy: %s", path, kept, error)
        return {}
