"""Encoding pictures and sound, each into a file of its own. Everything here blocks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from numpy.typing import NDArray

from ymm4d.media.decode import Samples

# Called often during long work. Whatever it raises stops that work.
Tick = Callable[[], None]


@dataclass(frozen=True)
class PictureCodec:
    name: str
    options: dict[str, str]
    reorder_delay: int = 0  # The most frames by which decoding runs ahead of display.


@dataclass(frozen=True)
class SoundCodec:
    name: str
    suffix: str  # Of a container that keeps its exact length.
    options: dict[str, str]
    sample_rates: tuple[int, ...] = ()  # Those that it takes, if not all; others become the first.

    def rate_for(self, sample_rate: int) -> int:
        return sample_rate if not self.sample_rates or sample_rate in self.sample_rates else self.sample_rates[0]


PCM = SoundCodec("pcm_s16le", ".wav", {})


def even(size: tuple[int, int]) -> tuple[int, int]:
    """The size that is encoded: players take only 4:2:0, which has no odd sizes."""
    return size[0] + size[0] % 2, size[1] + size[1] % 2


@contextmanager
def create_media(path: Path, options: dict[str, str] | None = None) -> Iterator[OutputContainer]:
    """The suffix picks the container. A full disk is an `OSError` that names the file."""
    try:
        container = av.open(f"file:{path}", "w", container_options=options or {})
        try:
            yield container
        except BaseException:
            with suppress(av.FFmpegError):
                container.close()
            raise
        container.close()
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def rgb_pixels(frame: av.VideoFrame) -> NDArray[np.uint8]:
    """From a renderer's frame, whose YUV is BT.709 whether or not it says so."""
    rgb = VideoReformatter().reformat(frame, format="rgb24", src_colorspace=Colorspace.ITU709)
    return np.asarray(rgb.to_ndarray(), np.uint8)


def encode_pictures(
    path: Path, frames: Iterable[av.VideoFrame], size: tuple[int, int], fps: int, codec: PictureCodec, tick: Tick
) -> None:
    """Writes a renderer's frames as BT.709 video that starts with a keyframe."""
    with create_media(path) as container:
        stream = container.add_stream(codec.name, rate=fps, options=dict(codec.options))
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.width, encoder.height = even(size)
        encoder.pix_fmt, encoder.thread_type = "yuv420p", "AUTO"
        encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        time_base = Fraction(1, fps)
        for number, frame in enumerate(_as_yuv(frames)):
            frame.pts, frame.time_base, frame.pict_type = number, time_base, PictureType.NONE
            container.mux(stream.encode(frame))
            tick()
        for packet in encoder.encode_lazy(None):  # What the encoder still holds can take seconds.
            packet.stream = stream
            container.mux(packet)
            tick()


def _as_yuv(frames: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    reformatter, last = VideoReformatter(), None
    for frame in frames:
        if frame is not last:
            last = converted = frame
            if frame.width % 2 or frame.height % 2:
                margins = ((0, frame.height % 2), (0, frame.width % 2), (0, 0))
                converted = av.VideoFrame.from_ndarray(np.pad(rgb_pixels(frame), margins, "edge"), "rgb24")
            if converted.format.name != "yuv420p":
                converted = reformatter.reformat(
                    converted, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
                )
        yield converted


def sound_frames(blocks: Iterable[Samples], sample_rate: int) -> Iterator[av.AudioFrame]:
    position = 0
    for block in filter(len, blocks):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block, np.float32).reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.pts, frame.time_base = sample_rate, position, Fraction(1, sample_rate)
        position += len(block)
        yield frame


def container_options(path: Path, sample_rate: int) -> dict[str, str]:
    if path.suffix.lower() in (".mp4", ".mov", ".m4a"):
        return {"movie_timescale": str(sample_rate)}  # Or lengths are rounded to milliseconds.
    return {"rf64": "auto"} if path.suffix.lower() == ".wav" else {}  # For more than 4 GB.


def encode_sound(path: Path, frames: Iterable[av.AudioFrame], sample_rate: int, codec: SoundCodec) -> None:
    rate = codec.rate_for(sample_rate)
    with create_media(path, container_options(path, rate)) as container:
        stream = container.add_stream(codec.name, rate=rate, options=dict(codec.options), layout="stereo")
        assert isinstance(stream, av.AudioStream)
        for frame in frames:
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
