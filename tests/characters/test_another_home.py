"""A project goes on in another home, as on another PC, with only its folder and its art."""

import json
import shutil

import pytest

from tests.projects.test_recognition import fresh_home
from tests.support import judges
from tests.support.plans import line, plan
from tests.support.projects import saved_items
from tests.support.tachie import write_parts
from ymm4d.config import CharacterSettings
from ymm4d.files import sidecar_path

NAME = "あかね"


def said(name, text, **fields):
    return {**line(name, text), "character": NAME, **fields}


@pytest.fixture
async def copied(call, project, parts, tmp_path):
    """A copy of a project whose plan names a face, an alias and a word of the home's dictionary."""
    settings = CharacterSettings(aliases=["あか"], expressions={"半目": str(parts / "目" / "00.1.png")})
    await call("set_character", name=NAME, tachie={"path": parts, "expressions": {"笑顔": {"目": "01.png"}}})
    call.service.app.config.characters[NAME] = settings
    await call.result("set_readings", readings={"ゆき": "すのうまん", "ひみつ": "ないしょ"})
    items = [said("a", "やあ", expression="笑顔"), said("b", "ゆきだ", expression="半目", character="あか")]
    await call("apply_edit", plan=plan({"id": "s", "items": items}), idempotency_key="k")
    await call("add_item/tachie", character=NAME, layer=30, frame=0, length=30)
    await call("control/save")
    copy = tmp_path / "USB" / project.name
    copy.parent.mkdir()
    shutil.copy(project, copy)
    shutil.copy(sidecar_path(project), sidecar_path(copy))
    return copy


async def voices(call, path):
    items = sorted(await saved_items(call, path), key=lambda item: item["Frame"])
    return [(item["Serif"], item["TachieFaceParameter"]["Eye"]) for item in items if "Serif" in item]


async def faces(call):
    return set((await call("get_info/expressions"))["expressions"][NAME])


async def check_work_goes_on(other, copied, art):
    patch = {
        "set": {"a": {"text": "どうも"}},
        "insert": [{"after": "b", "items": [said("c", "ね", expression="笑顔")]}],
    }
    await other("apply_edit", idempotency_key="k", patch=patch)
    assert (await other.result("set_readings", readings={"どうも": "どーもどーも"}))["voices_made"] == 1
    await other("add_item/voice", character=NAME, text="また", frame=200, expression="半目")
    smile, half = str(art / "目" / "01.png"), str(art / "目" / "00.1.png")
    assert await voices(other, copied) == [("どうも", smile), ("ゆきだ", half), ("ね", smile), ("また", half)]
    exported = await other.result("control/export", path=copied.with_suffix(".mp4"), end_frame=10)
    assert "立ち絵" not in str(exported["not_rendered"])
    assert judges.pictures(copied.with_suffix(".mp4"), (320, 180)).any()


async def test_it_can_be_revised_and_exported(copied, parts, tmp_path):
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        await check_work_goes_on(other, copied, parts)


async def test_faces_follow_art_that_lies_elsewhere(copied, parts, tmp_path):
    art = parts.rename(copied.parent / parts.name)
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        await other("set_character", name=NAME, tachie={"path": art})
        await check_work_goes_on(other, copied, art)
    assert str(parts) not in copied.read_text(encoding="utf-8-sig")


async def test_other_art_gets_none_of_the_faces(copied, tmp_path):
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        await other("set_character", name=NAME, tachie={"path": write_parts(tmp_path / "別" / NAME)})
        assert await faces(other) == set()


async def test_lines_keep_their_readings_and_the_rest_of_the_dictionary_stays_home(call, project, copied, tmp_path):
    before = await saved_items(call, project)
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        await other("apply_edit", idempotency_key="k", patch={})
        assert await saved_items(other, copied) == before
        assert (await other.result("set_readings", readings={"ゆき": None}))["voices_made"] == 1
    assert "ひみつ" not in sidecar_path(copied).read_text(encoding="utf-8")


async def test_a_face_can_be_dropped_in_either_home(call, copied, tmp_path):
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        for each in (other, call):
            await each("set_character", name=NAME, tachie={"expressions": {"笑顔": None}})
            assert await faces(each) == {"半目"}


async def test_a_derived_project_takes_them_along(copied, tmp_path):
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        await other.result("derive_project", path=tmp_path / "縦.ymmp", idempotency_key="k", width=180, height=320)
        await other("control/open", path=tmp_path / "縦.ymmp")
        assert await faces(other) == {"笑顔", "半目"}


async def test_a_damaged_entry_does_not_stop_editing(copied, tmp_path):
    stored = json.loads(sidecar_path(copied).read_bytes())
    sidecar_path(copied).write_text(json.dumps({**stored, "homes": {"x": {"readings": 3}}}), encoding="utf-8")
    async with fresh_home(tmp_path) as other:
        await other("control/open", path=copied)
        await other("add_item/voice", character=NAME, text="また", frame=200)
        assert len(await voices(other, copied)) == 3
