"""Works out when each item starts and ends from the plan alone, whatever a person did since."""

import math
from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.model import Plan, PlanItem, Scene
from ymm4d.plans.model.plan import ScenePart
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.spans import Span

# The frames that each voice and recording lasts by itself, by item id. A cut's are exact.
Lengths = Mapping[str, int | Fraction]

_IDLE_SECONDS = 3  # Of a scene in which nothing has a length.


@dataclass
class Timing:
    spans: dict[str, Span] = field(default_factory=dict)
    scenes: dict[str, Span] = field(default_factory=dict)
    pacers: set[str] = field(default_factory=set)  # The lines and clips, which set the pace for the rest.
    line_of: dict[str, str] = field(default_factory=dict)  # For the subtitles, faces and sounds of a line.
    parts: dict[str, Span] = field(default_factory=dict)  # By `Scene.part`.
    overhangs: dict[str, int] = field(default_factory=dict)  # Frames by which a transition keeps an item on screen.
    problems: list[Issue] = field(default_factory=list)
    end: int = 0

    def shown(self, item_id: str) -> Span:
        """An item's span with its overhang."""
        start, end = self.spans[item_id]
        return start, end + self.overhangs.get(item_id, 0)


def lay_out(
    plan: Plan, lengths: Lengths, fps: int, settled: Mapping[str, Span] | None = None, brief: Collection[str] = ()
) -> Timing:
    """Times the plan's items. Those in `settled` take that span whatever the plan says, and the others follow.

    The `brief` scenes get no time of their own if nothing in them has a length.
    """
    return _Layout(plan, lengths, fps, settled or {}, brief).timing


