"""What a project's plans give to its upload: a thumbnail, and the credits of their sources."""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ymm4d.calls.inputs import parse
from ymm4d.editing.speakers import read_cast
from ymm4d.plans.matching.records import StoredPlan
from ymm4d.plans.model import Plan, PlanItem, Scene
from ymm4d.plans.model.items import ITEM_TYPES
from ymm4d.plans.model.theme import Design
from ymm4d.plans.workflow.evaluation import evaluate
from ymm4d.plans.workflow.reading_themes import FoundTheme, theme_of
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan
from ymm4d.plans.workflow.store import current_outlines, read_history
from ymm4d.projects.session import Session
from ymm4d.storage.documents import Documents
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Kind, Look

THUMBNAIL_FRAMES = 300  # It is drawn half-way through, when every entrance is over.

_KEY = "thumbnail"


@dataclass(frozen=True)
class PublishedPlan:
    plan: Plan
    stored: StoredPlan
    item_ids: dict[str, str]  # By the plan's ids.


async def published_plans(documents: Documents, snapshot: Snapshot) -> list[PublishedPlan]:
    """The plans that have items on the timeline, newest first."""
    plans = []
    for key, outline in (await current_outlines(documents, snapshot)).items():
        is_there = any(item_id in snapshot.by_id for item_id in outline["item_ids"].values())
        if is_there and (history := await read_history(documents, snapshot, key)):
            stored = await asyncio.to_thread(getattr, history.state, "stored")
            plans.append(PublishedPlan(await asyncio.to_thread(parse, Plan, stored.plan), stored, outline["item_ids"]))
    return plans


def planned_credits(plans: Sequence[PublishedPlan], snapshot: Snapshot) -> dict[str, str]:
    """The credit of each file by its path, and of each 立ち絵 by its character."""
    credits: dict[str, str] = {}
    for each in plans[::-1]:
        for item in each.plan.items():
            if item.credit and (found := snapshot.by_id.get(each.item_ids.get(item.id, ""))):
                credits[found.source_path or found.character or ""] = item.credit
    return credits


def thumbnail_credits(plans: Sequence[PublishedPlan]) -> list[str]:
    items = next((each.plan.thumbnail.items for each in plans if each.plan.thumbnail), [])
    return [item.credit for item in items if item.credit]


async def planned_thumbnail(session: Session, snapshot: Snapshot, plans: Sequence[PublishedPlan]) -> Snapshot | None:
    """A timeline that shows a plan's thumbnail, or else its title in the theme's. It is put in no project."""
    source = next((each for each in plans if each.plan.thumbnail), None) or next(iter(plans), None)
    if source is None:
        return None
    plan, title = source.plan, source.plan.cards.title if source.plan.cards else None
    theme = (await theme_of(session, plan.theme, source.stored, snapshot.video)).theme
    usual = theme.design_for(snapshot.video)
    if not (plan.thumbnail or (title and usual.thumbnail)):
        return None
    items = list(plan.thumbnail.items) if plan.thumbnail else [PlanItem(id="title", type="text", text=title)]
    items = [
        item.model_copy(update={"freeze": True, "source_start": item.source_start or 0})
        if item.type == "video"
        else item
        for item in items
    ]
    if usual.thumbnail and not any(item.type == "tachie" for item in items):
        cast = await read_cast(session.workspace, session.app)
        items += _speakers(snapshot, {cast.find(item.character or "") for item in items if item.type == "face"})
    design = usual.thumbnail or Design()
    named = {name: style for name, style in usual.styles.items() if name not in ITEM_TYPES}
    design = design.model_copy(update={"styles": named | design.styles})
    still = Plan.model_construct(
        scenes=[Scene.model_construct(id=_KEY, items=items, duration_policy="explicit", duration=THUMBNAIL_FRAMES)],
        styles={name: style for name, style in plan.styles.items() if name in {item.style for item in items}},
    )
    empty, found = (
        replace(snapshot, items=[], settings={}),
        FoundTheme(theme.model_copy(update={"wide": design, "tall": None})),
    )
    wanted = WantedPlan(_KEY, still, {}, "", None, revises=False, resumed=False)
    evaluation = await evaluate(session, empty, wanted, PlanRequest(idempotency_key=_KEY), theme=found)
    evaluation.refuse_if_wrong()
    return replace(empty, items=[step.item for step in evaluation.revision.steps])


def _speakers(snapshot: Snapshot, with_faces: Collection[str | None]) -> Iterator[PlanItem]:
    """Up to three 立ち絵 that are given faces, made up to two with those on screen longest, in the order they stand."""
    figures = sorted((item for item in snapshot.items if item.type == Kind.TACHIE), key=lambda item: -item.length)
    across: dict[str | None, float] = {}
    for figure in figures:
        across.setdefault(figure.character, Look(figure).x.first)
    count = min(3, max(2, len(across.keys() & with_faces)))
    names = sorted(sorted(across, key=lambda name: name not in with_faces)[:count], key=across.__getitem__)
    sides = ["left", "center", "right"] if len(names) == 3 else ["left", "right"]
    is_alone_at_right = len(names) == 1 and across[names[0]] >= 0
    for name, side in zip(names, ["right"] if is_alone_at_right else sides, strict=False):
        yield PlanItem.model_construct(id=f"stage/{side}", type="tachie", character=name, place=side)
