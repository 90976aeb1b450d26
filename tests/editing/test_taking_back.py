"""Revert, rollback, batches and dry runs."""

import random

import pytest

from tests.support.projects import animated, keyframes, saved_items, text_item, write_items


def some_edit(chance, items):
    """An action and its arguments. Many are refused, for overlaps or for what the item lacks."""
    item = chance.choice(items)
    target, inside = {"item_id": item["item_id"]}, item["frame"] + chance.randrange(item["length"])
    free_layer, ripple = max(each["layer"] for each in items) + 1, chance.random() < 0.3
    prop = chance.choice(["Frame", "Layer", "Length", "X", "Y", "Zoom", "Remark", "Serif", "Text", "Volume"])
    return chance.choice(
        [
            ("add_item/text", {"text": "追加", "frame": inside, "layer": chance.choice([free_layer, item["layer"]])}),
            ("edit_item/property", {**target, "prop": prop, "value": chance.randint(1, 90), "ripple": ripple}),
            ("edit_item/keyframe", {**target, "prop": "X", "at": inside - item["frame"], "value": 12.5}),
            ("edit_item/effect", {**target, "effect": "GaussianBlur"}),
            ("edit_item/delete", {**target, "ripple": ripple}),
            ("edit_item/split", {**target, "at_frame": inside}),
            ("edit_item/trim", {**target, "start_frame": inside, "ripple": ripple}),
            ("edit_item/shift", {"from_frame": inside, "delta": chance.randint(-20, 20)}),
            ("edit_item/resolve_overlaps", {"gap": 9}),
            ("control/split", {"frame": inside}),
        ]
    )


async def edit_at_random(call, seed, count):
    """The jobs that changed something. Each is first tried as a dry run, which must tell the same."""
    chance, jobs = random.Random(seed), []
    for _ in range(count):
        before = await call("get_info/items", limit=60)
        if not before["items"]:
            break
        action, arguments = some_edit(chance, before["items"])
        tried = await call.reply(action, **arguments, dry_run=True)
        assert (await call("get_info/items", limit=1))["snapshot_hash"] == before["snapshot_hash"]
        done = await call.reply(action, **arguments)
        assert done.get("error_code") == tried.get("error_code") != "INTERNAL_ERROR", (action, arguments, done)
        spans = [[(c["op"], c["frame"], c["length"]) for c in reply.get("changes", ())] for reply in (tried, done)]
        assert spans[0] == spans[1]
        jobs += [done["job_id"]] if done.get("changes") else []
    assert jobs
    return jobs


async def assert_both_ways_back_restore_the_bytes(call, path, seed, count):
    original = path.read_bytes()
    await call("control/open", path=path)
    checkpoint = (await call("control/checkpoint"))["checkpoint_id"]
    for job_id in reversed(await edit_at_random(call, seed, count)):
        await call("control/revert", job_id=job_id)
    await call("control/save")
    assert path.read_bytes() == original
    await edit_at_random(call, seed + 1000, count)
    await call("control/rollback", checkpoint_id=checkpoint, mode="full")
    await call("control/save")
    assert path.read_bytes() == original


def some_items():
    moving = {"KeyFrames": keyframes(10), "Y": animated("直線移動", 0, 50, 0)}
    return [text_item(45 * n, 30, n % 3, Text=f"行{n}", **(moving if n % 2 else {})) for n in range(8)]


@pytest.mark.parametrize("seed", range(4))
async def test_edits_and_their_inverses_restore_the_saved_bytes(call, tmp_path, seed):
    await assert_both_ways_back_restore_the_bytes(call, write_items(tmp_path / "a.ymmp", some_items()), seed, 20)


@pytest.mark.parametrize(
    "name", ["g1-short-mixed", "g2-voicevox-psd", "g4-effects-keyframes", "g4-faces", "g4-voices-tachie"]
)
async def test_they_do_so_in_projects_that_ymm4_saved(call, samples, tmp_path, name):
    path = tmp_path / "a.ymmp"
    path.write_bytes((samples / f"{name}.ymmp").read_bytes())
    await assert_both_ways_back_restore_the_bytes(call, path, len(name), 14)


async def test_random_edits_revert_in_each_editor(call, project_in_each_editor):
    for n in range(3):
        await call("add_item/text", text=f"行{n}", frame=50 * n, length=40)
        await call("add_item/voice", text=f"せりふ{n}", character="霊夢", frame=90 * n, layer=1)
    before = (await call("get_info/items"))["snapshot_hash"]
    for job_id in reversed(await edit_at_random(call, 7, 30)):
        await call("control/revert", job_id=job_id)
    assert (await call("get_info/items"))["snapshot_hash"] == before


