"""The files that a timeline reads: an export needs them all, and replaces none. Blocks."""

from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Literal

from ymm4d.errors import Ymm4dError
from ymm4d.export.render_pass import RenderPass
from ymm4d.media.completeness import share_present
from ymm4d.media.decode import decode_leniently
from ymm4d.media.identity import FileIdentity, file_identity
from ymm4d.media.pictures import check_picture
from ymm4d.media.probe import audio_stream, invalid_media, open_media, probe_whole, require_whole, video_stream
from ymm4d.messages import Message
from ymm4d.render.protocol import KnowsItsSources
from ymm4d.timeline.appearance import visible_items
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.sources import nested_scenes
from ymm4d.timeline.views import Kind, Voice

_Role = Literal["picture", "video", "sound"]
_ROLES: dict[str, _Role] = {Kind.IMAGE: "picture", Kind.VIDEO: "video", Kind.AUDIO: "sound", Kind.VOICE: "sound"}
# YMM4 and its plugins read formats that we cannot, such as SVG and MIDI. Only these are judged on its behalf.
_COMMON_PICTURES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"})
_COMMON_RECORDINGS = frozenset(
    {".mp4", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".wav", ".mp3", ".m4a", ".aac", ".ogg", ".flac", ".wma"}
)
_LISTED_ITEMS = 20
_FILES_IN_MESSAGE = 20


def check_not_a_source(render_pass: RenderPass, path: Path) -> None:
    if render_pass.fingerprints.uses(path):
        raise Ymm4dError(Message("INVALID_ARGUMENT.destination_is_a_source", path=path))


def check_sources_readable(render_pass: RenderPass, frames: range) -> None:
    """Raises MEDIA_MISSING or MEDIA_INVALID, naming every such file of the items in `frames` and of their scenes.

    Renderers leave such an item out, and the video would verify all the same.
    """
    own_decoders = render_pass.renderer.decodes_media_itself
    users: dict[str, list[Item]] = {}
    shown = [
        item for item in visible_items(render_pass.snapshot) if item.frame < frames.stop and item.end > frames.start
    ]
    nested = nested_scenes(shown, render_pass.fingerprints.scenes, visible_items)
    scenes = {scene.pin.timeline_id: visible_items(scene) for _, scene in nested}
    for item in chain(shown, *scenes.values()):
        if path := _file_of(item, own_decoders):
            users.setdefault(path, []).append(item)
    roles = {path: {_ROLES[item.type] for item in items if item.type in _ROLES} for path, items in users.items()}
    for path, items in _drawn_from(render_pass, frames).items():
        users[path] = list(dict.fromkeys([*users.get(path, ()), *items]))
    missing, invalid = {}, {}
    for path in users:
        render_pass.tick()
        if not _is_readable(Path(path)):
            missing[path] = Message("export.source_missing")
            continue
        for role in sorted(roles.get(path, ())):
            if reason := _why_invalid(file_identity(path), role, own_decoders):
                invalid[path] = reason
    if missing or invalid:
        scene_of = {item: timeline_id for timeline_id, items in scenes.items() for item in items}
        raise _refusal(missing | invalid, users, scene_of, any_missing=bool(missing))


def _drawn_from(render_pass: RenderPass, frames: range) -> dict[str, list[Item]]:
    """The files of this system that the renderer says it will draw from, 立ち絵 parts and effects' files among them."""
    renderer = render_pass.renderer
    users = renderer.items_by_file(frames) if isinstance(renderer, KnowsItsSources) else {}
    return {path: items for path, items in users.items() if Path(path).is_absolute()}


def _file_of(item: Item, own_decoders: bool) -> str | None:
    """The file that an item shows or plays, if its path is one of this system."""
    if item.type == Kind.VOICE:
        path = None if own_decoders and Voice(item).has_audio else Voice(item).custom_file
    else:
        path = item.source_path
    # A path of another system is no fault of the project: a draft lists it in `not_rendered`.
    return path if path and Path(path).is_absolute() else None


def _is_readable(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            file.read(1)  # A file that is only in the cloud opens, and fails here.
    except OSError:
        return False
    return True


@lru_cache(maxsize=4096)
def _why_invalid(file: FileIdentity, role: _Role, own_decoders: bool) -> Message | None:
    """Says why a file cannot be decoded in that role, if so. Of a recording, only the start is tried."""
    if not file.size:
        return Message("export.source_empty")
    suffix = Path(file.path).suffix.lower()
    try:
        if not own_decoders:
            _check_for_draft(file.path, role)
        elif suffix in _COMMON_PICTURES and role == "picture":
            check_picture(file.path)
        elif suffix in _COMMON_RECORDINGS:
            _check_start(file.path, role)
    except Ymm4dError as error:
        if error.code != "MEDIA_INVALID":
            raise
        return Message.quoted(error.details["reason"])
    return None


def _check_for_draft(path: str, role: _Role) -> None:
    if role == "picture":
        check_picture(path)
    media = probe_whole(path)  # It decodes the first picture, and the renderer reuses the answer.
    if role == "sound":
        if not media.audio:
            raise invalid_media(path, Message("media.no_sound"))
        _check_start(path, role)
    elif not media.video:
        raise invalid_media(path, Message("media.no_picture"))


def _check_start(path: str, role: _Role) -> None:
    """Raises MEDIA_INVALID if the file does not open, or holds a picture or sound of which nothing decodes."""
    with open_media(path) as container:
        require_whole(path, share_present(path, container))
        stream = audio_stream(container) if role == "sound" else video_stream(container)
        if stream is None or stream.codec_context is None:
            return
        if stream.type == "audio" and not stream.sample_rate:  # FFmpeg opens anything that is named .flac.
            raise invalid_media(path, Message("media.sound_damaged"))
        packets = container.demux(stream)
        first = next(packets)
        if first.size and next(decode_leniently(chain([first], packets)), None) is None:
            raise invalid_media(path, Message("media.nothing_decodable"))


def _refusal(
    reasons: dict[str, Message], users: dict[str, list[Item]], scene_of: dict[Item, str], *, any_missing: bool
) -> Ymm4dError:
    def users_of(path: str) -> Json:
        ids: dict[str | None, list[str]] = {}
        for item in users[path][:_LISTED_ITEMS]:
            ids.setdefault(scene_of.get(item), []).append(item.id)
        own = ids.pop(None, [])
        in_scenes = [{"timeline_id": timeline_id, "item_ids": item_ids} for timeline_id, item_ids in ids.items()]
        return {"item_ids": own, **({"in_scenes": in_scenes} if in_scenes else {})}

    each_file = [Message("export.file_and_reason", path=path, reason=reason) for path, reason in reasons.items()]
    named = each_file[:_FILES_IN_MESSAGE]
    files = Message("export.more_files", files=named) if len(reasons) > len(named) else named
    return Ymm4dError(
        Message("MEDIA_MISSING.export" if any_missing else "MEDIA_INVALID.export", count=len(reasons), files=files),
        files=[{"path": path, "reason": str(reason), **users_of(path)} for path, reason in reasons.items()],
        item_ids=[item.id for path in reasons for item in users[path] if item not in scene_of][:_LISTED_ITEMS],
    )
