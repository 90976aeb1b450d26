"""What must follow when the client, the daemon, a reply or YMM4 goes away."""

import asyncio
import os
from contextlib import suppress

import pytest

from tests.faults.rig import FPS, HEIGHT, WIDTH, script
from tests.support.plans import REIMU
from tests.support.processes import mcp_client
from tests.support.standin import StandInEnded, write_project


async def test_a_job_outlives_its_client_and_the_next_client_finds_it(rig):
    plan, lines = script("切断", [2, 1])
    rig.stand_in.hold("voice", after=1)
    async with mcp_client(YMM4D_HOME=str(rig.daemon.home.root)) as claude:
        call = asyncio.create_task(claude("apply_edit", plan=plan))
        await asyncio.to_thread(rig.stand_in.wait_until_reached, "voice")
        call.cancel()
    rig.stand_in.release("voice")

    rig.result(rig.call("get_info/jobs")["jobs"][0]["job_id"])
    rig.check_lines(lines)
    assert rig.stand_in.undo_steps() == 2


@pytest.mark.parametrize("point", ["commit.journalled", "commit.sent", "commit.landed"])
def test_a_shift_happens_once_though_the_daemon_dies_at_its_commit(rig, point):
    rig.stand_in.add_text("題", 0, 0)
    rig.daemon.kill()
    rig.daemon.start(fault=point)
    request_id = os.urandom(8).hex()
    assert not rig.daemon.reply_now("edit_item/shift", delta=5, request_id=request_id)["success"]
    rig.daemon.wait_for_death()
    rig.daemon.start()

    rig.call("edit_item/shift", delta=5, request_id=request_id)
    assert ([item["Frame"] for item in rig.stand_in.items()], rig.stand_in.undo_steps()) == ([5], 2)


@pytest.mark.parametrize("side", ["hold_request", "hold_reply"])
def test_a_shift_happens_once_though_its_exchange_breaks_and_arrives_late(rig, side):
    rig.stand_in.add_text("題", 0, 0)
    gate = getattr(rig.proxy, side)("commit")
    job = rig.submit("edit_item/shift", delta=5)
    gate.wait_until_reached().disconnect()
    rig.result(job)
    rig.stand_in.undo()  # Now the late request's `before` holds again.
    gate.open()
    assert gate.finished.wait(60)

    assert ([item["Frame"] for item in rig.stand_in.items()], rig.stand_in.undo_steps()) == ([0], 2)


def test_a_command_whose_reply_is_lost_is_not_repeated(rig):
    rig.stand_in.add_text("一", 0, 0)
    rig.stand_in.add_text("二", 1, 0)
    gate = rig.proxy.hold_reply("command")
    job = rig.submit("control/undo")
    gate.wait_until_reached().drop()

    assert rig.failure(job)["outcome_unknown"]
    assert rig.texts() == ["一"]


def test_a_cancelled_job_says_what_landed_and_its_request_in_flight_never_does(rig):
    plan, lines = script("中止", [1, 1, 1])
    gate = rig.proxy.hold_request("commit", after=1)
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    rig.call("control/cancel_job", job_id=job)
    cancelled = rig.until(job, lambda job: job["status"] == "cancelled")
    gate.open()
    assert gate.finished.wait(60)

    assert (cancelled["edits_landed"], cancelled["outcome_unknown"]) == (["scene s1"], False)
    assert rig.texts() == lines[:1]
    rig.call("control/resume_job", job_id=job)
    rig.result(job)
    rig.check_lines(lines)


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_job_waits_for_ymm4_and_lists_what_it_put_back(rig, ending):
    plan, lines = script(ending, [1, 2, 1])
    saved, last = rig.proxy.hold_reply("commit"), rig.proxy.hold_request("commit", after=2)
    job = rig.submit("apply_edit", plan=plan)
    saved.wait_until_reached()
    rig.stand_in.save()
    saved.open()
    last.wait_until_reached()
    getattr(rig.stand_in, ending)()
    last.drop()

    waiting = rig.waits(job, "YMM4_NOT_RUNNING")
    assert (waiting["status"], waiting["error_code"]) == ("interrupted", "JOB_INTERRUPTED")
    assert str(rig.project) in waiting["error"]
    rig.stand_in.start(rig.project)
    assert len(rig.result(job)["recovery"]["put_back"]) == 2
    rig.check_lines(lines)
    assert [rig.times_spoken()[text] for text in lines] == [1] * 4


def test_voices_without_a_cache_are_spoken_again_and_never_left_silent(rig):
    rig.stand_in.switch(VoiceCache=False)
    plan, lines = script("無音", [1, 1])
    gate = rig.proxy.hold_request("commit", after=1)
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    rig.crash_and_reopen(rig.project)
    gate.drop()

    rig.result(job)
    rig.check_lines(lines)


