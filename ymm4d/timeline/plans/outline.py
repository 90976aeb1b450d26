"""A plan's scenes and chapters, tied to their items so that they are found wherever those are now."""

from collections import defaultdict
from dataclasses import dataclass

from ymm4d.timeline.items import Json
from ymm4d.timeline.plans.model import Plan
from ymm4d.timeline.plans.records import VERSION
from ymm4d.timeline.plans.revision import Revision
from ymm4d.timeline.plans.steps import Step
from ymm4d.timeline.snapshot import Snapshot


@dataclass(frozen=True)
class PlacedScene:
    plan_key: str
    id: str
    start_frame: int
    end_frame: int
    chapter: str | None


def outline(plan: Plan, plan_hash: str, revision: Revision) -> Json:
    """For storing. A scene is known by its lines and clips, and by how far it reaches beyond them."""
    timing = revision.timing
    inside: defaultdict[str, list[Step]] = defaultdict(list)
    for step in revision.steps:
        if step.scene_id is not None:
            (start, end), (scene_start, scene_end) = timing.spans[step.id], timing.scenes[step.scene_id]
            inside[step.scene_id] += [step] * (scene_start <= start and end <= scene_end)
    scenes = []
    for scene in plan.scenes:
        anchors = [step for step in inside[scene.id] if step.id in timing.pacers] or inside[scene.id]
        if spans := [timing.spans[step.id] for step in anchors]:
            start, end = timing.scenes[scene.id]
            margins = {"lead": min(spans)[0] - start, "tail": end - max(span[1] for span in spans)}
            scenes.append(
                {"id": scene.id, "chapter": scene.chapter, **margins, "item_ids": [s.item.id for s in anchors]}
            )
    item_ids = {step.id: step.item.id for step in revision.steps if step.scene_id is not None}
    return {"version": VERSION, "plan_hash": plan_hash, "scenes": scenes, "item_ids": item_ids}


def placed_scenes(plan_key: str, stored_outline: Json, snapshot: Snapshot) -> list[PlacedScene]:
    """A scene whose items are all gone is left out."""
    placed = []
    for scene in stored_outline["scenes"]:
        if items := [item for item_id in scene["item_ids"] if (item := snapshot.by_id.get(item_id))]:
            start, end = (
                min(item.frame for item in items) - scene["lead"],
                max(item.end for item in items) + scene["tail"],
            )
            placed.append(PlacedScene(plan_key, scene["id"], max(0, start), end, scene["chapter"]))
    return placed
