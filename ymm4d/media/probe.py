"""Opening media files, and what they hold. Everything here blocks."""

import errno
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from ymm4d.errors import Ymm4dError, explain
from ymm4d.media.animated_webp import ANIMATED_WEBP, is_animated_webp, webp_frames
from ymm4d.media.completeness import lacks_mp4_index, share_present
from ymm4d.media.display import HDR_OF_TRANSFER, Hdr
from ymm4d.media.identity import FileIdentity, file_identity
from ymm4d.messages import Message

MP4_FAMILY = "mov,mp4,m4a,3gp,3g2,mj2"
MATROSKA = "matroska,webm"
# FFmpeg opens these too, but they are text, or lists that name other files and hosts.
_NOT_MEDIA = frozenset({"tty", "bin", "concat", "hls", "dash", "sdp", "imf"})
# Other containers state no length for a stream, or one that is guessed from the bit rate.
_EXACT_HEADERS = frozenset({MP4_FAMILY, "wav", "flac", "aiff"})


@dataclass(frozen=True)
class VideoFacts:
    codec: str
    width: int  # As shown: upright, and in square pixels.
    height: int
    rotation: int  # Degrees anticlockwise that the stored picture is turned by: 0, 90, 180 or 270.
    fps: Fraction  # The average, where it varies. 0 for a still picture.
    duration: Fraction
    frame_count: int  # By the container, not by decoding.
    reordered: bool  # Has B-frames.
    is_stretched: bool = False  # Its stored pixels are not square.
    hdr: Hdr | None = None
    # Older x264 wrote 4:4:4 wrongly. A decoder makes up for that once it has read the version in the first packet.
    needs_first_packet: bool = False


@dataclass(frozen=True)
class AudioFacts:
    track: int  # Counts the file's sound streams from 0, as YMM4 does.
    title: str | None
    codec: str
    sample_rate: int
    channels: int
    duration: Fraction


@dataclass(frozen=True)
class MediaInfo:
    container: str
    video: VideoFacts | None  # A still picture is one too; a song's cover is not.
    tracks: tuple[AudioFacts, ...]  # Without any further track that cannot be decoded, such as a phone's spatial sound.
    is_still: bool
    origin: Fraction  # The file's own timestamp, in seconds, of what we call time 0.
    share_present: float = 1.0  # Of the bytes that its header promises. Below 1, its duration may be untrue.

    @property
    def audio(self) -> AudioFacts | None:
        """The first sound track, which is the one that a player plays."""
        return self.track(0)

    def track(self, number: int) -> AudioFacts | None:
        return next((each for each in self.tracks if each.track == number), None)

    @property
    def has_display_times(self) -> bool:
        """Bare streams store none, and AVI has none for reordered frames. Such frames are counted instead."""
        reordered = self.video is not None and self.video.reordered
        return self.container not in ("h264", "hevc") and not (self.container == "avi" and reordered)

    @property
    def duration(self) -> Fraction:
        """Of the longest stream; 0 for a still picture."""
        return max(stream.duration for stream in (self.video, *self.tracks) if stream)


def invalid_media(path: str | Path, reason: Message) -> Ymm4dError:
    return Ymm4dError(Message("MEDIA_INVALID.unreadable", path=path, reason=reason), path=str(path), reason=str(reason))


def _unfinished(path: str | Path, reason: Message) -> Ymm4dError:
    return Ymm4dError(Message("MEDIA_INVALID.unfinished", path=path, reason=reason), path=str(path), reason=str(reason))


