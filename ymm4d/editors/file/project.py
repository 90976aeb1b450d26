"""The open project: our copy of its file, and the log of all that was done to it since.

Every change is a record that is logged and then applied, and a restart applies the same records again.
"""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ymm4d.editors.file.document import Document, as_utf8, read_project
from ymm4d.editors.file.edit_log import EditLog
from ymm4d.editors.file.generation import Generation
from ymm4d.editors.file.live_timeline import LiveTimeline
from ymm4d.editors.file.state import State
from ymm4d.editors.file.voice_store import VoiceStore, is_reference
from ymm4d.editors.port import CommitRefused
from ymm4d.errors import Ymm4dError
from ymm4d.faults import fault_point
from ymm4d.files import file_stamp, write_atomically, written_aside
from ymm4d.storage.cache import Cache
from ymm4d.timeline.changes import Change, ChangeSet, differing
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot

_ORIGINAL, _LOG = "original.json", "edits.log"


class Project:
    """All methods block, and one runs at a time. `view` may be read from any thread."""

    def __init__(self, folder: Path, log: EditLog, opened: Json, document: Document, cache: Cache) -> None:
        self.document = document
        self.generation = Generation.of(document)
        self.voices = VoiceStore(folder / _ORIGINAL, document.voice_spans, cache)
        self._log = log
        self._encoding: str = opened["encoding"]
        self._stamp_checked: list[int] | None = None  # Spares the next edit from hashing the whole file.
        self._state = State(document, opened)
        self.view = self._state.view()

    @classmethod
    def open(cls, path: Path, folder: Path, cache: Cache, invented_ids: frozenset[str]) -> "Project":
        """Keeps its state in the new `folder`."""
        stamp, content = file_stamp(path), read_project(path)
        text, encoding = as_utf8(content, path)
        document = Document(text, path, invented_ids)
        opened = {**_epoch_at(path, hashlib.sha256(content).hexdigest()), "encoding": encoding}
        folder.mkdir(parents=True)
        log = EditLog(folder / _LOG)
        log.append(opened)
        write_atomically(folder / _ORIGINAL, text)
        project = cls(folder, log, opened, document, cache)
        project._stamp_checked = stamp
        return project

    @classmethod
    def restore(cls, folder: Path, cache: Cache, invented_ids: frozenset[str]) -> "Project":
        log = EditLog(folder / _LOG)
        records = log.read()
        opened = next(records, None)
        if opened is None:
            raise ValueError(f"{log.path} is damaged")
        document = Document((folder / _ORIGINAL).read_bytes(), folder / _ORIGINAL, invented_ids)
        project = cls(folder, log, opened, document, cache)
        state = project._state
        for record in records:
            state.apply(record)
        if log.damaged:
            # Receipts are gone with the records. A new epoch makes the daemon check what is really there.
            shutil.copyfile(log.path, log.path.with_suffix(".damaged"))
            project._record({"do": "lose", **_epoch_at(state.path, state.digest_on_disk)})
        elif (saving := state.saving) and _file_digest(Path(saving["path"])) == saving["digest"]:
            project._record({"do": "saved"})
        project.view = state.view()
        return project

    def commit(
        self, commit_id: str, base: Snapshot, changes: ChangeSet, cast: Mapping[str, Json]
    ) -> Sequence[Item | None]:
        if (landed := self._state.receipts.get(commit_id)) is not None:
            return [self._state.timelines[landed[0]].items.get(handle) for handle in landed[1]]
        if commit_id in self._state.receipts:
            raise CommitRefused("this attempt was called off")
        timeline = self._timeline_of(base)
        self.refuse_if_outdated()
        timeline.check(base, changes)
        entries = [self._entry(timeline, change) for change in changes]
        # An item that is put back gets its handle again, and with it its place and spelling in the file.
        returning = {change.item.handle: entry for change, entry in zip(changes, entries, strict=True)}
        for handle in filter(timeline.lost, returning):
            returning[handle]["handle"] = handle
        speakers = {entry.get("set", {}).get("CharacterName") for entry in entries}
        known = {character.get("Name") for character in self.view.characters}
        adopted = {name: data for name, data in cast.items() if name in speakers - known}
        fault_point("file.commit.checked")
        self._record({"do": "commit", "id": commit_id, "changes": entries, "characters": adopted})
        return self.commit(commit_id, base, changes, cast)

    def _entry(self, timeline: LiveTimeline, change: Change) -> Json:
        """A change as the log holds it: only the fields that differ."""
        entry: Json = {"handle": change.before.handle} if change.before else {}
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

    def settle(self, commit_id: str) -> bool:
        if commit_id not in self._state.receipts:
            self._record({"do": "void", "id": commit_id})
        return self._state.receipts[commit_id] is not None

    def set_length(self, base: Snapshot, frames: int) -> int:
        timeline = self._timeline_of(base)
        if frames != timeline.length:
            self._record({"do": "length", "frames": frames})
        return timeline.length

    def select_timeline(self, epoch: str, timeline_id: str) -> None:
        self._require_epoch(epoch)
        self._record({"do": "select", "timeline": timeline_id})

    def retrace(self, direction: str) -> None:
        if not (self._state.undo if direction == "undo" else self._state.redo):
            raise Ymm4dError("COMMAND_UNAVAILABLE", f"There is nothing to {direction}. Make an edit first.")
        self._record({"do": direction})

    def save(self, epoch: str, path: Path) -> None:
        self._require_epoch(epoch)
        target = path.resolve()  # A link stays a link.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only", str(path))
        with written_aside(target, name=f"save-{epoch}") as aside:
            digest, stamp = self._write(aside), file_stamp(aside)
            if target.exists():
                shutil.copymode(target, aside)
            if target == self._state.path.resolve() and self._changed_on_disk():
                raise Ymm4dError(
                    "FILE_CHANGED_ON_DISK",
                    f"{path} was changed by another program since it was opened, so nothing was saved. Keep both "
                    "with control/save_as, or drop the edits made here with control/open and force:true.",
                )
            # Logged first, so that a restart can tell from the file whether the rename happened.
            self._record({"do": "saving", **_epoch_at(path, digest)})
            fault_point("file.save.written")
        fault_point("file.save.renamed")
        self._record({"do": "saved"})
        self._stamp_checked = stamp

    def refuse_if_outdated(self) -> None:
        """With no unsaved edits, the file is the project, and someone may have gone on with it in YMM4."""
        if self.view.state.unsaved or (stamp := file_stamp(self._state.path)) == self._stamp_checked:
            return
        if self._changed_on_disk():
            raise Ymm4dError(
                "FILE_CHANGED_ON_DISK",
                f"{self._state.path} was changed by another program since it was opened, so nothing was done. Read it "
                "again with control/open; no edit made here is unsaved.",
            )
        self._stamp_checked = stamp

    def _changed_on_disk(self) -> bool:
        return _file_digest(self._state.path) not in (None, self._state.digest_on_disk, self._state.digest_written)

    def _write(self, path: Path) -> str:
        fields: Json = {}
        if (index := list(self._state.timelines).index(self._state.selected)) != self.document.selected_index:
            fields["SelectedTimelineIndex"] = index
        speakers = {item.character for timeline in self._state.timelines.values() for item in timeline.items.values()}
        if adopted := [data for name, data in self._state.adopted.items() if name in speakers]:
            fields["Characters"] = [*self.document.characters, *adopted]
        digest = hashlib.sha256()
        with path.open("wb") as file:
            for text in self.document.write(fields, [timeline.edited() for timeline in self._state.timelines.values()]):
                content = self.voices.put_back(text.encode("utf-8"))
                if self._encoding != "utf-8":
                    content = content.decode("utf-8").encode(self._encoding)
                digest.update(content)
                file.write(content)
        return digest.hexdigest()

    def _require_epoch(self, epoch: str) -> None:
        if epoch != self._state.epoch:
            raise Ymm4dError(
                "PROJECT_CHANGED", "Another project was opened meanwhile, so nothing was done. Check get_info/project."
            )

    def _timeline_of(self, base: Snapshot) -> LiveTimeline:
        if base.epoch != self._state.epoch:
            raise CommitRefused("the project was opened again")
        if base.pin.timeline_id != self._state.selected:
            raise CommitRefused("another timeline was selected")
        return self._state.timelines[self._state.selected]

    def _record(self, record: Json) -> None:
        self._log.append(record)
        fault_point(f"file.{record['do']}.logged")
        self._state.apply(record)
        self.view = self._state.view()


def _epoch_at(path: Path, digest: str) -> Json:
    return {"epoch": secrets.token_hex(8), "path": str(path), "digest": digest}


def _file_digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None
