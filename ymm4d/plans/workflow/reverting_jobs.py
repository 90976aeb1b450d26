"""Takes any job back, with what it did to a plan or to the dictionary of readings."""

import asyncio
from dataclasses import replace

from ymm4d.editing.readings import FORMER_READINGS, store_readings
from ymm4d.editing.reverting import JobEdits, edits_of_job, revert_edits
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.workflow.reverting import revert_revision, revision_by
from ymm4d.plans.workflow.revoicing import readings_set_back
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.snapshot import Snapshot


async def revert_job(session: Session, snapshot: Snapshot, job_id: str) -> Proposal:
    edits = await edits_of_job(session, snapshot, job_id)
    if former := (await session.app.jobs.store.step_results(job_id)).get(FORMER_READINGS):
        return await _revert_readings(session, snapshot, edits, former)
    return await _revert_items(session, snapshot, edits)


async def _revert_items(session: Session, snapshot: Snapshot, edits: JobEdits) -> Proposal:
    # A plan lists its revisions in a copy of the project too, where their jobs are not known.
    revision = await revision_by(session, snapshot, edits.job_id)
    reopened = edits.reopened or not edits.is_of_this_project
    found = await revert_revision(session, snapshot, revision, edits.changes, reopened) if revision else None
    return found or await revert_edits(session, snapshot, edits)


async def _revert_readings(
    session: Session, snapshot: Snapshot, edits: JobEdits, former: dict[str, str | None]
) -> Proposal:
    """Sets the words back. Lines that cannot simply be restored, having moved since, are voiced again."""
    app = session.app
    given = (await app.jobs.get(edits.job_id)).request["arguments"]["readings"]
    if again := [word for word in former if app.config.readings.get(word) not in (given.get(word), former[word])]:
        raise Ymm4dError(Message("REVERT_CONFLICT.of_readings", words=again))
    try:
        found = await _revert_items(session, snapshot, edits)
    except Ymm4dError as error:
        if error.code not in ("REVERT_CONFLICT", "NOTHING_TO_REVERT"):
            raise
        if session.dry_run:
            found = Proposal([], {"note": str(Message("editing.would_be_voiced_again"))})
        else:
            found = await readings_set_back(session, snapshot, former, given)
    else:
        if not session.dry_run:
            await asyncio.to_thread(store_readings, app, former)
    return replace(found, result={**found.result, "readings": former})
