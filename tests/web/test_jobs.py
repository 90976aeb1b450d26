import re

import numpy as np
import pytest
from playwright.async_api import expect

from tests.support.browser import Dashboard, new_link
from tests.support.language import english_in
from tests.support.markers import markers, voice
from tests.support.media import write_tone, write_video
from tests.support.projects import item, text_item, write_items

pytestmark = pytest.mark.asyncio(loop_scope="module")

# A page that is slow between requests shows whether they depend on one that comes later.
ANSWER_EACH_REQUEST_BEFORE_THE_NEXT = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (text) {
        send.call(this, text);
        for (const end = performance.now() + 200; performance.now() < end; );
    };
}"""


def row_of(ui, job):
    return ui.page.locator(f'.job-row[data-job="{job["job_id"]}"]')


async def test_a_double_click_steers_one_job_once_and_pruned_jobs_leave(ui, served, tmp_path):
    flag, details = tmp_path / "flag", ui.page.locator("#job-details")
    jobs = [await served("test_wait", until=flag, wait_seconds=0) for _ in range(5)]
    await expect(row_of(ui, jobs[4])).to_contain_text("Waiting for “test_wait” to finish")
    await row_of(ui, jobs[0]).click()
    for name, status in (("Cancel", "cancelled"), ("Resume", "queued")):
        button = details.get_by_role("button", name=name)
        async with ui.slow_daemon():
            await button.click()
            await expect(button).to_have_attribute("aria-busy", "true")
        await expect(row_of(ui, jobs[0])).to_have_attribute("data-status", status)
        await ui.page.mouse.down(click_count=2)  # The second half, on whichever button is there by now.
        await ui.page.mouse.up(click_count=2)
        await ui.saved()
        statuses = [(await served.reply("get_info/job", job_id=job["job_id"]))["status"] for job in jobs]
        assert statuses[0] == status and "cancelled" not in statuses[1:]
    flag.touch()
    for job in jobs:
        await expect(row_of(ui, job)).to_have_attribute("data-status", "completed")
    await served("control/prune_jobs", older_than_days=0)
    await expect(ui.page.locator(".job-row")).to_have_count(0)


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
    for ui in (first, second):
        await ui.page.context.close()


async def test_each_kind_of_edit_shows_before_and_after(ui, served, tmp_path):
    settings = ui.page.locator("#job-details .setting")
    text = {"item_id": (await served("add_item/text", text="あ" * 300 + "前", layer=2, length=60))["item_id"]}
    await served("edit_item/property", **text, prop="Text", value="あ" * 300 + "後")
    await expect(settings).to_have_text([f"Text: …{'あ' * 30}前 → …{'あ' * 30}後"])
    await served("edit_item/effect", **text, effect="OutlineEffect", params={"StrokeThickness": 3})
    await expect(settings).to_have_text(["Video effects: none → Outline"])
    await served("edit_item/property", **text, prop="VideoEffects[0].StrokeThickness", value=8)
    await expect(settings).to_have_text(["Video effects › Outline › Line width: 3 → 8"])
    await served("control/undo")
    await expect(settings).to_have_text(["Video effects › Outline › Line width: 8 → 3"])
    await served("edit_item/keyframe", **text, prop="Zoom", at=30, value=150)
    await expect(settings).to_contain_text(["Zoom: 100 → 100 at 0:00.00, 150 at 0:01.00", "Keyframes: 0 → 1"])

    line = await served("add_item/voice", text="こんにちは", character="ゆっくり霊夢", frame=400, speed=100)
    await ui.page.get_by_role("tab", name="Jobs").click()
    await ui.page.get_by_role("button", name="日本語").click()
    await served("edit_item/property", item_id=line["item_id"], prop="VoiceParameter.Speed", value=130)
    await expect(settings).to_contain_text(["声質 › 読み上げ速度: 100 → 130"])
    await served("edit_item/property", **text, prop="BasePoint", value="RightBottom")
    await expect(settings).to_have_text([re.compile("^文字揃え: [^A-Za-z]+ → 右揃え（下）$")])
    music = await served("add_item/audio", path=write_tone(tmp_path / "bgm.wav", 3), frame=370, layer=6)
    await served("duck_bgm", bgm_item_id=music["item_id"], duck_ratio=0.5, dry_run=False)
    await expect(settings.first).to_contain_text(re.compile(r"音量: (\d+) → \d+〜\1（6 点）"))
    await expect(settings.first.locator("polyline")).to_have_count(2)


async def test_emphasis_outlasts_a_new_reading_and_is_shown_by_its_words(ui, served, tmp_path):
    runs = [{"Start": 0, "Length": 3}, {"Start": 3, "Length": 2, "IsBold": True, "HasDecoration": True}]
    line = voice("𠮷は大事", 0, 60, Hatsuon="よし", Decorations=runs)
    await served("control/open", path=write_items(tmp_path / "強調.ymmp", [line]))
    await expect(ui.page.locator("h1")).to_have_text("強調")
    await ui.page.get_by_role("tab", name="Jobs").click()
    await served("edit_item/property", frame=0, layer=line["Layer"], prop="Hatsuon", value="よしわだいじ")
    await served("edit_item/property", frame=0, layer=line["Layer"], prop="Serif", value="別の話")
    await expect(ui.page.locator("#job-details .setting", has_text="別の話")).to_be_visible()
    assert "Emphasis: 大事 → none" in await ui.page.locator("#job-details .setting").all_inner_texts()


async def test_a_jobs_video_stays_its_own_and_goes_on_playing(ui, served, tmp_path):
    page, details, video = ui.page, ui.page.locator("#job-details"), tmp_path / "動画 #1.webm"
    await served("preview/watch", duration_ms=2000)
    await expect(details.locator("figure img")).to_have_count(2)
    await ui.until("document.querySelector('figure img').naturalWidth === 320")

    first = await served("control/export", path=video, end_frame=15, wait_seconds=120)
    await ui.until("document.querySelector('video')?.videoWidth === 320")
    await expect(details.locator(".path")).to_have_text(str(video))
    await expect(details.locator(".step", has_text="Rendered frames 0-15")).to_have_count(1)
    await ui.read("(window.player = Object.assign(document.querySelector('video'), {loop: true})).play()")
    gate = await served("qa_gate")
    await expect(row_of(ui, gate)).to_have_attribute("data-status", "completed")
    await page.get_by_role("button", name="日本語").click()
    await expect(details).to_contain_text("保存先")
    assert await ui.read("player.isConnected && !player.paused")
    await page.get_by_role("button", name="English").click()

    await served.result("control/export", path=video, end_frame=6, overwrite=True)
    await expect(row_of(ui, first)).to_have_attribute("aria-current", "true")
    await expect(details).to_contain_text("has been overwritten since")
    await expect(details.locator("video")).to_have_count(0)

    await served("control/save_as", path=tmp_path / "改名.ymmp")
    await expect(page.locator("h1")).to_have_text("改名")
    await row_of(ui, gate).click()
    await expect(details.locator(".entry strong")).to_have_text("Gap")
    await details.get_by_role("button", name="Turn into markers").click()
    await ui.until("state.book.markers[0]?.endTime === 30 && state.book.undoSteps.length")
    await ui.press("Control+z")
    await ui.saved()
    assert await markers(served) == {}


async def test_a_files_findings_are_marked_only_where_the_project_plays_them(ui, served, tmp_path):
    def picture(number):
        return np.full((36, 64, 3), 0 if number // 30 in (0, 3) else 60 + number, np.uint8)

    details, path = (
        ui.page.locator("#job-details"),
        write_video(tmp_path / "録画.mp4", 5, size=(64, 36), picture=picture),
    )
    check = await served("get_info/export_qa", path=path, require_audio=False)
    assert [each["startSeconds"] for each in check["issues"]] == [0, 3]
    await expect(details).to_contain_text("not about the project on the screen")
    await expect(details.get_by_role("button", name="Turn into markers")).to_have_count(0)

    clip = item("VideoItem", 300, 90, FilePath=str(path), ContentOffset="00:00:02")
    await served("control/open", path=write_items(tmp_path / "実況.ymmp", [clip]))
    await expect(ui.page.locator(".job-row", has_text="動画.ymmp").first).to_contain_text("In “動画”")
    await ui.page.get_by_label("Project to show").select_option(label="実況")
    await ui.saved()
    await served("control/open", path=tmp_path / "動画.ymmp")  # Claude goes on with the other one.
    await row_of(ui, check).click()
    await details.get_by_role("button", name="Turn into markers").click()
    await expect(ui.page.locator("#toast")).to_contain_text("added: 1. Left out, with no place on this timeline: 1.")
    marked = await markers(served, project=tmp_path / "実況.ymmp")
    assert [(each["time"], each["endTime"]) for each in marked.values()] == [(11, 12)]
    assert await markers(served) == {}

    await ui.page.evaluate(ANSWER_EACH_REQUEST_BEFORE_THE_NEXT)
    await ui.page.get_by_role("button", name="日本語").click()
    await expect(details.locator(".entry p.muted")).to_contain_text(["真っ黒", "真っ黒"])
    assert english_in(await ui.page.locator("#workspace .job-results").inner_text()) == []


async def test_a_failed_export_names_every_missing_file(ui, served, tmp_path):
    paths = [str(tmp_path / f"素材{number}.png") for number in range(25)]
    pictures = [item("ImageItem", 0, 30, layer, FilePath=path) for layer, path in enumerate(paths, 1)]
    await served("control/open", path=write_items(tmp_path / "欠け.ymmp", [text_item(0, 30), *pictures]))
    await served.fails("MEDIA_MISSING", "control/export", path=tmp_path / "out.mp4", wait_seconds=120)
    await expect(ui.page.locator("#job-details .path")).to_have_text(paths)
    await ui.page.get_by_role("button", name="日本語").click()
    await expect(ui.page.locator("#job-details .callout small").last).to_contain_text(re.compile("[ぁ-ん]"))
