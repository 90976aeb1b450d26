"""The stored plan follows undo, and any one revision can be reverted."""

import gzip
import json
import random
from pathlib import Path

import pytest

from tests.plans.handmade import LONG, SHORT
from tests.plans.test_revising import LONGER, by_hand, made, patch  # noqa: F401
from tests.support.media import write_picture
from tests.support.plans import CLOSING_PAUSE, dialogue, item, line, placed, plan, span, timeline, value
from ymm4d.plans.storing import history
from ymm4d.plans.workflow.store import PLAN, plan_scenes
from ymm4d.timeline.deltas import delta, with_delta

# ruff: noqa: F811

OTHER = {"set": {"l5": {"text": "べつのせりふ"}}}
CHANGES = {
    "rewording": LONGER,
    "setting": {"set": {"pic": {"zoom": 50}}},
    "insertion": {"insert": [{"after": "l2", "items": [line("new")]}]},
    "removal": {"remove": ["l1"]},
    "pause": {"set_plan": {"gap": 3}},
}


async def stored(call, **options):
    return await call("get_info/plan", idempotency_key="k", **options)


async def chapters(call):
    app = call.service.app
    return [scene.chapter for scene in await plan_scenes(app.documents, await app.snapshot())]


@pytest.mark.parametrize("changes", CHANGES.values(), ids=CHANGES)
async def test_an_undone_revision_stays_undone(call, made, changes):
    first = (await stored(call))["plan"]
    await patch(call, OTHER)
    wanted = await timeline(call)
    await call("control/undo")
    await patch(call, changes)
    await call("control/undo")
    assert (await stored(call))["plan"] == first
    reply, _ = await patch(call, OTHER)
    assert (await timeline(call), reply["warnings"], reply.get("manual_changes_kept")) == (wanted, [], None)


async def test_the_plan_follows_a_persons_undo_and_redo_in_ymm4(call, stand_in):
    await call("control/open", path=stand_in.project, editor="ymm4")
    first = await call("apply_edit", plan=plan(dialogue(5)), idempotency_key="k")
    second, _ = await patch(call, LONGER)
    for act, expected in ((stand_in.undo, first), (stand_in.redo, second), (stand_in.undo, first)):
        act()
        assert (await stored(call))["plan_hash"] == expected["plan_hash"]
    _, at = await patch(call, OTHER)
    assert (at["l2"].text, at["l3"].frame) == (dialogue(2)[1]["text"], at["l2"].end)


@pytest.mark.parametrize("later", [[], [LONGER]])
async def test_a_value_that_is_set_back_by_hand_stays(call, made, later):
    for changes in ({"set": {"pic": {"zoom": 50}}}, {"set": {"pic": {"zoom": 80}}}, *later):
        await patch(call, changes)
    await by_hand(call, made["pic"], "Zoom", 50)
    _, at = await patch(call, OTHER)
    assert (value(at["pic"], "Zoom"), at["l2"].text != made["l2"].text) == (50, bool(later))


async def test_words_that_are_typed_back_by_hand_stay(call, made):
    await patch(call, LONGER)
    await patch(call, {"set": {"pic": {"zoom": 50}}})
    await by_hand(call, made["l2"], "Serif", made["l2"].text)
    assert (await patch(call, OTHER))[1]["l2"].text == made["l2"].text


async def test_a_revision_that_a_later_one_cancels_is_not_taken_for_undone(call, made):
    for changes in (LONGER, {"set": {"l2": {"text": made["l2"].text}}}):
        await patch(call, changes)
    assert not any(each.get("undone") for each in (await stored(call))["revisions"])


async def test_a_project_that_is_reopened_unsaved_has_the_plan_that_it_was_saved_with(call, made, project):
    saved, _ = await patch(call, CHANGES["setting"])
    await call("control/save")
    wanted = await timeline(call)
    for changes in (LONGER, CHANGES["insertion"], {"remove": ["l1", "new"]}, {"set": {"l2": {"text": SHORT}}}):
        await patch(call, changes)
    await call("control/open", path=project, force=True)
    assert (await call("get_info/plan"))["plans"][0]["plan_hash"] == saved["plan_hash"]
    assert (await call("apply_edit", idempotency_key="k"))["replayed"] and await timeline(call) == wanted


