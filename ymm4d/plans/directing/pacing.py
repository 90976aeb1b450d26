"""Gives a themed plan its pauses, and keeps figures and faces from blinking in them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ymm4d.plans.model import PlanItem, Scene
from ymm4d.plans.model.plan import SceneWithCards
from ymm4d.plans.model.styles import Transition, transition_of

_CLOSING_PAUSE_SECONDS = 0.4
_FIGURES = ("image", "text", "shape")
_SHOWN = (*_FIGURES, "video", "tachie")


def paced(scene: Scene, gap: int, fps: int) -> Scene:
    """Whatever the plan times itself stays as it is."""
    items = scene.items
    if scene.duration is None and any(item.is_line for item in items):
        items = _with_opening_pause(items, round(_seconds_covered(scene) * fps))
        items = _with_closing_pause(items, round(_CLOSING_PAUSE_SECONDS * fps))
    return scene.model_copy(update={"items": [*items, *_faces_between_lines(items, gap)]})


def held_through_pauses(scenes: Sequence[Scene], gap: int) -> list[Scene]:
    """A picture or text that ends with a line stays until the next, so the stage does not blink between figures."""
    pauses: dict[str, int] = {}
    for scene in scenes:
        for line, following in pairwise([*(item for item in scene.items if item.is_line), None]):
            if line and (following is None or _follows_on(following)):
                pauses[line.id] = _pause_after(line, gap if following else 0)

    def held(item: PlanItem) -> PlanItem:
        pause = pauses.get(item.between[1], 0) if item.between and item.type in _FIGURES else 0
        is_timed = item.end_offset is not None or item.length or item.at_source is not None or item.layer is not None
        return item.model_copy(update={"end_offset": pause}) if pause > 0 and not is_timed else item

    return [scene.model_copy(update={"items": list(map(held, scene.items))}) for scene in scenes]


def _seconds_covered(scene: Scene) -> float:
    """For how long a card or a colour that is on its way out still covers the scene's own items."""
    if isinstance(scene, SceneWithCards) and scene.opening:
        transition = transition_of(scene.card_transition)
        if transition and transition.is_through_colour:
            transition = Transition(kind="fade")  # As `layout/transitions.py` takes a card away.
        return transition.seconds if transition else 0
    transition = transition_of(scene.transition)
    return transition.seconds if transition and transition.is_through_colour else 0


def _with_opening_pause(items: list[PlanItem], frames: int) -> list[PlanItem]:
    """The first line waits, and what is shown with it still begins with the scene."""
    first = next(item for item in items if item.is_line)
    if not frames or not _follows_on(first) or first.offset is not None:
        return items

    def moved(item: PlanItem) -> PlanItem:
        if item is first:
            return item.model_copy(update={"offset": frames})
        stays = _is_shown_with(item, first, edge=0) and item.offset is None
        return item.model_copy(update={"offset": -frames}) if stays else item

    return list(map(moved, items))


def _with_closing_pause(items: list[PlanItem], frames: int) -> list[PlanItem]:
    """The scene goes on after its last word, unless it has clips, which might run out before that."""
    last = next(item for item in reversed(items) if item.is_line)
    has_clips = any(item.type == "video" and not item.loop for item in items)
    if has_clips or last.pause_after is not None or last.at_source is not None:
        return items

    def lengthened(item: PlanItem) -> PlanItem:
        if item is last:
            return item.model_copy(update={"pause_after": frames})
        stays = _is_shown_with(item, last, edge=1) and item.end_offset is None
        return item.model_copy(update={"end_offset": frames}) if stays else item

    return list(map(lengthened, items))


def _faces_between_lines(items: Sequence[PlanItem], gap: int) -> Iterator[PlanItem]:
    """A line's face ends with it, so the everyday one would flash up between two lines that both have a face."""
    for line, following in pairwise(item for item in items if item.is_line):
        pause = _pause_after(line, gap) + (following.offset or 0)
        goes_on = following.character == line.character and _follows_on(following)
        if goes_on and pause > 0 and line.expression and following.expression:
            # It covers only the pause, so a face that a person gives either line still shows.
            yield PlanItem.model_construct(
                id=f"{line.id}/face",
                type="face",
                character=line.character,
                expression=line.expression,
                during=following.id,
                offset=-pause,
                length=pause,
            )


def _follows_on(line: PlanItem) -> bool:
    return (line.during, line.at_source, line.frame) == (None, None, None)


def _pause_after(line: PlanItem, usual: int) -> int:
    return usual if line.pause_after is None else line.pause_after


def _is_shown_with(item: PlanItem, line: PlanItem, edge: int) -> bool:
    """Whether an item is on screen from (edge 0) or until (edge 1) a line, with no length of its own."""
    is_tied = item.between is not None and item.between[edge] == line.id and item.at_source is None
    return is_tied and item.type in _SHOWN and not item.length
