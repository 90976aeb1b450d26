"""Skimming a video: small copies of the frames that others are predicted from, and of the rest on demand. Blocks."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import chain, dropwhile
from pathlib import Path
from typing import NamedTuple, cast

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from ymm4d.media.animated_webp import ANIMATED_WEBP, webp_frames
from ymm4d.media.decode import SKIPPING_CODECS
from ymm4d.media.display import FilterChain, display_filters
from ymm4d.media.likely_cuts import Packet, near_likely_cuts
from ymm4d.media.probe import MediaInfo, open_media, probe, video_stream

GLIMPSE_SIZE = (192, 108)
_WEBP_REPEAT_MILLISECONDS = 200


class Glimpse(NamedTuple):
    time: float
    picture: av.VideoFrame  # Small, yuv420p, never HDR, and not turned upright.
    skipped: int  # Frames between the previous glimpse and this one.
    keyframe_time: float  # Of the last keyframe up to here.


def keyframes_before(path: str | Path, times: list[float]) -> list[float]:
    """Where decoding has to begin for each of those times."""
    info = probe(path)
    if info.container == ANIMATED_WEBP:
        return [0.0] * len(times)
    with open_media(path, try_picture=False) as container:
        stream = _picture_stream(container)
        found = (next(_packets_from(container, stream, info, time), None) for time in times)
        return [_seconds(each.pts, stream, info) if each and each.pts is not None else 0.0 for each in found]


@contextmanager
def scanning(path: str | Path, threads: int, tick: Callable[[], None]) -> Iterator["Scanner"]:
    info = probe(path)
    if info.container == ANIMATED_WEBP:
        yield WebpScanner(path, tick)
        return
    with (
        open_media(path, try_picture=False) as container,
        closing(VideoScanner(container, info, threads, tick)) as scanner,
    ):
        yield scanner


class WebpScanner:
    """An animated WebP can only be decoded whole, so nothing is skipped."""

    damaged_packets = 0

    def __init__(self, path: str | Path, tick: Callable[[], None]) -> None:
        self._path, self._tick = path, tick

    def skim(self, start: float) -> Iterator[Glimpse]:
        for frame in webp_frames(self._path):
            self._tick()
            small = frame.picture.reformat(*GLIMPSE_SIZE, "yuv420p", interpolation="POINT")
            # The file holds a pause as one long frame.
            for milliseconds in range(frame.start, frame.end, _WEBP_REPEAT_MILLISECONDS):
                yield Glimpse(milliseconds / 1000, small, 0, 0)

    def between(self, before: Glimpse, after: Glimpse) -> Iterator[Glimpse]:
        return iter(())


class VideoScanner:
    """Two decoders: one runs through the file, and the other goes back for frames that the first one skipped.

    They share one demuxer, whose index of a long file is megabytes.
    """

    def __init__(self, container: InputContainer, info: MediaInfo, threads: int, tick: Callable[[], None]) -> None:
        assert info.video is not None
        self.damaged_packets = 0
        self._container, self._info, self._threads, self._tick = container, info, threads, tick
        self._stream = _picture_stream(container)
        self._fps, self._skippable = info.video.fps or 1, info.video.codec in SKIPPING_CODECS
        self._tone_mapped = FilterChain(display_filters(None, 0, info.video.hdr))
        needs_first_packet = info.video.needs_first_packet and info.has_display_times
        self._first_packet = next(container.demux(self._stream)) if needs_first_packet else None
        self._follower: Iterator[Glimpse] = iter(())
        self._followed_to = self._wanted_from = -math.inf
        self._read_last: object = None

    def close(self) -> None:
        self._follower = iter(())  # It refers back to this, so only a garbage collection would free the demuxer.

    def skim(self, start: float) -> Iterator[Glimpse]:
        """From the keyframe at or before `start`."""
        return self._glimpses(near_likely_cuts(self._packets(start)), start)

    def between(self, before: Glimpse, after: Glimpse) -> Iterator[Glimpse]:
        """The frames that were skipped between two neighbours. Ask in order."""
        self._wanted_from = before.time
        if self._followed_to < before.keyframe_time:
            packets = ((each, self._is_wanted(each)) for each in self._packets(before.keyframe_time))
            self._follower = self._glimpses(packets, before.keyframe_time)
        for glimpse in self._follower:
            self._followed_to = glimpse.time
            if glimpse.time >= after.time:
                return
            if glimpse.time > before.time:
                yield glimpse

    def _is_wanted(self, packet: Packet) -> bool:
        return packet.pts is None or _seconds(packet.pts, self._stream, self._info) >= self._wanted_from

    def _packets(self, start: float) -> Iterator[Packet]:
        """From a keyframe. If the other decoder has read meanwhile, it finds its place again."""
        packets = _packets_from(self._container, self._stream, self._info, start)
        while (packet := next(packets, None)) is not None:
            self._read_last = packet
            yield packet
            if packet.is_keyframe and packet.pts is not None:
                start = _seconds(packet.pts, self._stream, self._info)
            if self._read_last is not packet:
                packets = _packets_from(self._container, self._stream, self._info, start)
                next((each for each in packets if (each.pts, each.size) == (packet.pts, packet.size)), None)

    def _decoder(self) -> av.VideoCodecContext:
        decoder = own = self._stream.codec_context
        if self._skippable:  # A seek would empty the stream's own decoder.
            decoder = cast(av.VideoCodecContext, av.CodecContext.create(own.name, "r"))
            # Blocks' edges do not show at this size, and smoothing them is a fifth of the work.
            decoder.extradata, decoder.options = own.extradata, {"skip_loop_filter": "all"}
        decoder.thread_type, decoder.thread_count = "AUTO", self._threads
        if self._first_packet:
            decoder.decode(self._first_packet)
            decoder.flush_buffers()
        return decoder

    def _glimpses(self, packets: Iterable[tuple[Packet, bool]], keyframe_time: float) -> Iterator[Glimpse]:
        """Each packet comes with whether to decode it even if no other frame needs it."""
        stream, info, reformatter = self._stream, self._info, VideoReformatter()
        decoder, timed = self._decoder(), info.has_display_times
        pending: list[int] = []
        count = 0
        for packet, wanted in packets:
            self._tick()
            if timed and self._skippable and packet.pts is not None:
                heapq.heappush(pending, packet.pts)
                decoder.skip_frame = "DEFAULT" if wanted else "NONREF"
            try:
                frames = decoder.decode(packet)
            except (av.InvalidDataError, av.PermissionError, av.ArgumentError, av.PatchWelcomeError):
                self.damaged_packets += 1
                continue
            for frame in frames:
                skipped = -1
                if timed and frame.pts is not None:
                    time = _seconds(frame.pts, stream, info)
                    while pending and pending[0] <= frame.pts:
                        heapq.heappop(pending)
                        skipped += 1
                else:
                    time = float(count / self._fps)
                count += 1
                self.damaged_packets += frame.is_corrupt
                keyframe_time = time if frame.key_frame else keyframe_time
                small = reformatter.reformat(frame, *GLIMPSE_SIZE, "yuv420p", interpolation="POINT", threads=1)
                yield Glimpse(time, self._tone_mapped(small), max(skipped, 0), keyframe_time)


Scanner = VideoScanner | WebpScanner


def _picture_stream(container: InputContainer) -> av.VideoStream:
    stream = video_stream(container)
    assert stream is not None
    return stream


def _seconds(ticks: int, stream: av.VideoStream, info: MediaInfo) -> float:
    return float(ticks * (stream.time_base or Fraction(0)) - info.origin)


def _packets_from(container: InputContainer, stream: av.VideoStream, info: MediaInfo, start: float) -> Iterator[Packet]:
    """From a keyframe that is shown at or before `start`."""
    assert stream.time_base is not None
    target, lead = round((Fraction(start) + info.origin) / stream.time_base), 0
    # A seek can land late: indexes hold decoding times, and MPEG-TS has no index at all.
    while info.has_display_times:
        container.seek(target - lead, stream=stream)
        packets = dropwhile(lambda packet: not packet.is_keyframe, container.demux(stream))
        first = next(packets, None)
        in_time = first is not None and first.pts is not None and first.pts <= target
        if in_time or _seconds(target - lead, stream, info) < -1:
            return chain([first] if first else [], packets)
        lead = lead * 2 or math.ceil(1 / stream.time_base / 4)
    return container.demux(stream)
