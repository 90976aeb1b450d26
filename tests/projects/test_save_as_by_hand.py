"""YMM4's own Save As, in the stand-in."""

import asyncio
import shutil
from pathlib import Path

import pytest

from tests.actions.test_project_files import saved_texts
from tests.projects.test_recognition import STORY, check_whole, episode, fresh_home  # noqa: F401
from tests.support import markers
from tests.support.plans import plan
from tests.support.processes import mcp_client, wait_for
from ymm4d.projects.saved_plans import plans_beside


async def ended(call, job):
    """An interrupted job may be about to go on."""
    while (job := await call.reply("get_info/job", job_id=job["job_id"], wait_seconds=60))["status"] == "interrupted":
        await asyncio.sleep(0.05)
    return job


@pytest.mark.parametrize("editor_name", ["ymm4"])
async def test_plans_and_markers_follow_it_and_reach_another_pc(stand_in, call, episode, tmp_path):  # noqa: F811
    stand_in.open(episode)
    (tmp_path / "v2").mkdir()
    stand_in.save(second := tmp_path / "v2" / "動画_v2.ymmp")
    await call("get_info/status")
    async with fresh_home(tmp_path) as other:
        await check_whole(other, shutil.copytree(second.parent, tmp_path / "USB") / second.name)

    await check_whole(call, second)
    await check_whole(call, episode)


@pytest.mark.parametrize("daemon_is_down", [False, True])
async def test_waiting_jobs_follow_it_and_leave_the_old_file_alone(stand_in, daemon, tmp_path, daemon_is_down):
    first, second = stand_in.project, tmp_path / "A_v2.ymmp"
    daemon.start(YMM4D_EDITOR="ymm4")
    await daemon("add_item/text", text="消す", length=20)
    await daemon("control/save")
    await daemon("add_item/text", text="残す", layer=1, length=20)
    await markers.apply(daemon, markers.add("cue", 0.5))
    stand_in.hold("frame")
    jobs = [await daemon("control/export", path=tmp_path / "a.mp4")]
    await asyncio.to_thread(stand_in.wait_until_reached, "frame")
    jobs += [await daemon("edit_item/delete", layer=0, frame=0), await daemon("control/save")]
    kept = first.read_bytes()

    if daemon_is_down:
        daemon.kill()
    stand_in.save(second)
    stand_in.open(first)
    stand_in.release("frame")
    if daemon_is_down:
        daemon.start(YMM4D_EDITOR="ymm4")
    waiting = await daemon.reply("get_info/job", job_id=jobs[0]["job_id"], wait_seconds=60)
    assert (await daemon("get_info/status"))["lost_edits"] is None
    assert (await daemon.reply("get_info/job", job_id=jobs[2]["job_id"]))["projectPath"] == str(second)
    assert (waiting["status"], stand_in.undo_steps()) == ("interrupted", 0)

    stand_in.open(second)
    assert [(await ended(daemon, job))["status"] for job in jobs] == ["completed"] * 3
    assert (first.read_bytes(), saved_texts(second)) == (kept, ["残す"])
    assert "cue" in await markers.markers(daemon)


async def test_a_shim_follows_it(stand_in, daemon, tmp_path):
    async with mcp_client(YMM4D_EDITOR="ymm4") as call:
        await call("add_item/text", text="a", length=5)
        stand_in.save(tmp_path / "v2.ymmp")
        assert (await call("add_item/text", text="b", layer=1, length=5))["projectPath"] == str(tmp_path / "v2.ymmp")


async def test_the_first_save_of_an_untitled_project_keeps_its_plan(stand_in, daemon, tmp_path):
    stand_in.new()
    await daemon.start(YMM4D_EDITOR="ymm4")("apply_edit", plan=plan(STORY), idempotency_key="k")
    stand_in.save(tmp_path / "初.ymmp")
    assert (await daemon("apply_edit", idempotency_key="k", patch={"remove": ["c"]}))["removed"] == 1


async def test_a_persons_save_writes_the_plans_beside_the_project(stand_in, daemon):
    await daemon.start(YMM4D_EDITOR="ymm4")("apply_edit", plan=plan(STORY), idempotency_key="k")
    assert plans_beside(stand_in.project) is None
    stand_in.save()
    await asyncio.to_thread(wait_for, lambda: plans_beside(stand_in.project))


async def test_opening_a_fresh_copy_is_no_save_as(stand_in, daemon, tmp_path):
    edit = await daemon.start(YMM4D_EDITOR="ymm4")("add_item/text", text="a", length=5)
    stand_in.save()
    stand_in.open(shutil.copyfile(stand_in.project, tmp_path / "copy.ymmp"))
    await daemon.fails("JOB_PROJECT_MISMATCH", "control/revert", job_id=edit["job_id"])


@pytest.mark.parametrize("daemon_is_down", [False, True])
async def test_unsaved_edits_of_the_file_that_it_replaces_are_backed_up(stand_in, daemon, tmp_path, daemon_is_down):
    daemon.start(YMM4D_EDITOR="ymm4")
    await daemon("add_item/text", text="YMM4の字", length=5)
    await daemon("control/new", path=(other := tmp_path / "別.ymmp"), editor="file")
    await daemon("add_item/text", text="未保存", length=5)
    if daemon_is_down:
        daemon.kill()
    stand_in.save(other)
    if daemon_is_down:
        daemon.start(YMM4D_EDITOR="ymm4")

    status = await daemon("get_info/status", project=other)

    assert saved_texts(Path(status["dropped"][0]["backup_path"])) == ["未保存"]
    assert [each["editor"] for each in status["open_projects"]] == ["ymm4"]
    assert (await daemon("control/save", project=other))["dropped"] == status["dropped"]
    assert saved_texts(other) == ["YMM4の字"]
    assert "dropped" not in await daemon("get_info/status", project=other)
    assert (await daemon("control/open", path=other, editor="file"))["lost_edits"] is None
