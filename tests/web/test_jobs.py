import asyncio

from playwright.async_api import expect

from tests.support.browser import Dashboard, new_link
from tests.support.markers import markers

expect.set_options(timeout=60_000)


async def test_a_job_is_followed_across_a_daemon_restart(ui, served, tmp_path):
    page, flag = ui.page, tmp_path / "flag"
    job = await served("test_wait", until=flag, message="途中", wait_seconds=0)
    row, details = page.locator(f'.job-row[data-job="{job["job_id"]}"]'), page.locator("#job-details")
    await expect(details).to_contain_text("50% · halfway途中")
    await expect(details.locator(".step")).to_contain_text("began")
    await details.get_by_role("button", name="Cancel").click()
    await expect(row).to_have_attribute("data-status", "cancelled")
    await details.get_by_role("button", name="Resume").click()
    await expect(row).to_have_attribute("data-status", "running")
    await page.evaluate("window.neverReloaded = true")

    served.kill()
    await expect(page.locator(".link")).to_have_text("Reconnecting")
    await page.keyboard.press("m")  # It is delivered once the daemon is back.
    await asyncio.to_thread(served.start)
    await expect(page.locator(".link")).to_have_text("Live")
    flag.touch()
    await expect(row).to_have_attribute("data-status", "completed")
    await ui.until("state.markers.revision === 1")
    assert len(await markers(served)) == 1
    assert await page.evaluate("window.neverReloaded")


async def test_a_queued_job_says_what_it_is_behind(ui, served, tmp_path):
    flag = tmp_path / "flag"
    for _ in range(4):
        await served("test_wait", until=flag, wait_seconds=0)
    await expect(ui.page.locator('.job-row[data-status="running"]')).to_have_count(4)
    job = await served("test_wait", until=tmp_path / "never", wait_seconds=0)
    row = ui.page.locator(f'.job-row[data-job="{job["job_id"]}"]')
    assert job["waiting_for"]["kind"] == "test_wait"
    await expect(row).to_contain_text("Waiting for “test_wait” to finish")
    flag.touch()
    await expect(row).to_have_attribute("data-status", "running")


async def test_a_link_works_once_and_its_page_survives_a_reload(browser, served):
    link = new_link(served)
    first = await Dashboard.open(browser, link)
    await first.until("state.link === 'live'")
    assert "#" not in first.page.url
    second = await Dashboard.open(browser, link)
    await expect(second.page.locator("body")).to_contain_text("This link has been used")
    await first.page.reload()
    await expect(first.page.locator("h1")).to_have_text("動画")
    assert await first.page.context.cookies() == []


async def test_results_show_changes_pictures_findings_the_video_and_errors(ui, served, tmp_path):
    details = ui.page.locator("#job-details")
    item = await served("add_item/text", text="追加", layer=2, length=30)
    await served("edit_item/property", item_id=item["item_id"], prop="Text", value="変更")
    await expect(details).to_contain_text("Text: 追加 → 変更")

    await served("preview/watch", duration_ms=2000)
    await expect(details.locator("figure img")).to_have_count(2)
    await ui.until("document.querySelector('figure img').naturalWidth === 320")

    await served.result("control/export", path=tmp_path / "動画 #1.webm", end_frame=15)
    await ui.until("document.querySelector('video')?.videoWidth === 320")

    await served("qa_gate")
    await expect(details.locator(".entry strong")).to_have_text("Gap")
    await details.get_by_role("button", name="Turn into markers").click()
    await ui.until("state.markers.markers[0]?.endTime === 30")

    await served.fails("OVERLAP", "add_item/text", text="重なる", layer=0, length=30)
    await expect(details).to_contain_text("Make room")


async def test_a_ymm4_crash_is_explained_and_its_lost_edit_recovered(stand_in, ui, served, tmp_path):
    page, path = ui.page, tmp_path / "本番.ymmp"
    await served("control/new", path=path, width=320, height=180, editor="ymm4")
    await served("add_item/text", text="未保存", length=30)
    await ui.until("state.timeline.items.length === 1")  # A new project puts the playhead back to 0.
    await page.get_by_role("button", name="One frame on").click()
    await page.locator('#picture[data-frame="1"]').wait_for()
    stand_in.crash("voice")
    await served.fails("JOB_INTERRUPTED", "add_item/voice", text="あ", character="ゆっくり霊夢", frame=60)
    await expect(page.locator("#job-details")).to_contain_text("Start YMM4 and open the project")

    stand_in.kill()
    await asyncio.to_thread(stand_in.start, path)
    await page.locator("#banners").get_by_role("button", name="Recover edits").click()
    await ui.until("state.timeline.items.length === 2 && !state.project.lostEdits")
