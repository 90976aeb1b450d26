"""Turning music down while someone speaks."""

from collections.abc import Iterable

from ymm4d.timeline.animation import LINEAR, STILL, first_value
from ymm4d.timeline.items import Item
from ymm4d.timeline.keyframes import Curve, with_curve
from ymm4d.timeline.spans import Span

VOLUME = ("Volume",)


def ducking_keys(
    music: Item, spans: Iterable[Span], ratio: float, attack: int, release: int, base: float
) -> dict[int, float]:
    """Volumes by frame from the music's start. `spans` are timeline frames."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        start, end = max(start - music.frame, 0), min(end - music.frame, music.length)
        if start >= end:
            continue
        if merged and start - merged[-1][1] <= attack + release:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    keys: dict[int, float] = {}
    for start, end in merged:
        keys[max(start - attack, 0)] = base
        keys[start] = keys[end] = round(base * ratio, 6)
        if end + release < music.length:
            keys[end + release] = base
    return keys


def ducked(
    music: Item,
    spans: Iterable[Span],
    ratio: float = 0.3,
    attack: int = 5,
    release: int = 10,
    base: float | None = None,
) -> Item:
    """Replaces the Volume animation. To redo an earlier ducking, give the `base` that it started from."""
    base = first_value(music.data["Volume"]) if base is None else base
    keys = ducking_keys(music, spans, ratio, attack, release, base)
    return with_curve(music, VOLUME, Curve({0: base, **keys}, LINEAR if keys else STILL))
