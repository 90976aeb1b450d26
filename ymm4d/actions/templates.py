"""Starting a project from a template."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ymm4d.actions.catalogue import job
from ymm4d.actions.inputs import Input, ProjectPath
from ymm4d.actions.opening import OpenInput, open_project
from ymm4d.actions.status import describe_project
from ymm4d.app import App
from ymm4d.config import EditorName
from ymm4d.editors.port import Editor
from ymm4d.errors import Interruption, Ymm4dError, explain
from ymm4d.faults import fault_point
from ymm4d.files import check_destination
from ymm4d.jobs.context import JobContext
from ymm4d.timeline.items import Json


class TemplateInput(Input):
    template_path: ProjectPath
    path: ProjectPath = Field(description="The new project, which must not exist yet.")
    dry_run: bool = Field(default=False, description="Only check.")
    editor: EditorName | None = None

    @model_validator(mode="after")
    def _are_two_files(self) -> Self:
        if self.template_path == self.path:
            raise ValueError("path must differ from template_path")
        return self


@job("create_from_template", switches=True)
async def create_from_template(app: App, context: JobContext, request: TemplateInput) -> Json:
    """Start a project as a copy of another.

    It never overwrites a file or drops unsaved edits.
    """
    editor = await app.editor(context.job.lane)
    template, path = request.template_path, request.path
    reply = {"template_path": str(template), "destination_path": str(path), "dry_run": request.dry_run}
    state = await editor.status()
    if not ("opened" in context.steps and state and state.pin.is_at(path)):  # Else saved just before a crash.
        await asyncio.to_thread(_check_files, template, path)
        if state and state.unsaved is not False:
            raise Ymm4dError(
                "CURRENT_PROJECT_NOT_SAVED", f"{state.pin.path or 'The open project'} has unsaved edits. Save it first."
            )
        if request.dry_run:
            return {**reply, "verified": False}
        epoch = await _open(app, context, editor, template)
        await context.record("opened")
        await _save(editor, epoch, template, path)
        fault_point("template.saved")
        state = await editor.status()
    if not (state and state.pin.is_at(path) and state.unsaved is not True and await asyncio.to_thread(path.is_file)):
        raise Ymm4dError(
            "TEMPLATE_VERIFY_FAILED",
            f"The editor did not take {path} as its project. Check get_info/project before saving anything.",
            opened_template_path=str(template),
        )
    for timeline in state.timelines:  # The template's plans can be revised in the copy.
        pin = replace(state.pin, timeline_id=timeline.id)
        await app.documents.copy_scope(replace(pin, path=str(template)).project_key, pin.project_key)
    return {**describe_project(state), **reply, "verified": True}


def _check_files(template: Path, path: Path) -> None:
    if not template.is_file():
        raise Ymm4dError("TEMPLATE_NOT_FOUND", f"There is no {template}. Check template_path.")
    try:
        check_destination(path, overwrite=False)
    except Ymm4dError as error:
        message = f"{path} exists already, or its folder does not. Choose a new name in a folder that exists."
        raise Ymm4dError("TEMPLATE_DESTINATION_UNAVAILABLE", message, reason=error.code) from None


async def _open(app: App, context: JobContext, editor: Editor, template: Path) -> str:
    try:
        await open_project(app, context, OpenInput(path=template))
    except Interruption:
        raise
    except Ymm4dError as error:
        if error.code != "OPEN_NOT_VERIFIED":
            raise Ymm4dError("TEMPLATE_OPEN_FAILED", error.message, reason=error.code) from None
    state = await editor.status()
    if state is None or not state.pin.is_at(template) or state.unsaved:
        raise Ymm4dError(
            "TEMPLATE_OPEN_NOT_VERIFIED",
            f"The editor does not show {template} as it is on disk, so nothing was saved. Look for a message in it.",
            opened_template_path=str(template),
        )
    return state.epoch


async def _save(editor: Editor, epoch: str, template: Path, path: Path) -> None:
    try:
        await editor.save_project(epoch, path)
    except (Ymm4dError, OSError) as error:
        cause = explain(error)
        raise Ymm4dError(
            "TEMPLATE_SAVE_FAILED",
            f"{cause.message} The template itself is open now: use control/save_as, since control/save would "
            "overwrite it.",
            reason=cause.code,
            opened_template_path=str(template),
        ) from None
