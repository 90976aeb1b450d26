"""Looking into a frame item by item, for checks of what a viewer can see."""

from collections.abc import Container

import cv2
import numpy as np

from ymm4d.render.drawers import DRAWERS
from ymm4d.render.layers import flattened
from ymm4d.render.picture import Painter
from ymm4d.render.pixels import alpha_of
from ymm4d.render.sprite import Pixels
from ymm4d.timeline.geometry import Bounds, bounds_of, mapped
from ymm4d.timeline.items import Item
from ymm4d.timeline.views import Group, Kind


class Sight:
    """One frame, measured in its own pixels. It is good until its renderer draws at another size or is closed."""

    def __init__(self, painter: Painter, frame: int) -> None:
        self._painter, self._frame = painter, frame
        painter.let_go()

    def picture(self, only: Container[str] | None = None) -> Pixels:
        """The frame as (height, width, 3) RGB, with all its items or only those that have these ids."""
        layers = self._painter.layers(self._frame, lambda item: only is None or item.id in only)
        return cv2.cvtColor(flattened(layers, self._painter.screen.box, self._painter.background), cv2.COLOR_RGBA2RGB)

    def bounds(self, item: Item) -> Bounds | None:
        """Around its visible pixels and its effects', also where they are off the screen or covered.

        None if it has no pixels of its own just now: an empty 立ち絵, a hidden subtitle, a missing file.
        """
        actors = sorted(self._painter.actors_at(self._frame), key=lambda actor: -actor.item.layer)
        groups = [each for each in actors if each.item.type == Kind.GROUP and Group(each.item).controls(item)]
        corners = []
        for posed in (
            each for actor in actors if actor.item.id == item.id for each in actor.posed(self._frame, groups)
        ):
            left, top, width, height = cv2.boundingRect(alpha_of(posed.sprite.pixels))
            if width:
                corners += [mapped(posed.matrix, x, y) for x in (left, left + width) for y in (top, top + height)]
        return bounds_of(corners) if corners else None

    def alpha(self, item: Item) -> Pixels:
        """What it draws, whatever covers it: (height, width) of the screen, with its opacity."""
        if item.type not in DRAWERS:  # A transition, for one, only draws other items again.
            return np.zeros(self._painter.screen.box.size[::-1], np.uint8)
        layers = self._painter.layers(self._frame, lambda each: each.id == item.id or each.type == Kind.GROUP)
        return alpha_of(flattened(layers, self._painter.screen.box))
