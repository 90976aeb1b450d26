"""The steps from each look to the next: what they keep of the picture, and which are flashes. Blocks."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from ymm4d.analysis.looks import Look, Step, on_grid
from ymm4d.analysis.matching import Match, Plane, match, roughly_lost

TONES_FLOOR = 6.0  # In a step's levels. A smaller change of colours is neither a flash nor a cut.
_SAME_SCENE = 0.36  # The share of texture that is found again where the colours changed.
_FLAT = 0.15  # Levels between neighbouring pixels.
_UNLIT = 0.3  # Likewise. The encoder leaves some noise in the dark.
_SWITCHED_SHARE = 0.5  # Of the change.
_MOVED, _LEAST_LIT_SHARE = 2, 0.15  # In a cell's levels; and of the picture, which is more than a face camera takes.
_FLASH_HIDES = 0.3  # Of the texture. One that hides less is seen through.
_FLASH_SECONDS, _GLITCH_SECONDS = 0.5, 0.11  # How long a brighter picture, and any other, may interrupt a shot.
_FLASH_BRIGHTNESS = 20  # Levels over the shot.
_FLASH_REMAINS = 0.2
_MOST_FLASH_FRAMES = 64

Value = TypeVar("Value")


@dataclass
class Moment:
    look: Look
    previous: Look
    step: Step
    frames: int  # How many the step spans.
    in_flash: bool = False  # It briefly interrupts a shot, or is the step back to it.
    has_edge: bool = False  # Of blackness, at one of the frames up to this one.
    doubtful: bool = False  # Only the frames around it can tell.

    @property
    def seconds(self) -> float:
        return self.look.time - self.previous.time

    @cached_property
    def change(self) -> Plane:
        """The step of layout, for each cell."""
        return self.look.change_from(self.previous)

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
        changed = self.change >= self.change.mean() / 2
        grain = np.maximum(self.look.grain(), self.previous.grain())
        return bool(np.median(grain[changed]) > _FLAT and np.median(self._match.found[changed]) >= _SAME_SCENE)

    @property
    def keeps_what_is_lit(self) -> bool:
        """Whether a light is switched, and the rest goes on moving. A gauge or a logo would outlast a cut too."""
        lit = np.minimum(self.look.grain(), self.previous.grain()) >= _UNLIT
        moving = lit & (self.change > _MOVED)
        can_tell = self.switches_light and moving.mean() >= _LEAST_LIT_SHARE
        return bool(can_tell and np.median(self._match.found[moving]) >= _SAME_SCENE)

    @property
    def switches_light(self) -> bool:
        """Whether most of the change is in places that all come out of the dark, or all sink into it."""
        now, before = (self.change[each.grain() < _UNLIT].sum() for each in (self.look, self.previous))
        return bool(abs(now - before) > _SWITCHED_SHARE * self.change.sum())


def moments_of(looks: Iterable[Look]) -> Iterator[Moment]:
    last = None
    for look in looks:
        yield Moment(look, last or look, look.step_from(last or look), 1 + look.glimpse.skipped)
        last = look


def in_context(values: Iterable[Value], reach: int) -> Iterator[tuple[list[Value], Value, list[Value]]]:
    rest = iter(values)
    before: deque[Value] = deque(maxlen=reach)
    after = deque(islice(rest, reach))
    while after:
        after.extend(islice(rest, 1))
        value = after.popleft()
        yield list(before), value, list(after)
        before.append(value)


def with_flashes(moments: Iterable[Moment]) -> Iterator[Moment]:
    resumes_at = -np.inf
    for _, moment, after in in_context(moments, _MOST_FLASH_FRAMES):
        if moment.look.time > resumes_at and (back := _return_to(moment.previous, moment, after)):
            resumes_at = back.time
        moment.in_flash = moment.look.time <= resumes_at
        yield moment


def _return_to(shot: Look, flash: Moment, after: Sequence[Moment]) -> Look | None:
    if flash.step.tones < TONES_FLOOR:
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
