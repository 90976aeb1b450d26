"""What validate finds by drawing frames. Faults are planted with the calls that a model would make."""

from unittest.mock import Mock

import pytest

from tests.support.media import write_picture
from tests.support.projects import item
from tests.support.timelines import caption, open_timeline, voice
from ymm4d.errors import explain
from ymm4d.qa.validation.seen import rule
from ymm4d.qa.validation.seen.viewer import Viewer
from ymm4d.render import media_files
from ymm4d.timeline.views.animation import constant

WORDS = "ゆっくりしていってね"


@pytest.fixture
async def screen(call, tmp_path):
    await call("control/new", path=tmp_path / "a.ymmp", width=1280, height=720)


async def add(call, kind, layer, **settings):
    return (await call(f"add_item/{kind}", **{"frame": 0, "length": 90, "layer": layer, **settings}))["item_id"]


async def add_text(call, layer, values=None, **settings):
    item_id = await add(call, "text", layer, **{"text": WORDS, "font_size": 48, **settings})
    await call("edit_item/property", item_id=item_id, values={"Style": "Normal", **(values or {})})
    return item_id


async def found(call):
    return (await call("validate", include_gaps=False))["issues"]


async def assert_fix_mends(call, issue):
    fix = dict(issue["suggested_fix"])
    await call(f"{fix.pop('action')}/{fix.pop('sub_action')}", **fix)
    assert await found(call) == []


@pytest.mark.parametrize(
    ("ink", "paper", "is_faint"),
    [
        ("#FFFFFF", "#F0F0F0", True),
        ("#FFFF00", "#FFFFFF", True),
        ("#FFFFFF", "#A0D8F0", True),
        ("#202060", "#000000", True),
        ("#FFFFFF", "#777777", False),
        ("#FF0000", "#000000", False),
        ("#FF0000", "#FFFFFF", False),
    ],
)
async def test_text_is_faint_only_near_the_colour_behind_it(call, screen, ink, paper, is_faint):
    await add(call, "shape", 0, shape="background", color=paper)
    text = await add_text(call, 1, font_color=ink)
    issues = await found(call)
    assert [(each["code"], each["item_ids"]) for each in issues] == [("TEXT_FAINT", [text])] * is_faint
    for issue in issues:
        await assert_fix_mends(call, issue)


@pytest.mark.parametrize(
    ("settings", "codes"),
    [
        ({"box_color": "#000000"}, []),
        ({"outline_color": "#000000", "outline_width": 14}, []),
        ({"box_color": "#F0F0F0"}, ["TEXT_FAINT"]),
    ],
)
async def test_text_is_read_against_its_own_box_or_outline(call, screen, settings, codes):
    text = {"id": "t", "type": "text", "text": f"{WORDS}\nね", "length": 60, "font_color": "#FFFFFF", **settings}
    await call("apply_edit", plan={"scenes": [{"id": "s", "items": [text]}]})
    issues = await found(call)
    assert [each["code"] for each in issues] == codes
    for issue in issues:
        await assert_fix_mends(call, issue)


async def test_text_is_faint_where_a_picture_comes_behind_a_part_of_it(call, screen, tmp_path):
    path = write_picture(tmp_path / "a.png", size=(200, 200), color=(255, 255, 255))
    await add(call, "image", 0, path=path, frame=50, length=40, x=150)
    await add_text(call, 1, font_color="#FFFFFF")
    [issue] = await found(call)
    assert (issue["code"], issue["frame_range"]) == ("TEXT_FAINT", [50, 90])


async def test_a_missing_backdrop_is_not_taken_for_black(call, screen, tmp_path):
    path = write_picture(tmp_path / "a.png")
    await add(call, "image", 0, path=path)
    await add_text(call, 1, font_color="#000000")
    path.unlink()
    assert [each["code"] for each in await found(call)] == ["MEDIA_MISSING"]


async def test_all_lines_under_one_picture_are_one_issue_with_one_fix(call, screen):
    lines = [{"character": "ゆっくり霊夢", "text": WORDS[: 5 + index]} for index in range(6)]
    await call("add_script", lines=lines)
    cover = await add(call, "shape", 50, width=200, height=300, y=300, length=900)
    [issue] = await found(call)
    assert (issue["code"], issue["item_ids"][1], len(issue["suggested_fix"]["item_ids"])) == ("TEXT_COVERED", cover, 6)
    await assert_fix_mends(call, issue)


async def test_text_gets_past_a_cover_that_is_always_on_top(call, screen):
    await add_text(call, 1)
    cover = await add(call, "shape", 2, width=100, height=100, color="#803030")
    await call("edit_item/property", item_id=cover, prop="IsAlwaysOnTop", value=True)
    [issue] = await found(call)
    await assert_fix_mends(call, issue)


async def test_text_under_other_text_is_moved_clear(call, screen):
    await add_text(call, 1, y=200)
    await add_text(call, 2, {"Style": "Border"}, text="別の字幕が同じ場所に", y=200)
    [issue] = await found(call)
    assert (issue["code"], issue["suggested_fix"]["prop"]) == ("TEXT_COVERED", "Y")
    await assert_fix_mends(call, issue)