def test_a_job_waits_out_a_dialog(rig):
    plan, lines = script("窓", [1, 1])
    gate = rig.proxy.hold_request("commit", after=1)
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    rig.stand_in.show_dialog("更新の確認")
    gate.open()

    assert "更新の確認" in rig.waits(job, "YMM4_DIALOG_OPEN")["error"]
    assert rig.texts() == lines[:1]
    rig.stand_in.close_dialog()
    rig.result(job)
    rig.check_lines(lines)


def test_a_waiting_job_holds_up_neither_another_project_nor_open(rig, tmp_path):
    plan, lines = script("別件", [1, 1])
    gate = rig.proxy.hold_request("commit", after=1)
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    same_timeline = rig.stand_in.state()["timeline_id"]
    rig.stand_in.open(write_project(tmp_path / "写し.ymmp", [], FPS, WIDTH, HEIGHT, same_timeline))
    gate.open()

    assert str(rig.project) in rig.waits(job, "PROJECT_NOT_OPEN")["error"]
    rig.add_text("別")
    assert rig.texts() == ["別"]
    rig.call("control/open", path=rig.project, force=True)
    rig.result(job)
    rig.check_lines(lines)


def test_a_job_waits_while_another_timeline_is_selected(rig):
    plan, lines = script("場面", [1, 1])
    gate = rig.proxy.hold_reply("commit")
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    rig.stand_in.add_timeline()
    gate.open()

    assert "Select timeline" in rig.waits(job, "PROJECT_NOT_OPEN")["error"]
    assert rig.texts() == []
    rig.stand_in.select_timeline(0)
    rig.result(job)
    rig.check_lines(lines)


@pytest.mark.parametrize("point", ["voice", "record", "frame"])
def test_a_job_that_keeps_crashing_ymm4_fails_and_can_be_resumed(rig, tmp_path, point):
    host = rig.stand_in
    host.add_text("題", 5, 0, 10)
    host.save()
    host.crash(point)
    if point == "frame":
        job = rig.submit("control/export", path=tmp_path / "a.mp4")
    else:
        job = rig.submit("add_item/voice", text=f"おちる{point}", character=REIMU)
    for _ in range(6):
        host.process.wait(60)
        rig.until(job, lambda job: job["status"] in ("interrupted", "failed"))
        host.kill()
        host.start()
        host.crash(point)
        with suppress(StandInEnded):
            host.open(rig.project)
        state = rig.until(job, lambda job: job["status"] == "failed" or not host.running)
        if state["status"] == "failed":
            break

    assert state["error_code"] == "JOB_KEEPS_CRASHING"
    rig.crash_and_reopen(rig.project)  # The last try may have ended this one too.
    rig.call("control/resume_job", job_id=job)
    rig.result(job)
    assert len(host.items()) == 1 + (point != "frame")


def test_a_job_waits_out_a_hung_window(rig):
    plan, lines = script("固まる", [1, 1])
    gate = rig.proxy.hold_request("commit", after=1)
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    rig.stand_in.hang()
    gate.open()

    rig.waits(job, "YMM4_BUSY")
    rig.stand_in.resume()
    rig.result(job)
    rig.check_lines(lines)


def test_what_a_person_undid_while_the_daemon_was_dead_is_not_put_back(rig):
    plan, lines = script("留守", [1, 1])
    gate = rig.proxy.hold_reply("commit")
    job = rig.submit("apply_edit", plan=plan)
    gate.wait_until_reached()
    rig.daemon.kill()
    rig.stand_in.undo()
    rig.daemon.start()

    assert rig.failure(job)["ids"] == ["l0-0"]
    assert rig.texts() == lines[1:]


def test_a_save_that_ymm4_dies_in_never_writes_a_project_without_its_edits(rig):
    rig.add_text("題")
    rig.stand_in.crash("save")
    job = rig.submit("control/save")
    rig.stand_in.process.wait(60)
    rig.crash_and_reopen(rig.project)

    rig.waits(job, "EDITS_LOST")
    rig.call("control/recover")
    rig.result(job)
    rig.stand_in.open(rig.project)
    assert rig.texts() == ["題"]


def test_a_job_of_an_untitled_project_continues_in_its_restored_backup(rig):
    plan, lines = script("無題", [1, 1, 1])
    rig.stand_in.new()
    first, last = rig.proxy.hold_reply("commit"), rig.proxy.hold_request("commit", after=2)
    job = rig.submit("apply_edit", plan=plan)
    first.wait_until_reached()
    backup = rig.stand_in.auto_backup()
    first.open()
    last.wait_until_reached()
    rig.crash_and_reopen(None)
    last.drop()
    rig.call("control/resume_job", job_id=job)
    rig.waits(job, "PROJECT_NOT_OPEN")
    assert rig.texts() == []

    rig.stand_in.open(backup)
    rig.call("control/resume_job", job_id=job, here=True)
    rig.result(job)
    assert rig.texts() == lines
