"""The demo's music and sound effect, synthesised here so that the package carries no recording."""

import wave
from collections.abc import Iterable
from pathlib import Path

import numpy as np

_RATE = 48_000
_EIGHTH_SECONDS = 0.27
# MIDI notes: a bar of the tune (0 rests), and its chord.
_BARS = (
    ((76, 0, 79, 81, 79, 0, 76, 74), (48, 55, 64)),
    ((72, 0, 74, 76, 69, 0, 0, 0), (45, 52, 60)),
    ((69, 72, 74, 0, 76, 74, 72, 0), (41, 48, 57)),
    ((74, 0, 79, 76, 74, 0, 0, 0), (43, 50, 59)),
    ((76, 0, 79, 81, 84, 0, 81, 79), (48, 55, 64)),
    ((81, 0, 79, 76, 72, 0, 0, 0), (45, 52, 60)),
    ((69, 72, 76, 0, 74, 0, 67, 0), (41, 48, 57)),
    ((72, 0, 0, 0, 0, 0, 0, 0), (48, 55, 64)),
)

Note = tuple[float, int, float]  # Start in seconds, MIDI pitch, level.


def compose_all(folder: Path) -> None:
    notes: list[Note] = []
    for bar, (tune, chord) in enumerate(_BARS):
        for eighth, pitch in enumerate(tune):
            start = (bar * 8 + eighth) * _EIGHTH_SECONDS
            notes.append((start, chord[(0, 1, 2, 1)[eighth % 4]], 0.14))
            if pitch:
                notes.append((start, pitch, 0.25))
    _write(folder / "music.wav", notes, len(_BARS) * 8 * _EIGHTH_SECONDS, ring_seconds=1.5)
    _write(folder / "chime.wav", [(0, 91, 0.3), (0.07, 96, 0.3)], 0.6, ring_seconds=0.5)


def _write(path: Path, notes: Iterable[Note], seconds: float, ring_seconds: float) -> None:
    """A music box. What rings past the end wraps to the start, so the file loops without a click."""
    mix = np.zeros(round(seconds * _RATE), np.float32)
    time = np.arange(round(ring_seconds * _RATE), dtype=np.float32) / _RATE
    envelope = np.minimum(time / 0.004, 1) * np.exp(-7 * time / ring_seconds)
    for start, pitch, level in notes:
        phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * time
        tone = np.sin(phase) + 0.3 * np.sin(2 * phase) + 0.2 * np.sin(4 * phase) * envelope
        mix[(round(start * _RATE) + np.arange(len(time))) % len(mix)] += level * envelope * tone
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, _RATE, 0, "NONE", ""))
        file.writeframes((np.clip(mix, -1, 1) * 32767).astype("<i2").tobytes())
