"""Draws pictures of items with the built-in renderer, whichever editor holds them. Everything here blocks."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from ymm4d.messages import Message
from ymm4d.render.renderer import DraftRenderer
from ymm4d.timeline.geometry import Bounds
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot

_SHRUNK = 6


class _Silence:
    version = "silence"

    def file(self, voice: Item) -> Path | None:
        return None

    def why_silent(self, voice: Item) -> Message | None:
        return None


def silent_renderer(snapshot: Snapshot, characters: dict[str, Json]) -> DraftRenderer:
    return DraftRenderer(snapshot, characters, _Silence())


def footprints(snapshot: Snapshot, characters: dict[str, Json], items: Iterable[Item]) -> dict[str, Bounds]:
    """The box around each item's ink half-way through it, in pixels from the screen's centre, by item id."""
    video, found = snapshot.video, {}
    size = max(2, video.width // _SHRUNK), max(2, video.height // _SHRUNK)
    with closing(silent_renderer(snapshot, characters)) as renderer:
        for item in items:
            if bounds := renderer.sight(item.frame + item.length // 2, size).bounds(item):
                left, top, right, bottom = bounds
                across = [(each / size[0] - 0.5) * video.width for each in (left, right)]
                down = [(each / size[1] - 0.5) * video.height for each in (top, bottom)]
                found[item.id] = across[0], down[0], across[1], down[1]
    return found