@contextmanager
def open_media(path: str | Path, *, try_picture: bool = True) -> Iterator[InputContainer]:
    """Opens a local file, whatever its name looks like. FFmpeg's errors in the block become `Ymm4dError`s.

    FFmpeg decodes a frame to learn its format, which is most of the work. An MP4's packets can be read without that.
    """
    name = file_identity(path).path
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    trial = {} if try_picture or probe(path).container != MP4_FAMILY else {"skip_frame": "all"}
    try:
        with av.open(f"file:{name}", options=trial, container_options=options, metadata_errors="replace") as container:
            if container.format.name in _NOT_MEDIA:
                raise invalid_media(name, Message("media.text_or_playlist"))
            yield container
    except av.FFmpegError as error:
        if error.errno == errno.EACCES:
            raise explain(OSError(error.errno, error.strerror, name)) from None
        if Path(name).is_file() and lacks_mp4_index(name):
            raise _unfinished(name, Message("media.no_index")) from None
        reason = Message.quoted(error.strerror) if error.strerror else Message("media.unknown_format")
        raise invalid_media(name, reason) from None


def video_stream(container: InputContainer) -> av.VideoStream | None:
    return next((each for each in container.streams.video if not each.disposition & Disposition.attached_pic), None)


def audio_stream(container: InputContainer, track: int = 0) -> av.AudioStream | None:
    return next(iter(container.streams.audio[track:]), None)


def probe(path: str | Path) -> MediaInfo:
    """What a file holds. Raises FILE_NOT_FOUND, PERMISSION_DENIED or MEDIA_INVALID."""
    return _probe(file_identity(path))


def probe_whole(path: str | Path) -> MediaInfo:
    """`probe` for a file that is to be played. It refuses one that lacks its end."""
    info = probe(path)
    require_whole(path, info.share_present)
    return info


def require_whole(path: str | Path, present: float) -> None:
    if present < 1:
        raise _unfinished(path, Message("media.cut_short", percent=int(present * 100)))


def require_track(path: str | Path, track: int) -> AudioFacts:
    """One sound track of a file. Raises AUDIO_STREAM_MISSING, naming the tracks that there are."""
    info = probe(path)
    if found := info.track(track):
        return found
    if not info.tracks:
        raise Ymm4dError(Message("AUDIO_STREAM_MISSING.cannot_be_played", path=path))
    numbers = [each.track for each in info.tracks]
    raise Ymm4dError(Message("AUDIO_STREAM_MISSING.no_such_track", path=path, track=track, tracks=numbers))


@lru_cache(maxsize=4096)
def _probe(file: FileIdentity) -> MediaInfo:
    path = file.path
    with open_media(path) as container:
        if container.format.name == "webp_pipe" and is_animated_webp(path):
            return _animated_webp_info(path)
        present = share_present(path, container)
        video, audio = video_stream(container), audio_stream(container)
        streams = [stream for stream in (video, audio) if stream is not None]
        if not streams:
            raise invalid_media(path, Message("media.no_picture_or_sound"))
        if any(stream.codec_context is None for stream in streams):
            raise invalid_media(path, Message("media.unsupported_codec"))
        kind = container.format.name
        origin = _seconds(streams[0], streams[0].start_time or 0)
        if audio is not None and not _is_decodable(audio):
            raise invalid_media(path, Message("media.sound_damaged"))
        sounds = {track: each for track, each in enumerate(container.streams.audio) if _is_decodable(each)}
        streams += [each for track, each in sounds.items() if track]
        extents = _extents(path, streams, trust_header=kind in _EXACT_HEADERS)
        picture = None
        still = False
        if video is not None:
            end, count = extents[video.index]
            still = audio is None and count == 1 and (kind.endswith("_pipe") or kind in ("image2", "gif", "ico"))
            picture = _video_facts(path, container, video, Fraction(0) if still else end - origin, count)
        tracks = tuple(_audio_facts(track, each, extents[each.index][0] - origin) for track, each in sounds.items())
        return MediaInfo(kind, picture, tracks, still, origin, present)


def _animated_webp_info(path: str) -> MediaInfo:
    try:
        [(count, last)] = deque(enumerate(webp_frames(path), 1), maxlen=1)
    except (OSError, ValueError) as error:
        raise invalid_media(path, Message.of(error)) from None
    duration, picture = Fraction(last.end, 1000), last.picture
    video = VideoFacts("webp", picture.width, picture.height, 0, count / duration, duration, count, reordered=False)
    return MediaInfo(ANIMATED_WEBP, video, (), is_still=False, origin=Fraction(0))


