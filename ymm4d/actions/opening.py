"""Starting and opening projects, and choosing their timeline."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from pydantic import Field

from ymm4d.actions.catalogue import job
from ymm4d.actions.inputs import Input, ProjectPath
from ymm4d.actions.status import describe_project, lost_edits
from ymm4d.app import App
from ymm4d.config import EditorName
from ymm4d.editors.port import Editor, ProjectState
from ymm4d.editors.timelines import timeline_named
from ymm4d.errors import Ymm4dError
from ymm4d.files import check_destination
from ymm4d.jobs.context import JobContext
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import VideoInfo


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
    wanted = timeline_named((await app.project()).timelines, request.timeline_id).id
    await (await app.editor()).select_timeline(wanted)
    state = await app.project()
    if state.pin.timeline_id != wanted:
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
