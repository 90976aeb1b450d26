"""Measuring one text in one frame."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ymm4d.qa.validation.seen.contrast import Ink, opacity_of
from ymm4d.qa.validation.seen.memory import Answer
from ymm4d.qa.validation.seen.moments import Moment
from ymm4d.qa.validation.seen.viewer import Viewer
from ymm4d.render.inspection import Sight
from ymm4d.render.sprite import Pixels
from ymm4d.timeline.items import Item
from ymm4d.timeline.views import Kind

_HIDING_ALPHA = 200
_FAINT_SHARE = 0.1


class Covering(NamedTuple):
    share: float  # Of the text's strokes.
    hides_all: bool  # The whole screen.


class Faintness(NamedTuple):
    share: float
    is_light: bool
    has_box: bool  # It is lost on a box of its own, whatever is behind that.


class Gauge:
    """It draws only when it is asked something that no earlier check has measured."""

    def __init__(self, viewer: Viewer, moment: Moment) -> None:
        self._viewer, self._moment = viewer, moment

    def covering(self, cover: Item) -> Covering:
        return self._answer(("covering", cover.revision), partial(self._covering, cover))

    def step_clear_of(self, cover: Item) -> float:
        """The project's pixels down, or up if that is towards the middle of the screen, that clear another text."""
        return self._answer(("step", cover.revision), partial(self._step_clear_of, cover))

    def faintness(self) -> Faintness | None:
        """None if it can be read."""
        return self._answer(("faintness",), self._faintness)

    def _answer(self, question: tuple[str, ...], measure: Callable[[], Answer]) -> Answer:
        return self._viewer.memory.answer(self._moment.frame, (self._moment.item.revision, question), measure)

    def _covering(self, cover: Item) -> Covering:
        hides = self._sight.alpha(cover) >= _HIDING_ALPHA
        # Most things in front of a text are beside it, which shows without finding its strokes.
        if not (self._alpha[hides].any() and (ink := self._boxed or self._ink)):
            return Covering(0, hides_all=False)
        return Covering(float(np.count_nonzero(hides[ink.where]) / max(len(ink.colours), 1)), bool(hides.all()))

    def _step_clear_of(self, cover: Item) -> float:
        own, over = self._sight.bounds(self._moment.item), self._sight.bounds(cover)
        if not (own and over):
            return 0
        is_low = over[1] + over[3] > self._viewer.size[1]
        return (over[1] - own[3] - 2 if is_low else over[3] - own[1] + 2) / self._viewer.scale

    def _faintness(self) -> Faintness | None:
        if (ink := self._ink) is None:
            return None
        if self._boxed:
            share = float(len(self._boxed.colours) == 0)
        elif (plain := ink.plain()).mean() >= _FAINT_SHARE:
            share = ink.faint_share(plain, self._sight.picture({item.id for item in self._moment.behind}))
        else:
            return None
        return Faintness(share, ink.is_light, has_box=bool(self._boxed)) if share >= _FAINT_SHARE else None

    @cached_property
    def _sight(self) -> Sight:
        return self._viewer.sight(self._moment.frame)

    @cached_property
    def _alpha(self) -> Pixels:
        return self._sight.alpha(self._moment.item)

    @cached_property
    def _ink(self) -> Ink | None:
        """None if the text does not show."""
        look, sight = self._moment.look, self._sight
        if not self._alpha.any():
            return None
        groups = {item.id for item in self._moment.behind if item.type == Kind.GROUP}
        alone, ground = sight.picture({look.item.id, *groups}), sight.picture(())
        letter_size = look.font_size.first * abs(look.zoom.first) / 100 * self._viewer.scale
        return Ink.of(alone, self._alpha, ground, opacity_of(look), letter_size)

    @cached_property
    def _boxed(self) -> Ink | None:
        """The letters that show on the text's own box, if it has one."""
        return self._ink.on_its_box() if self._ink and self._moment.look.has_effects else None
