import pytest
from playwright.async_api import expect

from tests.support.markers import add, add_range, apply, markers, update
from tests.support.processes import mcp_client
from tests.support.projects import text_item, write_items
from ymm4d.files import sidecar_path

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def settled(ui, call, revision):
    """Each marker's times, once the page shows that revision."""
    await ui.until(f"state.book.told.revision >= {revision} && !state.book.pending.length")
    assert (await call("marker_inspect"))["revision"] == revision
    return {key: (each["time"], each.get("endTime")) for key, each in (await markers(call)).items()}


async def test_dragging_previews_snaps_within_ten_pixels_and_commits_at_two_zoom_levels(ui, served):
    mouse, keyboard = ui.page.mouse, ui.page.keyboard
    await apply(served, add_range("r", 5, 8), add("m", 2), add("other", 14.5))
    revision, scales = 1, []
    for _ in range(2):
        await settled(ui, served, revision)
        scales.append(scale := await ui.read("view.scale"))

        await ui.drag(5, 9, pixels=-8)  # Its end comes near the clip's edge at 12 s.
        assert await ui.read("[state.guide, state.previews.get('r')]") == [12, {"time": 9, "endTime": 12}]
        assert (await markers(served))["r"]["time"] == 5
        await mouse.up()
        assert (await settled(ui, served, revision + 1))["r"] == (9, 12)

        await ui.drag(12, 14.5, pixels=9, lane_of="r")  # By its end, to another marker.
        await mouse.up()
        assert (await settled(ui, served, revision + 2))["r"] == (9, 14.5)

        await ui.drag(2, 0, pixels=12)
        assert await ui.read("state.guide") is None
        await keyboard.press("Escape")
        await mouse.up()
        await ui.drag(2, 0, pixels=7)
        assert await ui.read("state.guide") == 0
        await keyboard.down("Alt")
        await mouse.up()
        await keyboard.up("Alt")
        assert abs((await settled(ui, served, revision + 3))["m"][0] - 7 / scale) < 1 / 30 + 1 / scale
        assert (await markers(served))["m"]["time"] > 0

        await apply(served, update("r", time=5, endTime=8), update("m", time=2))
        revision += 4
        await ui.page.get_by_role("button", name="Zoom in").click()
    assert scales[1] == 2 * scales[0]

    await settled(ui, served, revision)
    await mouse.click(*await ui.point(3.5))
    await ui.page.locator('#picture[data-frame="105"]').wait_for()
    await ui.drag(2, 3.5, pixels=-6)  # To the playhead.
    await mouse.up()
    assert (await settled(ui, served, revision + 1))["m"] == (3.5, None)


async def test_the_ruler_scrubs_over_a_range_and_each_end_is_trimmed_alone(ui, served):
    page, mouse = ui.page, ui.page.mouse
    await apply(served, add_range("long", 40, 44), add_range("short", 20, 20.4))
    await settled(ui, served, 1)
    await ui.drag(42, 43)
    await mouse.up()
    assert await ui.read("state.playhead") == pytest.approx(43 * 30, abs=2)
    await ui.drag(20.35, 30.35)  # The tip of its flag is where it ends.
    await mouse.up()
    assert await settled(ui, served, 2) == {"short": (30, 30.4), "long": (40, 44)}

    await ui.drag(40, 30, lane_of="long")
    await mouse.up()
    assert (await settled(ui, served, 3))["long"] == (30, 44)
    await ui.press("Enter")
    await page.locator("[name=time]").fill("42")
    await ui.press("Enter")
    assert (await settled(ui, served, 4))["long"] == (42, 44)
    await ui.press("Escape", "Home", "Shift+ArrowRight", "i", "End", "ArrowRight", "Shift+ArrowRight")
    assert (await settled(ui, served, 5))["long"] == (1, 44)
    assert await ui.read("state.playhead") == 1799


