"""Expands a plan into the plain items that it stands for. What is stored stays as it was written."""

from dataclasses import dataclass

from ymm4d.messages import Message
from ymm4d.plans.directing.footage import tied_to_sources, with_holds_and_tracks
from ymm4d.plans.directing.pacing import held_through_pauses, paced
from ymm4d.plans.directing.places import Framer
from ymm4d.plans.directing.setting import Setting
from ymm4d.plans.directing.staging import Stager
from ymm4d.plans.directing.styling import Stylist
from ymm4d.plans.model import Plan, PlanItem, Scene
from ymm4d.plans.model.items import is_generated
from ymm4d.plans.model.theme import Design, Theme
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Json
from ymm4d.timeline.markup import without_tags


@dataclass(frozen=True)
class Expansion:
    """A plan whose items say all about themselves. It is for laying out: its ids would not pass validation."""

    plan: Plan
    looks: dict[str, Json]  # By what its items have as their `like`.
    issues: list[Issue]


def expand(plan: Plan, theme: Theme, setting: Setting) -> Expansion:
    """Without a theme, give `Theme()`."""
    video, cast = setting.video, setting.cast
    scale = min(video.width, video.height) / theme.short_side
    speaking = {cast.find(name or "") for name in {item.character for item in plan.items() if item.is_line}}
    speakers = [name for name in cast.characters if name in speaking]  # So that no reordering changes their looks.
    stylist = Stylist(plan, theme, setting, speakers, scale)
    framer = Framer(setting, theme.design_for(video).places, stylist.looks)
    adding = (
        theme.model_copy(update={"wide": Design(), "tall": None, "transition": None}) if setting.is_adopted else theme
    )
    stager = Stager(plan, adding, setting, speakers, scale)

    def finished(scene: Scene) -> Scene:
        items, line = [], None
        for item in scene.items:
            line = item if item.is_line else line
            said = line if item.is_line or (item.type == "subtitle" and item.is_attached) else None
            speaker = cast.find(said.character or "") if said else None
            by_type = item.type == "tachie" or not is_generated(item.id)
            items.append(framer.framed(stylist.styled(item, speaker, by_type=by_type)))
        return scene.model_copy(update={"items": items})

    scenes = [finished(scene) for scene in stager.scenes()]
    if plan.theme and not setting.is_adopted:
        scenes = held_through_pauses([paced(scene, plan.gap, video.fps) for scene in scenes], plan.gap)
    scenes = with_holds_and_tracks(scenes, setting)
    scenes, issues = tied_to_sources(scenes, video.fps)
    issues += [*stager.issues, *stylist.unused(), *(issue for item in plan.items() for issue in _missing_words(item))]
    return Expansion(plan.model_copy(update={"scenes": scenes}), stylist.looks, issues)


def _missing_words(item: PlanItem) -> list[Issue]:
    if not item.emphasis:
        return []
    text = "".join(without_tags(item.text or "").splitlines())
    missing = [each.text for each in item.emphasised_words() if "".join(each.text.splitlines()) not in text]
    return [Issue.warning(Message("EMPHASIS_NOT_FOUND", id=item.id, words=missing), id=item.id)] if missing else []
