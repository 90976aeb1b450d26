"""The pauses of a themed plan, and what stays on screen through them."""

import pytest

from tests.support.plans import CLOSING_PAUSE, dialogue, item, line, patch, placed, plan, shown, span, timeline
from tests.support.tachie import SMILE, write_parts


@pytest.mark.parametrize("theme", ["kaisetsu", "chaban", "story"])
async def test_nobody_speaks_under_a_card(call, project, theme):
    second = {"id": "s2", "chapter": "次", "items": dialogue(1, 2)}
    written = plan(dialogue(1), second, theme=theme, cards={"title": "題", "end": "終"})
    await call("apply_edit", plan=written, idempotency_key="k")
    at = await placed(call)
    items = (await call.service.app.snapshot()).items
    for spoken in at["l1"], at["l2"]:
        covers = [each for each in items if each.type == "ShapeItem" and each.layer > spoken.layer]
        assert covers and not [each for each in covers if each.frame < spoken.end and each.end > spoken.frame]


async def test_a_picture_of_the_first_and_last_line_fills_its_scene(call, project, picture):
    items = [*dialogue(2), item("bg", "image", picture, style="background", during=["l1", "l2"])]
    reply = await call("apply_edit", plan=plan(items, theme="kaisetsu", cards={"title": "題"}), idempotency_key="k")
    at = await placed(call)
    assert (at["l1"].frame, reply["total_frames"]) == (99, at["l2"].end + CLOSING_PAUSE)
    assert span(at["bg"]) == (90, reply["total_frames"])


async def test_a_plans_own_timing_stays(call, project):
    items = [line("l1", offset=0, pause_after=0)]
    reply = await call("apply_edit", plan=plan(items, theme="kaisetsu", cards={"title": "題"}), idempotency_key="k")
    assert span((await placed(call))["l1"]) == (90, reply["total_frames"])


async def test_a_face_stays_between_two_lines_that_have_one(call, project, tmp_path):
    art = {"path": write_parts(tmp_path / "art"), "expressions": {"笑顔": {"目": "01.png"}}}
    await call("set_character", name="甲", tachie=art)
    lines = [line(name, character="甲", expression="笑顔") for name in ("l1", "l2")]
    await call("apply_edit", plan=plan(lines, theme="kaisetsu", gap=6), idempotency_key="k")

    async def smiles_in_the_pause():
        picture = await shown(call, (await placed(call))["l1"].end + 3)
        return (abs(picture - SMILE[:3]).max(axis=2) < 12).any()

    assert await smiles_in_the_pause()
    await patch(call, set={"l1": {"text": "ながいながいせりふになりました"}})
    assert await smiles_in_the_pause()
    count = len(await timeline(call))
    await patch(call, set={"l2": {"expression": None}})
    assert not await smiles_in_the_pause() and len(await timeline(call)) == count - 1
