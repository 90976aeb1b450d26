"""The files that a timeline reads: never replaced, and never silently left out."""

import pytest

from tests.support import judges
from tests.support.editors import add, commit
from tests.support.exports import ended, export_fails
from tests.support.media import write_picture, write_tone
from ymm4d.timeline.changes import Change


@pytest.fixture
def drive(tmp_path):
    """Renaming it leaves the sizes and times of its files as they are, as unplugging does."""
    (tmp_path / "外付け").mkdir()
    return tmp_path / "外付け"


async def test_a_good_video_is_not_replaced_by_one_that_lacks_its_media(call, project_in_each_editor, drive, tmp_path):
    editor, video = await call.service.app.editor(), tmp_path / "a.mp4"
    await add(editor, "TextItem", "あ", Length=4)
    music = await add(editor, "AudioItem", write_tone(drive / "曲.wav"), Layer=1, Frame=2, Length=2)
    video.write_bytes(b"good")
    drive.rename(tmp_path / "unplugged")

    job = await export_fails(call, "MEDIA_MISSING", path=video, overwrite=True)
    assert (job["item_ids"], video.read_bytes()) == ([music.id], b"good") and "曲.wav" in job["error"]
    await call.result("control/export", path=tmp_path / "before it.mp4", end_frame=2)
    await commit(editor, Change(music, music.changed({"IsHidden": True})))
    await call.result("control/export", path=tmp_path / "without it.mp4")


async def test_what_was_drawn_while_a_drive_was_away_is_not_kept(call, editor, rendered, drive, tmp_path):
    await add(editor, "ImageItem", write_picture(drive / "赤.png", color=(200, 0, 0)), Frame=115, Length=10)
    away = tmp_path / "unplugged"

    def unplug_for_a_segment(number):
        if len(rendered) == 1:
            drive.rename(away)
        elif number == 120 and away.exists():
            away.rename(drive)

    rendered.on_frame = unplug_for_a_segment
    job = await export_fails(call, "MEDIA_MISSING", path=tmp_path / "a.mp4", start_frame=110)
    away.rename(drive)
    await call("control/resume_job", job_id=job["job_id"])
    assert (await ended(call, job))["status"] == "completed"
    assert judges.pictures(tmp_path / "a.mp4", (2, 2))[5:, 0, 0, 0].min() > 180


async def test_publish_replaces_no_picture_of_the_timeline(call, editor, tmp_path):
    title = write_picture(tmp_path / "a.thumbnail.jpg", size=(64, 64))
    await add(editor, "ImageItem", title, Length=3)
    original = title.read_bytes()
    await call.fails("INVALID_ARGUMENT", "control/publish", path=tmp_path / "a.mp4", overwrite=True)
    assert title.read_bytes() == original
