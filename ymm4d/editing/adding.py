"""Making one new item, and putting it on the timeline."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from ymm4d.editing.effects import read_effects
from ymm4d.editing.faces import named_expressions
from ymm4d.editing.loadable_values import require_loadable
from ymm4d.editing.media_files import playable_seconds, shown_size, tracks_to_play
from ymm4d.editing.speakers import read_cast, voice_spec
from ymm4d.editing.targets import character_of, unused_tag
from ymm4d.editing.voicing import make_voice
from ymm4d.editors.port import ItemSpec
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.audibility import Mixer
from ymm4d.timeline.changes import Change
from ymm4d.timeline.framing import contained_zoom
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Audio, Kind
from ymm4d.timeline.views.settings import ItemSettings, source_frames, with_settings
from ymm4d.timeline.views.shapes import Shape, with_shape

_SHARED_WITH_TRACKS = {"source_start", "speed", "loop", "fade_in", "fade_out"}


@dataclass(frozen=True)
class Addition:
    """Where a new item goes, and how it is to look and sound."""

    frame: int
    layer: int
    settings: ItemSettings
    length: int | None = None  # None leaves it the length that it was made with.
    expression: str | None = None
    shape: Shape | None = None  # Of a shape item.


async def add_item(session: Session, snapshot: Snapshot, spec: ItemSpec, addition: Addition) -> Proposal:
    """Adds any item but a voice."""
    if spec.path:
        return await _add_media(session, snapshot, spec, Path(spec.path), addition)
    [item] = await session.workspace.make_items([spec])
    if addition.shape:
        item = with_shape(item, addition.shape)
    return await _proposal(session, snapshot, item.placed(length=addition.length), addition, {})


async def _add_media(session: Session, snapshot: Snapshot, spec: ItemSpec, path: Path, addition: Addition) -> Proposal:
    """Unless told otherwise, a picture is kept within the screen, and a recording plays all its tracks to its end."""
    settings, length, tracks = addition.settings, addition.length, list[int]()
    seconds = await asyncio.to_thread(playable_seconds, path, spec.type)
    if settings.zoom is None and (size := await asyncio.to_thread(shown_size, path, spec.type)):
        settings = settings.model_copy(update={"zoom": contained_zoom(size, snapshot.video)})
    if spec.type in Kind.RECORDINGS:
        to_the_end = source_frames(seconds, settings, snapshot.video.fps)
        length = length or to_the_end
        tracks += await asyncio.to_thread(tracks_to_play, path, settings.audio_track)
        settings = settings.model_copy(update={"audio_track": tracks[0] if any(tracks[:1]) else None})
    sounds = [ItemSpec(Kind.AUDIO, path=spec.path) for _ in tracks[1:]]
    item, *blanks = await session.workspace.make_items([spec, *sounds])
    fitted = {"zoom": settings.zoom} if settings.zoom != addition.settings.zoom else {}
    own = await _proposal(session, snapshot, item.placed(length=length), replace(addition, settings=settings), fitted)
    further = _further_tracks(
        session, snapshot, own.changes[0].item, dict(zip(tracks[1:], blanks, strict=True)), settings
    )
    return replace(own, changes=[*own.changes, *(Change(None, each) for each in further)])


def _further_tracks(
    session: Session, snapshot: Snapshot, clip: Item, blanks: Mapping[int, Item], settings: ItemSettings
) -> Iterator[Item]:
    """An item plays one track, so each other one gets an audio item in step with the clip, on a free layer above."""
    taken = {each.layer for each in snapshot.in_order if each.frame < clip.end and each.end > clip.frame}
    mixer = Mixer(snapshot)
    free = (layer for layer in count(clip.layer + 1) if layer not in taken and not mixer.hides(layer))
    in_step = {**settings.model_dump(include=_SHARED_WITH_TRACKS), "volume": Audio(clip).volume.first}
    for (track, blank), layer in zip(blanks.items(), free, strict=False):
        sound = blank.placed(frame=clip.frame, layer=layer, length=clip.length)
        sound = with_settings(sound, ItemSettings(**in_step, audio_track=track))
        yield sound.tagged(unused_tag(session, snapshot, clip.frame, clip.layer, "track", track))


async def add_spoken_line(
    session: Session, snapshot: Snapshot, character: str, text: str, reading: str | None, addition: Addition
) -> Proposal:
    """Synthesises a line, and adds it at its real length."""
    cast = await read_cast(session.workspace, session.app)
    speed = round(addition.settings.speed) if addition.settings.speed else None
    spec = await asyncio.to_thread(voice_spec, cast, character, text, snapshot.video.width, reading, speed)
    made = await make_voice(session, spec)
    return await _proposal(session, snapshot, made.item, addition, {"length_source": made.length_source})


async def _proposal(session: Session, snapshot: Snapshot, item: Item, addition: Addition, result: Json) -> Proposal:
    item, settings = item.placed(frame=addition.frame, layer=addition.layer), addition.settings
    if addition.expression:
        expressions = await named_expressions(session.app, session.workspace, snapshot)
        item = await asyncio.to_thread(expressions.applied, item, addition.expression)
    effects = await read_effects(session.workspace, settings.effect_names())
    item = with_settings(item, settings, await character_of(session, item), effects)
    params = (value for effect in settings.chosen_effects() for value in effect.params.values())
    await require_loadable(session, snapshot, item, params)
    item = item.tagged(unused_tag(session, snapshot, addition.frame, addition.layer))
    return Proposal([Change(None, item)], result, item.id, verify_code="ADD_NOT_VERIFIED")
