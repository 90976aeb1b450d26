"""What earlier checks measured in a frame, so that only frames which have changed are drawn again."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, TypeVar

from cachetools import LRUCache

from ymm4d.errors import Ymm4dError
from ymm4d.export.fingerprints import Fingerprints
from ymm4d.qa.validation.checked_timeline import CheckedTimeline
from ymm4d.render.absences import any_unreadable, moment
from ymm4d.render.renderer import DraftRenderer
from ymm4d.timeline.items import Item
from ymm4d.timeline.views import Kind
from ymm4d.timeline.views.transitions import items_drawn_during
from ymm4d.typesetting.fonts import installed_fonts

Answer = TypeVar("Answer")

_earlier: LRUCache[Hashable, Any] = LRUCache(10_000)  # Each answer is a few numbers.
_earlier_lock = threading.Lock()


class Memory:
    """Answers by the hash of all that a frame is drawn from: the one that an export keeps its segments under."""

    def __init__(self, timeline: CheckedTimeline, renderer: DraftRenderer) -> None:
        self._fingerprints = Fingerprints(timeline.snapshot, timeline.characters, (), draws_effects=False)
        self._items, self._files_of = renderer.stage.items, cache(renderer.files_of)
        self._began, self._fonts = moment(), installed_fonts()
        self._hashes: dict[int, str] = {}
        self._new: dict[Hashable, Any] = {}

    def answer(self, frame: int, question: Hashable, measure: Callable[[], Answer]) -> Answer:
        """What `measure` gives. It must depend on nothing but `question` and the items of that frame."""
        try:
            key = self._hash_of(frame), self._fonts, question
        except Ymm4dError:  # A setting cannot be read, perhaps of an item that `measure` does not need.
            return measure()
        with _earlier_lock:
            if key in _earlier:
                known: Answer = _earlier[key]
                return known
        answer = self._new[key] = measure()
        return answer

    def keep(self) -> None:
        """Leaves the new answers for later checks, unless a file changed or could not be read meanwhile."""
        if self._new and self._fingerprints.files_unchanged() and not any_unreadable(self._began):
            with _earlier_lock:
                _earlier.update(self._new)

    def _hash_of(self, frame: int) -> str:
        if frame not in self._hashes:
            frames = range(frame, frame + 1)
            items = items_drawn_during(self._items, frames)
            files = [path for item in items for path in self._files_at(item, frame)]
            self._hashes[frame] = self._fingerprints.picture_from(frames, items, files)
        return self._hashes[frame]

    def _files_at(self, item: Item, frame: int) -> list[str]:
        """A 立ち絵 has other files for each face, so only its present ones count. Other items are asked once."""
        at = frame - item.frame
        return self._files_of(item, range(at, at + 1) if item.type == Kind.TACHIE else range(item.length))
