"""Tiny generated videos, sounds and pictures. Each writer returns its path; the suffix picks the format."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

_BITS = 12
_VIDEO_CODECS = {".webm": "libvpx-vp9", ".gif": "gif"}
_AUDIO_CODECS = {".wav": "pcm_s16le", ".flac": "flac", ".mp3": "libmp3lame", ".ogg": "libopus", ".webm": "libopus"}


def tone(seconds=1.0, *, hertz=440.0, level=0.25, sample_rate=48000, channels=2):
    """A sine as a (samples, channels) float32 array."""
    wave = level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * sample_rate)) / sample_rate)
    return np.repeat(wave[:, None], channels, axis=1).astype(np.float32)


def numbered_picture(number, size=(320, 180)):
    """An RGB array that differs clearly from its neighbours, and that `picture_number` reads back."""
    width, height = size
    picture = np.empty((height, width, 3), np.uint8)
    picture[:] = (40, 90, 160)
    bits = (number >> (np.arange(width) * _BITS // width)) & 1
    picture[: height // 2] = np.where(bits, 235, 30)[None, :, None]
    left = number * width // 40 % width
    picture[height // 2 :, left : left + width // 8] = (240, 200, 40)
    return picture


def picture_number(picture):
    """The number of a `numbered_picture` that fills an av.VideoFrame or RGB array, at any size."""
    if isinstance(picture, av.VideoFrame):
        picture = picture.to_ndarray(format="rgb24")
    height, width = picture.shape[:2]
    return sum(int(picture[height // 4, int((bit + 0.5) * width / _BITS), 1] > 128) << bit for bit in range(_BITS))


def write_picture(path, *, size=(320, 180), color=(200, 60, 40)):
    """One flat colour; give four values for transparency."""
    Image.new("RGBA" if len(color) == 4 else "RGB", size, color).save(path)
    return Path(path)


def write_tone(path, seconds=1.0, *, sample_rate=48000, **tone_options):
    return write_sound(path, tone(seconds, sample_rate=sample_rate, **tone_options), sample_rate=sample_rate)


def write_sound(path, samples, *, sample_rate=48000, codec=None):
    with av.open(f"file:{path}", "w") as container:
        stream = _add_sound(container, path, samples, sample_rate, codec)
        container.mux(_sound_packets(stream, samples, sample_rate))
    return Path(path)


def write_video(
    path,
    seconds=1.0,
    *,
    fps=30,
    size=(320, 180),
    sound=None,
    sample_rate=48000,
    picture=None,
    times=None,
    rotation=0,
    options=None,
):
    """Frame n shows `picture(n)`, by default `numbered_picture(n, size)`.

    `sound` is True for a tone, or samples. `times` lists each frame's start in seconds, for a variable rate.
    """
    fps = Fraction(fps)
    tick = Fraction(1, 1000) if times else 1 / fps
    stamps = [round(time / tick) for time in times] if times else range(round(seconds * fps))
    samples = tone(seconds, sample_rate=sample_rate) if sound is True else sound
    codec = _VIDEO_CODECS.get(Path(path).suffix, "libx264")
    settings = {"libx264": {"preset": "veryfast", "g": "30"}, "libvpx-vp9": {"deadline": "realtime", "g": "30"}}
    with av.open(f"file:{path}", "w") as container:
        video = container.add_stream(codec, rate=fps, options={**settings.get(codec, {}), **(options or {})})
        video.width, video.height = size
        video.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
        video.codec_context.time_base = tick
        if rotation:
            video.set_display_rotation(rotation)
        audio = None if samples is None else _add_sound(container, path, samples, sample_rate, None)
        packets = []
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(picture(number) if picture else numbered_picture(number, size), "rgb24")
            frame.pts, frame.time_base = stamp, tick
            packets += video.encode(frame)
        packets += video.encode(None)
        if audio:
            packets += _sound_packets(audio, samples, sample_rate)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return Path(path)


def _add_sound(container, path, samples, sample_rate, codec):
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[samples.shape[1]]
    return container.add_stream(codec or _AUDIO_CODECS.get(Path(path).suffix, "aac"), rate=sample_rate, layout=layout)


def _sound_packets(stream, samples, sample_rate):
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32).reshape(1, -1), "flt", stream.layout)
    frame.sample_rate, frame.pts, frame.time_base = sample_rate, 0, Fraction(1, sample_rate)
    return stream.encode(frame) + stream.encode(None)
