"""What a theme, the stage and transitions add to a plan."""

import pytest

from tests.support.media import write_picture
from tests.support.plans import CLOSING_PAUSE, dialogue, item, line, patch, placed, plan, shown, span, timeline, value
from tests.support.tachie import write_parts


async def of_kind(call, kind):
    return [each for each in (await call.service.app.snapshot()).in_order if each.type == kind]


async def test_a_theme_follows_revisions_without_its_file(call, project_in_each_editor, theme, picture):
    second = {"id": "s2", "chapter": "次", "items": [*dialogue(1, 2), item("f", "image", picture)]}
    written = plan(dialogue(1), second, theme=str(theme), cards={"title": "題", "end": "終"})
    await call("apply_edit", plan=written, idempotency_key="k")
    theme.unlink()
    before = await timeline(call)
    reply = await patch(call, set={"l1": {"text": "ながいながいせりふになりました"}})
    items = await placed(call)
    assert (items["l1"].frame, items["l2"].frame, reply["total_frames"]) == (
        30,
        items["l1"].end + CLOSING_PAUSE + 30,
        items["l2"].end + CLOSING_PAUSE + 30,
    )
    assert span(items["f"]) == (items["l2"].frame, items["l2"].end + CLOSING_PAUSE)
    assert reply["scenes"][1]["start_frame"] == items["l1"].end + CLOSING_PAUSE
    backdrop, *others = await of_kind(call, "ShapeItem")
    box = next(each for each in others if span(each) == span(items["f"]))
    assert backdrop.layer < items["f"].layer < box.layer < items["l2"].layer and backdrop.end == reply["total_frames"]
    assert (await call("get_info/plan", idempotency_key="k"))["plan"]["scenes"][0]["items"][0].keys() == {
        "id",
        "type",
        "text",
        "character",
    }
    await call("control/revert", job_id=reply["job_id"])
    assert await timeline(call) == before
    await patch(call, set_plan={"theme": None, "cards": None})
    assert len(await timeline(call)) == 3


async def test_a_themes_item_that_a_person_deleted_stays_away(call, project, theme):
    await call("apply_edit", plan=plan(dialogue(2), theme=str(theme)), idempotency_key="k")
    await call("edit_item/delete", item_id=(await of_kind(call, "ShapeItem"))[1].id)
    await patch(call, remove=["l1"])
    assert len(await of_kind(call, "ShapeItem")) == 1


async def test_speakers_stand_where_the_scenes_say(call, project, tmp_path):
    write_parts(tmp_path / "art")
    for name in "甲乙":
        await call("set_character", name=name, tachie={"path": tmp_path / "art"})
    scenes = [
        [line("l1", character="甲")],
        {"id": "alone", "stage": {"甲": "off"}, "items": [line("l2", character="乙")]},
        [line("l3")],
    ]
    reply = await call("apply_edit", plan=plan(*scenes, stage={"甲": "left"}), idempotency_key="k")
    items, figures = await placed(call), await of_kind(call, "TachieItem")
    assert sorted((each.character, *span(each), each.data["X"]["Values"][0]["Value"] < 0) for each in figures) == [
        ("乙", 0, reply["total_frames"], False),
        ("甲", *span(items["l1"]), True),
        ("甲", *span(items["l3"]), True),
    ]


@pytest.mark.parametrize(("transition", "darkest"), [("fade", 250), ("slide_left", 250), ("black", 0)])
async def test_a_transition_is_black_only_if_asked(call, project, tmp_path, transition, darkest):
    colours = [(255, 0, 0), (0, 255, 0), (0, 0, 255)] * 2
    scenes = [
        [item(f"p{n}", "image", write_picture(tmp_path / f"{n}.png", color=each), length=30)]
        for n, each in enumerate(colours)
    ]
    reply = await call("apply_edit", plan=plan(*scenes, transition=transition), idempotency_key="k")
    assert reply["total_frames"] == 180 and max(each.layer for each in (await placed(call)).values()) <= 1
    for cut, before, after in ((30, 0, 1), (60, 1, 2)):
        middle = await shown(call, cut + 6 * (transition != "black"))
        assert middle.sum(axis=2).mean() == pytest.approx(darkest, abs=8)
        assert transition == "black" or middle[..., [before, after]].mean(axis=(0, 1)) == pytest.approx(
            [128, 128], abs=20
        )


