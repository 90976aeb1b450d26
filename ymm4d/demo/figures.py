"""The demo's two characters, drawn as 動く立ち絵 folders like those that artists hand out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops

from ymm4d.demo.sheet import INK, Point, Sheet, curve

KOMUGI, SHIZUKU = "こむぎ", "しずく"

_SIDE, _MIDDLE = 400, 200
_EYE_X, _EYE_Y, _MOUTH_Y = 64, 272, 328
_SKIN, _SKIN_SHADE, _CHEEK, _WHITE = "#FFF0E0", "#F8D8C2", "#FFC2B8", "#FFFFFF"
_BOTH_SIDES = (-1, 1)
_FACES = {
    "笑顔": {"目": "01.png", "口": "01.png"},
    "驚き": {"眉": "03.png", "目": "02.png", "口": "02.png"},
    "困り": {"眉": "01.png", "目": "03.png", "口": "02.png", "他2": "汗.png"},
    "得意": {"眉": "02.png", "口": "01.png"},
}


@dataclass(frozen=True)
class _Design:
    hair: str
    hair_shade: str
    hair_shine: str
    iris: str
    iris_shine: str
    behind: Callable[[Sheet, "_Design"], None]
    ornament: Callable[[Sheet], None]


def draw_figures(folder: Path) -> None:
    designs = {
        KOMUGI: _Design("#F6B25C", "#D98936", "#FFE0A6", "#B8502A", "#FFB860", _fox_ears, _blossom),
        SHIZUKU: _Design("#6F9BDB", "#4C6FB3", "#BBD8FA", "#1F7A78", "#7BE3C8", _pigtails, _beret),
    }
    for name, design in designs.items():
        for part, picture in _parts(design):
            path = folder / name / f"{part}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            picture.finished().save(path, compress_level=1)
        (folder / name / "髪" / "00.ini").write_text("opacity=0.25\n", encoding="ascii")
        (folder / name / "preset.ini").write_text(_presets(), encoding="utf-8-sig")


def _presets() -> str:
    """Names the faces beside the pictures, where YMM4 and any later revision of the demo find them."""
    return "".join(
        f"[{name}]\n" + "".join(f"{part}={picture}\n" for part, picture in face.items())
        for name, face in _FACES.items()
    )


def _parts(design: _Design) -> Iterator[tuple[str, Sheet]]:
    def drawn(draw: Callable[..., None], *arguments: object) -> Sheet:
        sheet = Sheet(_SIDE, _SIDE)
        draw(sheet, *arguments)
        return sheet

    yield "後/00", drawn(design.behind, design)
    yield "体/00", drawn(_face)
    yield "髪/00", drawn(_hair, design)
    yield "他/飾り", drawn(design.ornament)
    yield "他/汗", drawn(_sweat)
    for name, (inner, outer) in {"00": (0, 2), "01": (-10, 6), "02": (7, -6), "03": (-12, -9)}.items():
        yield f"眉/{name}", drawn(_brows, inner, outer)
    # YMM4 takes x.png for open, x.0.png for shut, and the numbers after it for the steps between.
    for name, openness, iris in (("00", 1, 1), ("00.1", 0.55, 1), ("02", 1.05, 0.55), ("03", 0.68, 1)):
        yield f"目/{name}", drawn(_open_eyes, design, openness, iris)
    for name, bend in (("00.0", 16), ("03.0", 16), ("01", -34)):
        yield f"目/{name}", drawn(_shut_eyes, bend)
    for name, (width, smile) in {"00": (19, 1), "01": (27, 1), "02": (14, -0.6)}.items():
        for step, opening in ((".0", 0), (".1", 0.35), (".2", 0.7), ("", 1)):
            yield f"口/{name}{step}", drawn(_mouth, width, smile, opening)


def _at(side: int, points: Iterable[Point], x: float = 0, y: float = 0) -> list[Point]:
    """Places points that are measured outwards from a spot on the left or the right of the face."""
    return [(_MIDDLE + side * (x + across), y + down) for across, down in points]


def _mirrored(half: list[Point]) -> list[Point]:
    return [*_at(1, half), *_at(-1, half[::-1])]


def _face(sheet: Sheet) -> None:
    sheet.shape(_mirrored(curve((0, 140), (136, 140), (146, 270), (166, 380), (0, 380))), _SKIN, 4)
    sheet.shape(_mirrored(curve((0, 150), (130, 150), (138, 250), (80, 222), (0, 232))), _SKIN_SHADE)
    for side in _BOTH_SIDES:
        sheet.oval(_MIDDLE + side * 92, 322, 25, 13, _CHEEK)
        for across in (-11, 0, 11):
            x = _MIDDLE + side * 92 + across
            sheet.stroke([(x + 2, 317), (x - 2, 327)], 2, "#F4948F")


def _hair(sheet: Sheet, design: _Design) -> None:
    crown = curve((0, 98), (166, 98), (168, 250), (172, 320), (134, 358), (136, 290), (116, 226))
    fringe = curve((116, 226), (100, 212), (92, 180), (86, 214), (62, 232), (40, 212), (34, 176), (30, 222), (0, 246))
    sheet.shape(_mirrored(crown + fringe), design.hair, 4)
    for side in _BOTH_SIDES:
        sheet.stroke(_at(side, curve((146, 215), (156, 270), (146, 318))), 4, design.hair_shade)
        for across, down, radius in ((20, 146, 15), (60, 149, 15), (96, 158, 10)):
            sheet.oval(_MIDDLE + side * across, down, radius, 6, design.hair_shine)


def _back_of_head(sheet: Sheet, design: _Design) -> None:
    sheet.shape(_mirrored(curve((0, 110), (160, 110), (162, 270), (176, 366), (0, 366))), design.hair_shade, 4)


def _fox_ears(sheet: Sheet, design: _Design) -> None:
    for side in _BOTH_SIDES:
        sheet.shape(_at(side, curve((36, 116), (72, 40), (140, 14), (176, 90), (146, 180))), design.hair, 4)
        sheet.shape(_at(side, curve((72, 116), (94, 66), (131, 45), (150, 96), (134, 150))), "#FFF4E6")
    sheet.shape(curve((190, 104), (176, 56), (228, 52), (196, 70), (210, 104)), design.hair, 4)
    _back_of_head(sheet, design)


def _pigtails(sheet: Sheet, design: _Design) -> None:
    for side in _BOTH_SIDES:
        tail = curve((150, 280), (206, 300), (190, 354), (184, 372), (194, 386), (130, 384), (128, 320))
        sheet.shape(_at(side, tail), design.hair, 4)
    _back_of_head(sheet, design)
    for side in _BOTH_SIDES:
        sheet.oval(_MIDDLE + side * 170, 296, 13, 13, "#FFD45E", 3)


def _blossom(sheet: Sheet) -> None:
    for x, y in ((0, -17), (16, -5), (10, 14), (-10, 14), (-16, -5)):
        sheet.oval(322 + x, 176 + y, 13, 13, "#F0596A", 3)
    sheet.oval(322, 176, 12, 12, "#F0596A")
    sheet.oval(322, 176, 7, 7, "#FFE680")


def _beret(sheet: Sheet) -> None:
    sheet.stroke(curve((184, 66), (178, 50), (186, 34)), 5, "#3F8F4F")
    sheet.shape(curve((186, 38), (196, 2), (236, 14), (226, 48), (186, 38)), "#7CCB6B", 3)
    sheet.shape(curve((184, 42), (170, 12), (142, 26), (154, 52), (184, 42)), "#7CCB6B", 3)
    cap = curve((62, 162), (8, 130), (72, 88), (180, 30), (292, 76), (352, 108), (306, 132), (180, 104), (62, 162))
    sheet.shape(cap, "#FFF8EA", 4)
    sheet.shape(curve((62, 162), (180, 104), (306, 132), (312, 124), (308, 117), (176, 86), (54, 148)), "#2F4A86", 4)


def _sweat(sheet: Sheet) -> None:
    sheet.shape(curve((62, 190), (94, 236), (64, 242), (32, 238), (62, 190)), "#C9EEFF", 3)
    sheet.oval(56, 226, 3, 6, _WHITE)


def _brows(sheet: Sheet, inner: float, outer: float) -> None:
    for side in _BOTH_SIDES:
        sheet.stroke(_at(side, curve((-18, inner), (0, (inner + outer) / 2 - 7), (20, outer)), _EYE_X, 214), 4)


def _open_eyes(sheet: Sheet, design: _Design, openness: float, iris: float) -> None:
    lid = 34 - 68 * openness
    upper = curve((-29, lid * 0.4 + 2), (-22, lid), (0, lid), (26, lid), (34, lid * 0.3 + 2))
    lower = curve((34, lid * 0.3 + 2), (34, 34), (0, 34), (-30, 34), (-29, lid * 0.4 + 2))
    ball = Sheet(_SIDE, _SIDE, _WHITE)
    for side in _BOTH_SIDES:
        sheet.shape(_at(side, upper + lower, _EYE_X, _EYE_Y), _WHITE)
        x = _MIDDLE + side * (_EYE_X - 1)
        ball.oval(x, _EYE_Y, 25 * iris, 34 * iris, design.iris, 2)
        ball.oval(x, _EYE_Y + 18 * iris, 17 * iris, 12 * iris, design.iris_shine)
        ball.oval(x, _EYE_Y - 3 * iris, 11 * iris, 16 * iris, INK)
        ball.oval(x - 9 * iris, _EYE_Y - 14 * iris, 8 * iris, 9 * iris, _WHITE)
        ball.oval(x + 11 * iris, _EYE_Y + 13 * iris, 3.5 * iris, 3.5 * iris, _WHITE)
    _fill_with(sheet, ball.image)
    for side in _BOTH_SIDES:
        sheet.stroke(_at(side, upper, _EYE_X, _EYE_Y), 7)
        sheet.stroke(_at(side, [(25, lid * 0.75), (38, lid * 0.75 - 6)], _EYE_X, _EYE_Y), 5)


def _shut_eyes(sheet: Sheet, bend: float) -> None:
    for side in _BOTH_SIDES:
        sheet.stroke(_at(side, curve((-27, 12), (0, 12 + bend), (30, 12)), _EYE_X, _EYE_Y), 7)


def _mouth(sheet: Sheet, width: float, smile: float, opening: float) -> None:
    """A `smile` below 0 turns its corners down."""
    if not opening:
        sheet.stroke(_at(1, curve((-width * 0.8, 0), (0, 13 * smile), (width * 0.8, 0)), y=_MOUTH_Y), 4)
        return
    width, depth, lip = width * (0.7 + 0.3 * opening), 8 + (6 + width * 0.6) * opening, min(smile * 18 * opening, 3)
    corners = curve((-width, -3), (0, lip - 3), (width, -3), (width * 0.8, depth), (0, depth))
    outline = _at(1, corners + curve((0, depth), (-width * 0.8, depth), (-width, -3)), y=_MOUTH_Y)
    sheet.shape(outline, _WHITE)
    inside = Sheet(_SIDE, _SIDE, "#A8384A")
    inside.oval(_MIDDLE, _MOUTH_Y + depth, width * 0.8, depth * 0.6, "#F58A93")
    _fill_with(sheet, inside.image)
    sheet.stroke(outline, 3)


def _fill_with(sheet: Sheet, colours: Image.Image) -> None:
    """Colours what is white on the sheet, and nothing outside it."""
    sheet.image.paste(ImageChops.multiply(sheet.image, colours))