def _is_decodable(stream: av.AudioStream) -> bool:
    return stream.codec_context is not None and bool(stream.sample_rate and stream.channels)


def _audio_facts(track: int, stream: av.AudioStream, duration: Fraction) -> AudioFacts:
    title = stream.metadata.get("title") or stream.metadata.get("name")  # Matroska's tag, and MP4's.
    codec = stream.codec_context.codec.canonical_name
    return AudioFacts(track, title, codec, stream.sample_rate, stream.channels, max(Fraction(0), duration))


def _seconds(stream: av.stream.Stream, ticks: int) -> Fraction:
    return ticks * (stream.time_base or Fraction(0))


def _extents(
    path: str, streams: list[av.VideoStream | av.AudioStream], *, trust_header: bool
) -> dict[int, tuple[Fraction, int]]:
    """Each stream's end and number of packets."""
    if trust_header and all(each.duration and (each.frames or each.type == "audio") for each in streams):
        return {
            each.index: (_seconds(each, (each.start_time or 0) + (each.duration or 0)), each.frames) for each in streams
        }
    ends = {each.index: 0 for each in streams}
    counts = dict(ends)
    keyframe_at: int | None = None
    with open_media(path) as container:
        for packet in container.demux([container.streams[index] for index in ends]):
            if packet.size:
                index = packet.stream.index
                start = packet.dts if packet.pts is None or container.format.name == "avi" else packet.pts
                end = (ends[index] if start is None else start) + (packet.duration or 0)
                if container.format.name == "mp3":
                    end -= _padding(packet)
                ends[index] = max(ends[index], end)
                counts[index] += 1
                if packet.is_keyframe and packet.stream.type == "video" and packet.pts is not None:
                    if keyframe_at is not None and packet.pts < keyframe_at:
                        raise invalid_media(path, Message("media.clock_restarts"))
                    keyframe_at = packet.pts
    return {each.index: (_seconds(each, ends[each.index]), counts[each.index]) for each in streams}


def _padding(packet: "av.Packet[Any]") -> int:
    """The ticks at the end of a packet that the encoder added, and that decoding drops."""
    if not packet.has_sidedata("skip_samples"):
        return 0
    samples = int.from_bytes(bytes(packet.get_sidedata("skip_samples"))[4:8], "little")
    return round(Fraction(samples, packet.stream.sample_rate) / packet.time_base)


def _video_facts(
    path: str, container: InputContainer, stream: av.VideoStream, duration: Fraction, count: int
) -> VideoFacts:
    first = next(container.decode(stream), None)
    if first is None:
        raise invalid_media(path, Message("media.no_decodable_picture"))
    rotation = round(first.rotation / 90) % 4 * 90
    width, height = first.width, first.height
    # A picture's pixels are square, whatever print resolution it states.
    if duration and stream.sample_aspect_ratio not in (None, 0, 1) and container.format.name not in ("gif", "apng"):
        width = max(2, round(width * (stream.sample_aspect_ratio or 1) / 2) * 2)
    is_stretched = width != first.width
    if rotation % 180:
        width, height = height, width
    fps = count / duration if duration > 0 else Fraction(0)
    for nominal in (stream.guessed_rate, stream.average_rate):
        # Matroska rounds times to milliseconds, and an edit list hides frames that are still counted.
        if fps and nominal and abs(count / nominal - duration) <= Fraction(1, 500):
            fps, duration = Fraction(nominal), count / Fraction(nominal)
            break
    else:
        if fps and container.format.name == MP4_FAMILY and stream.average_rate:
            fps = Fraction(stream.average_rate)
    decoder = stream.codec_context
    return VideoFacts(
        codec=decoder.codec.canonical_name,
        width=width,
        height=height,
        rotation=rotation,
        fps=fps,
        duration=duration,
        frame_count=count,
        reordered=decoder.has_b_frames,
        is_stretched=is_stretched,
        hdr=HDR_OF_TRANSFER.get(first.color_trc),
        needs_first_packet=decoder.name == "h264" and "4:4:4" in (decoder.profile or ""),
    )
