"""The daemon's copy of YMM4's timelines, kept current by applying only what changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ymm4d.editors.port import ProjectState, TimelineInfo
from ymm4d.editors.shortening import Restorer, Shortener
from ymm4d.editors.ymm4.protocol import EDITOR_NAME
from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Pin, Snapshot, VideoInfo


class Row(NamedTuple):
    item: Item
    version: int
    stamp: str  # The plugin's own hash of the item, which it compares in the turn that commits.


def to_row(sent: Json, restorer: Restorer) -> Row:
    return Row(Item(restorer.restore(sent["data"], sent["whole"]), sent["handle"]), sent["version"], sent["stamp"])


def to_state(status: Json) -> ProjectState:
    return ProjectState(
        Pin(EDITOR_NAME, status["path"], status["timeline_id"]),
        status["epoch"],
        status["counter"],
        status["saved_counter"],
        status["unsaved"],
        _video(status, status["timeline_id"]),
        [TimelineInfo(each["id"], each["name"]) for each in status["timelines"]],
    )


def _video(status: Json, timeline_id: str) -> VideoInfo:
    return next(VideoInfo(**each["video"]) for each in status["timelines"] if each["id"] == timeline_id)


class TimelineMirror:
    def __init__(self) -> None:
        self.sequence = 0
        self.items: dict[str, Item] = {}
        self._rows: dict[str, Row] = {}
        self._snapshot: Snapshot | None = None

    def absorb(self, status: Json, delta: Json, rows: Sequence[Row]) -> Snapshot:
        """Answers can overtake each other, so one that is older than the mirror leaves it as it is."""
        last = self._snapshot
        if last and delta["sequence"] < self.sequence:
            return last
        self.sequence = delta["sequence"]
        if last and not (rows or delta["removed"] or delta["full"]) and last.counter == status["counter"]:
            return last
        gone = self.items.keys() - {row.item.handle for row in rows} if delta["full"] else delta["removed"]
        for handle in gone:
            self.items.pop(handle, None)
            self._rows.pop(handle, None)
        for row in rows:
            handle = row.item.handle
            if handle not in self._rows or self._rows[handle].version != row.version:
                self._rows[handle], self.items[handle] = row, row.item
        self._snapshot = Snapshot(
            Pin(EDITOR_NAME, status["path"], delta["id"]),
            status["epoch"],
            status["counter"],
            _video(status, delta["id"]),
            list(self.items.values()),
            delta["length"],
            delta["settings"],
        )
        return self._snapshot

    def encode(self, change: Change, shortener: Shortener) -> Json:
        """A `before` that no longer holds gets no stamp, which the plugin refuses unless that commit has landed."""
        if change.before is None:
            fields, whole = shortener.shorten(change.item.data)
            return {"fields": fields, "whole": whole}
        before, row = change.before, self._rows.get(change.before.handle)
        holds = row and (row.item.data is before.data or row.item.revision == before.revision)
        written = change.fields_set() if change.after else None
        return {"handle": before.handle, "stamp": row.stamp if row and holds else None, "fields": written}


@dataclass
class EpochMirror:
    epoch: str | None = None
    timelines: dict[str, TimelineMirror] = field(default_factory=dict)
