"""Hashes of all that can affect a stretch of picture or sound. When in doubt, a thing is included."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ymm4d.errors import Ymm4dError
from ymm4d.media.identity import file_identity
from ymm4d.render.absences import moment, was_missed
from ymm4d.render.tachie.companions import companions_of
from ymm4d.timeline.items import Item, Json, digest
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import CharacterProfile, Content, Kind
from ymm4d.timeline.views.tachie import Pose
from ymm4d.timeline.views.transitions import items_drawn_during

RUN_UP_SECONDS = 2

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".psd", ".psb")
_SILENT_TYPES = frozenset({Kind.TEXT, Kind.IMAGE, Kind.SHAPE, Kind.TACHIE, Kind.FACE})
# Without effects, these draw a frame from its own time alone.
_PLAIN_TYPES = (_SILENT_TYPES - {Kind.SHAPE}) | {Kind.VOICE, Kind.VIDEO, Kind.AUDIO, Kind.GROUP}


class _Traits(NamedTuple):
    """Of an item, with its character, files and nested scenes."""

    picture: str
    sound: str
    plain: bool


class Fingerprints:
    """Of one state of a timeline and of its files. Methods block: they look at the files."""

    def __init__(
        self,
        snapshot: Snapshot,
        characters: Mapping[str, Json],
        scenes: Sequence[Snapshot],
        *,
        draws_effects: bool,
        files_shown: Callable[[range], Sequence[str]] | None = None,
    ) -> None:
        """Without `files_shown`, a picture is taken to depend on every file that its items and characters name."""
        self._files_shown = files_shown
        self._snapshot, self._characters, self.scenes = snapshot, characters, scenes
        self._scene_ids = {scene.pin.timeline_id for scene in scenes}
        self._draws_effects = draws_effects
        self._traits: dict[Item, _Traits] = {}
        self._files: dict[str, list[int] | None] = {}
        self._began = moment()
        self._companions = cache(lambda name: list(map(str, companions_of(Path(name)))))

    def picture(self, frames: range) -> str:
        drawn = range(frames.start - self.run_up(frames), frames.stop)
        showing = items_drawn_during(self._snapshot.in_order, drawn)
        if self._files_shown:
            return self.picture_from(frames, showing, self._files_shown(frames))
        if all(self._of(item).plain for item in showing):
            parts = [self._of(item).picture for item in showing if item.type != Kind.AUDIO]
        else:  # A spectrum or an effect may follow the sound.
            parts = [self._of(item).picture for item in showing]
        return digest([self._setting, frames.start, frames.stop, parts])

    def picture_from(self, frames: range, items: Sequence[Item], files: Sequence[str]) -> str:
        """Of frames that are known to be drawn from just these items and files."""
        return digest([self._setting, frames.start, frames.stop, self._as_drawn(items, files)])

    def sound(self, frames: range) -> str:
        sounding = (item for item in self._during(frames.start, frames.stop) if item.type not in _SILENT_TYPES)
        return digest([self._setting, frames.start, frames.stop, [self._of(item).sound for item in sounding]])

    def content(self, frames: range) -> str:
        """Of picture and sound together, but for what saving fills in."""
        return digest([self._setting, [self._of(item).picture for item in self._during(frames.start, frames.stop)]])

    def authored(self, frames: range) -> str:
        """Of what an edit can change there. Files, and what loading or saving makes anew, are left out."""
        shown = self._during(frames.start, frames.stop)
        nests = any(self._is_nested(item) for item in shown)
        items = [*shown, *(item for scene in self.scenes if nests for item in scene.in_order)]
        characters = {name: self._characters.get(name) for name in {item.character for item in items} if name}
        contents = [Content(item).authored_json() for item in items]
        return digest([self._setting, frames.start, frames.stop, contents, characters])

    def files_unchanged(self) -> bool:
        """Whether each file is still as it was when a hash first took it in, and was there whenever it was read."""
        return all(
            _file_state(name) == state and not (state and was_missed(name, self._began))
            for name, state in self._files.copy().items()
        )

    def run_up(self, frames: range) -> int:
        """How many earlier frames to render first, for effects such as afterimages that remember them."""
        begun = self._during(frames.start - 1, frames.start) if self._draws_effects else []
        since = min((item.frame for item in begun if not self._of(item).plain), default=frames.start)
        return min(frames.start - max(since, 0), RUN_UP_SECONDS * self._snapshot.video.fps)

    def uses(self, path: Path) -> bool:
        """Whether a timeline of the project, or a character, reads that file."""
        if not path.exists():
            return False
        items = (item for each in (self._snapshot, *self.scenes) for item in each.items)
        names = {name for item in items for name in Content(item).files()}
        names.update(name for each in self._characters.values() for name in CharacterProfile(each).files())
        return any(_file_state(name) and path.samefile(name) for name in names)

    def _during(self, start: int, end: int) -> list[Item]:
        return [item for item in self._snapshot.in_order if item.frame < end and item.end > start]

    @cached_property
    def _setting(self) -> str:
        return digest([astuple(self._snapshot.video), self._snapshot.settings])

    def _of(self, item: Item) -> _Traits:
        if item not in self._traits:
            picture = digest([self._content(item), self._nested_scenes if self._is_nested(item) else None])
            looks = (Content(item), CharacterProfile(self._characters.get(item.character or "", {})))
            plain = not self._draws_effects or (
                item.type in _PLAIN_TYPES and not any(each.has_video_effects for each in looks)
            )
            sound = digest([self._voice(item) if item.type == Kind.VOICE else picture, Content(item).embedded_sound])
            self._traits[item] = _Traits(picture, sound, plain)
        return self._traits[item]

    def _voice(self, item: Item) -> object:
        """What a voice sounds like does not depend on the pictures of its face."""
        files = self._states_of(_not_pictures(Content(item).files()))
        return [Content(item).rendered_json(), files, self._speaker_digests.get(item.character or "")]

    def _as_drawn(self, showing: Sequence[Item], files: Sequence[str]) -> object:
        """For a renderer that lists its files. The sound of a voice counts where it moves a mouth."""
        figures = {item.character for item in showing if item.type == Kind.TACHIE}
        drawn = [item for item in showing if item.type != Kind.AUDIO]
        sounds = [Content(item).embedded_sound for item in drawn if item.character in figures]
        characters = {item.character: self._characters.get(item.character) for item in drawn if item.character}
        return [[Content(item).rendered_json() for item in drawn], sounds, characters, self._states_of(files)]

    def _is_nested(self, item: Item) -> bool:
        return item.type == Kind.SCENE or bool(self._scene_ids and Content(item).mentions_any(self._scene_ids))

    def _content(self, item: Item) -> object:
        names = Content(item).files()
        files = self._states_of(self._with_companions(names) if Pose.of(item) else names)
        return [Content(item).rendered_json(), files, self._character_digests.get(item.character or "")]

    @cached_property
    def _character_digests(self) -> dict[str, str]:
        return self._digests_of_characters(self._with_companions)

    def _with_companions(self, names: Sequence[str]) -> list[str]:
        return [*names, *(companion for name in names for companion in self._companions(name))]

    @cached_property
    def _speaker_digests(self) -> dict[str, str]:
        return self._digests_of_characters(_not_pictures)

    def _digests_of_characters(self, chosen: Callable[[Sequence[str]], list[str]]) -> dict[str, str]:
        return {
            name: digest([data, self._states_of(chosen(CharacterProfile(data).files()))])
            for name, data in self._characters.items()
        }

    @cached_property
    def _nested_scenes(self) -> str:
        """All of them, as they may hold one another."""
        items = [
            [self._content(each), Content(each).embedded_sound] for scene in self.scenes for each in scene.in_order
        ]
        outlines = [[scene.pin.timeline_id, scene.length, scene.settings, len(scene.items)] for scene in self.scenes]
        return digest([outlines, items])

    def _states_of(self, names: Sequence[str]) -> dict[str, list[int] | None]:
        for name in names:
            if name not in self._files:
                self._files[name] = _file_state(name)
        return {name: self._files[name] for name in names}


def _not_pictures(names: Sequence[str]) -> list[str]:
    return [name for name in names if not name.lower().endswith(_PICTURE_SUFFIXES)]


def _file_state(name: str) -> list[int] | None:
    try:
        file = file_identity(name)
    except Ymm4dError:
        return None
    return [file.size, file.modified, file.changed]
