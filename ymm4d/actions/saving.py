"""Saving a project, and what follows it to a new name."""

import asyncio
import shutil
from dataclasses import replace
from pathlib import Path

from ymm4d.actions.catalogue import project_job
from ymm4d.actions.inputs import Input, NoInput, ProjectPath
from ymm4d.actions.status import describe_project
from ymm4d.app import App
from ymm4d.editors.port import ProjectState
from ymm4d.errors import Ymm4dError, explain
from ymm4d.faults import fault_point
from ymm4d.files import back_up, check_destination, file_stamp, sidecar_path, written_aside
from ymm4d.projects.session import Session
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Pin


@project_job("control/save")
async def save(session: Session, request: NoInput) -> Json:
    """Save the project, after backing up the file."""
    if session.pin.path is None:
        raise Ymm4dError("PROJECT_SAVE_REQUIRED", "The project has no file yet. Use control/save_as.")
    context, path = session.job, Path(session.pin.path)
    backup = await back_up_project(path, session.app.home.backups)
    if "backup" not in context.steps or (await session.state()).unsaved is not False:  # Else an earlier try saved.
        await context.record("backup", backup)
    epoch = (await session.snapshot()).epoch
    context.cancellable = False
    await session.editor.save_project(epoch, path)
    state = await session.state()
    await session.keeper.note_saves(state)
    return {**describe_project(state), "path": str(path), "backup_path": context.steps["backup"]}


class SaveAsInput(Input):
    path: ProjectPath
    overwrite: bool = False


@project_job("control/save_as", enters=False)
async def save_as(session: Session, request: SaveAsInput) -> Json:
    """Save under another name and go on there. Plans, markers and waiting jobs follow."""
    app, context, path = session.app, session.job, request.path
    state = await session.editor.status()
    stamp = await asyncio.to_thread(file_stamp, path)
    saved_already = (
        "backup" in context.steps
        and context.steps["backup"]["stamp"] != stamp
        and state is not None
        and state.pin.timeline_id == session.pin.timeline_id
        and state.pin.is_at(path)
        # A save onto the project's own file proves nothing by the path being open.
        and (state.pin.key != session.pin.key or not request.overwrite or state.unsaved is False)
    )
    if not saved_already:
        epoch = (await session.snapshot()).epoch
        await asyncio.to_thread(check_destination, path, overwrite=request.overwrite)
        await context.record("backup", {"path": await back_up_project(path, app.home.backups), "stamp": stamp})
        context.cancellable = False
        await session.editor.save_project(epoch, path)
        fault_point("save_as.saved")
        state = await session.editor.status()
    if state is None or not state.pin.is_at(path):
        raise Ymm4dError(
            "SAVE_NOT_VERIFIED", f"The editor did not take {path} as its project. Look for a message in it."
        )
    await _follow(app, session.pin, state)
    return {**describe_project(state), "path": str(path), "backup_path": context.steps["backup"]["path"]}


async def _follow(app: App, saved: Pin, state: ProjectState) -> None:
    """Brings along all that belongs to a project that was saved under a new name. Safe to repeat."""
    assert state.pin.path is not None
    old_path = saved.path
    if not (old_path and state.pin.is_at(old_path)):
        await asyncio.to_thread(_copy_sidecar, app, old_path, Path(state.pin.path))
    # The save_as job itself moves last, so that a crash repeats the rest.
    for timeline in sorted(state.timelines, key=lambda each: each.id == saved.timeline_id):
        new = replace(state.pin, timeline_id=timeline.id)
        old = replace(new, path=old_path)
        await app.documents.copy_scope(old.project_key, new.project_key)
        await app.ledger.move(old, new)
        await app.jobs.move(old.key, new.key, vars(new))
    app.note_editor_change(state.pin.editor)


def _copy_sidecar(app: App, old_path: str | None, new_path: Path) -> None:
    target = sidecar_path(new_path)
    if target.exists():  # It belongs to the project that was overwritten.
        back_up(target, app.home.backups)
        target.unlink()
    if old_path and (source := sidecar_path(Path(old_path))).exists():
        with written_aside(target) as aside:
            shutil.copyfile(source, aside)


async def back_up_project(path: Path, folder: Path) -> str | None:
    """The backup's path, or None if there is no file yet."""
    try:
        return await asyncio.to_thread(lambda: str(back_up(path, folder)) if path.exists() else None)
    except OSError as error:
        message = f"{path} could not be backed up, so it was left as it is. {explain(error).message}"
        raise Ymm4dError("BACKUP_FAILED", message) from error
