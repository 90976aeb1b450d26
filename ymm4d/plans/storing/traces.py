"""Tells from a timeline alone which of a plan's revisions it has.

A revision leaves traces: for some of the items that it changed, marks of what they were before and after. Undo, a
rollback and a lost save all take away whole revisions, the last first, and then the timeline shows the earlier marks.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ymm4d.plans.matching.records import Origin, Place, origin_of
from ymm4d.plans.storing.formats import (
    Trace,
)
from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import REGENERATED_FIELDS, Item, digest
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Key
from ymm4d.timeline.views.animation import is_animation, numbers
from ymm4d.timeline.views.styling import styled_runs

PRESENT, PLACE = "present", "place"  # What a trace can be of, besides a field.
_TRACES_OF_A_SORT = 12
_NOT_TRACED = frozenset({Key.REMARK, *Key.PLACE, *REGENERATED_FIELDS})


def traces_of(changes: Sequence[Change], origins: Mapping[str, Origin | None]) -> list[Trace]:
    """A bounded sample of traces. `origins` has, by item id, what an adopted item is known by without its tag."""
    sorts: dict[str, list[Trace]] = {"added": [], "removed": [], "edited": [], "moved": []}
    # In order of id, so that revisions of the same items sample the same ones.
    for change in sorted(changes, key=lambda change: change.item.id):
        for sort, name in _changed(change):
            if len(sorts[sort]) < _TRACES_OF_A_SORT:
                before, after = _mark(change.before, name), _mark(change.after, name)
                sorts[sort] += [trace(change.item.id, origins.get(change.item.id), name, before, after)] * (
                    before != after
                )
    return [each for found in sorts.values() for each in found]


def trace(item_id: str, origin: Origin | None, of: str, before: object, after: object) -> Trace:
    made = Trace(item_id=item_id, of=of, before=before, after=after)
    return {**made, "origin": mark_of(origin)} if origin else made


def mark_of(value: object) -> str:
    """A short hash that stands for a value."""
    return digest(value)[:10]


def _changed(change: Change) -> Iterator[tuple[str, str]]:
    if change.before is None or change.after is None:
        yield "removed" if change.before else "added", PRESENT
        return
    if Place.of(change.before) != Place.of(change.after):
        yield "moved", PLACE
    yield from (("edited", name) for name in change.fields_set() if name not in _NOT_TRACED)


def _mark(item: Item | None, of: str) -> object:
    if of == PRESENT:
        return item is not None
    if item is None:
        return None
    value = [item.frame, item.layer, item.length] if of == PLACE else item.field(of)
    value = styled_runs(value) if of == Key.DECORATIONS else value
    # Editors spell the rest of an animation their way.
    return mark_of(numbers(value) if is_animation(value) else value)


class _Key(NamedTuple):
    item_id: str
    of: str


class TimelineEvidence:
    """What a timeline shows of some revisions."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._seen: dict[_Key, object] = {}

    def undone_count(self, revisions: Sequence[Sequence[Trace]]) -> int:
        """How many of the newest revisions the timeline lacks. Each is given by its traces, newest first."""
        undone = last_missing = 0
        earliest: dict[_Key, object] = {}  # The marks as they were before all the revisions looked at so far.
        latest: dict[_Key, object] = {}
        for count, traces in enumerate(revisions, 1):
            for each in traces:
                key = self._look_at(each)
                earliest[key] = each["before"]
                latest.setdefault(key, each["after"])
            # What a later revision set back is no sign of an undo.
            telling = [each for each in traces if latest[_key(each)] != each["before"]]
            is_missing = self._verdict(telling, earliest) < 0
            # A revert that seems to stand after a missing revision may have gone, together with what it set back.
            explains_a_gap = last_missing > undone and len(telling) < len(traces)
            if (is_missing or explains_a_gap) and all(
                self._verdict(each, earliest) <= 0 for each in _comparable(revisions[:count])
            ):
                undone = count
            last_missing = count if is_missing else last_missing
        return undone

    def _verdict(self, traces: Sequence[Trace], earliest: Mapping[_Key, object]) -> int:
        """Positive if the revision is on the timeline, negative if it is not, and 0 if nothing tells.

        A person can set one thing back by hand. So it is undone only if neither contents nor places speak for it.
        """
        votes: Counter[bool] = Counter()  # For places, and for the rest.
        is_gutted = any(self._seen[_key(each)] is None for each in traces)
        for each in traces:
            now, before = self._seen[_key(each)], earliest[_key(each)]
            if before == each["after"] or (
                now is False and is_gutted
            ):  # Where other items are gone, absence tells nothing.
                continue
            if now is True and each["after"] is True:
                return 1
            votes[each["of"] == PLACE] += (now == each["after"]) - (now == before)
        return 1 if max(votes.values(), default=0) > 0 else votes.total()

    def _look_at(self, trace: Trace) -> _Key:
        key = _key(trace)
        if key not in self._seen:
            item = self._snapshot.by_id.get(key.item_id)
            if item is None and key.item_id in self._snapshot.ambiguous_ids:
                item = next(each for each in self._snapshot.in_order if each.tag == key.item_id)
            self._seen[key] = _mark(
                item or (self._untagged.get(trace["origin"]) if "origin" in trace else None), key.of
            )
        return key

    @cached_property
    def _untagged(self) -> dict[str, Item]:
        return {mark_of(origin_of(item)): item for item in self._snapshot.items if not item.tag}


def _comparable(revisions: Sequence[Sequence[Trace]]) -> Iterator[list[Trace]]:
    """Each revision's traces, without those of fields that an older one of them may have changed beyond its sample."""
    known: set[_Key] = set()
    unsampled_from: str | None = None
    for traces in reversed(revisions):
        edits = [each for each in traces if each["of"] not in (PRESENT, PLACE)]
        doubtful = [
            each for each in edits if unsampled_from and each["item_id"] >= unsampled_from and _key(each) not in known
        ]
        yield [each for each in traces if each not in doubtful]
        known.update(_key(each) for each in edits if each not in doubtful)
        if len(edits) >= _TRACES_OF_A_SORT:
            unsampled_from = min(edits[-1]["item_id"], unsampled_from or edits[-1]["item_id"])


def _key(trace: Trace) -> _Key:
    return _Key(trace["item_id"], trace["of"])