async def test_a_chapter_goes_with_its_revision_unless_that_was_no_undo_step(call, made):
    await patch(call, {**LONGER, "set_scenes": {"s1": {"chapter": "前半"}}})
    await patch(call, {"set_scenes": {"s2": {"chapter": "後半"}}})
    await call("control/undo")
    assert await chapters(call) == [None, "後半"]
    _, at = await patch(call, OTHER)
    assert (at["l2"].text, await chapters(call)) == (made["l2"].text, [None, "後半"])


async def test_revisions_are_listed(call, made):
    first, _ = await patch(call, {**LONGER, **CHANGES["insertion"]})
    await patch(call, CHANGES["removal"])
    await call("control/undo")
    await call("control/revert", job_id=first["job_id"])
    listed = (await stored(call))["revisions"]
    assert listed[2]["job_id"] == first["job_id"] and listed == (await stored(call, revisions=True))["revisions"]
    assert [{name: each[name] for name in each.keys() - {"job_id", "created_at"}} for each in listed] == [
        {"revision": 4, "set": ["l2"], "remove": ["new"], "reverts": 2},
        {"revision": 3, "remove": ["l1"], "undone": True},
        {"revision": 2, "set": ["l2"], "insert": ["new"]},
        {"revision": 1},
    ]


async def test_removed_lines_come_back_after_the_scenes_were_swapped(call, project_in_each_editor, picture):
    scenes = [[*dialogue(4), item("pic", "image", picture, during=["l1", "l3"])], dialogue(3, 5)]
    await call("apply_edit", plan=plan(*scenes, gap=5), idempotency_key="k")
    removal, _ = await patch(call, {"remove": ["l1", "l2", "l6"]})
    swapped = (await stored(call))["plan"]
    await call("apply_edit", idempotency_key="k", revise=True, plan={**swapped, "scenes": swapped["scenes"][::-1]})
    await call("control/revert", job_id=removal["job_id"])
    at = await placed(call)
    assert list(at) == ["l5", "l6", "l7", "l1", "l2", "l3", "l4", "pic"]
    assert (at["l6"].frame, at["l1"].frame) == (at["l5"].end + 5, at["l7"].end)
    assert span(at["pic"]) == (at["l1"].frame, at["l3"].end)
    assert (await call("control/revert", job_id=removal["job_id"]))["reverted"] == 0


@pytest.mark.parametrize("first", CHANGES)
async def test_reverting_one_revision_leaves_the_timeline_of_the_others(call, made, first):
    others = [changes for name, changes in CHANGES.items() if name != first]
    for changes in others:
        await patch(call, changes)
    wanted = await timeline(call)
    for _ in others:
        await call("control/undo")
    revision, _ = await patch(call, CHANGES[first])
    for changes in others:
        await patch(call, changes)
    before = await timeline(call)
    assert (await call("control/revert", job_id=revision["job_id"], dry_run=True))["reverted"]
    revert = await call("control/revert", job_id=revision["job_id"])
    assert await timeline(call) == wanted and (await call("apply_edit", idempotency_key="k"))["replayed"]
    await call("control/revert", job_id=revert["job_id"])
    assert await timeline(call) == before and (await call("apply_edit", idempotency_key="k"))["replayed"]


async def test_a_revision_whose_line_was_reworded_again_is_not_reverted(call, made):
    before = await timeline(call)
    first, _ = await patch(call, LONGER)
    second, _ = await patch(call, {"set": {"l2": {"text": SHORT}}})
    refused = await call.fails("REVERT_CONFLICT", "control/revert", job_id=first["job_id"])
    assert refused["conflicts"] == [{"id": "l2", "fields": ["text"]}]
    await call(
        "batch",
        edits=[{"action": "control", "sub_action": "revert", "job_id": each["job_id"]} for each in (second, first)],
    )
    reply, _ = await patch(call, {})
    assert (await timeline(call), reply["replayed"]) == (before, True)


