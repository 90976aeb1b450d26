"""Generated footage whose cuts are known, among things that are no cuts: pans, shakes, flashes and fades."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tests.support.media import write_video

# As a screen recorder writes it: keyframes at fixed times, so that cuts fall on any kind of frame.
RECORDER = {"g": "60", "sc_threshold": "0", "x264-params": "b-adapt=0:bframes=3"}
ENCODER = {"g": "250"}
_MOVES = ("still", "pan", "pan", "fast pan", "shake", "sprite", "stutter")


@dataclass(frozen=True)
class Footage:
    path: Path
    cuts: list[int]  # The first frame of each shot that begins with a cut.
    times: list[float]  # Of each frame.

    def frames_at(self, seconds):
        """The frames that start at those times; -1 where none does."""
        nearest = [int(np.abs(np.array(self.times) - each).argmin()) for each in seconds]
        return [n if abs(self.times[n] - each) < 0.0015 else -1 for n, each in zip(nearest, seconds, strict=True)]


class _Shot:
    def __init__(self, random, size, fps, palette):
        self._size, self._fps = size, fps
        self._move = random.choice(_MOVES)
        self._phase = random.uniform(0, 6.28, 2)
        width, height = 2 * size[0], 2 * size[1]
        ground = palette[random.integers(0, len(palette), (5, 8))]
        world = Image.fromarray(ground).resize((width, height), Image.Resampling.BICUBIC)
        pen = ImageDraw.Draw(world)
        for _ in range(90):
            left, top, side = random.uniform(0, width), random.uniform(0, height), random.uniform(0.01, 0.12) * width
            colour = tuple(int(each * random.uniform(0.5, 1)) for each in palette[random.integers(len(palette))])
            shape = pen.ellipse if random.random() < 0.5 else pen.rectangle
            shape((left, top, left + side, top + side * random.uniform(0.2, 1)), colour)
        self._world = np.asarray(world)

    def picture(self, number):
        width, height = self._size
        seconds = (number // 3 * 3 if self._move == "stutter" else number) / self._fps
        speed = {"pan": 0.5, "stutter": 0.5, "fast pan": 2.5, "shake": 25}.get(self._move, 0)
        place = 0.5 + (0.02 if self._move == "shake" else 0.5) * np.sin(speed * seconds + self._phase)
        left, top = int(place[0] * width), int(place[1] * height)
        picture = self._world[top : top + height, left : left + width].copy()
        if self._move == "sprite":
            left = int((0.4 + 0.4 * np.sin(3 * seconds)) * width)
            picture[height // 3 : height * 2 // 3, left : left + width // 6] = (250, 240, 200)
        return picture


def write_footage(
    path, seed, *, shots=10, fps=30, size=(160, 90), shot_seconds=(0.3, 2.0), variable=False, **video_options
):
    """A third of the shots keep the colours of the one before, as another view of the same place does."""
    random, rate = np.random.default_rng(seed), float(Fraction(fps))
    frames, cuts = [], []  # Each frame is (shot, its number there, light): -1 is black and 1 white.
    fade, fades_in, palette = round(0.4 * rate), False, None
    for index in range(shots):
        if palette is None or random.random() > 1 / 3:
            palette = (random.integers(20, 256, (6, 3)) * random.uniform(0.45, 1)).astype(np.uint8)
        light = np.zeros(max(2, round(random.uniform(*shot_seconds) * rate)))
        if len(light) > rate and random.random() < 0.6:
            glow = ([0.9], [0.7, 0.7], [0.5] * 4, np.linspace(0.9, 0, round(0.3 * rate)))[random.integers(4)]
            light[len(light) // 3 :][: len(glow)] = glow
        if fades_in:
            light = np.concatenate((np.linspace(-1, 0, fade), light))
        elif index:
            cuts.append(len(frames))
        if fades_in := random.random() < 0.2:
            light = np.concatenate((light, np.linspace(0, -1, fade), [-1] * fade))
        shot = _Shot(random, size, rate, palette)
        frames += [(shot, number, each) for number, each in enumerate(light)]

    def picture(number):
        shot, own_number, light = frames[number]
        plain = shot.picture(own_number)
        return (plain * np.float32(1 - abs(light)) + 255 * max(float(light), 0)).astype(np.uint8) if light else plain

    lengths = random.choice([0.5, 1, 1, 1, 2], len(frames)) if variable else np.ones(len(frames))
    times = ((np.cumsum(lengths) - lengths[0]) / rate).tolist()
    timing = {"times": times} if variable else {}
    write_video(path, len(frames) / rate, fps=fps, size=size, picture=picture, **timing, **video_options)
    return Footage(Path(path), cuts, times)
