"""Analysis, without a key. tests/analysis has Gemini's part."""

import numpy as np

from tests.contract.table import Row
from tests.support.media import write_video


def analysed(**arguments):
    async def prepared(w):
        def picture(number):
            return np.full((36, 64, 3), 220 if number < 20 else 60, np.uint8)

        path = write_video(w.folder / "録画.mp4", 1.5, size=(64, 36), picture=picture, sound=True)
        return {"job_id": (await w.call("analysis", source="file", video_path=path))["job_id"], **arguments}

    return prepared


async def a_short_timeline(w):
    await w.add()
    return {"source": "preview"}


ROWS = [
    Row("analysis", lambda w: {"source": "file", "video_path": w.video}, expect={"fps_used": 30}, project=False),
    Row("analysis", a_short_timeline, expect=lambda r: r["clip"]["frameCount"] == 30 and r["hint"] and r["images"]),
    Row("analysis", lambda w: {"source": "file", "video_path": w.video, "engine": "gemini"}, code="GEMINI_KEY_MISSING"),
    Row("get_info/events", analysed(types='["scene_change"]'), expect=lambda r: r["events"][0]["frame"] == 20),
    Row("get_info/event_sheet", analysed(), expect=lambda r: r["count"] == len(r["images"]) == 1),
    Row("get_info/cut_list", analysed(keep="sound"), expect={"count": 1, "end_frame": 45}),
]
