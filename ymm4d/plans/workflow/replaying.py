"""Works out the timeline as it would be without one revision, by making the later ones again.

A map of time has no inverse: a shorter line squeezes edges together, and a longer one cannot tell how they lay.
So the revisions are taken back exactly, in memory, and those that are to stay are laid out anew.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ymm4d.calls.inputs import parse
from ymm4d.editing.reverting import edits_of_job
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.plans.matching.materials import NewVoice
from ymm4d.plans.matching.records import Place, StoredPlan
from ymm4d.plans.model import Plan
from ymm4d.plans.model.patch import Patch
from ymm4d.plans.model.rebasing import rebased
from ymm4d.plans.revising.steps import left_behind_issues
from ymm4d.plans.storing.history import History, PlanState, RevisionEntry
from ymm4d.plans.workflow.evaluation import Evaluation, evaluate, with_voices
from ymm4d.plans.workflow.recording import Documents, ducking_curves, state_after
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan, hashed_json, patched_plan, untied_ids
from ymm4d.projects.session import Session
from ymm4d.timeline.changes import Change, ChangeSet, applied, check, compose
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Item
from ymm4d.timeline.restoring import reverted
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Voice

_MOST_REVISIONS = 30  # Each costs as much as it did the first time, its voices apart.


@dataclass(frozen=True)
class Replayed:
    """The plan without a revision, and the way there from today's timeline."""

    state: PlanState
    changes: list[Change]
    documents: Documents  # Besides the plan's own.
    issues: list[Issue]


@dataclass(frozen=True)
class _Revision:
    entry: RevisionEntry
    before: PlanState
    after: PlanState
    patch: Patch | None  # None if it was a whole plan, or a revert.
    timeline: Snapshot  # As it left it.


class _NotRepeatable(Exception):
    """Something happened that the plan's revisions do not account for."""


async def replayed_without(
    session: Session, snapshot: Snapshot, key: str, history: History, entry: RevisionEntry
) -> Replayed | None:
    """None where that cannot be told, as after a move by hand."""
    replay = _Replay(session, snapshot, key, history)
    try:
        for revision in _staying(await replay.rewind_past(entry), entry):
            await replay.repeat(revision)
        return await asyncio.to_thread(replay.result, snapshot)
    except Interruption:
        raise
    except (_NotRepeatable, Ymm4dError):
        return None


def _staying(revisions: Sequence[_Revision], entry: RevisionEntry) -> list[_Revision]:
    """Of revisions from the newest, those to make again, from the oldest. A revert and its revision cancel out."""
    void, staying = {entry.number}, []
    for revision in revisions:
        if revision.entry.number in void:
            continue
        if revision.entry.reverts:
            void.add(revision.entry.reverts)
        else:
            staying.append(revision)
    return staying[::-1]


