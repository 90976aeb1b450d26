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
