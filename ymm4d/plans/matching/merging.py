"""Merges one item's fields three ways: what the plan had, what it wants now, and what is there."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ymm4d.timeline.changes import holds
from ymm4d.timeline.items import REGENERATED_FIELDS, VOICE_FIELDS, Item, Json
from ymm4d.timeline.views import Key, Kind, Playback
from ymm4d.timeline.views.animation import animations_in, follows_keyframes, is_animation, key_frames
from ymm4d.timeline.views.keyframes import curve_of, refitted, resized, with_curve
from ymm4d.timeline.views.styling import styled_runs

OnConflict = Literal["refuse", "keep", "overwrite", "reset"]

_NOT_MERGED = frozenset({Key.TYPE, Key.REMARK, Key.SHOWS_WAVEFORM, Key.IS_LOCKED, *Key.PLACE, *REGENERATED_FIELDS})
_NOT_MERGED_ON_VOICES = _NOT_MERGED | frozenset(VOICE_FIELDS)


@dataclass(frozen=True)
class MergePolicy:
    """Whose value wins where a person has changed one of the plan's items."""

    revises: bool = False  # False: a person's change to one of the plan's items stops the apply.
    on_conflict: OnConflict = "refuse"
    voices_drafts: frozenset[str] = frozenset()  # The characters whose draft lines get a new voice.

    @property
    def plan_wins(self) -> bool:
        return self.on_conflict in ("overwrite", "reset")


@dataclass
class Merge:
    writes: Json = field(default_factory=dict)
    by_hand: list[str] = field(default_factory=list)  # The fields that keep a person's value.
    conflicts: list[str] = field(default_factory=list)  # Those of them that the plan changed too.
    curves: list[str] = field(default_factory=list)  # The fields that the plan gives keyframes, then or now.


def merge_fields(base: Json, wanted: Json, asked: Json, current: Item, policy: MergePolicy) -> Merge:
    """Decides which fields to write on `current`, and which keep a person's value.

    `base` and `wanted` are whole items. `asked` has the fields that the plan sets, then or now.
    """
    merge = Merge(curves=[name for name in asked if _moves(base.get(name)) or _moves(wanted.get(name))])
    skipped = _NOT_MERGED_ON_VOICES if current.type == Kind.VOICE else _NOT_MERGED
    skipped = skipped - {Key.DECORATIONS} if Key.DECORATIONS in asked else skipped
    there = current.as_json()
    for name, value in wanted.items():
        had, has, want = base.get(name, value), there.get(name, value), value
        if name in merge.curves:
            if there.get(name) == value and there.get(Key.KEYFRAMES) == wanted.get(Key.KEYFRAMES):
                continue
            had, has, want = (_course(Item(each).placed(length=current.length), name) for each in (base, there, wanted))
        elif (
            name in skipped
            or (name == Key.KEYFRAMES and merge.curves)
            or ((had is want or had == want) and (has is want or has == want))
        ):
            continue
        elif name == Key.DECORATIONS:
            had, has, want = map(styled_runs, (had, has, want))
        if holds(want, has):
            continue
        conflict = name in asked and not _same(had, want)
        if holds(had, has) or policy.on_conflict == "reset" or (conflict and policy.plan_wins):
            merge.writes[name] = (value or []) if name == Key.DECORATIONS else value
        else:
            merge.by_hand.append(name)
            merge.conflicts += [name] * conflict
    return merge


def _moves(value: Any) -> bool:
    return is_animation(value) and follows_keyframes(value)


def _course(item: Item, name: str) -> Any:
    """A curve without the keys that it has only for the sake of the item's other curves."""
    if not is_animation(item.field(name)):
        return item.field(name)
    curve = curve_of(item, (name,))
    return [curve.kind, [[frame, round(value, 4)] for frame, value in curve.keys.items()]]


def merged_item(current: Item, wanted: Item, asked: Json, merge: Merge, sound: Json, upkeep: Json) -> Item:
    """`current` in the place of `wanted`, with what the merge writes, a line's new `sound` and its `upkeep`."""
    writes = {name: value for name, value in merge.writes.items() if name not in merge.curves}
    writes |= {name: value for name, value in sound.items() if name != Key.DECORATIONS}
    if writes.get(Key.TEXT, writes.get(Key.LINE, current.text)) != current.text:
        # The former ones count the characters of the former text.
        writes[Key.DECORATIONS] = asked.get(Key.DECORATIONS) or sound.get(Key.DECORATIONS) or []
    if (wanted.frame, wanted.layer) != (current.frame, current.layer):
        writes |= {Key.FRAME: wanted.frame, Key.LAYER: wanted.layer}
    resizes = wanted.length != current.length
    after = current.changed(upkeep) if upkeep else current
    after = resized(after, wanted.length) if resizes else after
    if resizes or any(name in merge.writes for name in merge.curves):
        after = _with_curves(after, wanted, [name for name in merge.curves if name not in merge.by_hand])
    if key_frames(after):  # An effect that moves needs a value at each keyframe.
        writes = {name: refitted(value, wanted, after) if name in asked else value for name, value in writes.items()}
    after = after.changed(writes) if writes else after
    if Key.READING in sound and Playback(current).offset:
        after = Playback(after).with_offset(0)  # The offset would cut into the new words.
    return current if after is current or after.as_json() == current.as_json() else after


def _with_curves(item: Item, wanted: Item, names: list[str]) -> Item:
    """Keyframes serve every curve of an item, so a person's curves keep theirs."""
    others = (curve for place, curve in animations_in(item.as_json()) if place[0] not in names)
    if names and not any(map(follows_keyframes, others)):
        return item.changed(wanted.fields([*names, Key.KEYFRAMES]))
    for name in names:
        item = with_curve(item, (name,), curve_of(wanted, (name,)))
    return item


def _same(one: Any, other: Any) -> bool:
    return holds(one, other) or holds(other, one)
