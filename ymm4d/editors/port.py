"""What ymm4d needs from an editor. All editing logic lives above this port.

An `Editor` is a program, and a `Workspace` a place in it that holds one project at a time. YMM4 has one workspace,
and the file editor one for each open project.

Items cross it in YMM4's own JSON, except that a `VoiceCache` is replaced by `voice_reference()` of it. An
editor keeps that text in the cache (kind `VOICE_CACHE_KIND`, named by the reference) before an item that
holds it is made, removed or given another voice, so that journalled items can be put back with their sound.

Failures are `Ymm4dError`s. When the editor is away, busy or showing a dialog, any call raises an
`Interruption`. No async method may hold the event loop.
"""

from __future__ import annotations

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from ymm4d.config import Config
from ymm4d.errors import Ymm4dError
from ymm4d.home import Home
from ymm4d.messages import Message
from ymm4d.render.protocol import Renderer
from ymm4d.speech.protocol import LengthSource
from ymm4d.storage.cache import Cache
from ymm4d.timeline.changes import ChangeSet
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Pin, Snapshot, VideoInfo

VOICE_CACHE_KIND = "voices"

Command = Literal["play", "stop", "undo", "redo"]


def voice_reference(voice_cache: str) -> str:
    return "sha256-" + hashlib.sha256(voice_cache.encode("ascii")).hexdigest()


@dataclass(frozen=True)
class EditorContext:
    """What an editor is built from."""

    home: Home
    config: Config
    cache: Cache
    # The variables that clients forwarded (YMM4_API_BASE). Live: read it when needed.
    client_environment: Mapping[str, str]
    # To be called on the event loop whenever a workspace's `status()` would answer differently, whoever caused it.
    on_change: Callable[[Workspace], None]
    # For the file editor, which must not save over a project that YMM4 would then save over in turn.
    is_open_in_ymm4: Callable[[Path], Awaitable[bool]] | None = None


@dataclass(frozen=True)
class TimelineInfo:
    id: str  # Projects older than 4.36 have none, and get "".
    name: str


@dataclass(frozen=True)
class ProjectState:
    pin: Pin  # With the timeline that is selected.
    epoch: str  # New after every load, new project and change of path. Never used again.
    counter: int  # Rises with every change in this epoch, on any timeline.
    saved_counter: int  # The counter at the last save in this epoch, by anyone; 0 before the first.
    unsaved: bool | None  # None: the editor cannot tell.
    video: VideoInfo
    timelines: Sequence[TimelineInfo]


@dataclass(frozen=True)
class SavedAs:
    """A person saved the open project under another name, and went on there."""

    epoch: str  # The one that this ended.
    counter: int  # Its last.
    old_path: str | None
    new_path: str
    timeline_ids: Sequence[str]
    time: float


@dataclass(frozen=True)
class Character:
    name: str
    layer: int
    source: Literal["editor", "project", "cast", "remembered", "config"]
    data: Json  # As in a .ymmp's Characters; for a name from the config, the editor's defaults.
    is_ours: bool = False  # set_character made it, and may change it.


@dataclass(frozen=True)
class ItemSpec:
    """An item with the editor's defaults. A VoiceItem made this way has no sound."""

    type: Literal[
        "VoiceItem", "TextItem", "VideoItem", "AudioItem", "ImageItem", "TachieItem", "TachieFaceItem", "ShapeItem"
    ]
    text: str | None = None
    path: str | None = None
    character: str | None = None


@dataclass(frozen=True)
class VoiceSpec:
    character: str
    text: str  # Becomes Serif, unchanged.
    spoken_text: str | None = None  # Plain Japanese to derive the reading from, instead of `text`.
    reading: str | None = None  # Becomes Hatsuon, unchanged: the engine's own notation.
    speed: int | None = None  # VoiceParameter.Speed, in percent.
    parameter: Json | None = None  # A voice's own VoiceParameter, instead of its character's.
    morae: list[Json] | None = None  # VOICEVOX's accent phrases for `reading`, to keep. YMM4 makes its own.


@dataclass(frozen=True)
class MadeVoice:
    item: Item  # Detached and untagged, with the Length that the voice needs.
    length_source: LengthSource
    why_draft: Message | None = None  # Why its character's own engine did not speak, if it was asked.


class CommitRefused(Ymm4dError):
    """Nothing was applied: the epoch or timeline is another, a `before` is stale, or items would overlap."""

    def __init__(self, reason: Message) -> None:
        super().__init__(Message("TIMELINE_CHANGED.commit_refused", reason=reason), retryable=True)


def project_changed() -> Ymm4dError:
    return Ymm4dError(Message("PROJECT_CHANGED.another_opened"))


@dataclass(frozen=True)
class Capabilities:
    version: str | None  # Of the plugin.
    features: Sequence[str]
    limitations: Sequence[str]
    details: Json = field(default_factory=dict)  # Port, host version, missing members and the like.


class Editor(Protocol):
    name: str
    holds_several: bool  # It opens a project without closing another, so a call may have one opened.

    async def start(self) -> None:
        """Restores state and starts listening. Succeeds while the editor is away."""

    async def close(self) -> None: ...

    async def capabilities(self) -> Capabilities: ...

    def workspaces(self) -> Sequence[Workspace]:
        """The workspaces that may hold a project."""

    def workspace_for(self, path: Path | None) -> Workspace:
        """The workspace that holds that project, or else one that would open it. With no path, the current one."""

    async def make_current(self, workspace: Workspace) -> None:
        """Chooses the project that a call means if it names none, across restarts."""

    async def frozen(self, name: str) -> Workspace | None:
        """What `Workspace.freeze` kept under that name. It can be read and rendered, but not changed."""

    async def thaw(self, name: str) -> None:
        """Lets go of what was frozen under that name, if anything was."""


