"""Saving a project in a job, under its own name or another."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from ymm4d.editors.kinds import FILE, KINDS
from ymm4d.editors.port import ProjectState
from ymm4d.errors import Ymm4dError, explain
from ymm4d.faults import fault_point
from ymm4d.files import check_destination, file_stamp
from ymm4d.messages import Message
from ymm4d.projects.backups import Backups
from ymm4d.projects.overwritten import overwritten_edits
from ymm4d.projects.session import Session
from ymm4d.projects.tracker import ProjectTracker
from ymm4d.storage.database import StorageFailed
from ymm4d.timeline.items import Json


async def save_in_place(session: Session) -> tuple[ProjectState, Json]:
    """Returns the project's state, and what the reply says about the save."""
    if session.pin.path is None:
        raise Ymm4dError(Message("PROJECT_SAVE_REQUIRED.untitled"))
    job, path = session.job, Path(session.pin.path)
    backup = await back_up_project(session.app.projects.backups, path)
    if backup is None:  # Writing it anew would leave the renamed file, which its owner goes on with, without the edits.
        raise Ymm4dError(Message("FILE_CHANGED_ON_DISK.gone", path=path))
    if "backup" not in job.steps or (await session.state()).unsaved is not False:  # Else an earlier try saved.
        await job.record("backup", backup)
    epoch = (await session.snapshot()).epoch
    job.cancellable = False
    await session.workspace.save_project(epoch, path)
    state = await session.state()
    return state, {"backup_path": job.steps["backup"], **await _finish(session, session.tracker, state)}


async def save_under(session: Session, path: Path, *, overwrite: bool) -> tuple[ProjectState, Json]:
    """As `save_in_place`. All that belongs to the project follows it."""
    projects, job, old = session.app.projects, session.job, session.pin
    async with projects.loading(path):
        tracker = await projects.tracker(old.editor, path)
        state, stamp = await tracker.workspace.status(), await asyncio.to_thread(file_stamp, path)
        saved_already = (
            "backup" in job.steps
            and job.steps["backup"]["stamp"] != stamp
            and state is not None
            and state.pin.timeline_id == old.timeline_id
            and state.pin.is_at(path)
            # A save onto the project's own file proves nothing by the path being open.
            and (state.pin.key != old.key or not overwrite or state.unsaved is False)
        )
        if not saved_already:
            before = await session.snapshot()
            await asyncio.to_thread(check_destination, path, overwrite=overwrite)
            await _close_what_is_overwritten(session, path)
            await job.record("backup", {"path": await back_up_project(projects.backups, path), "stamp": stamp})
            tracker = session.tracker
        job.cancellable = False
        async with tracker.changing_path():
            if not saved_already:
                await tracker.workspace.save_project(before.epoch, path)
                fault_point("save_as.saved")
                state = await tracker.workspace.status()
            if state is None or not state.pin.is_at(path):
                raise Ymm4dError(Message("SAVE_NOT_VERIFIED", path=path))
            await tracker.follow(old.path, state, time.time())
            if not saved_already and state.unsaved is False:  # Else the next call would replay them all to find out.
                await tracker.note_saved(before)
    projects.note_change(tracker.workspace)
    return state, {"backup_path": job.steps["backup"]["path"], **await _finish(session, tracker, state)}


async def back_up_project(backups: Backups, path: Path) -> str | None:
    """The backup's path, or None if there is no file."""
    backup = await asyncio.to_thread(backups.keep, path)
    return str(backup) if backup else None


async def _close_what_is_overwritten(session: Session, path: Path) -> None:
    projects = session.app.projects
    other = await projects.tracker(FILE.name, path)
    if other is not session.tracker and (state := await other.workspace.status()):
        if state.unsaved or projects.jobs_of(state.pin, but_renders=True):
            raise Ymm4dError(Message("UNSAVED_CHANGES.overwriting_open_project", path=path))
        await other.note_saves(state)
        await other.workspace.close_project()


async def _finish(session: Session, tracker: ProjectTracker, state: ProjectState) -> Json:
    """Writes what goes with a save. The project itself is saved by now, so nothing here is a failure."""
    if KINDS[state.pin.editor].holds_several:  # A YMM4 without the plugin may have it open, and save over it unseen.
        with suppress(Ymm4dError):
            await back_up_project(session.app.projects.backups, Path(state.pin.path or ""))
    records, path = session.app.projects.records, state.pin.path or ""
    said = await overwritten_edits(records, path)
    await records.update(path, dropped=None)
    try:
        await tracker.note_own_save(state)
    except StorageFailed:
        raise
    except (Ymm4dError, OSError) as error:
        return {**said, "plans_not_saved": str(Message("projects.plans_not_saved", cause=explain(error).wording))}
    return said
