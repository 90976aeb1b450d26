"""The demo's characters and plan, as Claude would write them for set_character and apply_edit."""

from pathlib import Path
from typing import Any, NamedTuple

from ymm4d.demo.figures import KOMUGI, SHIZUKU

Json = dict[str, Any]

# A character's place, and her colour.
_CAST = {KOMUGI: ("left", "#A8481A"), SHIZUKU: ("right", "#24427F")}


class _Scene(NamedTuple):
    chapter: str | None
    picture: str
    lines: list[tuple[str, str | None, str, list[str]]]  # Who speaks, with which face, what, and its key words.


_SCENES = {
    "opening": _Scene(
        "はじめに",
        "landscape",
        [
            (KOMUGI, "驚き", "この動画、どうやって作ったの？", []),
            (SHIZUKU, "笑顔", "クロードに頼んだんだよ。", ["クロード"]),
        ],
    ),
    "plan": _Scene(
        "台本から動画へ", "card-timeline", [(SHIZUKU, "得意", "台本を渡せば、声も字幕も自動で並ぶんだ。", ["自動"])]
    ),
    "crash": _Scene("止まっても安心", "card-crash", [(KOMUGI, "困り", "でも、途中で止まったら、やり直しでしょ？", [])]),
    "resume": _Scene(
        None,
        "card-resume",
        [(SHIZUKU, None, "続きから再開するよ。", ["続きから"]), (KOMUGI, "笑顔", "それなら、任せられるね！", [])],
    ),
}


def characters(media: Path) -> list[Json]:
    tachie = {"usual": {"他": "飾り.png"}}
    return [
        {"name": name, "color": colour, "tachie": {"path": str(media / name), "place": place, **tachie}}
        for name, (place, colour) in _CAST.items()
    ]


def plan(media: Path) -> Json:
    """No item has a time or a position: they follow from the voices' lengths and from the theme."""

    def file(kind: str, item_id: str, name: str, **settings: Any) -> Json:
        return {"id": item_id, "type": kind, "source": str(media / name), **settings}

    music = file("bgm", "music", "music.wav", during="all", loop=True, duck=0.5, volume=30, fade_out=1)
    scenes: list[Json] = []
    for name, scene in _SCENES.items():
        items = [file("image", f"{name}-picture", f"{scene.picture}.png")]
        for number, (character, face, text, words) in enumerate(scene.lines):
            line = {"id": f"{name}-{number}", "type": "dialogue", "character": character, "text": text}
            items.append(line | {"expression": face, "emphasis": words})
        items.append(file("se", f"{name}-chime", "chime.wav", during=f"{name}-0", volume=25) if scenes else music)
        scenes.append({"id": name, "chapter": scene.chapter, "items": items})
    cards = {"title": "ymm4d", "subtitle": "ゆっくり動画を、Claude と。", "end": "ゆっくりしていってね！"}
    return {"theme": "kaisetsu", "cards": cards, "scenes": scenes, "gap": 5}
