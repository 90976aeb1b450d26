"""What is known of media files, on disk and on the timeline."""

import stat
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from ymm4d.calls.inputs import PagedInput
from ymm4d.calls.replies import page, timestamp
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.sources import files_in_use, nested_scenes
from ymm4d.timeline.views import Kind

_READ_ONLY_BY_YMM4 = (".psd", ".psb", ".svg", ".heic", ".heif", ".jxr", ".ico")


def playable_seconds(path: Path, item_type: str) -> Fraction:
    """How long a file plays, or 0 for a picture. Reads the disk, and refuses a file that such an item cannot play."""
    from ymm4d.media.identity import file_identity
    from ymm4d.media.probe import invalid_media, probe_whole

    if item_type == Kind.IMAGE and path.suffix.lower() in _READ_ONLY_BY_YMM4:
        file_identity(path)
        return Fraction(0)
    info = probe_whole(path)
    stream = info.audio if item_type == Kind.AUDIO else info.video
    if stream is None:
        raise invalid_media(path, Message("media.no_sound" if item_type == Kind.AUDIO else "media.no_picture"))
    if item_type == Kind.VIDEO and info.is_still:
        raise invalid_media(path, Message("media.still_picture"))
    return stream.duration


def shown_size(path: Path, item_type: str) -> tuple[int, int] | None:
    """The pixels that such an item of the file takes at zoom 100, if it shows any and we can tell. Reads the disk."""
    from ymm4d.media.pictures import picture_size
    from ymm4d.media.probe import probe

    if item_type == Kind.IMAGE:
        return picture_size(path)
    video = probe(path).video if item_type == Kind.VIDEO else None
    return (video.width, video.height) if video else None


def sound_tracks(path: Path) -> tuple[int, ...]:
    """The numbers of a file's sound tracks. Reads the disk."""
    from ymm4d.media.probe import probe

    return tuple(each.track for each in probe(path).tracks)


def tracks_to_play(path: Path, choice: int | None) -> tuple[int, ...]:
    """The chosen sound track, or else all that the file's sound needs. Reads the disk, and refuses a missing one."""
    from ymm4d.media.tracks import chosen_tracks

    return chosen_tracks(path, choice)


def describe_file(path: Path, fps: int | None) -> Json:
    """Whether a file exists, and its size, duration and streams. Reads the disk."""
    from ymm4d.media.probe import probe_whole
    from ymm4d.media.tracks import track_rows

    described: Json = {"exists": False, "path": str(path), "extension": path.suffix.lower()}
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        status = None
    if status is None or not stat.S_ISREG(status.st_mode):
        return {**described, "bytes": None, "last_write_utc": None}
    described |= {"exists": True, "bytes": status.st_size, "last_write_utc": timestamp(status.st_mtime)}
    try:
        info = probe_whole(path)
    except Ymm4dError as error:
        return {**described, "readable": False, "reason": error.message}
    video, audio = info.video, info.audio
    seconds = (video or audio or info).duration
    return {
        **described,
        "readable": True,
        "duration_seconds": None if info.is_still else round(float(seconds), 6),
        "frames": max(1, round(seconds * fps)) if fps and not info.is_still else None,
        "width": video and video.width,
        "height": video and video.height,
        "fps": round(float(video.fps), 3) if video and not info.is_still else None,
        "has_audio": audio is not None,
        "sample_rate": audio and audio.sample_rate,
        "channels": audio and audio.channels,
        "audio_tracks": track_rows(info),
        "hdr": video and video.hdr,
    }


def missing_files(snapshot: Snapshot, scenes: Sequence[Snapshot], request: PagedInput) -> Json:
    """A page of the files that items name and that are gone, also in the `scenes` that they show. Reads the disk."""
    users: dict[str, Json] = {path: {"item_ids": item_ids} for path, item_ids in files_in_use(snapshot).items()}
    nested = nested_scenes(snapshot.in_order, scenes, lambda scene: scene.items)
    for timeline_id, scene in {scene.pin.timeline_id: scene for _, scene in nested}.items():
        for path, item_ids in files_in_use(scene).items():
            row = users.setdefault(path, {"item_ids": []})
            row.setdefault("in_scenes", []).append({"timeline_id": timeline_id, "item_ids": item_ids})
    missing, unchecked = [], []
    for path, row in users.items():
        try:
            Path(path).stat()
        except PermissionError:
            unchecked.append(path)
        except (OSError, ValueError):
            missing.append({"path": path, **row})
    checked = {"complete": not unchecked, "checked_count": len(users) - len(unchecked), "unchecked": unchecked}
    return {**checked, **page("missing", missing, request)}
