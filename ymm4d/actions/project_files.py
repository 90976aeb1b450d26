"""Starting, opening and saving projects."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from ymm4d.actions.catalogue import job, project_job
from ymm4d.actions.inputs import Input, NoInput, ProjectPath
from ymm4d.actions.status import describe_project, lost_edits
from ymm4d.app import App
from ymm4d.config import EditorName
from ymm4d.editors.port import Editor, ProjectState
from ymm4d.errors import Ymm4dError, explain, invalid_argument
from ymm4d.faults import fault_point
from ymm4d.files import back_up, check_destination, file_stamp, sidecar_path, written_aside
from ymm4d.jobs.context import JobContext
from ymm4d.projects.session import Session
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Pin, VideoInfo


class OpenInput(Input):
    path: ProjectPath
    force: bool = Field(default=False, description="Drop the open project's unsaved edits.")
    editor: EditorName | None = Field(default=None, description='"ymm4" drives YMM4; "file" works without it.')


class NewInput(OpenInput):
    fps: int = Field(default=30, ge=1, le=240)
    width: int = Field(default=1920, ge=16, le=7680)
    height: int = Field(default=1080, ge=16, le=4320)


@job("control/open", switches=True)
async def open_project(app: App, context: JobContext, request: OpenInput) -> Json:
    """Open a .ymmp."""
    if not await asyncio.to_thread(request.path.is_file):
        raise Ymm4dError("FILE_NOT_FOUND", f"There is no {request.path}. Check the path, or use control/new.")
    return await _switch(app, context, request, lambda editor: editor.open_project(request.path))


@job("control/new", switches=True)
async def new_project(app: App, context: JobContext, request: NewInput) -> Json:
    """Create an empty .ymmp and open it."""

    async def create(editor: Editor) -> None:
        if await asyncio.to_thread(request.path.exists):  # Written just before a crash.
            await editor.open_project(request.path)
        else:
            await editor.new_project(request.path, VideoInfo(request.fps, request.width, request.height))

    await context.step("check", lambda: asyncio.to_thread(check_destination, request.path, overwrite=False))
    return await _switch(app, context, request, create)


class TimelineInput(Input):
    timeline_id: str = Field(description="An id or a name from get_info/project.")


@job("control/select_timeline", switches=True)
async def select_timeline(app: App, context: JobContext, request: TimelineInput) -> Json:
    """Switch to another timeline (scene) of the open project."""
    timelines = (await app.project()).timelines
    matches = [each.id for each in timelines if request.timeline_id in (each.id, each.name)]
    if len(matches) != 1:
        raise invalid_argument(
            f"{len(matches)} timelines match {request.timeline_id}. Use an id from get_info/project."
        )
    await (await app.editor()).select_timeline(matches[0])
    state = await app.project()
    if state.pin.timeline_id != matches[0]:
        raise Ymm4dError("TIMELINE_CHANGED", "The editor did not switch timeline. Select it there by hand.")
    return describe_project(state)


async def _switch(app: App, context: JobContext, request: OpenInput, load: Callable[[Editor], Awaitable[None]]) -> Json:
    """`force` covers the edits that the first try found, and none that were made before a second."""
    keeper, path = await app.keeper(context.job.lane), request.path
    editor = keeper.editor
    state = await editor.status()
    found = [state.epoch, state.counter] if state else ["", 0]
    left = context.steps.get("left", found)
    got_there = state and state.epoch != left[0] and state.pin.is_at(path)  # In an earlier try.
    if not got_there:
        if state and not (request.force and left == found):
            _refuse_if_unsaved(state)
        if editor.name != app.editor_name and not request.force:
            await _refuse_if_unsaved_in_editor_in_use(app, path)
        if state:
            await keeper.note_saves(state)
        await context.record("left", found)
        context.cancellable = False
    async with keeper.committing:  # So that no review replays the edits that are about to be given up.
        if not got_there:
            await load(editor)
            state = await editor.status()
        if state is None or not state.pin.is_at(path):
            raise Ymm4dError("OPEN_NOT_VERIFIED", f"The editor did not open {path}. Look for a message in it.")
        epoch, counter = context.steps["left"]
        await app.ledger.give_up_epoch(epoch, counter, app.jobs.unfinished)  # So they are not reported as lost.
        keeper.forget_losses()
    await app.choose_editor(editor.name)
    return {**describe_project(state), "lost_edits": await lost_edits(app, state)}


async def _refuse_if_unsaved_in_editor_in_use(app: App, path: Path) -> None:
    """Another editor would read the file, and so go on without those edits."""
    try:
        state = await (await app.editor()).status()
    except Ymm4dError:
        return
    if state and state.pin.is_at(path):
        _refuse_if_unsaved(state)


def _refuse_if_unsaved(state: ProjectState) -> None:
    if state.unsaved is not False:
        code = "UNSAVED_CHANGES" if state.unsaved else "PROJECT_SAVE_STATE_UNKNOWN"
        doubt = "has" if state.unsaved else "may have"
        raise Ymm4dError(
            code,
            f"{state.pin.path or 'The open project'} {doubt} unsaved edits in the {state.pin.editor} editor. Save it "
            "first, or drop them with force:true.",
        )


@project_job("control/save")
async def save(session: Session, request: NoInput) -> Json:
    """Save the project, after backing up the file."""
    if session.pin.path is None:
        raise Ymm4dError("PROJECT_SAVE_REQUIRED", "The project has no file yet. Use control/save_as.")
    context, path = session.job, Path(session.pin.path)
    backup = await back_up_project(session.app, path)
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
        await context.record("backup", {"path": await back_up_project(app, path), "stamp": stamp})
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


async def back_up_project(app: App, path: Path) -> str | None:
    """The backup's path, or None if there is no file yet."""
    try:
        return await asyncio.to_thread(lambda: str(back_up(path, app.home.backups)) if path.exists() else None)
    except OSError as error:
        message = f"{path} could not be backed up, so it was left as it is. {explain(error).message}"
        raise Ymm4dError("BACKUP_FAILED", message) from error
