"""Projects written by hand, with the oddities that a rewrite would lose."""

import base64
import io
import json
import wave

import brotli
import numpy as np

from tests.support.media import tone

ITEM = "YukkuriMovieMaker.Project.Items.%s, YukkuriMovieMaker"
VIDEO_INFO = {"FPS": 30, "Hz": 48000, "Width": 320, "Height": 180}


def animation(value, generation=3):
    if generation == 1:
        return {"From": value, "To": 0.0, "AnimationType": "なし", "Span": 0.0}
    curve = {"Bezier": {"Points": [], "IsQuadratic": False}} if generation == 4 else {}
    return {"Values": [{"Value": value}], "Span": 0.0, "AnimationType": "なし", **curve}


def caption(text, frame, generation=3, **fields):
    place = {"Frame": frame, "Layer": 0, "Length": 10}
    return {"$type": ITEM % "TextItem", "Text": text, "X": animation(0.25, generation), **place, **fields}


def voice_cache(hertz=440, seconds=0.5):
    """As YMM4 stores it: a WAV in a Brotli stream that has no end."""
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        samples = tone(seconds, hertz=hertz, level=0.5, sample_rate=8000, channels=1)
        file.writeframes((samples * 32767).astype(np.int16).tobytes())
    packer = brotli.Compressor(quality=1)
    return base64.b64encode(packer.process(sound.getvalue()) + packer.flush()).decode("ascii")


def voice(frame, cache, **fields):
    speech = {"CharacterName": "霊夢", "Serif": "やあ", "Hatsuon": "やあ", "VoiceLength": "00:00:00.5000000"}
    return {
        "$type": ITEM % "VoiceItem",
        **speech,
        "VoiceCache": cache,
        "Frame": frame,
        "Layer": 1,
        "Length": 24,
    } | fields


def timeline(items, **fields):
    end = max((item["Frame"] + item["Length"] for item in items), default=1)
    top = max((item["Layer"] for item in items), default=0)
    return {"VideoInfo": VIDEO_INFO, "Items": items, "Length": end, "MaxLayer": top, **fields}


def project(items, generation=3, characters=(), **timeline_fields):
    if generation < 3:
        return {"Timeline": timeline(items, **timeline_fields), "Characters": list(characters)}
    timelines = [timeline(items, ID="main", Name="メイン", **timeline_fields)]
    return {"SelectedTimelineIndex": 0, "Timelines": timelines, "Characters": list(characters)}


def as_bytes(data, *, indent=None, newline="\n", encoding="utf-8", mark="\ufeff", escaped=False):
    text = json.dumps(data, ensure_ascii=escaped, indent=indent, separators=None if indent else (",", ":"))
    return (mark + text.replace("\n", newline)).encode(encoding)


async def open_bytes(editor, path, content):
    path.write_bytes(content)
    await editor.open_project(path)
    return await editor.snapshot()


async def saved(editor, path):
    await editor.save_project((await editor.status()).epoch, path)
    return path.read_bytes()


GOOD = as_bytes(project([caption("霊夢", 0), voice(0, voice_cache())]), indent=2)
BAD_FILES = {
    "empty": (b"", "PROJECT_INVALID", "empty"),
    "YMM3": (b'\xef\xbb\xbf<?xml version="1.0"?><Project/>', "PROJECT_UNSUPPORTED", "YMM3"),
    "YMM3 in Shift_JIS": ("<Project>霊夢</Project>".encode("cp932"), "PROJECT_UNSUPPORTED", "YMM3"),
    "Shift_JIS": (GOOD[3:].decode().encode("cp932"), "PROJECT_INVALID", "not UTF-8"),
    "zeros": (bytes(500), "PROJECT_INVALID", "begins with"),
    "cut in the audio": (GOOD[:-400], "PROJECT_INVALID", "cut short"),
    "cut in a character": (GOOD[: GOOD.index("霊".encode()) + 1], "PROJECT_INVALID", "cut short"),
    "no comma": (GOOD.replace(b'"Frame": 0,', b'"Frame": 0', 1), "PROJECT_INVALID", "line 25"),
    "twice": (GOOD + GOOD[3:], "PROJECT_INVALID", "after the end"),
    "other JSON": (b'{"name": "x"}', "PROJECT_INVALID", "no timeline"),
    "frame as text": (GOOD.replace(b'"Frame": 0', b'"Frame": "0"'), "PROJECT_INVALID", "Frame of item 1"),
    "no fps": (GOOD.replace(b'"FPS": 30', b'"FPS": 0'), "PROJECT_INVALID", "VideoInfo.FPS"),
    "layers as a list": (as_bytes(project([], LayerSettings=[])), "PROJECT_INVALID", "LayerSettings"),
    "NaN": (GOOD.replace(b"0.25", b"NaN"), "PROJECT_INVALID", "NaN"),
    "infinite": (GOOD.replace(b"0.25", b"1E999"), "PROJECT_INVALID", "1E999"),
    "half a character": (GOOD.replace("やあ".encode(), rb"\ud842"), "PROJECT_INVALID", "item 2"),
    "deep": (b'{"a":' + b"[" * 100_000, "PROJECT_INVALID", "nested"),
}
