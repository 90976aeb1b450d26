"""control/recover."""

from pydantic import Field

from ymm4d.actions.catalogue import project_job
from ymm4d.calls.inputs import Input
from ymm4d.projects.recovery import recover_lost_edits
from ymm4d.projects.session import Session
from ymm4d.timeline.items import Json


class RecoverInput(Input):
    discard: bool = Field(default=False, description="Go on without them.")


@project_job("control/recover", urgent=True, enters=False)
async def recover(session: Session, request: RecoverInput) -> Json:
    """Put back edits that the editor lost unsaved (see status).

    Each change is replayed only onto the item as it was before that edit; the rest is listed under `conflicts`.
    What is not put back is backed up, and named in `dropped`. Jobs that wait with EDITS_LOST then continue.
    """
    return {**await recover_lost_edits(session, discard=request.discard), "discarded": request.discard}
