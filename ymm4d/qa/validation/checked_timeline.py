"""What each rule of validate is given."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ymm4d.qa.missing_files import MissingFile, missing_files
from ymm4d.qa.validation.criteria import Criteria
from ymm4d.timeline.appearance import visible_items
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.sources import files_in_use
from ymm4d.timeline.times import MAX_FRAME
from ymm4d.timeline.views import Kind, Look

_FAINT_PERCENT = 60


@dataclass(frozen=True)
class CheckedTimeline:
    """A timeline, the criteria that it is held to, and what several rules need to know of it."""

    snapshot: Snapshot
    characters: Mapping[str, Json]
    criteria: Criteria
    _looks: dict[Item, Look | None] = field(default_factory=dict)

    @cached_property
    def missing_files(self) -> Mapping[str, MissingFile]:
        """The files that items name and that are not there, by path."""
        return missing_files(files_in_use(self.snapshot), self.snapshot.pin.path)

    @cached_property
    def layers(self) -> dict[int, list[Item]]:
        """The well-placed items of each layer, in order."""
        layers: dict[int, list[Item]] = {}
        for item in filter(is_well_placed, self.snapshot.in_order):
            layers.setdefault(item.layer, []).append(item)
        return layers

    @cached_property
    def shown(self) -> list[Item]:
        """The well-placed items that are not hidden, in order."""
        return list(filter(is_well_placed, visible_items(self.snapshot)))

    @cached_property
    def voices(self) -> list[Item]:
        return [item for item in self.shown if item.type == Kind.VOICE]

    def text_look(self, item: Item) -> Look | None:
        """How the item shows its text, if it shows any."""
        if item not in self._looks:
            self._looks[item] = Look.of(item, self.characters) if item.type in Kind.WITH_TEXT else None
        return self._looks[item]

    def has_room(self, item: Item, layer: int, start: int, end: int) -> bool:
        """Whether `item` could lie there."""
        neighbours = self.layers.get(layer, [])
        after = bisect_left(neighbours, end, key=lambda each: each.frame)
        return all(each is item or each.end <= start for each in neighbours[max(0, after - 2) : after])


def is_well_placed(item: Item) -> bool:
    return 0 <= item.frame < item.end <= MAX_FRAME and 0 <= item.layer <= MAX_FRAME


def is_see_through(look: Look) -> bool:
    """Whether text is too faint to be meant for reading, as a watermark or a pattern is."""
    opacity, (*_, alpha) = look.opacity.steady, look.font_colour
    return alpha / 255 * (100 if opacity is None else opacity) < _FAINT_PERCENT