class _Layout:
    def __init__(
        self, plan: Plan, lengths: Lengths, fps: int, settled: Mapping[str, Span], brief: Collection[str]
    ) -> None:
        self.timing = Timing(dict(settled), end=plan.start_frame)
        self._plan, self._lengths, self._fps, self._settled = plan, lengths, fps, settled
        self._brief = brief
        self._rounded_off: dict[int | str, Fraction] = {}
        self._waiting: list[tuple[PlanItem, Scene]] = []
        for previous, scene in zip([None, *plan.scenes], plan.scenes, strict=False):
            self._lay_out_scene(scene, previous)
        for item, scene in self._waiting:
            self._place_during(item, self._target(item, self.timing.parts[scene.part(_part_for(item))]))

    def _lay_out_scene(self, scene: Scene, previous: Scene | None) -> None:
        timing = self.timing
        settled_lines = (self._settled[item.id] for item in scene.items if item.is_line and item.id in self._settled)
        timing.end = min([timing.end, *(begin for begin, _ in settled_lines)])  # A line can be held past its scene.
        opened, timing.end = timing.end, timing.end + scene.card_frames[0]
        start = next_line = content_end = paused_end = timing.end
        line: PlanItem | None = None
        track_ends: dict[int | str, int] = {}
        open_ended: list[tuple[PlanItem, int]] = []
        for item in scene.items:
            if item.id in self._settled:
                end = self._settled[item.id][1]
                track_ends |= {} if item.layer is None else {item.layer: end}
                content_end = max(content_end, end) if item.during is None else content_end
                if item.is_line:
                    line, next_line = item, end + self._plan.gap
                    timing.pacers.add(item.id)
                continue
            if item.frame is not None and item.frame < start:
                self._report_early(item, item.frame, scene, previous)
            if item.during is not None and not item.is_line:
                if item.between and all(name in timing.spans for name in item.between):
                    end = self._place_during(item, self._target(item, (start, start)))
                    if item.layer is not None:
                        track_ends[item.layer] = end + (item.pause_after or 0)
                else:
                    self._waiting.append((item, scene))
                continue
            track, length = _track(item), self._own_length(item)
            if item.frame is not None:
                begin = item.frame
            elif item.is_line:
                begin = next_line if item.during is None else self._target(item, (start, start))[0]
            elif item.is_attached and line:
                timing.line_of[item.id] = line.id
                begin, line_end = timing.spans[line.id]
                length = length or max(1, line_end + (item.end_offset or 0) - begin - (item.offset or 0))
            else:
                begin = start if track is None else track_ends.get(track, start)
            begin = max(0, begin + (item.offset or 0))
            if item.is_line and item.at_source is not None and line and timing.spans[line.id][0] <= begin:
                begin = max(begin, next_line)  # Commentary waits for the line before it.
            if length and track is not None:
                track_ends[track] = begin + length + (item.pause_after or 0)
            if length is None or item.type == "bgm":
                open_ended.append((item, begin))
                continue
            timing.spans[item.id] = (begin, end := begin + length)
            content_end, paused_end = max(content_end, end), max(paused_end, end + (item.pause_after or 0))
            if item.is_line:
                if line and item.is_in_unison_with(line):
                    end = max(end, next_line - self._plan.gap)  # After words in unison, the slower voice counts.
                line, next_line = item, end + (self._plan.gap if item.pause_after is None else item.pause_after)
            if item.is_line or (item.type in ("video", "audio") and item.frame is None):
                timing.pacers.add(item.id)
        if scene.duration is None:
            timing.end = max(content_end, paused_end, *(begin + 1 for _, begin in open_ended), start)
            if content_end == start:
                self._end_empty_scene(scene, start, open_ended)
        else:
            timing.end = start + scene.duration
            self._check_duration(scene, max(content_end, *(begin + 1 for _, begin in open_ended), start))
        self._check_footage_lasts(scene)
        self._close_scene(scene, opened, start)
        for item, begin in open_ended:
            first, last = timing.parts[scene.part(_part_for(item))]
            timing.spans[item.id] = self._stretched(
                item, first if begin == start and item.frame is None else begin, last
            )

    def _close_scene(self, scene: Scene, opened: int, start: int) -> None:
        timing, end = self.timing, self.timing.end
        timing.end += scene.card_frames[1]
        timing.scenes[scene.id] = timing.parts[scene.part("whole")] = (opened, timing.end)
        timing.parts[scene.part("opening")] = (opened, start)
        timing.parts[scene.part("body")] = (start, end)
        timing.parts[scene.part("closing")] = (end, timing.end)

    def _own_length(self, item: PlanItem) -> int | None:
        exact = item.length or (None if item.loop else self._lengths.get(item.id))
        if not isinstance(exact, Fraction):
            return exact
        # What rounding takes from one cut goes to the next, so a row of cuts never drifts from its source.
        track = item.type if item.layer is None else item.layer
        exact += self._rounded_off.get(track, 0)
        length = max(1, math.floor(exact + Fraction(1, 2)))
        self._rounded_off[track] = exact - length
        return length

    def _target(self, item: PlanItem, scene: Span) -> Span:
        if item.between is None:
            return scene if item.during == "scene" else (self._plan.start_frame, self.timing.end)
        spans = ChainMap(self.timing.spans, self.timing.parts)
        for name in item.between:
            if name not in spans:
                raise Ymm4dError(Message("INVALID_ARGUMENT.during_unsettled", id=item.id, other=name))
        return spans[item.between[0]][0], spans[item.between[1]][1]

    def _place_during(self, item: PlanItem, target: Span) -> int:
        begin = max(0, target[0] + (item.offset or 0))
        length = self._own_length(item) if item.length or item.type == "se" else None
        span = self.timing.spans[item.id] = (
            (begin, begin + length) if length else self._stretched(item, begin, target[1])
        )
        return span[1]

    def _stretched(self, item: PlanItem, begin: int, end: int) -> Span:
        """Up to `end`, unless its source runs out first."""
        end += item.end_offset or 0
        own = item.length or (None if item.loop else self._lengths.get(item.id))
        if own and begin + round(own) < end:
            end = begin + round(own)
            if item.type == "bgm" and not (item.length or item.source_end):
                self.timing.problems.append(Issue.warning(Message("BGM_ENDS_EARLY", id=item.id, frame=end), id=item.id))
        return begin, max(end, begin + 1)

    def _end_empty_scene(self, scene: Scene, start: int, open_ended: list[tuple[PlanItem, int]]) -> None:
        music = [begin + length for item, begin in open_ended if (length := self._own_length(item))]
        if music:
            self.timing.end = max(self.timing.end, *music)
        elif open_ended or any(item.during == "scene" for item in scene.items):
            seconds = round(1 / self._fps, 2) if scene.id in self._brief else _IDLE_SECONDS
            if scene.id not in self._brief:
                self.timing.end = max([start, *(begin for _, begin in open_ended)]) + _IDLE_SECONDS * self._fps
            self.timing.problems.append(
                Issue.warning(Message("SCENE_HAS_NO_LENGTH", id=scene.id, seconds=seconds), scene_id=scene.id)
            )

    def _report_early(self, item: PlanItem, frame: int, scene: Scene, previous: Scene | None) -> None:
        start = self.timing.end
        if previous is None:
            raise Ymm4dError(Message("INVALID_ARGUMENT.before_start_frame", id=item.id, frame=frame, start=start))
        wording = Message("SCENE_BOUNDARY_CONFLICT.early_item", scene=previous.id, end=start, id=item.id, frame=frame)
        self._report_boundary(previous, scene, start, frame, wording)

    def _check_footage_lasts(self, scene: Scene) -> None:
        """Commentary that goes on after its scene's last clip is spoken over an empty screen."""
        spans = self.timing.spans
        lines = [item for item in scene.items if item.is_line]
        clips = [item.id for item in scene.items if item.type == "video"]
        # A video without a span yet lasts to the scene's end, or as the plan says.
        if not (clips and all(name in spans for name in clips) and any(line.at_source is not None for line in lines)):
            return
        last = max(lines, key=lambda line: spans[line.id][1]).id
        if (frames := spans[last][1] - max(spans[name][1] for name in clips)) > 0:
            wording = Message("FOOTAGE_ENDS_EARLY", id=last, seconds=math.ceil(frames * 10 / self._fps) / 10)
            self.timing.problems.append(Issue.warning(wording, id=last, scene_id=scene.id))

    def _check_duration(self, scene: Scene, content_end: int) -> None:
        if content_end > self.timing.end:
            following = self._plan.scenes[len(self.timing.scenes) + 1 :]
            wording = Message(
                "SCENE_BOUNDARY_CONFLICT.too_long", scene=scene.id, end=content_end, limit=self.timing.end
            )
            self._report_boundary(scene, next(iter(following), None), content_end, self.timing.end, wording)

    def _report_boundary(self, scene: Scene, following: Scene | None, end: int, limit: int, wording: Message) -> None:
        self.timing.problems.append(
            Issue.error(
                wording,
                previous_scene=scene.id,
                next_scene=following and following.id,
                actual_end_frame=end,
                next_start_frame=limit,
                frame=end,
            )
        )


def _part_for(item: PlanItem) -> ScenePart:
    """Music plays through a scene's cards, and all else keeps out of them."""
    return "whole" if item.type == "bgm" else "body"


def _track(item: PlanItem) -> int | str | None:
    """What an item follows the previous item of. Cuts with no layer follow one another."""
    if item.is_line or item.layer is not None:
        return item.layer
    return item.type if item.type in ("video", "audio") else None