async def test_typing_goes_into_the_new_note_however_slow_the_daemon_is(ui, served):
    page = ui.page
    await apply(served, add("old", 2, title="前の"))
    await settled(ui, served, 1)
    await ui.press("]", "Shift+ArrowRight")
    async with ui.slow_daemon():
        await ui.press("m", "Enter")
        await page.keyboard.type("m0-[")
        await ui.compose("じまく", "字幕")
        await ui.compose("を", "を", key="Escape")
        await expect(page.locator("#note-text")).to_have_value("m0-[字幕を")
        await ui.press("Enter")
        await expect(page.locator("#toolbar .chip")).to_have_text("Notes 1")
        await page.get_by_role("button", name="Add marker").click()
        await ui.compose("こうか", "効果", key="Escape")
        await ui.press("Escape")
        assert await ui.read("state.book.markers.map((each) => each.title)") == ["前の", "", "効果"]
        await expect(page.locator("#link")).to_have_text("Working…")
    await ui.saved()
    stored = [(each["type"], each["time"], each["title"], each["notes"]) for each in (await markers(served)).values()]
    assert stored == [("marker", 2, "前の", ""), ("note", 3, "", "m0-[字幕を"), ("marker", 3, "効果", "")]

    await page.get_by_role("button", name="Zoom in").click()
    scale = await ui.read("view.scale")
    await ui.press("ArrowRight", "Enter")
    await expect(page.get_by_label("Title", exact=True)).to_be_focused()
    assert await ui.read("[view.scale, state.playhead]") == [scale, 91]


async def test_an_edit_lands_in_the_project_that_it_began_in(ui, served, tmp_path):
    page, first = ui.page, tmp_path / "動画.ymmp"
    second, renamed = write_items(tmp_path / "別.ymmp", [text_item(0, 300)]), tmp_path / "改名.ymmp"
    for path in (first, second):
        await apply(served, add("intro", 2), project=path)

    async def show(path):
        await served("control/open", path=path)
        await expect(page.locator("h1")).to_have_text(path.stem)

    async def times():
        await ui.saved()
        return [[each["time"] for each in (await markers(served, project=path)).values()] for path in (first, second)]

    await settled(ui, served, 1)
    await ui.drag(2, 12)
    await show(second)
    await page.mouse.move(*await ui.point(7))
    await page.mouse.up()
    assert await times() == [[12], [2]]

    await show(first)
    await ui.press("Enter")
    await show(second)
    await page.get_by_role("button", name="Delete").click()
    assert await times() == [[], [2]]
    await ui.press("Escape")
    await page.locator("#toast").get_by_role("button", name="Undo").click()
    assert await times() == [[12], [2]]

    await page.get_by_label("Project to show").select_option(label="動画")
    await expect(page.locator("h1")).to_have_text("動画")
    assert (await served("get_info/project"))["projectPath"] == str(second)
    await ui.press("m")
    await page.keyboard.type("half")
    await served("control/save_as", project=first, path=renamed)
    await expect(page.locator("h1")).to_have_text("改名")
    await ui.press("Enter")
    await ui.saved()
    assert [each["notes"] for each in (await markers(served, project=renamed, markerType="note")).values()] == ["half"]
    await ui.press("Control+z", "Control+z")  # The history has come along.
    await ui.saved()
    assert [each["time"] for each in (await markers(served, project=renamed)).values()] == [2]
    assert await times() == [[12], [2]]


async def test_a_note_begun_as_the_manager_closes_keeps_the_keys(ui):
    await ui.press("Shift+M")
    await ui.page.evaluate(  # Both keys come before the dialog's close event, as they do on a busy machine.
        """() => new Promise((resolve) => {
            document.querySelector("#manager").addEventListener("close", resolve);
            for (const key of ["Escape", "m"]) {
                document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            }
        })"""
    )
    assert await ui.read("document.activeElement.id") == "note-text"


