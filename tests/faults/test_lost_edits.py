"""Finished edits that YMM4 lost unsaved."""

import base64
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.faults.rig import script
from tests.support.processes import wait_for


@pytest.fixture
def lost(rig, request):
    """A saved caption; then a plan and a change of that caption, which the crash took."""
    saved = rig.add_text("保存済み")
    rig.call("control/save")
    plan, lines = script(request.node.name[5:12], [1, 1])
    jobs = [
        rig.call("apply_edit", plan=plan, idempotency_key="k")["job_id"],
        rig.call("edit_item/property", item_id=saved["item_id"], prop="Text", value="直した")["job_id"],
    ]
    items = rig.stand_in.items()
    rig.crash_and_reopen(rig.project)
    return jobs, lines, items


def test_an_export_waits_until_they_are_recovered(rig, lost, tmp_path):
    jobs, lines, items = lost
    assert rig.call("get_info/status")["lost_edits"]["job_ids"] == jobs
    export = rig.submit("control/export", path=tmp_path / "a.mp4")
    assert rig.waits(export, "EDITS_LOST")["lost_job_ids"] == jobs
    assert rig.texts() == ["保存済み"]

    assert rig.call("control/recover")["conflicts"] == []
    rig.result(export)
    assert (rig.stand_in.items(), rig.stand_in.undo_steps()) == (items, 1)
    assert [rig.times_spoken()[text] for text in lines] == [1, 1]
    rig.check_export(tmp_path / "a.mp4")
    assert rig.call("control/recover")["put_back"] == []

    rig.crash_and_reopen(rig.project)
    assert rig.call("get_info/status")["lost_edits"]["job_ids"] == jobs


def test_discarding_them_is_final(rig, lost):
    job = rig.submit("add_item/text", text="続き", layer=6, length=10)
    rig.waits(job, "EDITS_LOST")
    rig.call("control/recover", discard=True)
    rig.result(job)
    rig.call("control/save")
    rig.stand_in.open(rig.project)

    assert rig.call("get_info/status")["lost_edits"] is None
    assert rig.texts() == ["保存済み", "続き"]


def backed_up(reply):
    """The items of the one backup that a reply names, by their text."""
    [dropped] = reply["dropped"]
    [timeline] = json.loads(Path(dropped["backup_path"]).read_text(encoding="utf-8-sig"))["Timelines"]
    return {item.get("Serif") or item["Text"]: item for item in timeline["Items"]}


@pytest.mark.parametrize("file_is_damaged", [False, True])
def test_what_is_discarded_is_backed_up_with_its_sound(rig, lost, file_is_damaged):
    _, lines, _ = lost
    rig.call("get_info/status")
    if file_is_damaged:
        rig.project.write_text("{")
    reply = rig.call("control/recover", discard=True)

    items = backed_up(reply)
    assert items.keys() == {"直した", *lines}
    assert all(base64.b64decode(items[text]["VoiceCache"], validate=True) for text in lines)
    rig.stand_in.open(reply["dropped"][0]["backup_path"])
    assert sorted(rig.texts()) == sorted(items)


def test_what_cannot_be_put_back_is_backed_up(rig, lost):
    _, lines, _ = lost
    rig.stand_in.change(4, 0, Text="手で直した")
    rig.stand_in.add_text("先客", 0, 0, 3)

    items = backed_up(rig.call("control/recover"))

    assert items.keys() == {"直した", "先客", *lines}
    assert items[lines[0]]["Layer"] > items["先客"]["Layer"]


def test_recovery_leaves_a_persons_later_work_alone(rig, lost):
    _, lines, _ = lost
    rig.stand_in.change(4, 0, Text="手で直した")
    rig.stand_in.add_text("先客", 0, 0, 3)

    conflicts = rig.call("control/recover")["conflicts"]
    assert sorted(each["reason"] for each in conflicts) == ["changed", "overlap"]
    assert rig.texts() == ["先客", "手で直した", lines[1]]


def test_what_a_person_saved_or_undid_is_not_reported_lost(rig):
    rig.add_text("保存")
    rig.stand_in.save()
    rig.add_text("取り消し", layer=5)
    rig.stand_in.undo()
    rig.add_text("未保存", layer=6)
    rig.stand_in.undo()
    rig.stand_in.redo()
    last = rig.add_text("最後", layer=7)
    # The daemon notes an undo a moment after it, and says so nowhere but in its journal.
    with closing(sqlite3.connect(rig.daemon.home.database)) as journal:
        undone = "SELECT length(undone) > 2 FROM edits ORDER BY sequence DESC LIMIT 3"
        wait_for(lambda: journal.execute(undone).fetchall() == [(False,), (False,), (True,)])
    rig.crash_and_reopen(rig.project)

    assert last["job_id"] in rig.call("get_info/status")["lost_edits"]["job_ids"]
    rig.call("control/recover")
    assert rig.texts() == ["保存", "未保存", "最後"]


@pytest.mark.parametrize("name", ["g1-short-mixed", "g2-voicevox-psd", "g4-voices-tachie"])
def test_edits_to_a_real_project_of_any_age_are_recovered(rig, samples, name):
    host = rig.stand_in
    host.open(shutil.copyfile(samples / f"{name}.ymmp", rig.project))
    job = rig.call("edit_item/shift", delta=7)["job_id"]
    items, heard = host.items(), host.heard()
    rig.crash_and_reopen(rig.project)

    assert rig.call("get_info/status")["lost_edits"]["job_ids"] == [job]
    assert rig.call("control/recover")["conflicts"] == []
    assert (host.items(), host.heard()) == (items, heard)


def test_an_export_waits_for_the_lost_edits_of_a_scene_that_it_shows(rig, tmp_path):
    host = rig.stand_in
    host.add_timeline()
    host.select_timeline(0)
    host.save()
    project = json.loads(rig.project.read_text(encoding="utf-8-sig"))
    outer, inner = project["Timelines"]
    scene_item = "YukkuriMovieMaker.Project.Items.SceneItem, YukkuriMovieMaker"
    outer["Items"] = [{"$type": scene_item, "SceneId": inner["ID"], "Length": 10}]
    rig.project.write_text(json.dumps(project), encoding="utf-8")
    host.open(rig.project)
    host.select_timeline(1)
    job = rig.add_text("中身")["job_id"]
    rig.crash_and_reopen(rig.project)

    export = rig.submit("control/export", path=tmp_path / "a.mp4")
    assert rig.waits(export, "EDITS_LOST")["lost_job_ids"] == [job]
    assert rig.call("get_info/status")["lost_edits"]["job_ids"] == [job]
    rig.call("control/recover")
    rig.result(export)
    rig.check_export(tmp_path / "a.mp4")
    host.select_timeline(1)
    assert rig.texts() == ["中身"]
