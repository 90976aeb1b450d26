"""Notes and chapters stay on their lines through the actions, in both editors."""

import json
import shutil

import pytest

from tests.support import plans
from tests.support.markers import add, add_range, apply, markers, plan, update, voice
from tests.support.processes import run_cli
from tests.support.projects import text_item, write_items
from tests.support.standin import write_project
from ymm4d.cli.main import main
from ymm4d.files import sidecar_path


async def places(call, **target):
    """By id: the frame, and the item's words, in brackets if it is gone."""

    def words(item):
        return item and (f"({item['text']})" if item.get("gone") else item["text"])

    return {key: (m["frame"], words(m.get("followsItem"))) for key, m in (await markers(call, **target)).items()}


async def item_saying(call, words):
    return next(each for each in (await call("get_info/items", limit=500))["items"] if each["text"] == words)


def captions(path, *words, length=30):
    items = [text_item(n * length, length, Text=each) for n, each in enumerate(words)]
    return write_project(path, items, timeline_id="3f2b8c1e-0000-4000-8000-000000000001")


async def test_a_note_goes_through_revisions_and_undo_with_its_line(call, project_in_each_editor, tmp_path):
    async def revise(**patch):
        await call("apply_edit", patch=patch, idempotency_key="k")
        return await plans.placed(call)

    lines = [plans.line("a", "いちばん"), plans.line("b", "にばんめ"), plans.line("c", "さんばん")]
    await call("apply_edit", plan=plans.plan(lines), idempotency_key="k")
    b = (await plans.placed(call))["b"]
    time = (b.frame + 3) / 30
    reply = await apply(
        call,
        *(add("note", time, markerType="note"), add("tied", time, follow=True)),
        *(add("cue", time), add("fixed", time, markerType="note", follow=False), add_range("range", time, 9)),
    )
    named = {"item_id": b.id, "type": "VoiceItem", "text": "にばんめ", "character": plans.REIMU}
    assert reply["changes"]["markers"]["added"][0]["followsItem"] == named
    staying = dict.fromkeys(("cue", "fixed", "range"), (b.frame + 3, None))

    def expected(frame, words):
        return {**staying, "note": (frame, words), "tied": (frame, words)}

    now = await revise(set={"a": {"text": "いちばんめをながくした"}, "b": {"text": "かきなおし"}})
    assert now["b"].frame > b.frame and await places(call) == expected(now["b"].frame + 3, "かきなおし")
    without = await revise(remove=["b"])
    assert await places(call) == expected(without["c"].frame, "(にばんめ)")
    await apply(call, update("note", title="まだ"))
    await call("control/undo")
    assert await places(call) == expected(now["b"].frame + 3, "かきなおし")

    await call("control/save")
    await call("control/new", path=tmp_path / "別.ymmp")
    closed = await markers(call, project=project_in_each_editor)
    assert (closed["note"]["frame"], closed["note"]["followsItem"]["item_id"]) == (now["b"].frame + 3, b.id)


async def test_a_hand_made_item_keeps_its_note_when_reloaded_adopted_and_split(call, editor_name, tmp_path):
    path = captions(tmp_path / "a.ymmp", "あ", "い", "う")
    original = path.read_bytes()
    await apply(call, add("n", 50 / 30, markerType="note"), project=path)
    assert ((await markers(call, project=path))["n"]["followsItem"]["item_id"], path.read_bytes()) == (None, original)

    await call("control/open", path=path, editor=editor_name)
    first = await item_saying(call, "あ")
    await call("edit_item/property", item_id=first["item_id"], prop="Length", value=90, ripple=True)
    await call("control/save")
    await call("control/open", path=path, editor=editor_name, force=True)
    assert await places(call) == {"n": (110, "い")}

    await call("adopt_plan", idempotency_key="k")
    head = await item_saying(call, "い")
    assert (await markers(call))["n"]["followsItem"]["item_id"] == head["item_id"]
    await call("edit_item/split", item_id=head["item_id"], at_frame=100)
    [tail] = [each for each in (await call("get_info/items"))["items"] if each["frame"] == 100]
    note = (await markers(call))["n"]
    assert (note["frame"], note["followsItem"]["item_id"]) == (110, tail["item_id"])


