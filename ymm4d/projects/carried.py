"""What a project needs of a home (named faces, aliases, readings), in the file beside it, for other PCs.

Each home writes an entry of its own and reads only the others', so what is taken out of a home is gone there at once.
"""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from ymm4d.config import CharacterSettings, Config
from ymm4d.editors.file.remembered import Remembered, read_remembered
from ymm4d.editors.port import Character, Workspace
from ymm4d.errors import Ymm4dError
from ymm4d.files import file_stamp, sidecar_path, write_atomically
from ymm4d.home import Home
from ymm4d.projects import sidecar
from ymm4d.storage.documents import Documents
from ymm4d.storage.schema import unpack
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Pin
from ymm4d.timeline.views import CharacterProfile, Kind
from ymm4d.timeline.views.tachie import Tachie

log = logging.getLogger(__name__)

_FIELD = "homes"
_CURRENT_PLAN = "plan"  # The kind of the document that holds a plan as it is now.


class CarriedCharacter(BaseModel):
    art: str | None = None  # The folder or PSD that `faces` were chosen from.
    faces: dict[str, str | Json] = {}
    aliases: list[str] = []


class Carried(BaseModel):
    """One home's entry."""

    characters: dict[str, CarriedCharacter] = {}
    readings: dict[str, str] = {}


_ENTRIES = TypeAdapter(dict[str, Carried])


async def from_other_homes(home: Home, workspace: Workspace) -> list[Carried]:
    """What other homes wrote beside the workspace's project, the latest last."""
    state = await workspace.status()
    if not (state and state.pin.path):
        return []
    project = Path(state.pin.path)

    def read() -> list[Carried]:
        stamp = file_stamp(sidecar_path(project))
        entries = _entries(project, *stamp) if stamp else {}
        return [entry for name, entry in entries.items() if name != _identity(home)]

    return await asyncio.to_thread(read)


async def write_carried(
    home: Home, config: Config, documents: Documents, workspace: Workspace, pins: Sequence[Pin], path: Path
) -> bool:
    """Writes beside `path` what those timelines of the workspace need of this home. False if that changes nothing."""
    characters, readings = await workspace.characters(), dict(config.readings)
    items = [item for pin in pins for item in (await workspace.snapshot(pin.timeline_id)).items]
    plans = [each for pin in pins if readings for each in await documents.packed(pin.project_key, _CURRENT_PLAN)]

    def write() -> bool:
        # A plan may give a line other words to say than those that it shows.
        planned = [str(unpack(each.value)) for each in plans if each.kind == _CURRENT_PLAN]
        shown = ["".join((item.text or "").splitlines()) for item in items if item.type == Kind.VOICE]
        text = "\n".join(planned + shown)
        entry = Carried(
            characters=_characters(home, config, characters, items),
            readings={word: reading for word, reading in readings.items() if word in text},
        )
        return _put(home, path, entry.model_dump(exclude_defaults=True))

    return await asyncio.to_thread(write)


def pass_on(source: Path, derived: Path) -> None:
    """Gives a project that is being made from another the entries of that one. Blocks."""
    if source.name and (stamp := file_stamp(sidecar_path(source))) and (entries := _entries(source, *stamp)):
        stored = {**sidecar.read(derived), _FIELD: _ENTRIES.dump_python(entries, exclude_defaults=True)}
        write_atomically(sidecar_path(derived), sidecar.serialise(stored))


def _characters(
    home: Home, config: Config, characters: Sequence[Character], items: Sequence[Item]
) -> dict[str, CarriedCharacter]:
    used, records, usual, carried = {item.character for item in items}, read_remembered(home), Config().characters, {}
    for character in (each for each in characters if each.name in used):
        name, art = character.name, Tachie(CharacterProfile.of(character).json).source
        settings = config.characters.get(name, CharacterSettings())
        faces = {**settings.expressions, **records.get(name, Remembered()).faces_of(art)}
        aliases = [alias for alias in settings.aliases if alias not in usual.get(name, CharacterSettings()).aliases]
        if faces or aliases:
            carried[name] = CarriedCharacter(art=art, faces=faces, aliases=aliases)
    return carried


def _put(home: Home, path: Path, entry: Json) -> bool:
    if _identity(home) is None:
        if not entry:
            return False
        write_atomically(home.identity, secrets.token_hex(8).encode())
    name = _identity(home)
    while True:  # Again if a marker was changed in between.
        found = sidecar.read_content(path)
        stored = sidecar.parse(found, path)
        entries = stored[_FIELD] if isinstance(stored.get(_FIELD), dict) else {}
        if entries.pop(name, {}) == entry:
            return False
        content = sidecar.serialise({**stored, _FIELD: entries | ({name: entry} if entry else {})})
        if sidecar.swap(path, found, content, _FIELD):
            return True


def _identity(home: Home) -> str | None:
    """Random, since the homes of two PCs may have the same path. None until the home first writes an entry."""
    return home.identity.read_text(encoding="ascii", errors="replace") if home.identity.exists() else None


@lru_cache(maxsize=8)
def _entries(project: Path, _modified: int, _size: int) -> dict[str, Carried]:
    try:
        return _ENTRIES.validate_python(sidecar.read(project).get(_FIELD, {}))
    except (Ymm4dError, ValidationError) as error:  # The project can be edited all the same.
        log.warning("The faces and readings beside %s cannot be read: %s", project, error)
        return {}
