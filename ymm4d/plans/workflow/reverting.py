"""Takes one revision of a plan back, on the timeline and in the stored plan."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from ymm4d.calls.inputs import parse
from ymm4d.editing.batches import project_document
from ymm4d.editing.reverting import edits_of_job
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.model import Plan
from ymm4d.plans.model.patch import Patch
from ymm4d.plans.model.rebasing import rebased
from ymm4d.plans.model.rows import rows_by_id
from ymm4d.plans.revising.steps import Step
from ymm4d.plans.storing.history import History, PlanState, RevisionEntry
from ymm4d.plans.workflow.evaluation import Evaluation, evaluate, with_real_voices
from ymm4d.plans.workflow.recording import documents_of, with_revision
from ymm4d.plans.workflow.replaying import replayed_without
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan, author_mark, hashed_json, untied_ids
from ymm4d.plans.workflow.store import PLAN, REVISION_NOTE, documents_for, history_from, read_outlines
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.changes import Change, ChangeSet, check
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Json
from ymm4d.timeline.restoring import reverted
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Key, Kind

_DOUBTS_LISTED = 100


@dataclass(frozen=True)
class PlanRevision:
    key: str
    history: History
    entry: RevisionEntry


async def revision_by(session: Session, snapshot: Snapshot, job_id: str) -> PlanRevision | None:
    """The revision that a job made, if one of this project's plans lists it. A first apply is none."""
    documents = session.app.documents
    note = await documents.get(session.pin.project_key, REVISION_NOTE, job_id)
    for key, outline in (await read_outlines(documents, session.pin)).items():
        if (note and note["key"] == key) or any(each["job_id"] == job_id for each in outline.get("revisions", ())):
            history = await history_from(await project_document(session, PLAN, key), documents, snapshot, key)
            for entry in history.entries if history else ():
                if history and entry.job_id == job_id and entry.number > 1:
                    return PlanRevision(key, history, entry)
    return None


async def revert_revision(
    session: Session, snapshot: Snapshot, revision: PlanRevision, made: ChangeSet, reopened: bool
) -> Proposal | None:
    """Takes a revision back, or gives None if the plan has no part in that.

    `made` is what its job changed, which is empty where the job is not known. If nothing came after the revision,
    those very changes are taken back. Otherwise the plan gets its inverse patch, and is laid out again.
    """
    history, entry = revision.history, revision.entry
    if entry.undone:
        return Proposal([])
    if made and (exact := await asyncio.to_thread(_exactly, session, snapshot, revision, made, reopened)):
        return exact
    around = await asyncio.to_thread(history.plans_around, entry)
    if around is None or around[0] == around[1]:
        return None
    try:
        wanted = await asyncio.to_thread(_inverse, revision, around)
        replayed = await _by_replay(session, snapshot, revision, wanted)
        return replayed or await _by_inverse_patch(session, snapshot, revision, wanted, made)
    except Ymm4dError as error:
        if error.code not in ("EDIT_STATE_CONFLICT", "OVERLAP", "INVALID_ARGUMENT"):
            raise
        wording = Message("REVERT_CONFLICT.needs_a_patch", number=entry.number, cause=error.wording)
        raise Ymm4dError(wording, conflicts=error.details.get("conflicts", [])) from None


def _exactly(
    session: Session, snapshot: Snapshot, revision: PlanRevision, made: ChangeSet, reopened: bool
) -> Proposal | None:
    before = revision.history.state_before(revision.entry)
    if before is None:
        return None
    try:
        changes = reverted(snapshot, made, reopened)
        check(snapshot, changes)
    except Ymm4dError:
        return None  # A person has moved things since, which a patch takes into account.
    state = PlanState(before.plan, {**before.rest, "author": author_mark(session)})
    history = with_revision(session, revision.history, state, changes, revision.entry.number)
    return Proposal(changes, documents=documents_for(revision.key, history))


def _inverse(revision: PlanRevision, around: Sequence[Json]) -> WantedPlan:
    (before, after), history = around, revision.history
    plan = parse(Plan, rebased(history.state.plan, after, before, untied_ids(history.state.stored)))
    return WantedPlan(revision.key, plan, *hashed_json(plan), history, revises=True, resumed=False)


