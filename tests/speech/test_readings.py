"""Finding a misread word and mending it everywhere, and giving drafts their real voices later."""

import pytest

from tests.speech.conftest import ZUNDA
from tests.support.media import write_picture
from tests.support.plans import MARISA, REIMU, item, line, placed, plan, span, timeline
from ymm4d.config import load_config
from ymm4d.errors import Ymm4dError
from ymm4d.timeline.views import Voice

LONGER = {"ぬま": "ぬまぬまぬまぬま"}


async def items(call):
    return (await call.service.app.snapshot()).by_id


async def say(call, text, frame, character=REIMU):
    return (await call("add_item/voice", character=character, text=text, frame=frame))["item_id"]


async def test_doubtful_words_come_first_until_they_are_mended(speech_on, call, project):
    for number, text in enumerate(["今日は天気予報です", "辛いカレー", "GPUの話", "博麗霊夢です"]):
        await say(call, text, number * 200)
    listed = await call("get_info/readings")
    found = [(each["word"], each["why"]) for each in listed["doubtful_words"]]
    assert found == [("博麗霊夢", "name"), ("GPU", "latin"), ("辛い", "ambiguous")]
    assert [each["text"] for each in listed["lines"]] == ["博麗霊夢です", "GPUの話", "辛いカレー", "今日は天気予報です"]
    assert "うらら" in listed["lines"][0]["reading"]

    reply = await call("set_readings", readings={"博麗": "ハクレイ", "辛い": "からい"})
    assert [each["reading"][:3] for each in reply["lines"]] == ["からい", "はくれ"]
    assert [each["text"] for each in (await call("get_info/readings", only_doubtful=True))["lines"]] == ["GPUの話"]


async def test_one_call_mends_plans_and_other_lines(project_in_each_editor, call, home, tmp_path):
    picture = item("pic", "image", write_picture(tmp_path / "a.png"), during="all")
    scene = [picture, line("a", "ぬまだ"), line("b", "そうだ", MARISA)]
    end = (await call("apply_edit", plan=plan(scene, gap=5), idempotency_key="k"))["total_frames"]
    loose = await say(call, "ぬまよ", end + 10)
    held = (await items(call))[loose]
    caption = (await call("add_item/text", text="字", frame=held.frame, length=held.length, layer=20))["item_id"]
    last = await say(call, "おわり", held.end + 7)
    before, was = await timeline(call), await placed(call)

    reply = await call("set_readings", readings=LONGER)

    at, now = await placed(call), await items(call)
    assert [each["item_id"] for each in reply["lines"]] == [at["a"].id, loose]
    assert at["a"].length > was["a"].length and now[loose].length > held.length
    assert (at["a"].text, at["b"].frame, at["pic"].end) == ("ぬまだ", at["a"].end + 5, at["b"].end)
    assert (now[loose].frame, span(now[caption])) == (at["b"].end + 10, span(now[loose]))
    assert now[last].frame == now[loose].end + 7
    assert load_config(home.config).readings == LONGER
    assert (await call("set_readings", readings=LONGER))["voices_made"] == 0
    preview = await call("plan_edit", idempotency_key="k")
    assert (preview["voices_needed"], preview["kept"], "manual_changes_kept" in preview) == (0, 3, False)

    await call("control/undo")
    assert {name: data["Length"] for name, data in (await timeline(call)).items()} == {
        name: data["Length"] for name, data in before.items()
    }
    assert (await call("set_readings", readings=LONGER))["voices_made"] == 2
    assert (await call("set_readings", readings={"ぬま": None}))["voices_made"] == 2
    assert {name: span(each) for name, each in (await placed(call)).items()} == {n: span(i) for n, i in was.items()}
    assert load_config(home.config).readings == {}


