"""YMM4's window, as the port's `Workspace`."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import orjson

from ymm4d.editors.file.new_items import empty_project_file
from ymm4d.editors.port import (
    Capabilities,
    Character,
    Command,
    CommitRefused,
    EditorContext,
    ItemSpec,
    MadeVoice,
    ProjectState,
    SavedAs,
    VoiceSpec,
    project_changed,
)
from ymm4d.editors.shared_values import SharedValues
from ymm4d.editors.shortening import Restorer, Shortener
from ymm4d.editors.ymm4 import voice_audio
from ymm4d.editors.ymm4.link import ORDINARY_SECONDS, Link
from ymm4d.editors.ymm4.mirror import EpochMirror, Row, TimelineMirror, to_row, to_state
from ymm4d.editors.ymm4.protocol import EDITOR_NAME
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.files import backup_path, write_atomically
from ymm4d.messages import Message
from ymm4d.render.protocol import Renderer
from ymm4d.timeline.changes import ChangeSet
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.markup import as_markup, without_tags
from ymm4d.timeline.snapshot import Snapshot, VideoInfo

# A voice engine may have to start first, and a large project takes a while to load or read.
_SLOW_SECONDS = 120 + ORDINARY_SECONDS
_SECONDS_PER_CHANGE = 0.02
_MAPPED_ON_THE_LOOP = 20

_Result = TypeVar("_Result")

# Without its character's default parameter, a 立ち絵 item draws nothing.
_CHARACTER_DEFAULTS = {
    "TachieItem": ("TachieItemParameter", "TachieDefaultItemParameter"),
    "TachieFaceItem": ("TachieFaceParameter", "TachieDefaultFaceParameter"),
}

log = logging.getLogger(__name__)


class Ymm4Workspace:
    name = EDITOR_NAME
    makes_final_voices = True
    checks_vocabulary = True

    def __init__(self, context: EditorContext) -> None:
        self._context = context
        self._mirror, self._shared = EpochMirror(), SharedValues()
        self._last_sync = asyncio.Event()
        self._last_sync.set()
        self._cast: list[Json] | None = None
        self._just_stored: set[str] = set()  # Audio that its first commit need not read back from the disk.
        self._saved_as_folder = context.home.saved_as
        self._link = Link(context, lambda: context.on_change(self), self._keep_cast)

    async def close(self) -> None:
        await self._link.close()

    async def status(self) -> ProjectState | None:
        status = (await self._link.call("status"))["status"]
        return to_state(status) if status else None

    async def capabilities(self) -> Capabilities:
        found = await self._link.call("capabilities")
        missing = [each for each in found["members"] if not each["found"]]
        needed = [each for each in missing if each["feature"]]
        return Capabilities(
            found["version"],
            found["features"],
            [
                str(Message("ymm4.rendered_off_line")),
                *(str(Message("ymm4.lacks_member", member=each["name"], feature=each["feature"])) for each in needed),
            ],
            {
                "port": self._link.locator.address().port,
                "protocol": found["protocol"],
                "host_version": found["host_version"],
                "install_dir": found["install_dir"],
                "plugin_allows_advanced": found["allow_advanced"],
                "missing_members": [each["name"] for each in needed],
                "missing_optional_members": [each["name"] for each in missing if not each["feature"]],
                "members": found["members"],
            },
        )

    async def snapshot(self, timeline_id: str | None = None) -> Snapshot:
        # One under way may be bringing a whole project. Not a lock, behind which time-outs would add up.
        await self._last_sync.wait()
        self._last_sync = ended = asyncio.Event()
        try:
            return await self._sync(timeline_id)
        finally:
            ended.set()

    async def _sync(self, timeline_id: str | None) -> Snapshot:
        held = self._mirror
        since = {name: timeline.sequence for name, timeline in held.timelines.items()}
        request = {"timeline_id": timeline_id, "epoch": held.epoch, "since": since}
        snapshot, _ = await self._absorb(held, "sync", request, _SLOW_SECONDS if not since else ORDINARY_SECONDS * 2)
        return snapshot

    async def characters(self) -> Sequence[Character]:
        cast: list[Json] = (await self._link.call("characters"))["characters"]
        await self._keep_cast(cast)
        return [Character(each["Name"], each.get("Layer", 0), "editor", each) for each in cast]

    async def effect_types(self) -> Sequence[Json]:
        effects: list[Json] = (await self._link.call("effects"))["effects"]
        return effects

    async def describe_effect(self, full_name: str) -> Json:
        return await self._link.call("effect", {"name": full_name})

    async def make_items(self, specs: Sequence[ItemSpec]) -> list[Item]:
        kinds = list(dict.fromkeys((spec.type, spec.character) for spec in specs))
        reply = await self._link.call("items", {"kinds": [{"type": kind, "character": name} for kind, name in kinds]})
        defaults = dict(zip(kinds, map(self._shared.share, reply["items"]), strict=True))
        needs_cast = any(kind in _CHARACTER_DEFAULTS for kind, _ in kinds)
        cast = {each.name: each.data for each in await self.characters()} if needs_cast else {}
        return [_filled(spec, defaults[spec.type, spec.character], cast) for spec in specs]

    async def make_voices(self, specs: Sequence[VoiceSpec]) -> AsyncIterator[MadeVoice]:
        if not specs:
            return
        restorer, self._just_stored = Restorer(self._shared), set()

        def keep(voices: list[Json]) -> list[Item]:
            self._just_stored |= voice_audio.store(self._context.cache, [each["audio"] for each in voices])
            return [Item(restorer.restore(each["data"], each["whole"])) for each in voices]

        spoken = list(map(_without_spoken_tags, specs))
        async with aclosing(self._link.stream("voices", {"voices": spoken}, _SLOW_SECONDS)) as stream:
            async for parts in stream:
                for item in await asyncio.to_thread(keep, [voice for part in parts for voice in part["voices"]]):
                    yield MadeVoice(item, "synthesised")

    async def commit(self, commit_id: str, base: Snapshot, changes: ChangeSet) -> Sequence[Item | None]:
        timeline_id = base.pin.timeline_id
        if self._mirror.epoch != base.epoch or timeline_id not in self._mirror.timelines:
            await self.snapshot()
        held = self._mirror
        if held.epoch != base.epoch or timeline_id not in held.timelines:
            raise CommitRefused(Message("editors.other_project_or_timeline_open"))
        timeline = held.timelines[timeline_id]
        encoded = await _mapped(partial(timeline.encode, shortener=Shortener()), changes)
        await self._store_audio(voice_audio.references_moved(changes))
        request = {"id": commit_id, "epoch": base.epoch, "timeline_id": timeline_id, "changes": encoded, "audio": {}}
        seconds = ORDINARY_SECONDS + _SECONDS_PER_CHANGE * len(changes)
        if any("Hatsuon" in (each["fields"] or ()) for each in encoded):
            seconds += _SLOW_SECONDS
        try:
            _, handles = await self._absorb(held, "commit", {**request, "since": timeline.sequence}, seconds)
        except Ymm4dError as error:
            if error.code != "VOICE_AUDIO_NEEDED":
                raise
            request["audio"] = await asyncio.to_thread(
                voice_audio.load, self._context.cache, error.details["references"]
            )
            _, handles = await self._absorb(held, "commit", {**request, "since": timeline.sequence}, seconds)
        return [timeline.items.get(handle) if handle else None for handle in handles]

    async def settle(self, commit_id: str) -> bool:
        return bool((await self._link.call("settle", {"name": commit_id}))["landed"])

    async def set_length(self, base: Snapshot, frames: int) -> int:
        request = {"epoch": base.epoch, "timeline_id": base.pin.timeline_id, "frames": frames}
        return int((await self._link.call("length", request))["length"])

    async def new_project(self, path: Path, video: VideoInfo, discard_to: Path | None = None) -> None:
        await self.status()  # Leaves no file behind while YMM4 is away.
        await asyncio.to_thread(write_atomically, path, empty_project_file(path, video))
        await self.open_project(path, discard_to)

    async def open_project(self, path: Path, discard_to: Path | None = None) -> None:
        # A person can make an edit at any moment, so the plugin always needs a place for it.
        backups = self._context.home.backups
        discard_to = discard_to or await asyncio.to_thread(backup_path, Path("discarded.ymmp"), backups)
        await self._link.call("open", {"path": str(path), "discard_to": str(discard_to)}, _SLOW_SECONDS * 4)

    async def close_project(self, discard_to: Path | None = None) -> None:
        raise Ymm4dError(Message("COMMAND_UNAVAILABLE.ymm4_cannot_close"))

    async def is_outdated(self) -> bool:
        return False

    async def move_to(self, path: Path) -> None:
        raise Ymm4dError(Message("COMMAND_UNAVAILABLE.ymm4_cannot_move"))

    async def saves_as(self) -> Sequence[SavedAs]:
        def read() -> list[SavedAs]:
            found = []
            for path in self._saved_as_folder.glob("*.json"):
                try:
                    found.append(SavedAs(**orjson.loads(path.read_bytes())))
                except (FileNotFoundError, ValueError, TypeError):  # The new file is then recognised as a copy.
                    log.warning("%s cannot be read", path)
            return sorted(found, key=lambda each: each.time)

        return await asyncio.to_thread(read)

    async def acknowledge(self, saved_as: SavedAs) -> None:
        await asyncio.to_thread((self._saved_as_folder / f"{saved_as.epoch}.json").unlink, missing_ok=True)

    async def freeze(self, name: str) -> bool:
        return False

    async def save_project(self, epoch: str, path: Path) -> None:
        try:
            await self._link.call("save", {"epoch": epoch, "path": str(path)}, _SLOW_SECONDS)
        except CommitRefused:
            raise project_changed() from None
        except Interruption as error:
            # That is how YMM4 reports a failed save. Trying again once it is closed would only bring it back.
            if error.code == "YMM4_DIALOG_OPEN" and error.details["started"]:
                wording = Message("SAVE_FAILED.dialog", path=path, cause=error.wording)
                raise Ymm4dError(wording, retryable=True) from None
            raise

    async def select_timeline(self, timeline_id: str, epoch: str | None = None) -> None:
        try:
            await self._link.call("select-timeline", {"name": timeline_id, "epoch": epoch})
        except CommitRefused:
            raise project_changed() from None

    async def open_renderer(self, snapshot: Snapshot) -> Renderer:
        found, address, loop = await self.capabilities(), self._link.locator.address(), asyncio.get_running_loop()

        def on_interruption() -> None:
            loop.call_soon_threadsafe(self._link.doubt)

        def build() -> Renderer:
            from ymm4d.editors.ymm4.renderer import Ymm4Renderer

            return Ymm4Renderer(address, snapshot, f"{found.details['host_version']}+{found.version}", on_interruption)

        return await asyncio.to_thread(build)

    async def playback(self) -> Json:
        return await self._link.call("playback")

    async def select(self, handles: Sequence[str]) -> None:
        await self._link.call("select", {"handles": list(handles)})

    async def run_command(self, name: Command, epoch: str | None = None) -> None:
        try:
            await self._link.call_once("command", {"name": name, "epoch": epoch}, ORDINARY_SECONDS * 2)
        except CommitRefused:
            raise project_changed() from None

    async def reflect(self, operation: str, arguments: Mapping[str, Any]) -> Json:
        request = {**arguments, "operation": operation}
        if operation in ("set", "invoke", "command"):
            return await self._link.call_once("reflect", request, _SLOW_SECONDS)
        return await self._link.call("reflect", request)

    async def _keep_cast(self, cast: list[Json]) -> None:
        if cast != self._cast:
            try:
                await asyncio.to_thread(write_atomically, self._context.home.cast, orjson.dumps(cast))
                self._cast = cast
            except OSError as error:  # Only the file editor needs it, and the next reading tries again.
                log.warning("The cast was not saved: %s", error)

    async def _absorb(
        self, held: EpochMirror, operation: str, request: Json, seconds: float
    ) -> tuple[Snapshot, list[str | None]]:
        """Applies the answer's changes to the mirror that the request was made from, or starts a new epoch's."""
        head: Json = {}
        rows: list[Row] = []
        restorer = Restorer(self._shared)
        async for parts in self._link.stream(operation, request, seconds):
            head = head or parts[0]
            sent = [each for part in parts for each in part["items"]]
            rows += await _mapped(partial(to_row, restorer=restorer), sent)
        status, delta = head["status"], head["timeline"]
        if held.epoch != status["epoch"]:
            if self._mirror.epoch != status["epoch"]:
                self._mirror = EpochMirror(status["epoch"])
            held = self._mirror
        return held.timelines.setdefault(delta["id"], TimelineMirror()).absorb(status, delta, rows), head["handles"]

    async def _store_audio(self, references: set[str]) -> None:
        cache = self._context.cache
        references, self._just_stored = references - self._just_stored, self._just_stored - references
        if references and (missing := await asyncio.to_thread(voice_audio.not_stored, cache, references)):
            async for parts in self._link.stream("voice-audio", {"references": missing}):
                await asyncio.to_thread(voice_audio.store, cache, [part.get("audio") for part in parts])


async def _mapped(function: Callable[[Any], _Result], values: Sequence[Any]) -> list[_Result]:
    results = map(function, values)
    return list(results) if len(values) <= _MAPPED_ON_THE_LOOP else await asyncio.to_thread(list, results)


def _filled(spec: ItemSpec, default: Json, cast: Mapping[str, Json]) -> Item:
    given = {"Serif" if spec.type == "VoiceItem" else "Text": spec.text, "FilePath": spec.path}
    fields: Json = {key: value for key, value in given.items() if value is not None and key in default}
    if spec.type in _CHARACTER_DEFAULTS:
        own, characters = _CHARACTER_DEFAULTS[spec.type]
        fields[own] = default.get(own) or cast[spec.character or ""].get(characters)
    return Item({**default, **fields})


def _without_spoken_tags(spec: VoiceSpec) -> VoiceSpec:
    """YMM4 before 4.52 would speak them."""
    words = as_markup(without_tags(spec.spoken_text or spec.text))
    return replace(spec, spoken_text=spec.spoken_text if words == spec.text else words, morae=None)
