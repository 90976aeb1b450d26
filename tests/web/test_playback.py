import wave

import numpy as np
import pytest
from playwright.async_api import expect

from tests.support.markers import markers
from tests.support.projects import item, text_item, write_items

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Each piece of sound that the page starts, as [when, seconds skipped, seconds, first sample].
LISTEN = """() => {
    const { start } = AudioBufferSourceNode.prototype;
    window.pieces = [];
    AudioBufferSourceNode.prototype.start = function (when, offset) {
        pieces.push([when, offset, this.buffer.duration, this.buffer.getChannelData(1)[0]]);
        start.call(this, when, offset);
    };
}"""


@pytest.fixture
def items(dialogue, tmp_path):
    """The dialogue over a minute of sound whose level, in hundredths, is the time in seconds."""
    with wave.open(str(path := tmp_path / "clock.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((np.arange(60 * 8000) / 8000 / 100 * 32768).astype("<i2").tobytes())
    return [text_item(0, 1800), *dialogue, item("AudioItem", 0, 1800, 5, FilePath=str(path), Volume=100)]


async def test_it_plays_from_the_playhead_and_sound_waits_with_the_picture(ui, served):
    page = ui.page
    await page.evaluate(LISTEN)
    await page.get_by_role("button", name="こんにちは").click()
    await ui.press("Space")
    await ui.until("pieces.some((each) => each[3] !== pieces[0][3]) && state.playhead > 35")
    first, *later = await ui.read("pieces")
    second = next(each for each in later if each[3] != first[3])
    assert (first[1], first[3] * 100) == pytest.approx((0, 1), abs=0.02)
    assert second[3] * 100 == pytest.approx(1 + first[2], abs=0.02)

    await served("add_item/text", text="編集", layer=7, length=30)
    await page.get_by_role("button", name="日本語").click()
    await ui.until("state.timeline.items.length === 6 && state.playing && !state.buffering")
    async with ui.slow_daemon():
        await ui.until("state.buffering && ((window.pieces = []), (window.waitsAt = state.playhead))")
        await ui.until("Math.abs(document.querySelector('#picture').dataset.frame - state.playhead) <= 3")
    await ui.until("pieces.length")
    (_, skipped, _, level), waits_at = await ui.read("[pieces[0], waitsAt]")
    assert level * 100 + skipped == pytest.approx(waits_at / 30, abs=0.04)

    await ui.press("End")
    await ui.until("!state.playing && state.playhead === 1799")


async def test_the_script_follows_and_one_key_leaves_a_note_on_its_line(ui, served, tmp_path):
    page, current = ui.page, ui.page.locator(".script-row[aria-current]")
    await expect(page.locator(".line").first).to_have_text("0:01ゆっくり霊夢こんにちはこんにちわ")
    flag = tmp_path / "flag"
    await served("test_wait", until=flag, wait_seconds=0)
    await expect(page.locator(".glance")).to_contain_text("50%")
    flag.touch()
    await ui.press("ArrowDown", "ArrowDown")  # The first of two that are spoken together.
    await expect(current).to_contain_text("せーの")
    await page.locator('#picture[data-frame="180"]').wait_for()
    ids = {each["text"]: each["item_id"] for each in (await served("get_info/items"))["items"]}

    await ui.press("m")
    await served("edit_item/shift", from_frame=180, delta=300)  # Claude moves the line while the note is typed.
    await ui.compose("はやく", "速く")
    await ui.press("Enter")
    await ui.saved()
    [note] = (await markers(served)).values()
    assert (note["notes"], note["frame"], note["followsItem"]["item_id"]) == ("速く", 480, ids["せーの"])
    await expect(page.locator(".script-row", has_text="せーの").locator(".line-note")).to_have_text("速く")

    await page.get_by_role("button", name="こんにちは").click()
    await ui.press("m")
    await served("edit_item/delete", item_id=ids["こんにちは"])
    await page.keyboard.type("why")
    await ui.press("Enter")
    await ui.saved()
    orphan = next(iter((await markers(served)).values()))
    assert (orphan["title"], orphan["notes"], orphan.get("followsItem")) == ("こんにちは", "why", None)


async def test_a_note_keeps_the_keys_through_clicks_and_an_empty_one_moves_to_the_line_clicked(ui, served):
    page = ui.page
    ids = {each["text"]: each["item_id"] for each in (await served("get_info/items"))["items"]}
    await page.get_by_role("button", name="こんにちは").click()
    await ui.press("m")
    await page.get_by_role("button", name="いくぜ").click()  # The wrong line, noticed before typing.
    await page.keyboard.type("too ")
    await page.get_by_role("button", name="こんにちは").click()  # To compare.
    await page.locator("#picture").click()
    await page.keyboard.type("calm")
    await ui.press("Enter", "Backspace")  # One Enter too many is common with an IME.
    await ui.saved()
    notes = [(each["notes"], each["followsItem"]["item_id"]) for each in (await markers(served)).values()]
    assert notes == [("too calm", ids["いくぜ"])]


async def test_a_project_opens_with_its_voices_in_sight(ui, served, dialogue, tmp_path):
    backgrounds = [text_item(0, 300, layer) for layer in range(20)]
    lines = [line | {"Layer": line["Layer"] + 20} for line in dialogue]
    await served("control/open", path=write_items(tmp_path / "テーマ.ymmp", backgrounds + lines))
    await expect(ui.page.locator("h1")).to_have_text("テーマ")
    assert await ui.read("view.top > 0 && view.top + view.height >= document.querySelector('#rail').scrollHeight - 23")