class _Replay:
    """A timeline and its plan, moved back and forth in memory."""

    def __init__(self, session: Session, snapshot: Snapshot, key: str, history: History) -> None:
        self._session, self._snapshot, self._key, self._history = session, snapshot, key, history
        self._state = history.state
        self._change_sets: list[ChangeSet] = []
        self._documents: Documents = {}
        self._issues: list[Issue] = []

    async def rewind_past(self, entry: RevisionEntry) -> list[_Revision]:
        """Takes back that revision, all later ones, and any that those reverted. Lists them from the newest."""
        revisions: list[_Revision] = []
        earliest, steps = entry.number, self._history.states_back()
        while len(revisions) < _MOST_REVISIONS and (step := await asyncio.to_thread(next, steps, None)):
            revisions.append(await self._take_back(*step))
            earliest = min(earliest, step[0].reverts or earliest)
            if step[0].number <= earliest:
                return revisions
        raise _NotRepeatable

    async def _take_back(self, entry: RevisionEntry, before: PlanState, after: PlanState) -> _Revision:
        job, timeline = await self._session.app.jobs.store.get(entry.job_id), self._snapshot
        if job is None or before.rest.get("borrowed") != after.rest.get("borrowed"):
            raise _NotRepeatable
        arguments = job.request["arguments"]
        revises = job.request["action"] == "apply_edit" and (arguments.get("patch") or arguments.get("revise"))
        if not (entry.reverts or revises) or arguments.get("on_conflict") == "reset":
            raise _NotRepeatable
        edits = await edits_of_job(self._session, timeline, job.id)

        def take_back() -> Patch | None:
            if _was_rearranged(timeline, after.stored, edits.changes):
                raise _NotRepeatable
            self._apply(reverted(timeline, edits.changes, edits.reopened or not edits.is_of_this_project), before)
            return parse(Patch, arguments["patch"]) if arguments.get("patch") else None

        return _Revision(entry, before, after, await asyncio.to_thread(take_back), timeline)

    async def repeat(self, revision: _Revision) -> None:
        """Makes a revision again, with the voices that it got the first time."""
        wanted = await asyncio.to_thread(self._wanted, revision)
        request = PlanRequest(idempotency_key=self._key, patch=Patch())
        estimated = await evaluate(self._session, self._snapshot, wanted, request)

        def finish() -> None:
            evaluation = with_voices(estimated, _voices_given_by(revision, estimated))
            evaluation.refuse_if_wrong()
            steps = [step for step in evaluation.revision.steps if step.change]
            state = state_after(self._session, evaluation, steps, at_once=True)
            self._apply([step.change for step in steps if step.change], state)
            self._documents |= ducking_curves(evaluation)
            self._issues += [issue for issue in evaluation.all_issues() if issue.code != "LEFT_BEHIND"]

        await asyncio.to_thread(finish)

    def _wanted(self, revision: _Revision) -> WantedPlan:
        stored, plan = self._state.stored, None
        if revision.patch:
            with suppress(Ymm4dError):  # It names something that only the reverted revision had.
                plan = patched_plan(stored, revision.patch)
        plan = plan or parse(Plan, rebased(stored.plan, revision.before.plan, revision.after.plan, untied_ids(stored)))
        history = replace(self._history, state=self._state)
        return WantedPlan(self._key, plan, *hashed_json(plan), history, revises=True, resumed=False)

    def _apply(self, changes: ChangeSet, state: PlanState) -> None:
        self._change_sets.append(changes)
        self._snapshot, self._state = applied(self._snapshot, changes), state

    def result(self, today: Snapshot) -> Replayed:
        changes = compose(self._change_sets)
        check(today, changes)
        own = {
            record.item_id for state in (self._state, self._history.state) for record in state.stored.records.values()
        }
        left = left_behind_issues(changes, [item for item in today.in_order if item.id not in own])
        return Replayed(self._state, changes, self._documents, self._issues + left)


def _was_rearranged(timeline: Snapshot, stored: StoredPlan, made: ChangeSet) -> bool:
    """Whether a person has moved an item of the plan since a revision, or deleted one that it `made`."""
    return any(change.after and change.after.id not in timeline.by_id for change in made) or any(
        (item := timeline.by_id.get(record.item_id)) and record.placement and Place.of(item) != record.placement.actual
        for record in stored.records.values()
    )


def _voices_given_by(revision: _Revision, evaluation: Evaluation) -> dict[str, NewVoice]:
    """The voices that the evaluation lacks, as they were before the revision styled them and put them in place."""
    stored, fps, voices = revision.after.stored, revision.timeline.video.fps, {}
    for line in evaluation.unvoiced:
        record = stored.records.get(line.slot)
        spoken = revision.timeline.by_id.get(record.item_id) if record else None
        if not (record and spoken and record.sounds[-1].is_held_by(spoken)):
            raise _NotRepeatable
        sound, seconds = record.sounds[-1], Voice(spoken).seconds
        if sound.key != evaluation.materials.lines[line.id].sound_key:
            raise _NotRepeatable
        made = Item(stored.blanks[record.blank]).changed(Voice(spoken).synthesis())
        slower = Voice(spoken).frames_for(seconds, fps) - Voice(made).frames_for(seconds, fps)
        voices[line.id] = NewVoice(made.placed(length=sound.length - round(slower)), sound.source)
    return voices