async def test_what_a_person_did_to_a_line_is_kept_and_named(call, project):
    scene = [line("mended", "ぬまだ"), line("reworded", "いけだ")]
    await call("apply_edit", plan=plan(scene, gap=60), idempotency_key="k")
    at = await placed(call)
    await call("edit_item/property", item_id=at["mended"].id, prop="Hatsuon", value="しょー")
    await call("edit_item/property", item_id=at["reworded"].id, prop="Serif", value="ぬ\nまか")
    locked, cut = await say(call, "ぬまね", 500), await say(call, "ぬまをわたる", 700)
    await call("edit_item/property", item_id=locked, prop="IsLocked", value=True)
    await call("edit_item/split", item_id=cut, at_frame=710)

    reply = await call("set_readings", readings=LONGER)

    assert [each["item_id"] for each in reply["lines"]] == [at["reworded"].id]
    assert [each["reason"] for each in reply["not_voiced"]] == ["changed_by_hand", "locked", "cut_apart", "cut_apart"]
    now = await items(call)
    assert (Voice(now[at["mended"].id]).reading, now[locked].frame) == ("しょー", 500)


async def test_a_reading_mended_outside_a_plan_is_kept_until_it_is_given_up(project_in_each_editor, call):
    mended, plain = await say(call, "ぬまだ", 0), await say(call, "ぬまよ", 300)
    await call("edit_item/property", item_id=mended, prop="Hatsuon", value="ぬまだあ")

    reply = await call("set_readings", readings=LONGER)

    assert [each["item_id"] for each in reply["lines"]] == [plain] and "also_voice" in reply["note"]
    assert reply["not_voiced"] == [{"item_id": mended, "reason": "own_reading"}]
    assert Voice((await items(call))[mended]).reading == "ぬまだあ"
    assert (await call("set_readings", readings={"ぬま": "いけ"}, also_voice=[mended]))["voices_made"] == 2


async def test_real_sound_does_not_become_a_draft_unasked(zunda, call, project):
    await call("apply_edit", plan=plan([line("a", "ぬまだ", ZUNDA)]), idempotency_key="k")
    lines = [(await placed(call))["a"].id, await say(call, "ぬまよ", 300, ZUNDA)]
    before, zunda.fault = await timeline(call), "dead"

    reply = await call("set_readings", readings=LONGER)

    assert reply["not_voiced"] == [{"item_id": name, "reason": "would_become_draft"} for name in lines]
    assert await timeline(call) == before
    assert (await call("set_readings", readings=LONGER, also_voice=lines))["voices_made"] == 2


async def test_a_plans_spared_lines_outlast_its_next_revision(zunda, call, project):
    scene = [line("real", "ぬまだ", ZUNDA), line("mended", "ぬまね"), line("plain", "ぬまよ"), line("last")]
    await call("apply_edit", plan=plan([line("locked", "ぬまか"), *scene], gap=60), idempotency_key="k")
    at = await placed(call)
    await call("edit_item/property", item_id=at["mended"].id, prop="Hatsuon", value="しょー")
    await call("edit_item/property", item_id=at["locked"].id, prop="IsLocked", value=True)
    reasons = {"locked": "locked", "real": "would_become_draft", "mended": "changed_by_hand"}
    before, zunda.fault = await placed(call), "dead"

    reply = await call("set_readings", readings=LONGER)
    revised = await call("apply_edit", idempotency_key="k", patch={"set": {"last": {"text": "おわり"}}})

    assert [each["item_id"] for each in reply["lines"]] == [at["plain"].id]
    assert {each["item_id"]: each["reason"] for each in reply["not_voiced"]} == {
        at[n].id: r for n, r in reasons.items()
    }
    now = await placed(call)
    assert revised["voices_made"] == 1 and all(now[name].revision == before[name].revision for name in reasons)
    zunda.fault = None
    assert [each["item_id"] for each in (await call("set_readings", readings=LONGER))["lines"]] == [at["real"].id]


async def test_a_reading_mended_before_adoption_is_kept(project_in_each_editor, call):
    mended, plain = await say(call, "ぬまだ", 0), await say(call, "ぬまよ", 300)
    await call("edit_item/property", item_id=mended, prop="Hatsuon", value="ぬまだあ")
    await call("adopt_plan", idempotency_key="k")
    await call("apply_edit", idempotency_key="k", patch={"set": {"line1": {"speed": 130}}})

    reply = await call("set_readings", readings=LONGER)
    await call("apply_edit", idempotency_key="k", patch={"set": {"line2": {"text": "おわり"}}})

    assert [each["item_id"] for each in reply["lines"]] == [plain]
    assert reply["not_voiced"] == [{"item_id": mended, "reason": "own_reading"}]
    assert Voice((await items(call))[mended]).reading == "ぬまだあ"
    assert (await call("set_readings", readings=LONGER, also_voice=[mended]))["voices_made"] == 1