async def test_a_scene_that_loses_its_lines_does_not_collapse(call, project):
    await call("apply_edit", plan=plan(dialogue(1), [line("e"), item("t", "text", text="字")]), idempotency_key="k")
    await patch(call, remove=["e"])
    assert (await placed(call))["t"].length == 90


async def test_an_adopted_project_takes_styles_and_keeps_its_composition(call, project, theme, picture):
    await call("apply_edit", plan=plan([*dialogue(3), item("f", "image", picture)]))
    await call("control/save")
    (copy := project.with_name("copy.ymmp")).write_bytes(project.read_bytes().replace(b"ymm4d:", b"memo:"))
    await call("control/open", path=copy)
    await call("adopt_plan", idempotency_key="k")
    styles = {"dialogue": {"font_color": "#FFFF00"}}
    reply = await patch(
        call, set_styles=styles, set_plan={"theme": str(theme)}, set_scenes={"main": {"transition": "black"}}
    )
    assert (reply["updated"], reply["added"], reply["moved"]) == (3, 1, 0)
    [veil] = await of_kind(call, "ShapeItem")
    await call("edit_item/property", item_id=veil.id, prop="Length", value=5)
    await patch(call, set={"line3": {"text": "かえました"}})
    assert [each.length for each in await of_kind(call, "ShapeItem")] == [5]


async def test_a_themes_figures_follow_one_another_without_a_blink(call, project, theme, picture):
    rows = [line("a"), line("b", pause_after=20), *(item(f"on-{name}", "image", picture, during=name) for name in "ab")]
    reply = await call("apply_edit", plan=plan(rows, gap=8, theme=str(theme)), idempotency_key="k")
    items = await placed(call)
    assert (items["on-a"].end, items["on-b"].end) == (items["on-b"].frame, reply["total_frames"])


async def test_a_themes_outline_darkens_behind_a_word_that_would_blur_into_it(call, project):
    colours = {"plain": None, "light": "#FFE14D", "red": "#FF4040"}
    rows = [line(name, "あかいひかり", emphasis=[{"text": "あか", "color": each}]) for name, each in colours.items()]
    await call("apply_edit", plan=plan(rows, theme="kaisetsu"), idempotency_key="k")
    items = await placed(call)
    plain, light, red = (max(bytes.fromhex(items[name].data["StyleColor"][-6:])) for name in colours)
    assert plain == light > 3 * red


async def test_a_name_tag_is_under_whoever_speaks(call, project, tmp_path):
    write_parts(tmp_path / "art")
    for name in "甲乙":
        await call("set_character", name=name, tachie={"path": tmp_path / "art"})
    moved = {"id": "moved", "stage": {"甲": "center"}, "items": [line("l3", character="甲")]}
    scenes = [line("l1", character="甲"), line("l2", character="乙")], moved
    await call("apply_edit", plan=plan(*scenes, theme="chaban", stage={"甲": "left", "乙": "right"}))
    tags = await of_kind(call, "TextItem")
    assert [(tag.text, round(value(tag, "X") / 100)) for tag in tags] == [("甲", -1), ("乙", 1), ("甲", 0)]


async def test_key_words_still_stand_out_when_the_subtitles_turn_yellow(call, project):
    await call("apply_edit", plan=plan([line("a", emphasis=["こん"])], theme="kaisetsu"), idempotency_key="k")
    for colour, accent in (("#FFFF00", "#FFFFFFFF"), ("#FFFFFF", "#FFFFE14D")):
        await patch(call, set_styles={"dialogue": {"font_color": colour}})
        assert (await placed(call))["a"].data["Decorations"][0]["Foreground"] == accent
