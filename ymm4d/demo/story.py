"""The demo's plan, as Claude would write one for apply_edit."""

from pathlib import Path
from typing import Any, NamedTuple

from ymm4d.demo.art import MOUTH_BELOW_CENTRE

Json = dict[str, Any]

REIMU, MARISA = "ゆっくり霊夢", "ゆっくり魔理沙"
# A character's picture, place across, and subtitle outline.
_CAST = {REIMU: ("reimu", -466, "#8E1620"), MARISA: ("marisa", 466, "#6B4A00")}
_CAST_Y, _CARD_Y = 78, -186


class _Scene(NamedTuple):
    card: str
    heading: str
    heading_y: int
    lines: list[tuple[str, str]]


_SCENES = {
    "opening": _Scene(
        "title",
        "ゆっくり動画を、Claude と。",
        -104,
        [(REIMU, "ゆっくり霊夢です。"), (MARISA, "ゆっくり魔理沙だぜ。"), (REIMU, "この動画、どうやって作ったの？")],
    ),
    "plan": _Scene("timeline", "台本がタイムラインに", -282, [(MARISA, "台本を渡せば、声も字幕も自動で並ぶんだぜ。")]),
    "crash": _Scene("crash", "書き出し中に止まっても", -272, [(REIMU, "でも、途中で止まったら、やり直しでしょ？")]),
    "resume": _Scene(
        "resume",
        "続きから再開",
        -272,
        [(MARISA, "続きから再開するから、安心だぜ。"), (REIMU, "それなら、長い動画も任せられるわね。")],
    ),
    "ending": _Scene(
        "title", "ご視聴ありがとうございました", -104, [(REIMU, "それでは、"), (MARISA, "ゆっくりしていってね！")]
    ),
}


def plan(media: Path) -> Json:
    """No item has a frame, a length or a layer: they follow from how long each voice turns out to be."""

    def file(kind: str, item_id: str, name: str, **settings: Any) -> Json:
        return {"id": item_id, "type": kind, "source": str(media / name), **settings}

    stage = [
        file("image", "landscape", "landscape.png", during="all"),
        file("image", "clouds", "clouds.png", during="all", y=-110),
        *(file("image", name, f"{name}.png", during="all", x=x, y=_CAST_Y) for name, x, _ in _CAST.values()),
        file("bgm", "music", "music.wav", during="all", loop=True, duck=0.5, volume=30, fade_out=1),
    ]
    scenes: list[Json] = []
    for name, scene in _SCENES.items():
        lettering = {"font_size": 36, "font_color": "#33272B", "y": scene.heading_y}
        items = [
            *([] if scenes else stage),
            file("image", f"{name}-card", f"card-{scene.card}.png", during="scene", x=4, y=_CARD_Y),
            {"id": f"{name}-heading", "type": "text", "text": scene.heading, "during": "scene", **lettering},
        ]
        for number, (character, text) in enumerate(scene.lines):
            line = f"{name}-{number}"
            _, x, outline = _CAST[character]
            subtitle = {"font_size": 48, "outline_color": outline, "y": 338}
            mouth = {"x": x, "y": _CAST_Y + MOUTH_BELOW_CENTRE, "loop": True, "end_offset": -12}
            items.append({"id": line, "type": "dialogue", "character": character, "text": text, **subtitle})
            items.append(file("video", f"{line}-mouth", "mouth.gif", during=line, **mouth))
        if scenes:
            items.append(file("se", f"{name}-chime", "chime.wav", during=f"{name}-0", volume=25))
        scenes.append({"id": name, "items": items})
    return {"scenes": scenes, "gap": 5}
