"""Reading pictures and sound from any point of a file. Everything here blocks."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from itertools import dropwhile
from pathlib import Path
from typing import Any, Self, cast

import av
import numpy as np
from av.container import InputContainer

from ymm4d.errors import Ymm4dError
from ymm4d.media.animated_webp import ANIMATED_WEBP, webp_frames
from ymm4d.media.display import FilterChain, display_filters
from ymm4d.media.probe import (
    MATROSKA,
    MP4_FAMILY,
    audio_stream,
    invalid_media,
    open_media,
    probe,
    require_track,
    video_stream,
)
from ymm4d.media.samples import BATCH_SAMPLES, as_stereo, timed_samples
from ymm4d.media.samples import Samples as Samples
from ymm4d.messages import Message

_TIMESTAMP_ROUNDING = Fraction(1, 1000)  # Matroska keeps whole milliseconds.
_DECODE_AHEAD_SECONDS = 1
SKIPPING_CODECS = frozenset({"h264", "hevc"})  # Their decoders can leave out frames that no other is predicted from.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders ignore WebM's alpha.

# Containers in which a seek tells exactly which sample it reached, and those in which it tells the millisecond.
# Others are decoded from their start.
_SAMPLE_EXACT = frozenset({MP4_FAMILY, "wav", "flac", "aiff", "mp3"})
_ROUNDED = frozenset({MATROSKA, "flv", "mpegts"})
_VORBIS_SHORT_BLOCK = 128
_CHUNK_SECONDS = 20
_RUN_UP_SECONDS = 1


class _MediaReader:
    def __init__(self, path: str | Path) -> None:
        self.path = path
        self.info = probe(path)
        self._resources = ExitStack()

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class VideoReader(_MediaReader):
    """The picture that a video, or a still, shows at a time. Reading in order decodes no frame twice.

    By default the decoder has a thread for each core, and those decode a few frames ahead. `far_apart` suits a few
    pictures from a long file: one that is asked for at a keyframe's own time takes decoding that frame alone.
    """

    def __init__(self, path: str | Path, *, threads: int = 0, far_apart: bool = False) -> None:
        super().__init__(path)
        self._threads, self._far_apart, self._target = threads, far_apart, 0
        self._stopped_early = False
        if self.info.video is None:
            raise Ymm4dError(Message("VIDEO_STREAM_MISSING.cannot_be_shown", path=path))
        self.facts = self.info.video
        self._timed = self.info.has_display_times and self.info.container != ANIMATED_WEBP
        size = (self.facts.width, self.facts.height) if self.facts.is_stretched else None
        self._display = FilterChain(display_filters(size, self.facts.rotation, self.facts.hdr))
        self._converted: tuple[av.VideoFrame, av.VideoFrame] | None = None
        self._shown: tuple[int, av.VideoFrame] | None = None
        self._next: tuple[int, av.VideoFrame] | None = None
        self._open()

    def frame_at(self, seconds: Fraction | float) -> av.VideoFrame:
        """The last frame that starts at or before that time, as a viewer sees it.

        It is upright, in square pixels, and never HDR. Its pixel format is otherwise the file's, with any alpha.
        Before the start that is the first frame and after the end the last. The same frame is the same object.
        """
        time = min(max(Fraction(seconds), Fraction(0)), self.facts.duration)
        self._target = target = math.floor((time + self.info.origin + _TIMESTAMP_ROUNDING) / self._tick)
        try:
            if self._must_seek(target):
                self._seek(target)
            while self._next is not None and (self._shown is None or self._next[0] <= target):
                self._shown, self._next = self._next, next(self._frames, None)
            if self._shown is None:
                raise invalid_media(self.path, Message("media.no_decodable_picture"))
            return self._displayed(self._shown[1])
        except av.FFmpegError as error:
            reason = Message("media.damaged_near", seconds=float(time), cause=error.strerror)
            raise invalid_media(self.path, reason) from None

    def _open(self) -> None:
        self.close()
        if self.info.container == ANIMATED_WEBP:
            self._tick = Fraction(1, 1000)
            self._frames = ((each.start, each.picture) for each in webp_frames(self.path))
        else:
            self._open_stream()
        self._resources.callback(lambda: self._frames.close())
        self._unread = True

    def _open_stream(self) -> None:
        self._container = self._resources.enter_context(open_media(self.path))
        stream = video_stream(self._container)
        assert stream is not None and stream.time_base is not None
        stream.thread_type, stream.thread_count = "AUTO", self._threads
        self._stream, self._tick = stream, stream.time_base
        self._frames = self._decoded()

    def _decoded(self) -> Generator[tuple[int, av.VideoFrame], None, None]:
        step = 1 / (self.facts.fps or 1) / self._tick
        for index, frame in enumerate(decode_leniently(self._packets(), self._alpha_decoder())):
            assert isinstance(frame, av.VideoFrame)
            yield frame.pts if frame.pts is not None and self._timed else round(index * step), frame

    def _packets(self) -> Iterator[av.Packet[Any]]:
        """Has the decoder leave out what it can of the frames that a later one replaces before the target."""
        latest = -math.inf  # Of the frames so far that start in time.
        for packet in self._container.demux(self._stream):
            if self._timed and self.facts.codec in SKIPPING_CODECS and packet.pts is not None:
                self._stream.codec_context.skip_frame = "NONREF" if packet.pts < latest <= self._target else "DEFAULT"
                if latest < packet.pts <= self._target and not packet.is_discard:
                    latest = packet.pts
            yield packet
            if self._far_apart and self._timed and self._is_keyframe_at_target(packet):
                self._stopped_early, end = True, av.Packet()
                end.stream = self._stream
                yield end  # The decoder then gives up the frame that it holds back.
                return

    def _is_keyframe_at_target(self, packet: av.Packet[Any]) -> bool:
        early = -1 if packet.pts is None else (self._target - packet.pts) * self._tick
        return packet.is_keyframe and 0 <= early <= _TIMESTAMP_ROUNDING

    def _alpha_decoder(self) -> av.VideoCodecContext | None:
        has_alpha = any(key.lower() == "alpha_mode" and value == "1" for key, value in self._stream.metadata.items())
        name = _ALPHA_DECODERS.get(self.facts.codec) if has_alpha else None
        return cast(av.VideoCodecContext, av.CodecContext.create(name, "r")) if name else None

    def _must_seek(self, target: int) -> bool:
        if self._unread or self._stopped_early or (self._shown is not None and target < self._shown[0]):
            return True
        if not self._timed or self._next is None or (target - self._next[0]) * self._tick <= _DECODE_AHEAD_SECONDS:
            return False
        if self.info.container != MP4_FAMILY:
            return True
        index = self._stream.index_entries
        return index.search_timestamp(target) != index.search_timestamp(self._next[0])

    def _seek(self, target: int) -> None:
        # A seek can land late: indexes hold decoding times, and MPEG-TS has no index at all.
        lead, self._stopped_early = 0, False
        while self._timed and (target - lead) * self._tick > self.info.origin + _TIMESTAMP_ROUNDING:
            if self._unread and self.facts.needs_first_packet:
                next(self._frames, None)
            self._frames.close()
            self._unread = False
            try:
                self._container.seek(target - lead, stream=self._stream)
            except av.FFmpegError:
                break
            self._frames = self._decoded()
            self._shown, self._next = None, next(self._frames, None)
            if self._next is not None and self._next[0] <= target and self._next[1].key_frame:
                return
            lead = lead * 4 or math.ceil(1 / self._tick / 2)
        if not self._unread:
            self._open()
        self._shown, self._next, self._unread = None, next(self._frames, None), False

    def _displayed(self, frame: av.VideoFrame) -> av.VideoFrame:
        if self._converted is None or self._converted[0] is not frame:
            self._converted = frame, self._display(frame)
        return self._converted[1]


class AudioReader(_MediaReader):
    """One sound track as float stereo at `sample_rate`. Mono goes to both sides at its full level.

    Decoders and resamplers carry state, so what they give depends on where they began. We therefore begin only
    at fixed points of the file, and a sample has the same bits however it was reached. `one_pass` gives that up and
    begins once, for reading straight through: PyAV frees each beginning's resamplers only at a garbage collection.
    """

    def __init__(self, path: str | Path, sample_rate: int = 48000, *, track: int = 0, one_pass: bool = False) -> None:
        super().__init__(path)
        self._one_pass = one_pass
        self.facts = require_track(path, track)
        self.sample_rate = sample_rate
        self.length = round(self.facts.duration * sample_rate)  # In samples.
        can_seek = self.info.container in _SAMPLE_EXACT | _ROUNDED
        self._chunk = _CHUNK_SECONDS * sample_rate if can_seek else self.length + 1
        self._blocks: Generator[Samples, None, None] | None = None
        self._block: Samples = np.zeros((0, 2), np.float32)
        self._block_start = 0
        self._chunk_index = 0

    def read(self, start: int, count: int) -> Samples:
        """A new (count, 2) array from sample `start` on, with silence wherever the file has nothing."""
        result = np.zeros((count, 2), np.float32)
        position, end = max(start, 0), min(start + count, self.length)
        while position < end:
            index = position // self._chunk
            in_another_chunk = index != self._chunk_index and not self._one_pass
            if self._blocks is None or in_another_chunk or position < self._block_start:
                self._begin(index)
            assert self._blocks is not None
            stop = min(end, (index + 1) * self._chunk)
            part = self._block[position - self._block_start : stop - self._block_start]
            result[position - start : position - start + len(part)] = part
            position += len(part)
            if not len(part):
                block = next(self._blocks, None)
                if block is None:
                    position = stop
                else:
                    self._block_start, self._block = self._block_start + len(self._block), block
        return result

    def _begin(self, chunk_index: int) -> None:
        self.close()
        # On a whole second, the resampler's phase is the same as if it had run from the start.
        second = max(0, chunk_index * _CHUNK_SECONDS - _RUN_UP_SECONDS)
        self._blocks = self._resources.enter_context(closing(self._resampled(second)))
        self._chunk_index, self._block_start, self._block = chunk_index, second * self.sample_rate, self._block[:0]

    def _resampled(self, second: int) -> Generator[Samples, None, None]:
        layout = "mono" if self.facts.channels == 1 else "stereo"
        resampler = av.AudioResampler("flt", layout, self.sample_rate)
        with open_media(self.path, try_picture=False) as container:
            for block in self._from_second(container, second, layout):
                frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", layout)
                frame.sample_rate = self.facts.sample_rate
                yield from map(as_stereo, resampler.resample(frame))
            yield from map(as_stereo, resampler.resample(None))

    def _from_second(self, container: InputContainer, second: int, layout: str) -> Iterator[Samples]:
        """Gapless samples at the file's own rate, beginning exactly at that second."""
        stream = audio_stream(container, self.facts.track)
        assert stream is not None and stream.time_base is not None
        rate, run_up_from = self.facts.sample_rate, self.info.origin + second - 1
        if second and self.info.container in _ROUNDED:
            frames = _frames_on_grid(container, stream, run_up_from)
        else:
            if second:
                container.seek(int(run_up_from / stream.time_base), stream=stream)
            frames = decode_leniently(container.demux(stream))
        wanted = second * rate
        for start, block in timed_samples(frames, self.info.origin, layout, rate):
            while wanted < start:
                silence = np.zeros((min(start - wanted, BATCH_SAMPLES), block.shape[1]), np.float32)
                wanted += len(silence)
                yield silence
            if len(block := block[wanted - start :]):
                wanted += len(block)
                yield block


