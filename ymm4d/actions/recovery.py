"""Putting back finished edits that were lost with the editor."""

from pydantic import Field

from ymm4d.actions.catalogue import project_job
from ymm4d.actions.inputs import Input
from ymm4d.projects.session import Session
from ymm4d.timeline.items import Json


class RecoverInput(Input):
    discard: bool = Field(default=False, description="Accept the loss instead.")


@project_job("control/recover", urgent=True, enters=False)
async def recover(session: Session, request: RecoverInput) -> Json:
    """Put back edits that the editor lost unsaved (see status).

    Each change is replayed only onto the item as it was before that edit; the rest is listed under `conflicts`.
    Jobs that wait with EDITS_LOST then continue.
    """
    app, keeper = session.app, session.keeper
    losses = await keeper.losses(await session.unchecked_snapshot())
    await session.state()
    reply: Json = {"job_ids": [], "put_back": [], "conflicts": [], "discarded": request.discard}
    if losses:
        reply["job_ids"] = losses.job_ids(excluding=app.jobs.unfinished)
        if request.discard:
            await app.ledger.retire_jobs(reply["job_ids"])
            keeper.forget_losses()
        else:
            reply |= await keeper.put_back(losses)
    app.jobs.wake(lambda job: job.scope == session.pin.key)
    return reply