async def test_a_spared_reading_outlasts_a_change_of_speed(project_in_each_editor, call):
    async def voice():
        return Voice((await items(call))[mended])

    mended = await say(call, "ぬまだ", 0)
    await call("edit_item/property", item_id=mended, prop="Hatsuon", value="ぬまだあ")
    await call("adopt_plan", idempotency_key="k")
    await call("set_readings", readings=LONGER)
    usual = (await voice()).parameters.speed

    faster = await call("apply_edit", idempotency_key="k", patch={"set": {"line1": {"speed": 130}}})
    assert ((await voice()).reading, (await voice()).parameters.speed) == ("ぬまだあ", 130)
    await call("control/revert", job_id=faster["job_id"])
    assert ((await voice()).reading, (await voice()).parameters.speed) == ("ぬまだあ", usual)
    await call("apply_edit", idempotency_key="k", patch={"set": {"line1": {"speed": 80}}})
    assert (await call("reconcile_edit", idempotency_key="k"))["voices_made"] == 0
    assert (await call("set_readings", readings=LONGER, also_voice=[mended]))["voices_made"] == 1
    assert (await voice()).reading != "ぬまだあ"


async def test_a_revert_sets_the_words_back_unless_they_were_set_again(call, project, home):
    await say(call, "ぬまだ", 0)
    before = await timeline(call)
    first = await call("set_readings", readings=LONGER)
    second = await call("set_readings", readings={"ぬま": "いけ"})
    await call.fails("REVERT_CONFLICT", "control/revert", job_id=first["job_id"])
    for job in (second, first):
        await call("control/revert", job_id=job["job_id"])
    assert (await timeline(call), load_config(home.config).readings) == (before, {})


def test_stored_readings_win_over_the_settings(home):
    home.config.write_text('[readings]\nA = "あ"\nB = "び"\nC = "し"', encoding="utf-8")
    home.readings.write_text('{"A": "えー", "B": null}', encoding="utf-8-sig")
    assert load_config(home.config).readings == {"A": "えー", "C": "し"}
    home.readings.write_text("[", encoding="utf-8")
    with pytest.raises(Ymm4dError, match=r"readings\.json"):
        load_config(home.config)


async def test_voicevox_reads_a_mended_word(zunda, call, project):
    await say(call, "博麗", 0, ZUNDA)
    [mended] = (await call("set_readings", readings={"博麗": "ハクレイ"}))["lines"]
    assert (mended["reading"].replace("'", "")[:3], mended["length_source"]) == ("ハクレ", "synthesised")


@pytest.mark.parametrize("arguments", [{}, {"idempotency_key": "k"}])
async def test_reconcile_voices_drafts_once_the_server_answers(zunda, call, project, arguments):
    zunda.fault = "dead"
    scene = [line("a", "あいうえお", ZUNDA), line("b", "うん", REIMU)]
    assert "voice_warning" in await call("apply_edit", plan=plan(scene, gap=5), idempotency_key="k")
    loose, drafts = await say(call, "やあ", 300, ZUNDA), await timeline(call)
    assert "does not answer" in (await call("reconcile_edit", **arguments))["voice_warning"]
    assert await timeline(call) == drafts

    zunda.fault = None
    reply = await call("reconcile_edit", **arguments)

    at = await placed(call)
    assert (reply["voices_made"], "voice_warning" in reply) == (1 if arguments else 2, False)
    assert Voice(at["a"]).has_audio and not Voice(at["b"]).has_audio
    assert at["a"].length != drafts[at["a"].id]["Length"] and at["b"].frame == at["a"].end + 5
    assert Voice((await items(call))[loose]).has_audio == (not arguments)
    assert (await call("reconcile_edit", **arguments))["voices_made"] == 0


async def test_a_number_and_its_counter_are_doubted_as_one_word(speech_on, call, project):
    await call("add_item/voice", text="虹は何色？三個ある。", character="ゆっくり霊夢")
    assert [each["word"] for each in (await call("get_info/readings"))["doubtful_words"]] == ["何色"]