async def test_a_note_follows_what_a_person_does_in_ymm4(stand_in, call):
    async def shows(frame, words):
        return await places(call) == {"n": (frame, words)}

    await call("control/open", path=stand_in.project, editor="ymm4")
    stand_in.add_text("前", 0, 0)
    await call("add_item/text", text="字幕", layer=0, frame=30, length=60)
    await apply(call, add("n", 80 / 30, markerType="note"))
    stand_in.move(0, 30, 2, 100)
    stand_in.change(2, 100, Text="直した")
    assert await shows(150, "直した")
    stand_in.split(2, 120)
    assert await shows(150, "直した")
    stand_in.undo()
    stand_in.delete(2, 100)
    assert await shows(80, "(字幕)")
    stand_in.undo()
    stand_in.save()
    stand_in.open(stand_in.project)
    assert await shows(150, "直した")


async def test_of_equal_items_the_one_that_was_deleted_loses_its_note(call, editor_name, tmp_path):
    await call("control/open", path=captions(tmp_path / "a.ymmp", *"同同同"), editor=editor_name)
    await apply(call, *(add(str(n), n + 0.5, markerType="note") for n in range(3)))
    await call("edit_item/delete", item_id=(await item_saying(call, "同"))["item_id"], ripple=True)
    assert await places(call) == {"0": (0, "(同)"), "1": (15, "同"), "2": (45, "同")}
    await call("control/undo")
    assert await places(call) == {"0": (15, "同"), "1": (45, "同"), "2": (75, "同")}


async def test_a_new_time_or_follow_ties_a_marker_anew(call, tmp_path):
    path = captions(tmp_path / "a.ymmp", "あ", "い", "う")
    await apply(call, *(add(name, 1, markerType="note") for name in ("moved", "freed", "cue")), project=path)
    captions(path, "あ", "い", "う", length=60)
    changes = update("moved", time=4), update("freed", follow=False), update("cue", markerType="marker")
    diff = await call("marker_diff", plan=plan(1, *changes), project=path)
    assert {each["id"]: each["fields"] for each in diff["changes"]["markers"]["modified"]} == {
        "moved": ["time", "followsItem"],
        "freed": ["follow", "followsItem"],
        "cue": ["type", "followsItem"],
    }
    await apply(call, *changes, project=path)
    captions(path, "あ", "い", "う")
    assert await places(call, project=path) == {"moved": (60, "う"), "freed": (60, None), "cue": (60, None)}


async def test_schema_1_notes_take_hold_of_what_they_are_on_when_first_read(call, tmp_path):
    path = captions(tmp_path / "a.ymmp", "あ", "い", "う")
    rows = [{"id": "n", "type": "note", "time": 1.5}, {"id": "cue", "time": 1.5}]
    sidecar_path(path).write_text(json.dumps({"schemaVersion": 1, "timelineMarkers": rows, "plans": {"k": 1}}))
    old = sidecar_path(path).read_bytes()
    assert await places(call, project=path) == {"n": (45, "い"), "cue": (45, None)}
    captions(path, "い", "う")
    assert (await places(call, project=path))["n"] == (15, "い") and sidecar_path(path).read_bytes() == old

    await apply(call, update("cue", title="題"), project=path)
    stored = json.loads(sidecar_path(path).read_bytes())
    assert (stored["schemaVersion"], stored["plans"]) == (2, {"k": 1})
    elsewhere = captions(tmp_path / "b.ymmp", "前", "置き", "い", "う")
    shutil.copyfile(sidecar_path(path), sidecar_path(elsewhere))
    assert (await places(call, project=elsewhere))["n"] == (75, "い")

    stored["timelineMarkers"][0]["time"] = 1.2  # By hand.
    sidecar_path(path).write_text(json.dumps(stored))
    assert (await places(call, project=path))["n"] == (36, "う")


async def test_each_timeline_keeps_its_own_lineup(call, tmp_path):
    path = captions(tmp_path / "a.ymmp", "あ", "い")
    await apply(call, add("main", 1, markerType="note"), project=path)
    stored = json.loads(path.read_bytes())
    stored["Timelines"].append({**stored["Timelines"][0], "ID": "2", "Name": "回想", "Items": [text_item(0, 60)]})
    path.write_text(json.dumps(stored), encoding="utf-8")
    await apply(call, add("other", 1, markerType="note"), project=path, timeline_id="回想")
    stored["Timelines"].reverse()
    for timeline in stored["Timelines"]:
        timeline["Items"][-1]["Frame"] += 100
    path.write_text(json.dumps(stored), encoding="utf-8")
    assert await places(call, project=path, timeline_id="メイン") == {"main": (130, "い")}
    assert await places(call, project=path, timeline_id="回想") == {"other": (130, "字幕")}


