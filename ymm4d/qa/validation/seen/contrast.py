"""Whether letters can be told from what surrounds them."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ymm4d.render.sprite import Pixels
from ymm4d.timeline.views import Look
from ymm4d.timeline.views.look import Rgba

# In CIE lightness, where black to white is 100. White on sky blue is 22, and on mid grey 46.
_READABLE = 25
# The eye finds edges by lightness far more than by hue: yellow on white cannot be read.
_WEIGHTS = np.array([1, 0.2, 0.2], np.float32)
_ENOUGH_INK = 0.05  # A letter can be read if this share of its pixels, its outline for one, stands out.
_BOX_FILL = 0.9  # Letters never fill this much of the rectangle around them.


class Ink(NamedTuple):
    """The pixels that a text's strokes cover."""

    where: tuple[Pixels, Pixels]  # Their rows and columns.
    colours: Pixels  # RGB floats, as they would be if opaque.
    opacity: float
    letters: Pixels  # For each pixel, the number of the letter-sized square that it lies in.

    @classmethod
    def of(cls, alone: Pixels, alpha: Pixels, ground: Pixels, opacity: float, letter_size: float) -> "Ink":
        """From a picture of the text alone on a plain `ground`."""
        rows, columns = np.divmod(np.flatnonzero(alpha > alpha.max() // 2), alpha.shape[1])
        under = ground[rows, columns].astype(np.float32)
        colours = under + (alone[rows, columns] - under) * (255 / alpha[rows, columns, None])
        row, column = (_squares(each, letter_size) for each in (rows, columns))
        return cls((rows, columns), colours.clip(0, 255), opacity, row * (column.max() + 1) + column)

    def on_its_box(self) -> "Ink | None":
        """The letters alone, which may be no pixels at all. None if the text has no box of its own."""
        rows, columns = self.where
        if len(rows) < _BOX_FILL * (np.ptp(rows) + 1) * (np.ptp(columns) + 1):
            return None
        seen = _perceived(self.colours)
        shows = np.linalg.norm(seen - np.median(seen, axis=0), axis=1) >= _READABLE
        return Ink((rows[shows], columns[shows]), self.colours[shows], self.opacity, self.letters[shows])

    def plain(self) -> Pixels:
        """Which pixels belong to letters of about one colour, which have only the backdrop to stand out from."""
        seen = _perceived(self.colours) * self.opacity
        plain = np.zeros(len(seen), bool)
        for letter in np.unique(self.letters):
            own = self.letters == letter
            apart = np.linalg.norm(seen[own] - np.median(seen[own], axis=0), axis=1)
            plain[own] = np.mean(apart >= _READABLE) < _ENOUGH_INK
        return plain

    def faint_share(self, plain: Pixels, backdrop: Pixels) -> float:
        """The share of it that lies in `plain` letters which are lost in that picture."""
        behind = backdrop[self.where].astype(np.float32)
        shown = behind + (self.colours - behind) * self.opacity
        is_lost = np.linalg.norm(_perceived(shown) - _perceived(behind), axis=1) < _READABLE
        letters = self.letters
        lost_share = np.bincount(letters, is_lost) / np.maximum(np.bincount(letters), 1)
        return float(np.mean(plain & (lost_share[letters] > 0.5)))

    @property
    def is_light(self) -> bool:
        return bool(np.median(_perceived(self.colours)[:, 0]) > 50)


def _squares(places: Pixels, letter_size: float) -> Pixels:
    """Cuts one direction into equal parts about a letter long, so that no sliver holds only an outline."""
    extent = int(np.ptp(places)) + 1
    parts: Pixels = (places - places.min()) * max(1, round(extent / max(letter_size, 4))) // extent
    return parts


def opacity_of(text: Look) -> float:
    """Of its most solid part, from 0 to 1."""
    alpha = max(text.font_colour[3], text.outline_colour[3] if text.has_border else 0)
    return min(alpha / 255 * (text.opacity.steady or 0) / 100, 1)


def stands_out_by_itself(text: Look) -> bool:
    """Whether its settings alone show that it can be read on anything."""
    return text.has_border and text.opacity.steady == 100 and _differ(text.font_colour, text.outline_colour)


@lru_cache(maxsize=256)
def _differ(first: Rgba, second: Rgba) -> bool:
    seen = _perceived(np.array([first[:3], second[:3]]))
    return min(first[3], second[3]) == 255 and bool(np.linalg.norm(seen[0] - seen[1]) >= _READABLE)


def _perceived(colours: Pixels) -> Pixels:
    """Rows of RGB, in a space where distance is how well one colour can be read on the other."""
    seen: Pixels = cv2.cvtColor(colours.astype(np.float32)[None] / 255, cv2.COLOR_RGB2Lab)[0] * _WEIGHTS
    return seen
