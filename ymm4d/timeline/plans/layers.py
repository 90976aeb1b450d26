"""Layers for the items that a plan gives none."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count, islice

from ymm4d.errors import invalid_argument
from ymm4d.timeline.items import Item
from ymm4d.timeline.spans import Coverage, Span

MAX_STACKED = 200
PICTURES = ("VideoItem", "ImageItem")
SOUNDS = ("AudioItem",)
# The order in which layers are handed out, from the back to the front.
_DEPTHS = {**dict.fromkeys(PICTURES, 0), "TachieItem": 1, "VoiceItem": 2, "TachieFaceItem": 3, "TextItem": 4}


def depth(item_type: str) -> int:
    return _DEPTHS.get(item_type, 5)


class Layers:
    def __init__(self, outsiders: Iterable[Item], reserved: Collection[int]) -> None:
        """`outsiders` are the items that are no part of the plan; `reserved` layers are for voices."""
        self._reserved = set(reserved)
        self._used: defaultdict[int, Coverage] = defaultdict(Coverage)
        self._behind: defaultdict[int, Coverage] = defaultdict(Coverage)
        self._outside_pictures: defaultdict[int, Coverage] = defaultdict(Coverage)
        self._outside = Coverage()
        self._outside_voices: defaultdict[int, Coverage] = defaultdict(Coverage)
        for item in sorted(outsiders, key=lambda item: item.frame):
            span = (item.frame, item.end)
            (self._outside_voices if item.type == "VoiceItem" else self._used)[item.layer].add(*span)
            self._outside.add(*span)
            if item.type in PICTURES:
                self._outside_pictures[item.layer].add(*span)

    def take(self, layer: int, span: Span) -> None:
        self._used[layer].add(*span)

    def draw(self, item_type: str, layer: int, span: Span) -> None:
        """What gets its layer later goes in front of this item."""
        if item_type in (*PICTURES, "TachieItem"):
            self._behind[layer].add(*span)

    def meets_outsider(self, span: Span) -> bool:
        return self._outside.touches(*span)

    def above_outsiders(self, item_type: str, span: Span) -> int:
        return _above(self._outside_pictures, item_type, span)

    def for_voices(self, spans: Collection[Span], lowest: int) -> int:
        """Reserves a layer for these lines. Other people's lines on it are an overlap to report, not to dodge."""
        layer = next(each for each in count(lowest) if not any(self._used[each].touches(*span) for span in spans))
        self._reserved.add(layer)
        return layer

    def first_free(self, item_id: str, item_type: str, span: Span, floor: int) -> int:
        """Takes the first free layer from `floor` on which no picture would hide the item."""
        lowest = max(floor, _above(self._behind, item_type, span))
        open_layers = (layer for layer in count(lowest) if layer not in self._reserved)
        for layer in islice(open_layers, MAX_STACKED if len(self._behind) <= MAX_STACKED * 5 else 0):
            if not (self._used[layer].touches(*span) or self._outside_voices[layer].touches(*span)):
                self.take(layer, span)
                return layer
        raise invalid_argument(
            f"Too many items are at frame {span[0]} at once to find {item_id} a layer. Items without `during` start "
            "with their scene: tie each to its lines, or give it a layer."
        )


def _above(tracks: dict[int, Coverage], item_type: str, span: Span) -> int:
    if item_type in SOUNDS:
        return 0
    return next((layer + 1 for layer in sorted(tracks, reverse=True) if tracks[layer].touches(*span)), 0)
