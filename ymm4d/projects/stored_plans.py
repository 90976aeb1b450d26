"""The plans that were applied to a project, and where their scenes are now."""

import asyncio
from dataclasses import replace

from ymm4d.storage.documents import Documents
from ymm4d.timeline.items import Json
from ymm4d.timeline.plans.model import Plan
from ymm4d.timeline.plans.outline import PlacedScene, outline, placed_scenes
from ymm4d.timeline.plans.records import REMEMBERED, VERSION, Past, Placement, StoredPlan, check_version
from ymm4d.timeline.plans.revision import Revision
from ymm4d.timeline.snapshot import Pin, Snapshot

PLAN, OUTLINE, _PAST = "plan", "plan-outline", "plan-past"
REVISION_NOTE = "plan-revision"  # Under the id of the job that made the revision, and pruned with it.


async def plan_scenes(documents: Documents, snapshot: Snapshot) -> list[PlacedScene]:
    """The scenes of all stored plans as they lie on this timeline, in order, with their chapter titles."""
    outlines = await read_outlines(documents, snapshot.pin)
    found: dict[tuple[int, str], PlacedScene] = {}
    for key, stored in reversed(outlines.items()):  # Of two plans that share a scene, the newer speaks.
        found |= {(scene.start_frame, scene.id): scene for scene in placed_scenes(key, stored, snapshot)}
    return [scene for _, scene in sorted(found.items())]


async def plan_bindings(documents: Documents, snapshot: Snapshot) -> list[Json]:
    """One row for each stored plan, newest first."""
    return [
        {
            "idempotency_key": key,
            "plan_hash": stored["plan_hash"],
            "item_count": len(stored["item_ids"]),
            "missing_count": sum(item_id not in snapshot.by_id for item_id in stored["item_ids"].values()),
        }
        for key, stored in (await read_outlines(documents, snapshot.pin)).items()
    ]


async def read_outlines(documents: Documents, pin: Pin) -> dict[str, Json]:
    """By key, newest first."""
    keys = await documents.keys(pin.project_key, OUTLINE)
    outlines = {key: await documents.get(pin.project_key, OUTLINE, key) for key in keys}
    for stored in outlines.values():
        check_version(stored)
    return outlines


async def read_plan(documents: Documents, pin: Pin, key: str) -> StoredPlan | None:
    stored = await documents.get(pin.project_key, PLAN, key)
    return await asyncio.to_thread(StoredPlan.from_json, stored) if stored else None


async def read_pasts(documents: Documents, pin: Pin, key: str, generation: int) -> list[Past]:
    """Oldest first."""
    numbers = range(max(0, generation - REMEMBERED), generation)
    stored = [await documents.get(pin.project_key, _PAST, _past_key(key, number)) for number in numbers]
    return await asyncio.to_thread(
        lambda: [{slot: Placement(*row) for slot, row in each["items"].items()} for each in stored if each]
    )


def documents_for(
    key: str, plan: Plan, planned: StoredPlan, revision: Revision, earlier: StoredPlan | None
) -> dict[tuple[str, str], Json]:
    """What to store with a revision. `planned` has its plan, hash and author."""
    generation = earlier.generation if earlier else 0
    scene_ids = dict.fromkeys([*(earlier.scene_ids if earlier else ()), *(scene.id for scene in plan.scenes)])
    stored = replace(
        planned,
        records=revision.records,
        blanks=revision.blanks,
        scene_ids=list(scene_ids),
        generation=generation + bool(revision.past),
    )
    documents = {(PLAN, key): stored.as_json(), (OUTLINE, key): outline(plan, stored.plan_hash, revision)}
    if revision.past:
        rows = {slot: list(vars(placement).values()) for slot, placement in revision.past.items()}
        documents[_PAST, _past_key(key, generation)] = {"version": VERSION, "items": rows}
    return documents


def _past_key(key: str, generation: int) -> str:
    return f"{generation % REMEMBERED}/{key}"  # A ring, so that the oldest is written over.