@runtime_checkable
class KeepsCharacters(Protocol):
    """A workspace that takes in the characters that the home remembers. A running YMM4 cannot."""

    async def update_character(self, name: str, changed: Collection[str], *, placed_anew: bool) -> None:
        """Gives the project's copy, if it has or needs one, those fields of the remembered character, and its place."""

    async def invite(self, characters: Mapping[str, Json]) -> None:
        """Offers another project's characters, under the names that are free. One joins when an item names it."""


@runtime_checkable
class WritesCopies(Protocol):
    """A workspace that can write its project elsewhere, unsaved edits and all, and go on as before."""

    async def write_copy(self, path: Path) -> None: ...


class Workspace(Protocol):
    name: str  # Of its editor. To decide anything, ask one of the properties below.
    makes_final_voices: bool  # With every engine. Otherwise only VOICEVOX's can be, and the rest are drafts.
    checks_vocabulary: bool  # It refuses a word that YMM4 does not know as a property's value.

    async def status(self) -> ProjectState | None:
        """The state of its project, or None while none is open. Quick, and current as of the call."""

    async def snapshot(self, timeline_id: str | None = None) -> Snapshot:
        """The selected timeline, or the one named. NO_TIMELINE if there is none.

        Unchanged items are the same `Item` objects as before, so an edit costs the same in a large project.
        """

    async def characters(self) -> Sequence[Character]: ...

    async def effect_types(self) -> Sequence[Json]:
        """The effects that can be added, as `{name, full_name, kind: "video" | "audio"}` rows."""

    async def describe_effect(self, full_name: str) -> Json:
        """One effect, as `{default: its JSON, parameters: rows as in get_info/effect_metadata}`."""

    async def make_items(self, specs: Sequence[ItemSpec]) -> list[Item]:
        """Detached, untagged items in this project's shape. The caller sets Frame, Layer and Length."""

    def make_voices(self, specs: Sequence[VoiceSpec]) -> AsyncIterator[MadeVoice]:
        """Synthesises off the timeline, in order, yielding each voice once it is stored.

        A voice is committed like any item, in this run or a later one: as an addition, or by giving its
        VOICE_FIELDS to a voice on the timeline.
        """

    async def commit(self, commit_id: str, base: Snapshot, changes: ChangeSet) -> Sequence[Item | None]:
        """Applies all of `changes` as one undo step, or raises and applies nothing.

        Epoch, timeline, each `before` and overlaps are checked in the turn that applies them; changes to
        other items since `base` do not matter. An id is never applied twice. Returns each change's item as
        read back. After an `Interruption` the outcome is open until `settle`.
        """

    async def settle(self, commit_id: str) -> bool:
        """True if that commit landed in this epoch. Otherwise it never will."""

    async def set_length(self, base: Snapshot, frames: int) -> int:
        """Sets the timeline's own Length, and reads it back."""

    async def new_project(self, path: Path, video: VideoInfo, discard_to: Path | None = None) -> None:
        """Writes an empty project and opens it, as `open_project` does."""

    async def open_project(self, path: Path, discard_to: Path | None = None) -> None:
        """Returns once that project is open. One that had unsaved edits is first written to `discard_to`."""

    async def close_project(self, discard_to: Path | None = None) -> None:
        """Closes the project, with `discard_to` as for `open_project`. COMMAND_UNAVAILABLE unless several are held."""

    async def is_outdated(self) -> bool:
        """Whether another program is known to have changed the project's file since it was read or saved."""

    async def move_to(self, path: Path) -> None:
        """Goes on, in a new epoch and with its unsaved edits, where the project's file has been moved to.

        COMMAND_UNAVAILABLE unless the editor holds several.
        """

    async def saves_as(self) -> Sequence[SavedAs]:
        """The saves under another name that are not acknowledged, oldest first, each before `status` shows its end."""

    async def acknowledge(self, saved_as: SavedAs) -> None: ...

    async def freeze(self, name: str) -> bool:
        """Keeps the project as it is now for `Editor.frozen`, across restarts. False if this editor cannot."""

    async def save_project(self, epoch: str, path: Path) -> None:
        """Saves the project of that epoch, adopting `path` if it is another. The caller made the backup."""

    async def select_timeline(self, timeline_id: str, epoch: str | None = None) -> None:
        """Selects a timeline. Here and for commands, `epoch` makes it PROJECT_CHANGED if another project is open."""

    async def open_renderer(self, snapshot: Snapshot) -> Renderer:
        """A renderer of that timeline. A live editor draws its present state: compare epoch and counter afterwards."""

    async def playback(self) -> Json:
        """The playhead and the selection, as `{current_frame, playing, selected_handles}`."""

    async def select(self, handles: Sequence[str]) -> None: ...

    async def run_command(self, name: Command, epoch: str | None = None) -> None:
        """Runs a command, or raises COMMAND_UNAVAILABLE. A lost reply is `outcome_unknown`, never repeated."""

    async def reflect(self, operation: str, arguments: Mapping[str, Any]) -> Json:
        """An action of ymm4_advanced. A lost reply to a write is `outcome_unknown`, never repeated."""
