"""Synthesising the voice of a single item, new or reworded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ymm4d.editing.readings import words_of
from ymm4d.editing.speakers import read_cast
from ymm4d.editors.port import ItemSpec, MadeVoice, VoiceSpec
from ymm4d.projects.session import Session
from ymm4d.timeline.cast import Cast
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.views import Key, Voice
from ymm4d.timeline.views.keyframes import refitted
from ymm4d.timeline.views.voicevox import morae_of

_OF_THE_ITEM = (*Key.PLACE, Key.KEYFRAMES, Key.REMARK, Key.GROUP)
_OF_THE_CHARACTER = (Key.FACE, Key.TACHIE, Key.VOICE_PARAMETERS)


async def make_voice(session: Session, spec: VoiceSpec) -> MadeVoice:
    """A dry run synthesises too, off the timeline: with an estimate it would meet other overlaps."""
    if session.dry_run:
        [voice] = [each async for each in session.workspace.make_voices([spec])]
    else:
        [voice] = await session.voices([spec])
    return voice


def sounding_frames(voice: Item, fps: int) -> float:
    return Voice(voice).frames_for(Voice(voice).seconds, fps)


async def revoiced(session: Session, voice: Item, reading: str | None, fps: int, was: Item) -> tuple[Item, int, Json]:
    """`voice` saying its line, or else `reading`; the length that this needs; and what to tell the user.

    It keeps the tuning of its morae if it `was` read the same, in the same style.
    """
    cast = await read_cast(session.workspace, session.app)
    is_same = (reading, Voice(voice).parameters.style_id) == (Voice(was).reading, Voice(was).parameters.style_id)
    made = await make_voice(session, replace(spec_for(voice, cast, reading), morae=morae_of(was) if is_same else None))
    return *saying(voice, made.item, fps), {"length_source": made.length_source}


def spec_for(voice: Item, cast: Cast, reading: str | None, words: str | None = None) -> VoiceSpec:
    """Asks for a voice again with its own parameters: as `reading`, or else `words` or its line by the dictionary."""
    own, text = Voice(voice).parameters, Voice(voice).line
    spoken = cast.spoken(words or text)
    name, speed = cast.resolve(voice.character or ""), own.speed and round(own.speed)
    return VoiceSpec(name, text, None if spoken == text else spoken, reading, speed, own.json or None)


def saying(voice: Item, made: Item, fps: int) -> tuple[Item, int]:
    """`voice` with the sound of `made`, and the length that this needs at its own playback speed."""
    after = Voice(voice).with_synthesis_of(made)
    return after, max(made.length + round(sounding_frames(after, fps) - sounding_frames(made, fps)), 1)


def loses_real_sound(line: Item, made: Item) -> bool:
    """Whether a draft would take the place of what the line's own engine made."""
    return bool(Voice(line).seconds) and not Voice(line).is_draft and Voice(made).is_draft


async def with_own_readings(session: Session, lines: Sequence[Item], casts: Sequence[Cast]) -> list[Item]:
    """The lines whose reading the engine gives by no cast's dictionary, such as those that a person mended."""
    doubted = [line for line in lines if Voice(line).reading]
    for cast in casts:
        # An engine may read a line otherwise with its line breaks than without.
        for words in (words_of, lambda line: Voice(line).line):
            made = await session.voices([spec_for(line, cast, None, words(line)) for line in doubted])
            pairs = zip(doubted, made, strict=True)
            doubted = [line for line, voice in pairs if Voice(voice.item).reading != Voice(line).reading]
    return doubted


async def recast(session: Session, item: Item, name: str) -> Item:
    """The item as another character's. What was the old one's default becomes the new one's."""
    cast = await read_cast(session.workspace, session.app)
    name = cast.resolve(name)
    if name == item.character:
        return item
    kind: Any = item.type
    speakers = [name, item.character if item.character in cast.characters else name]
    new, old = await session.workspace.make_items([ItemSpec(kind, item.text, character=each) for each in speakers])
    fields = {
        key: refitted(value, None, item)
        for key, value in new.without(_OF_THE_ITEM).items()
        if item.has(key) and (key in _OF_THE_CHARACTER or item.field(key) == old.field(key))
    }
    return item.changed({**fields, Key.CHARACTER: name})
