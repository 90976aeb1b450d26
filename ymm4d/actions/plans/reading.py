"""Reading a stored plan back, and making one from a timeline."""

import asyncio
from collections.abc import Iterator

from pydantic import Field

from ymm4d.actions.catalogue import project_job, read
from ymm4d.actions.inputs import IdempotencyKey, Input, PagedInput, parse
from ymm4d.actions.plans.committing import Committer
from ymm4d.actions.plans.reports import preview
from ymm4d.actions.plans.requests import PlanRequest, Wanted, author_mark, plan_not_found
from ymm4d.actions.plans.working import Work, estimate
from ymm4d.actions.replies import page
from ymm4d.actions.speakers import read_cast
from ymm4d.app import App
from ymm4d.errors import Ymm4dError
from ymm4d.projects.session import Session
from ymm4d.projects.stored_plans import plan_bindings, read_outlines, read_plan
from ymm4d.timeline.items import Json
from ymm4d.timeline.plans.adoption import describe
from ymm4d.timeline.plans.model import Plan, plan_hash
from ymm4d.timeline.snapshot import Snapshot


class ReadPlanInput(PagedInput):
    idempotency_key: IdempotencyKey | None = Field(default=None, description="Without it, the stored plans are listed.")
    scene_id: str | None = Field(default=None, description="Only this scene's items.")
    text: str | None = Field(default=None, description="Only items whose text contains this.")


@read("get_info/plan")
async def read_stored_plan(app: App, request: ReadPlanInput) -> Json:
    """A stored plan by idempotency_key, or the list of them.

    `plan` is as apply_edit takes it, with the items of this page; `count` and `next_offset` count items. `placed`
    has, by id, [item_id, frame, layer, length] of each that is on the timeline now.
    """
    snapshot = await app.snapshot()
    if request.idempotency_key is None:
        return page("plans", await plan_bindings(app.documents, snapshot), request)
    outlines = await read_outlines(app.documents, snapshot.pin)
    stored = await read_plan(app.documents, snapshot.pin, request.idempotency_key)
    if stored is None:
        raise plan_not_found(request.idempotency_key, list(outlines), snapshot.pin)
    item_ids = outlines[request.idempotency_key]["item_ids"]
    part = await asyncio.to_thread(_part_of, stored.plan, item_ids, snapshot, request)
    return {"idempotency_key": request.idempotency_key, "plan_hash": stored.plan_hash, **part}


def _part_of(plan: Json, item_ids: dict[str, str], snapshot: Snapshot, request: ReadPlanInput) -> Json:
    def rows() -> Iterator[tuple[Json, Json, list[object] | None]]:
        for scene in plan["scenes"]:
            head = {name: value for name, value in scene.items() if name != "items"}
            for item in scene["items"] if request.scene_id in (None, scene["id"]) else ():
                if (request.text or "") in item.get("text", ""):
                    found = snapshot.by_id.get(item_ids[item["id"]])
                    yield head, item, [found.id, found.frame, found.layer, found.length] if found else None

    paged = page("rows", list(rows()), request)
    scenes: dict[str, Json] = {}
    shown = paged.pop("rows")
    for head, item, _ in shown:
        scenes.setdefault(head["id"], {**head, "items": []})["items"].append(item)
    placed = {item["id"]: place for _, item, place in shown if place}
    return {**paged, "plan": {**plan, "scenes": list(scenes.values())}, "placed": placed}


class AdoptInput(Input):
    idempotency_key: IdempotencyKey = Field(description="The new plan's name in this project.")
    dry_run: bool = False


@project_job("adopt_plan", keyed=False)
async def adopt_plan(session: Session, request: AdoptInput) -> Json:
    """Store the timeline as a plan, so that apply_edit can revise it.

    Lines become line1, line2... and other items are tied to the lines that they accompany. Nothing moves: each item
    only gets an id line in its Remark. Items of other plans are left out. Read the ids with get_info/plan.
    """
    key, documents = request.idempotency_key, session.app.documents
    stored = await read_plan(documents, session.pin, key)
    resumed = stored is not None and stored.author == author_mark(session)

    async def work_out(snapshot: Snapshot) -> Work:
        adopted = None
        if stored and resumed:
            plan = await asyncio.to_thread(parse, Plan, stored.plan)
        else:
            outlines = await read_outlines(documents, session.pin)
            taken = {item_id: name for name, each in outlines.items() for item_id in each["item_ids"].values()}
            items = [item for item in snapshot.in_order if item.id not in taken]
            if key in {taken.get(item.id) for item in snapshot.items}:
                raise Ymm4dError("IDEMPOTENCY_KEY_CONFLICT", f"The key {key} has a plan. Revise it, or use a new key.")
            if not items:
                raise Ymm4dError("ITEM_NOT_FOUND", "The timeline has no item outside a plan. See get_info/plan.")
            cast = await read_cast(session.editor, session.app.config)
            described, adopted = await asyncio.to_thread(describe, items, cast)
            plan = await asyncio.to_thread(parse, Plan, described)
        as_json = await asyncio.to_thread(plan.as_json)
        wanted = Wanted(key, plan, as_json, plan_hash(as_json), stored if resumed else None, True, resumed)
        work = await estimate(session, snapshot, wanted, PlanRequest(idempotency_key=key), adopted=adopted)
        work.refuse_if_wrong()
        return work

    work = await work_out(await session.snapshot())
    if session.dry_run:
        return {**await asyncio.to_thread(preview, work, only_changes=True), "plan": work.wanted.json}
    return await Committer(session, work, work_out, atomic=True).run(only_changes=True)
