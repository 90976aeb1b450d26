"""Projects and a job history of the sizes that months of use leave behind."""

import base64
import io
import random
import time
import wave
from collections.abc import Iterator
from pathlib import Path

import brotli
import orjson
from sqlalchemy import URL, create_engine, insert

from tests.support.media import write_picture, write_tone, write_video
from tests.support.timelines import SPEAKER, VIDEO
from ymm4d.editors.file.generation import Generation
from ymm4d.editors.file.new_items import empty_project, new_item
from ymm4d.editors.port import ItemSpec
from ymm4d.home import Home
from ymm4d.jobs.job import Job, Status
from ymm4d.storage import schema
from ymm4d.storage.migrate import migrate
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Pin

# The items start here, which leaves room for those that a benchmark adds.
FIRST_FRAME, FIRST_LAYER = 3000, 20

_MIX = ("VoiceItem",) * 4 + ("TextItem", "TextItem", "TachieFaceItem", "ImageItem", "AudioItem", "VideoItem")
_SLOT_FRAMES = 30


def _item(kind: str, number: int, frame: int, layer: int, source: Path | None = None) -> Json:
    spec = ItemSpec(kind, f"これは{number}番目の台詞です", source and str(source))
    spoken = {"Hatsuon": "これわせりふです", "VoiceLength": "00:00:00.7000000"} if kind == "VoiceItem" else {}
    place = {"Frame": FIRST_FRAME + frame, "Layer": FIRST_LAYER + layer, "Length": _SLOT_FRAMES}
    return new_item(spec, SPEAKER, Generation(4, {})).data | spoken | place


def mixed_items(folder: Path, count: int) -> Iterator[Json]:
    """Each kind one after another on its own layer, as in a video with a line or two a second."""
    sources = {
        "ImageItem": write_picture(folder / "背景.png"),
        "AudioItem": write_tone(folder / "効果音.wav"),
        "VideoItem": write_video(folder / "録画.mp4"),
    }
    for number in range(count):
        scene, place = divmod(number, len(_MIX))
        kind = _MIX[place]
        frame = (scene * 4 + place % 4) * _SLOT_FRAMES
        yield _item(kind, number, frame, _MIX.index(kind), sources.get(kind))


def cached_voices(count: int, audio_bytes: int) -> Iterator[Json]:
    noise = random.Random(0)
    for number in range(count):
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            file.setparams((1, 2, 48000, 0, "NONE", ""))
            file.writeframes(noise.randbytes(audio_bytes))
        audio = base64.b64encode(brotli.compress(sound.getvalue(), quality=0)).decode()
        yield _item("VoiceItem", number, number * _SLOT_FRAMES, 0) | {"VoiceCache": audio}


def write_project(path: Path, items: Iterator[Json]) -> Path:
    project = empty_project(str(path), VIDEO)
    timeline = project["Timelines"][0]
    timeline["Items"] = list(items)
    timeline["Length"] = max(each["Frame"] + each["Length"] for each in timeline["Items"])
    path.write_bytes(orjson.dumps(project))
    return path


def write_old_jobs(home: Home, count: int) -> None:
    """Saved edits of fifty projects, from a year ago to two months ago. One in twenty failed."""
    migrate(home.database, home.backups)
    item = _item("TextItem", 0, 0, 0)
    changes, outcome = schema.pack([[None, [item, "handle", "id"]]]), {"result": {}, "mismatches": []}
    request = schema.pack({"action": "add_item/text", "arguments": {"text": item["Text"]}})
    result = schema.pack({"verified": True, "changes": [{"op": "add", "text": item["Text"] * 10}]})
    rows: dict[str, list[Json]] = {"jobs": [], "requests": [], "steps": [], "edits": []}
    for number in range(count):
        pin, at = Pin("file", f"/videos/{number % 50}.ymmp", "main"), time.time() - 86400 * (365 - 300 * number / count)
        status = Status.COMPLETED if number % 20 else Status.FAILED
        job = Job("add_item/text", {}, lane="file", scope=pin.key, subject=vars(pin), status=status)
        rows["jobs"].append({**vars(job), "request": request, "result": result, "created_at": at, "updated_at": at})
        rows["requests"].append({"job_id": job.id, "id": job.id[::-1]})
        rows["steps"].append({"job_id": job.id, "name": "commit edit", "finished_at": at})
        landed = {"epoch": str(number // 100), "counter": number, "landed": True, "at_risk": False, "undone": []}
        edit = {"commit_id": job.id[::-1], "job_id": job.id, "name": "edit", "scope": pin.key, **landed}
        rows["edits"].append({**edit, "outcome": outcome, "changes": changes})
    engine = create_engine(URL.create("sqlite", database=str(home.database)))
    with engine.begin() as connection:
        for table, values in rows.items():
            connection.execute(insert(schema.metadata.tables[table]), values)
    engine.dispose()