@pytest.fixture
async def opened(call, tmp_path):
    path = write_items(tmp_path / "a.ymmp", some_items())
    await call("control/open", path=path)
    return path


FIRST = {"frame": 0, "layer": 0}


async def reopen(call, path):
    await call("control/save")
    await call("control/open", path=path)


@pytest.mark.parametrize("reopened", [False, True])
async def test_revert_keeps_later_edits_of_other_fields(call, opened, reopened):
    zoom = await call("edit_item/property", **FIRST, prop="Zoom", value=150)
    await call("edit_item/property", **FIRST, prop="X", value=9)
    if reopened:
        await reopen(call, opened)
    assert (await call("control/revert", job_id=zoom["job_id"]))["reverted"] == 1
    assert (await call("control/revert", job_id=zoom["job_id"]))["reverted"] == 0
    first = (await saved_items(call, opened))[0]
    assert (first["Zoom"]["Values"], first["X"]["Values"]) == ([{"Value": 100}], [{"Value": 9}])


async def test_revert_refuses_whole_if_one_field_was_changed_again(call, opened):
    shift = await call("edit_item/shift", delta=5)
    moved = await call("edit_item/property", frame=5, layer=0, prop="Frame", value=6)
    refusal = await call.fails("REVERT_CONFLICT", "control/revert", job_id=shift["job_id"])
    assert refusal["conflicts"] == [{"item_id": moved["item_id"], "fields": ["Frame"]}]
    assert [each["Frame"] for each in await saved_items(call, opened)][:2] == [6, 50]


async def test_revert_will_not_take_a_keyframe_from_under_a_later_animation(call, opened):
    first = await call("edit_item/keyframe", **FIRST, prop="X", at=10, value=5)
    await call("edit_item/keyframe", **FIRST, prop="Y", at=10, value=5)
    refusal = await call.fails("REVERT_CONFLICT", "control/revert", job_id=first["job_id"])
    assert refusal["conflicts"][0]["fields"] == ["Y"]


async def test_a_deleted_item_is_never_put_back_twice(call, opened):
    deletion = await call("edit_item/delete", **FIRST)
    await call("control/revert", job_id=deletion["job_id"])
    await call("edit_item/property", **FIRST, prop="Layer", value=9)
    await reopen(call, opened)
    await call.fails("REVERT_CONFLICT", "control/revert", job_id=deletion["job_id"])
    assert (await call("get_info/items"))["count"] == 8


async def test_rollback_removes_only_additions_even_after_reopening(call, opened):
    checkpoint = (await call("control/checkpoint"))["checkpoint_id"]
    await call("edit_item/property", **FIRST, values={"Text": "書き直し", "Layer": 5})
    await call("edit_item/shift", delta=3)
    added = await call("add_item/text", text="追加", layer=9)
    await reopen(call, opened)
    reply = await call("control/rollback", checkpoint_id=checkpoint)
    assert (reply["item_ids"], len(reply["kept_uncertain"])) == ([added["item_id"]], 1)
    await call("control/rollback", checkpoint_id=checkpoint, mode="full")
    assert await saved_items(call, opened) == sorted(some_items(), key=lambda each: each["Frame"])


def step(sub_action, action="edit_item", **arguments):
    return {"action": action, "sub_action": sub_action, **arguments}


async def test_a_batch_swaps_two_items_in_one_undo_step(call, project_in_each_editor):
    first, second = [(await call("add_item/text", text=f"{n}", frame=30 * n, length=30))["item_id"] for n in (0, 1)]
    edits = [
        step("property", item_id=first, prop="Frame", value=30),
        step("property", item_id=second, prop="Frame", value=0),
        step("text", "add_item", text="a", layer=1, length=9),
        step("property", frame=0, layer=1, prop="Layer", value=2),
        step("text", "add_item", text="b", layer=1, length=9),
    ]
    assert len((await call("batch", edits=edits))["changes"]) == 4
    assert [each["text"] for each in (await call("get_info/items"))["items"]] == ["1", "b", "a", "0"]
    await call("control/undo")
    assert [each["text"] for each in (await call("get_info/items"))["items"]] == ["0", "1"]


@pytest.mark.parametrize(
    ("code", "bad"),
    [
        ("ITEM_NOT_FOUND", step("delete", item_id="none")),
        ("INVALID_ARGUMENT", step("shift", delat=1)),
        ("INVALID_ARGUMENT", step("shift", dry_run=True)),
        ("INVALID_ARGUMENT", step("save", "control")),
    ],
)
async def test_one_bad_step_stops_the_whole_batch(call, opened, code, bad):
    assert (await call.fails(code, "batch", edits=[step("shift", delta=1), bad]))["failed_index"] == 1
    assert (await call("get_info/project"))["isSaved"]
