"""Makes the documents that are stored together with a plan's changes to the timeline."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ymm4d.editing.motion import our_curve
from ymm4d.plans.matching.records import ItemRecord, StoredPlan
from ymm4d.plans.revising.steps import Step
from ymm4d.plans.storing.history import History, PlanState, RevisionEntry, changed_ids
from ymm4d.plans.storing.outline import outline
from ymm4d.plans.storing.traces import traces_of
from ymm4d.plans.workflow.evaluation import Evaluation
from ymm4d.plans.workflow.requests import author_mark
from ymm4d.plans.workflow.store import documents_for
from ymm4d.projects.session import Session
from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import Json
from ymm4d.timeline.views import Key
from ymm4d.timeline.views.animation import first_value

_FORMER_IDS_KEPT = 1000  # Of removed items and scenes; in a longer plan, as many as it has items.

Documents = dict[tuple[str, str], Json]


def documents_of(
    session: Session, evaluation: Evaluation, steps: Sequence[Step], *, at_once: bool, reverts: int | None = None
) -> Documents:
    """The plan with its history after `steps`, which are committed `at_once` or else scene by scene."""
    wanted, history = evaluation.wanted, evaluation.wanted.history
    state = state_after(session, evaluation, steps, at_once=at_once)
    changes = [step.change for step in steps if step.change]
    if history is None:
        history = History(state, [RevisionEntry(1, _job_id(session), time.time(), {})])
    elif wanted.resumed or (history.state.plan == state.plan and not changes):
        history = history.amended(state)
    else:
        history = with_revision(session, history, state, changes, reverts)
    return documents_for(wanted.key, history) | ducking_curves(evaluation)


def state_after(session: Session, evaluation: Evaluation, steps: Sequence[Step], *, at_once: bool) -> PlanState:
    """The plan with its records after `steps`."""
    wanted, revision = evaluation.wanted, evaluation.revision
    records = _pruned(evaluation, _dated(evaluation, steps, at_once))
    used = {record.blank for record in records.values()}
    scene_ids = [*(wanted.stored.scene_ids if wanted.stored else ()), *(scene.id for scene in wanted.plan.scenes)]
    stored = StoredPlan(
        wanted.json,
        wanted.hash,
        records,
        {name: blank for name, blank in revision.blanks.items() if name in used},
        list(dict.fromkeys(scene_ids))[-_FORMER_IDS_KEPT:],
        author_mark(session),
        evaluation.binding.adopted,
        evaluation.borrowed,
    )
    return PlanState.of(stored, outline(wanted.plan, revision))


def with_revision(
    session: Session, history: History, state: PlanState, changes: Sequence[Change], reverts: int | None
) -> History:
    """The history after this job has brought the plan to `state` by these changes."""
    origins = {record["item_id"]: record.get("origin") for record in history.state.rest["records"].values()}
    changed = changed_ids(history.state.plan, state.plan)
    entry = RevisionEntry(
        history.next_number, _job_id(session), time.time(), changed, traces_of(changes, origins), reverts
    )
    return history.with_revision(state, entry)


def _job_id(session: Session) -> str:
    return "" if session.dry_run else session.job.id


def _dated(evaluation: Evaluation, steps: Sequence[Step], at_once: bool) -> dict[str, ItemRecord]:
    """The records, with the commit that brings each new item. Those found on the timeline come before all."""
    records, earlier = (
        dict(evaluation.revision.records),
        evaluation.wanted.stored.records if evaluation.wanted.stored else {},
    )
    found = max((record.born for record in earlier.values()), default=0) + 1
    added = {step.id for step in steps if step.reason == "missing"}
    for number, scene in enumerate(evaluation.wanted.plan.scenes):
        for item in scene.items:
            if item.id in added or item.slot in evaluation.binding.claimed:
                born = found + 1 + (0 if at_once else number) if item.id in added else found
                records[item.slot] = replace(records[item.slot], born=born)
    return records


def _pruned(evaluation: Evaluation, records: Mapping[str, ItemRecord]) -> dict[str, ItemRecord]:
    """The records, without those of the items that left the plan longest ago."""
    planned = {item.slot for item in evaluation.wanted.plan.items()}
    number = evaluation.wanted.history.next_number if evaluation.wanted.history else 1
    former = {
        slot: replace(record, left=record.left or number) for slot, record in records.items() if slot not in planned
    }
    newest = sorted(former, key=lambda slot: -former[slot].left)
    room = max(_FORMER_IDS_KEPT, len(planned))
    dropped = {slot for slot in newest[room:] if former[slot].left != number}
    return {slot: former.get(slot, record) for slot, record in records.items() if slot not in dropped}


def ducking_curves(evaluation: Evaluation) -> Documents:
    """So that duck_bgm knows the plan's curves, and the volume that they started from."""
    revision = evaluation.revision
    ducked = {item.id: item for item in evaluation.wanted.plan.items() if item.duck}
    documents: Documents = {}
    for step in revision.steps:
        if step.change and step.scene_id and (item := ducked.get(step.id)) and Key.VOLUME not in step.by_hand:
            plain = revision.blanks[revision.records[item.slot].blank][Key.VOLUME]
            documents |= our_curve(step.item, Key.VOLUME, first_value(plain) if item.volume is None else item.volume)
    return documents