@pytest.mark.parametrize(
    "cover",
    [{"y": 200}, {"opacity": 40}, {"frame": 80}, {"width": 1280, "height": 720}],
    ids=["beside it", "a veil", "for a moment", "a cutaway"],
)
async def test_not_everything_in_front_of_a_title_is_a_fault(call, screen, cover):
    await add_text(call, 1)
    await add(call, "shape", 2, **{"width": 200, "height": 100, **cover})
    assert await found(call) == []


async def test_one_fix_mends_several_texts_in_each_editor(call, project_in_each_editor):
    for frame in (0, 90):
        await add_text(call, 1, frame=frame, font_size=20)
    await add(call, "shape", 2, width=60, height=60, length=180, color="#803030")
    [issue] = await found(call)
    assert len(issue["suggested_fix"]["item_ids"]) == 2
    await assert_fix_mends(call, issue)


def group(**numbers):
    settings = {key: constant(value) for key, value in {"X": 0, "Y": 0, "Zoom": 100, **numbers}.items()}
    return item("GroupItem", 0, 90, 0, GroupRange=5, **settings)


@pytest.mark.parametrize("numbers", [{"X": 150}, {"Zoom": 300, "Y": -100}])
async def test_text_that_a_group_takes_over_the_edge_is_brought_back(call, tmp_path, numbers):
    await open_timeline(call, tmp_path, [group(**numbers), caption(0, 90, 1, WORDS, FontSize=16)])
    [issue] = await found(call)
    assert issue["code"] == "TEXT_OFF_SCREEN"
    await assert_fix_mends(call, issue)


@pytest.mark.parametrize("settings", [{"rotation": 20}, {"effects": ["Outline"]}])
async def test_a_turned_or_decorated_picture_is_brought_on_screen(call, screen, tmp_path, settings):
    await add(call, "image", 0, path=write_picture(tmp_path / "a.png"), x=720, **settings)
    [issue] = await found(call)
    assert issue["code"] == "PICTURE_OFF_SCREEN"
    await assert_fix_mends(call, issue)


async def test_it_says_so_if_there_was_too_much_to_look_at(call, tmp_path, monkeypatch):
    monkeypatch.setattr(rule, "MAX_LOOKS", 1)
    await open_timeline(call, tmp_path, [caption(0, 60), caption(60, 60, X=5)])
    assert [(each["code"], each["frame_range"]) for each in await found(call)] == [("PICTURE_CHECK_PARTIAL", [90, 120])]


async def test_several_items_get_a_value_together_or_not_at_all(call, tmp_path):
    ids = await open_timeline(call, tmp_path, [caption(0, 60), caption(60, 60), voice(0, 60, IsLocked=True)])
    await call.fails("ITEM_LOCKED", "edit_item/property", item_ids=ids, prop="X", value=5)
    await call.fails("INVALID_ARGUMENT", "edit_item/property", item_ids=ids, item_id=ids[0], prop="X", value=5)
    reply = await call("edit_item/property", item_ids=ids[:2], prop="X", value=5)
    assert [each["item_id"] for each in reply["changes"]] == ids[:2]


async def test_only_the_frames_that_an_edit_changed_are_drawn_again(call, screen, monkeypatch):
    await add(call, "shape", 0, shape="background", color="#FFFFFF", length=180)
    texts = [await add_text(call, 1, frame=frame, y=frame) for frame in (0, 90)]
    before = await found(call)
    drawn, sight = [], Viewer.sight
    monkeypatch.setattr(Viewer, "sight", lambda viewer, frame: drawn.append(frame) or sight(viewer, frame))
    assert (await found(call), drawn) == (before, [])
    await call("edit_item/property", item_id=texts[1], prop="FontColor", value="#010203")
    assert ([each["item_ids"] for each in await found(call)], drawn) == ([texts[:1]], [135])


async def test_a_picture_that_is_overwritten_is_looked_at_again(call, screen, tmp_path):
    path = write_picture(tmp_path / "a.png", size=(1280, 720), color=(0, 0, 0))
    await add(call, "image", 0, path=path)
    await add_text(call, 1)
    assert await found(call) == []
    write_picture(path, size=(1280, 720), color=(255, 255, 255))
    assert [each["code"] for each in await found(call)] == ["TEXT_FAINT"]


async def test_what_was_drawn_while_a_file_was_held_is_not_remembered(call, screen, tmp_path, monkeypatch):
    await add(call, "image", 0, path=write_picture(tmp_path / "a.png", size=(1280, 720), color=(255, 255, 255)))
    await add_text(call, 1)
    with monkeypatch.context() as held:
        held.setattr(media_files, "probe", Mock(side_effect=explain(PermissionError(13, "held", "a.png"))))
        assert await found(call) == []
    assert [each["code"] for each in await found(call)] == ["TEXT_FAINT"]
