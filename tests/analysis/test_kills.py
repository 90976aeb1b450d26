"""A real daemon, and the stand-in for YMM4, killed during an analysis."""

import asyncio

from tests.support.gemini import KEY, event
from tests.support.processes import wait_for


async def test_a_kill_at_chunk_7_of_10_repeats_only_what_was_in_flight(gemini, daemon, home, recording):
    home.config.write_text(gemini.config(chunk_seconds=3.5, overlap_seconds=1, max_parallel=2), encoding="utf-8")
    gemini.script = [event(9), event(24)]
    gemini.faults["generate"] += [None] * 6 + ["hold"] * 2
    asked = {"source": "file", "video_path": recording}

    # The daemon's own environment has no key. It dies before the job's first step, and so forgets the client's.
    daemon.start(fault="step.done:1").environment["GEMINI_API_KEY"] = KEY
    await daemon.reply("analysis", **asked)
    daemon.wait_for_death()
    daemon.environment.clear()
    [job] = (await daemon.start()("get_info/jobs"))["jobs"]
    job = {"job_id": job["job_id"]}
    assert (await daemon.fails("GEMINI_KEY_MISSING", "get_info/job", **job, wait_seconds=120))[
        "status"
    ] == "interrupted"

    daemon.environment["GEMINI_API_KEY"] = KEY
    await daemon("get_info/jobs")
    await asyncio.to_thread(wait_for, lambda: len(gemini.asked) == 8)
    assert (await daemon("get_info/events", **job))["chunks"] == {"total": 10, "done": 6}
    daemon.kill()
    in_flight = sorted(each.clip.start for each in gemini.asked[6:])
    assert len(gemini.files) == 2

    # Once more, between an answer and its step: the cache has it.
    home.config.write_text(gemini.config(), encoding="utf-8")
    await daemon.start(fault="analysis.answered:1").reply("get_info/job", **job, wait_seconds=120)
    daemon.wait_for_death()
    await daemon.start().reply("get_info/jobs")
    result = (await daemon("get_info/job", **job, wait_seconds=120))["result"]
    starts = sorted(each.clip.start for each in gemini.asked)
    chunks = [0, 2.5, 5, 7.5, 10, 12.5, 15, 17.5, 0, 22.5]  # The picture at 20 s is black, which reads as 0.
    assert starts == sorted(chunks + in_flight)
    assert (result["counts"]["gemini"], result["usage"]["requests"], gemini.files) == (2, 10, {})

    daemon.stop()
    assert [path for path in home.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []
    assert KEY not in str(result)


async def test_a_preview_whose_editor_is_killed_finishes_under_the_same_id(stand_in, gemini, keyed):
    await keyed("control/open", path=stand_in.project, editor="ymm4")
    stand_in.add_text("字幕", 0, 0, 150)
    stand_in.save()
    stand_in.hold("frame", after=130)
    gemini.faults["generate"].append("hold")
    job = {"job_id": (await keyed("analysis", source="preview", wait_seconds=0))["job_id"]}
    await asyncio.to_thread(stand_in.wait_until_reached, "frame")
    stand_in.kill()
    await keyed.fails("JOB_INTERRUPTED", "get_info/job", **job, wait_seconds=120)
    await asyncio.to_thread(stand_in.start, stand_in.project)

    await asyncio.to_thread(wait_for, lambda: gemini.asked)
    stand_in.kill()  # By now the job has no use for it.
    gemini.release()
    result = (await keyed("get_info/job", **job, wait_seconds=120))["result"]
    assert (result["clip"]["renderer"], result["clip"]["frameCount"], len(gemini.asked)) == ("ymm4", 150, 1)
