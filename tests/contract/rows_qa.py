"""Scenes and the checks. tests/qa reaches each issue code."""

from tests.contract.table import Row
from tests.support.media import write_tone, write_video

SCENES = [{"id": "intro", "start_frame": 0, "end_frame": 60}]


def with_a_caption(**arguments):
    async def prepared(w):
        await w.add()
        return arguments

    return prepared


def a_file_holding(name, content):
    def prepared(w):
        (w.folder / name).write_bytes(content)
        return {"path": w.folder / name}

    return prepared


ROWS = [
    Row("validate", with_a_caption(duration=10, subtitle_layers="[9]"), expect={"passed": False, "item_count": 1}),
    Row(
        "get_info/scenes", with_a_caption(scene_ranges=SCENES), expect=lambda r: r["scenes"][0]["covered_frames"] == 30
    ),
    Row("visual_qa", {"end_frame": 45, "black_as_error": True}, expect={"passed": False, "sample_count": 3}),
    Row("qa_gate", {"scene_check": {"scene_ranges": SCENES}}, expect={"decision": "repair", "repair_attempts": 0}),
    Row("qa_gate", lambda w: {"audio_check": {"path": w.folder / "none.wav"}}, code="QA_CHECK_FAILED"),
    Row("get_info/audio_qa", lambda w: {"path": write_tone(w.folder / "𠮷.wav")}, expect={"passed": True}),
    Row("get_info/audio_qa", a_file_holding("a.wav", b"RIFF"), code="AUDIO_FILE_INVALID"),
    Row("get_info/audio_qa", a_file_holding("a.json", b"{}"), code="AUDIO_FORMAT_UNSUPPORTED"),
    Row("get_info/export_qa", lambda w: {"path": write_video(w.folder / "a.mp4", 0.2)}, expect={"frameCount": 6}),
    Row("get_info/export_qa", a_file_holding("a.mp4", bytes(64)), code="EXPORT_VERIFY_FAILED"),
]
