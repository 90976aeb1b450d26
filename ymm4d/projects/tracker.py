"""Keeps the ledger true to one workspace's project, across lost replies, crashes and a person's own edits."""

from __future__ import annotations

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ymm4d.editors.port import ProjectState, Workspace
from ymm4d.errors import Ymm4dError
from ymm4d.jobs.job import Job
from ymm4d.messages import Message
from ymm4d.projects.ledger import Edit, Ledger
from ymm4d.projects.readback import as_landed, locate, shows_any
from ymm4d.projects.recognition import Recogniser, pins_of, save_name
from ymm4d.projects.records import PathRecords
from ymm4d.timeline.changes import Change, fields_not_held
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.replay import Replay, replay
from ymm4d.timeline.snapshot import Snapshot


@dataclass(frozen=True)
class Losses:
    snapshot: Snapshot
    edits: list[Edit]
    replay: Replay

    def job_ids(self) -> list[str]:
        return [edit.job_id for edit, lost in zip(self.edits, self.replay.lost, strict=True) if lost]

    def report(self) -> Json:
        """What putting them back does, as replies show it."""
        return {"put_back": [change.summary() for change in self.replay.changes], "conflicts": self.replay.conflicts}


class ProjectTracker:
    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        unfinished: Mapping[str, Job],
        recogniser: Recogniser,
        records: PathRecords,
        follow_saves_as: Callable[[], Awaitable[None]],
        *,
        is_open: bool = True,
    ) -> None:
        self.workspace = workspace
        self.ledger = ledger
        self.is_open = is_open  # False for a file that is only read.
        self.used_at = time.time()
        # Held from journalling a commit until its fate is journalled, so that no review voids it on the way.
        self.committing = asyncio.Lock()
        self.whole_epoch: str | None = None  # The last one in which nothing was found missing.
        self._unfinished = unfinished
        self._audited: tuple[str, int] | None = None
        self._last_losses: dict[str, Losses] = {}  # By timeline id.
        self._recogniser, self._records = recogniser, records
        self._follow_saves_as = follow_saves_as  # In any editor, since one of them may have made this project.
        self.path: str | None = None  # Of its project when it was last looked at.
        self._recognising = asyncio.Lock()  # Taken before `committing`.
        self._recognitions: set[asyncio.Task[None]] = set()
        self._recognised_epoch: str | None = None

    async def state(self) -> ProjectState | None:
        """The workspace's status, once all that belongs to its project has followed it to this path.

        Not to be called with `committing` held.
        """
        state = await self.workspace.status()
        self.path = state.pin.path if state else None
        if state and state.epoch != self._recognised_epoch:
            recognition = asyncio.create_task(self._recognise(state))
            self._recognitions.add(recognition)
            recognition.add_done_callback(self._recognitions.discard)
            await asyncio.shield(recognition)
            if state.epoch != self._recognised_epoch:
                return await self.state()
        return state

    async def finish_recognising(self) -> None:
        """Waits for recognitions that outlived a cancelled caller, since they still need the database."""
        await asyncio.gather(*self._recognitions, return_exceptions=True)

    async def _recognise(self, state: ProjectState) -> None:
        await self._follow_saves_as()
        async with self._recognising:
            # A Save As onto its file has closed the project.
            if state.epoch != self._recognised_epoch and await self.workspace.status():
                await self._recogniser.recognise(self.workspace, state)
                self._recognised_epoch = state.epoch

    async def catch_up(self, make_way: Callable[[Path], Awaitable[None]]) -> None:
        """Follows each Save As that a person has made. Unlike `state`, it needs no answer from the editor.

        `make_way` is given each file that was written, which another editor may hold.
        """
        async with self._recognising:
            for saved_as in await self.workspace.saves_as():
                await make_way(Path(saved_as.new_path))
                async with self.committing:
                    await self.ledger.note_saved(saved_as.epoch, saved_as.counter, self._unfinished)
                    await self._recogniser.follow_person(saved_as, self.workspace)
                    self.forget_losses()
                await self.workspace.acknowledge(saved_as)

    @asynccontextmanager
    async def changing_path(self) -> AsyncIterator[None]:
        """Held around our own change of the project's path, so that nobody meanwhile takes it for a copy."""
        async with self._recognising:
            yield

    async def follow(self, old_path: str | None, state: ProjectState, at: float) -> None:
        """Brings all that belonged to the old path along. To be called while `changing_path`."""
        await self._recogniser.follow_save_as(old_path, pins_of(state), at, state.pin.timeline_id)
        self.forget_losses()

    async def snapshot(self, timeline_id: str | None = None) -> Snapshot:
        """The editor's snapshot, with every id unique."""
        snapshot = await self.workspace.snapshot(timeline_id)
        if tags := snapshot.duplicated_tags():
            return snapshot.with_unique_ids(await self.ledger.revisions_written(tags))
        return snapshot

    async def losses(self, state: ProjectState) -> list[Losses]:
        """Settles open commits, and rechecks unsaved edits from earlier epochs.

        On every timeline of the project, since one can show another. Only those that miss something are listed.
        """
        found = []
        for timeline in state.timelines:
            pin = replace(state.pin, timeline_id=timeline.id)
            if await self.ledger.needs_review(pin, state.epoch):
                async with self.committing:
                    if await self.ledger.needs_review(pin, state.epoch):  # A commit in flight has landed by now.
                        found.append(await self._review(timeline.id))
        if not any(found):
            self.whole_epoch = state.epoch
        return [losses for losses in found if losses]

    def finished_losers(self, found: Iterable[Losses]) -> list[str]:
        """The finished jobs whose edits are missing."""
        return list(
            dict.fromkeys(job_id for losses in found for job_id in losses.job_ids() if job_id not in self._unfinished)
        )

    async def _review(self, timeline_id: str) -> Losses | None:
        try:
            snapshot = await self.snapshot(timeline_id)
        except Ymm4dError as error:
            if error.code == "NO_TIMELINE":  # Another project has just been opened, and gets its own review.
                return None
            raise
        if (known := self._last_losses.get(timeline_id)) and _state(known.snapshot) == _state(snapshot):
            return known
        settled = [await self._settle(edit, snapshot) for edit in await self.ledger.at_risk(snapshot.pin)]
        edits = [edit for edit in settled if edit and edit.epoch != snapshot.epoch]
        played = await asyncio.to_thread(replay, snapshot, [edit.standing_changes() for edit in edits])
        if any(played.lost):
            self._last_losses[timeline_id] = Losses(snapshot, edits, played)
            return self._last_losses[timeline_id]
        await self.ledger.confirm(edits, snapshot.epoch, snapshot.counter)
        self._last_losses.pop(timeline_id, None)
        return None

    def forget_losses(self) -> None:
        """Has the next review look afresh, for when the ledger changed though the timeline did not."""
        self._last_losses.clear()
        self.whole_epoch = None

    async def give_up(self, epoch: str, counter: int) -> None:
        """The edits of that state were dropped on purpose, and are not to be reported as lost."""
        await self.ledger.give_up_epoch(epoch, counter, self._unfinished)
        self.forget_losses()

    async def _settle(self, edit: Edit, snapshot: Snapshot) -> Edit | None:
        if edit.landed:
            return edit
        if edit.epoch == snapshot.epoch:
            landed = await self.workspace.settle(edit.commit_id)
            snapshot = await self.snapshot(snapshot.pin.timeline_id)
        if edit.epoch != snapshot.epoch:  # The receipt went with the epoch.
            landed = shows_any(edit.changes, snapshot)
        if not landed:
            await self.ledger.void(edit)
            return None
        # With no reply to compare, an item that is not as asked is read as it stands. One that is gone was
        # taken back by a person or lost with the editor, which the ledger deals with as for any landed edit.
        by_handle = {item.handle: item for item in snapshot.items}
        read_back = [
            found or (change.after and by_handle.get(change.after.handle, change.after))
            for change, found in zip(edit.changes, locate(edit.changes, snapshot), strict=True)
        ]
        edit = as_landed(edit, read_back, snapshot.counter)
        await self.ledger.note_landed(edit, snapshot.pin)
        return edit

    async def put_back(self, losses: Losses) -> None:
        """Commits what was lost. Needs no journal of its own: a second try finds nothing missing."""
        snapshot, changes = losses.snapshot, losses.replay.changes
        async with self.committing:
            read_back = await self.workspace.commit(secrets.token_hex(12), snapshot, changes) if changes else []
            if wrong := [each.item.id for each, item in zip(changes, read_back, strict=True) if _differs(each, item)]:
                raise Ymm4dError(Message("EDIT_VERIFY_FAILED.put_back"), item_ids=wrong)
            now = await self.workspace.snapshot(snapshot.pin.timeline_id)
            await self.ledger.confirm(losses.edits, snapshot.epoch, now.counter)
            self.forget_losses()

    def note_own_commit(self, base: Snapshot, counter: int) -> None:
        if self._audited == _state(base):
            self._audited = (base.epoch, counter)

    async def audit(self, state: ProjectState) -> None:
        """Notes which unsaved edits a person has taken back, so that a later crash does not bring them back."""
        if self._audited == (state.epoch, state.counter):
            return
        async with self.committing:
            snapshot = await self.snapshot(state.pin.timeline_id)
            if self._audited == _state(snapshot):
                return
            at_risk = await self.ledger.at_risk(snapshot.pin)
            edits = [edit for edit in at_risk if edit.landed and edit.epoch == snapshot.epoch]
            if edits:
                played = await asyncio.to_thread(replay, snapshot, [edit.changes for edit in edits])
                await self.ledger.note_undone(
                    [(edit, lost) for edit, lost in zip(edits, played.lost, strict=True) if lost != edit.undone]
                )
            self._audited = _state(snapshot)

    async def note_saves(self, state: ProjectState) -> None:
        if state.unsaved is False:
            await self.ledger.note_saved(state.epoch, state.counter, self._unfinished)
        elif state.saved_counter:
            await self.ledger.note_saved(state.epoch, state.saved_counter, self._unfinished)

    async def note_saved(self, snapshot: Snapshot) -> None:
        """The edits up to that state are in the file, though its epoch has ended."""
        await self.ledger.note_saved(snapshot.epoch, snapshot.counter, self._unfinished)

    async def note_own_save(self, state: ProjectState) -> None:
        """Marks the edits as saved, and writes the plans beside the project."""
        await self.note_saves(state)
        await self._recogniser.note_save(self.workspace, state)

    async def note_persons_save(self, state: ProjectState) -> None:
        path = state.pin.path
        if path and state.saved_counter and (await self._records.get(path)).last_save != save_name(state):
            await self._recogniser.note_save(self.workspace, state)


def _state(snapshot: Snapshot) -> tuple[str, int]:
    return snapshot.epoch, snapshot.counter


def _differs(change: Change, actual: Item | None) -> bool:
    return bool(fields_not_held(change, actual)) if change.after and actual else bool(change.after or actual)