async def test_published_chapters_are_on_their_lines(call, tmp_path):
    await call("control/open", path=captions(tmp_path / "a.ymmp", *"あいうえおか", length=450))
    titles = {"序": 0, "本題": 30, "余談": 60, "結び": 75}
    await apply(call, *(add(title, time, markerType="chapter", title=title) for title, time in titles.items()))
    for words in "いうお":
        await call("edit_item/delete", item_id=(await item_saying(call, words))["item_id"], ripple=True)
    published = await call("control/publish", path=tmp_path / "a.mp4")
    assert published["chapters"].splitlines() == ["0:00 序", "0:15 本題", "0:30 結び"]
    assert "本題 was put on is gone, so it begins" in published["notes"][-2]
    assert "余談 was put on is gone, so it is left out" in published["notes"][-1]


@pytest.mark.parametrize("name", ["g1-short-story", "g1-large-voices", "g4-voices-tachie", "g4-video-text"])
async def test_real_projects_keep_their_notes_through_a_shift_and_a_reload(call, editor_name, samples, tmp_path, name):
    path = shutil.copyfile(samples / f"{name}.ymmp", tmp_path / "a.ymmp")
    duration = (await call("marker_inspect", project=path))["duration"]
    await apply(call, *(add(str(n), duration * n / 30, markerType="note") for n in range(30)), project=path)
    before = await places(call, project=path)
    assert all(words is not None for _, words in before.values())
    await call("control/open", path=path, editor=editor_name)
    for each in (await call.service.app.snapshot()).items:
        if each.data.get("IsLocked"):
            await call("edit_item/property", item_id=each.id, prop="IsLocked", value=False)
    await call("edit_item/shift", from_frame=0, delta=77)
    shifted = {key: (frame + 77, words) for key, (frame, words) in before.items()}
    assert await places(call) == shifted
    await call("control/save")
    await call("control/new", path=tmp_path / "別.ymmp")
    assert await places(call, project=path) == shifted


def test_the_command_names_the_line(daemon, tmp_path):
    path = write_items(tmp_path / "a.ymmp", [voice("あ", 0, 30), voice("直すセリフ", 30, 30)])
    run_cli("markers", "apply", json.dumps(plan(0, add("n", 1, markerType="note", title="題"))), "--project", str(path))
    edited = json.loads(path.read_text(encoding="utf-8-sig"))
    edited["Timelines"][0]["Items"] = [voice("あ", 0, 60)]
    path.write_text(json.dumps(edited), encoding="utf-8-sig")
    row = run_cli("markers", "inspect", str(path)).stdout.splitlines()[-1]
    assert row.split() == ["n", "note", "2.000", "60", "(gone)", "直すセリフ", "題"]


def test_the_command_prints_whole_notes_on_a_narrow_terminal(daemon, tmp_path, monkeypatch, capsys):
    path, notes = write_items(tmp_path / "a.ymmp", [voice("あ", 0, 30)]), "ここは" + "もっと" * 40 + "ゆっくり"
    operations = json.dumps(plan(0, add("n", 0, markerType="note", notes=notes)))
    assert main(["markers", "apply", operations, "--project", str(path), "--json"]) == 0
    capsys.readouterr()
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert main(["markers", "inspect", str(path)]) == 0
    assert capsys.readouterr().out.endswith(f"{notes}\n")


async def test_a_note_can_name_its_line_among_several(call, tmp_path):
    await call("control/open", path=write_items(tmp_path / "a.ymmp", [voice("上", 30, 60), voice("下", 30, 60, 1)]))
    ids = {each["text"]: each["item_id"] for each in (await call("get_info/items"))["items"]}
    await apply(call, *(add(words, None, markerType="note", item_id=each) for words, each in ids.items()))
    assert await places(call) == {"上": (30, "上"), "下": (30, "下")}
    for wrong in (add("cue", 1, item_id=ids["上"]), update("上", followsScene=True)):
        await call.fails("INVALID_ARGUMENT", "marker_apply", plan=plan(1, wrong))