async def test_a_note_that_is_on_its_way_during_a_save_as_goes_to_the_new_name(ui, served, tmp_path):
    async with ui.slow_daemon():
        await ui.press("m", "a", "Enter")
        await served("control/save_as", path=tmp_path / "改名.ymmp")
    await ui.saved()
    assert [each["notes"] for each in (await markers(served)).values()] == ["a"]
    assert await markers(served, project=tmp_path / "動画.ymmp") == {}


async def test_an_offer_to_undo_in_another_project_takes_back_its_own_step_only(ui, served, tmp_path):
    page, first, toast = ui.page, tmp_path / "動画.ymmp", ui.page.locator("#toast")
    await ui.press("m", "a", "Enter", "m", "b")
    await served("control/open", path=write_items(tmp_path / "別.ymmp", [text_item(0, 300)]))
    await expect(page.locator("h1")).to_have_text("別")
    await ui.press("Enter")
    await toast.get_by_role("button", name="Undo").click()
    await ui.saved()
    assert [each["notes"] for each in (await markers(served, project=first)).values()] == ["a"]
    assert await toast.inner_text() == "Undid the change to “b”."


async def test_several_steps_are_undone_and_a_plans_chapter_follows_its_scene_again(ui, served):
    scenes = [
        {"id": name, "chapter": name, "items": [{"id": name, "type": "text", "text": name, "length": 300, "layer": 5}]}
        for name in ("one", "two")
    ]
    await served("apply_edit", plan={"scenes": scenes}, idempotency_key="plan")
    await apply(served, add("note", 31, markerType="note", notes="後半へ"))
    await settled(ui, served, 1)
    original = await markers(served)
    async with ui.slow_daemon():
        await ui.press("]", "Delete", "]", ".", "]", "Delete")
        assert await ui.read("state.book.markers.map((each) => each.id)") == ["chapter:two"]
    await ui.saved()
    edited = await markers(served)
    assert list(edited) == ["chapter:two"] and "followsScene" not in edited["chapter:two"]

    await served("edit_item/shift", from_frame=900, delta=300)
    await ui.press("Control+z", "Control+z", "Control+z")
    await ui.saved()
    assert await markers(served) == original | {"note": original["note"] | {"time": 41, "frame": 1230}}
    await ui.press("Control+y", "Control+Shift+z", "Control+y")
    await ui.saved()
    assert await markers(served) == edited


async def test_notes_pass_between_the_page_and_mcp_and_only_a_button_overwrites(ui):
    page, notes = ui.page, ui.page.locator("#manager textarea")
    async with mcp_client() as claude:
        await page.keyboard.press("Shift+M")
        await page.get_by_role("button", name="Note at the playhead").click()
        await page.get_by_label("Title", exact=True).fill("字幕")
        await notes.fill("ここを\n直して𠮷")
        await page.get_by_role("button", name="Save", exact=True).click()
        await settled(ui, claude, 2)
        [(note_id, note)] = (await markers(claude, markerType="note")).items()
        assert (note["title"], note["notes"]) == ("字幕", "ここを\n直して𠮷")

        await notes.fill("書きかけ")
        reply = add("reply", 3, markerType="note", title="テロップを直しました", notes="ＢＧＭ も")
        await apply(claude, reply, update(note_id, title="字幕 1"))
        await expect(page.locator(".marker-row strong")).to_have_text(["字幕 1", "テロップを直しました"])
        await page.get_by_role("searchbox").fill("bgm　てろっぷ")
        await expect(page.locator(".marker-row strong")).to_have_text(["テロップを直しました"])
        await expect(notes).to_have_value("書きかけ")

        await apply(claude, update(note_id, notes="Claude の返事"))
        await settled(ui, claude, 4)
        await ui.press("Escape", "Escape")
        await expect(page.locator("#refusals .typed")).to_have_text(["Claude の返事", "書きかけ"])
        assert (await markers(claude))[note_id]["notes"] == "Claude の返事"
        await page.get_by_role("button", name="Keep mine").click()
        await settled(ui, claude, 5)
        assert (await markers(claude))[note_id]["notes"] == "書きかけ"
        await ui.press("Control+z")
        await settled(ui, claude, 6)
        assert (await markers(claude))[note_id]["notes"] == "Claude の返事"