async def test_a_revision_is_reverted_where_its_job_is_not_known(call, made):
    before = await timeline(call)
    revision, _ = await patch(call, {**LONGER, "remove": ["l1"]})
    await call("control/save")
    await call("control/prune_jobs", older_than_days=0)
    await call.fails("JOB_NOT_FOUND", "get_info/job", job_id=revision["job_id"])
    await call("control/revert", job_id=revision["job_id"])
    assert await timeline(call) == before


async def test_the_history_is_bounded(call, made, monkeypatch):
    monkeypatch.setattr(history, "REVISIONS_KEPT", 6)
    monkeypatch.setattr(history, "_BYTES_KEPT", 6000)
    app, sizes = call.service.app, []
    for number in range(16):
        await patch(call, {"set": {"l1": {"text": (LONG, SHORT)[number % 2]}}})
        sizes.append(len(json.dumps(await app.documents.get((await app.project()).pin.project_key, PLAN, "k"))))
    assert sizes[-1] < 1.02 * sizes[9] and len((await stored(call))["revisions"]) == 6
    await call("control/undo")
    assert (await patch(call, OTHER))[1]["l1"].text.replace("\n", "") == LONG


def test_a_delta_leads_from_any_value_to_any_other():
    dice = random.Random(0)

    def some(depth):
        choices = [None, 1, "a", [], {}]
        if depth:
            choices += [
                [some(depth - 1) for _ in range(dice.randint(1, 3))],
                {dice.choice("01a"): some(depth - 1) for _ in range(2)},
            ] * 4
        return dice.choice(choices)

    for _ in range(500):
        source, target = {"value": some(3)}, {"value": some(3)}
        assert with_delta(source, json.loads(json.dumps(delta(source, target)))) == target


async def open_version_1(call, tmp_path, name, stage=-1):
    """A project, as saved at some stage, with the documents that the last release had stored by the end."""
    text = gzip.decompress(Path(__file__).with_name("stored-version-1.json.gz").read_bytes()).decode()
    kept = json.loads(text.replace("FOLDER", tmp_path.as_posix()))[name]
    (path := tmp_path / "旧.ymmp").write_text(json.dumps(kept["projects"][stage]), encoding="utf-8-sig")
    await call("control/open", path=path)
    app = call.service.app
    for document in kept["documents"]:
        await app.documents.put((await app.project()).pin.project_key, *document)
    return await placed(call)


@pytest.mark.parametrize(("stage", "zoom"), [(0, 50), (1, 50), (2, 80), (3, 80)])
async def test_a_version_1_plan_is_revised_as_the_timeline_has_it(call, tmp_path, stage, zoom):
    before = await open_version_1(call, tmp_path, "written", stage)
    assert ("l1" in before, "new" in before) == (stage < 3, stage == 3)
    reply, at = await patch(call, {"set": {"l3": {"text": LONG}}})
    assert (reply["voices_made"], reply["added"], reply["removed"], reply["warnings"]) == (1, 0, 0, [])
    assert (span(at["l2"]), at["l3"].frame, at["l4"].frame) == (span(before["l2"]), before["l3"].frame, at["l3"].end)
    assert (span(at["cap"]), value(at["cap"], "Zoom")) == (span(at["l3"]), zoom)


async def test_a_version_1_plan_keeps_its_layers_and_its_empty_scene(call, tmp_path):
    write_picture(tmp_path / "fig.png", size=(40, 40))
    write_picture(tmp_path / "bg.png")
    before = await open_version_1(call, tmp_path, "stacked")
    assert before["flash"].length == 1 and before["fig"].layer < before["bg"].layer
    for change in ({"set": {"l2": {"text": LONG}}}, {"remove": ["l2"]}):
        _, at = await patch(call, change)
        assert all(at[name].summary() == before[name].summary() for name in ("flash", "l1", "fig", "bg"))
    assert at["cap"].length == 90
    _, at = await patch(call, {"set_plan": {"theme": "story"}})
    assert at["l1"].frame == 90


