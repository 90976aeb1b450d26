"""Says what becomes of each item, and checks that all of them then fit on the timeline."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from ymm4d.messages import Message
from ymm4d.plans.matching.binding import LISTED
from ymm4d.plans.matching.records import Place
from ymm4d.timeline.changes import Change, ChangeSet, new_overlaps
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Item
from ymm4d.timeline.spans import Coverage
from ymm4d.timeline.times import MAX_FRAME
from ymm4d.timeline.views import Kind

# It is not on the timeline; it was found by its tag; it was found by its content; the plan no longer has it.
Reason = Literal["missing", "binding", "content", "dropped"]
ConflictReason = Literal["changed", "both_changed", "changed_and_removed", "split"]


class Conflict(TypedDict):
    """An item that a person changed, and that the revision may therefore not change."""

    id: str
    item_id: str
    reason: ConflictReason
    fields: list[str]


@dataclass(frozen=True)
class Step:
    """What becomes of one item."""

    id: str
    scene_id: str | None  # None for an item that the plan no longer has.
    change: Change | None
    item: Item  # As it will be, or was.
    reason: Reason
    by_hand: list[str] = field(default_factory=list)
    length_source: str | None = None


def range_issues(steps: Collection[Step]) -> list[Issue]:
    late = [step.id for step in steps if step.change and step.item.end > MAX_FRAME]
    high = [step.id for step in steps if step.change and step.item.layer > MAX_FRAME]
    return [
        *(
            Issue.error(Message("INVALID_ARGUMENT.ends_too_late", id=name, last=MAX_FRAME), id=name)
            for name in late[:1]
        ),
        *(Issue.error(Message("INVALID_ARGUMENT.no_layer_in_front", id=name), id=name) for name in high[:1]),
    ]


def overlap_issues(steps: Collection[Step], outsiders: Collection[Item]) -> list[Issue]:
    staying = [step for step in steps if step.scene_id is not None]
    names: Mapping[str, str] = {step.item.id: step.id for step in staying}
    placed = {
        step.item.id: step.change.before
        for step in staying
        if step.change and (step.change.before is None or Place.of(step.change.before) != Place.of(step.item))
    }
    issues = []
    for pair in new_overlaps([*outsiders, *(step.item for step in staying)], placed) if placed else ():
        first, second = (
            Message(
                "plans.item_span", name=names.get(each.id) or f"{each.type} {each.id}", start=each.frame, end=each.end
            )
            for each in pair
        )
        ours = all(each.id in names for each in pair)
        issues.append(
            Issue.error(
                Message(
                    "OVERLAP.within_plan" if ours else "OVERLAP.with_outsider",
                    first=first,
                    second=second,
                    layer=pair[0].layer,
                ),
                ids=[names[each.id] for each in pair if each.id in names],
                item_ids=[each.id for each in pair],
                layer=pair[0].layer,
                frame=pair[1].frame,
            )
        )
    return issues


def left_behind_issues(changes: ChangeSet, outsiders: Collection[Item]) -> list[Issue]:
    """Items outside the plan never change, so those that start during a line that moves fall out of step."""
    vacated = Coverage(
        (line.frame, line.end)
        for change in changes
        if (line := change.before) and line.type == Kind.VOICE
        if change.after is None or change.after.frame != line.frame
    )
    left = [item.id for item in outsiders if item.frame and vacated.touches(item.frame, item.frame + 1)]
    wording = Message("LEFT_BEHIND", count=len(left))
    return [Issue.warning(wording, count=len(left), item_ids=left[:LISTED])] if left else []
