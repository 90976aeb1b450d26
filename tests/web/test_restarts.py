"""A daemon or a YMM4 that goes away under the page. Each test has its own."""

import asyncio
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.markers import markers
from tests.support.projects import write_items
from tests.support.standin import write_project

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_job_and_a_note_outlast_a_daemon_restart(open_page, waiting_daemon, items, tmp_path):
    daemon, flag = waiting_daemon.start(), tmp_path / "flag"
    await daemon("control/open", path=write_items(tmp_path / "動画.ymmp", items))
    ui = await open_page(daemon)
    page = ui.page
    job = await daemon("test_wait", until=flag, message="途中", wait_seconds=0)
    await expect(page.locator("#job-details")).to_contain_text("50% · halfway途中")
    await page.evaluate("window.neverReloaded = true")

    daemon.kill()
    await expect(page.locator("#link")).to_have_text("Reconnecting")
    await ui.press("m", "a", "Enter")
    await expect(page.locator("#link")).to_contain_text("your changes wait")
    await asyncio.to_thread(daemon.start)
    flag.touch()
    await expect(page.locator(f'.job-row[data-job="{job["job_id"]}"]')).to_have_attribute("data-status", "completed")
    await ui.saved()
    assert [each["notes"] for each in (await markers(daemon)).values()] == ["a"]
    assert await page.evaluate("window.neverReloaded")


async def test_ymm4_plays_switches_projects_and_has_lost_edits_recovered_or_discarded(
    stand_in, open_page, daemon, tmp_path
):
    path = tmp_path / "本番.ymmp"
    await daemon.start()("control/new", path=path, width=320, height=180, editor="ymm4")
    await daemon("add_item/text", text="未保存", layer=5, length=1800)
    ui = await open_page(daemon)
    page, banners = ui.page, ui.page.locator("#banners")
    stand_in.crash("voice")
    await daemon.fails("JOB_INTERRUPTED", "add_item/voice", text="あ", character="ゆっくり霊夢", frame=60)
    await expect(page.locator("#job-details .callout")).to_contain_text("YMM4_NOT_RUNNING")
    await expect(page.locator("#script")).to_have_text("No project can be shown now")  # Not that it has no lines.

    async def restart():
        stand_in.kill()
        await asyncio.to_thread(stand_in.start, path)

    await restart()
    await banners.get_by_role("button", name="Recover edits").click()
    await ui.until("state.timeline.items.length === 2 && !state.project.lostEdits")
    await daemon("control/save")

    await ui.press("ArrowDown", "Space")
    await ui.until("state.playhead > 65 && document.querySelector('#picture').dataset.frame > 62")
    await ui.press("Space", "Home", "ArrowDown", "m", "x")
    await asyncio.to_thread(stand_in.open, other := write_project(tmp_path / "別.ymmp"))
    await expect(page.locator("h1")).to_have_text("別")
    await ui.press("Enter")
    await ui.saved()
    [note] = (await markers(daemon, project=path)).values()
    assert (note["notes"], note["followsItem"]["text"], await markers(daemon, project=other)) == ("x", "あ", {})

    await daemon("control/open", path=path)
    await daemon("add_item/text", text="捨てる", layer=9, length=30)
    await restart()
    page.once("dialog", lambda question: question.accept())
    await banners.get_by_role("button", name="Discard them").click()
    await ui.until("state.project.projectName === '本番' && !state.project.lostEdits && !state.waiting")
    assert len(stand_in.items()) == 2
    backup = await page.locator("#job-details .callout .path").text_content()
    assert "捨てる" in Path(backup).read_text(encoding="utf-8-sig")
