"""Setting an item's properties, with the new voice or length that follows from them."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ymm4d.editing.loadable_values import require_loadable
from ymm4d.editing.media_files import playable_seconds
from ymm4d.editing.motion import carried_curves
from ymm4d.editing.targets import character_of
from ymm4d.editing.voicing import recast, revoiced
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.arranging import require_unlocked
from ymm4d.timeline.changes import Change
from ymm4d.timeline.edit_ripples import after_resizing
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.tracks import further_tracks, with_tracks
from ymm4d.timeline.views import Key, Kind, Voice
from ymm4d.timeline.views.animation import Place
from ymm4d.timeline.views.keyframes import resized
from ymm4d.timeline.views.properties import shown_value, with_properties
from ymm4d.timeline.views.property_paths import locate, name_of, value_in

_CHARACTER, _LINE, _READING, _LENGTH = (Key.CHARACTER,), (Key.LINE,), (Key.READING,), (Key.LENGTH,)


async def set_properties(
    session: Session, snapshot: Snapshot, item: Item, values: Mapping[str, Any], rippling: Sequence[Item] | None
) -> Proposal:
    """Sets values by the names that users give them. The `rippling` items follow a change of length."""
    given = {locate(item, name): value for name, value in values.items()}
    if list(given) != [(Key.IS_LOCKED,)]:
        require_unlocked(item)
    after, result = await _with_all_that_follows(session, snapshot, item, given)
    await require_loadable(session, snapshot, after, given.values())
    result["values"] = {name_of(after, place): shown_value(value_in(after, place)) for place in given}
    if Key.REMARK in result["values"]:
        result["values"][Key.REMARK] = after.remark
    changes, documents = [Change(item, after), *_tracks_in_step(snapshot, item, given)], {}
    if rippling is not None:
        edited = {change.before for change in changes}
        others = [each for each in rippling if each not in edited]
        rippled = await asyncio.to_thread(after_resizing, snapshot, others, item, after)
        changes += rippled.changes
        result |= rippled.summary()
        documents = await carried_curves(session, rippled.refitted)
    return Proposal(changes, result, item.id, documents, verify_code="PROPERTY_VERIFY_FAILED")


async def set_properties_of_all(
    session: Session, snapshot: Snapshot, items: Sequence[Item], values: Mapping[str, Any]
) -> Proposal:
    """Gives each item the same values, as one change set."""
    proposals = [await set_properties(session, snapshot, item, values, None) for item in items]
    following = [change for proposal in proposals for change in proposal.changes[1:] if change.before not in items]
    changes = [*(proposal.changes[0] for proposal in proposals), *following]
    notes = {key: note for proposal in proposals for key, note in proposal.result.items()}
    return Proposal(changes, notes, verify_code="PROPERTY_VERIFY_FAILED")


def _tracks_in_step(snapshot: Snapshot, clip: Item, given: dict[Place, Any]) -> list[Change]:
    """Gives a clip's further sound tracks those of the values that say what plays when."""
    timing = {place: value for place, value in given.items() if place[0] in Key.TIMING}
    if not timing or clip.type not in Kind.RECORDINGS:
        return []
    _, *tracks = with_tracks([clip], further_tracks(each for each in snapshot.items if each.frame == clip.frame))
    return [Change(track, with_properties(track, timing, {})) for track in tracks]


async def _with_all_that_follows(
    session: Session, snapshot: Snapshot, item: Item, given: dict[Place, Any]
) -> tuple[Item, Json]:
    """The item with the values set and, if it is a voice, with the sound and length that they need; and notes."""
    after = await recast(session, item, str(given[_CHARACTER])) if _CHARACTER in given else item
    rest = {place: value for place, value in given.items() if place != _CHARACTER}
    after = with_properties(after, rest, await character_of(session, after))
    if after.source_path and after.source_path != item.source_path:
        await asyncio.to_thread(playable_seconds, Path(after.source_path), item.type)
    if item.type != Kind.VOICE:
        return after, {}
    fps, notes = snapshot.video.fps, dict[str, Any]()
    if _needs_new_sound(Voice(item), Voice(after), given):
        if not (after.text or "").strip():
            raise Ymm4dError(Message("INVALID_ARGUMENT.voice_without_line"))
        # A reading that was corrected by hand stays while the words and the speaker do.
        same_words = (after.text, after.character) == (item.text, item.character) and Voice(item).seconds > 0
        reading = Voice(after).reading if same_words or _READING in given else None
        after, length, notes = await revoiced(session, after, reading or None, fps, item)
    else:
        length = max(1, item.length + round(_sounding_frames(Voice(after), fps) - _sounding_frames(Voice(item), fps)))
    return after if _LENGTH in given else resized(after, length), notes


def _needs_new_sound(before: Voice, after: Voice, given: dict[Place, Any]) -> bool:
    if after.custom_file and after.custom_file == before.custom_file:
        return False  # A custom voice plays a file, whatever its subtitle says.
    reworded = (before.line, before.reading, before.item.character) != (after.line, after.reading, after.item.character)
    return reworded or before.parameters != after.parameters or (_LINE in given and not before.seconds)


def _sounding_frames(voice: Voice, fps: int) -> float:
    return voice.frames_for(voice.seconds, fps)
