"""Stores a timeline that a person made as a plan."""

import asyncio

from ymm4d.calls.inputs import parse
from ymm4d.editing.speakers import read_cast
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.matching.adoption import describe
from ymm4d.plans.model import Plan
from ymm4d.plans.workflow.committing import Committer
from ymm4d.plans.workflow.evaluation import Evaluation, evaluate
from ymm4d.plans.workflow.replies import Listing, preview
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan, author_mark, hashed_json
from ymm4d.plans.workflow.store import current_outlines, read_history
from ymm4d.projects.session import Session
from ymm4d.timeline.audibility import Mixer
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Snapshot


async def adopt_timeline(session: Session, key: str) -> Json:
    """Stores the items that belong to no plan as the plan `key`. Each gets a tag, and nothing moves."""
    documents = session.app.documents

    async def work_out(snapshot: Snapshot) -> Evaluation:
        adopted, history = None, await read_history(documents, snapshot, key)
        resumed = history is not None and history.state.rest["author"] == author_mark(session)
        if history and resumed:
            plan = await asyncio.to_thread(parse, Plan, history.state.plan)
        else:
            outlines = await current_outlines(documents, snapshot)
            taken = {item_id: name for name, each in outlines.items() for item_id in each["item_ids"].values()}
            items = [item for item in snapshot.in_order if item.id not in taken]
            if key in {taken.get(item.id) for item in snapshot.items}:
                raise Ymm4dError(Message("IDEMPOTENCY_KEY_CONFLICT.has_a_plan", key=key))
            if not items:
                raise Ymm4dError(Message("ITEM_NOT_FOUND.nothing_to_adopt"))
            cast = await read_cast(session.workspace, session.app)
            described, adopted = await asyncio.to_thread(describe, items, cast, Mixer(snapshot))
            plan = await asyncio.to_thread(parse, Plan, described)
        as_json, hashed = await asyncio.to_thread(hashed_json, plan)
        wanted = WantedPlan(key, plan, as_json, hashed, history if resumed else None, revises=True, resumed=resumed)
        evaluation = await evaluate(session, snapshot, wanted, PlanRequest(idempotency_key=key), adopted=adopted)
        evaluation.refuse_if_wrong()
        return evaluation

    evaluation = await work_out(await session.snapshot())
    if session.dry_run:
        return {
            **await asyncio.to_thread(preview, evaluation, Listing(only_changes=True)),
            "plan": evaluation.wanted.json,
        }
    return await Committer(session, evaluation, work_out, atomic=True).run(Listing(only_changes=True))
