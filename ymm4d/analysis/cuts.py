"""Finding cuts on the exact frame while decoding as few frames as possible. Everything here blocks.

A cut is a step between two frames that movement does not explain, and that stands out from the steps beside it.
Only where a step between skimmed frames might hide one are the skipped frames decoded too.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import TypeVar

import numpy as np

from ymm4d.analysis.looks import Look, Step, enlargement, on_grid
from ymm4d.analysis.matching import Match, match, roughly_lost
from ymm4d.media.scan import Glimpse, Scanner

CONTEXT_SECONDS = 1.0  # Of footage on each side of a cut, for judging it as in one pass over the whole file.

_NEIGHBOURS = 8  # Steps on each side. With fewer, footage that repeats each picture four times would be all cuts.
_MOST_REPEATS = 4
_REPEAT_SHARE = 0.15  # A step this small beside another only repeats a picture.
_LEAST_STEP = 5.0  # In a step's levels, as are the floors.
_LAYOUT_FLOOR, _TONES_FLOOR = 9.0, 6.0
_LAYOUT_RATIO, _TONES_RATIO = 2.0, 3.5
_SAME_SCENE = 0.36  # The share of texture that is found again where the colours changed.
_FLAT = 0.15  # Levels between neighbouring pixels.
_UNLIT = 0.3  # Likewise. The encoder leaves some noise in the dark.
_SWITCHED_SHARE = 0.5  # Of the change.
_MOVED, _LEAST_LIT_SHARE = 2, 0.15  # In a cell's levels; and of the picture, which is more than a face camera takes.
_LEAST_JUMP_RATIO = 1.15  # To the steps beside it.
# A jump's score is the share of texture lost, less some of what the steps beside it lose, plus two logarithms: of how
# much larger it is than they are, and of the frames that they span. The weights are fitted to gameplay and film.
_BESIDE_WEIGHT, _SIZE_WEIGHT, _SPAN_WEIGHT = 0.4, 0.08, 0.13
_JUMP = 0.452
_FLASH_HIDES = 0.3  # Of the texture. One that hides less is seen through.
_FLASH_SECONDS, _GLITCH_SECONDS = 0.5, 0.11  # How long a brighter picture, and any other, may interrupt a shot.
_FLASH_BRIGHTNESS = 20  # Levels over the shot.
_FLASH_REMAINS = 0.2
_MOST_FLASH_FRAMES = 64

Value = TypeVar("Value")


@dataclass
class _Moment:
    look: Look
    previous: Look
    step: Step
    frames: int  # How many the step spans.
    in_flash: bool = False  # It briefly interrupts a shot, or is the step back to it.
    has_edge: bool = False  # Of blackness, at one of the frames up to this one.
    doubtful: bool = False  # Only the frames around it can tell.

    @cached_property
    def roughly_lost(self) -> float:
        return roughly_lost(self.look.coarse_texture, self.previous.coarse_texture)

    @cached_property
    def _match(self) -> Match:
        found, lost = match(self.look.texture(), self.previous.texture())
        return Match(on_grid(found), on_grid(lost))

    @property
    def lost(self) -> float:
        return float(self._match.lost.mean())

    @property
    def keeps_texture(self) -> bool:
        """Whether the places that changed colour still show the same things. Of flat ones that cannot be told."""
        change = self.look.change_from(self.previous)
        changed = change >= change.mean() / 2
        grain = np.maximum(self.look.grain(), self.previous.grain())
        return bool(np.median(grain[changed]) > _FLAT and np.median(self._match.found[changed]) >= _SAME_SCENE)

    @property
    def keeps_what_is_lit(self) -> bool:
        """Whether a light is switched, and the rest goes on moving. A gauge or a logo would outlast a cut too."""
        lit = np.minimum(self.look.grain(), self.previous.grain()) >= _UNLIT
        moving = lit & (self.look.change_from(self.previous) > _MOVED)
        can_tell = self.switches_light and moving.mean() >= _LEAST_LIT_SHARE
        return bool(can_tell and np.median(self._match.found[moving]) >= _SAME_SCENE)

    @property
    def switches_light(self) -> bool:
        """Whether most of the change is in places that all come out of the dark, or all sink into it."""
        change = self.look.change_from(self.previous)
        now, before = (change[each.grain() < _UNLIT].sum() for each in (self.look, self.previous))
        return bool(abs(now - before) > _SWITCHED_SHARE * change.sum())


def looks_at(scanner: Scanner, glimpses: Iterable[Glimpse]) -> Iterator[Look]:
    """The skimmed frames, and all frames wherever a cut or an edge of blackness may lie."""
    moments = _with_doubts(_with_flashes(_moments(map(Look, glimpses))))
    for before, moment, after in _in_context(moments, 1):
        glimpse = moment.look.glimpse
        wanted = moment.has_edge or any(each.doubtful for each in (*before, moment, *after))
        if wanted and glimpse.skipped and before:
            yield from map(Look, scanner.between(before[-1].look.glimpse, glimpse))
            moment.look.glimpse = glimpse._replace(skipped=0)
        moment.look.is_cleared = not wanted
        yield moment.look


def cut_times(looks: Iterable[Look]) -> Iterator[float]:
    """When the first frame of each new shot starts."""
    moments = (each for each in _with_flashes(_moments(looks)) if not each.in_flash)
    for before, moment, after in _in_context(moments, _NEIGHBOURS):
        if not moment.look.is_cleared and _is_cut(before[::-1], moment, after):
            yield moment.look.time


def _moments(looks: Iterable[Look]) -> Iterator[_Moment]:
    last = None
    for look in looks:
        yield _Moment(look, last or look, look.step_from(last or look), 1 + look.glimpse.skipped)
        last = look


def _in_context(values: Iterable[Value], reach: int) -> Iterator[tuple[list[Value], Value, list[Value]]]:
    rest = iter(values)
    before: deque[Value] = deque(maxlen=reach)
    after = deque(islice(rest, reach))
    while after:
        after.extend(islice(rest, 1))
        value = after.popleft()
        yield list(before), value, list(after)
        before.append(value)


def _is_cut(before: Sequence[_Moment], moment: _Moment, after: Sequence[_Moment]) -> bool:
    """Both sides are in order outwards."""
    if moment.step.layout < _LEAST_STEP:
        return False
    # A tint, a light or a jolt of the camera changes colours too, but leaves the texture.
    if _changes_colours(before, moment, after) and not (moment.keeps_texture or moment.keeps_what_is_lit):
        return True
    return _is_jump(before, moment, after)


def _changes_colours(before: Sequence[_Moment], moment: _Moment, after: Sequence[_Moment]) -> bool:
    """Finds cuts between pictures that differ plainly, even if they have no texture."""
    step = moment.step
    if step.layout < _LAYOUT_FLOOR and step.tones < _TONES_FLOOR:
        return False

    def usual(measure: Callable[[Step], float]) -> float:
        # The second largest, because the largest may be the next cut. Movement adds up over skipped frames.
        return max(
            sorted([0, 0, *(measure(each.step) * max(moment.frames / each.frames, 1) for each in side)])[-2]
            for side in (before, after)
        )

    layout, tones = usual(lambda each: each.layout), usual(lambda each: each.tones)
    by_tones = step.layout > layout and step.tones >= _TONES_FLOOR + _TONES_RATIO * tones
    return by_tones or step.layout >= _LAYOUT_FLOOR + _LAYOUT_RATIO * layout


def _is_jump(before: Sequence[_Moment], moment: _Moment, after: Sequence[_Moment]) -> bool:
    """Finds cuts between like views, and in fast movement, by the texture that cannot be followed across them."""
    beside = [_next_movement(moment, side) for side in (before, after) if side]
    sizes = [each.step.without_tint * min(moment.frames / each.frames, 1) for each in beside]
    if not beside or moment.step.layout < _LEAST_JUMP_RATIO * fmean(sizes):
        return False
    if moment.look.is_blank or moment.previous.is_blank:  # The last step of a fade loses all texture too.
        return False
    bonus = _SIZE_WEIGHT * math.log(moment.step.layout / (1 + max(each.step.layout for each in beside)))
    bonus += _SPAN_WEIGHT * math.log(fmean(each.frames for each in beside))
    needed = (_JUMP - bonus) / enlargement(moment.look, moment.previous)

    def stands_out(lost: Callable[[_Moment], float]) -> bool:
        return lost(moment) >= needed and lost(moment) - _BESIDE_WEIGHT * fmean(map(lost, beside)) >= needed

    if not stands_out(lambda each: each.roughly_lost) or moment.switches_light:
        return False
    return stands_out(lambda each: each.lost)


def _next_movement(moment: _Moment, outwards: Sequence[_Moment]) -> _Moment:
    """The nearest step that does not just repeat a picture, as when a game draws fewer frames than are recorded."""
    moving = (each for each in outwards[:_MOST_REPEATS] if each.step.layout > _REPEAT_SHARE * moment.step.layout)
    return next(moving, outwards[0])


def _with_doubts(skimmed: Iterable[_Moment]) -> Iterator[_Moment]:
    for earlier, moment, later in _in_context(skimmed, _NEIGHBOURS):
        before, after = ([each for each in side if not each.in_flash] for side in (earlier[::-1], later))
        moment.doubtful = not moment.in_flash and _is_cut(before, moment, after)
        moment.has_edge = moment.look.is_black != moment.previous.is_black
        yield moment


def _with_flashes(moments: Iterable[_Moment]) -> Iterator[_Moment]:
    resumes_at = -np.inf
    for _, moment, after in _in_context(moments, _MOST_FLASH_FRAMES):
        if moment.look.time > resumes_at and (back := _return_to(moment.previous, moment, after)):
            resumes_at = back.time
        moment.in_flash = moment.look.time <= resumes_at
        yield moment


def _return_to(shot: Look, flash: _Moment, after: Sequence[_Moment]) -> Look | None:
    if flash.step.tones < _TONES_FLOOR:
        return None
    longest = _FLASH_SECONDS if flash.look.brightness > shot.brightness + _FLASH_BRIGHTNESS else _GLITCH_SECONDS
    back, peak, remains = None, flash.step.tones, np.inf
    for moment in after:
        if moment.look.time > flash.look.time + longest and not back:
            break
        tones = moment.look.step_from(shot).tones
        peak = max(peak, tones)
        if tones < (0.7 * remains if back else min(_FLASH_REMAINS * peak, flash.step.tones / 2)):
            back, remains = moment.look, tones  # This follows a glow as it dies away.
        elif back:
            break
    return back if back and flash.roughly_lost >= _FLASH_HIDES else None
