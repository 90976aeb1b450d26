"""Where each item ends up: the plan's timing, with the moves and trims that a person made since."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ymm4d.timeline.items import Item
from ymm4d.timeline.plans.binding import Binding
from ymm4d.timeline.plans.layers import Layers, depth
from ymm4d.timeline.plans.materials import Materials
from ymm4d.timeline.plans.merging import Policy
from ymm4d.timeline.plans.model import PlanItem
from ymm4d.timeline.plans.records import Place, Placement, place_of
from ymm4d.timeline.plans.timing import Timing
from ymm4d.timeline.spans import Span


@dataclass
class Position:
    planned: Place
    actual: Place
    rules: list[str]
    floor: int = 0
    by_hand: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return self.actual[0], self.actual[0] + self.actual[2]

    def placement(self) -> Placement:
        return Placement(self.planned, self.actual, self.rules)


@dataclass(frozen=True)
class Placing:
    binding: Binding
    timing: Timing
    materials: Materials
    policy: Policy
    revoiced: Mapping[str, bool]  # The lines that get a new voice, and whether YMM4 may have resized each.

    def positions(self, items: Sequence[PlanItem]) -> dict[str, Position]:
        """By item id."""
        drift = self._drift({item.id: item for item in items})
        positions = {item.id: self._in_time(item, drift) for item in items}
        self._on_layers(items, positions)
        return positions

    def _history(self, item: PlanItem) -> tuple[Item, Placement] | None:
        """The item on the timeline, and how the plan last placed it."""
        current = self.binding.items.get(item.slot)
        if current is None or self.policy.on_conflict == "reset":
            return None
        if placement := self.binding.records[item.slot].placement:
            return current, placement
        start, end = self.timing.spans[item.id]
        # An item that is new to the plan stays as it is, as if a person had put it there.
        return current, Placement([start, current.layer, end - start], place_of(current), _rules(item))

    def _drift(self, items: Mapping[str, PlanItem]) -> "_Drift":
        drift = _Drift()
        pacers = sorted(
            (name for name in self.timing.pacers if name in items), key=lambda name: (self.timing.spans[name], name)
        )
        moved = pushed = 0
        previous: tuple[str, bool] | None = None
        ends = 0, 0, 0  # Of the item before: as last planned, as a person left it, and as planned now.
        for name in pacers:
            history = self._history(items[name])
            start = self.timing.spans[name][0]
            if history:
                own = history[0].frame - history[1].planned[0]
                if previous and previous[1] and own < moved:
                    # A line comes back into a hole that a person closed, so the rest make room again.
                    room = start - self.timing.spans[previous[0]][1]
                    pushed += moved - own if moved - own > max(room, 0) else 0
                elif own < moved:
                    # The plan takes out time that a person has taken out already, which must not happen twice.
                    was, left, now = history[1].planned[0] - ends[0], history[0].frame - ends[1], start - ends[2]
                    pushed += max(0, min(was - left, was - now))
                moved = own
                ends = history[1].planned[0] + history[1].planned[2], history[0].end, self.timing.spans[name][1]
            drift.add(start, moved, pushed)
            previous = name, history is None
        return drift

    def _in_time(self, item: PlanItem, drift: "_Drift") -> Position:
        start, end = self.timing.spans[item.id]
        position = Position([start, 0, end - start], [start, 0, end - start], _rules(item))
        paces = item.id in self.timing.pacers or item.id in self.timing.line_of
        stretches = not paces and item.length is None
        (moved, pushed), (end_moved, end_pushed) = drift.at(start), drift.at(end - 1 if stretches else start)
        history = self._history(item)
        if history is None:
            if item.frame is None:
                position.actual[0] = max(0, start + moved + pushed)
                position.actual[2] = max(1, end - start + end_moved + end_pushed - moved - pushed)
            return position
        current, base = history
        own_move, own_trim = current.frame - base.planned[0], current.length - base.planned[2]
        if item.id in self.revoiced:  # A trim would cut the new words off, and only a person's added pause is kept.
            own_trim = 0 if self.revoiced[item.id] else max(0, own_trim)
        if own_move == 0 != moved:  # It stayed behind when its lines were moved, so it has no hole to leave again.
            pushed = end_pushed = 0
        elif own_trim == 0 != end_moved - moved:
            end_pushed = pushed
        follows = item.frame is None and (paces or own_move in (0, moved, drift.next_after(start)))
        frame = start + own_move + pushed if follows else current.frame
        if not follows and position.rules[0] != base.rules[0]:
            frame = self._settle(position, "Frame", start, current.frame, by_hand=own_move != 0)
        elif not follows and own_move == 0:
            frame = start
        length = end - start + end_pushed - pushed
        if position.rules[2] != base.rules[2]:
            length = self._settle(position, "Length", length, current.length, by_hand=own_trim != 0)
        elif (frame != start and not follows) or not (item.is_line or own_trim in (0, end_moved - moved)):
            length = current.length
        else:
            length += own_trim
        position.actual[0], position.actual[2] = max(0, frame), max(1, length)
        if own_move and frame != start:
            position.by_hand.append("Frame")
        if own_trim and length != end - start:
            position.by_hand.append("Length")
        return position

    def _settle(self, position: Position, name: str, wanted: int, current: int, *, by_hand: bool) -> int:
        """For what the plan now states differently."""
        if not by_hand or wanted == current or self.policy.plan_wins:
            return wanted
        position.conflicts.append(name)
        return current

    def _on_layers(self, items: Sequence[PlanItem], positions: Mapping[str, Position]) -> None:
        fixed = {item.id for item in items if self._fixed_layer(item, positions[item.id])}
        voice_layers = {positions[item.id].actual[1] for item in items if item.is_line and item.id in fixed}
        layers = Layers(self.binding.outsiders(), voice_layers)
        by_depth: defaultdict[int, list[PlanItem]] = defaultdict(list)
        for item in items:
            by_depth[depth(item.item_type)].append(item)
            if item.id in fixed:
                layers.take(positions[item.id].actual[1], positions[item.id].span)
        top = -1  # The highest layer that a picture was given here.
        for _, group in sorted(by_depth.items()):
            if group[0].is_line:
                self._on_voice_layers([item for item in group if item.id not in fixed], positions, layers, top)
                continue
            for item in group:
                position = positions[item.id]
                if item.id not in fixed:
                    self._on_free_layer(item, position, layers)
                    top = max(top, position.actual[1])
                layers.draw(item.item_type, position.actual[1], position.span)

    def _on_free_layer(self, item: PlanItem, position: Position, layers: Layers) -> None:
        # Only a new item rises above other people's pictures: those that came later are meant to cover it.
        is_new = item.slot not in self.binding.items
        floor = max(position.floor, layers.above_outsiders(item.item_type, position.span) * is_new)
        position.planned[1] = position.actual[1] = layers.first_free(item.id, item.item_type, position.span, floor)
        if is_new and layers.meets_outsider(position.span):
            position.floor = position.actual[1]

    def _on_voice_layers(
        self, lines: Sequence[PlanItem], positions: Mapping[str, Position], layers: Layers, top: int
    ) -> None:
        """Characters move up from their own layers where pictures would hide their subtitles."""
        by_layer: defaultdict[int, list[Position]] = defaultdict(list)
        for item in lines:
            name = self.materials.cast.find(item.character or "")
            by_layer[self.materials.cast.layer(name) if name else 0].append(positions[item.id])
        for usual, group in sorted(by_layer.items()):
            top = layers.for_voices([position.span for position in group], max(usual, top + 1))
            for position in group:
                position.planned[1] = position.actual[1] = top

    def _fixed_layer(self, item: PlanItem, position: Position) -> bool:
        """Sets the layer if the plan or a person chose it."""
        position.planned[1] = position.actual[1] = item.layer or 0
        history = self._history(item)
        if history is None:
            return item.layer is not None
        current, base = history
        position.floor = self.binding.records[item.slot].floor
        if item.slot in self.binding.claimed and item.layer is None:
            position.planned[1] = position.actual[1] = position.floor = current.layer
            return True
        if current.layer == base.planned[1]:
            return item.layer is not None
        position.actual[1] = current.layer
        if item.layer is None:
            position.planned[1] = base.planned[1]
        elif position.rules[1] != base.rules[1]:
            position.actual[1] = self._settle(position, "Layer", item.layer, current.layer, by_hand=True)
        position.by_hand += ["Layer"] * (position.actual[1] != position.planned[1])
        return True


class _Drift:
    """How far a person moved the lines and clips, and how far a revision pushes them, along the plan's time."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._amounts: list[tuple[int, int]] = []

    def add(self, start: int, moved: int, pushed: int) -> None:
        self._starts.append(start)
        self._amounts.append((moved, pushed))

    def at(self, frame: int) -> tuple[int, int]:
        index = bisect_right(self._starts, frame)
        return self._amounts[index - 1] if index else (0, 0)

    def next_after(self, frame: int) -> int:
        index = bisect_left(self._starts, frame)
        return self._amounts[index][0] if index < len(self._starts) else 0


def _rules(item: PlanItem) -> list[str]:
    """What the plan states about the start, the layer and the length. An inherited move is no statement."""
    first, last = item.between or (item.during, item.during)
    stated = (
        (item.frame, first, item.offset),
        (item.layer,),
        (item.length, item.end_offset, *((None,) if item.is_line or item.length else (last, item.source_end))),
    )
    return ["/".join("" if each is None else str(each) for each in rule).rstrip("/") for rule in stated]