async def _by_replay(
    session: Session, snapshot: Snapshot, revision: PlanRevision, wanted: WantedPlan
) -> Proposal | None:
    """Frames depend on the way that led to them: through the map of time, and through ranges that have shrunk."""
    key, history = revision.key, revision.history
    replayed = await replayed_without(session, snapshot, key, history, revision.entry)
    # A later patch may have restated what the revision set, which is to go back all the same.
    if replayed is None or _statements(replayed.state.plan) != _statements(wanted.json):
        return None
    if not replayed.changes and replayed.state.plan == history.state.plan:
        return Proposal([])
    state = PlanState(replayed.state.plan, {**replayed.state.rest, "author": author_mark(session)})
    history = await asyncio.to_thread(with_revision, session, history, state, replayed.changes, revision.entry.number)
    return Proposal(
        replayed.changes, _warned(replayed.issues), documents=documents_for(key, history) | replayed.documents
    )


def _statements(plan: Json) -> list[Json]:
    """What a plan says, without the order and the ranges, which lines that come and go change by themselves."""
    rows = {name: {**row, "during": None} for name, row in rows_by_id(plan).items()}
    return [{**plan, "scenes": None}, {scene["id"]: {**scene, "items": None} for scene in plan["scenes"]}, rows]


async def _by_inverse_patch(
    session: Session, snapshot: Snapshot, revision: PlanRevision, wanted: WantedPlan, made: ChangeSet
) -> Proposal:
    key, history = revision.key, revision.history
    if wanted.json == history.state.plan:
        return Proposal([])
    former = {change.before.id: change.before for change in made if change.before}
    evaluation = await evaluate(
        session, snapshot, wanted, PlanRequest(idempotency_key=key, patch=Patch()), former=former
    )
    evaluation.refuse_if_wrong(only_if_certain=True)
    evaluation = evaluation if session.dry_run else await with_real_voices(session, evaluation)
    if evaluation.failure:
        raise evaluation.failure[1]
    evaluation.refuse_if_wrong()
    steps = [step for step in evaluation.revision.steps if step.change]
    changes: list[Change] = [step.change for step in steps if step.change]
    documents = await asyncio.to_thread(
        documents_of, session, evaluation, steps, at_once=True, reverts=revision.entry.number
    )
    doubts = await _doubts(session, evaluation, revision, [*made, *changes])
    return Proposal(changes, _warned(evaluation.all_issues() + doubts), documents=documents)


async def _doubts(session: Session, evaluation: Evaluation, revision: PlanRevision, changes: ChangeSet) -> list[Issue]:
    """Names the items that follow the map of time, from the first moment that was retimed in or since the revision."""

    def follows_the_map(step: Step) -> bool:
        is_placed_by_hand = step.item.type != Kind.VOICE and not {Key.FRAME, Key.LENGTH}.isdisjoint(step.by_hand)
        return step.scene_id is not None and (evaluation.binding.adopted or is_placed_by_hand)

    steps = sorted(filter(follows_the_map, evaluation.revision.steps), key=lambda step: step.item.frame)
    number, retimed = revision.entry.number, {_first_retimed(change) for change in changes}
    if not steps or retimed <= {None}:
        return []
    for entry in (each for each in revision.history.standing() if each.number >= number):
        edits = await edits_of_job(session, evaluation.snapshot, entry.job_id)
        retimed |= {_first_retimed(change) for change in edits.changes}
    first = min(frame for frame in retimed if frame is not None)
    ids = [step.id for step in steps if step.item.end >= first]
    wording = Message("FRAMES_MAY_DIFFER", count=len(ids), frame=first, number=number)
    return [Issue.warning(wording, count=len(ids), frame=first, ids=ids[:_DOUBTS_LISTED])] if ids else []


def _first_retimed(change: Change) -> int | None:
    before, after = change.before, change.after
    if before is None or after is None:
        return change.item.frame
    if before.frame != after.frame or (before.length != after.length and after.type == Kind.VOICE):
        return min(before.frame, after.frame)
    return None if before.length == after.length else min(before.end, after.end)


def _warned(issues: Sequence[Issue]) -> Json:
    return {"warnings": [issue.as_json() for issue in issues]} if issues else {}
