"""The built-in `Renderer`, which draws and mixes a timeline without YMM4."""

import functools
from collections.abc import Generator, Sequence

import av
import cv2
import PIL
import uharfbuzz

from ymm4d.media.decode import Samples
from ymm4d.messages import Message
from ymm4d.render.drawer import Stage
from ymm4d.render.drawers import DRAWERS
from ymm4d.render.inspection import Sight
from ymm4d.render.media_files import media_at
from ymm4d.render.omissions import MediaLookup, omissions
from ymm4d.render.picture import Painter
from ymm4d.render.protocol import Omission, VoiceAudio
from ymm4d.render.sound import mix
from ymm4d.timeline.appearance import layer_gains, visible_items
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Kind, Look, background_colour
from ymm4d.timeline.views.transitions import items_drawn_during, transition_of
from ymm4d.timeline.views.video_effects import all_effects_of

_VERSION = 9  # Raise it with any change that alters a pixel or a sample.
_LIBRARIES = " ".join([av.__version__, PIL.__version__, cv2.__version__, uharfbuzz.version_string()])


class DraftRenderer:
    name = "draft"
    reproducible = True
    draws_effects = False
    uses_draft_voices = True
    decodes_media_itself = False
    skips_native_loudness = False

    def __init__(self, snapshot: Snapshot, characters: dict[str, Json], voices: VoiceAudio) -> None:
        self.version = f"{_VERSION} {_LIBRARIES} voices {voices.version}"
        self._items, self._layer_gains = visible_items(snapshot), layer_gains(snapshot)
        self._video, self._characters = snapshot.video, characters
        self._background = background_colour(snapshot)
        self._voices = voices
        self.stage = Stage(snapshot.video, self._items, characters, voices)
        self._painter: Painter | None = None

    def frames(
        self, numbers: Sequence[int], size: tuple[int, int] | None = None
    ) -> Generator[av.VideoFrame, None, None]:
        return self._painter_for(size).frames(numbers)

    def sight(self, frame: int, size: tuple[int, int] | None = None) -> Sight:
        """One frame, to be looked into item by item."""
        return Sight(self._painter_for(size), frame)

    def files_shown(self, frames: range) -> list[str]:
        return list(self.items_by_file(frames))

    def items_by_file(self, frames: range) -> dict[str, list[Item]]:
        users: dict[str, list[Item]] = {}
        items = items_drawn_during(self._items, frames)
        has_transition = any(item.type == Kind.TRANSITION for item in items)
        for item in items:
            # Under a transition, the clock of an item that has ended runs on.
            end = frames.stop if has_transition else min(item.end, frames.stop)
            for path in self.files_of(item, range(max(frames.start - item.frame, 0), end - item.frame)):
                users.setdefault(path, []).append(item)
        return users

    def files_of(self, item: Item, span: range) -> list[str]:
        """The files that an item is drawn from in those frames, which count from its start."""
        look, files = self._look(item), list[str]()
        if look and item.type in DRAWERS:
            files += DRAWERS[item.type](look, self.stage).files(span)
        for _, course in all_effects_of(item, look, self._video.fps):
            files += course.first.files() if course else ()
        if item.type == Kind.TRANSITION and (transition := transition_of(item, self._video.fps)):
            files += transition.first.files()
        return list(dict.fromkeys(files))

    def font_substitutes(self, frames: range) -> dict[str, str]:
        looks = (self._look(item) for item in items_drawn_during(self._items, frames) if item.type in DRAWERS)
        drawers = (DRAWERS[look.item.type](look, self.stage) for look in looks if look)
        return {name: used for drawer in drawers for name, used in drawer.substitutes().items()}

    def audio(self, start_frame: int, end_frame: int) -> Generator[Samples, None, None]:
        return mix(self._items, self._layer_gains, self._voices, self._video, range(start_frame, end_frame))

    def not_rendered(self, start_frame: int, end_frame: int) -> list[Omission]:
        rows: dict[Message, list[str]] = {}
        media_once = functools.cache(media_at)  # Many items share a file.
        for item in self._items:
            if item.frame < end_frame and item.end > start_frame:
                for what in self.omissions_of(item, media_once):
                    rows.setdefault(what, []).append(item.id)
        return [Omission(what=str(what), item_ids=item_ids) for what, item_ids in rows.items()]

    def omissions_of(self, item: Item, media: MediaLookup = media_at) -> list[Message]:
        """What of one item is not rendered as YMM4 would render it."""
        return list(dict.fromkeys(omissions(item, self._look(item), self.stage, media)))

    def close(self) -> None:
        if self._painter:
            self._painter.close()

    def _painter_for(self, size: tuple[int, int] | None) -> Painter:
        size = size or (self._video.width, self._video.height)
        if self._painter is None or self._painter.screen.box.size != size:
            self.close()
            red, green, blue = (value * self._background[3] // 255 for value in self._background[:3])
            self._painter = Painter(self.stage, (red, green, blue, 255), size)
        return self._painter

    def _look(self, item: Item) -> Look | None:
        return Look.of(item, self._characters)
