"""What holds for any revision of a hand-made timeline.

YMM4D_PLAN_SEEDS=200 makes the generated ones a campaign, and YMM4D_EVERY_LINE=1 revises every line of every sample.
"""

import json
import os
import random

from tests.plans.handmade import LONG, SHORT, adopted, broken_promises, insertion, messy_timeline
from tests.support.plans import placed

SEEDS = int(os.environ.get("YMM4D_PLAN_SEEDS", "6"))
EVERY_LINE = os.environ.get("YMM4D_EVERY_LINE") == "1"
KINDS = ("longer", "shorter", "after", "before", "remove")


def patch_of(kind, name):
    return {
        "longer": {"set": {name: {"text": LONG}}},
        "shorter": {"set": {name: {"text": SHORT}}},
        "remove": {"remove": [name]},
    }.get(kind) or insertion(kind, name)


async def saved(call, path, editor_name="file"):
    """The project's bytes. YMM4 lists an item that comes back last, so its items are put in order."""
    await call("control/save")
    if editor_name == "file":
        return path.read_bytes()
    project = json.loads(path.read_bytes())
    project["Timelines"][0]["Items"].sort(key=lambda item: item["Remark"])
    return json.dumps(project)


async def revised_and_reverted(call, line, patch, label, **options):
    """Checks one revision, takes it back, and returns the line as it was in between."""
    before = await call.service.app.snapshot()
    reply = await call("apply_edit", idempotency_key="k", patch=patch, **options)
    after = await call.service.app.snapshot()
    assert broken_promises(before, after, line, reply) == [], (label, patch, line)
    assert "manual_changes_kept" not in reply, (label, patch)
    assert (await call("apply_edit", idempotency_key="k"))["replayed"], (label, patch)
    await call("control/revert", job_id=reply["job_id"])
    return after.by_id.get(line.id)


async def leave_to_move_locked_items(call, patch):
    """The options that a patch needs: none, unless it is refused for moving items that their owner locked."""
    if not any(item.is_locked for item in (await call.service.app.snapshot()).items):
        return {}
    reply = await call.reply("apply_edit", idempotency_key="k", patch=patch, dry_run=True)
    if reply["success"]:
        return {}
    assert {tuple(each["fields"]) for each in reply["conflicts"]} == {("IsLocked",)}, reply
    return {"on_conflict": "overwrite"}


async def test_any_reword_insertion_or_removal(call, editor_name, tmp_path, request):
    if editor_name == "ymm4":
        request.getfixturevalue("stand_in").switch(KeepsOverlaps=True)
    for seed in range(SEEDS if editor_name == "file" else SEEDS // 2):
        dice, path = random.Random(seed), tmp_path / f"{seed}.ymmp"
        await adopted(call, path, messy_timeline(dice), editor_name)
        lines = {name: item for name, item in (await placed(call)).items() if name.startswith("line")}
        original = await saved(call, path, editor_name)
        for kind in KINDS:
            name = dice.choice(list(lines))
            patch = patch_of(kind, name)
            now = await revised_and_reverted(call, lines[name], patch, seed)
            assert kind != "longer" or now.length > lines[name].length
            assert await saved(call, path, editor_name) == original, (seed, patch)


async def revise(call, patch):
    return (await call("apply_edit", idempotency_key="k", patch=patch))["job_id"]


async def contents(call):
    return {name: item.revision for name, item in (await placed(call)).items()}


async def frames(call):
    return {name: (item.frame, item.end) for name, item in (await placed(call)).items()}


async def two_patches(call, seed, path, editor_name="file"):
    """Adopts a messy timeline, and returns two patches of different lines."""
    dice = random.Random(seed)
    await adopted(call, path, messy_timeline(dice), editor_name)
    first, second = dice.sample([name for name in await placed(call) if name.startswith("line")], 2)
    older, later = patch_of(KINDS[seed % len(KINDS)], first), patch_of(dice.choice(KINDS), second)
    for insert in later.get("insert", ()):
        insert["items"][0]["id"] = "later"
    return older, later


async def test_a_reverted_older_revision_leaves_no_trace(call, editor_name, tmp_path, request):
    if editor_name == "ymm4":
        request.getfixturevalue("stand_in").switch(KeepsOverlaps=True)
    for seed in range(SEEDS if editor_name == "file" else SEEDS // 2):
        older, later = await two_patches(call, seed, tmp_path / f"{seed}.ymmp", editor_name)
        original = await contents(call)
        await revise(call, later)
        without_it = await contents(call)
        await call("control/undo")
        older_job, later_job = await revise(call, older), await revise(call, later)
        with_both = await contents(call)

        revert = await call("control/revert", job_id=older_job)

        assert await contents(call) == without_it, (seed, older, later)
        assert (await call("apply_edit", idempotency_key="k"))["replayed"], seed
        if seed % 2:
            await call("control/revert", job_id=later_job)
        else:
            await call("control/revert", job_id=revert["job_id"])
        assert await contents(call) == (original if seed % 2 else with_both), (seed, older, later)


async def test_after_a_move_by_hand_a_revert_names_what_may_differ(call, tmp_path):
    async def move_by_hand():
        await call("edit_item/property", item_id=(await placed(call))["text1"].id, prop="Layer", value=30)

    for seed in range(SEEDS):
        older, later = await two_patches(call, seed, tmp_path / f"{seed}.ymmp")
        await revise(call, later)
        without_it = await frames(call)
        await call("control/undo")
        older_job = await revise(call, older)
        await revise(call, later)
        await move_by_hand()

        reply = await call("control/revert", job_id=older_job)

        named = {
            name for each in reply.get("warnings", ()) if each["code"] == "FRAMES_MAY_DIFFER" for name in each["ids"]
        }
        assert {name for name, span in (await frames(call)).items() if span != without_it[name]} <= named, seed
        assert (await placed(call))["text1"].layer == 30


async def test_the_lines_of_real_projects_made_longer_and_shorter(call, samples, tmp_path):
    count = with_leave = 0
    for sample in sorted(samples.glob("*.ymmp")):
        (path := tmp_path / sample.name).write_bytes(sample.read_bytes())
        await call("control/open", path=path, force=True)
        if not (found := (await call.service.app.snapshot()).items):
            continue
        reply = await call("adopt_plan", idempotency_key="k")
        after = (await call.service.app.snapshot()).items
        assert [{**each.data, "Remark": each.remark} for each in after] == [
            {**each.data, "Remark": each.remark} for each in found
        ], sample.name
        assert reply["kept"] == len(found) and "manual_changes_kept" not in reply, sample.name
        lines = [(name, item) for name, item in (await placed(call)).items() if name.startswith("line")]
        original = await saved(call, path)
        for name, line in lines if EVERY_LINE else lines[-3:][:1]:
            for text in (line.text + LONG, SHORT):
                patch = {"set": {name: {"text": text}}}
                options = await leave_to_move_locked_items(call, patch)
                now = await revised_and_reverted(call, line, patch, sample.name, **options)
                with_leave += bool(options)
                assert now.text.replace("\n", "").endswith(text[-1])
                assert await saved(call, path) == original, (sample.name, patch)
                count += 1
    print(f"{count} rewordings, {with_leave} of which move a locked item")
    assert count >= 16
