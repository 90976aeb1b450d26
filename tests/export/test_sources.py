"""The files that a timeline reads: never replaced, and never silently left out."""

import json
import uuid

import pytest
from PIL import Image

from tests.support import judges
from tests.support.editors import add, commit
from tests.support.exports import ended, export_fails
from tests.support.media import write_picture, write_tone, write_video
from tests.support.projects import item, text_item
from tests.support.tachie import write_parts, write_psd
from ymm4d.editors.file.new_items import empty_project
from ymm4d.timeline.changes import Change
from ymm4d.timeline.snapshot import VideoInfo


@pytest.fixture
def drive(tmp_path):
    """Renaming it leaves the sizes and times of its files as they are, as unplugging does."""
    (tmp_path / "外付け").mkdir()
    return tmp_path / "外付け"


async def test_a_good_video_is_not_replaced_by_one_that_lacks_its_media(call, project_in_each_editor, drive, tmp_path):
    editor, video = await call.service.app.workspace(), tmp_path / "a.mp4"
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


async def test_a_drive_that_is_back_within_the_segment_leaves_no_hole(call, editor, rendered, drive, tmp_path):
    await add(editor, "ImageItem", write_picture(drive / "赤.png", color=(200, 0, 0)), Frame=2, Length=4)
    away = tmp_path / "unplugged"

    def unplug_for_a_moment(_):
        if len(rendered) == 1:
            drive.rename(away)
        elif len(rendered) == 5:
            away.rename(drive)

    rendered.on_frame = unplug_for_a_moment
    await call.result("control/export", path=tmp_path / "a.mp4")
    assert judges.pictures(tmp_path / "a.mp4", (2, 2))[2:, 0, 0, 0].min() > 180


async def test_missing_parts_of_figures_and_files_of_effects_are_named(call, editor, drive, tmp_path):
    parts, psd, tile = write_parts(drive / "あかね"), write_psd(drive / "葵.psd"), write_picture(drive / "柄.png")
    for layer, (name, art) in enumerate({"あかね": parts, "葵": psd}.items()):
        await call("set_character", name=name, tachie={"path": art})
        await call("add_item/tachie", character=name, layer=layer, length=2)
    brush = {"Parameter": {"$type": "YukkuriMovieMaker.Brush.BitmapBrushParameter, Y", "FilePath": str(tile)}}
    effect = {"$type": "YukkuriMovieMaker.Project.Effects.OutlineEffect, Y", "IsEnabled": True, "StrokeBrush": brush}
    await add(editor, "TextItem", "あ", Layer=2, Length=2, VideoEffects=[effect])
    await call.result("control/export", path=tmp_path / "a.mp4")
    drive.rename(tmp_path / "unplugged")

    job = await export_fails(call, "MEDIA_MISSING", path=tmp_path / "b.mp4")
    gone = [*(parts / slot / "00.png" for slot in "目口体"), psd, tile]
    assert {each["path"] for each in job["files"]} == set(map(str, gone))


async def test_publish_replaces_no_picture_of_the_timeline(call, editor, tmp_path):
    title = write_picture(tmp_path / "a.thumbnail.jpg", size=(64, 64))
    await add(editor, "ImageItem", title, Length=3)
    original = title.read_bytes()
    await call.fails("INVALID_ARGUMENT", "control/publish", path=tmp_path / "a.mp4", overwrite=True)
    assert title.read_bytes() == original


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def zero_second_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def detailed_picture(path):
    Image.effect_mandelbrot((320, 180), (-2, -1, 1, 1), 100).convert("RGB").save(path)
    return path


async def test_every_file_that_cannot_be_decoded_is_named(call, project_in_each_editor, drive, tmp_path):
    editor, video = await call.service.app.workspace(), tmp_path / "a.mp4"
    damage = {
        detailed_picture(drive / "半分.png"): ("ImageItem", cut_in_half),
        detailed_picture(drive / "半分.jpg"): ("ImageItem", cut_in_half),
        detailed_picture(drive / "途中.png"): ("ImageItem", zero_second_half),
        write_tone(drive / "曲.flac"): ("AudioItem", lambda path: path.write_bytes(bytes(5000))),
        write_picture(drive / "404.png"): ("ImageItem", lambda path: path.write_text("<html>Not found</html>")),
        write_picture(drive / "空.png"): ("ImageItem", lambda path: path.write_bytes(b"")),
        write_tone(drive / "曲.wav"): ("AudioItem", lambda path: path.write_bytes(bytes(5000))),
        write_video(drive / "録画.mp4"): ("VideoItem", cut_in_half),
    }
    good = {path: path.read_bytes() for path in damage}
    await add(editor, "ImageItem", write_picture(drive / "良い.png"), Length=4)
    expected = {}
    for layer, (path, (kind, spoil)) in enumerate(damage.items(), 1):
        expected[str(path)] = [(await add(editor, kind, path, Layer=layer, Frame=2, Length=2)).id]
        spoil(path)
    video.write_bytes(b"good")

    job = await export_fails(call, "MEDIA_INVALID", path=video, overwrite=True)
    assert {each["path"]: each["item_ids"] for each in job["files"]} == expected
    assert all(path in job["error"] for path in expected) and video.read_bytes() == b"good"
    await call.result("control/export", path=tmp_path / "before them.mp4", end_frame=2)
    for path, content in good.items():
        path.write_bytes(content)
    await call("control/resume_job", job_id=job["job_id"])
    assert (await ended(call, job))["status"] == "completed"


