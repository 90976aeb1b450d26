"""Finding cuts on the exact frame while decoding as few frames as possible. Everything here blocks.

A cut is a step between two frames that movement does not explain, and that stands out from the steps beside it.
Only where a step between skimmed frames might hide one are the skipped frames decoded too.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from statistics import fmean, median

import numpy as np

from ymm4d.analysis.looks import Look, Step, enlargement
from ymm4d.analysis.moments import TONES_FLOOR, Moment, in_context, moments_of, with_flashes
from ymm4d.media.scan import Glimpse, Scanner

CONTEXT_SECONDS = 1.0  # Of footage on each side of a cut, for judging it as in one pass over the whole file.

_NEIGHBOURS = 8  # Steps on each side. With fewer, footage that repeats each picture four times would be all cuts.
_MOST_REPEATS = 4
_REPEAT_SHARE = 0.15  # A step this small beside another only repeats a picture.
_LEAST_STEP = 5.0  # In a step's levels, as is the floor.
_LAYOUT_FLOOR = 9.0
_LAYOUT_RATIO, _TONES_RATIO = 2.0, 3.5
# Of a leap: its most change of tones against that of layout, the frames of movement that it skips, and the cells in it.
_LEAP_TONES, _LEAP_FRAMES, _LEAP_SHARE = 0.55, 2, 0.35
_LEAST_JUMP_RATIO = 1.15  # To the steps beside it.
# A jump's score is the share of texture lost, less some of what the steps beside it lose, plus two logarithms: of how
# much larger it is than they are, and of the frames that they span. The weights are fitted to gameplay and film.
_BESIDE_WEIGHT, _SIZE_WEIGHT, _SPAN_WEIGHT = 0.4, 0.08, 0.13
_JUMP = 0.452


def looks_at(scanner: Scanner, glimpses: Iterable[Glimpse]) -> Iterator[Look]:
    """The skimmed frames, and all frames wherever a cut or an edge of blackness may lie."""
    moments = _with_doubts(with_flashes(moments_of(map(Look, glimpses))))
    for before, moment, after in in_context(moments, 1):
        glimpse = moment.look.glimpse
        wanted = moment.has_edge or any(each.doubtful for each in (*before, moment, *after))
        if wanted and glimpse.skipped and before:
            yield from map(Look, scanner.between(before[-1].look.glimpse, glimpse))
            moment.look.glimpse = glimpse._replace(skipped=0)
        moment.look.is_cleared = not wanted
        yield moment.look


def cut_times(looks: Iterable[Look]) -> Iterator[float]:
    """When the first frame of each new shot starts."""
    moments = (each for each in with_flashes(moments_of(looks)) if not each.in_flash)
    for before, moment, after in in_context(moments, _NEIGHBOURS):
        if not moment.look.is_cleared and _is_cut(before[::-1], moment, after):
            yield moment.look.time


def _is_cut(before: Sequence[Moment], moment: Moment, after: Sequence[Moment]) -> bool:
    """Both sides are in order outwards."""
    if moment.step.layout < _LEAST_STEP:
        return False
    # A tint, a light or a jolt of the camera changes colours too, but leaves the texture.
    if _changes_colours(before, moment, after) and not (moment.keeps_texture or moment.keeps_what_is_lit):
        return True
    return _is_leap(before, moment, after) or _is_jump(before, moment, after)


def _changes_colours(before: Sequence[Moment], moment: Moment, after: Sequence[Moment]) -> bool:
    """Finds cuts between pictures that differ plainly, even if they have no texture."""
    step = moment.step
    if step.layout < _LAYOUT_FLOOR and step.tones < TONES_FLOOR:
        return False

    def usual(measure: Callable[[Step], float]) -> float:
        # The second largest, because the largest may be the next cut. Movement adds up over skipped frames.
        return max(
            sorted([0, 0, *(measure(each.step) * max(moment.frames / each.frames, 1) for each in side)])[-2]
            for side in (before, after)
        )

    layout, tones = usual(lambda each: each.layout), usual(lambda each: each.tones)
    by_tones = step.layout > layout and step.tones >= TONES_FLOOR + _TONES_RATIO * tones
    return by_tones or step.layout >= _LAYOUT_FLOOR + _LAYOUT_RATIO * layout


def _is_leap(before: Sequence[Moment], moment: Moment, after: Sequence[Moment]) -> bool:
    """Finds cuts in calm footage, where the scenery stays and much in it moves at once, far more than usual."""
    beside = [each for each in (*before, *after) if each.seconds > 0]
    if not beside or moment.step.tones > _LEAP_TONES * moment.step.layout:
        return False
    pace = max(each.step.layout / each.seconds for each in beside)
    frame_seconds = median(each.seconds / each.frames for each in beside)
    # A game or a recorder that has stalled catches up in one step.
    stalled = takewhile(lambda each: each.step.layout < _REPEAT_SHARE * pace * each.seconds, before)
    seconds = moment.seconds + sum(each.seconds for each in stalled)
    if moment.step.layout < pace * (seconds + _LEAP_FRAMES * frame_seconds):
        return False
    usual = np.max([each.change / each.frames for each in (*before[:2], *after[:2])], axis=0)
    return bool((moment.change > (moment.frames + 1) * usual + 1).mean() >= _LEAP_SHARE)


def _is_jump(before: Sequence[Moment], moment: Moment, after: Sequence[Moment]) -> bool:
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

    def stands_out(lost: Callable[[Moment], float]) -> bool:
        return lost(moment) >= needed and lost(moment) - _BESIDE_WEIGHT * fmean(map(lost, beside)) >= needed

    if not stands_out(lambda each: each.roughly_lost) or moment.switches_light:
        return False
    return stands_out(lambda each: each.lost)


def _next_movement(moment: Moment, outwards: Sequence[Moment]) -> Moment:
    """The nearest step that does not just repeat a picture, as when a game draws fewer frames than are recorded."""
    moving = (each for each in outwards[:_MOST_REPEATS] if each.step.layout > _REPEAT_SHARE * moment.step.layout)
    return next(moving, outwards[0])


def _with_doubts(skimmed: Iterable[Moment]) -> Iterator[Moment]:
    for earlier, moment, later in in_context(skimmed, _NEIGHBOURS):
        before, after = ([each for each in side if not each.in_flash] for side in (earlier[::-1], later))
        moment.doubtful = not moment.in_flash and _is_cut(before, moment, after)
        moment.has_edge = moment.look.is_black != moment.previous.is_black
        yield moment
