"""Skimming a video: small copies of the frames that others are predicted from, and of the rest on demand. Blocks."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from ymm4d.media.probe import MediaInfo, open_media, probe, video_stream

GLIMPSE_SIZE = (192, 108)
_SKIPPABLE = frozenset({"h264", "hevc"})
_SURPRISING_SIZE = 1.6


class Glimpse(NamedTuple):
    time: float
    picture: av.VideoFrame  # Small, yuv420p, as stored: not turned upright.
    skipped: int  # Frames between the previous glimpse and this one.
    keyframe_time: float  # Of the last keyframe up to here.


def keyframes_before(path: str | Path, times: list[float]) -> list[float]:
    """Where decoding has to begin for each of those times."""
    info = probe(path)
    with open_media(path) as container:
        stream = _picture_stream(container)
        found = (next(_packets_from(container, stream, info, time), None) for time in times)
        return [_seconds(each.pts, stream, info) if each and each.pts is not None else 0.0 for each in found]


class _Surprises:
    """Tells from packet sizes which frames may lie at a cut, which saves going back for them.

    The frame that ends a run of B-frames is stored before them, and is large if it shows something new.
    """

    def __init__(self) -> None:
        self._latest = -math.inf
        self._sizes: deque[int] = deque(maxlen=4)
        self._surprised = False

    def follows_one(self, packet: "av.Packet[Any]", time: float) -> bool:
        if time > self._latest:
            self._latest = time
            self._surprised = packet.size > _SURPRISING_SIZE * max(self._sizes, default=math.inf)
            if not packet.is_keyframe:
                self._sizes.append(packet.size)
        return self._surprised


class Scanner:
    """Two decoders: one runs through the file, and the other goes back for frames that the first one skipped."""

    def __init__(self, path: str | Path, threads: int, tick: Callable[[], None]) -> None:
        self.damaged_packets = 0
        self._path, self._threads, self._tick = path, threads, tick
        self._info = probe(path)
        self._resources = ExitStack()
        self._follower: Generator[Glimpse, None, None] | None = None
        self._followed_to = self._wanted_from = -math.inf

    def close(self) -> None:
        self._resources.close()
        if self._follower:
            self._follower.close()

    def skim(self, start: float) -> Iterator[Glimpse]:
        """From the keyframe at or before `start`."""
        return self._resources.enter_context(closing(self._glimpses(start, lambda: math.inf)))

    def between(self, before: Glimpse, after: Glimpse) -> Iterator[Glimpse]:
        """The frames that were skipped between two neighbours. Ask in order."""
        self._wanted_from = before.time
        if self._follower is None or self._followed_to < before.keyframe_time:
            if self._follower:
                self._follower.close()
            self._follower = self._glimpses(before.keyframe_time, lambda: self._wanted_from)
        for glimpse in self._follower:
            self._followed_to = glimpse.time
            if glimpse.time >= after.time:
                return
            if glimpse.time > before.time:
                yield glimpse

    def _glimpses(self, start: float, all_from: Callable[[], float]) -> Generator[Glimpse, None, None]:
        info, reformatter = self._info, VideoReformatter()
        assert info.video is not None
        timed = info.has_display_times
        with open_media(self._path) as container:
            stream = _picture_stream(container)
            decoder = stream.codec_context
            decoder.thread_type, decoder.thread_count = "AUTO", self._threads
            # Blocks' edges do not show at this size, and smoothing them is a fifth of the work.
            decoder.options = {"skip_loop_filter": "all"} if info.video.codec in _SKIPPABLE else {}
            skips = timed and info.video.codec in _SKIPPABLE
            pending: list[int] = []
            surprises = _Surprises()
            count, keyframe_time = 0, start
            for packet in _packets_from(container, stream, info, start):
                self._tick()
                if skips and packet.pts is not None:
                    heapq.heappush(pending, packet.pts)
                    time = _seconds(packet.pts, stream, info)
                    wanted = surprises.follows_one(packet, time) or time >= all_from()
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
                        time = float(count / (info.video.fps or 1))
                    count += 1
                    self.damaged_packets += frame.is_corrupt
                    keyframe_time = time if frame.key_frame else keyframe_time
                    small = reformatter.reformat(frame, *GLIMPSE_SIZE, "yuv420p", interpolation="POINT", threads=1)
                    yield Glimpse(time, small, max(skipped, 0), keyframe_time)


def _picture_stream(container: InputContainer) -> av.VideoStream:
    stream = video_stream(container)
    assert stream is not None
    return stream


def _seconds(ticks: int, stream: av.VideoStream, info: MediaInfo) -> float:
    return float(ticks * (stream.time_base or Fraction(0)) - info.origin)


def _packets_from(
    container: InputContainer, stream: av.VideoStream, info: MediaInfo, start: float
) -> Iterator["av.Packet[Any]"]:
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