async def test_missing_and_invalid_files_are_named_together_before_rendering(call, editor, rendered, drive, tmp_path):
    pictures = [write_picture(drive / f"{number}.png") for number in range(25)]
    for frame, path in enumerate(pictures):
        await add(editor, "ImageItem", path, Frame=frame, Length=1)
        path.write_bytes(b"no picture")
    pictures[0].unlink()
    job = await export_fails(call, "MEDIA_MISSING", path=tmp_path / "a.mp4")
    assert ([each["path"] for each in job["files"]], len(rendered)) == (list(map(str, pictures)), 0)


async def test_a_file_of_the_wrong_kind_is_invalid(call, editor, drive, tmp_path):
    await add(editor, "VideoItem", write_tone(drive / "曲.wav"), Length=2)
    await add(editor, "AudioItem", write_picture(drive / "絵.png"), Layer=1, Length=2)
    await call("add_item/voice", character="霊夢", text="あ", frame=0, layer=2)
    [voice] = [item for item in (await editor.snapshot()).items if item.type == "VoiceItem"]
    await commit(editor, Change(voice, voice.changed({"Hatsuon": str(drive / "声.wav")})))
    (drive / "声.wav").write_text("no sound")
    job = await export_fails(call, "MEDIA_INVALID", path=tmp_path / "a.mp4")
    assert [each["reason"] for each in job["files"][:2]] == ["it has no picture", "it has no sound"]
    assert job["files"][2]["item_ids"] == [voice.id]


async def test_a_blemish_that_decoders_forgive_is_no_obstacle(call, editor, drive, tmp_path):
    picture = write_picture(drive / "赤.png", color=(200, 0, 0))
    picture.write_bytes(picture.read_bytes()[:-12])  # Its end mark.
    await add(editor, "ImageItem", picture, Length=2)
    await call.result("control/export", path=tmp_path / "a.mp4")
    assert judges.pictures(tmp_path / "a.mp4", (2, 2))[:, 0, 0, 0].min() > 180


async def test_a_format_that_only_ymm4_may_read_is_left_to_it(call, project_in_each_editor, editor_name, tmp_path):
    editor, drawing = await call.service.app.workspace(), tmp_path / "図.svg"
    drawing.write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    await add(editor, "ImageItem", drawing, Length=2)
    job = await ended(call, await call("control/export", path=tmp_path / "a.mp4"))
    assert job.get("error_code") == {"ymm4": None, "file": "MEDIA_INVALID"}[editor_name], job


async def test_a_file_that_a_nested_scene_lacks_is_named(call, editor_name, drive, tmp_path):
    gone, path = str(drive / "曲.wav"), tmp_path / "入れ子.ymmp"
    scenes = [str(uuid.UUID(int=number)) for number in range(1, 5)]
    contents = [
        [text_item(0, 2, 0), item("SceneItem", 2, 2, 0, SceneId=scenes[1])],
        [item("SceneItem", 0, 2, 0, SceneId=scenes[2])],
        [item("AudioItem", 0, 2, 0, FilePath=gone), item("SceneItem", 0, 2, 1, SceneId=scenes[1], IsHidden=True)],
        [item("AudioItem", 0, 2, 0, FilePath=str(drive / "使わない.wav"))],
    ]
    project = empty_project(str(path), VideoInfo(30, 64, 64))
    [blank] = project["Timelines"]
    project["Timelines"] = [blank | {"ID": name, "Items": items} for name, items in zip(scenes, contents, strict=True)]
    path.write_text(json.dumps(project), encoding="utf-8")
    await call("control/open", path=path, editor=editor_name)

    [missing] = (await call("get_info/missing_assets"))["missing"]
    [failed] = (await export_fails(call, "MEDIA_MISSING", path=tmp_path / "a.mp4"))["files"]

    assert (missing["path"], missing["item_ids"], missing["in_scenes"][0]["timeline_id"]) == (gone, [], scenes[2])
    assert (failed["path"], failed["in_scenes"]) == (gone, missing["in_scenes"])
    await call.result("control/export", path=tmp_path / "before it.mp4", end_frame=2)
