"""YMM4's Animation: a number that may move over its item's length.

It is saved as `From` and `To` before 4.18 and as `Values` since. Keyframe positions belong to the item.
"""

import math
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, TypeGuard

from ymm4d.timeline.easing import along_bezier, along_spline, eased
from ymm4d.timeline.items import Item, Json

STILL, LINEAR, INSTANT = "なし", "直線移動", "瞬間移動"
SMOOTH, ACCELERATED = "補間移動", "加減速移動"
PER_FRAME, RANDOM, REPEATED = "移動量指定", "ランダム移動", "反復移動"

Place = tuple[str | int, ...]  # Keys and indexes from an item's JSON down to one value.


def is_animation(value: Any) -> TypeGuard[Json]:
    return isinstance(value, dict) and "AnimationType" in value


def kind_of(animation: Json) -> str:
    return str(animation.get("AnimationType", STILL))


def follows_keyframes(animation: Json) -> bool:
    """Whether it holds one value for each keyframe and each end."""
    return kind_of(animation) not in (STILL, PER_FRAME, RANDOM, REPEATED)


def is_spline(animation: Json) -> bool:
    """Whether its course between two keyframes also depends on the others."""
    kind = kind_of(animation)
    return kind in (SMOOTH, ACCELERATED) or kind.endswith(("_Bezier", "_Int"))


def numbers(animation: Json) -> list[float]:
    count = len(animation.get("Values") or ()) or 2
    stored = [_number(animation, index) for index in range(count)]
    return stored[:1] if kind_of(animation) == STILL else stored


def first_value(animation: Json) -> float:
    return _number(animation, 0)


def is_constant(animation: Json) -> bool:
    """Whether its value never changes, whatever its type says."""
    if kind_of(animation) == STILL:
        return True
    stored = numbers(animation)
    return not any(stored[1:2]) if kind_of(animation) == PER_FRAME else len(set(stored)) == 1


def constant(value: float, like: Json | None = None) -> Json:
    """An Animation that stays at `value`, in the shape of `like`."""
    return with_numbers(like or {"Values": [], "Span": 0.0}, STILL, [value])


def with_numbers(animation: Json, kind: str, values: Sequence[float]) -> Json:
    if "From" in animation and "Values" not in animation:
        last = {} if kind == STILL else {"To": float(values[-1])}
        return {**animation, "From": float(values[0]), **last, "AnimationType": kind}
    return {**animation, "Values": [{"Value": float(value)} for value in values], "AnimationType": kind}


def key_frames(item: Item) -> list[int]:
    """The frames of the item's keyframes, counted from its start, without its two ends."""
    return (item.data.get("KeyFrames") or {}).get("Frames") or []


def animations_in(value: Any, place: Place = ()) -> Iterator[tuple[Place, Json]]:
    """Every Animation in an item's JSON, those of its effects and shapes included."""
    if is_animation(value):
        yield place, value
    elif isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(each, dict | list):
                yield from animations_in(each, (*place, key))


def value_at(animation: Json, item: Item, frame: float, fps: int = 30) -> float:
    """The value `frame` frames after the item's start. Only repeated and random movement need `fps`.

    Splines are close to YMM4's, not equal, and random movement has only the same range.
    """
    kind = kind_of(animation)
    if kind == STILL:
        return _number(animation, 0)
    frame = min(max(frame, 0), item.length)
    if not follows_keyframes(animation):
        start, second = _number(animation, 0), _number(animation, 1)
        if kind == PER_FRAME:
            return start + second * frame
        return start + (second - start) * _swing(kind, frame, (animation.get("Span") or 0) * fps)
    keys = key_frames(item)
    index = bisect_right(keys, frame)
    left, right = keys[index - 1] if index else 0, keys[index] if index < len(keys) else item.length
    progress = min((frame - left) / max(right - left, 1), 1)
    if is_spline(animation):
        return _on_spline(animation, len(keys) + 1, index, progress, frame / item.length)
    return _between(animation, index, math.floor(progress) if kind == INSTANT else eased(kind, progress))


def _number(animation: Json, index: int) -> float:
    """One of the stored values. Past the last value, the last one holds."""
    if values := animation.get("Values"):
        return float(values[min(index, len(values) - 1)].get("Value", 0.0))
    return float(animation.get("To" if index else "From", 0.0))


def _between(animation: Json, index: int, share: float) -> float:
    start, end = _number(animation, index), _number(animation, index + 1)
    return end if share == 1 else start + (end - start) * share


def _swing(kind: str, frame: float, period: float) -> float:
    if kind == REPEATED:
        return (1 - math.cos(2 * math.pi * frame / period)) / 2 if period else 1 - int(frame) % 2
    step, share = divmod(frame / (period or 1), 1)
    here, there = (zlib.crc32(b"%d" % (each * 7919)) / 2**32 for each in (step, step + 1))
    return here + (there - here) * share


def _on_spline(animation: Json, segments: int, index: int, progress: float, overall: float) -> float:
    kind = kind_of(animation)
    values = [_number(animation, each) for each in range(segments + 1)]
    if kind == SMOOTH:
        return along_spline(values, index + progress)
    if kind == ACCELERATED:  # Speeds up after the start and slows down before the end.
        mode = "In" * (index == 0) + "Out" * (index == segments - 1)
        return along_spline(values, index + (eased(f"Sine_{mode}", progress) if mode else progress))
    # The rest spread their values evenly over the item, wherever its keyframes are.
    share = along_bezier(animation.get("Bezier"), overall) if kind.endswith("_Bezier") else eased(kind, overall)
    if kind != "Linear_Bezier":
        return along_spline(values, share * segments)
    index = min(max(math.floor(share * segments), 0), segments - 1)
    return _between(animation, index, share * segments - index)
