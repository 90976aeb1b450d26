"""Checkpoints, and taking edits back."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from ymm4d.actions.catalogue import edit, project_job, read
from ymm4d.calls.inputs import EditInput, JobId, PagedInput
from ymm4d.calls.replies import page
from ymm4d.editing.checkpoints import checkpoint_summaries, checkpoint_summary, roll_back, take_checkpoint
from ymm4d.plans.workflow.reverting_jobs import revert_job
from ymm4d.projects.app import App
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Snapshot

CheckpointId = Annotated[str, Field(pattern=r"^cp_[A-Za-z0-9]{8,64}$")]


class CheckpointInput(EditInput):
    reason: str = Field(default="", max_length=200)
    backup: bool = Field(default=False, description="Also copy the saved project file.")


@project_job("control/checkpoint")
async def checkpoint(session: Session, request: CheckpointInput) -> Json:
    """Remember the timeline, for rollback."""
    return await take_checkpoint(session, request.reason, with_backup=request.backup)


class CheckpointsInput(PagedInput):
    checkpoint_id: CheckpointId | None = None


@read("get_info/checkpoints")
async def checkpoints(app: App, request: CheckpointsInput) -> Json:
    """This timeline's, newest first."""
    pin = (await app.project()).pin
    if request.checkpoint_id is None:
        return page("checkpoints", await checkpoint_summaries(app, pin), request)
    summary = await checkpoint_summary(app, pin, request.checkpoint_id)
    return {**summary, **page("checkpoints", [summary], request)}


class RollbackInput(EditInput):
    checkpoint_id: CheckpointId
    mode: Literal["additions", "full"] = Field(
        default="additions", description='"full" also restores changed and deleted items.'
    )


@edit("control/rollback")
async def rollback(session: Session, snapshot: Snapshot, request: RollbackInput) -> Proposal:
    """Delete what was added since; mode:"full" restores all.

    Locked items stay as they are. control/revert takes a rollback back.
    """
    return await roll_back(session, snapshot, request.checkpoint_id, full=request.mode == "full")


class RevertInput(EditInput):
    job_id: JobId = Field(description="The job whose edits to take back.")


@edit("control/revert")
async def revert(session: Session, snapshot: Snapshot, request: RevertInput) -> Proposal:
    """Undo one job's edits, keeping later ones.

    Only the fields that the job wrote go back. If one was changed again since, nothing does: REVERT_CONFLICT.
    Any revision that get_info/plan lists can be reverted: the plan goes back with it, and later ones stay.
    """
    found = await revert_job(session, snapshot, request.job_id)
    return replace(found, result={"reverted_job_id": request.job_id, "reverted": len(found.changes), **found.result})
