"""Defines what the plan actions are given, and resolves a request to the plan that it asks for."""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Literal, Self

from pydantic import Field, model_validator

from ymm4d.calls.inputs import Frame, IdempotencyKey, Input, parse
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.matching.merging import OnConflict
from ymm4d.plans.matching.records import StoredPlan
from ymm4d.plans.model import Plan, PlanItem
from ymm4d.plans.model.items import id_in
from ymm4d.plans.model.patch import Patch, patched
from ymm4d.plans.model.plan import Pace, plan_hash
from ymm4d.plans.storing.history import History
from ymm4d.plans.workflow.store import read_history, read_outlines
from ymm4d.projects.session import Session
from ymm4d.storage.documents import Documents
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Pin, Snapshot
from ymm4d.timeline.strict import Strict

_HASH = r"^[0-9a-f]{64}$"


class PlanRequest(Input):
    plan: Plan | None = Field(default=None, description="Without it, the plan stored under idempotency_key.")
    idempotency_key: IdempotencyKey | None = Field(default=None, description="The plan's name in this project.")
    revise: bool = Field(default=False, description="`plan` replaces the one stored under the key.")
    patch: Patch | None = Field(default=None, description="Revises the stored plan by id.")
    on_conflict: OnConflict = Field(
        default="refuse",
        description="Where a person and the revision changed the same thing: keep theirs, or overwrite it. reset "
        "drops all their changes to the plan's items.",
    )
    expected_plan_hash: str | None = Field(default=None, pattern=_HASH, description="From plan_edit.")
    expected_snapshot_hash: str | None = Field(default=None, pattern=_HASH, description="From plan_edit.")
    atomic_scenes: bool = Field(default=True, description="false keeps the part of a scene before a failed voice.")
    details: bool = Field(default=False, description="List every item, however many there are.")
    check_project_settings: bool = False
    start_frame: Frame | None = None
    gap: Frame | None = None
    chars_per_sec: Pace | None = None
    fps: int | None = Field(default=None, ge=1, le=240)

    @model_validator(mode="after")
    def _names_one_plan(self) -> Self:
        if self.means_whole_timeline:
            return self
        if self.plan and self.patch:
            raise ValueError(Message("plans.plan_and_patch"))
        if self.idempotency_key is None and (self.plan is None or self.revise):
            raise ValueError(Message("plans.no_plan_named"))
        if self.plan is None and any(each is not None for each in (self.start_frame, self.gap, self.fps)):
            raise ValueError(Message("plans.settings_without_plan"))
        if self.plan and self.expected_plan_hash:
            self.check_hash(plan_hash(self.whole_plan.as_json()))
        return self

    @property
    def means_whole_timeline(self) -> bool:
        return False

    @cached_property
    def whole_plan(self) -> Plan:
        """`plan`, with the call's own arguments for what it leaves out."""
        plan = self.plan
        assert plan
        fallbacks: Json = {
            name: value
            for name in ("start_frame", "gap", "chars_per_sec")
            if (value := getattr(self, name)) is not None and name not in plan.model_fields_set
        }
        if self.fps and "fps" not in plan.project.model_fields_set:
            fallbacks["project"] = plan.project.model_copy(update={"fps": self.fps})
        return plan.model_copy(update=fallbacks)

    def check_hash(self, actual: str) -> None:
        if self.expected_plan_hash not in (None, actual):
            raise Ymm4dError(Message("PLAN_HASH_MISMATCH"), plan_hash=actual)


class PreviewRequest(PlanRequest):
    dry_run: Literal[True] = True


class ApplyRequest(PlanRequest):
    dry_run: bool = False


class ReconcileRequest(PlanRequest):
    dry_run: Literal[False] = False

    @property
    def means_whole_timeline(self) -> bool:
        """Whether it says nothing of any plan."""
        return self.model_fields_set <= {"dry_run"}


@dataclass(frozen=True)
class WantedPlan:
    """The plan that the timeline is to match."""

    key: str
    plan: Plan  # As it was written; in an `Evaluation`, expanded to what is laid out.
    json: Json  # What is stored, patched and read back.
    hash: str
    history: History | None  # Of the plan under that key, as far as the timeline has it.
    revises: bool
    resumed: bool  # This very job stored it, before it was cut off.

    @property
    def stored(self) -> StoredPlan | None:
        return self.history.state.stored if self.history else None


async def resolve(session: Session, snapshot: Snapshot, request: PlanRequest) -> WantedPlan:
    """The plan that a request asks for: its own, or the stored one after its patch."""
    revises = request.revise or request.patch is not None or request.on_conflict != "refuse"
    documents, author = session.app.documents, author_mark(session)
    if request.plan:
        plan = request.whole_plan
        as_json, hashed = await asyncio.to_thread(hashed_json, plan)
        # Named after its content, a plan without a key is found again when it is sent again.
        key = request.idempotency_key or f"plan-{hashed[:12]}"
        history = await read_history(documents, snapshot, key)
        stored = await asyncio.to_thread(lambda: history.state.stored if history else None)
    else:
        assert request.idempotency_key
        key, history = request.idempotency_key, await required_history(documents, snapshot, request.idempotency_key)
        stored = earlier = await asyncio.to_thread(attrgetter("state.stored"), history)
        patch = None if earlier.author == author else request.patch  # A resumed job has applied it.
        plan = await asyncio.to_thread(patched_plan, earlier, patch)
        as_json, hashed = await asyncio.to_thread(hashed_json, plan)
        request.check_hash(hashed)
    resumed = stored is not None and stored.author == author
    return WantedPlan(key, plan, as_json, hashed, history, revises or resumed, resumed)


def author_mark(session: Session) -> str:
    """What a job leaves in a plan that it stores, to know it again when it is resumed."""
    return session.new_tag("plan")


async def required_history(documents: Documents, snapshot: Snapshot, key: str) -> History:
    history = await read_history(documents, snapshot, key)
    if history is None:
        raise plan_not_found(key, list(await read_outlines(documents, snapshot.pin)), snapshot.pin)
    return history


def plan_not_found(key: str, available: list[str], pin: Pin) -> Ymm4dError:
    project = pin.path or Message("plans.this_project")
    return Ymm4dError(Message("PLAN_NOT_FOUND", project=project, key=key), available=available)


def untied_ids(stored: StoredPlan) -> set[str]:
    """The items that a person placed."""
    return {id_in(slot) for slot, record in stored.records.items() if record.untied}


def hashed_json(plan: Plan) -> tuple[Json, str]:
    as_json = plan.as_json()
    return as_json, plan_hash(as_json)


class _PatchedItems(Strict):
    set: dict[str, PlanItem]


class _PatchedItemsRequest(Strict):
    """Validates items where a patch names them, since their position in the stored plan would tell nothing."""

    patch: _PatchedItems


def patched_plan(stored: StoredPlan, patch: Patch | None) -> Plan:
    known_items = {id_in(slot) for slot in stored.records}
    if patch is None:
        return parse(Plan, stored.plan)
    plan = patched(stored.plan, patch, known_items, stored.scene_ids, untied_ids(stored))
    for item in (item for scene in plan["scenes"] for item in scene["items"] if item["id"] in patch.set):
        parse(_PatchedItemsRequest, {"patch": {"set": {item["id"]: {**item, "during": None}}}})
    return parse(Plan, plan)
