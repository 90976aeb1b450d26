"""Finds which journalled edits a timeline has lost, and how to put them back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ymm4d.errors import Ymm4dError
from ymm4d.timeline.changes import Change, ChangeSet, applied, check
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot


@dataclass(frozen=True)
class Replay:
    """What a timeline lacks of the journalled edits."""

    changes: list[Change]  # One change set that puts back all that can be.
    lost: list[set[str]]  # For each edit, the ids (as journalled) of the items whose change is missing.
    conflicts: list[Json]  # What cannot be put back: `reason` is "changed" or "overlap".
    left_out: list[Item]  # The items of those conflicts, as they were journalled.

    def all_on(self, snapshot: Snapshot) -> Snapshot:
        """The timeline with nothing missing. What cannot be put back in its place goes in front of all else."""
        ids = {item.id for item in self.left_out}
        items = [item for item in applied(snapshot, self.changes).items if item.id not in ids]
        free = max((item.layer for item in items), default=-1) + 1
        return replace(snapshot, items=[*items, *(item.placed(layer=free + item.layer) for item in self.left_out)])


def replay(snapshot: Snapshot, edits: Sequence[ChangeSet]) -> Replay:
    """Plays `edits` over the timeline in order, each change only onto its own `before`.

    Items are found by revision, which covers their position and outlasts an epoch. What is still there is
    skipped, and what was done and later taken back cancels out.
    """
    timeline = _Simulation(snapshot)
    played = [timeline.play(changes) for changes in _possibly_lost(edits, set(timeline.slot_by_revision))]
    net = {
        slot: Change(before, after and _in_place_of(before, after))
        for slot, (before, after) in timeline.touched().items()
        if (before and before.revision) != (after and after.revision)
    }
    lost = [{item_id for slot, item_id in slots if slot in net} for slots in played]
    changes, blocked = _without_overlaps(snapshot, list(net.values()))
    changed = [item for item in _last_written(edits) if item.revision not in timeline.slot_by_revision]
    conflicts = [_conflict(item, "changed") for item in changed] + [_conflict(item, "overlap") for item in blocked]
    return Replay(changes, lost, conflicts, list({item.id: item for item in changed + blocked}.values()))


def _possibly_lost(edits: Sequence[ChangeSet], present: set[str]) -> list[ChangeSet]:
    """The edits without the changes that the timeline shows to be there.

    Look-alike items take each other's revisions as they shift, so an old change can match the wrong one.
    Finding the point in the history that fits the timeline as a whole leaves no such doubt.
    """
    reached = _closest_point(edits, present)
    expected = _last_written(edits[:reached])
    missing = {key for item in expected if item.revision not in present for key in (item.id, item.revision)}
    unexpected = present - _revisions_at(edits, reached)
    earlier: list[ChangeSet] = []
    for changes in reversed(edits[:reached]):
        kept = [
            change
            for change in changes
            if (change.after and missing & {change.after.id, change.after.revision})
            or (change.before and change.before.revision in unexpected)
        ]
        missing |= {key for change in kept if change.before for key in (change.before.id, change.before.revision)}
        earlier.append(kept)
    return [*reversed(earlier), *edits[reached:]]


def _closest_point(edits: Sequence[ChangeSet], present: set[str]) -> int:
    """After how many edits the history is most like the timeline; the latest of equals."""
    fit = best_fit = best = 0
    for count, changes in enumerate(edits, 1):
        for change in changes:
            fit += (change.after is not None) * (1 if change.item.revision in present else -1)
            fit -= 0 if change.before is None else 1 if change.before.revision in present else -1
        if fit >= best_fit:
            best_fit, best = fit, count
    return best


def _revisions_at(edits: Sequence[ChangeSet], point: int) -> set[str]:
    revisions = {item.revision for item in _last_written(edits)}
    for changes in reversed(edits[point:]):
        revisions -= {change.after.revision for change in changes if change.after}
        revisions |= {change.before.revision for change in changes if change.before}
    return revisions


def _in_place_of(before: Item | None, after: Item) -> Item:
    """A journalled item under the handle and id that it has in this epoch, or as a new one."""
    if before is None:
        return after.with_identity()
    return after.with_identity(before.handle, before.id if before.tag == after.tag else after.id)


class _Simulation:
    """Items in numbered slots, since ids of untagged items mean nothing in another epoch."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._original = list(snapshot.items)
        self._current: dict[int, Item | None] = {}
        self._next_slot = len(self._original)
        self.slot_by_revision = {item.revision: slot for slot, item in enumerate(self._original)}
        self._tags = {item.tag for item in self._original if item.tag}
        self._slot_by_played_id: dict[str, int] = {}

    def play(self, changes: ChangeSet) -> list[tuple[int, str]]:
        # Look-alikes that shift into each other's places confuse a check item by item, so judge the whole first.
        if all(change.after and self._is_done(change) for change in changes):
            return []
        whole = all(self._slot_of(change) is not None for change in changes if change.before)
        due = [
            (change, self._slot_of(change))
            for change in changes
            if (whole and change.before) or not self._is_done(change)
        ]
        due = [(change, slot) for change, slot in due if slot is not None or change.before is None]
        for _, slot in due:
            if slot is not None:
                self._vacate(slot)
        return [(self._occupy(slot, change), change.item.id) for change, slot in due]

    def touched(self) -> dict[int, tuple[Item | None, Item | None]]:
        return {
            slot: (self._original[slot] if slot < len(self._original) else None, item)
            for slot, item in self._current.items()
        }

    def _is_done(self, change: Change) -> bool:
        if change.after is None:
            return False
        if change.before is None and change.after.persistent:
            return change.after.tag in self._tags
        return change.after.revision in self.slot_by_revision

    def _slot_of(self, change: Change) -> int | None:
        if change.before is None:
            return None
        # An item that this replay has put back is ours alone, even if a person touched it between two edits.
        return self.slot_by_revision.get(change.before.revision, self._slot_by_played_id.get(change.before.id))

    def _vacate(self, slot: int) -> None:
        item = self._current[slot] if slot in self._current else self._original[slot]
        if item:
            self.slot_by_revision.pop(item.revision, None)
            self._slot_by_played_id.pop(item.id, None)
            self._tags.discard(item.id)

    def _occupy(self, slot: int | None, change: Change) -> int:
        if slot is None:
            slot, self._next_slot = self._next_slot, self._next_slot + 1
        self._current[slot] = after = change.after
        if after:
            self.slot_by_revision[after.revision] = self._slot_by_played_id[after.id] = slot
            self._tags.add(after.id)
        return slot


def _last_written(edits: Sequence[ChangeSet]) -> list[Item]:
    by_id: dict[str, Item] = {}
    id_by_revision: dict[str, str] = {}
    for changes in edits:
        for before in (change.before for change in changes if change.before):
            by_id.pop(before.id, None)
            by_id.pop(id_by_revision.pop(before.revision, ""), None)
        for after in (change.after for change in changes if change.after):
            by_id[after.id] = after
            id_by_revision[after.revision] = after.id
    return list(by_id.values())


def _without_overlaps(snapshot: Snapshot, changes: list[Change]) -> tuple[list[Change], list[Item]]:
    blocked: list[Item] = []
    while True:
        try:
            check(snapshot, changes)
        except Ymm4dError as error:
            culprits = error.details.get("item_ids") or [error.details["item_id"]]
            blocked += [change.item for change in changes if change.item.id in culprits]
            changes = [change for change in changes if change.item.id not in culprits]
        else:
            return changes, blocked


def _conflict(item: Item, reason: str) -> Json:
    return {"item_id": item.id, "type": item.type, "frame": item.frame, "layer": item.layer, "reason": reason}
