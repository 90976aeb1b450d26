"""The demo's pictures, drawn here so that the package carries no artwork."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

from noto_cjk_sans_jp_regular import FONT_PATH
from PIL import Image, ImageDraw, ImageFont, ImageOps

WIDTH, HEIGHT = 1280, 720
MOUTH_BELOW_CENTRE = 122
RED, GOLD, BLUE, GREEN = "#D8383F", "#F2B632", "#4C8FD6", "#4DAF7C"
_INK, _SKIN, _PAPER, _GREY = "#33272B", "#FFEBD9", "#FFFDF7", "#DDD8CE"
_FINENESS = 2  # Pillow draws no smooth edges, so everything is drawn larger and then reduced.

Point = tuple[float, float]


class _Sheet:
    def __init__(self, width: int, height: int, colour: str = "#FFFFFF00") -> None:
        self.image = Image.new("RGBA", (width * _FINENESS, height * _FINENESS), colour)
        self._draw = ImageDraw.Draw(self.image)

    def oval(self, x: float, y: float, across: float, down: float, fill: str, edge: int = 0) -> None:
        self._draw.ellipse(_fine(x - across, y - down, x + across, y + down), fill, _INK, edge * _FINENESS)

    def bowl(self, x: float, y: float, across: float, down: float, fill: str, edge: int = 0) -> None:
        self._draw.chord(_fine(x - across, y - down, x + across, y + down), 0, 180, fill, _INK, edge * _FINENESS)

    def box(self, x: float, y: float, width: float, height: float, fill: str, radius: int = 8, edge: int = 0) -> None:
        corners = _fine(x, y, x + width, y + height)
        self._draw.rounded_rectangle(corners, radius * _FINENESS, fill, _INK, edge * _FINENESS)

    def shape(self, points: Sequence[Point], fill: str, edge: int = 0) -> None:
        self._draw.polygon(_fine(*(value for point in points for value in point)), fill)
        if edge:
            self.line([*points, *points[:2]], _INK, edge)

    def line(self, points: Sequence[Point], colour: str, width: int) -> None:
        self._draw.line(_fine(*(value for point in points for value in point)), colour, width * _FINENESS, "curve")

    def text(self, x: float, y: float, text: str, size: int, colour: str = _INK) -> None:
        font = ImageFont.truetype(FONT_PATH, size * _FINENESS)
        self._draw.text((x * _FINENESS, y * _FINENESS), text, colour, font, "mm", stroke_width=size / 24)

    def finished(self) -> Image.Image:
        return self.image.reduce(_FINENESS)


def _fine(*values: float) -> list[float]:
    return [value * _FINENESS for value in values]


def draw_all(folder: Path) -> None:
    pictures = {
        "landscape": _landscape(),
        "clouds": _clouds(),
        "reimu": _reimu(),
        "marisa": _marisa(),
        "card-title": _title_card(),
        "card-timeline": _timeline_card(),
        "card-crash": _export_card(resumed=False),
        "card-resume": _export_card(resumed=True),
    }
    for name, sheet in pictures.items():
        sheet.finished().save(folder / f"{name}.png", compress_level=2)
    first, *others = (_mouth(opening) for opening in (14, 26, 14, 0, 22, 0))
    first.save(folder / "mouth.gif", save_all=True, append_images=others, duration=100, loop=0)


def _landscape() -> _Sheet:
    sheet = _Sheet(WIDTH, HEIGHT)
    sky = ImageOps.colorize(Image.linear_gradient("L"), "#6DB9F0", "#FFD9CF", "#D9F0FF")
    sheet.image.paste(sky.resize(sheet.image.size, Image.Resampling.BILINEAR))
    ridge = [(640 + x, 560 - 215 * min(1, math.exp((45 - abs(x)) / 190))) for x in range(-640, 641, 5)]
    sheet.shape([*ridge, (WIDTH, HEIGHT), (0, HEIGHT)], "#8FAED8")
    snow_line = [(745 - 21 * step, 403 + 20 * (step % 2)) for step in range(11)]
    sheet.shape([*(point for point in ridge if abs(point[0] - 640) <= 105), *snow_line], "#FFFFFF")
    for level, swell, phase, colour in ((520, 22, 0, "#A6D49B"), (575, 16, 2, "#7DBE7E"), (630, 6, 4, "#4E9166")):
        crest = [(x, level + swell * math.sin(x / 170 + phase)) for x in range(0, WIDTH + 1, 8)]
        sheet.shape([*crest, (WIDTH, HEIGHT), (0, HEIGHT)], colour)
    for pillar in (598, 672):
        sheet.box(pillar, 505, 10, 82, RED, 2)
    sheet.box(584, 522, 112, 8, RED, 2)
    sheet.box(576, 501, 128, 10, RED, 2)
    sheet.shape([(566, 491), (640, 496), (714, 491), (709, 502), (571, 502)], _INK)
    chance = random.Random(4)
    for corner, inward in ((0, 1), (WIDTH, -1)):
        sheet.line([(corner, 120), (corner + inward * 110, 70), (corner + inward * 250, 45)], "#7A5548", 9)
        for _ in range(70):
            along = chance.uniform(0, 260)
            x, y = corner + inward * along, 95 - along / 4 + chance.gauss(0, 42 - along / 10)
            colour = chance.choice(("#FFC4D6", "#FFD9E4", "#FFF0F4"))
            for turn in range(5):
                angle = along + turn * math.tau / 5
                sheet.oval(x + 8 * math.cos(angle), y + 8 * math.sin(angle), 6, 6, colour)
            sheet.oval(x, y, 3, 3, "#F08AAB")
    return sheet


def _clouds() -> _Sheet:
    sheet = _Sheet(1400, 140)
    for x, y, size in ((130, 70, 1), (520, 110, 0.6), (900, 60, 0.7), (1170, 100, 1.1)):
        sheet.box(x - 90 * size, y - 8 * size, 180 * size, 34 * size, "#FFFFFFD0", round(16 * size))
        sheet.oval(x - 25 * size, y - 12 * size, 40 * size, 34 * size, "#FFFFFFD0")
        sheet.oval(x + 30 * size, y - 4 * size, 32 * size, 26 * size, "#FFFFFFD0")
    return sheet


def _head(sheet: _Sheet, hair: str, eyes: str) -> None:
    sheet.oval(170, 238, 140, 118, hair, 4)
    sheet.oval(170, 272, 120, 90, _SKIN, 4)
    crown = [(170 + 126 * math.cos(turn / 10), 245 - 100 * math.sin(turn / 10)) for turn in range(32)]
    fringe = [(48 + 24.4 * step, 208 if step % 2 else 228 + abs(step - 5) * 4) for step in range(11)]
    sheet.shape([*crown, *fringe], hair)
    sheet.line(fringe, _INK, 3)
    for x, outward in ((122, -1), (218, 1)):
        sheet.oval(x + 30 * outward, 305, 18, 10, "#FFBDB5")
        sheet.oval(x, 270, 19, 23, eyes, 3)
        sheet.oval(x, 272, 9, 12, _INK)
        sheet.oval(x - 6, 261, 6, 6, "#FFFFFF")
        sheet.line(
            [(x - 21 * outward, 255), (x - 6 * outward, 247), (x + 10 * outward, 247), (x + 26 * outward, 254)], _INK, 5
        )
    sheet.line([(170 + x, 320 - x * x / 36) for x in range(-16, 17, 2)], _INK, 3)


def _reimu() -> _Sheet:
    sheet = _Sheet(340, 400)
    for outward in (-1, 1):
        bow = [(0, 135), (55, 72), (128, 48), (142, 105), (130, 172)]
        for step in range(7):
            sheet.oval(170 + outward * (142 - abs(step - 3) * 4), 56 + step * 18, 12, 12, "#FFFFFF", 3)
        sheet.shape([(170 + outward * x, y) for x, y in bow], RED, 4)
    sheet.oval(170, 118, 24, 22, RED, 4)
    _head(sheet, "#55403F", "#B5483F")
    for x in (30, 276):
        sheet.shape([(x + 3, 310), (x + 31, 310), (x + 17, 368)], "#55403F", 3)
        sheet.box(x, 268, 34, 56, RED, 8, 3)
        sheet.box(x - 3, 312, 40, 13, "#FFFFFF", 6, 3)
    return sheet


def _marisa() -> _Sheet:
    sheet = _Sheet(340, 400)
    _head(sheet, "#FAD860", "#E0A020")
    for step in range(4):
        sheet.oval(292 + 3 * (step % 2), 350 - step * 24, 14 + step, 16, "#FAD860", 3)
    sheet.box(274, 352, 36, 13, GREEN, 6, 3)
    sheet.oval(170, 158, 164, 36, "#463C58", 4)
    sheet.shape([(88, 156), (135, 62), (185, 16), (252, 34), (208, 56), (252, 156), (170, 168)], "#463C58", 4)
    sheet.shape([(88, 156), (102, 128), (170, 138), (240, 128), (252, 156), (170, 168)], "#FFFFFF", 3)
    for outward in (-1, 1):
        sheet.shape([(226, 142), (226 + outward * 40, 112), (226 + outward * 42, 166)], "#FFFFFF", 3)
    sheet.oval(226, 142, 10, 11, "#FFFFFF", 3)
    return sheet


def _mouth(opening: int) -> Image.Image:
    sheet = _Sheet(56, 40, _SKIN)
    if opening:
        sheet.bowl(28, 7, 19, opening, "#D9596A", 3)
    else:
        sheet.line([(28 + x, 18 - x * x / 36) for x in range(-16, 17, 2)], _INK, 3)
    return sheet.finished().convert("RGB")


def _card() -> _Sheet:
    sheet = _Sheet(620, 290)
    sheet.box(10, 12, 606, 274, "#22335540", 24)
    sheet.box(2, 2, 606, 274, _PAPER, 24, 4)
    return sheet


def _title_card() -> _Sheet:
    sheet = _card()
    sheet.text(305, 88, "ymm4d", 104, RED)
    for index, colour in enumerate((RED, GOLD, GREEN, BLUE)):
        sheet.box(131 + index * 88, 174, 82, 10, colour, 5)
    return sheet


def _timeline_card() -> _Sheet:
    sheet = _card()
    rows = (
        ("霊夢", RED, ((0, 95), (215, 80))),
        ("魔理沙", GOLD, ((100, 110), (300, 150))),
        ("背景", BLUE, ((0, 210), (215, 235))),
        ("BGM", GREEN, ((0, 450),)),
    )
    for index, (label, colour, spans) in enumerate(rows):
        sheet.text(72, 108 + index * 42, label, 22)
        for start, length in spans:
            sheet.box(125 + start, 94 + index * 42, length, 30, colour)
    sheet.line([(385, 84), (385, 260)], _INK, 3)
    return sheet


def _export_card(resumed: bool) -> _Sheet:
    sheet = _card()
    for index in range(8):
        sheet.box(43 + index * 66, 125, 60, 60, BLUE if index < 5 else GREEN if resumed else _GREY)
    sheet.text(205, 222, "書き出し済み", 26, BLUE)
    if resumed:
        sheet.text(470, 222, "ここから再開", 26, GREEN)
        sheet.line([(450, 155), (464, 169), (488, 140)], "#FFFFFF", 7)
    else:
        sheet.shape([(395, 88), (345, 162), (370, 162), (352, 222), (404, 142), (378, 142)], GOLD, 3)
    return sheet
