"""Keeps a stored plan's revisions, and takes them back when the timeline shows that they were undone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import orjson

from ymm4d.errors import Ymm4dError
from ymm4d.plans.matching.records import StoredPlan
from ymm4d.plans.model.items import is_generated
from ymm4d.plans.model.plan import plan_hash
from ymm4d.plans.model.rebasing import rebased
from ymm4d.plans.model.rows import rows_by_id
from ymm4d.plans.storing.formats import (
    Bookkeeping,
    HashedOutline,
    Outline,
    Trace,
    packed,
    unpacked,
)
from ymm4d.plans.storing.traces import TimelineEvidence
from ymm4d.timeline.deltas import delta, with_delta
from ymm4d.timeline.items import Json
from ymm4d.timeline.ordering import unmoved
from ymm4d.timeline.snapshot import Snapshot

REVISIONS_KEPT = 100
_BYTES_KEPT = 2_000_000  # For each of the two sorts of steps back.
_IDS_LISTED = 10


@dataclass(frozen=True)
class RevisionEntry:
    """One revision, as it is listed and recognised."""

    number: int
    job_id: str
    time: float | None
    changed: dict[str, list[str]]  # Some of the ids that it set, inserted and removed.
    traces: list[Trace] = field(default_factory=list)
    reverts: int | None = None
    undone: bool = False


@dataclass(frozen=True)
class PlanState:
    """A plan at one revision."""

    plan: Json
    rest: Bookkeeping

    @classmethod
    def of(cls, stored: StoredPlan, outline: Outline) -> PlanState:
        rest = Bookkeeping(
            plan_hash=stored.plan_hash,
            records={slot: packed(record) for slot, record in stored.records.items()},
            blanks=stored.blanks,
            scene_ids=stored.scene_ids,
            author=stored.author,
            adopted=stored.adopted,
            outline=outline,
        )
        if stored.borrowed:
            rest["borrowed"] = stored.borrowed
        return cls(stored.plan, rest)

    @property
    def outline(self) -> HashedOutline:
        return {**self.rest["outline"], "plan_hash": self.rest["plan_hash"]}

    @cached_property
    def stored(self) -> StoredPlan:
        rest = self.rest
        records = {slot: unpacked(record) for slot, record in rest["records"].items()}
        return StoredPlan(
            self.plan,
            rest["plan_hash"],
            records,
            rest["blanks"],
            rest["scene_ids"],
            rest["author"],
            rest["adopted"],
            rest.get("borrowed", {}),
        )


@dataclass(frozen=True)
class History:
    """A plan as it is now, with the steps back to its earlier revisions."""

    state: PlanState
    entries: list[RevisionEntry]  # Oldest first.
    # The deltas that lead from each standing revision to the one before, by its number. Those of the plan are small
    # and serve a revert. Those of the rest serve an undo, and in a long plan fewer of them are kept.
    plan_steps: dict[str, Json] = field(default_factory=dict)
    rest_steps: dict[str, Json] = field(default_factory=dict)

    @property
    def next_number(self) -> int:
        return self.entries[-1].number + 1 if self.entries else 1

    def standing(self) -> list[RevisionEntry]:
        """The revisions that are not undone, newest first."""
        return [entry for entry in reversed(self.entries) if not entry.undone]

    def with_revision(self, state: PlanState, entry: RevisionEntry) -> History:
        """The history after one more revision, less what no longer fits."""
        name, entries = str(entry.number), [*self.entries[-REVISIONS_KEPT + 1 :], entry]
        names = [str(each.number) for each in reversed(entries) if not each.undone]
        plan_steps = _newest({**self.plan_steps, name: delta(state.plan, self.state.plan)}, names)
        rest_steps = _newest({**self.rest_steps, name: _rest_delta(state.rest, self.state.rest)}, list(plan_steps))
        entries = [each if str(each.number) in rest_steps else replace(each, traces=[]) for each in entries]
        return History(state, entries, plan_steps, rest_steps)

    def amended(self, state: PlanState) -> History:
        """The history in which the last revision ended in `state`, which has the same plan."""
        name = str(self.standing()[0].number) if self.standing() else ""
        if name not in self.rest_steps:
            return replace(self, state=state)
        earlier = with_delta(self.state.rest, self.rest_steps[name])
        return replace(self, state=state, rest_steps={**self.rest_steps, name: _rest_delta(state.rest, earlier)})

    def plans_around(self, entry: RevisionEntry) -> tuple[Json, Json] | None:
        """The plan before and after a standing revision, if that is still known."""
        steps = self.plans_back()
        return next(((before, after) for each, before, after in steps if each.number == entry.number), None)

    def state_before(self, entry: RevisionEntry) -> PlanState | None:
        """The state before a revision, if all that came after it has cancelled out."""
        for each, before, after in self.states_back():
            if each.number == entry.number:
                same = after.plan == self.state.plan and after.rest["records"] == self.state.rest["records"]
                return before if same else None
        return None

    def plans_back(self) -> Iterator[tuple[RevisionEntry, Json, Json]]:
        """Each standing revision with the plan before and after it, from the newest, as far as steps are kept."""
        plan = self.state.plan
        for entry in self.standing():
            if (step := self.plan_steps.get(str(entry.number))) is None:
                return
            plan, after = with_delta(plan, step), plan
            yield entry, plan, after

    def states_back(self) -> Iterator[tuple[RevisionEntry, PlanState, PlanState]]:
        """As `plans_back`, with all that is stored of the plan."""
        state = self.state
        for entry, plan, _ in self.plans_back():
            if (step := self.rest_steps.get(str(entry.number))) is None:
                return
            state, after = PlanState(plan, with_delta(state.rest, step)), state
            yield entry, state, after

    def following(self, snapshot: Snapshot) -> History:
        """The history without the revisions that this timeline lacks.

        One that changed no item, such as a chapter's title, was no undo step, and is kept.
        """
        steps = list(islice(self.states_back(), undone_count(self.entries, snapshot)))
        if not steps:
            return self
        names = {str(entry.number) for entry, _, _ in steps}
        history = History(
            steps[-1][1],
            [replace(each, undone=True, traces=[]) if str(each.number) in names else each for each in self.entries],
            {name: step for name, step in self.plan_steps.items() if name not in names},
            {name: step for name, step in self.rest_steps.items() if name not in names},
        )
        for entry, before, after in reversed(steps):
            history = history if entry.traces else history._with_again(entry, before, after)
        return history

    def _with_again(self, entry: RevisionEntry, before: PlanState, after: PlanState) -> History:
        try:
            plan = rebased(self.state.plan, before.plan, after.plan)
        except Ymm4dError:
            return self  # It changed what an undone revision made, and goes with that.
        item_ids = self.state.rest["outline"]["item_ids"]
        rows = rows_by_id(plan)
        if not rows.keys() <= item_ids.keys():
            return self
        chapters = {scene["id"]: scene.get("chapter") for scene in plan["scenes"]}
        scenes = {scene["id"]: scene for state in (after, self.state) for scene in state.rest["outline"]["scenes"]}
        outline: Outline = {
            "scenes": [{**scenes[name], "chapter": chapter} for name, chapter in chapters.items() if name in scenes],
            "item_ids": {name: each for name, each in item_ids.items() if name in rows or is_generated(name)},
        }
        state = PlanState(plan, {**self.state.rest, "plan_hash": plan_hash(plan), "outline": outline})
        name = str(entry.number)
        return History(
            state,
            [entry if each.number == entry.number else each for each in self.entries],
            {**self.plan_steps, name: delta(plan, self.state.plan)},
            {**self.rest_steps, name: _rest_delta(state.rest, self.state.rest)},
        )


def undone_count(entries: list[RevisionEntry], snapshot: Snapshot) -> int:
    """How many of the standing revisions, from the newest, the timeline lacks."""
    return TimelineEvidence(snapshot).undone_count([entry.traces for entry in reversed(entries) if not entry.undone])


def changed_ids(before: Json, after: Json) -> dict[str, list[str]]:
    """What a revision did, in the words of a patch, for a list of revisions."""
    had, has = rows_by_id(before), rows_by_id(after)
    heads = [{scene["id"]: {**scene, "items": None} for scene in plan["scenes"]} for plan in (before, after)]
    styles = [plan.get("styles", {}) for plan in (before, after)]
    changed = {
        "set": [name for name, row in has.items() if had.get(name, row) != row],
        "insert": [name for name in has if name not in had],
        "remove": [name for name in had if name not in has],
        "set_scenes": [name for name, head in heads[1].items() if heads[0].get(name, head) != head],
        "set_plan": [
            name
            for name in {**before, **after}
            if name not in ("scenes", "styles") and before.get(name) != after.get(name)
        ],
        "set_styles": [name for name in styles[0] | styles[1] if styles[0].get(name) != styles[1].get(name)],
        "move": _moved(list(had), list(has)),
    }
    return {name: ids[:_IDS_LISTED] for name, ids in changed.items() if ids}


def _rest_delta(source: Bookkeeping, target: Bookkeeping) -> Json:
    return delta(dict(source), dict(target))


def _moved(earlier: list[str], later: list[str]) -> list[str]:
    moved = set(earlier) - unmoved(earlier, later)
    return [name for name in later if name in moved]


def _newest(steps: dict[str, Json], names: list[str]) -> dict[str, Json]:
    """The first steps of `names` that fit, and always the very first."""
    kept: dict[str, Json] = {}
    size = 0
    for name in names:
        if name not in steps or ((size := size + len(orjson.dumps(steps[name]))) > _BYTES_KEPT and kept):
            break
        kept[name] = steps[name]
    return kept
