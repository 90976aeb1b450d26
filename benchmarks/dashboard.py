"""The dashboard's frame times with 5,000 items and 1,000 markers, beside the same page with next to nothing."""

import asyncio
import os
import random
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from playwright.async_api import Browser

from benchmarks.harness import Row, percentile, print_table
from tests.support.browser import Dashboard, chromium, new_link
from tests.support.markers import add, add_range, apply
from tests.support.processes import Daemon
from tests.support.projects import text_item, write_items
from ymm4d.home import Home

LAYERS = 10
SECONDS = 2000
STEPS = 90
TARGET_MILLISECONDS = 33
SCROLL_MILLISECONDS = 400  # Scrolling goes on after its event, and would take the marker from under the pointer.

_RECORD = """() => {
    window.stamps = [];
    const note = (stamp) => (stamps.push(stamp), requestAnimationFrame(note));
    window.recording ??= requestAnimationFrame(note);
}"""


async def open_project(daemon: Daemon, path: Path, items: int, markers: int) -> None:
    chance, slot = random.Random(0), SECONDS * 30 * LAYERS // items
    captions = [
        text_item(n // LAYERS * slot, chance.randint(slot // 2, slot), n % LAYERS, Text=f"これは {n} 番目の字幕です")
        for n in range(items)
    ]
    await daemon("control/open", path=write_items(path, captions))
    operations = [add("dragged", SECONDS / 2, title="動かす")]
    for number in range(markers - 1):
        start, title = chance.uniform(0, SECONDS - 10), f"確認する点 {number}"
        ranged = add_range(f"m{number}", start, start + 5, title=title, color="rose")
        operations.append(add(f"m{number}", start, title=title) if number % 3 else ranged)
    await apply(daemon, *operations)


async def scroll_and_drag(ui: Dashboard, zoom_steps: int) -> list[float]:
    """Milliseconds between animation frames, under real wheel and pointer events."""
    page = ui.page
    await page.locator("#rail").focus()
    for key in ["0", *["+"] * zoom_steps]:
        await page.keyboard.press(key)
    box = await page.locator("#rail").bounding_box()
    assert box
    await page.mouse.move(box["x"] + 600, box["y"] + 200)
    await page.evaluate(_RECORD)
    for step in range(STEPS):
        await page.mouse.wheel(120, 12 if step % 20 < 10 else -12)
    assert await ui.read("view.left > 0") == bool(zoom_steps)
    stamps = [await page.evaluate("stamps")]

    seconds, revision = await ui.read(
        "[state.markers.markers.find((each) => each.id === 'dragged').time, state.markers.revision]"
    )
    await page.wait_for_timeout(SCROLL_MILLISECONDS)
    await ui.read(f"(await import('/ui/timeline/view.js')).reveal({seconds})")
    await page.wait_for_timeout(SCROLL_MILLISECONDS)
    x, y = await ui.point(seconds)
    await page.mouse.move(x, y)
    await page.evaluate(_RECORD)
    await page.mouse.down()
    await page.mouse.move(x - 200, y, steps=STEPS)
    await page.mouse.up()
    await ui.until(f"state.markers.revision === {revision + 1}")
    stamps.append(await page.evaluate("stamps"))
    return [later - earlier for run in stamps for earlier, later in pairwise(run)]


async def measure(browser: Browser, daemon: Daemon) -> tuple[float, dict[str, list[float]]]:
    start = time.perf_counter()
    ui = await Dashboard.open(browser, new_link(daemon))
    await ui.until("view.lane.length && document.querySelector('#picture')")
    opening = time.perf_counter() - start
    views = {"whole timeline": 0, "8x zoom": 3, "64x zoom": 6}
    frames = {name: await scroll_and_drag(ui, steps) for name, steps in views.items()}
    assert not ui.problems, ui.problems
    await ui.page.context.close()
    return opening, frames


async def main(folder: Path) -> None:
    os.environ["YMM4D_EDITOR"] = "file"
    with Daemon(Home(folder / "home")) as daemon:
        daemon.start()
        async with chromium() as browser:
            await open_project(daemon, folder / "small.ymmp", LAYERS, 1)
            _, small = await measure(browser, daemon)
            await open_project(daemon, folder / "large.ymmp", 5000, 1000)
            opening, large = await measure(browser, daemon)
    rows = []
    for name, times in large.items():
        ours, floor = percentile(times, 95), percentile(small[name], 95)
        share = sum(each < TARGET_MILLISECONDS for each in times) / len(times)
        shown = f"{ours:.1f} ms; {share:.1%} of {len(times)} frames under {TARGET_MILLISECONDS} ms"
        reference = f"{floor:.1f} ms with {LAYERS} items"
        rows.append(Row(f"Frame time, p95, {name}", shown, reference, f"{ours / floor:.2f}x", "95%", share >= 0.95))
    print_table(rows)
    print(f"\nThe large project's page showed its timeline and picture after {opening:.2f} s. Software rendering.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
