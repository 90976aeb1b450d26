"""The cast of the open project, and the voice that one of its lines needs."""

from ymm4d.config import Config
from ymm4d.editors.port import Editor, VoiceSpec
from ymm4d.timeline.cast import Cast, subtitle_columns, wrapped


async def read_cast(editor: Editor, config: Config) -> Cast:
    characters = {
        character.name: {**character.data, "Layer": character.layer} for character in await editor.characters()
    }
    return Cast(characters, {name: each.aliases for name, each in config.characters.items()}, config.readings)


def voice_spec(
    cast: Cast, character: str, text: str, picture_width: int, reading: str | None = None, speed: int | None = None
) -> VoiceSpec:
    """Resolves the name, wraps the subtitle and applies the reading dictionary. Wrapping takes CPU time.

    `reading` is plain Japanese that is spoken instead of `text`.
    """
    name = cast.resolve(character)
    shown = wrapped(text, subtitle_columns(cast.characters[name], picture_width))
    spoken = cast.spoken(reading or text)
    return VoiceSpec(name, shown, None if spoken == shown else spoken, speed=speed)
