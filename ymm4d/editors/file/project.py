"""The open project: our copy of its file, and the log of all that was done to it since.

Every change is a record that is logged and then applied, and a restart applies the same records again.
"""

import copy
import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, cast

from ymm4d.editors.file.document import Document, as_utf8, read_project
from ymm4d.editors.file.edit_log import EditLog
from ymm4d.editors.file.generation import Generation
from ymm4d.editors.file.live_timeline import LiveTimeline
from ymm4d.editors.file.log_records import (
    CalledOff,
    CharacterChanged,
    CommitApplied,
    EpochStart,
    HistoryLost,
    LengthSet,
    LoggedChange,
    LogRecord,
    Moved,
    Opened,
    Retraced,
    SaveBegun,
    SaveFinished,
    TimelineSelected,
)
from ymm4d.editors.file.state import ReplayedState
from ymm4d.editors.file.voice_store import VoiceStore, is_reference
from ymm4d.editors.port import CommitRefused, project_changed
from ymm4d.errors import Ymm4dError
from ymm4d.faults import fault_point
from ymm4d.files import file_stamp, write_atomically, written_aside
from ymm4d.messages import Message
from ymm4d.storage.cache import Cache
from ymm4d.timeline.changes import Change, ChangeSet, differing
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot

ORIGINAL, LOG = "original.json", "edits.log"


