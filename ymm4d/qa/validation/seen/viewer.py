"""The built-in renderer at a small size, for looking at single frames."""

from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

from ymm4d.qa.validation.checked_timeline import CheckedTimeline
from ymm4d.qa.validation.seen.memory import Memory
from ymm4d.render.inspection import Sight
from ymm4d.render.renderer import DraftRenderer
from ymm4d.timeline.geometry import Bounds
from ymm4d.timeline.items import Item

_LONGER_SIDE = 640


class _NoVoices:
    """A check must not synthesise anything, so mouths stay shut."""

    version = ""

    def file(self, voice: Item) -> Path | None:
        return None

    def why_silent(self, voice: Item) -> None:
        return None


class Viewer:
    def __init__(self, timeline: CheckedTimeline) -> None:
        video = self.video = timeline.snapshot.video
        self.scale = min(1, _LONGER_SIDE / max(video.width, video.height))
        self.size = max(1, round(video.width * self.scale)), max(1, round(video.height * self.scale))
        self._renderer = DraftRenderer(timeline.snapshot, dict(timeline.characters), _NoVoices())
        self._omissions_of = cache(self._renderer.omissions_of)
        self.memory = Memory(timeline, self._renderer)

    def close(self) -> None:
        self.memory.keep()
        self._renderer.close()

    def sight(self, frame: int) -> Sight:
        return self._renderer.sight(frame, self.size)

    def resting_bounds(self, item: Item) -> Bounds | None:
        """Where it lies, in the project's pixels from the centre. None if it is on its way somewhere, or empty."""
        frames = (item.frame + item.length * part // 5 for part in (2, 3))
        first, second = (
            self.memory.answer(frame, ("bounds", item.revision), partial(self._bounds, item, frame)) for frame in frames
        )
        if not (first and second) or max(abs(a - b) for a, b in zip(first, second, strict=True)) > 2:
            return None
        left, top, right, bottom = (edge / self.scale for edge in first)
        across, down = self.video.width / 2, self.video.height / 2
        return left - across, top - down, right - across, bottom - down

    def draws_truly(self, items: Iterable[Item]) -> bool:
        """False if one lacks its file or has an effect that is not drawn: nothing can be concluded from it."""
        return not any(map(self._omissions_of, items))

    def _bounds(self, item: Item, frame: int) -> Bounds | None:
        return self.sight(frame).bounds(item)
