"""Takes a stored plan back together with its items, so that the next patch does not redo the revision."""

from ymm4d.errors import Ymm4dError
from ymm4d.projects.session import Session
from ymm4d.projects.stored_plans import OUTLINE, PLAN, REVISION_NOTE
from ymm4d.timeline.items import Json
from ymm4d.timeline.plans.records import VERSION, check_version

REVERTED = "reverted"  # The author of a plan that was taken back. Its records are those of the later revision.

Documents = dict[tuple[str, str], Json]


async def note_of_revision(session: Session, key: str, former_plan: Json, new_hash: str) -> Documents:
    """To be stored with this job's change to a plan."""
    outline = await session.app.documents.get(session.pin.project_key, OUTLINE, key)
    note = {"version": VERSION, "key": key, "plan": former_plan, "outline": outline, "became": new_hash}
    return {(REVISION_NOTE, "" if session.dry_run else session.job.id): note}


async def plan_before(session: Session, job_id: str) -> Documents:
    """The documents that undo that job's revision of a plan; none if it made none."""
    documents, scope = session.app.documents, session.pin.project_key
    note = await documents.get(scope, REVISION_NOTE, job_id)
    if note is None:
        return {}
    check_version(note)
    key, former_hash = note["key"], note["outline"]["plan_hash"]
    stored = await documents.get(scope, PLAN, key)
    if stored["plan_hash"] == former_hash:
        return {}
    if stored["plan_hash"] != note["became"]:
        raise Ymm4dError(
            "REVERT_CONFLICT",
            f"The plan {key} was revised again after {job_id}, so nothing was edited. Revert the later revisions "
            "first, or take this one back with a patch.",
        )
    return {
        **await note_of_revision(session, key, stored["plan"], former_hash),
        (PLAN, key): {**stored, "plan": note["plan"], "plan_hash": former_hash, "author": REVERTED},
        (OUTLINE, key): note["outline"],
    }
