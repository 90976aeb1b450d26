"""How planning, diffing, validating and reflowing grow from 500 to 5,000 items, in the file editor.

Voices are estimated, so the figures are the daemon's own work.
"""

import asyncio
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Row, print_table
from tests.support.calls import Caller
from tests.support.media import write_picture, write_tone
from tests.support.plans import dialogue, item, plan
from ymm4d.config import Config
from ymm4d.dispatch.service import Service
from ymm4d.home import Home
from ymm4d.tuning import tune_daemon

SMALL, LARGE, ROUNDS = 500, 5000, 3
FEW_LINES, MANY_LINES = 200, 2000
SCENE_ITEMS = 25


def plan_of(count: int, picture: Path, music: Path) -> dict:
    """Scenes of twenty lines, four pictures and ducked music."""
    scenes = []
    for number in range(count // SCENE_ITEMS):
        lines = dialogue(20, 20 * number + 1)
        spans = [[lines[first]["id"], lines[first + 4]["id"]] for first in range(0, 20, 5)]
        pictures = [item(f"p{span[0]}", "image", picture, during=span, zoom=60) for span in spans]
        scenes.append([*lines, *pictures, item(f"m{number}", "bgm", music, loop=True, duck=True)])
    return plan(*scenes, gap=20)


def themed_plan(count: int, picture: Path) -> dict:
    """Chapters of twenty lines, each line with a coloured word, and a figure."""
    scenes = [
        {
            "id": f"s{first}",
            "chapter": f"その{first}",
            "items": [*dialogue(20, first), item(f"p{first}", "image", picture)],
        }
        for first in range(1, count, 20)
    ]
    return plan(*scenes, theme="kaisetsu", cards={"title": "題"}, styles={"dialogue": {"emphasis": ["ばんめ"]}})


async def measure(folder: Path) -> list[Row]:
    call = Caller(await Service.start(Home(folder / "home"), Config(editor="file")))
    media = write_picture(folder / "p.png"), write_tone(folder / "m.wav")
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)

    async def timed(name: str, count: int, action: str, **arguments: object) -> dict:
        start = time.perf_counter()
        reply = await call.reply(action, **arguments, **({} if action == "validate" else {"wait_seconds": 600}))
        seconds[name, count].append(time.perf_counter() - start)
        assert reply["success"] != (name == "refuse"), reply
        return reply

    for number in range(ROUNDS):
        for count in (SMALL, LARGE):
            whole = {"plan": plan_of(count, *media), "idempotency_key": "k"}
            first_line = {
                "idempotency_key": "k",
                "patch": {"set": {"l1": {"text": "さいしょのせりふを、ながくしました"}}},
            }
            await call("control/new", path=folder / f"{count}-{number}.ymmp", force=True)
            await timed("Preview a new plan", count, "plan_edit", **whole)
            assert (await timed("Apply it", count, "apply_edit", **whole))["added"] == count
            await timed("Diff a reworded first line", count, "plan_edit", **first_line)
            assert (await timed("Reflow after it", count, "apply_edit", **first_line))["kept"] == 0
            await timed("Validate", count, "validate")
        for count in (FEW_LINES, MANY_LINES):
            await call("control/new", path=folder / f"themed-{count}-{number}.ymmp", force=True)
            await call("apply_edit", plan=themed_plan(count, media[0]), idempotency_key="k", wait_seconds=600)
            assert (await timed("themed", count, "apply_edit", **first_line))["voices_made"] == 1
        await call("control/new", path=folder / f"lines-{number}.ymmp", force=True)
        await timed("lines", 200, "apply_edit", plan=plan(*(dialogue(20, first) for first in range(1, 200, 20))))
        await timed("refuse", 0, "apply_edit", plan=plan_of(10_025, *media))
    await call.service.stop()

    median = {key: statistics.median(values) for key, values in seconds.items()}
    rows = []
    for name in [name for name, count in median if count == LARGE]:
        small, large = median[name, SMALL], median[name, LARGE]
        figures = (f"{large * 1000:.0f} ms", f"{small * 1000:.0f} ms for {SMALL}", f"{large / small:.1f}x")
        rows.append(Row(f"{name}, {LARGE:,} items", *figures, "about 10x (under 15x)", large < 15 * small))
    for name, key in (("Apply 200 lines in 10 scenes", ("lines", 200)), ("Refuse 10,025 items", ("refuse", 0))):
        rows.append(Row(name, f"{median[key] * 1000:.0f} ms", "", "", "under 300 ms", median[key] < 0.3))
    few, many = median["themed", FEW_LINES], median["themed", MANY_LINES]
    name = "Reword the first of {:,} themed lines".format
    rows.append(Row(name(FEW_LINES), f"{few * 1000:.0f} ms", "", "", "under 500 ms", few < 0.5))
    figures = (f"{many * 1000:.0f} ms", f"{few * 1000:.0f} ms for {FEW_LINES}", f"{many / few:.1f}x")
    rows.append(Row(name(MANY_LINES), *figures, "about 10x (under 15x)", many < 15 * few))
    return rows


if __name__ == "__main__":
    os.environ["YMM4D_DRAFT_VOICE"] = "off"
    tune_daemon()  # The service runs in this process, and must collect garbage as the daemon does.
    with tempfile.TemporaryDirectory() as directory:
        print_table(asyncio.run(measure(Path(directory))))