class Project:
    """A project file and its unsaved edits. All methods block, one at a time; any thread may read `view`."""

    def __init__(self, original: Path, log: EditLog | None, opened: Opened, document: Document, cache: Cache) -> None:
        """Without a `log` it cannot be changed."""
        self.folder = original.parent
        self.document = document
        self.generation = Generation.of(document)
        self.voices = VoiceStore(original, document.voice_spans if log else {}, cache)
        self._log = log
        self._encoding = opened["encoding"]
        self._stamp_checked: list[int] | None = None  # Spares the next edit from hashing the whole file.
        self._state = ReplayedState(document, opened)
        self.view = self._state.view()

    @classmethod
    def open(
        cls,
        path: Path,
        folder: Path | None,
        cache: Cache,
        document_for: Callable[[bytes, Path, str], Document],
        epoch_for: Callable[[str], str],
    ) -> "Project":
        """Opens a file, keeping its state in the new `folder`. Without one it is only read, and has no audio.

        `document_for` is given the file's text, path and digest, and `epoch_for` its digest.
        """
        stamp, content = file_stamp(path), read_project(path)
        text, encoding = as_utf8(content, path)
        digest = hashlib.sha256(content).hexdigest()
        document = document_for(text, path, digest)
        opened = Opened(epoch=epoch_for(digest), path=str(path), digest=digest, encoding=encoding)
        log = None
        if folder:
            folder.mkdir(parents=True)
            log = EditLog(folder / LOG)
            log.append(opened)
            write_atomically(folder / ORIGINAL, text)
        project = cls(folder / ORIGINAL if folder else path, log, opened, document, cache)
        project._stamp_checked = stamp
        return project

    @classmethod
    def restore(cls, folder: Path, cache: Cache, invented_ids: frozenset[str]) -> "Project":
        log = EditLog(folder / LOG)
        project = cls._replayed(log, None, cache, invented_ids)
        state = project._state
        if log.damaged:
            # Receipts are gone with the records. A new epoch makes the daemon check what is really there.
            shutil.copyfile(log.path, log.path.with_suffix(".damaged"))
            project._record(HistoryLost(do="lose", **_epoch_at(state.path, state.digest_on_disk)))
        elif (saving := state.saving) and file_digest(Path(saving["path"])) == saving["digest"]:
            project._record(SaveFinished(do="saved"))
        return project

    @classmethod
    def restore_frozen(cls, folder: Path, log_size: int, cache: Cache, invented_ids: frozenset[str]) -> "Project":
        """The project as it was when its log had that size."""
        log = EditLog(folder / LOG)
        project = cls._replayed(log, log_size, cache, invented_ids)
        if log.size != log_size:
            raise ValueError(f"{log.path} is damaged")
        return project.frozen()

    @classmethod
    def _replayed(cls, log: EditLog, log_size: int | None, cache: Cache, invented_ids: frozenset[str]) -> "Project":
        records, original = log.read(log_size), log.path.with_name(ORIGINAL)
        opened = cast(Opened | None, next(records, None))
        if opened is None:
            raise ValueError(f"{log.path} is damaged")
        project = cls(original, log, opened, Document(original.read_bytes(), original, invented_ids), cache)
        for record in records:
            project._state.apply(cast(LogRecord, record))
        project.view = project._state.view()
        return project

    @property
    def path(self) -> Path:
        return Path(self.view.state.pin.path or "")

    @property
    def log_size(self) -> int:
        return self._log.size if self._log else 0

    def has_lost_its_folder(self) -> bool:
        return self._log is not None and not self._log.path.exists()

    def stand_for(self, other: "Project") -> None:
        """For a project that was opened from a copy of `other`: takes its path, and its unsaved state."""
        start = _epoch_at(other.path, other.view.digest_on_disk)
        self._record(HistoryLost(do="lose", **start) if other.view.state.unsaved else Moved(do="move", **start))
        self._stamp_checked = None

    def frozen(self) -> "Project":
        """A project whose `view` stays the present one."""
        frozen = copy.copy(self)
        frozen._log = None
        return frozen

    def commit(
        self, commit_id: str, base: Snapshot, changes: ChangeSet, known_cast: Mapping[str, Json]
    ) -> Sequence[Item | None]:
        if (landed := self._state.receipts.get(commit_id)) is not None:
            return [self._state.timelines[landed.timeline_id].items.get(handle) for handle in landed.handles]
        if commit_id in self._state.receipts:
            raise CommitRefused(Message("editors.attempt_called_off"))
        timeline = self._timeline_of(base)
        self.refuse_if_outdated()
        timeline.check(base, changes)
        entries = [self._logged(timeline, change) for change in changes]
        # An item that is put back gets its handle again, and with it its place and spelling in the file.
        returning = {change.item.handle: entry for change, entry in zip(changes, entries, strict=True)}
        for handle in filter(timeline.lost, returning):
            returning[handle]["handle"] = handle
        speakers = {entry.get("set", {}).get("CharacterName") for entry in entries}
        known = {character.get("Name") for character in self.view.characters}
        adopted = {name: data for name, data in known_cast.items() if name in speakers - known}
        fault_point("file.commit.checked")
        self._record(CommitApplied(do="commit", id=commit_id, changes=entries, characters=adopted))
        return self.commit(commit_id, base, changes, known_cast)

    def _logged(self, timeline: LiveTimeline, change: Change) -> LoggedChange:
        """A change as the log holds it: only the fields that differ."""
        entry: LoggedChange = {"handle": change.before.handle} if change.before else {}
        old = timeline.items[change.before.handle].data if change.before else {}
        new = change.after.data if change.after else {}
        old_voice, new_voice = old.get("VoiceCache"), new.get("VoiceCache")
        if old_voice != new_voice:
            if old_voice and is_reference(old_voice):
                self.voices.give_out(old_voice)
            if new_voice and is_reference(new_voice) and not self.voices.take_in(new_voice):
                new = {**new, "VoiceCache": None}  # YMM4 synthesises it again on opening.
        if change.after:
            entry["set"] = differing(old, new)
            entry["unset"] = [key for key in old if key not in new]
        return entry

    def set_character(self, name: str, data: Json) -> None:
        self.refuse_if_outdated()
        self._record(CharacterChanged(do="character", name=name, data=data))

    def settle(self, commit_id: str) -> bool:
        if commit_id not in self._state.receipts:
            self._record(CalledOff(do="void", id=commit_id))
        return self._state.receipts[commit_id] is not None

    def set_length(self, base: Snapshot, frames: int) -> int:
        timeline = self._timeline_of(base)
        if frames != timeline.length:
            self._record(LengthSet(do="length", frames=frames))
        return timeline.length

    def select_timeline(self, epoch: str | None, timeline_id: str) -> None:
        self._require_epoch(epoch)
        self._record(TimelineSelected(do="select", timeline=timeline_id))

    def retrace(self, epoch: str | None, direction: Literal["undo", "redo"]) -> None:
        self._require_epoch(epoch)
        if not (self._state.undo if direction == "undo" else self._state.redo):
            raise Ymm4dError(
                Message(
                    "COMMAND_UNAVAILABLE.nothing_to_undo"
                    if direction == "undo"
                    else "COMMAND_UNAVAILABLE.nothing_to_redo"
                )
            )
        self._record(Retraced(do=direction))

    def save(self, epoch: str, path: Path) -> None:
        self._require_epoch(epoch)
        target = path.resolve()  # A link stays a link.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, str(Message("editors.read_only_file")), str(path))
        with written_aside(target, name=f"save-{epoch}") as aside:
            digest, stamp = self.write_to(aside), file_stamp(aside)
            if target.exists():
                shutil.copymode(target, aside)
            if target == self._state.path.resolve() and self._changed_on_disk():
                raise Ymm4dError(Message("FILE_CHANGED_ON_DISK.since_opened", path=path))
            # Logged first, so that a restart can tell from the file whether the rename happened.
            self._record(SaveBegun(do="saving", **_epoch_at(path, digest)))
            fault_point("file.save.written")
        fault_point("file.save.renamed")
        self._record(SaveFinished(do="saved"))
        self._stamp_checked = stamp

    def move_to(self, path: Path) -> None:
        self._record(Moved(do="move", **_epoch_at(path, self._state.digest_on_disk)))

    def is_outdated(self) -> bool:
        if self._log is None or (stamp := file_stamp(self._state.path)) == self._stamp_checked:
            return False
        if self._changed_on_disk():
            return True
        self._stamp_checked = stamp
        return False

    def refuse_if_outdated(self) -> None:
        """Refuses if the file changed while nothing here is unsaved: someone may have gone on with it in YMM4."""
        if not self.view.state.unsaved and self.is_outdated():
            raise Ymm4dError(Message("FILE_CHANGED_ON_DISK.since_read", path=self._state.path))

    def _changed_on_disk(self) -> bool:
        return file_digest(self._state.path) not in (None, self._state.digest_on_disk, self._state.digest_written)

    def write_to(self, path: Path) -> str:
        """Writes the project as it is now. Returns the digest of that file."""
        fields: Json = {}
        if (index := list(self._state.timelines).index(self._state.selected)) != self.document.selected_index:
            fields["SelectedTimelineIndex"] = index
        speakers = {item.character for timeline in self._state.timelines.values() for item in timeline.items.values()}
        kept = speakers | {each.get("Name") for each in self.document.characters}
        if not kept.isdisjoint(self._state.adopted):
            fields["Characters"] = [each for each in self._state.characters() if each.get("Name") in kept]
        digest = hashlib.sha256()
        with path.open("wb") as file:
            for text in self.document.write(fields, [timeline.edited() for timeline in self._state.timelines.values()]):
                content = self.voices.put_back(text.encode("utf-8"))
                if self._encoding != "utf-8":
                    content = content.decode("utf-8").encode(self._encoding)
                digest.update(content)
                file.write(content)
        return digest.hexdigest()

    def _require_epoch(self, epoch: str | None) -> None:
        if epoch not in (None, self._state.epoch):
            raise project_changed()

    def _timeline_of(self, base: Snapshot) -> LiveTimeline:
        if base.epoch != self._state.epoch:
            raise CommitRefused(Message("editors.project_reopened"))
        if base.pin.timeline_id != self._state.selected:
            raise CommitRefused(Message("editors.other_timeline_selected"))
        return self._state.timelines[self._state.selected]

    def _record(self, record: LogRecord) -> None:
        assert self._log is not None, "this project is only for reading"
        self._log.append(record)
        fault_point(f"file.{record['do']}.logged")
        self._state.apply(record)
        self.view = self._state.view()


def _epoch_at(path: Path, digest: str) -> EpochStart:
    return EpochStart(epoch=secrets.token_hex(8), path=str(path), digest=digest)


def file_digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return None