async def test_markers_can_be_moved_changed_and_deleted_by_keyboard(ui, served):
    page = ui.page
    await apply(served, add("m", 2))
    await settled(ui, served, 1)
    await ui.press("]", ".", ".", ".")
    assert list((await settled(ui, served, 4)).values()) == [(2.1, None)]
    await ui.press("Enter", "Tab", "ArrowRight", "ArrowRight")  # From marker past chapter to range.
    await page.locator("[name=time]").fill("０：０３．５")
    await ui.press("Enter")
    assert list((await settled(ui, served, 5)).values()) == [(3.5, 5.1)]
    await ui.press("Escape")
    await expect(page.locator("#rail")).to_be_focused()
    await ui.press(">", ">", ">")
    assert list((await settled(ui, served, 8)).values()) == [(3.5, 5.2)]
    await ui.press("Delete")
    assert await settled(ui, served, 9) == {}
    await page.locator("#toast").get_by_role("button", name="Undo").click()
    assert list((await settled(ui, served, 10)).values()) == [(3.5, 5.2)]


async def test_a_click_survives_a_change_that_arrives_while_the_button_is_down(ui, served):
    await ui.page.get_by_role("button", name="Zoom in").hover()
    await ui.page.mouse.down()
    await apply(served, add("a", 1, markerType="note"))
    await settled(ui, served, 1)
    await ui.page.mouse.up()
    await expect(ui.page.locator("#toolbar .chip")).to_have_text("Notes 1")
    assert not await ui.read("view.fitted")


async def test_text_stays_text_and_a_damaged_file_is_shown(ui, served, tmp_path):
    page, markup = ui.page, "<script>document.title='x'</script><img src=x onerror=alert(1)>"
    await apply(served, add(markup, 1, title=markup, notes=markup))
    await served("add_item/text", text=markup, layer=3, length=30)
    await expect(page.locator("#job-details .entry strong")).to_have_text(markup)
    await page.get_by_role("button", name="日本語").click()
    await page.keyboard.press("Shift+M")
    await page.locator(".marker-row").click()
    await expect(page.locator(".marker-row strong")).to_have_text(markup)
    await expect(page.get_by_label("本文", exact=True)).to_have_value(markup)
    assert (await page.title(), await page.locator("body script, img[src=x]").count()) == ("動画 – ymm4d", 0)

    await ui.press("Escape", "m")
    await page.keyboard.type("kept")
    sidecar_path(tmp_path / "動画.ymmp").write_bytes(b"{")
    await ui.press("Enter")
    await expect(page.locator("#refusals .typed")).to_have_text("kept")
    await expect(page.locator("#banners")).to_contain_text("動画.ymm4d.json")
    assert sidecar_path(tmp_path / "動画.ymmp").read_bytes() == b"{"


async def test_a_dragged_note_follows_what_it_was_dropped_on_until_told_not_to(ui, served):
    page = ui.page
    await apply(served, add("n", 2, markerType="note"))
    await settled(ui, served, 1)
    await ui.drag(2, 30, pixels=3)
    await page.mouse.up()
    await settled(ui, served, 2)
    await served("edit_item/shift", from_frame=900, delta=150)
    await ui.until("state.book.markers[0].time === 35")
    await page.keyboard.press("Enter")
    await expect(page.locator(".followed")).to_have_text("On “後半”")

    await served("edit_item/delete", item_id=(await markers(served))["n"]["followsItem"]["item_id"])
    await expect(page.locator(".marker-row")).to_contain_text("Removed: “後半”")
    await served("control/undo")
    await expect(page.locator(".followed")).to_have_text("On “後半”")

    await page.get_by_label("Move with the line or clip").uncheck()
    await page.get_by_role("button", name="Save", exact=True).click()
    await settled(ui, served, 3)
    await served("control/undo")
    assert await settled(ui, served, 3) == {"n": (35, None)}
