"""The cast of the open project, and the voice that one of its lines needs."""

import asyncio
from collections.abc import Sequence

from ymm4d.config import added_readings
from ymm4d.editors.port import MadeVoice, VoiceSpec, Workspace
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.projects.app import App
from ymm4d.projects.carried import Carried, from_other_homes
from ymm4d.projects.session import Session
from ymm4d.timeline.cast import Cast
from ymm4d.timeline.views import json_by_name
from ymm4d.typesetting.wrapping import Room, wrapped


async def read_cast(editor: Workspace, app: App) -> Cast:
    characters = json_by_name(await editor.characters(), with_layers=True)
    others = await from_other_homes(app.home, editor)
    aliases = {name: each.aliases for name, each in app.config.characters.items()}
    for name, carried in (each for other in others for each in other.characters.items()):
        aliases[name] = [*aliases.get(name, ()), *carried.aliases]
    return Cast(characters, aliases, await _with_own_readings(app, others))


async def read_dictionary(editor: Workspace, app: App) -> dict[str, str]:
    """The readings that hold in the editor's project: this home's, and those that it brought from others."""
    return await _with_own_readings(app, await from_other_homes(app.home, editor))


async def _with_own_readings(app: App, others: Sequence[Carried]) -> dict[str, str]:
    brought = {word: reading for other in others for word, reading in other.readings.items()}
    decided_here = await asyncio.to_thread(added_readings, app.home.readings) if brought else {}
    return {word: reading for word, reading in brought.items() if word not in decided_here} | app.config.readings


def voice_spec(
    cast: Cast, character: str, text: str, picture_width: int, reading: str | None = None, speed: int | None = None
) -> VoiceSpec:
    """Resolves the name, wraps the subtitle and applies the reading dictionary. Wrapping takes CPU time.

    `reading` is plain Japanese that is spoken instead of `text`.
    """
    name = cast.resolve(character)
    shown = wrapped(text, Room.of(cast.characters[name], picture_width))
    spoken = cast.spoken(reading or text)
    return VoiceSpec(name, shown, None if spoken == shown else spoken, speed=speed)


async def voices_until_failure(
    session: Session, specs: Sequence[VoiceSpec]
) -> tuple[list[MadeVoice], Ymm4dError | None]:
    """The voices before the first that fails, and fails again, and why that one did."""
    made: list[MadeVoice] = []
    # After a failure, those before it are in the journal, so asking for one at a time comes to it at once.
    for batches in ([specs], [[spec] for spec in specs]):
        try:
            for batch in batches:
                done, due = len(made), len(made) + len(batch)
                made += await session.voices(batch, (0.9 * done / len(specs), 0.9 * due / len(specs))) if batch else []
        except Interruption:
            raise
        except Ymm4dError as error:
            failure = error
        else:
            return made, None
    return made, failure