def _frames_on_grid(container: InputContainer, stream: av.AudioStream, start: Fraction) -> Iterator[object]:
    """A track's frames from `start` on, with their exact times, where the container has rounded them.

    A codec's frames are of one length, so each begins a whole number of them after the end of the first.
    """
    assert stream.time_base is not None
    first = cast(av.AudioFrame | None, next(decode_leniently(container.demux(stream)), None))
    if first is None or first.pts is None:
        return
    rate, tick = first.sample_rate, stream.time_base
    anchor = round(first.pts * tick * rate) + first.samples
    container.seek(int(start * av.time_base))  # By the picture's stream, which is the one that has an index.
    packets = dropwhile(lambda packet: packet.pts is not None and packet.pts * tick < start, container.demux(stream))
    for frame in decode_leniently(packets):
        assert isinstance(frame, av.AudioFrame)
        if frame.pts is not None:
            step = _VORBIS_SHORT_BLOCK if stream.codec_context.name == "vorbis" else frame.samples
            stated = round(frame.pts * tick * rate)
            exact = anchor + round((stated - anchor) / step) * step
            after_a_gap = abs(exact - stated) > 2 * _TIMESTAMP_ROUNDING * rate
            frame.time_base, frame.pts = Fraction(1, rate), stated if after_a_gap else exact
        yield frame


def decode_leniently(
    packets: Iterable[av.Packet[Any]], decoder: av.VideoCodecContext | None = None
) -> Iterator[object]:
    """Skips damaged packets as players do: many MP3s end in one, and every seek in MPEG-TS starts with some."""
    for packet in packets:
        try:
            yield from decoder.decode(packet) if decoder else packet.decode()
        except av.InvalidDataError:
            continue