async def test_a_version_1_revision_is_listed_and_reverted(call, tmp_path):
    await open_version_1(call, tmp_path, "written")
    await patch(call, OTHER)
    rewording = (await stored(call))["revisions"][3]
    assert rewording["set"] == ["l2"]
    await call("control/revert", job_id=rewording["job_id"])
    at = await placed(call)
    assert (at["l2"].text, at["l3"].frame, at["l5"].text) == (dialogue(2)[1]["text"], at["l2"].end + 10, "べつのせりふ")


@pytest.mark.parametrize("stage", [0, 1])
@pytest.mark.parametrize("text", [LONG, SHORT], ids=["longer", "shorter"])
async def test_a_plan_that_version_1_adopted_follows_the_map_of_time(call, tmp_path, stage, text):
    before = await open_version_1(call, tmp_path, "adopted", stage)
    reply, at = await patch(call, {"set": {"line2": {"text": text}, "line3": {"text": text}}})
    assert at["line2"].frame < at["text1"].end == at["text2"].frame < at["line2"].end == at["line3"].frame
    assert (at["line4"].frame, span(at["audio1"])) == (at["line3"].frame, span(before["audio1"]))
    assert (at["line5"].text, at["text2"].end, reply["warnings"]) == (before["line5"].text, at["line5"].end, [])


async def test_readings_are_reverted_after_their_scenes_were_swapped(call, project):
    await call("apply_edit", plan=plan([line("a", "はくれい"), line("b")], [line("c")]), idempotency_key="k")
    await call("set_readings", readings={"はくれい": "はくらい"})
    former = (await placed(call))["a"].data["Hatsuon"]
    mended = await call("set_readings", readings={"はくれい": "はくれいじんじゃのみこ", "こんにちは": "やあ"})
    await patch(call, {"move": [{"id": "s2", "before": "s1"}], "set": {"a": {"pause_after": 7}}})
    assert "note" in await call("control/revert", job_id=mended["job_id"], dry_run=True)
    assert call.service.app.config.readings["こんにちは"] == "やあ"
    reply = await call("control/revert", job_id=mended["job_id"])
    assert reply["readings"] == {"はくれい": "はくらい", "こんにちは": None}
    assert call.service.app.config.readings == {"はくれい": "はくらい"}
    at = await placed(call)
    assert (at["a"].data["Hatsuon"], at["a"].frame, at["b"].frame) == (former, at["c"].end, at["a"].end + 7)


async def test_a_rewording_is_reverted_after_its_scene_moved(call, project):
    await call("apply_edit", plan=plan(dialogue(2), dialogue(2, 3), theme="kaisetsu"), idempotency_key="k")
    before = await placed(call)
    reworded, _ = await patch(call, {"set": {"l1": {"text": LONG}}})
    await patch(call, {"move": [{"id": "s2", "before": "s1"}]})
    await call("control/revert", job_id=reworded["job_id"])
    at = await placed(call)
    assert (at["l1"].text, at["l1"].length) == (before["l1"].text, before["l1"].length)
    assert (at["l3"].frame, at["l1"].frame, at["l2"].frame) == (0, at["l4"].end + CLOSING_PAUSE, at["l1"].end)


async def test_a_revision_between_another_and_its_revert_is_undone_with_them(call, project):
    await call("apply_edit", plan=plan([line("a"), line("b")]), idempotency_key="k")
    await call("control/save")
    original = (await call("get_info/plan", idempotency_key="k"))["plan"]
    moved, _ = await patch(call, {"set": {"a": {"x": 100}}})
    await patch(call, {"set": {"b": {"text": LONG}}})
    await call("control/revert", job_id=moved["job_id"])
    await call("control/open", path=project, force=True)
    assert (await call("get_info/plan", idempotency_key="k"))["plan"] == original


async def test_a_range_that_shrank_twice_gets_back_the_line_that_returns(call, project, picture):
    scene = [line("a"), line("b"), line("c"), item("pic", "image", picture, during=["a", "c"])]
    await call("apply_edit", plan=plan(scene), idempotency_key="k")
    removed, _ = await patch(call, {"remove": ["b"]})
    await patch(call, {"remove": ["a"]})
    await call("control/revert", job_id=removed["job_id"])
    at = await placed(call)
    assert span(at["pic"]) == (at["b"].frame, at["c"].end)
